"""A whole-body controller: each tick, the torques that keep the body on its reference."""

import mujoco
import numpy as np

from ..arrays import Floats
from ..motion.character import ADULT_LEG, LEFT, RIGHT
from ..motion.rotations import UP, on_slope
from ..terrain.terrain import Terrain
from .balance import GRAVITY
from .body import Body
from .dynamics import InverseDynamics
from .mjcf import CLOTH_GRIP, SOLE_GRIP
from .reference import Reference
from .stepping import Stepping
from .supports import SEAT, foot_links

_CONE = np.array([[1, 0, 1], [-1, 0, 1], [0, 1, 1], [0, -1, 1]])
# Each bearer is asked for two thirds of the friction that it has, at most.
_GRIPS = np.array([[2 / 3 * grip] * 2 + [1] for grip in (SOLE_GRIP, SOLE_GRIP, CLOTH_GRIP)])
# How fast errors die out in an adult, 1/s.
_FOOT_RATE, _TRUNK_RATE, _POSTURE_RATE, _HEIGHT_RATE = 35.0, 12.0, 16.0, 12.0
# What an error in acceleration costs: for each m/s², or each rad/s².
_PLANTED, _SWINGING, _FOOT_TURN, _TOE_TURN = 30.0, 5.0, 1.0, 0.3
_BALANCE, _HEIGHT = 5.0, 3.0
_PELVIS_TURN, _CHEST_TURN = 1.0, 1.0
_POSTURE = {"thigh": 0.05, "shin": 0.12, "foot": 0.03, "toe": 0.03, "upper_arm": 0.25}
_OTHER_JOINTS = 0.4
_PUSH = 0.15
_SEATED = 0.1
_UNLOADED = 0.03


class Controller:
    def __init__(
        self, body: Body, model: mujoco.MjModel, reference: Reference, terrain: Terrain
    ) -> None:
        self._model, self._reference = model, reference
        self._dynamics = InverseDynamics(body, model)
        self.stepping = Stepping(body, reference, terrain)
        self._scale = body.size / ADULT_LEG
        self._haste = min(self._scale**-0.5, 1.5)
        self._feet = [foot_links(body, side) for side in (LEFT, RIGHT)]
        self._links = [own[0] for own in self._feet] + [0, body.index("chest")]
        self._links += [link for own in self._feet for link in own[1:]]
        self._ids = np.array(self._links) + 1
        rates = [_FOOT_RATE] * 2 + [_TRUNK_RATE] * 2 + [_FOOT_RATE] * (len(self._links) - 4)
        self._rates = self._haste * np.array(rates)[:, None]
        kinds = [link.part.kind for link in body.links for _ in link.part.hinges]
        posture = [_POSTURE.get(kind, _OTHER_JOINTS) for kind in kinds]
        self._posture = np.concatenate([np.full(6, 1e-3), posture]) ** 2
        normals = reference.supports.normals
        self._cones = (
            _CONE
            * _GRIPS[:, None]
            @ on_slope(np.zeros(normals.shape[:2]), normals).swapaxes(-1, -2)
        )
        self._jacobians = np.zeros((len(self._links), 6, model.nv))
        self._changes = np.zeros_like(self._jacobians)

    def torques(self, data: mujoco.MjData, tick: int) -> Floats | None:
        """`data` must hold the present positions and velocities, and all that follows from them."""
        reference, count = self._reference, self._model.nv
        frame = reference.frame[tick]
        points, bearers, edges, pushes = self._contacts(data, frame)
        rows, goals, correction = self._link_tasks(data, tick, points, bearers)

        position, velocity, acceleration = reference.centre[tick]
        rate = _HEIGHT_RATE * self._haste
        error = position[2] + correction.dip[0] - data.subtree_com[1, 2]
        lag = velocity[2] + correction.dip[1] - data.subtree_linvel[1, 2]
        lift = correction.dip[2] + rate * (rate * error + 2 * lag)
        weights = np.array([_BALANCE, _BALANCE, _HEIGHT]) / self._scale
        # On a seat the pelvis is held, and the trunk's own pose decides where the weight is.
        afoot = 1 - reference.supports.load[frame, SEAT]
        weights *= _SEATED + afoot * (1 - _SEATED)
        force = (acceleration + GRAVITY * UP + afoot * np.append(correction.push, lift)) * weights
        pushes = pushes * weights

        rate = _POSTURE_RATE * self._haste
        posture = reference.qacc[tick] + 2 * rate * (
            self.stepping.hurry * reference.qvel[tick] - data.qvel
        )
        posture[6:] += rate**2 * (reference.qpos[tick, 7:] - data.qpos[7:])
        supports = reference.supports
        effort = _PUSH / self._scale / (supports.load[frame, bearers] + _UNLOADED)

        hessian = np.zeros((count + len(edges),) * 2)
        hessian[:count, :count] = rows.T @ rows
        hessian[count:, count:] = pushes @ pushes.T
        diagonal = np.concatenate([self._posture, np.repeat(effort**2, len(_CONE))])
        hessian.flat[:: len(hessian) + 1] += diagonal
        gradient = -np.concatenate([goals @ rows + self._posture * posture, pushes @ force])
        return self._dynamics.solve(data, hessian, gradient, edges)

    def _contacts(self, data: mujoco.MjData, frame: int) -> tuple[Floats, ...]:
        """The points that bear weight and their bearers; each cone edge's effect and direction."""
        supports = self._reference.supports
        slots = supports.active[frame].nonzero()[0]
        ids, bearers = supports.links[slots] + 1, supports.bearers[slots]
        local = supports.points[frame, slots, :, None]
        points = data.xpos[ids] + (data.xmat[ids].reshape(-1, 3, 3) @ local)[..., 0]
        jacobians = np.zeros((len(slots), 3, self._model.nv))
        for jacobian, point, link in zip(jacobians, points, ids.tolist(), strict=True):
            mujoco.mj_jac(self._model, data, jacobian, None, point, link)
        cones = self._cones[frame, bearers]
        return (
            points,
            bearers,
            (cones @ jacobians).reshape(-1, self._model.nv),
            cones.reshape(-1, 3),
        )

    def _link_tasks(self, data: mujoco.MjData, tick: int, points: Floats, bearers: Floats) -> tuple:
        reference, links, model = self._reference, self._links, self._model
        origins, frames = data.xpos[self._ids], data.xmat[self._ids].reshape(-1, 3, 3)
        jacobians, changes = self._jacobians, self._changes
        for jacobian, change, origin, link in zip(jacobians, changes, origins, links, strict=True):
            mujoco.mj_jac(model, data, jacobian[:3], jacobian[3:], origin, link + 1)
            mujoco.mj_jacDot(model, data, change[:3], change[3:], origin, link + 1)
        turn = reference.frames[tick, links] @ frames.swapaxes(1, 2)
        twist = (turn - turn.swapaxes(1, 2))[:, [2, 0, 1], [1, 2, 0]] / 2
        errors = np.hstack([reference.origins[tick, links] - origins, twist])
        hurry = self.stepping.hurry
        lags = hurry * reference.twists[tick, links] - jacobians @ data.qvel
        surges = hurry**2 * reference.surges[tick, links] - changes @ data.qvel

        # A link that bears weight is steered at the middle of its patch, where it cannot move.
        levers = np.tile(np.eye(6), (len(links), 1, 1))
        weights = np.zeros((len(links), 6))
        weights[:2, :3], weights[:2, 3:] = _SWINGING / self._scale, _FOOT_TURN
        weights[2, 3:], weights[3, 3:] = _PELVIS_TURN, _CHEST_TURN
        for bearer in set(bearers.tolist()):
            own = points[bearers == bearer]
            x, y, z = own.sum(0) / len(own) - origins[bearer]
            levers[bearer, :3, 3:] = [[0, z, -y], [-z, 0, x], [y, -x, 0]]
            weights[bearer, :3] = _PLANTED / self._scale
        slips = -(levers[:3, :3] @ errors[:3, :, None])[..., 0]

        mujoco.mj_subtreeVel(model, data)
        position, velocity, _ = reference.centre[tick]
        stray, drift = data.subtree_com[1] - position, data.subtree_linvel[1] - velocity
        correction = self.stepping.correct(tick, stray, drift, slips)
        for track, offset in zip(
            (errors, lags, surges), correction.feet.swapaxes(0, 1), strict=True
        ):
            track[:2, :3] += offset
        errors[SEAT, :2] += slips[SEAT, :2]

        goals = surges + self._rates * (self._rates * errors + 2 * lags)
        levers *= weights[..., None]
        # Toes have one hinge, so they are steered about that axis alone.
        levers[4:, 3, 3:] = _TOE_TURN * frames[4:, :, 0]
        return (
            (levers @ jacobians).reshape(-1, model.nv),
            (levers @ goals[..., None]).ravel(),
            correction,
        )
