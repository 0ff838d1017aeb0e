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
from ..motion.character import ADULT_LEG, Leg
from ..motion.clip import Clip
from ..motion.pose import knee_flexion, limb_vectors
from ..motion.rotations import about_x, dot, length, rotate
from ..motion.signals import ease, smooth
from .banded import roughness, spread_back
from .draft import Draft
from .feet import STEEPEST_ROLL, PlacedFoot

_UNKNOWNS = 5  # The waist's rise; then for each foot, its heel's extra roll and its lift.
# What costs one unit. Leg lengths, radians and an adult's seconds.
_SIZES = np.array([0.02, 0.22, 0.015, 0.22, 0.015])
_ACCELERATIONS = np.array([1.1, 35.0, 5.0, 35.0, 5.0])
_OVERREACH, _OUT_OF_BOUNDS = 3e-4, 0.03
_KNEE_CHANGE, _KNEE_JOLT, _KNEE_SNAP = np.radians([9.0, 5000.0, 400.0])
_KNEE_LIMIT = np.radians(8000.0)  # Acceleration. People reach half as much again on stairs.
_STRAIGHTEST, _SOFT_KNEE = np.radians([8.0, 14.0])
_EARLY = 0.2  # s, shared between a heel that rises sooner and one that comes down later.
_MOST_ITERATIONS, _SETTLED = 30, 0.06


@dataclass(frozen=True)
class _Term:
    """Weights on the misfit of a track and of its second difference, both as they now stand."""

    weight: Floats
    misfit: Floats
    bend_weight: Floats
    bend_misfit: Floats

    def cost(self) -> float:
        return float(self.weight @ self.misfit**2 + self.bend_weight @ self.bend_misfit**2)

    def gradient(self) -> Floats:
        return self.weight * self.misfit + spread_back(self.bend_weight * self.bend_misfit)

    def bands(self) -> Floats:
        bands = roughness(2, self.bend_weight)
        bands[0] += self.weight
        return bands


_Linearised = tuple[_Term, dict[int, Floats]]
"""A term, and its track's derivative by each unknown that it depends on."""


def follow_feet(
    draft: Draft, body: Clip, feet: Sequence[PlacedFoot]
) -> tuple[Floats, list[FootPose]]:
    """How far to raise the waist of `body` on each frame, and the feet as they must then be."""
    legs = [
        _Leg(draft, body, *each)
        for each in zip(draft.character.legs, draft.soles, feet, (1, 3), strict=True)
    ]
    rate = body.fps * np.sqrt(draft.size / ADULT_LEG)
    stiffness = np.outer((rate**2 / _ACCELERATIONS) ** 2, np.ones(len(body) - 2))
    ones = np.ones(len(body))

    def linearise(x: Floats) -> list[_Linearised]:
        waist = _Term(ones / _SIZES[0] ** 2, x[0], stiffness[0], np.diff(x[0], 2))
        return [(waist, {0: ones}), *(term for leg in legs for term in leg.terms(x, stiffness))]

    x = np.zeros((_UNKNOWNS, len(body)))
    terms = linearise(x)
    cost = sum(term.cost() for term, _ in terms)
    for _ in range(_MOST_ITERATIONS):
        step, before = _newton_step(terms, len(body)), cost
        for share in (1.0, 0.5, 0.2, 0.05, 0.01):
            terms = linearise(x + share * step)
            cost = sum(term.cost() for term, _ in terms)
            if cost < before:
                break
        x += share * step
        if np.abs(step / _SIZES[:, None]).max() < _SETTLED:
            break
    return x[0] * draft.size, [leg.pose(x) for leg in legs]


def _newton_step(terms: list[_Linearised], frames: int) -> Floats:
    bands = np.zeros((3 * _UNKNOWNS, _UNKNOWNS, frames))
    gradient = np.zeros((_UNKNOWNS, frames))
    for term, slopes in terms:
        own, pull = term.bands(), term.gradient()
        for i, first in slopes.items():
            gradient[i] += first * pull
            for lag in range(3):
                scaled = (own[lag] * first)[: frames - lag]
                for j, second in slopes.items():
                    if (band := lag * _UNKNOWNS + j - i) >= 0:
                        bands[band, i, : frames - lag] += scaled * second[lag:]
    packed = bands.transpose(2, 1, 0).reshape(-1, 3 * _UNKNOWNS).T
    step = solveh_banded(packed, -gradient.T.ravel(), True, True, lower=True, check_finite=False)
    return step.reshape(frames, _UNKNOWNS).T


class _Leg:
    """One leg's share of the cost. Its unknowns are rows `row` and `row + 1`."""

    def __init__(
        self, draft: Draft, body: Clip, leg: Leg, sole: Sole, foot: PlacedFoot, row: int
    ) -> None:
        self._row, self._foot, self._size, self._fps = row, foot, draft.size, body.fps
        self._thigh, self._shin = (length(limb) / draft.size for limb in limb_vectors(body, leg))
        self._pivot = foot.pose.point(sole, foot.pivot)
        self._lever = sole.ankle - foot.pivot
        self._to_pivot = (self._pivot - body.positions[:, leg.thigh]) / draft.size
        own = knee_flexion(body, leg)
        soft = np.interp(np.abs(draft.incline), [0, 0.2], [_STRAIGHTEST, _SOFT_KNEE])
        least = soft + draft.likeness * (np.clip(own, _STRAIGHTEST, _SOFT_KNEE) - soft)
        self._reach = np.sqrt(self._squares() + 2 * self._thigh * self._shin * np.cos(least))
        self._own, self._likeness = smooth(np.maximum(own, least), 0.02 * body.fps), draft.likeness

        # What the artist keyed is no pop, within reason, on steps like their own.
        keyed = maximum_filter1d(np.abs(np.diff(own, 2)), 3) * draft.likeness[1:-1]
        self._limit = np.clip(keyed, *np.multiply([1, 1.4], _KNEE_LIMIT / body.fps**2))

        # A heel gives way where it is rising anyway; a flat foot stays flat.
        rising = maximum_filter1d(ease(-foot.pitch / np.radians(10)), int(_EARLY * body.fps) + 1)
        rising = smooth(rising, 0.05 * body.fps).clip(0, 1)
        planted = foot.stances.planted
        self._weights = [
            1 / (_SIZES[row] * np.where(planted & (foot.pitch > 0), 1e-4, 0.02 + rising)) ** 2,
            1 / (_SIZES[row + 1] * np.where(planted, 1e-3, 1)) ** 2,
        ]
        self._most = [np.maximum(STEEPEST_ROLL + foot.pitch, 0) + foot.stances.aloft, np.inf]

    def pose(self, x: Floats) -> FootPose:
        foot, roll = self._foot, np.maximum(x[self._row], 0)
        rotation = foot.pose.rotation @ about_x(-roll)
        ankle = self._pivot + rotate(rotation, self._lever)
        ankle[:, 2] += np.maximum(x[self._row + 1], 0) * self._size * ~foot.stances.planted
        # The toes stay where they were, once the foot is down on them.
        pressed = np.maximum(roll - np.maximum(foot.pitch, 0), 0) * foot.toes_bend
        return FootPose(ankle, rotation, foot.pose.bend + pressed)

    def terms(self, x: Floats, stiffness: Floats) -> list[_Linearised]:
        ones = np.ones(x.shape[1])
        terms = []
        for index, weight, most in zip(
            (self._row, self._row + 1), self._weights, self._most, strict=True
        ):
            bounded = np.clip(x[index], 0, most)
            wall = (x[index] != bounded) / (_OUT_OF_BOUNDS * _SIZES[index]) ** 2
            misfit = x[index] - wall * bounded / (weight + wall)
            terms.append(
                (
                    _Term(weight + wall, misfit, stiffness[index], np.diff(x[index], 2)),
                    {index: ones},
                )
            )

        span, slopes = self._span(x)
        beyond = np.maximum(span - self._reach, 0)
        still = np.zeros(len(span) - 2)
        terms.append((_Term((beyond > 0) / _OVERREACH**2, beyond, still, still), slopes))

        knee, by_span = self._knee(span)
        by_unknown = {index: by_span * slope for index, slope in slopes.items()}
        rate = self._fps**2
        change, bends = knee - self._own, np.diff(knee, 2)
        jolt = bends - self._likeness[1:-1] * np.diff(self._own, 2)
        snap = bends - np.clip(bends, -self._limit, self._limit)
        weights = self._likeness / _KNEE_CHANGE**2, still + (rate / _KNEE_JOLT) ** 2
        terms.append((_Term(weights[0], change, weights[1], jolt), by_unknown))
        terms.append(
            (_Term(0 * ones, change, (snap != 0) * (rate / _KNEE_SNAP) ** 2, snap), by_unknown)
        )
        return terms

    def _span(self, x: Floats) -> tuple[Floats, dict[int, Floats]]:
        """The distance from hip to ankle, and its derivatives."""
        cos, sin = np.cos(x[self._row]), np.sin(x[self._row])
        side, back, up = self._lever.T / self._size
        ahead, above = cos * back + sin * up, cos * up - sin * back
        axes = self._foot.pose.rotation
        leg = self._to_pivot + rotate(axes, np.column_stack([side, ahead, above]))
        leg[:, 2] += x[self._row + 1] - x[0]
        span = length(leg)
        rolling = axes[:, :, 1] * above[:, None] - axes[:, :, 2] * ahead[:, None]
        down = leg[:, 2] / span
        return span, {0: -down, self._row: dot(leg, rolling) / span, self._row + 1: down}

    def _knee(self, span: Floats) -> tuple[Floats, Floats]:
        """The knee's bend and its derivative, carried on in a straight line past the reach."""
        within = np.clip(span, np.abs(self._thigh - self._shin) + 0.05, self._reach)
        knee = np.arccos((within**2 - self._squares()) / (2 * self._thigh * self._shin))
        slope = -within / (self._thigh * self._shin * np.sin(knee))
        return knee + slope * (span - within), slope

    def _squares(self) -> Floats:
        return np.square(self._thigh) + np.square(self._shin)
