"""Inverse dynamics as a quadratic program: the torques that best meet a set of tasks."""

import daqp
import mujoco
import numpy as np

from ..arrays import Floats
from .body import Body

_EQUALITY = 5  # daqp's flag
_LIMIT_RATE = 40.0  # 1/s at which a hinge is slowed before its limit.
_HARDEST = 200.0  # rad/s² at which one that is past its limit is sent back.
_FAR = 1e20


class InverseDynamics:
    """The unknowns are the accelerations, and a push along each edge of each friction cone.

    Forces are for each kg of the body, so that one set of weights serves all sizes.
    """

    def __init__(self, body: Body, model: mujoco.MjModel) -> None:
        self._model, self._mass = model, body.mass
        self._inertia = np.zeros((model.nv, model.nv))
        self._limits = body.torque_limits / body.mass
        self._range = model.jnt_range[1:].T.copy()

    def solve(
        self, data: mujoco.MjData, hessian: Floats, gradient: Floats, edges: Floats
    ) -> Floats | None:
        """Torques, or None if there are none. `edges` (n, nv) is each push's generalised force."""
        count, pushes = self._model.nv, len(edges)
        mujoco.mj_fullM(self._model, data, self._inertia)
        motion = np.hstack([self._inertia / self._mass, -edges.T])
        bias = data.qfrc_bias / self._mass
        # The root's rows are equalities: nothing but contact acts on it.
        room = np.concatenate([np.zeros(6), self._limits])
        braking = _LIMIT_RATE * (_LIMIT_RATE * (self._range - data.qpos[7:]) - 2 * data.qvel[6:])
        free = np.full(6, _FAR)
        lower = np.concatenate(
            [-free, np.minimum(braking[0], _HARDEST), np.zeros(pushes), -room - bias]
        )
        upper = np.concatenate(
            [free, np.maximum(braking[1], -_HARDEST), np.full(pushes, _FAR), room - bias]
        )
        sense = np.zeros(len(lower), np.intc)
        sense[count + pushes : count + pushes + 6] = _EQUALITY
        best, _, outcome, _ = daqp.solve(hessian, gradient, motion, upper, lower, sense)
        if outcome < 1:
            return None
        return np.clip(motion[6:] @ best + bias[6:], -self._limits, self._limits) * self._mass
