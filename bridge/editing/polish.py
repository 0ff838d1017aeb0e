"""The artist's layers over a result: say when a bake has moved from under them, or carry them."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
from bpy.types import Action, AnimData, FCurve, NlaStrip, Object

from ...core.arrays import Floats
from ...core.errors import SurefootError
from ...core.revisions.events import Event, Warp, events_of, warp_between
from ..animation.actions import HAS_SLOTS, assign, slot_curves, slot_for, slot_of
from ..animation.origin import (
    is_result,
    polish_tracks,
    polished_strip,
    require_untweaked,
    strips_within,
)
from ..animation.sampling import key_field
from ..animation.stack import show_source
from ..files.ledger import listed
from ..tags import ADRIFT, LAST_RESULT
from .locks import locks
from .records import recovered_record

Timing = Callable[[Floats], Floats]
"""From old frames to new."""

LEFT_BEHIND = "These have moved out from under your polish"
_SPARSE = 3  # Frames between keys, from which they can stay on whole frames as they move.


def polish_events(armature: Object, bones: Mapping[str, str] | None) -> list[Event]:
    """Those that the polish is timed to, if there is any.

    They are the last result's, or an earlier one's if the polish has not been retimed since.
    """
    if not len(frames := _keyed_frames(armature)):
        return []
    adrift = armature.get(ADRIFT)
    if adrift and adrift["keys"] == _stamp(frames):
        return _recalled(armature)
    return events_of(recovered_record(armature, armature[LAST_RESULT], bones))


def follow_up(armature: Object, old: list[Event], new: list[Event], carries: bool) -> list[str]:
    """After a bake, whose events are `new`. Returns notes."""
    armature.pop(ADRIFT, None)
    if not (old and len(frames := _keyed_frames(armature))):
        return []
    still = [frame for span in locks(armature) for frame in span]
    warp = warp_between(_as_played(armature, old), _as_played(armature, new), still)
    if np.abs(warp(frames) - frames).max() < 0.5:
        return []
    moves = warp.moves(frames.min(), frames.max())
    if carries:
        copies = (
            f" It is kept as it was in {listed(kept)}." if (kept := _carry(armature, warp)) else ""
        )
        return [f"Your polish was moved with these: {moves}.{copies}"]
    armature[ADRIFT] = {"keys": _stamp(frames), "events": [asdict(event) for event in old]}
    return [f"{LEFT_BEHIND}: {moves}. Carry Polish moves it with them."]


def carry_polish(armature: Object) -> list[str]:
    """Move the polish with the events that a bake has moved from under it. Returns notes."""
    require_untweaked(armature)
    if ADRIFT not in armature or not armature.get(LAST_RESULT):
        raise SurefootError(f'No bake has moved from under the polish of "{armature.name}".')
    new = events_of(recovered_record(armature, armature[LAST_RESULT], None))
    show_source(armature, False)
    return follow_up(armature, _recalled(armature), new, carries=True)


def _recalled(armature: Object) -> list[Event]:
    return [Event(**each.to_dict()) for each in armature[ADRIFT]["events"]]


def _stamp(frames: Floats) -> str:
    return f"{zlib.crc32(frames.round(2).tobytes()):x}"


def _as_played(armature: Object, events: Sequence[Event]) -> list[Event]:
    shift, scale = _mapping(polished_strip(armature))
    return [replace(event, frame=shift + scale * event.frame) for event in events]


def _mapping(user: NlaStrip | AnimData | None) -> tuple[float, float]:
    """The shift and the scale from its action's frames to the scene's."""
    if not isinstance(user, NlaStrip):
        return 0.0, 1.0
    return user.frame_start - user.scale * user.action_frame_start, user.scale


def _strips(armature: Object) -> list[NlaStrip]:
    """The outermost ones of the polish."""
    strips = (strip for track in polish_tracks(armature) for strip in track.strips)
    return [s for s in strips if not any(is_result(own.action) for own in strips_within([s]))]


def _keyed_layers(armature: Object) -> Iterator[NlaStrip | AnimData]:
    """Those whose keys each play once. Any other strip can only be moved whole."""
    if polished_strip(armature):
        if armature.animation_data.action and not is_result(armature.animation_data.action):
            yield armature.animation_data
        for strip in _strips(armature):
            if (
                strip.action
                and strip.repeat == 1
                and not (strip.use_reverse or strip.use_animated_time)
            ):
                yield strip


def _curves(user: NlaStrip | AnimData) -> list[FCurve]:
    """A cycle has a time of its own."""
    curves = slot_curves(user.action, slot_of(user))
    return [curve for curve in curves if all(m.type != "CYCLES" for m in curve.modifiers)]


def _keyed_frames(armature: Object) -> Floats:
    frames = [np.array([strip.frame_start for strip in _strips(armature)])]
    for user in _keyed_layers(armature):
        shift, scale = _mapping(user)
        frames += [shift + scale * key_field(curve, "co", 2)[:, 0] for curve in _curves(user)]
    return np.unique(np.concatenate(frames))


def _carry(armature: Object, warp: Warp) -> list[str]:
    """Returns the names of the actions that hold the keys as they were."""
    layers, kept, ranges = list(_keyed_layers(armature)), [], {}
    for outer in _strips(armature):
        late = float(np.round(warp(outer.frame_start) - outer.frame_start))
        for strip in strips_within([outer]):
            is_whole = strip not in layers and strip.type != "TRANSITION"
            timing = (lambda frames, late=late: frames + late) if is_whole else warp
            start, end = strip.frame_start, strip.frame_end
            ranges[strip] = timing(
                np.array([start, start + strip.blend_in, end - strip.blend_out, end])
            )
            for curve in strip.fcurves:
                _retime(curve, timing)
    for user, (shift, scale) in [(user, _mapping(user)) for user in layers]:

        def own(frames: Floats, shift: float = shift, scale: float = scale) -> Floats:
            return (warp(shift + scale * frames) - shift) / scale

        kept.append(_copy_aside(armature, user).name)
        _retime_layer(user, own)
    # Last, since a strip that grows with its action pushes the next one.
    for strip, (start, full, fading, end) in ranges.items():
        strip.frame_start_raw, strip.frame_end_raw = start, end
        strip.blend_in, strip.blend_out = full - start, end - fading
    armature.update_tag(refresh={"TIME"})
    return kept


def _copy_aside(armature: Object, user: NlaStrip | AnimData) -> Action:
    """The action that keeps the layer's keys as they are. One that others use is left to them."""
    action, copy = user.action, user.action.copy()
    if action.users - action.use_fake_user > 1 or action.library:
        slot = (
            slot_for(armature, copy, slot_of(user).identifier)
            if HAS_SLOTS and slot_of(user)
            else None
        )
        copy.name = f"{action.name} Carried"
        assign(user, copy, slot)
        return action
    copy.name, copy.use_fake_user = f"{action.name} Before Carry", True
    return copy


def _retime_layer(user: NlaStrip | AnimData, timing: Timing) -> None:
    action = user.action
    if isinstance(user, NlaStrip):
        first, last = timing(np.array([user.action_frame_start, user.action_frame_end]))
        user.action_frame_end = max(last, user.action_frame_end)  # Each is clamped by the other.
        user.action_frame_start, user.action_frame_end = first, last
    if action.use_frame_range:
        action.frame_range = timing(np.array(action.frame_range)).tolist()
    for marker in action.pose_markers:
        marker.frame = round(float(timing(np.array(float(marker.frame)))))
    for curve in _curves(user):
        _retime(curve, timing)


def _retime(curve: FCurve, timing: Timing) -> None:
    parts = {name: key_field(curve, name, 2) for name in ("co", "handle_left", "handle_right")}
    old = parts["co"][:, 0].astype(float)
    new = timing(old)
    snap = (new.round() - new) * ((old % 1 == 0).all() and (np.diff(new) >= _SPARSE).all())
    # A handle keeps its share of the way to the next key, and so the curve keeps its shape.
    shifts = new + snap - old
    for name, points in parts.items() if len(old) else ():
        points[:, 0] += np.interp(points[:, 0], old, shifts)
        curve.keyframe_points.foreach_set(name, points.ravel())
    for modifier in (each for each in curve.modifiers if each.use_restricted_range):
        first, last = timing(np.array([modifier.frame_start, modifier.frame_end]))
        modifier.frame_end = max(last, modifier.frame_end)
        modifier.frame_start, modifier.frame_end = first, last
    curve.update()
