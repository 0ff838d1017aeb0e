"""Hanging arms lag behind a start or a turn, swing on at a stop, and settle."""

from dataclasses import dataclass

import numpy as np

from ..kinematics.mass import GRAVITY
from ..motion.character import tempo_of
from ..motion.clip import Clip
from ..motion.pose import turn
from ..motion.rotations import about, dot, forward_of, right_of
from ..plan import MotionPlan
from ..terrain.terrain import Terrain
from .posture import carrying

_PERIOD = 1.15  # s: an adult's arm as a pendulum, which is why a stride takes about as long.
_DAMPING = 0.3  # Of critical: a relaxed arm swings once more, and is still.
_ELBOW = 0.6  # Share of a forward swing that the forearm makes again. Backward, the elbow locks.
_FURTHEST = np.radians(14)  # Beyond this the muscles hold the arm, as a runner's do.


@dataclass(frozen=True)
class FollowThrough:
    gain: float

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        if not self.gain:
            return
        period = _PERIOD * tempo_of(plan.size) * body.fps
        phase = 2 * np.pi * np.arange(2 * period) / period
        response = np.exp(-_DAMPING * phase) * np.sin(phase)
        ahead, right = forward_of(plan.heading), right_of(plan.heading)
        for arm in plan.character.arms:
            aside = dot(body.positions[:, arm.upper] - plan.root, right).mean()
            push = dot(np.gradient(np.gradient(plan.root + aside * right, axis=0), axis=0), ahead)
            swing = np.convolve(-push * body.fps**2 / GRAVITY, response / response.sum())[
                : len(body)
            ]
            swing = _FURTHEST * np.tanh(self.gain * swing / _FURTHEST)
            swing *= (1 - plan.acting) * (1 - carrying(plan, arm))
            for joint, angle in ((arm.upper, swing), (arm.forearm, _ELBOW * swing.clip(0))):
                pivot = body.positions[:, joint].copy()
                turn(body, plan.character.subtree(joint), about(angle[:, None] * right), pivot)
