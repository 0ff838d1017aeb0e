"""Keep a `Record` on its result, as plain numbers."""

from collections.abc import Mapping

import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Floats
from ...core.contacts.contact import Contact
from ...core.kinematics.sole import measure_soles
from ...core.record import Record
from ...core.rigging.matrices import clip_of
from ...core.sources.kept_timing import fit_to_ground
from ..animation.actions import all_curves, playing_curves, slot_for
from ..animation.channels import Channels
from ..animation.dependencies import bone_in, is_transform
from ..animation.playback import joint_player
from ..animation.sampling import sample_curves
from ..files.clock import whole_frames
from ..ground import read_ground
from ..movers import may_move
from ..rig import read_rig
from ..scene import frame_rate, metres_per_unit
from ..tags import RECORD


def store_record(armature: Object, result: Action, record: Record) -> None:
    rows = [[c.effector, c.heading, c.lands, c.lifts, *c.position] for c in record.contacts]
    result[RECORD] = {
        "first_frame": record.first_frame,
        "fps": record.fps,
        "root": np.column_stack([record.root, record.heading]).ravel(),
        "contacts": np.ravel(rows),
        "is_loop": record.is_loop,
        "anchor": _anchor(armature, result).ravel(),
    }


def read_record(armature: Object, result: Action) -> Record | None:
    """None for a result from 0.1, or one that has been given other frames."""
    if not (stored := result.get(RECORD)):
        return None
    root = np.reshape(stored["root"], (-1, 4))
    contacts = tuple(
        Contact(int(effector), np.array(position), heading, lands, lifts)
        for effector, heading, lands, lifts, *position in np.reshape(stored["contacts"], (-1, 7))
    )
    clock = stored["first_frame"], stored["fps"]
    record = Record(*clock, root[:, :3], root[:, 3], contacts, bool(stored["is_loop"]))
    if not np.allclose(result.frame_range, [record.frames[0], record.frames[-1]], atol=0.5):
        return None
    then = np.reshape(stored["anchor"], (4, 4))
    return record.moved(_anchor(armature, result) @ np.linalg.inv(then))


def recovered_record(armature: Object, result: Action, bones: Mapping[str, str] | None) -> Record:
    """The result's own. If it has none, one is made from how its keys meet the ground now."""
    if record := read_record(armature, result):
        return record
    rig, (first, last) = read_rig(armature, bones), whole_frames(*result.frame_range)
    channels, fps = result_channels(armature, result, range(first, last + 1)), frame_rate(rig.scene)
    with joint_player(rig, channels.tracks) as play:
        clip = clip_of(play(channels, first), fps)
    terrain = read_ground(walker=armature).terrain
    plan = fit_to_ground(rig.character, clip, terrain, measure_soles(rig.character, clip))
    return Record(first, fps, plan.root, plan.heading, plan.contacts)


def result_channels(armature: Object, result: Action, frames: range) -> Channels:
    """As its curves are now, with any edits."""
    curves = playing_curves(armature, result, slot_for(armature, result))
    return sample_curves(armature, curves, np.array(frames, float))


def _anchor(armature: Object, result: Action) -> Floats:
    """The matrix, in metres, that the artist changes by moving the character with its result."""
    if armature.constraints or may_move(armature.parent):
        return np.eye(4)
    keyed = {curve.data_path for curve in all_curves(result)}
    if not any(is_transform(path) and not bone_in(path) for path in keyed):
        matrix = armature.matrix_world
    elif armature.parent:
        matrix = armature.parent.matrix_world @ armature.matrix_parent_inverse
    else:
        return np.eye(4)
    return np.diag([*3 * [metres_per_unit()], 1]) @ np.array(matrix)
