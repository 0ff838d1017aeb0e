"""Scenery that moves. Each is entered from the floor at height 0, along +Y."""

from dataclasses import dataclass
from itertools import pairwise

import bpy
import numpy as np
from bpy.types import Object

from ..bridge.animation.actions import all_curves
from ..bridge.scene import frame_rate
from ..core.arrays import Floats
from ..core.motion.rotations import UP
from .scenery import add_blocks, add_box, box_corners

_TREAD = 0.4  # m, as on every escalator.
_FLAT_TREADS = 3  # At either end.
_HIDDEN_TREADS = 1  # Under either floor.
_PLATE = 0.02  # m, the thickness of the floor where the treads go under it.
_SKIRT = 0.16  # m over the treads, to which a side wall hides them.
_WALL = 0.05  # m, its thickness.
_PIT = 0.2  # m that it reaches under the lower floor.
_RAIL = 0.95  # m over the treads.


@dataclass(frozen=True)
class Escalator:
    """The `steps` run from `entry` to `exit`, each of which is the edge of one of the `plates`."""

    steps: list[Object]
    plates: list[Object]
    entry: Floats
    exit: Floats


def add_escalator(
    start: tuple[float, float, float] = (0, 2, 0),
    rise: float = 2.4,
    speed: float = 0.5,
    width: float = 1.0,
    landing: float = 3.0,
    clad: bool = False,
) -> Escalator:
    """With `landing` metres of floor at either end. A negative `rise` leads down.

    With none it is a travelator, and with a negative `speed` it comes the other way. One that
    is `clad` has side walls, and posts under its handrails.
    """
    climbing = max(round(abs(rise) / 0.2), 6)
    shown = climbing + 2 * _FLAT_TREADS
    count, entry = shown + 2 * _HIDDEN_TREADS + 1, np.array(start, float)

    def track(along: Floats) -> Floats:
        low, high = (np.logaddexp(0, 3 * (along - _FLAT_TREADS - at)) / 3 for at in (0, climbing))
        return entry + np.column_stack([0 * along, _TREAD * along, (low - high) * rise / climbing])

    lap = round(count * _TREAD / abs(speed) * frame_rate(bpy.context.scene))
    steps = []
    for number in range(count):
        half = np.array([width, _TREAD]) / 2
        steps.append(add_box((*-half, -0.3 - _PLATE), (*half, -_PLATE), "Step"))
        along = (number + np.sign(speed) * count * np.arange(lap + 1) / lap) % count
        _key_loop(steps[-1], track(along - _HIDDEN_TREADS - 0.5))
    ends, side = track(np.array([0.0, shown])), np.array([width / 2 + 0.1, 0, 0])
    plates = [
        add_box(end - side - [0, back, _PLATE * 0.9], end + side + [0, landing - back, 0], "Floor")
        for end, back in zip(ends, (landing, 0), strict=True)
    ]
    for way in (-1, 1):
        _add_handrail(track(np.linspace(-1, shown + 1, 60)) + way * side * 0.9 + [0, 0, _RAIL])
        if clad:
            line = track(np.linspace(0, shown, 3 * shown + 1)) + way * side * 0.9
            _add_side(line, ends[:, 2].min() - _PIT)
    return Escalator(steps, plates, *ends[:: int(np.sign(speed))])


def _add_side(line: Floats, bottom: float) -> None:
    """Along a line (n, 3) beside the treads, of which every sixth point has a post."""
    half, blocks = np.array([_WALL / 2, 0, 0]), []
    for near, far in pairwise(line + _SKIRT * UP):
        top = np.array([near - half, near + half, far + half, far - half])
        blocks.append([*top, *np.column_stack([top[:, :2], np.full(4, bottom)])])
    post = np.array([_WALL / 3, _WALL / 3, 0])
    blocks += [box_corners(at - post, at + post + _RAIL * UP) for at in line[::6]]
    add_blocks("Escalator Side", np.array(blocks))


def _key_loop(obj: Object, places: Floats) -> None:
    """A key a frame, repeated for ever."""
    obj.location = places[0]
    obj.keyframe_insert("location", frame=1)
    for curve, values in zip(all_curves(obj.animation_data.action), places.T, strict=True):
        curve.keyframe_points.add(len(values) - 1)
        keys = np.column_stack([1 + np.arange(len(values)), values])
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.keyframe_points.foreach_set("interpolation", [1] * len(values))
        curve.modifiers.new("CYCLES")
        curve.update()


def _add_handrail(points: Floats) -> None:
    curve = bpy.data.curves.new("Handrail", "CURVE")
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", 0.03, True
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel())
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Handrail", curve))
