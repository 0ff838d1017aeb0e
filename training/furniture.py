"""Scenes that differ from the wearer's: clutter, boxes in the way, and chairs that move."""

from dataclasses import replace

import numpy as np

from ..core.motion.rotations import about_x, about_z, heading_of, inverse, length
from ..core.motion.signals import smooth
from ..core.simulation.chairs import Chair
from ..core.sources.headset.build import RATE
from ..core.sources.headset.keypoints import CHEST, HEAD, PELVIS, SEATED, UPPER_BODY
from .scenery import Box
from .takes import Demonstration

# Metres and seconds.
_CUSHION, _POST = 0.08, 0.06  # Thicknesses
_BETWEEN_OBSTACLES = 2.5
_TO_AND_FRO = 6.0


def cluttered(take: Demonstration, random: np.random.Generator, count: int) -> Demonstration:
    """With up to `count` boxes near the route, which the performer does not touch."""
    points, boxes = take.keypoints.points, list(take.boxes)
    for _ in range(count):
        centre = points[random.integers(len(points)), PELVIS, :2] + random.normal(0, 0.5, 2)
        box = Box(
            centre, random.uniform(0.2, 0.7, 2), random.uniform(0, np.pi), random.uniform(0.1, 0.8)
        )
        if not box.covers(points, 0.14).any():
            boxes.append(box)
    return replace(take, boxes=tuple(boxes))


def obstructed(take: Demonstration, random: np.random.Generator) -> Demonstration:
    """With low boxes across the route, where the performer's floor was bare."""
    hips, boxes = take.keypoints.points[:, PELVIS], list(take.boxes)
    steps = np.diff(hips, axis=0)
    travel = np.cumsum(length(steps[:, :2]))
    for distance in np.arange(random.uniform(1, 1.6), travel[-1] - 0.6, _BETWEEN_OBSTACLES):
        frame = np.searchsorted(travel, distance)
        centre, heading = hips[frame, :2] + random.normal(0, 0.08, 2), heading_of(steps[frame])
        extent, top = random.uniform([0.4, 0.15], [1.0, 0.4]), random.uniform(0.05, 0.17)
        boxes.append(Box(centre, extent, float(heading), top))
    return replace(take, boxes=tuple(boxes))


def in_office_chair(take: Demonstration, mobility: str, angle: float) -> Demonstration:
    """The first two boxes, a seat and its back, now move on a post.

    Once seated, the performer leans back by `angle`, or turns that far from side to side.
    """
    keypoints, (seat, back, *others) = take.keypoints, take.boxes
    underside = seat.top - _CUSHION
    post = replace(seat, extent=np.full(2, _POST), top=underside)
    boxes = (replace(seat, bottom=underside), replace(back, bottom=underside + _CUSHION), post)

    settled = smooth((smooth(keypoints.support[:, SEATED], RATE / 3) > 0.95) * 1.0, RATE / 3)
    phase = np.cumsum(settled) / RATE * 2 * np.pi / _TO_AND_FRO
    own = (
        about_x(angle * settled) if mobility == "tilt" else about_z(angle * settled * np.sin(phase))
    )
    facing = about_z(heading_of(keypoints.frames[:, PELVIS, :, 1]))
    turn, hips = facing @ own @ inverse(facing), keypoints.points[:, [PELVIS]]
    points, frames, trunk = keypoints.points.copy(), keypoints.frames.copy(), [PELVIS, HEAD, CHEST]
    points[:, UPPER_BODY] = hips + (points[:, UPPER_BODY] - hips) @ inverse(turn)
    frames[:, trunk] = turn[:, None] @ frames[:, trunk]
    return replace(
        take,
        keypoints=replace(keypoints, points=points, frames=frames),
        boxes=(*boxes, *others),
        chairs=(Chair("Chair", (1, 2), mobility),),
    )
