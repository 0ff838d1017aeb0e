"""On ground that tilts or gathers speed, the body stands along the weight that it feels."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..kinematics.arm import FULL_REACH, arm_length, elbow_axis, move_wrist
from ..kinematics.mass import GRAVITY
from ..kinematics.spine import bend_spine
from ..motion.clip import Clip
from ..motion.pose import turn
from ..motion.rotations import UP, about, cross, inverse, length, right_of, rotate, unit
from ..motion.signals import smooth
from ..plan import MotionPlan
from ..terrain.surface import Surface
from ..terrain.terrain import Terrain

_FELT = 0.25  # s. A quicker jolt is over before the body answers it.
_FURTHEST = np.radians(16)  # Beyond this people hold on, or take a step.
_ROUNDING = np.arange(-4, 5) / 30  # s round a jolt, over which the body takes it up.
_GIVE = 0.12  # Leg lengths by which the knees would give under twice the weight.


@dataclass(frozen=True)
class Balance:
    """The plan is on board of `carrier`. Seated, only the back gives.

    On each frame it answers a `share` of the carrier's acceleration.
    """

    carrier: Surface
    share: Floats | float = 1.0

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        # A shot may open and close on something that is under way.
        first, last = self.carrier.times[[0, -1]] + [_FELT, -_FELT]
        clock = np.clip(np.arange(len(body)) / body.fps, first, last)
        before, now, after = (
            self.carrier.track(plan.root, clock + way * _FELT) for way in (-1, 0, 1)
        )
        weight = UP + ((before - 2 * now + after).T * self.share).T / _FELT**2 / GRAVITY
        felt = smooth(rotate(inverse(self.carrier.at(clock)[0]), weight), _FELT / 2 * body.fps)
        tilt = _FURTHEST * np.tanh(cross(UP, unit(felt)) / _FURTHEST)
        standing = (1 - plan.acting)[:, None]
        turn(body, slice(None), about(standing * tilt), plan.root)
        if plan.acting.any():
            _bend_the_back(plan, body, (1 - standing) * tilt)
        # The knees also round off a jolt that takes the floor away, which nobody could fall after.
        heights = [self.carrier.track(plan.root, clock + each)[:, 2] for each in _ROUNDING]
        give = _GIVE * plan.size * (length(felt) - 1).clip(0) + (
            now[:, 2] - np.mean(heights, 0)
        ).clip(0)
        body.positions[..., 2] -= standing * give[:, None]


def _bend_the_back(plan: MotionPlan, body: Clip, tilt: Floats) -> None:
    """The hands stay where they lie."""
    before = body.copy()
    bend_spine(plan.character, body, tilt)
    for arm in plan.character.arms:
        shoulder = body.positions[:, arm.upper]
        span = before.positions[:, arm.hand] - shoulder
        most = np.maximum(
            FULL_REACH * arm_length(body, arm), length(body.positions[:, arm.hand] - shoulder)
        )
        wrist = shoulder + span * np.minimum(most / length(span), 1)[:, None]
        hinge = elbow_axis(body, arm, right_of(plan.heading))
        move_wrist(plan.character, body, arm, wrist, before.rotations[:, arm.hand], hinge)
