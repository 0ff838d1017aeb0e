"""Fit a planned sit to a rigid body: on the seat, not sliding, and not falling back."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..arrays import Floats, Mask
from ..motion.character import HIPS
from ..motion.clip import Clip
from ..motion.pose import turn
from ..motion.rotations import UP, about, dot, forward_of, right_of
from ..motion.signals import ease, interpolate, smooth, spells
from ..performance import Performance
from ..terrain.terrain import Terrain
from .body import Body
from .posing import link_poses, to_clip
from .supports import SEAT, find_supports, seat_gaps
from .waist import with_waist_moved

_FADE = 0.6  # s before and after a sit, over which a change to it dies out.
_BLUR = 0.06  # s
_PASSES = 3
_MOST_ROLL = np.radians(3)  # In each pass.
_MOST_SETTLING = 0.1  # leg lengths


def settle_on_seats(body: Body, plan: Performance, clip: Clip, terrain: Terrain) -> Clip:
    """`clip` is the body's own version of `plan`."""
    character, fps, still = body.character, clip.fps, np.zeros((len(clip), 3))
    legs = [joint for leg in character.legs for joint in character.subtree(leg.thigh)]
    trunk = np.setdiff1d(character.subtree(HIPS), legs).tolist()
    ahead = forward_of(plan.heading)
    for _ in range(_PASSES):
        origins, frames = poses = link_poses(body, with_waist_moved(body, clip, still))
        supports = find_supports(body, plan, *poses, terrain)
        bearing = supports.active & (supports.bearers == SEAT)
        seated, points = bearing.any(1), supports.in_world(*poses)
        next_frame = np.minimum(np.arange(len(clip)) + 1, len(clip) - 1)
        moves = supports.in_world(origins[next_frame], frames[next_frame]) - points
        slips = (moves * bearing[..., None]).sum(1) / np.maximum(bearing.sum(1), 1)[:, None]
        slid = np.zeros(len(clip))
        for first, stop in spells(seated):
            slid[first:stop] = np.cumsum(dot(slips, ahead)[first:stop])
        moved = -_held(slid, seated, fps)[:, None] * ahead
        moved[:, 2] -= over_seat(body, plan, poses, terrain)

        # With no backrest to bear it, the trunk stays upright.
        spine = origins[:, body.index("head")] - origins[:, 0]
        recline = np.maximum(-np.arctan2(dot(spine, ahead), dot(spine, UP)), 0) * seated
        bow = smooth(recline, 2 * _BLUR * fps)
        clip = to_clip(body, with_waist_moved(body, clip, moved), fps)
        roll = _uneven(body, plan, poses, terrain)
        righting = about(roll[:, None] * ahead - bow[:, None] * right_of(plan.heading))
        turn(clip, trunk, righting, origins[:, 0] + moved)
    return clip


def over_seat(
    body: Body, plan: Performance, poses: tuple[Floats, Floats], terrain: Terrain
) -> Floats:
    """How far the rigid links are above the seat, where the plan rests the skin on it."""
    gaps = np.min([heights.min(1) for _, heights in seat_gaps(body, plan, *poses, terrain)], 0)
    most = _MOST_SETTLING * body.size
    return _held(np.clip(gaps, -most, most), np.isfinite(gaps), plan.clip.fps)


def _uneven(
    body: Body, plan: Performance, poses: tuple[Floats, Floats], terrain: Terrain
) -> Floats:
    """The roll to the right that brings both sides of the pelvis down on the seat."""
    points, gaps = seat_gaps(body, plan, *poses, terrain)[0]
    half = np.ptp(points[:, 0]) / 2
    left, right = (
        gaps[:, side * points[:, 0] > half / 2].min(1, initial=np.inf) for side in (-1, 1)
    )
    known = np.maximum(left, right) < _MOST_SETTLING * body.size
    roll = np.subtract(right, left, out=np.zeros(len(gaps)), where=known) / (2 * half)
    return _held(np.clip(roll, -_MOST_ROLL, _MOST_ROLL), known, plan.clip.fps)


def _held(track: Floats, seated: Mask, fps: float) -> Floats:
    """A track that is known while seated, smoothed, and faded out on either side."""
    if not seated.any():
        return np.zeros(len(track))
    held = interpolate(np.arange(len(track)), np.flatnonzero(seated), track[seated])
    fade = 1 - ease(distance_transform_edt(~seated) / (_FADE * fps))
    return smooth(held * fade, _BLUR * fps)
