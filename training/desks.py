"""Desks, which no capture has. A head over one is neither on a step nor on a seat."""

from dataclasses import replace

import numpy as np

from ..core.motion.rotations import UP, about, forward_of, heading_of, inverse, unit
from ..core.motion.signals import ease
from ..core.sources.headset.keypoints import (
    CHEST,
    FEET,
    HANDS,
    HEAD,
    KNEES,
    PELVIS,
    SHOULDERS,
    UPPER_BODY,
    Keypoints,
)
from ..core.sources.headset.leaning import PALM
from .players import BOWING_BACK, staying
from .scenery import Box
from .takes import Demonstration
from .variations import reaching, wander

# Metres and radians.
_LEANING, _BESIDE = 0.12, 0.3  # Shares of the takes.
_TOPS, _BOARD = (0.6, 1.1), 0.05
_EXTENTS = ((0.7, 0.5), (1.8, 1.0))
_BOWS = (0.1, 1.1)
_FURTHEST = 0.2  # By which the hips go on, once both hands bear the body.
_TOES, _THIGHS = 0.17, 0.14  # Room ahead of the middle of a foot, and of the pelvis.


def among_desks(take: Demonstration, random: np.random.Generator) -> Demonstration:
    """Now and then, a take passes close to a desk, or its performer stands and leans on one."""
    draw = random.random()
    if draw < _BESIDE:
        return replace(take, boxes=(*take.boxes, *_beside(take.keypoints, random)))
    if draw < _BESIDE + _LEANING and (stand := staying(take.keypoints, random)):
        body, desks = leaning_on_a_desk(stand, random)
        return replace(take, keypoints=body, boxes=desks, chairs=())
    return take


def leaning_on_a_desk(
    stand: Keypoints, random: np.random.Generator
) -> tuple[Keypoints, tuple[Box, ...]]:
    """A held stand that now and then bows, puts a hand or two down, and moves its weight on."""
    count, old, frames, arm = len(stand), stand.points, stand.frames.copy(), stand.build.arm
    right = unit(frames[0, PELVIS, :, 0] * [1, 1, 0])
    ahead, hands = np.cross(UP, right), [[0, 1], [0, 1], [0], [1]][random.integers(4)]
    urge = wander(random, (count,), random.uniform(1.3, 2))
    urge = urge - np.quantile(urge, random.uniform(0.2, 0.5))
    urge *= max(1.3 / urge.max(), 1)
    down, borne = ease(urge + 0.4), ease(1.4 * (urge - 0.6))
    bow, deepest = random.uniform(*_BOWS) * down, down.argmax()
    lean, points = -np.outer(bow, right), old.copy()
    for part, share in ((PELVIS, 0.5), (CHEST, 1.1), (HEAD, random.uniform(0.1, 0.9))):
        frames[:, part] = about(share * lean) @ frames[:, part]
    hips = old[:, [PELVIS]]
    points[:, UPPER_BODY] = hips + (old[:, UPPER_BODY] - hips) @ inverse(about(lean))

    # The hands go where they reach before any weight is on them.
    back = BOWING_BACK * np.sin(bow)
    shoulders = points[deepest, SHOULDERS] - back[deepest] * ahead
    drop = random.triangular(0.4, 0.9, 0.96)  # Arm lengths
    top = float(np.clip(shoulders[:, 2].mean() - drop * arm - PALM, *_TOPS))
    reach = np.sqrt(1 - drop**2) * arm * random.uniform(0.4, 0.95)
    palms = shoulders + reach * ahead + np.outer(random.uniform(-0.05, 0.12, 2) * [-1, 1], right)
    palms[:, 2] = top + PALM + random.uniform(-0.01, 0.03)
    onward = random.uniform(0, _FURTHEST) * len(hands) / 2 * borne - back
    shift = np.outer(onward, ahead) - np.outer(onward**2 / 2 / old[0, PELVIS, 2], UP)
    points[:, [PELVIS, *UPPER_BODY]] += shift[:, None]
    points[:, KNEES] += shift[:, None] / 2
    wrists = points[:, HANDS].copy()
    for side in hands:
        way = np.column_stack([ease(1.6 * down - 0.6)] * 2 + [ease(2 * down)])
        wrists[:, side] += way * (palms[side] - wrists[:, side])
        wrists[:, side, 2] += 0.08 * np.sin(np.pi * down)
    body = reaching(replace(stand, points=points, frames=frames), wrists)

    nearest = max((old[0, FEET] @ ahead).max() + _TOES, (points[:, PELVIS] @ ahead).max() + _THIGHS)
    spare = (palms[hands] @ ahead).min() - 0.03 - nearest
    if spare <= 0:  # The hands would miss it.
        return stand, _beside(stand, random)
    extent, edge = random.uniform(*_EXTENTS), nearest + random.triangular(0, 0, spare)
    centre = (edge + extent[1] / 2) * ahead + (palms[hands].mean(0) @ right) * right
    return body, (_desk(Box(centre[:2], extent, float(heading_of(ahead)), top), random),)


def _beside(body: Keypoints, random: np.random.Generator) -> tuple[Box, ...]:
    """As near as it can be to the body on some frame, and mostly before it."""
    frame, points = random.integers(len(body)), body.points.copy()
    heading = float(heading_of(body.frames[frame, PELVIS, :, 1]) + random.normal(0, 0.8))
    top, extent = random.uniform(*_TOPS), random.uniform(*_EXTENTS)
    desk = _desk(Box(np.zeros(2), extent, heading, top), random)
    points[:, PELVIS, 2] = np.minimum(points[:, PELVIS, 2], top - _BOARD)
    level = points[points[..., 2] > desk.bottom - _THIGHS]
    for distance in np.arange(_THIGHS, 1, 0.06) + extent[1] / 2:
        desk = replace(desk, centre=(points[frame, PELVIS] + distance * forward_of(heading))[:2])
        if not desk.covers(level, _THIGHS).any():
            return (desk,)
    return ()


def _desk(counter: Box, random: np.random.Generator) -> Box:
    """Solid, or with room for the legs."""
    return replace(counter, bottom=counter.top - _BOARD) if random.random() < 0.6 else counter
