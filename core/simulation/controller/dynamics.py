"""Inverse dynamics as a quadratic program: the torques that best meet a set of tasks."""

from typing import NamedTuple

import daqp
import mujoco
import numpy as np

from ...arrays import Floats, Indices
from ...motion.rotations import inverse, on_slope
from ..humanoid import Humanoid
from ..model import CLOTH_GRIP, SOLE_GRIP
from .supports import SEAT, Patches

_SPOKES = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])
EDGES = len(_SPOKES)
_SOLE_CONE = np.column_stack([0.45 * SOLE_GRIP * _SPOKES, np.ones(EDGES)])  # Well within its grip.
_SEAT_CONE = np.column_stack([np.ones(EDGES), 0.67 * CLOTH_GRIP * _SPOKES])  # The normal is first.
_MOST_ON_A_SEAT = 10  # Points of contact. More only slow the program.
_LIMIT_RATE = 40.0  # 1/s at which a hinge is slowed before its limit.
_HARDEST = 200.0  # rad/s² at which one that is past its limit is sent back.


class Pushes(NamedTuple):
    """Where the body may push: `points` (n, 3), on `links` of `supports`. For each edge of each
    friction cone, `directions` has a unit push, and `effects` its generalised force."""

    points: Floats
    links: Indices
    supports: Indices
    directions: Floats
    effects: Floats


class InverseDynamics:
    """The unknowns are the accelerations, and a push along each edge of each friction cone.

    Forces are for each kg of the body, so that one set of weights serves all sizes.
    """

    def __init__(self, body: Humanoid, model: mujoco.MjModel, patches: Patches) -> None:
        self._model, self._mass, self._range, self._patches = model, body.mass, body.ranges, patches
        self.dofs = 6 + len(body.hinges)  # The body's, which come before the scenery's.
        self._inertia, self._limits = np.zeros((model.nv, model.nv)), body.torque_limits / body.mass
        normals = patches.normals
        self._cones = _SOLE_CONE @ inverse(on_slope(np.zeros(normals.shape[:2]), normals))
        self._sits = np.isin(model.geom_bodyid, np.add(body.seat_links, 1))

    def pushes(self, data: mujoco.MjData, frame: int) -> Pushes:
        """Feet press where the plan has them. A seat's shape is less sure, so it is felt."""
        patches = self._patches
        slots = np.flatnonzero(patches.active[frame] & (patches.supports != SEAT))
        ids, supports = patches.links[slots] + 1, patches.supports[slots]
        local, cones = patches.points[frame, slots, :, None], self._cones[frame, supports]
        points = data.xpos[ids] + (data.xmat[ids].reshape(-1, 3, 3) @ local)[..., 0]
        if patches.load[frame, SEAT] > 0:
            pairs = zip((ids, supports, points, cones), self._on_seat(data), strict=True)
            ids, supports, points, cones = [np.concatenate(list(pair)) for pair in pairs]
        jacobians = np.zeros((len(ids), 3, self._model.nv))
        for jacobian, point, link in zip(jacobians, points, ids.tolist(), strict=True):
            mujoco.mj_jac(self._model, data, jacobian, None, point, link)
        effects = (cones @ jacobians[..., : self.dofs]).reshape(-1, self.dofs)
        return Pushes(points, ids - 1, supports, cones.reshape(-1, 3), effects)

    def _on_seat(self, data: mujoco.MjData) -> tuple[Indices, Indices, Floats, Floats]:
        found, sides = self._sits[data.contact.geom].nonzero()
        deepest = data.contact.dist[found].argsort(kind="stable")[:_MOST_ON_A_SEAT]
        found, sides = found[deepest], sides[deepest]
        # A contact's normal points from its first geom to its second.
        frames = data.contact.frame[found].reshape(-1, 3, 3) * (2 * sides - 1)[:, None, None]
        ids = self._model.geom_bodyid[data.contact.geom[found, sides]]
        return ids, np.full(len(ids), SEAT), data.contact.pos[found], _SEAT_CONE @ frames

    def solve(
        self, data: mujoco.MjData, hessian: Floats, gradient: Floats, edges: Floats
    ) -> Floats | None:
        """Torques, or None if there are none. `edges` are the pushes' generalised forces."""
        count, pushes = self.dofs, len(edges)
        mujoco.mj_fullM(self._model, data, self._inertia)
        motion = np.hstack([self._inertia[:count, :count] / self._mass, -edges.T])
        bias = data.qfrc_bias[:count] / self._mass
        # The root's rows are equalities: nothing but contact acts on it.
        room = np.concatenate([np.zeros(6), self._limits])
        angles, speeds = data.qpos[7 : count + 1], data.qvel[6:count]
        braking = _LIMIT_RATE * (_LIMIT_RATE * (self._range - angles) - 2 * speeds)
        free, pulls = np.full(6, np.inf), np.zeros(pushes)
        lower = np.hstack([-free, np.minimum(braking[0], _HARDEST), pulls, -room - bias])
        upper = np.hstack([free, np.maximum(braking[1], -_HARDEST), pulls + np.inf, room - bias])
        sense = np.zeros(len(lower), np.intc)
        sense[count + pushes : count + pushes + 6] = 5  # daqp's flag for an equality.
        best, _, outcome, _ = daqp.solve(hessian, gradient, motion, upper, lower, sense)
        if outcome < 1:
            return None
        return np.clip(motion[6:] @ best + bias[6:], -self._limits, self._limits) * self._mass
