"""Ways to spoil a shot. Each changes the scene, and may return options to bake with."""

from . import animation, ground, rig, route  # noqa: F401 (each fills SPOILERS)
from .shared import SPOILERS, WORKS, named

__all__ = ["SPOILERS", "WORKS", "named"]
