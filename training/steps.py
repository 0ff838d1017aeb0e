"""Other footsteps for a take, with the body swaying over them as an inverted pendulum must.

So the networks learn where a foot stands from how the head falls, and not from a gait by heart.
"""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.motion.rotations import UP, about_z, inverse, length, unit
from ..core.motion.signals import ease, interpolate, smooth, spells
from ..core.sources.headset.build import RATE
from ..core.sources.headset.footsteps import carried
from ..core.sources.headset.keypoints import FEET, KNEES, PELVIS, Keypoints

# Metres, radians and frames.
_SIDES = np.array([[-1.0], [1.0]])
_ASTRAY = 0.07  # The most by which footsteps scatter, and by which each changes their course.
_STRIDE = 0.65  # The longest step from a stand.
_SWINGS = (8, 18)
_FOLLOWING = (1, 8)  # Between a step and the one that follows it up.
_PAUSES = (2, 60)  # And then before the next.


def restepped(body: Keypoints, moves: Floats) -> Keypoints:
    """Each footstep is moved by the mean of its `moves` (frames, 2, 3), which are level."""
    planted, held = body.support[:, :2] > 0.5, moves.copy()
    for side in (0, 1):
        for first, stop in spells(planted[:, side]):
            held[first:stop, side] = moves[first:stop, side].mean(0)
        for first, stop in spells(~planted[:, side]):
            start, end = held[[max(first - 1, 0), min(stop, len(body) - 1)], side]
            held[first:stop, side] = start + np.outer(_swing(stop - first), end - start)
    return _over(body, held)


def jostled(body: Keypoints, random: np.random.Generator) -> Keypoints:
    """With uneven footsteps, and perhaps shorter ones."""
    spots = random.normal(size=(2, len(body) // 15 + 2, 2, 3)) * [1, 1, 0]
    scatter, course = spots * random.uniform(0, _ASTRAY, (2, 1, 1, 1))
    astray = scatter + np.cumsum(course[:, :1], 0)
    path = smooth(body.points[:, [PELVIS]], RATE / 3) * [1, 1, 0]
    shorter = max(random.uniform(-0.8, 0.6), 0)
    frames = np.arange(len(body)) / 15
    return restepped(body, interpolate(frames, np.arange(len(astray)), astray) - shorter * path)


def sideways(body: Keypoints, random: np.random.Generator) -> Keypoints:
    """A straight walk with the body turned across its way. The feet cross, close up, or between."""
    angle, old = random.choice([-1, 1]) * random.uniform(0.3, 1.8), body.points
    turn, closing = about_z(angle), abs(np.sin(angle)) * np.clip(random.uniform(-0.4, 1.4), 0, 1)
    points = old[:, [PELVIS]] + (old - old[:, [PELVIS]]) @ turn.T
    points[:, KNEES] += (old[:, FEET] - points[:, FEET]) / 2
    points[:, FEET] = old[:, FEET]
    out = _SIDES * unit(body.frames[:, PELVIS, :, 0].mean(0) * [1, 1, 0])
    shorter = 0.45 * closing + random.uniform(0, 0.15)
    moves = (0.03 + 0.15 * closing) * out @ turn.T - 0.03 * out
    moves = moves - shorter * old[:, [PELVIS]] * [1, 1, 0]
    return restepped(replace(body, points=points, frames=turn @ body.frames), moves)


def stepping_about(stand: Keypoints, random: np.random.Generator) -> Keypoints:
    """A held stand that now and then takes a step any way, and follows it with the other foot."""
    count, points, frames = len(stand), stand.points, stand.frames
    middle = points[0, PELVIS] * [1, 1, 0]
    feet, turns, support = points[:, FEET].copy(), np.zeros((count, 2)), np.ones((count, 3))
    place, facing, frame, support[:, 2] = middle, 0.0, int(random.integers(5, 50)), 0
    while frame < count - 2 * (_SWINGS[1] + _FOLLOWING[1]):
        way = random.normal(size=2) * [1, 0.6]
        move = unit(np.append(way, 0)) * random.uniform(0.1, _STRIDE)
        place = place + about_z(facing) @ frames[0, FEET].mean(0) @ move * [1, 1, 0]
        facing += random.normal(0, 0.5) * (random.random() < 0.5)
        prints = place + (points[0, FEET] - middle) @ about_z(facing).T
        for side, waits in zip(
            (1, 0) if way[0] > 0 else (0, 1), (_FOLLOWING, _PAUSES), strict=True
        ):
            swing = slice(frame, frame + random.integers(*_SWINGS))
            share = np.ones(count - frame)
            share[: swing.stop - frame] = _swing(swing.stop - frame)
            to = prints[side] + random.normal(0, 0.03, 3) * [1, 1, 0]
            feet[frame:, side] += np.outer(share, to - feet[frame, side])
            feet[frame:, side, 2] += random.uniform(0.02, 0.06) * np.sin(np.pi * share)
            turns[frame:, side] += share * (facing - turns[frame, side])
            support[swing, side], frame = 0, swing.stop + random.integers(*waits)
    turn = about_z(smooth(turns.mean(1), RATE / 6))
    turned, axes = middle + (points - middle) @ inverse(turn), turn[:, None] @ frames
    axes[:, FEET] = about_z(turns) @ frames[:, FEET]
    # The stand has its weight between the feet, and must shift it onto the one that stays down.
    shift = (_shares(support)[..., None] * turned[:, FEET]).sum(1) - turned[:, FEET].mean(1)
    body = Keypoints(stand.build, turned, axes, support)
    return _over(body, feet - turned[:, FEET], random.uniform(0.6, 0.9) * shift)


def _swing(frames: int) -> Floats:
    return ease((np.arange(frames) + 1) / (frames + 1))


def _shares(support: Floats) -> Floats:
    """Of the weight, on each foot."""
    planted = smooth(support[:, :2] + 0.01, 0.7).clip(0.01)
    return planted / planted.sum(1, keepdims=True)


def _over(body: Keypoints, moves: Floats, shift: Floats | float = 0.0) -> Keypoints:
    """With the feet moved, and the pressure by as much and a `shift`. A leg keeps its length."""
    shares, points = _shares(body.support), body.points.copy()
    sway = carried(((shares[..., None] * moves).sum(1) + shift) * [1, 1, 0])
    legs = points[:, [PELVIS]] - points[:, FEET]
    spread = length((legs + sway[:, None] - moves)[..., :2])
    rise = np.sqrt((length(legs) ** 2 - spread**2).clip(0.2)) - legs[..., 2]
    sway += np.outer(smooth(rise.min(1), 2.0).clip(-0.12, 0.04), UP)
    points += sway[:, None]
    points[:, FEET] += moves - sway[:, None]
    points[:, KNEES] += (moves - sway[:, None]) / 2
    return replace(body, points=points)
