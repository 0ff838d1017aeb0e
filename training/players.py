"""What players of VR games do and captures lack: stay about one spot, and duck, squat and lean."""

from dataclasses import replace

import numpy as np

from ..core.motion.rotations import UP, about, inverse, length, rotate, unit
from ..core.motion.signals import ease
from ..core.sources.headset.build import RATE
from ..core.sources.headset.keypoints import (
    CHEST,
    FEET,
    HEAD,
    KNEES,
    PELVIS,
    SEATED,
    UPPER_BODY,
    Keypoints,
)
from .steps import stepping_about
from .takes import Demonstration
from .variations import busy, wander

_STAYING, _DUCKING = 0.26, 0.12  # Shares of the takes on a bare floor.
_STEPPING = 0.5  # Share of those who stay, that step about.
_STAY = round(10 * RATE)  # Frames
_DEEPEST = 0.52  # m by which the pelvis drops in a full squat.
BOWING_BACK = 0.2  # m by which the hips go back, to balance a trunk that is level.
_HALF_LEG = 0.47  # m: half the way from a hip to its sole, with the knee straight.


def playful(take: Demonstration, random: np.random.Generator) -> Demonstration:
    """Now and then, a take on the bare floor ducks as it goes, or is played out on one spot."""
    body, draw = take.keypoints, random.random()
    if take.boxes or body.support[:, SEATED].any() or draw > _STAYING + _DUCKING:
        return take
    if draw < _DUCKING or not (stand := staying(body, random)):
        return replace(take, keypoints=_dodging(body, random, 0.3))
    body, steps = stand, random.random() < _STEPPING
    body = (
        _dodging(stepping_about(body, random), random, 0.5)
        if steps
        else _dodging(body, random, 1.0)
    )
    return replace(take, keypoints=busy(body, random) if random.random() < 0.7 else body)


def staying(body: Keypoints, random: np.random.Generator) -> Keypoints | None:
    """One frame held, with the feet flat and apart, under the body. None if it never stands."""
    upright = (body.points[:, PELVIS, 2] > 0.8) & (body.points[:, FEET, 2].max(1) < 0.1)
    standing = np.flatnonzero(body.support[:, :2].all(1) & upright)
    if not len(standing):
        return None
    pose = body[random.choice(standing, 1)]
    points, frames = pose.points[0].copy(), pose.frames[0].copy()
    right = unit(frames[PELVIS, :, 0] * [1, 1, 0])
    ahead, sides = np.cross(UP, right), np.array([[-1], [1]])
    stance = sides * (random.uniform(0.1, 0.22) * right + random.normal(0, 0.04) * ahead)
    points[FEET] = pose.centre()[0] * [1, 1, 0] + stance + 0.02 * ahead
    points[KNEES] = (points[FEET] + points[PELVIS] + 0.1 * sides * right) / 2 + 0.05 * ahead
    frames[FEET] = about(-sides * random.uniform(0, 0.3) * UP) @ np.array([right, ahead, UP]).T
    return Keypoints(pose.build, points[None], frames[None], pose.support)[np.zeros(_STAY, int)]


def _dodging(body: Keypoints, random: np.random.Generator, vigour: float) -> Keypoints:
    """The feet are left as they are, and the weight stays over them."""
    count, old, frames = len(body), body.points, body.frames.copy()
    right = unit(frames[:, PELVIS, :, 0] * [1, 1, 0])
    ahead, quick = np.cross(UP, right), wander(random, (count, 5), random.uniform(0.12, 0.4))
    quick *= vigour * random.uniform(0.2, 1)
    still = ease(1.6 - length(np.gradient(old[:, PELVIS], axis=0)) * RATE / 0.4).mean()
    squat = ease(wander(random, (count,), random.uniform(0.5, 1.2)) - random.uniform(-0.3, 1.2))
    drop = random.uniform(0.2, 1) * (0.45 + 0.55 * still) * _DEEPEST * squat
    drop = np.minimum(drop + 0.025 * quick[:, 0] ** 2, (old[:, PELVIS, 2] - 0.36).clip(0))
    bow = random.uniform(0.8, 2.0) * drop + 0.07 * quick[:, 1]
    lean = 0.13 * quick[:, 2:3] * ahead - bow[:, None] * right + 0.25 * quick[:, 3:4] * UP
    frames[:, PELVIS] = about(lean / 2) @ frames[:, PELVIS]
    frames[:, CHEST] = about(1.2 * lean) @ frames[:, CHEST]
    frames[:, HEAD] = about(random.uniform(0.1, 0.8) * lean) @ frames[:, HEAD]
    points, hips = old.copy(), old[:, [PELVIS]]
    points[:, UPPER_BODY] = hips + (old[:, UPPER_BODY] - hips) @ inverse(about(lean))
    back = BOWING_BACK * np.sin(bow) + 0.15 * drop
    shift = 0.04 * (quick[:, 2:3] + quick[:, 4:]) * right - np.outer(drop, UP)
    shift -= back[:, None] * ahead
    points[:, [PELVIS, *UPPER_BODY]] += shift[:, None]
    before, after = (
        np.sqrt((_HALF_LEG**2 - length(at[:, FEET] - at[:, [PELVIS]]) ** 2 / 4).clip(0.01))
        for at in (old, points)
    )
    toward = rotate(frames[:, FEET], np.eye(3)[1]) * [1, 1, 0]
    points[:, KNEES] += shift[:, None] / 2 + (after - before)[..., None] * unit(toward)
    return replace(body, points=points, frames=frames)
