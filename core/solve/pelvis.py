"""The waist follows the feet, within both legs' reach and with no snap of the knee.

Dropping the hips until the legs reach gives a crouch, and a hard limit on reach snaps the knee at
every toe-off. So the waist's height, each heel's rise and each swinging foot's lift are found
together, by Gauss-Newton on a banded system, with the knees' acceleration in the cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ..arrays import Floats, Indices, Mask
from ..contacts.contact import Effector
from ..kinematics.foot import FootPose
from ..kinematics.joint_limits import TOES_BEND
from ..kinematics.sole import Sole
from ..motion.banded import roughness, second_differences, solve_banded, spread_back
from ..motion.character import tempo_of
from ..motion.clip import Clip
from ..motion.rotations import about_x, product, rotate
from ..motion.signals import ease, envelope, smooth, widened
from ..plan import MotionPlan
from .feet import PlacedFoot
from .knees import Knees, LegCost

# The unknowns on each frame: the left heel's roll, that foot's lift, the waist's rise, then the
# right foot's lift and roll. So each knee depends on three neighbours, and the band is narrow.
_UNKNOWNS = 5
_RISE, _ROLLS, _LIFTS = _UNKNOWNS // 2, slice(0, 5, 4), slice(1, 4, 2)
_BANDS = 2 * _UNKNOWNS + 3
# What costs one unit. Leg lengths, radians and an adult's seconds.
_SIZES = np.array([0.22, 0.015, 0.02, 0.015, 0.22])[:, None]
_ACCELERATIONS = np.array([35.0, 5.0, 1.1, 5.0, 35.0])[:, None]  # The same, a second squared.
_WALLS = (0.03 * _SIZES) ** -2.0  # Against going out of bounds.
_EARLY = 0.2  # s, shared between a heel that rises sooner and one that comes down later.
_MOST_ITERATIONS = 30  # Hard shots settle in under ten.
_SETTLED = 0.2  # The last step, in sizes.
_PRESSED = 300.0  # The cost's slope over one size, from which a frame is against a limit.
_RIPPLE = 0.15  # s on either side of an unsettled frame that are solved again with it.
_WORTH_CUTTING = 200  # Settled frames that cost as much to keep as to cut out.
_SHARES = (0.5, 0.1)  # Of a step, tried in turn where the whole of it costs more.
_FIRMING = (0.001, 0.01, 0.1)  # Shares of their firmness that the limits have in the first steps.
_BOLD = 4  # Steps after those that are taken whole.
_TOLERANCE = 1.05  # Of the cost round a frame: a good step may move a little of it there.
_NOTHING = 0.05  # A cost on one frame.
_FOLDING = np.radians(4)  # Past its limit. The pelvis makes up for less than this.
_ROCKING = np.radians(9)  # Toes up, to which a captured foot rocks as it stands.
_STANDING = 0.8  # s after its landing, by when a walker's foot would have left.
_HELD = 1e14  # A weight that no other outweighs.
_UNYIELDING = 1e3  # A factor on a weight.


class _Slope(NamedTuple):
    """Each frame's cost at some unknowns, and what a Newton step needs to know of it."""

    cost: Floats
    gradient: Floats
    diagonal: Floats
    legs: LegCost


@dataclass(frozen=True)
class _Problem:
    """Each unknown's weight and bounds are (unknowns, frames). `held` frames stay as they are."""

    knees: Knees
    stiffness: Floats
    weights: Floats
    least: Floats
    most: Floats
    held: Mask

    def part(self, frames: Indices, held: Mask) -> "_Problem":
        """Stretches, joined end to end. Two held frames at each cut keep them independent."""
        tracks = self.stiffness, self.weights, self.least, self.most
        stiffness, weights, least, most = (track.take(frames, 1) for track in tracks)
        knees = self.knees.part(frames)
        return _Problem(knees, stiffness, weights, least, most, held | self.held[frames])

    def slope(self, x: Floats, firmness: float = 1.0) -> _Slope:
        beyond = x - np.minimum(np.maximum(x, self.least), self.most)
        bends = second_differences(x)
        legs = self.knees.cost(x[_ROLLS], x[_LIFTS], x[_RISE], firmness)
        walls = firmness * _WALLS
        for each in (legs.gradient, legs.knee_slopes, legs.fold_slopes):
            each[1] = each[1, ::-1]
        sized, walled, stiff = self.weights * x, walls * beyond, self.stiffness[:, 1:-1] * bends
        gradient = sized + walled + spread_back(stiff)
        gradient[: _RISE + 1] += legs.gradient[0]
        gradient[_RISE:] += legs.gradient[1]
        gradient[:, self.held] = 0
        cost = legs.cost + (sized * x + walled * beyond).sum(0)
        cost[1:-1] += (stiff * bends).sum(0)
        return _Slope(cost, gradient, self.weights + walls * (beyond != 0), legs)

    def newton_step(self, here: _Slope) -> Floats:
        frames = len(self.held)
        # Each unknown against each of its own frame and of the next two.
        ties = np.zeros((_UNKNOWNS, 4, _UNKNOWNS, frames))
        own = np.einsum("ilif->ilf", ties[:, :3])
        own += roughness(2, self.stiffness[:, 1:-1])
        own[:, 0] += here.diagonal + _HELD * self.held
        legs = slice(_RISE + 1), slice(_RISE, None)
        for leg, bands, slopes, folds in zip(legs, *here.legs[2:], strict=True):
            ties[leg, 0, leg] += folds[:, None] * folds
            for lag in range(3):
                early = (bands[lag] * slopes)[:, None, : frames - lag]
                ties[leg, lag, leg, : frames - lag] += early * slopes[:, lag:]
        packed = np.empty((frames, _UNKNOWNS, _BANDS))
        for unknown, row in enumerate(ties.reshape(_UNKNOWNS, -1, frames)):
            packed[:, unknown] = row[unknown : unknown + _BANDS].T
        step = solve_banded(packed.reshape(-1, _BANDS).T, -here.gradient.T.ravel())
        return step.reshape(frames, _UNKNOWNS).T.copy()


def follow_feet(
    plan: MotionPlan, body: Clip, feet: Sequence[PlacedFoot]
) -> tuple[Floats, list[FootPose]]:
    """How far to raise the waist of `body` on each frame, and the feet as they must then be."""
    rate, knees = body.fps * tempo_of(plan.size), Knees.of(plan, body, feet)
    stiffness = np.tile((rate**2 / _ACCELERATIONS) ** 2, len(body))
    weights, least, most = _freedom(feet, knees.folding(), body.fps)
    # Nothing steers a body in flight, and a seat holds one where it is.
    stiffness[_RISE, plan.flying] *= _UNYIELDING
    weights[_RISE, plan.resting_on(Effector.SEAT)] *= _UNYIELDING
    problem = _Problem(knees, stiffness, weights, least, most, np.zeros(len(body), bool))
    x = np.zeros((_UNKNOWNS, len(body)))
    # Setting out from most of the drop that the legs need halves the iterations.
    drop = maximum_filter1d(knees.overreach(), int(_EARLY * body.fps) | 1)
    x[_RISE] = -0.8 * smooth(drop, 0.05 * body.fps)
    _minimise(problem, x, round(_RIPPLE * body.fps) + 1)
    moves = zip(feet, plan.soles, x[_ROLLS].clip(0), x[_LIFTS].clip(0) * plan.size, strict=True)
    return x[_RISE] * plan.size, [_moved(*each) for each in moves]


def _minimise(problem: _Problem, x: Floats, ripple: int) -> None:
    """Improve `x` in place. Stretches that have settled are left out of later iterations.

    How far to step, and when to stop, is told frame by frame. So no stretch depends on how hard
    another one is.
    """
    count = x.shape[1]
    # A step knows only the limits that it has met. Soft ones are all met before any throws it back.
    for firmness in _FIRMING:
        x += problem.newton_step(problem.slope(x, firmness))
    frames, here = np.arange(count), problem.slope(x)

    def spread(values: Floats | Mask) -> Floats:
        track = np.zeros(count)
        track[frames] = values
        return track

    for iteration in range(_MOST_ITERATIONS):
        step, before, share = problem.newton_step(here), here.cost, np.ones(len(frames))
        moves = widened(~problem.held, 1)  # Elsewhere the cost depends on what has been cut out.
        for shorter in (*_SHARES * (iteration >= _BOLD), 0):
            here = problem.slope(x[:, frames] + share * step)
            gain = uniform_filter1d(
                spread(moves * (_TOLERANCE * before - here.cost)), 2 * ripple + 1
            )
            if not shorter or not (worse := gain < -_NOTHING).any():
                break
            near = uniform_filter1d(1.0 * widened(worse, ripple), 2 * ripple + 1)[frames]
            share = np.minimum(share, 1 - (1 - shorter) * ease(near))
        x[:, frames] += share * step
        unsettled = (np.abs(step) > _SETTLED * _SIZES).any(0)
        # However short the step, it may have run into a limit that it knew nothing of.
        unsettled |= np.abs(here.gradient * _SIZES).max(0) > _PRESSED
        if not unsettled.any():
            return
        free = widened(spread(unsettled) > 0, ripple)
        kept = np.flatnonzero(widened(free, 2)[frames])
        if len(frames) - len(kept) < _WORTH_CUTTING:
            problem = replace(problem, held=problem.held | ~free[frames])
            here.gradient[:, problem.held] = 0
        else:
            problem, frames = problem.part(kept, ~free[frames[kept]]), frames[kept]
            here = problem.slope(x[:, frames])


def _freedom(
    feet: Sequence[PlacedFoot], folding: Floats, fps: float
) -> tuple[Floats, Floats, Floats]:
    """Each unknown's weight on each frame, and its least and greatest value."""
    shape = _UNKNOWNS, len(feet[0].pitch)
    give, least, most = np.ones(shape), np.zeros(shape), np.full(shape, np.inf)
    least[_RISE] = -np.inf
    for foot, fold, roll, lift in zip(
        feet, folding, range(_UNKNOWNS)[_ROLLS], range(_UNKNOWNS)[_LIFTS], strict=True
    ):
        # A heel gives way where it is rising anyway. A flat foot stays flat, a landing one down.
        rising = maximum_filter1d(ease(-foot.pitch / np.radians(10)), int(_EARLY * fps) + 1)
        rising = smooth(rising, 0.05 * fps).clip(0, 1)
        give[roll] = np.where(foot.stances.planted & (foot.pitch > 0), 1e-4, 0.02 + rising)
        # Any heel lifts before its ankle folds.
        stands = np.arange(len(fold)) / fps - foot.stances.held("lands") > _STANDING
        flat = foot.stances.planted & (foot.pitch <= _ROCKING * stands)
        if (pressed := ease(fold / _FOLDING - 1) * flat).any():
            give[roll] += envelope(pressed, _EARLY / 2 * fps) * flat
        give[lift, foot.stances.planted] = 1e-3
        most[roll] = np.maximum(TOES_BEND + foot.pitch, 0) + foot.stances.aloft
    return (_SIZES * give) ** -2.0, least, most


def _moved(foot: PlacedFoot, sole: Sole, roll: Floats, lift: Floats) -> FootPose:
    rotation = product(foot.pose.rotation, about_x(-roll))
    ankle = foot.pose.point(sole, foot.pivot) + rotate(rotation, sole.ankle - foot.pivot)
    ankle[:, 2] += lift * ~foot.stances.planted
    # The toes stay where they were, once the foot is down on them.
    pressed = np.maximum(roll - np.maximum(foot.pitch, 0), 0) * foot.toes_bend
    return FootPose(ankle, rotation, foot.pose.bend + pressed)
