"""Fit a planned sit to a rigid body: on the seat, not sliding, and not falling back."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...arrays import Floats, Mask
from ...contacts.contact import Effector
from ...contacts.stances import Stances
from ...motion.character import HIPS
from ...motion.clip import Clip
from ...motion.pose import turn
from ...motion.rotations import UP, about, about_x, about_z, dot, forward_of, length, right_of, unit
from ...motion.signals import ease, interpolate, smooth, spells
from ...performance import Performance
from ...terrain.ground import Ground
from ..humanoid import Humanoid
from ..posing import link_poses, to_clip, to_qpos, with_waist_moved
from ..shapes import skin_shape
from .supports import SEAT, find_patches, seat_gaps

_FADE = 0.6  # s before and after a sit, over which a change to it dies out.
_MOST_SETTLING = 0.1  # Leg lengths. A link further from the seat is not meant to be on it.
_PRESSED = 0.008  # Leg lengths by which the rump's skin presses into a seat.
_FLESH = 0.035  # The same for a thigh's.
_RUMP = np.array([0.09, 0.12])  # Leg lengths: half the length and height under the hip joints.
_UPRIGHT = np.radians(5)  # With no backrest to bear it, the trunk stays this far ahead.


def shaped_to_sit(body: Humanoid, motion: Performance) -> Humanoid:
    """The body, with a rump to roll on and thighs whose flesh has given way.

    Bent hips move the skin by centimetres, and rigs give the rump to whichever bone they like. A
    body that rests on its thighs alone hovers over the seat, or tips back over its edge.
    """
    skin, fps = body.character.skin, motion.clip.fps
    if skin is None or not motion.sittings:
        return body
    lands, lifts = motion.sittings[0].lands, min(motion.sittings[0].lifts, len(motion.clip) / fps)
    frame = int((lands + lifts) / 2 * fps)
    qpos = to_qpos(body, motion.clip[frame : frame + 1])
    origins, frames = (each[0] for each in link_poses(body, qpos))
    points, owners = skin.pose(to_clip(body, qpos, fps))[0], body.carriers[skin.owners()]
    pelvis, *thighs = body.seat_links
    offsets = (points - origins[pelvis]) @ about_z(motion.heading[frame]) / body.size
    beneath = (np.abs(offsets[:, 1:] - [0, -_RUMP[1]]) < _RUMP).all(1)
    roller = about_x(np.arange(-6, 7) * np.pi / 12) @ UP
    roller *= (offsets[beneath, 2].min(initial=0) + _PRESSED) * body.size
    across = length(origins[thighs[0]] - origins[pelvis]) * np.array([1, 0, 0])

    links = list(body.links)
    for index in body.seat_links:
        own = skin_shape((points[owners == index] - origins[index]) @ frames[index], body.size)
        shape = links[index].shape.copy() if own is None else own
        if index == pelvis:
            shape -= _PRESSED * body.size * unit(shape)
            shape = np.vstack([shape, roller - across, roller + across])
        else:
            shape[:, 1] += np.clip(-shape[:, 1], 0, _FLESH * body.size)
        links[index] = replace(links[index], shape=shape)
    return replace(body, links=tuple(links))


def settle_on_seats(body: Humanoid, motion: Performance, clip: Clip, ground: Ground) -> Clip:
    """`clip` is the body's own version of `motion`."""
    character, fps, still = body.character, clip.fps, np.zeros((len(clip), 3))
    legs = [joint for leg in character.legs for joint in character.subtree(leg.thigh)]
    trunk = np.setdiff1d(character.subtree(HIPS), legs).tolist()
    ahead, seats = (
        forward_of(motion.heading),
        Stances.of(motion.sittings, Effector.SEAT, len(clip), fps),
    )
    for _ in range(3):
        origins, frames = poses = link_poses(body, with_waist_moved(body, clip, still))
        patches = find_patches(body, motion, *poses, ground)
        bearing = patches.active & (patches.supports == SEAT)
        seated, points = bearing.any(1), patches.in_world(*poses)
        next_frame = np.minimum(np.arange(len(clip)) + 1, len(clip) - 1)
        moves = patches.in_world(origins[next_frame], frames[next_frame]) - points
        moves[:-1] -= np.diff(points - seats.relative(points), axis=0)
        slips = (moves * bearing[..., None]).sum(1) / np.maximum(bearing.sum(1), 1)[:, None]
        slid = np.zeros(len(clip))
        for first, stop in spells(seated):
            slid[first:stop] = np.cumsum(dot(slips, ahead)[first:stop])
        moved = -_held(slid, seated, fps)[:, None] * ahead
        moved[:, 2] -= over_seat(body, motion, poses, ground)

        spine = origins[:, body.index("head")] - origins[:, 0]
        recline = np.maximum(_UPRIGHT - np.arctan2(dot(spine, ahead), dot(spine, UP)), 0) * seated
        bow = smooth(recline, _FADE / 5 * fps)
        clip = to_clip(body, with_waist_moved(body, clip, moved), fps)
        roll = _uneven(body, motion, poses, ground)
        righting = about(roll[:, None] * ahead - bow[:, None] * right_of(motion.heading))
        turn(clip, trunk, righting, origins[:, 0] + moved)
    return clip


def over_seat(
    body: Humanoid, motion: Performance, poses: tuple[Floats, Floats], ground: Ground
) -> Floats:
    """How far the rigid links are above the seat, where the motion rests the skin on it."""
    gaps = np.min([heights.min(1) for _, heights in seat_gaps(body, motion, *poses, ground)], 0)
    most = _MOST_SETTLING * body.size
    return _held(np.clip(gaps, -most, most), np.isfinite(gaps), motion.clip.fps)


def _uneven(
    body: Humanoid, motion: Performance, poses: tuple[Floats, Floats], ground: Ground
) -> Floats:
    """The roll to the right that brings both sides of the pelvis down on the seat."""
    points, gaps = seat_gaps(body, motion, *poses, ground)[0]
    half = np.ptp(points[:, 0]) / 2
    left, right = (
        gaps[:, side * points[:, 0] > half / 2].min(1, initial=np.inf) for side in (-1, 1)
    )
    known = np.maximum(left, right) < _MOST_SETTLING * body.size
    roll = np.subtract(right, left, out=np.zeros(len(gaps)), where=known) / (2 * half)
    return _held(np.clip(roll, -0.05, 0.05), known, motion.clip.fps)


def _held(track: Floats, seated: Mask, fps: float) -> Floats:
    """A track that is known while seated, smoothed, and faded out on either side."""
    if not seated.any():
        return np.zeros(len(track))
    held = interpolate(np.arange(len(track)), np.flatnonzero(seated), track[seated])
    fade = 1 - ease(distance_transform_edt(~seated) / (_FADE * fps))
    return smooth(held * fade, _FADE / 10 * fps)
