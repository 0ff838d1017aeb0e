"""A character, a walk and scenery, built in code for the demo, the tests and the benchmarks."""

from typing import NamedTuple

from bpy.types import Object

from .character import add_character
from .movers import Escalator, add_escalator
from .paint import paint
from .scenery import (
    Walkway,
    add_box,
    add_chair,
    add_floor,
    add_goal,
    add_path,
    add_ramp,
    add_staircase,
)
from .station import add_station
from .walk import add_idle, add_run, add_walk

__all__ = [
    "Demo",
    "Escalator",
    "Walkway",
    "add_box",
    "add_chair",
    "add_character",
    "add_demo",
    "add_escalator",
    "add_floor",
    "add_goal",
    "add_idle",
    "add_path",
    "add_ramp",
    "add_run",
    "add_staircase",
    "add_station",
    "add_walk",
]


class Demo(NamedTuple):
    armature: Object
    path: Object
    chair: Object


def add_demo() -> Demo:
    """Add a walking character, and a path that takes it upstairs and over a box to a chair."""
    armature = add_character()
    add_walk(armature)
    stairs = add_staircase(steps=7, lead=1.5, landing=3.4, width=1.8)
    _, end, level = stairs.route[-1]
    box = add_box((-0.7, -0.06, 0), (0.7, 0.06, 0.2))
    box.location, box.data.materials[0] = (0, end - 2.1, level), paint("Wood")
    path = add_path([(0, 0, 0), *stairs.route[1:-2], (0, end - 1.0, level)])
    return Demo(armature, path, add_chair((0, end + 0.4, level)))
