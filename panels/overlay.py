"""Draw each plan in the 3D view: its route, its trails, and its footprints' numbers and faults."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Object, SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..bridge.editing.footprints import footprints, recalled
from ..bridge.editing.trails import Trails, read_trails, trails_stamp
from ..bridge.scene import metres_per_unit
from ..bridge.tags import PINNED, STEP
from ..core.arrays import Floats

_Colour = tuple[float, float, float, float]

# Lift, Contact and Release. Red is kept for faults.
_STATES = np.array([(0.25, 0.7, 1.0, 1.0), (0.3, 0.95, 0.4, 1.0), (1.0, 0.8, 0.15, 1.0)])
_CONTACT = 1
_ROUTE, _WAIST, _HEAD = (1.0, 1.0, 1.0, 0.55), (0.95, 0.5, 0.95, 1.0), (0.65, 0.6, 1.0, 1.0)
_FAULT, _PLAIN = (1.0, 0.12, 0.1, 1.0), (1.0, 1.0, 1.0, 1.0)
_WIDTH, _POINTS = 2.0, 12  # Of lines and of letters, at an interface scale of 1.
_RAISED = 0.004  # m, so that the ground does not cut through a line that lies on it.


@dataclass(frozen=True)
class _Drawing:
    lines: Any
    doubtful: list[int]


_drawings: dict[str, _Drawing] = {}  # By the stamp of their trails.
_handles: list[Any] = []


def trail_segments(trails: Trails) -> tuple[Floats, Floats]:
    """The two ends of each segment (2 n, 3), and their colours (2 n, 4)."""
    lines: list[tuple[Floats, Any]] = [
        (trails.route, _ROUTE),
        (trails.waist, _WAIST),
        (trails.head, _HEAD),
    ]
    for ends, states in zip(trails.feet, trails.states, strict=True):
        lines += [(end, _STATES[states[:-1]]) for end in ends]
        # In Contact neither end moves, so the sole between them is drawn.
        last = np.flatnonzero(np.diff(states == _CONTACT, append=False) & (states == _CONTACT))
        lines += [(ends[:, frame], _STATES[_CONTACT]) for frame in last]
    points = np.concatenate([np.repeat(line, 2, axis=0)[1:-1] for line, _ in lines])
    colours = np.concatenate([np.broadcast_to(tint, (len(line) - 1, 4)) for line, tint in lines])
    return points, np.repeat(colours, 2, axis=0)


def _shown() -> list[tuple[Object, _Drawing]]:
    scene = bpy.context.scene
    if not (scene.surefoot.show_overlay and bpy.context.space_data.overlay.show_overlays):
        return []
    planned = [(obj, trails_stamp(obj)) for obj in scene.objects if obj.type == "ARMATURE"]
    for stamp in _drawings.keys() - {stamp for _, stamp in planned}:
        del _drawings[stamp]
    for armature, stamp in planned:
        if stamp and stamp not in _drawings:
            trails = read_trails(armature)
            _drawings[stamp] = _Drawing(_batch(*trail_segments(trails)), trails.doubtful)
    return [(armature, _drawings[stamp]) for armature, stamp in planned if stamp]


def _shader() -> Any:
    return gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")


def _batch(points: Floats, colours: Floats) -> Any:
    raised = points + np.array([0, 0, _RAISED / metres_per_unit()])
    content = {"pos": raised.astype(np.float32), "color": colours.astype(np.float32)}
    return batch_for_shader(_shader(), "LINES", content)


def _draw_lines() -> None:
    for armature, drawing in _shown():
        _stroke(drawing.lines, _WIDTH, "LESS_EQUAL")
        faulty = [obj for obj in footprints(armature) if obj[STEP] in drawing.doubtful]
        if outline := [point for obj in faulty for point in _outline(obj)]:
            _stroke(
                _batch(np.array(outline), np.tile(_FAULT, (len(outline), 1))), 2 * _WIDTH, "NONE"
            )


def _outline(footprint: Object) -> list[Vector]:
    mesh, matrix = footprint.data, footprint.matrix_world
    return [matrix @ mesh.vertices[end].co for edge in mesh.edges for end in edge.vertices]


def _stroke(batch: Any, width: float, depth_test: str) -> None:
    shader = _shader()
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.ui_scale)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set(depth_test)
    batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _labels() -> Iterator[tuple[str, Vector, _Colour]]:
    """Those that matter most come first."""
    for armature, drawing in _shown():
        shown = [obj for obj in footprints(armature) if obj.visible_get()]
        shown.sort(key=lambda obj: (obj[STEP] not in drawing.doubtful, not obj.get(PINNED)))
        for obj in shown:
            text = f"{obj[STEP] + 1}{' pinned' if obj.get(PINNED) else ''}"
            colour = _FAULT if obj[STEP] in drawing.doubtful else _PLAIN
            yield text, obj.matrix_world.translation, colour
        for obj in footprints(armature, hands=True):
            if obj.get(PINNED) and obj.visible_get():
                yield "pinned", obj.matrix_world.translation, _PLAIN
        for footprint in recalled(armature, "deleted") + recalled(armature, "deleted", hands=True):
            yield "\N{MULTIPLICATION SIGN}", Vector(footprint.position / metres_per_unit()), _PLAIN


def _draw_labels() -> None:
    """A label that would cover another waits until the view comes closer."""
    region, view = bpy.context.region, bpy.context.region_data
    size = _POINTS * bpy.context.preferences.system.ui_scale
    written: list[tuple[Vector, float]] = []
    blf.size(0, size)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    for text, place, colour in _labels():
        at, half = location_3d_to_region_2d(region, view, place), blf.dimensions(0, text)[0] / 2
        if at is None or not (0 < at.x < region.width and 0 < at.y < region.height):
            continue
        if all(abs(at.x - o.x) > half + h + 2 or abs(at.y - o.y) > size for o, h in written):
            written.append((at, half))
            blf.color(0, *colour)
            blf.position(0, at.x - half, at.y + size, 0)
            blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


CLASSES = ()


def register() -> None:
    for draw, stage in ((_draw_lines, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
        _handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _drawings.clear()
