"""Stairs, ramps, boxes and paths. Walkways start under the origin and lead along +Y."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from .paint import paint

_BEHIND = 1.0  # m of floor behind the start and beyond the end
_PLANK = 0.05  # m, the thickness of an open tread
_BASE = 0.15  # m of solid under the lowest floor
# A block's corners: its top anticlockwise from the near left, then its bottom likewise.
_BLOCK = [[0, 1, 2, 3], [7, 6, 5, 4], [0, 4, 5, 1], [1, 5, 6, 2], [2, 6, 7, 3], [3, 7, 4, 0]]


@dataclass(frozen=True)
class Walkway:
    """A mesh, the line along its middle (n, 3), and the heights of the treads between floors."""

    mesh: Object
    route: Floats
    treads: Floats


def add_staircase(
    steps: int = 8,
    rise: float = 0.17,
    run: float = 0.29,
    *,
    turn: float = 0.0,
    width: float = 1.2,
    open_risers: bool = False,
    lead: float = 2.0,
    landing: float = 1.5,
) -> Walkway:
    """`lead` metres of floor at height 0, `steps` risers, and `landing` metres of floor.

    A negative `rise` leads down. Each tread turns `turn` degrees to the left.
    """
    levels = rise * np.arange(steps + 1)
    lengths = [lead, *[run] * (steps - 1), landing]
    turns = np.radians([0, *[turn] * (steps - 1), 0])
    spans = np.column_stack([lengths, turns, levels, levels])
    return Walkway(*_add_walkway("Stairs", spans, width, open_risers), treads=levels[1:-1])


def add_ramp(
    rise: float = 0.6,
    run: float = 3.0,
    *,
    width: float = 2.0,
    lead: float = 1.5,
    landing: float = 1.5,
) -> Walkway:
    spans = np.array([[lead, 0, 0, 0], [run, 0, 0, rise], [landing, 0, rise, rise]])
    return Walkway(*_add_walkway("Ramp", spans, width, False), treads=np.empty(0))


def add_box(low: Sequence[float], high: Sequence[float], name: str = "Box") -> Object:
    """A box between two opposite corners."""
    return add_blocks(name, np.array([box_corners(low, high)]))


def add_chair(position: Sequence[float], facing: float = 180.0, height: float = 0.45) -> Object:
    """A chair that faces `facing` degrees anticlockwise from +Y, with its seat at `height`."""
    half, leg, top = 0.23, 0.04, height + 0.45
    parts = [
        ((-half, -half, height - 0.05), (half, half, height)),
        ((-half, -half - 0.01, height + 0.2), (half, -half + leg + 0.01, top + 0.01)),
    ]
    for x in (-half + 0.005, half - leg - 0.005):
        for y, reach in ((-half + 0.005, top), (half - leg - 0.005, height - 0.05)):
            parts.append(((x, y, 0.0), (x + leg, y + leg, reach)))
    chair = add_blocks("Chair", np.array([box_corners(low, high) for low, high in parts]), "Wood")
    chair.data.materials.append(paint("Cushion"))
    for face in chair.data.polygons[: 2 * len(_BLOCK)]:
        face.material_index = 1
    chair.location, chair.rotation_euler.z = position, np.radians(facing)
    return chair


def add_floor(reach: float = 10.0, level: float = 0.0) -> Object:
    return add_box((-reach, -reach, level - _BASE), (reach, reach, level), "Floor")


def add_path(points: Floats | Sequence[Sequence[float]], *, lift: float = 0.3) -> Object:
    """A poly curve that runs `lift` metres over `points` (n, 3)."""
    curve = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, (x, y, z) in zip(spline.points, points, strict=True):
        point.co = (x, y, z + lift, 1.0)
    return _link(bpy.data.objects.new("Path", curve))


def add_goal(position: Floats | Sequence[float]) -> Object:
    goal = _link(bpy.data.objects.new("Goal", None))
    goal.location = tuple(position)
    return goal


def _add_walkway(name: str, spans: Floats, width: float, planks: bool) -> tuple[Object, Floats]:
    """One block for each row of `spans`: length, turn, and its height at the near and far edge."""
    length, turn, heights = spans[:, 0], spans[:, 1], spans[:, 2:]
    heading = np.r_[0, np.cumsum(turn)]
    bearing = heading[:-1] + turn / 2
    moves = length[:, None] * np.column_stack([-np.sin(bearing), np.cos(bearing)])
    middles = np.vstack([[0, 0], np.cumsum(moves, axis=0)])
    centres = (middles[:-1] + middles[1:]) / 2
    route = np.column_stack(
        [
            np.vstack([middles[0], centres, middles[-1]]),
            np.r_[heights[0, 0], heights.mean(1), heights[-1, 1]],
        ]
    )

    middles[[0, -1]] += _BEHIND * moves[[0, -1]] / length[[0, -1], None] * [[-1], [1]]
    across = width / 2 * np.column_stack([np.cos(heading), np.sin(heading)])
    left, right = middles - across, middles + across
    outline = np.stack([left[:-1], right[:-1], right[1:], left[1:]], 1)
    top = heights[:, [0, 0, 1, 1]]
    bottom = top - _PLANK if planks else np.full_like(top, top.min() - _BASE)
    corners = np.concatenate([np.dstack([outline, top]), np.dstack([outline, bottom])], axis=1)
    return add_blocks(name, corners), route


def box_corners(low: Sequence[float], high: Sequence[float]) -> list[tuple[float, float, float]]:
    outline = [(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])]
    return [(x, y, z) for z in (high[2], low[2]) for x, y in outline]


def add_blocks(name: str, corners: Floats, colour: str = "Stone") -> Object:
    faces = np.array(_BLOCK) + 8 * np.arange(len(corners))[:, None, None]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners.reshape(-1, 3).tolist(), [], faces.reshape(-1, 4).tolist())
    mesh.materials.append(paint(colour))
    return _link(bpy.data.objects.new(name, mesh))


def _link(obj: Object) -> Object:
    bpy.context.scene.collection.objects.link(obj)
    return obj
