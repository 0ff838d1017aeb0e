"""What a pair of knees costs: overreaching, straying from the clip's own bend, and snapping."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Indices
from ..motion.banded import roughness, second_differences, spread_back
from ..motion.clip import Clip
from ..motion.pose import knee_flexion, limb_vectors
from ..motion.rotations import inverse, length, rotate
from ..motion.signals import smooth
from ..plan import MotionPlan
from .feet import PlacedFoot

# What costs one unit: leg lengths; radians; and radians a second squared, twice.
_OVERREACH = 3e-4
_CHANGE, _JOLT, _SNAP = np.radians([9.0, 5000.0, 400.0])
# The acceleration from which a knee snaps, and the most that the clip's own may excuse.
_LIMITS = np.radians([8000.0, 11200.0])
_STRAIGHTEST, _SOFT = np.radians([8.0, 14.0])  # On the level, and on stairs.


@dataclass(frozen=True)
class Knees:
    """Arrays end in (2, frames), the left leg and the right, in leg lengths and radians.

    `squares` and `product` are of the thigh and the shin. `to_pivot`, `lever` and `up` (3, ...) are
    in the sole's frame: from the hip to the pivot, from there to the ankle, and the vertical.
    """

    fps: float
    squares: Floats
    product: Floats
    folded: Floats
    reach: Floats
    to_pivot: Floats
    lever: Floats
    up: Floats
    likeness: Floats
    own: Floats
    own_bends: Floats
    limit: Floats

    @classmethod
    def of(cls, draft: MotionPlan, body: Clip, feet: Sequence[PlacedFoot]) -> "Knees":
        legs, likeness, size = draft.character.legs, draft.likeness, draft.size
        limbs = [[length(limb) / size for limb in limb_vectors(body, leg)] for leg in legs]
        thigh, shin = np.array(limbs).swapaxes(0, 1)
        squares, product = thigh**2 + shin**2, thigh * shin

        to_pivot, lever, up = np.empty((3, 3, 2, len(body)))
        for side, (leg, sole, foot) in enumerate(zip(legs, draft.soles, feet, strict=True)):
            world = foot.pose.point(sole, foot.pivot) - body.positions[:, leg.thigh]
            to_pivot[:, side] = rotate(inverse(foot.pose.rotation), world).T / size
            lever[:, side] = (sole.ankle - foot.pivot).T / size
            up[:, side] = foot.pose.rotation[:, 2].T

        bent = np.array([knee_flexion(body, leg) for leg in legs])
        soft = np.interp(np.abs(draft.incline), [0, 0.2], [_STRAIGHTEST, _SOFT])
        least = soft + likeness * (np.clip(bent, _STRAIGHTEST, _SOFT) - soft)
        own = smooth(np.maximum(bent, least).T, 0.02 * body.fps).T
        own_bends, keyed = np.zeros((2, *own.shape))
        own_bends[:, 1:-1] = second_differences(own)
        most = _LIMITS[1] / body.fps**2
        if draft.is_timed:
            # A jump's push outlasts a little smoothing, and is excused. A capture's pop does not.
            meant = second_differences(smooth(bent.T, 0.03 * body.fps).T)
            most = np.maximum(most, 2 * np.abs(meant))
        keyed[:, 1:-1] = maximum_filter1d(np.minimum(np.abs(second_differences(bent)), most), 3)
        return cls(
            fps=body.fps,
            squares=squares,
            product=product,
            folded=np.abs(thigh - shin) + 0.05,
            reach=np.sqrt(squares + 2 * product * np.cos(least)),
            to_pivot=to_pivot,
            lever=lever,
            up=up,
            likeness=likeness / _CHANGE**2,
            own=own,
            own_bends=likeness * own_bends,
            limit=np.maximum(likeness * keyed, _LIMITS[0] / body.fps**2),
        )

    def part(self, frames: Indices) -> "Knees":
        tracks = (field.name for field in fields(self)[1:])
        return replace(self, **{name: getattr(self, name).take(frames, -1) for name in tracks})

    def overreach(self) -> Floats:
        """About how far the waist alone would have to drop for both legs to reach, (frames,)."""
        span, (_, _, by_rise) = self._span(*np.zeros((2, *self.reach.shape)))
        return (np.maximum(span - self.reach, 0) / np.maximum(by_rise, 0.3)).max(0)

    def cost(
        self, roll: Floats, lift: Floats, rise: Floats
    ) -> tuple[float, Floats, Floats, Floats]:
        """The cost; half its gradient and its bands (2, 3, frames) in the knees' angles; and
        those angles' derivatives (2, 3, frames) by the roll, the lift and the rise.
        """
        span, by_unknown = self._span(roll, lift - rise)
        # Past its reach, the knee's angle goes on in a straight line.
        within = np.minimum(np.maximum(span, self.folded), self.reach)
        cosine = (within * within - self.squares) / (2 * self.product)
        by_span = -within / (self.product * np.sqrt(1 - cosine * cosine))
        knee = np.arccos(cosine) + by_span * (span - within)

        beyond, limit = np.maximum(span - self.reach, 0), self.limit[:, 1:-1]
        change, bends = knee - self.own, second_differences(knee)
        jolt = bends - self.own_bends[:, 1:-1]
        snap = bends - np.minimum(np.maximum(bends, -limit), limit)
        jolting, snapping = (self.fps**2 / _JOLT) ** 2, (self.fps**2 / _SNAP) ** 2
        changed, jolted, snapped = self.likeness * change, jolting * jolt, snapping * snap
        cost = (changed * change + beyond * beyond / _OVERREACH**2).sum()
        cost += (jolted * jolt + snapped * snap).sum()
        stretch = 1 / (by_span * _OVERREACH**2)
        pull = changed + beyond * stretch + spread_back(jolted + snapped)
        bands = roughness(2, jolting + snapping * (snap != 0))
        bands[:, 0] += self.likeness + (beyond > 0) * stretch / by_span
        return float(cost), pull, bands, (by_span * by_unknown).swapaxes(0, 1)

    def _span(self, roll: Floats, raised: Floats) -> tuple[Floats, Floats]:
        """The distance from hip to ankle, and its derivatives."""
        cos, sin, (side, back, up) = np.cos(roll), np.sin(roll), self.lever
        ahead, above = cos * back + sin * up, cos * up - sin * back
        leg = self.to_pivot + np.array([side, ahead, above]) + raised * self.up
        span = np.sqrt((leg * leg).sum(0))
        down, rolling = (leg * self.up).sum(0), leg[1] * above - leg[2] * ahead
        return span, np.array([rolling, down, -down]) / span
