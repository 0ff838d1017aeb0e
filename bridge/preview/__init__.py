"""Pictures and films of a character on its scene, rendered with no display."""

from .overview import overview
from .render import PREVIEW_FORMATS, preview, render_poses

__all__ = ["PREVIEW_FORMATS", "overview", "preview", "render_poses"]
