"""Fit a planned sit to a rigid body: on the seat, not sliding, and not falling back."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..arrays import Floats, Mask
from ..motion.character import HIPS
from ..motion.clip import Clip
from ..motion.pose import turn
from ..motion.rotations import UP, about, about_x, about_z, dot, forward_of, length, right_of, unit
from ..motion.signals import ease, interpolate, smooth, spells
from ..performance import Performance
from ..terrain.terrain import Terrain
from .body import Body
from .posing import link_poses, to_clip, to_qpos
from .shapes import skin_shape
from .supports import SEAT, find_supports, seat_gaps, seat_links
from .waist import with_waist_moved

_FADE = 0.6  # s before and after a sit, over which a change to it dies out.
_BLUR = 0.06  # s
_PASSES = 3
_MOST_ROLL = np.radians(3)  # In each pass.
# In leg lengths. Skin presses into a seat under the rump, and further under a thigh.
_MOST_SETTLING, _PRESSED, _FLESH = 0.1, 0.008, 0.035
_RUMP = np.array([0.09, 0.12])  # Half the length and height of the space under the hip joints.
_UPRIGHT = np.radians(5)
_ROLLER = np.radians(np.arange(-90, 91, 15.0))


def shaped_to_sit(body: Body, plan: Performance) -> Body:
    """The body, with a rump to roll on and thighs whose flesh has given way.

    Bent hips move the skin by centimetres, and rigs give the rump to whichever bone they like. A
    body that rests on its thighs alone hovers over the seat, or tips back over its edge.
    """
    skin, fps = body.character.skin, plan.clip.fps
    if skin is None or not plan.sittings:
        return body
    lands, lifts = plan.sittings[0].lands, min(plan.sittings[0].lifts, len(plan.clip) / fps)
    frame = int((lands + lifts) / 2 * fps)
    qpos = to_qpos(body, plan.clip[frame : frame + 1])
    origins, frames = (each[0] for each in link_poses(body, qpos))
    points, owners = skin.pose(to_clip(body, qpos, fps))[0], body.carriers[skin.owners()]
    pelvis, *thighs = seat_links(body)
    offsets = (points - origins[pelvis]) @ about_z(plan.heading[frame]) / body.size
    beneath = (np.abs(offsets[:, 1:] - [0, -_RUMP[1]]) < _RUMP).all(1)
    roller = about_x(_ROLLER) @ UP * (offsets[beneath, 2].min(initial=0) + _PRESSED) * body.size
    across = length(origins[thighs[0]] - origins[pelvis]) * np.array([1, 0, 0])

    links = list(body.links)
    for index in seat_links(body):
        own = skin_shape((points[owners == index] - origins[index]) @ frames[index], body.size)
        shape = links[index].shape.copy() if own is None else own
        if index == pelvis:
            shape -= _PRESSED * body.size * unit(shape)
            shape = np.vstack([shape, roller - across, roller + across])
        else:
            shape[:, 1] += np.clip(-shape[:, 1], 0, _FLESH * body.size)
        links[index] = replace(links[index], shape=shape)
    return replace(body, links=tuple(links))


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

        # With no backrest to bear it, the trunk stays a little ahead of the rump.
        spine = origins[:, body.index("head")] - origins[:, 0]
        recline = np.maximum(_UPRIGHT - np.arctan2(dot(spine, ahead), dot(spine, UP)), 0) * seated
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
