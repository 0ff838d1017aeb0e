"""What a pair of knees costs: overreaching, straying from the clip's own bend, and snapping."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..motion.clip import Clip
from ..motion.pose import knee_flexion, limb_vectors
from ..motion.rotations import inverse, length, rotate
from ..motion.signals import smooth
from .banded import roughness, second_differences, spread_back
from .draft import Draft
from .feet import PlacedFoot

# What costs one unit: leg lengths; radians; and radians a second squared, twice.
_OVERREACH = 3e-4
_CHANGE, _JOLT, _SNAP = np.radians([9.0, 5000.0, 400.0])
# The acceleration from which a knee snaps, and the most that the clip's own may excuse.
_LIMITS = np.radians([8000.0, 11200.0])
_STRAIGHTEST, _SOFT = np.radians([8.0, 14.0])  # On the level, and on stairs.


class Knees:
    """Arrays are (2, frames), the left leg and the right, in leg lengths and radians."""

    def __init__(self, draft: Draft, body: Clip, feet: Sequence[PlacedFoot]) -> None:
        legs, likeness, rate = draft.character.legs, draft.likeness, body.fps**2
        thigh, shin = length(np.array([limb_vectors(body, leg) for leg in legs])).swapaxes(0, 1)
        self._squares = (thigh**2 + shin**2) / draft.size**2
        self._product = thigh * shin / draft.size**2
        self._folded = np.abs(thigh - shin) / draft.size + 0.05

        # In the sole's frame: from the hip to the pivot, from there to the ankle, and up.
        to_pivot, lever = [], []
        for leg, sole, foot in zip(legs, draft.soles, feet, strict=True):
            world = foot.pose.point(sole, foot.pivot) - body.positions[:, leg.thigh]
            to_pivot.append(rotate(inverse(foot.pose.rotation), world))
            lever.append(sole.ankle - foot.pivot)
        up = [foot.pose.rotation[:, 2] * draft.size for foot in feet]
        vectors = np.array([to_pivot, lever, up]) / draft.size
        self._to_pivot, self._lever, self._up = np.ascontiguousarray(np.moveaxis(vectors, -1, 1))

        own = np.array([knee_flexion(body, leg) for leg in legs])
        soft = np.interp(np.abs(draft.incline), [0, 0.2], [_STRAIGHTEST, _SOFT])
        least = soft + likeness * (np.clip(own, _STRAIGHTEST, _SOFT) - soft)
        self._reach = np.sqrt(self._squares + 2 * self._product * np.cos(least))
        self._own = smooth(np.maximum(own, least).T, 0.02 * body.fps).T
        self._own_bends = likeness[1:-1] * second_differences(self._own)
        keyed = maximum_filter1d(np.abs(second_differences(own)), 3) * likeness[1:-1]
        self._limit = np.clip(keyed, _LIMITS[0] / rate, _LIMITS[1] / rate)
        self._weights = likeness / _CHANGE**2, (rate / _JOLT) ** 2, (rate / _SNAP) ** 2

    def cost(
        self, rise: Floats, roll: Floats, lift: Floats
    ) -> tuple[float, Floats, Floats, Floats]:
        """The cost; half its gradient and its bands (2, 3, frames) in the knees' angles; and
        those angles' derivatives (2, 3, frames) by the rise, the roll and the lift.
        """
        span, by_unknown = self._span(rise, roll, lift)
        # Past its reach, the knee's angle goes on in a straight line.
        within = np.clip(span, self._folded, self._reach)
        cosine = (within**2 - self._squares) / (2 * self._product)
        by_span = -within / (self._product * np.sqrt(1 - cosine**2))
        knee = np.arccos(cosine) + by_span * (span - within)

        beyond = np.maximum(span - self._reach, 0)
        change, bends = knee - self._own, second_differences(knee)
        jolt, snap = bends - self._own_bends, bends - np.clip(bends, -self._limit, self._limit)
        likeness, jolting, snapping = self._weights
        cost = np.vdot(likeness * change, change) + np.vdot(beyond, beyond) / _OVERREACH**2
        cost += jolting * np.vdot(jolt, jolt) + snapping * np.vdot(snap, snap)
        pull = likeness * change + beyond / (by_span * _OVERREACH**2)
        pull += spread_back(jolting * jolt + snapping * snap)
        bands = roughness(2, jolting + snapping * (snap != 0))
        bands[:, 0] += likeness + (beyond > 0) / (by_span * _OVERREACH) ** 2
        return float(cost), pull, bands, by_span[:, None] * by_unknown

    def _span(self, rise: Floats, roll: Floats, lift: Floats) -> tuple[Floats, Floats]:
        """The distance from hip to ankle, and its derivatives."""
        cos, sin, (side, back, up) = np.cos(roll), np.sin(roll), self._lever
        ahead, above = cos * back + sin * up, cos * up - sin * back
        leg = self._to_pivot + np.array([side, ahead, above]) + (lift - rise) * self._up
        span = np.sqrt((leg * leg).sum(0))
        down, rolling = (leg * self._up).sum(0), leg[1] * above - leg[2] * ahead
        return span, np.stack([-down, rolling, down], 1) / span[:, None]
