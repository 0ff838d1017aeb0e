"""The waist follows the feet, within both legs' reach and with no snap of the knee.

Dropping the hips until the legs reach gives a crouch, and a hard limit on reach snaps the knee at
every toe-off. So the waist's height, each heel's rise and each swinging foot's lift are found
together, by Gauss-Newton on a banded system, with the knees' acceleration in the cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..gait.foot import FootPose
from ..gait.sole import Sole
from ..motion.character import ADULT_LEG
from ..motion.clip import Clip
from ..motion.rotations import about_x, rotate
from ..motion.signals import ease, smooth
from .banded import roughness, second_differences, spread_back
from .draft import Draft
from .feet import STEEPEST_ROLL, PlacedFoot
from .knees import Knees

# The unknowns on each frame: the waist's rise; then for each foot, its heel's roll and its lift.
_UNKNOWNS, _OF_EACH_LEG = 5, np.array([[0, 1, 2], [0, 3, 4]])
# What costs one unit. Leg lengths, radians and an adult's seconds.
_SIZES = np.array([0.02, 0.22, 0.015, 0.22, 0.015])[:, None]
_ACCELERATIONS = np.array([1.1, 35.0, 5.0, 35.0, 5.0])[:, None]
_OUT_OF_BOUNDS = 0.03  # Shares of a size.
_EARLY = 0.2  # s, shared between a heel that rises sooner and one that comes down later.
_MOST_ITERATIONS, _SETTLED = 30, 0.1


@dataclass(frozen=True)
class _Slope:
    """The cost at some unknowns, and what a Newton step needs to know of it."""

    cost: float
    gradient: Floats
    diagonal: Floats
    knee_bands: Floats
    knee_slopes: Floats


def follow_feet(
    draft: Draft, body: Clip, feet: Sequence[PlacedFoot]
) -> tuple[Floats, list[FootPose]]:
    """How far to raise the waist of `body` on each frame, and the feet as they must then be."""
    frames, knees = len(body), Knees(draft, body, feet)
    rate = body.fps * np.sqrt(draft.size / ADULT_LEG)
    stiffness = (rate**2 / _ACCELERATIONS) ** 2 * np.ones(frames - 2)
    weights, least, most = _freedom(feet, body.fps)
    walls = (_OUT_OF_BOUNDS * _SIZES) ** -2.0

    def slope_at(x: Floats) -> _Slope:
        beyond, bends = x - np.clip(x, least, most), second_differences(x)
        cost, pull, bands, slopes = knees.cost(x[0], x[1::2], x[2::2])
        held = weights * x + walls * beyond
        gradient = held + spread_back(stiffness * bends)
        for unknowns, each in zip(_OF_EACH_LEG, slopes * pull[:, None], strict=True):
            gradient[unknowns] += each
        cost += np.vdot(weights * x, x) + np.vdot(walls * beyond, beyond)
        cost += np.vdot(stiffness * bends, bends)
        return _Slope(cost, gradient, weights + walls * (beyond != 0), bands, slopes)

    smoothness = np.zeros((_UNKNOWNS, 3 * _UNKNOWNS, frames))
    smoothness[:, ::_UNKNOWNS] = roughness(2, stiffness)
    x = np.zeros((_UNKNOWNS, frames))
    here = slope_at(x)
    for _ in range(_MOST_ITERATIONS):
        step, before = _newton_step(here, smoothness), here.cost
        for share in (1.0, 0.4, 0.1, 0.02):
            here = slope_at(x + share * step)
            if here.cost < before:
                break
        x += share * step
        if np.abs(step / _SIZES).max() < _SETTLED:
            break
    moves = zip(feet, draft.soles, x[1::2].clip(0), x[2::2].clip(0) * draft.size, strict=True)
    return x[0] * draft.size, [_moved(*each) for each in moves]


def _freedom(feet: Sequence[PlacedFoot], fps: float) -> tuple[Floats, Floats, Floats]:
    """Each unknown's weight on each frame, and its least and greatest value."""
    shape = _UNKNOWNS, len(feet[0].pitch)
    give, least, most = np.ones(shape), np.zeros(shape), np.full(shape, np.inf)
    least[0] = -np.inf
    for foot, (_, roll, lift) in zip(feet, _OF_EACH_LEG, strict=True):
        # A heel gives way where it is rising anyway. A flat foot stays flat, a landing one down.
        rising = maximum_filter1d(ease(-foot.pitch / np.radians(10)), int(_EARLY * fps) + 1)
        rising = smooth(rising, 0.05 * fps).clip(0, 1)
        give[roll] = np.where(foot.stances.planted & (foot.pitch > 0), 1e-4, 0.02 + rising)
        give[lift, foot.stances.planted] = 1e-3
        most[roll] = np.maximum(STEEPEST_ROLL + foot.pitch, 0) + foot.stances.aloft
    return (_SIZES * give) ** -2.0, least, most


def _newton_step(here: _Slope, smoothness: Floats) -> Floats:
    bands, frames = smoothness.copy(), smoothness.shape[-1]
    bands[:, 0] += here.diagonal
    for unknowns, own, slopes in zip(_OF_EACH_LEG, here.knee_bands, here.knee_slopes, strict=True):
        for lag in range(3):
            scaled = (own[lag] * slopes)[:, : frames - lag]
            for row, first in zip(unknowns, scaled, strict=True):
                for column, second in zip(unknowns, slopes[:, lag:], strict=True):
                    if (band := lag * _UNKNOWNS + column - row) >= 0:
                        bands[row, band, : frames - lag] += first * second
    packed = bands.transpose(2, 0, 1).reshape(-1, 3 * _UNKNOWNS).T
    downhill = -here.gradient.T.ravel()
    step = solveh_banded(packed, downhill, overwrite_ab=True, lower=True, check_finite=False)
    return step.reshape(frames, _UNKNOWNS).T


def _moved(foot: PlacedFoot, sole: Sole, roll: Floats, lift: Floats) -> FootPose:
    rotation = foot.pose.rotation @ about_x(-roll)
    ankle = foot.pose.point(sole, foot.pivot) + rotate(rotation, sole.ankle - foot.pivot)
    ankle[:, 2] += lift * ~foot.stances.planted
    # The toes stay where they were, once the foot is down on them.
    pressed = np.maximum(roll - np.maximum(foot.pitch, 0), 0) * foot.toes_bend
    return FootPose(ankle, rotation, foot.pose.bend + pressed)
