"""A character, a walk and scenery, built in code for the demo, the tests and the benchmarks."""

from bpy.types import Object

from .character import add_character
from .scenery import Walkway, add_box, add_floor, add_goal, add_path, add_ramp, add_staircase
from .walk import add_walk

__all__ = [
    "Walkway",
    "add_box",
    "add_character",
    "add_demo",
    "add_floor",
    "add_goal",
    "add_path",
    "add_ramp",
    "add_staircase",
    "add_walk",
]


def add_demo() -> tuple[Object, Object]:
    """Add a walking character and a staircase. Returns the armature and its path."""
    armature = add_character()
    add_walk(armature)
    stairs = add_staircase(steps=10, lead=2.2, landing=1.8)
    return armature, add_path(stairs.route)
