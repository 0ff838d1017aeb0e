"""Read an armature as a character: its bones' roles, its joints and its skin."""

from ...core.rigging.roles import ROLES
from .mapping import find_mapping
from .membership import belongs_to_character
from .rig import Rig, read_rig

__all__ = ["ROLES", "Rig", "belongs_to_character", "find_mapping", "read_rig"]
