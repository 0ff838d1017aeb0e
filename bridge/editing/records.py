"""Keep a `Record` on its result, as plain numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Floats
from ...core.contacts.contact import Contact, Foothold
from ...core.motion.clip import Clip
from ...core.plan import Reached, Trace
from ...core.record import Record
from ...core.revisions.recovery import recovered
from ...core.rigging.matrices import clip_of
from ...job import finished
from ..animation.actions import all_curves, playing_curves, slot_for
from ..animation.channels import Channels
from ..animation.dependencies import bone_in, is_transform
from ..animation.playback import joint_player
from ..animation.sampling import sample_curves
from ..files.clock import whole_frames
from ..ground import read_ground
from ..movers import may_move
from ..rig import Rig, read_rig
from ..scene import frame_rate, metres_per_unit
from ..tags import RECORD

_PLAIN = ("first_frame", "fps", "size", "is_loop", "is_on_the_spot")
_OF_A_CONTACT = ("effector", "position", "heading", "lands", "lifts")
_OF_A_FOOTHOLD = tuple(each.name for each in fields(Foothold) if each.name != "pin")

Row = TypeVar("Row", Contact, Foothold)


def store_record(armature: Object, result: Action, record: Record) -> None:
    stored = {name: getattr(record, name) for name in _PLAIN} | {
        "tracks": np.column_stack([record.root, record.heading, record.ground]).ravel(),
        "contacts": _columns(record.contacts, _OF_A_CONTACT),
        "anchor": _anchor(armature, result).ravel(),
    }
    if trace := record.trace:
        stored["footholds"] = _columns(trace.footholds, _OF_A_FOOTHOLD)
        stored["times"] = np.ravel([trace.lands, trace.seconds])
        stored["reached"] = [
            vars(mark) | {"came_from": mark.came_from.tolist()} for mark in trace.reached
        ]
    result[RECORD] = stored


def read_record(armature: Object, result: Action) -> Record | None:
    """None for a result from 0.1, or one that has been given other frames."""
    if RECORD not in result:
        return None
    stored, trace = result[RECORD].to_dict(), None
    if "footholds" in stored:
        marks = [
            Reached(m["name"], m["index"], np.array(m["came_from"])) for m in stored["reached"]
        ]
        lands, seconds = np.reshape(stored["times"], (2, -1))
        trace = Trace(_rows(Foothold, stored["footholds"]), lands, seconds, marks)
    tracks = np.reshape(stored["tracks"], (-1, 9))
    record = Record(
        root=tracks[:, :3],
        heading=tracks[:, 3],
        ground=tracks[:, 4:],
        contacts=_rows(Contact, stored["contacts"]),
        trace=trace,
        **{name: stored[name] for name in _PLAIN},
    )
    if whole_frames(*result.frame_range) != (record.frames[0], record.frames[-1]):
        return None
    then = np.reshape(stored["anchor"], (4, 4))
    return record.moved(_anchor(armature, result) @ np.linalg.inv(then))


def recovered_record(armature: Object, result: Action, bones: Mapping[str, str] | None) -> Record:
    """The result's own. If it has none, one is told from how it moves."""
    if record := read_record(armature, result):
        return record
    rig, first_frame = read_rig(armature, bones), whole_frames(*result.frame_range)[0]
    terrain = read_ground(walker=armature).terrain
    return recovered(rig.character, played_result(rig, result)[1], terrain, first_frame)


def played_result(rig: Rig, result: Action) -> tuple[Channels, Clip]:
    """As its curves are now, with any edits, and without polish."""
    armature, (first, last) = rig.armature, whole_frames(*result.frame_range)
    curves = playing_curves(armature, result, slot_for(armature, result))
    channels = sample_curves(armature, curves, np.arange(first, last + 1.0))
    with joint_player(rig, channels.tracks) as play:
        return channels, clip_of(finished(play(channels, first)), frame_rate(rig.scene))


def _columns(rows: Sequence[Row], names: Sequence[str]) -> dict[str, Floats]:
    return {name: np.array([getattr(row, name) for row in rows], float).ravel() for name in names}


def _rows(kind: type[Row], stored: dict[str, list[float]]) -> tuple[Row, ...]:
    count, columns = len(stored["heading"]), dict[str, Any]()
    for name, values in stored.items():
        column = np.reshape(values, (count, -1)).astype(
            int if name in ("side", "effector") else float
        )
        columns[name] = column if column.shape[1] > 1 else column.ravel().tolist()
    return tuple(kind(**{name: each[at] for name, each in columns.items()}) for at in range(count))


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
