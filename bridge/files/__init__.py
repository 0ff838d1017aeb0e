"""Files in and out, through Blender's own importers and exporters."""

from .ledger import Ledger
from .reading import add_scene, open_file
from .writing import check_destination, save_file, staged

__all__ = ["Ledger", "add_scene", "check_destination", "open_file", "save_file", "staged"]
