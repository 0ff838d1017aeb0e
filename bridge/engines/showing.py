"""A character's result as it plays in the scene, with the artist's edits and polish."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Mask
from ...core.errors import SurefootError
from ...core.motion.character import SIDES
from ...core.motion.signals import interpolate
from ...core.record import Record
from ...core.report import Footfall
from ..animation.layers import Layer
from ..animation.origin import polished_strip, require_untweaked
from ..animation.stack import playing_result
from ..editing.records import recovered_record
from ..files.clock import whole_frames
from ..rig import Rig, read_bones
from ..rig.attachments import armatures_of
from ..rig.bones import read_matrices
from ..rig.membership import outfit
from ..rig.meshes import has_shape
from ..tags import ASIDE
from .skins import Worn, read_part


@dataclass(frozen=True)
class Showing:
    """`rig` is the armature that the skin follows, and `stage` its matrix on the first frame.

    `worlds` (frames, bones, 4, 4), `root` and `heading` are in the world, in metres.
    `planted` is (2, frames). Footfalls count their frames from 0.
    """

    rig: Rig
    frames: range
    stage: Floats
    worlds: Floats
    root: Floats
    heading: Floats
    planted: Mask
    footfalls: tuple[Footfall, ...]
    is_loop: bool
    parts: list[Worn]
    left_out: tuple[str, ...]


def read_showing(armature: Object, bones: Mapping[str, str] | None) -> Showing:
    require_untweaked(armature)
    if (result := playing_result(armature)) is None or ASIDE in armature:
        raise SurefootError(f'"{armature.name}" plays no result to export. Bake it, or show that.')
    record, strip = recovered_record(armature, result, bones), polished_strip(armature)
    span = (strip.frame_start, strip.frame_end) if strip else result.frame_range[:]
    first, last = whole_frames(*span)
    frames = range(first, last + 1)
    own = Layer({}, span, True, 0, strip).action_frames(np.array(frames, float))

    worn = [obj for obj in outfit(armature) if obj.visible_get() and has_shape(obj)]
    skinned = Counter[Object]()
    for obj in worn:
        skinned.update(dict.fromkeys(armatures_of(obj), len(getattr(obj.data, "vertices", ()))))
    followed = max(skinned, key=skinned.__getitem__, default=armature)
    rig = read_bones(followed, bones if followed == armature else None)
    stage, worlds, parts = _played(rig, worn, frames)
    knots = np.array(record.frames)
    root, heading = (interpolate(own, knots, t) for t in (record.root, record.heading))
    left_out = tuple(obj.name for obj in worn if obj not in [part.obj for part in parts])
    events = _planted(record, own), _footfalls(record, own), record.is_loop
    return Showing(rig, frames, stage, worlds, root, heading, *events, parts, left_out)


def _played(rig: Rig, worn: list[Object], frames: range) -> tuple[Floats, Floats, list[Worn]]:
    scene, poses = rig.scene, []
    keys = {obj: getattr(getattr(obj.data, "shape_keys", None), "key_blocks", ()) for obj in worn}
    shapes: dict[Object, list[list[float]]] = {obj: [] for obj in worn}
    now = scene.frame_current, scene.frame_subframe
    try:
        for frame in reversed(frames):  # So as to end on the first.
            scene.frame_set(frame)
            shown = rig.armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
            stage = rig.to_metres @ np.array(shown.matrix_world)
            poses.append(stage @ read_matrices(shown.pose.bones, "matrix"))
            for obj, blocks in keys.items():
                shapes[obj].append([block.value for block in blocks])
        parts = [read_part(obj, rig.armature, np.array(shapes[obj][::-1])) for obj in worn]
    finally:
        scene.frame_set(now[0], subframe=now[1])
    return stage, np.array(poses[::-1]), list(filter(None, parts))


def _planted(record: Record, frames: Floats) -> Mask:
    planted = np.zeros((len(SIDES), len(frames)), bool)
    for step in (each for each in record.contacts if each.is_sole):
        lands, lifts = (round(record.frame_at(time)) for time in (step.lands, step.lifts))
        planted[step.side] |= (frames >= lands) & (frames <= lifts)
    return planted


def _footfalls(record: Record, frames: Floats) -> tuple[Footfall, ...]:
    """A strip may move, trim, scale or repeat the result."""
    found = [
        Footfall(each.side, int(at) + 1)
        for each in record.footfalls()
        for at in np.flatnonzero((frames[:-1] < each.frame) & (each.frame <= frames[1:]))
    ]
    return tuple(sorted(found, key=lambda each: each.frame))
