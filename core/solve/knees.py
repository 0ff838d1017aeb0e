"""What a pair of knees costs: overreaching, straying from the clip's own bend, and snapping."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Indices
from ..kinematics.foot import ankle_flexion
from ..kinematics.joint_limits import ANKLE_BEARING, ANKLE_FREE, KNEE_BEND, SOFT_KNEE, STRAIGHT_KNEE
from ..motion.banded import roughness, second_differences, spread_back
from ..motion.clip import Clip
from ..motion.pose import knee_flexion, limb_vectors
from ..motion.rotations import angle_of, inverse, length, rotate
from ..motion.signals import ease, smooth
from ..plan import MotionPlan
from .feet import PlacedFoot

_OVERREACH = 3e-4  # Leg lengths past a leg's reach that cost one unit.
_CHANGE = np.radians(6)  # From the guide's bend, at one unit.
_JOLT = np.radians(5000)  # A second squared from the guide's acceleration, at one unit.
_SNAP = np.radians(400)  # A second squared past the limit below, at one unit.
_SNAPS_FROM = np.radians(8000)  # A second squared.
_EXCUSED = np.radians(11200)  # A second squared: the most that a guide's own pop excuses.

_FOLD = np.radians(0.6)  # Past an ankle's limit, at one unit.
_SLACK = np.radians(3)  # By which a swinging foot may be drawn up beyond the guide's.
_SHUT = 0.05  # How much a leg that is too short counts, beside one that is too long.


class LegCost(NamedTuple):
    """Each frame's `cost`. Half its `gradient`, and the derivatives of the knees' angles and of the
    ankles' folds: each (2, 3, frames), by the roll, the lift and the rise. `bands` are in the
    knees' angles.
    """

    cost: Floats
    gradient: Floats
    bands: Floats
    knee_slopes: Floats
    fold_slopes: Floats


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
    fidelity: Floats
    own: Floats
    own_bends: Floats
    limit: Floats
    shut: Floats
    shin_share: Floats
    ankle_limit: Floats

    @classmethod
    def of(cls, plan: MotionPlan, body: Clip, feet: Sequence[PlacedFoot]) -> "Knees":
        legs, fidelity, size = plan.character.legs, plan.fidelity, plan.size
        limbs = [[length(limb) / size for limb in limb_vectors(body, leg)] for leg in legs]
        thigh, shin = np.array(limbs).swapaxes(0, 1)
        squares, product = thigh**2 + shin**2, thigh * shin

        to_pivot, lever, up = np.empty((3, 3, 2, len(body)))
        for side, (leg, sole, foot) in enumerate(zip(legs, plan.soles, feet, strict=True)):
            world = foot.pose.point(sole, foot.pivot) - body.positions[:, leg.thigh]
            to_pivot[:, side] = rotate(inverse(foot.pose.rotation), world).T / size
            lever[:, side] = (sole.ankle - foot.pivot).T / size
            up[:, side] = foot.pose.rotation[:, 2].T

        bent = np.array([knee_flexion(body, leg) for leg in legs])
        least = SOFT_KNEE + fidelity * (np.clip(bent, STRAIGHT_KNEE, SOFT_KNEE) - SOFT_KNEE)
        own = smooth(np.maximum(bent, least).T, 0.02 * body.fps).T
        own_bends, keyed = np.zeros((2, *own.shape))
        own_bends[:, 1:-1] = second_differences(own)
        # A jump's push outlasts a little smoothing, and is excused. A capture's pop does not.
        meant = second_differences(smooth(bent.T, 0.03 * body.fps).T)
        most = np.maximum(_EXCUSED / body.fps**2, 2 * np.abs(meant))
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
            fidelity=fidelity
            / _CHANGE**2
            * [np.where(foot.stances.planted, 1, 0.3) for foot in feet],
            own=own,
            own_bends=fidelity * own_bends,
            limit=np.maximum(fidelity * keyed, _SNAPS_FROM / body.fps**2),
            shut=np.sqrt(squares + 2 * product * np.cos(np.maximum(bent, KNEE_BEND))),
            shin_share=thigh / (thigh + shin),
            ankle_limit=np.array(
                [_ankle_limit(plan, side, foot) for side, foot in enumerate(feet)]
            ),
        )

    def part(self, frames: Indices) -> "Knees":
        tracks = (field.name for field in fields(self)[1:])
        return replace(self, **{name: getattr(self, name).take(frames, -1) for name in tracks})

    def overreach(self) -> Floats:
        """About how far the waist alone would have to drop for both legs to reach, (frames,)."""
        span, (_, _, by_rise), *_ = self._span(*np.zeros((2, *self.reach.shape)))
        return (np.maximum(span - self.reach, 0) / np.maximum(by_rise, 0.3)).max(0)

    def folding(self) -> Floats:
        """How far each ankle would be past its limit if nothing gave way, (2, frames)."""
        span, _, leaning, _ = self._span(*np.zeros((2, *self.reach.shape)))
        knee = np.arccos(np.clip((span * span - self.squares) / (2 * self.product), -1, 1))
        return np.maximum(leaning + self.shin_share * knee - self.ankle_limit, 0)

    def cost(self, roll: Floats, lift: Floats, rise: Floats, firmness: float) -> LegCost:
        """`firmness` scales the cost of going past any limit."""
        span, by_unknown, leaning, lean_by_unknown = self._span(roll, lift - rise)
        # Past its reach, the knee's angle goes on in a straight line.
        within = np.minimum(np.maximum(span, self.folded), self.reach)
        cosine = (within * within - self.squares) / (2 * self.product)
        by_span = -within / (self.product * np.sqrt(1 - cosine * cosine))
        knee = np.arccos(cosine) + by_span * (span - within)
        beyond = np.maximum(span - self.reach, 0) - _SHUT * np.maximum(self.shut - span, 0)
        change, bends, limit = knee - self.own, second_differences(knee), self.limit[:, 1:-1]
        jolt = bends - self.own_bends[:, 1:-1]
        snap = bends - np.minimum(np.maximum(bends, -limit), limit)
        jolting, snapping = (self.fps**2 / _JOLT) ** 2, firmness * (self.fps**2 / _SNAP) ** 2
        overreach, fold = _OVERREACH / firmness**0.5, _FOLD / firmness**0.5
        changed, jolted, snapped = self.fidelity * change, jolting * jolt, snapping * snap
        cost = (changed * change + beyond * beyond / overreach**2).sum(0)
        cost[1:-1] += (jolted * jolt + snapped * snap).sum(0)
        stretch = np.where(beyond < 0, _SHUT, beyond > 0) / (by_span * overreach)
        pull = changed + beyond / overreach * stretch + spread_back(jolted + snapped)
        bands = roughness(2, jolting + snapping * (snap != 0))
        bands[:, 0] += self.fidelity + stretch * stretch
        slopes = by_span * by_unknown
        # The shin leans further than the whole leg does, by about half of the knee's bend.
        folded = np.maximum(leaning + self.shin_share * knee - self.ankle_limit, 0) / fold
        folds = (lean_by_unknown + self.shin_share * slopes) * (folded > 0) / fold
        gradient = (slopes * pull + folds * folded).swapaxes(0, 1)
        cost += (folded * folded).sum(0)
        return LegCost(cost, gradient, bands, slopes.swapaxes(0, 1), folds.swapaxes(0, 1))

    def _span(self, roll: Floats, raised: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The distance from hip to ankle and the leg's lean over its foot, with derivatives."""
        cos, sin, (side, back, up) = np.cos(roll), np.sin(roll), self.lever
        ahead, above = cos * back + sin * up, cos * up - sin * back
        leg = self.to_pivot + np.array([side, ahead, above]) + raised * self.up
        squares = leg * leg
        span, seen = np.sqrt(squares.sum(0)), squares[1] + squares[2]
        down, rolling = (leg * self.up).sum(0), leg[1] * above - leg[2] * ahead
        tipping = (leg[2] * above + leg[1] * ahead) / seen - 1
        rising = (leg[2] * self.up[1] - leg[1] * self.up[2]) / seen
        leaning = angle_of(-leg[1], -leg[2]) - roll
        return (
            span,
            np.array([rolling, down, -down]) / span,
            leaning,
            np.array([tipping, rising, -rising]),
        )


def _ankle_limit(plan: MotionPlan, side: int, foot: PlacedFoot) -> Floats:
    """A person's, unless the guide's own goes further. In the air, a foot hangs from its shin."""
    leg, guide = plan.character.legs[side], plan.guide
    own = ankle_flexion(guide, leg, plan.soles[side])
    shin = guide.positions[:, leg.shin] - guide.positions[:, leg.foot]
    _, ahead, up = rotate(inverse(foot.pose.rotation), shin).T
    hanging = np.minimum(angle_of(ahead, up) + _SLACK, np.maximum(ANKLE_FREE, own + _FOLD))
    bearing = np.maximum(ANKLE_BEARING, own + _FOLD)
    return bearing + (hanging - bearing) * ease(foot.stances.aloft / 0.1)
