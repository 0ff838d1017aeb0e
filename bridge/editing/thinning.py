"""Fewer keys, as Bezier curves that an animator can edit. Planted feet stay planted."""

from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.ndimage import binary_dilation

from ...core.arrays import Floats, Indices, Mask
from ...core.motion.character import ADULT_LEG
from ...core.motion.rotations import length, rotate
from ...core.rigging.matrices import clip_of
from ..animation.actions import Channel, all_curves
from ..animation.channels import Channels, channels_of, rotation_name
from ..animation.dependencies import bones_are_plain
from ..animation.keys import ALIGNED, fingerprint, write_keys
from ..animation.kinematics import OBJECT
from ..animation.playback import joint_player
from ..animation.sampling import BEZIER
from ..rig import Rig
from ..scene import frame_rate

# Leg lengths that a foot may stray. In a swing, any more would scuff the ground.
_PLANTED, _SWINGING = 0.0004 / ADULT_LEG, 0.003 / ADULT_LEG
_STILL = 0.4  # Leg lengths a second, under which some part of a foot counts as planted.
_ROUNDING = 1e-6  # Of a channel's value.
_ROUNDS, _TIGHTER = 10, 0.6


@dataclass
class _Group:
    """The channels of one bone's location, rotation or scale, which share their keys' frames.

    `allowed` is the error on each frame, in the channels' own units. `moves` masks the joints.
    """

    channels: list[Channel]
    values: Floats
    allowed: Floats
    moves: Floats

    def fit(self) -> tuple[Indices, Floats]:
        """The frames to key, and the values that then play."""
        frames, slopes = np.arange(len(self.values)), np.gradient(self.values, axis=0)
        keys = frames[[0, -1]]
        while True:
            played = CubicHermiteSpline(keys, self.values[keys], slopes[keys])(frames)
            excess = length(played - self.values) / self.allowed
            excess[keys] = 0
            if excess.max() <= 1:
                return keys, played
            span = np.searchsorted(keys[1:-1], frames, side="right")
            is_worst = excess == np.maximum.reduceat(excess, keys[:-1])[span]
            keys = np.union1d(keys, frames[is_worst & (excess > 1)])


def write_thinned(
    rig: Rig,
    tolerance: float,
    action: bpy.types.Action,
    channels: Channels,
    first_frame: int,
    exact: Mask | None = None,
) -> str:
    """As `write_keys`, with no joint further than `tolerance` metres from where it belongs.

    Errors add up along a limb, so the result is played, and keys are added where it strays.
    On the frames that are `exact`, it does not stray at all.
    """
    groups = list(_groups(rig, channels, tolerance))
    for group in groups if exact is not None else ():
        group.allowed[exact] = _ROUNDING
    with joint_player(rig, channels.tracks) as play:
        true = _ends(rig, play(channels, first_frame))
        allowed = _allowed(rig, true, tolerance)
        for _ in range(_ROUNDS):
            fits, thinned = [group.fit() for group in groups], channels.copy()
            for group, (_, played) in zip(groups, fits, strict=True):
                thinned.tracks.update(zip(group.channels, played.T, strict=True))
            strays = length(_ends(rig, play(thinned, first_frame)) - true).max(2) > allowed
            if not strays.any():
                break
            for group in groups:
                group.allowed[strays[:, group.moves].any(1)] *= _TIGHTER

    write_keys(action, channels, first_frame)
    curves = {(curve.data_path, curve.array_index): curve for curve in all_curves(action)}
    for group, (keys, _) in zip(groups, fits, strict=True):
        for channel, track in zip(group.channels, group.values.T, strict=True):
            _rekey(curves[channel], track, keys, first_frame)
    return fingerprint(action)


def _groups(rig: Rig, channels: Channels, tolerance: float) -> Iterator[_Group]:
    pose, is_plain = rig.armature.pose.bones, bones_are_plain(rig, channels.tracks)
    metres = float(rig.to_metres[0, 0] * max(rig.armature.matrix_world.to_scale()))
    lineages = [{OBJECT, *rig.skeleton.lineage(joint)} for joint in rig.bones]
    for bone, owner in ((OBJECT, rig.armature), *enumerate(pose)):
        # What a control moves cannot be told from the hierarchy.
        moves = np.array([not is_plain or bone in lineage for lineage in lineages])
        lever = 2 * rig.leg_length if bone == OBJECT else metres * _reach(owner.bone)
        turn = 2 if owner.rotation_mode == "QUATERNION" else 1
        shift = rig.to_metres[0, 0] if bone == OBJECT else metres
        for name, size in (
            ("location", shift),
            (rotation_name(owner), turn * lever),
            ("scale", lever),
        ):
            moving = [c for c in channels_of(owner, name) if len(channels.tracks.get(c, ())) > 2]
            if moving:
                values = np.column_stack([channels.tracks[channel] for channel in moving])
                yield _Group(moving, values, np.full(len(values), tolerance / size), moves)


def _reach(bone: bpy.types.Bone) -> float:
    return max(
        (each.tail_local - bone.head_local).length for each in (bone, *bone.children_recursive)
    )


def _ends(rig: Rig, worlds: Floats) -> Floats:
    """Both ends of each joint's bone, (frames, joints, 2, 3)."""
    clip = clip_of(worlds, frame_rate(rig.scene))
    tails = clip.positions + rotate(clip.rotations, rig.character.tails)
    return np.stack([clip.positions, tails], 2)


def _allowed(rig: Rig, ends: Floats, tolerance: float) -> Floats:
    """Metres, for each frame and joint."""
    allowed = np.full(ends.shape[:2], tolerance)
    speeds = length(np.gradient(ends, axis=0)).min(2) * frame_rate(rig.scene) / rig.leg_length
    for leg in rig.character.legs:
        foot = rig.character.subtree(leg.foot)
        planted = binary_dilation(speeds[:, foot].min(1) < _STILL)
        own = np.where(planted, _PLANTED, _SWINGING) * rig.leg_length
        allowed[:, foot] = np.minimum(tolerance, own)[:, None]
    return allowed


def _rekey(curve: bpy.types.FCurve, track: Floats, keys: Indices, first_frame: int) -> None:
    """Handles a third of the way to the next key make a Bezier segment the fitted cubic."""
    points = np.column_stack([first_frame + keys, track[keys]])
    tangents = np.column_stack([np.ones(len(keys)), np.gradient(track)[keys]])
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
