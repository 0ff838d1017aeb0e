"""Fewer keys, as Bezier curves that an animator can edit. Planted feet stay planted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ...core.arrays import Floats, Indices, Mask
from ...core.motion.character import ADULT_LEG
from ...core.motion.clip import Clip
from ...core.motion.hermite import Curves, fit_curves
from ...core.motion.rotations import length, rotate
from ...core.motion.signals import spells, widened
from ...core.rigging.matrices import clip_of
from ...job import Steps
from ..animation.actions import Channel, all_curves
from ..animation.channels import Channels, channels_of, rotation_name
from ..animation.dependencies import bone_in
from ..animation.keys import ALIGNED, Keyer, fingerprint, write_keys
from ..animation.playback import joint_player
from ..animation.sampling import BEZIER
from ..rig import Rig
from ..scene import frame_rate

# Leg lengths that a foot may stray. In a swing, any more would scuff the ground.
_PLANTED, _SWINGING = 0.0004 / ADULT_LEG, 0.003 / ADULT_LEG
_STILL = 0.4  # Leg lengths a second, under which some part of a foot counts as planted.
_ROUNDING = 1e-6  # Of a channel's value.
_ROUNDS = 10
_TIGHTER = 0.8  # Of the error that would just have done, where a joint strayed.
_SURE = 0.8  # Of the tolerance. The rest is left for what the keys miss their solution by.
_SPOTS = 20  # Frames on which that miss is measured,
_WORSE = 1.5  # and how many times as large it may be on others.
_NUDGE = 0.002  # Leg lengths by which a channel is moved, to see what it moves.
_FELT = 0.01  # Share of a nudge under which a joint has not moved.
_EXTREME = 8.0  # Tolerances by which a peak stands out, to be keyed.
_APART = 0.1  # s between keys on contacts and extremes, at the least.


@dataclass
class _Control:
    """The moving channels of one bone, which share their keys' frames.

    One unit of each moves the bone's own end by `levers`, and each joint by `effects`, in metres.
    """

    channels: list[Channel]
    values: Floats
    levers: Floats
    effects: Floats


def thinning(
    rig: Rig,
    tolerance: float,
    channels: Channels,
    first_frame: int,
    exact: Mask | None = None,
    solved: Clip | None = None,
) -> Steps[Keyer]:
    """Fit keys that leave no joint further than `tolerance` metres from where it belongs.

    Errors add up along a limb, so the result is played, and keys are added where it strays.
    On the frames that are `exact`, it does not stray at all. What the channels were `solved` for
    spares playing them too, wherever the thinned ones are well within reach of it.
    """
    controls, fps = list(_controls(rig, channels)), frame_rate(rig.scene)
    with joint_player(rig, channels.tracks) as play:

        def ends(keyed: Channels, rows: Indices | None = None) -> Steps[Floats]:
            return _ends(rig, clip_of((yield from play(keyed, first_frame, rows)), fps))

        true = _ends(rig, solved) if solved else (yield from ends(channels))
        is_played = np.full(channels.length, not solved)
        planted = _planted(rig, true)
        room = _room(rig, planted, tolerance)
        yield from _find_effects(rig, controls, channels, ends, int(planted.sum(1).argmin()))
        allowed = _allowances(controls, room, tolerance)
        for own in allowed if exact is not None else ():
            own[exact] = _ROUNDING
        fits = list[Curves]()
        for each, own in zip(controls, allowed, strict=True):
            landmarks = _landmarks(rig, each, own, planted, _APART * fps)
            fits.append(fit_curves(each.values, own, landmarks))
            yield len(fits) / len(controls)
        some = np.linspace(0, channels.length - 1, _SPOTS, dtype=int)
        miss = length((yield from ends(channels, some)) - true[some]).max((0, 2)) if solved else 0
        sure = np.minimum(_SURE * room, room - _WORSE * miss)
        thinned, excess = channels.copy(), np.zeros(room.shape)
        for _ in range(_ROUNDS):
            changed = np.zeros(channels.length, bool)
            for each, fit in zip(controls, fits, strict=True):
                for channel, track in zip(each.channels, fit.played.T, strict=True):
                    changed |= track != thinned.tracks[channel]
                    thinned.tracks[channel] = track
            if len(rows := np.flatnonzero(changed)):
                found = yield from ends(thinned, rows)
                is_doubtful = (length(found - true[rows]).max(2) > sure[rows]).any(1)
                if len(doubts := rows[is_doubtful & ~is_played[rows]]):
                    true[doubts], is_played[doubts] = (yield from ends(channels, doubts)), True
                excess[rows] = length(found - true[rows]).max(2) / room[rows]
            if not len(rows) or excess.max() <= 1:
                break
            _tighten(controls, fits, allowed, excess)
            fits = [fit.within(own) for fit, own in zip(fits, allowed, strict=True)]
    return partial(_write, channels, first_frame, controls, fits)


def _write(
    channels: Channels,
    first_frame: int,
    controls: list[_Control],
    fits: list[Curves],
    action: bpy.types.Action,
) -> str:
    fitted = {channel for each in controls for channel in each.channels}
    unfitted = {key: t[:1] if key in fitted else t for key, t in channels.tracks.items()}
    write_keys(action, replace(channels, tracks=unfitted), first_frame)
    curves = {(curve.data_path, curve.array_index): curve for curve in all_curves(action)}
    for each, fit in zip(controls, fits, strict=True):
        for channel, track, slopes in zip(each.channels, each.values.T, fit.slopes.T, strict=True):
            _rekey(
                curves[channel], np.column_stack([first_frame + fit.keys, track[fit.keys]]), slopes
            )
    return fingerprint(action)


def _controls(rig: Rig, channels: Channels) -> Iterator[_Control]:
    metres = float(rig.to_metres[0, 0] * max(rig.armature.matrix_world.to_scale()))
    moving = {channel for channel, track in channels.tracks.items() if len(track) > 2}
    names, reaches = {bone_in(path) for path, _ in moving}, _reaches(rig)
    for owner in (rig.armature, *(bone for bone in rig.armature.pose.bones if bone.name in names)):
        is_object = owner == rig.armature
        lever = 2 * rig.leg_length if is_object else reaches[rig.skeleton.index[owner.name]]
        turn = 2 if owner.rotation_mode == "QUATERNION" else 1
        shift = rig.to_metres[0, 0] if is_object else metres
        sizes = {"location": shift, rotation_name(owner): turn * lever, "scale": lever}
        levers = {c: sizes[name] for name in sizes for c in channels_of(owner, name) if c in moving}
        if levers:
            values = np.column_stack([channels.tracks[channel] for channel in levers])
            yield _Control(list(levers), values, np.array(list(levers.values())), np.empty(0))


def _find_effects(
    rig: Rig,
    controls: list[_Control],
    channels: Channels,
    ends: Callable[[Channels], Steps[Floats]],
    row: int,
) -> Steps[None]:
    """Nudge each channel in turn, on one row. What a control moves, no hierarchy tells."""
    nudge, count = _NUDGE * rig.leg_length, sum(len(each.channels) for each in controls)
    tracks, steps = channels.cut(slice(row, row + 1)).tracks, iter(np.eye(count, count + 1))
    for each in controls:
        for channel, lever in zip(each.channels, each.levers, strict=True):
            tracks[channel] = tracks[channel] + nudge / lever * next(steps)
    seen = yield from ends(Channels(channels.obj, count + 1, tracks))
    moves = iter(length(seen[:-1] - seen[-1]).max(2) / nudge)
    for each in controls:
        shares = np.array([next(moves) for _ in each.channels])
        each.effects = np.where(shares > _FELT, shares, 0) * each.levers[:, None]


def _allowances(controls: list[_Control], room: Floats, tolerance: float) -> list[Floats]:
    """Each channel's error on each frame. A joint's room is shared among all that move it."""
    sharing = np.sum([each.effects.any(0) for each in controls], 0)
    tightness = np.sqrt(sharing) / room
    return [
        1 / np.maximum((tightness[:, None] * each.effects).max(2), each.levers / tolerance)
        for each in controls
    ]


def _landmarks(
    rig: Rig, control: _Control, allowed: Floats, planted: Mask, apart: float
) -> Indices:
    """Where an animator looks for keys: as its foot lands and lifts, and on its extremes."""
    feet = np.array(
        [control.effects[:, rig.character.subtree(g.foot)].any() for g in rig.character.legs]
    )
    frames = (spells(planted[:, feet.argmax()] & (feet.sum() == 1)) - [0, 1]).ravel()
    tracks, span = control.values / allowed.max(0), 4 * round(apart) + 1
    highs, lows = maximum_filter1d(tracks, span, 0), minimum_filter1d(tracks, span, 0)
    is_extreme = ((tracks == highs) | (tracks == lows)) & (highs - lows > _EXTREME)
    is_extreme[[0, -1]] = False
    frame, track = np.nonzero(is_extreme)
    taken, chosen = np.zeros(len(tracks), bool), []
    for each in [*frames, *frame[np.argsort((lows - highs)[frame, track], kind="stable")]]:
        if not taken[each]:
            taken[max(each - round(apart), 0) : each + round(apart) + 1] = True
            chosen.append(each)
    return np.array(chosen, int)


def _tighten(
    controls: list[_Control], fits: list[Curves], allowed: list[Floats], excess: Floats
) -> None:
    """Where a joint strays, ask more of the controls that are most to blame."""
    rows = np.flatnonzero(excess.max(1) > 1)
    joints, over = excess[rows].argmax(1), excess[rows].max(1)
    blames = np.array(
        [
            length((fit.played - each.values)[rows] * each.effects.T[joints])
            for each, fit in zip(controls, fits, strict=True)
        ]
    )
    for fit, own, blame in zip(fits, allowed, blames, strict=True):
        share = np.clip(fit.excess(own)[rows] * _TIGHTER / over, 0.1, 1)
        own[rows] *= np.where(blame >= blames.max(0) / 2, share, 1)[:, None]


def _reaches(rig: Rig) -> Floats:
    """From each bone's head to the furthest end of all that it carries, in metres."""
    skeleton, reaches = rig.skeleton, np.zeros(len(rig.skeleton.names))
    bones, ups, parents = (
        np.arange(len(reaches)),
        np.arange(len(reaches)),
        np.array(skeleton.parents),
    )
    while len(bones):
        np.maximum.at(reaches, ups, length(skeleton.tails[bones] - skeleton.heads[ups]))
        bones, ups = bones[parents[ups] >= 0], parents[ups][parents[ups] >= 0]
    return reaches * rig.to_metres[0, 0]


def _ends(rig: Rig, clip: Clip) -> Floats:
    """Both ends of each joint's bone, (frames, joints, 2, 3)."""
    tails = clip.positions + rotate(clip.rotations, rig.character.tails)
    return np.stack([clip.positions, tails], 2)


def _planted(rig: Rig, ends: Floats) -> Mask:
    """(frames, feet)."""
    speeds = length(np.gradient(ends, axis=0)).min(2) * frame_rate(rig.scene) / rig.leg_length
    feet = (rig.character.subtree(leg.foot) for leg in rig.character.legs)
    return np.column_stack([widened(speeds[:, foot].min(1) < _STILL, 1) for foot in feet])


def _room(rig: Rig, planted: Mask, tolerance: float) -> Floats:
    """Metres, for each frame and joint."""
    room = np.full((len(planted), len(rig.bones)), tolerance)
    for leg, own in zip(rig.character.legs, planted.T, strict=True):
        most = np.where(own, _PLANTED, _SWINGING) * rig.leg_length
        room[:, rig.character.subtree(leg.foot)] = np.minimum(tolerance, most)[:, None]
    return room


def _rekey(curve: bpy.types.FCurve, points: Floats, slopes: Floats) -> None:
    """Handles a third of the way to the next key make a Bezier segment the fitted cubic."""
    keys = points[:, 0]
    tangents = np.column_stack([np.ones(len(keys)), slopes])
    thirds = np.pad(np.diff(keys), 1, mode="edge")[:, None] / 3
    written = curve.keyframe_points
    written.clear()
    written.add(len(keys))
    for name, code in (
        ("interpolation", BEZIER),
        ("handle_left_type", ALIGNED),
        ("handle_right_type", ALIGNED),
    ):
        written.foreach_set(name, np.full(len(keys), code, np.uint8))
    for name, values in (
        ("co", points),
        ("handle_left", points - thirds[:-1] * tangents),
        ("handle_right", points + thirds[1:] * tangents),
    ):
        written.foreach_set(name, values.astype(np.float32).ravel())
