"""A whole-body controller: each tick, the torques that keep the body on its trajectory."""

import mujoco
import numpy as np

from ...arrays import Floats, Mask
from ...kinematics.mass import GRAVITY
from ...motion.character import ADULT_LEG, LEFT, RIGHT
from ...motion.rotations import UP, turn_between
from ...terrain.scene import Scene
from ..humanoid import Humanoid
from .dynamics import EDGES, InverseDynamics, Pushes
from .stepping import TRUNK_RATE, Stepping
from .supports import SEAT
from .trajectory import Trajectory

_FOOT_RATE = 35.0  # 1/s at which errors in an adult's feet die out.
_PLANTED = 30.0  # What an error of 1 m/s² costs at a point of contact,
_SWINGING = 10.0  # at a swinging foot,
_CENTRE = np.array([5.0, 5.0, 3.0])  # and at the centre of mass, in plan and in height.
_TURNING = np.array([1.0, 1.0, 0.65, 0.65])  # What 1 rad/s² costs at the feet, pelvis and chest.
_SEATED = 0.1  # The share of its costs that the centre of mass keeps on a seat.
_PUSH = 0.15  # What 1 N/kg costs at a support that is fully loaded.


class Controller:
    def __init__(
        self, body: Humanoid, model: mujoco.MjModel, trajectory: Trajectory, scene: Scene
    ) -> None:
        self._model, self._trajectory = model, trajectory
        self._dynamics = InverseDynamics(body, model, trajectory.patches)
        self._stepping = Stepping(body, trajectory, scene)
        self._scale = body.size / ADULT_LEG
        self._haste = min(self._scale**-0.5, 1.5)
        # A task steers one link: a foot, the pelvis, the chest or toes. The first three are
        # numbered as the supports are.
        feet = [body.foot_links(side) for side in (LEFT, RIGHT)]
        self._links = [own[0] for own in feet] + [0, body.index("chest")]
        self._links += [link for own in feet for link in own[1:]]
        self._ids = np.array(self._links) + 1
        self._in_feet = np.array([np.isin(self._links, own) for own in feet])
        self._task_of = np.full(len(body.links), SEAT)  # Seated thighs count as the pelvis.
        self._task_of[self._links] = np.arange(len(self._links))
        self._rates = self._haste * np.where(self._in_feet.any(0), _FOOT_RATE, TRUNK_RATE)[:, None]
        self._posture = np.array([1e-3] * 6 + [hinge.posture for hinge in body.hinges]) ** 2
        self._weights = np.zeros((len(self._links), 6))
        self._weights[:2, :3] = _SWINGING / self._scale
        self._weights[:4, 3:] = _TURNING[:, None]
        self._jacobians = np.zeros((len(self._links), 6, model.nv))
        self._changes = np.zeros_like(self._jacobians)

    def torques(self, data: mujoco.MjData, tick: int) -> Floats | None:
        """`data` is as `mj_step1` leaves it."""
        trajectory, count = self._trajectory, self._dynamics.dofs
        load = trajectory.patches.load[trajectory.frame[tick]]
        contacts = self._dynamics.pushes(data, trajectory.frame[tick])
        rows, goals, push = self._link_tasks(data, tick, contacts)
        # On a seat the pelvis is held, and the trunk's own pose decides where the weight is.
        afoot = 1 - load[SEAT] * (SEAT in contacts.supports)
        weights = _CENTRE / self._scale * (_SEATED + afoot * (1 - _SEATED))
        force = trajectory.centre[tick, 2] + GRAVITY * UP
        force[:2] += afoot * push
        force[2] += afoot * self._lift(data, tick)
        pushes = contacts.directions * weights
        effort = _PUSH / self._scale / (load[contacts.supports] + 0.01)

        rate = TRUNK_RATE * self._haste
        posture = trajectory.qacc[tick] + 2 * rate * (trajectory.qvel[tick] - data.qvel[:count])
        posture[6:] += rate**2 * (trajectory.qpos[tick, 7:] - data.qpos[7 : count + 1])

        hessian = np.zeros((count + len(pushes),) * 2)
        hessian[:count, :count] = rows.T @ rows
        hessian[count:, count:] = pushes @ pushes.T
        diagonal = np.concatenate([self._posture, np.repeat(effort**2, EDGES)])
        hessian.flat[:: len(hessian) + 1] += diagonal
        pulls = [goals @ rows + self._posture * posture, pushes @ (force * weights)]
        return self._dynamics.solve(data, hessian, -np.concatenate(pulls), contacts.effects)

    def _lift(self, data: mujoco.MjData, tick: int) -> float:
        """The upward acceleration that brings the centre of mass back to its height."""
        dip = self._stepping.dip
        height, speed, _ = self._trajectory.centre[tick, :, 2] + dip
        error, lag = height - data.subtree_com[1, 2], speed - data.subtree_linvel[1, 2]
        rate = TRUNK_RATE * self._haste
        return float(dip[2] + rate * (rate * error + 2 * lag))

    def _link_tasks(
        self, data: mujoco.MjData, tick: int, contacts: Pushes
    ) -> tuple[Floats, Floats, Floats]:
        """Weighted rows and goals for the links' accelerations, and the push for balance."""
        trajectory, links, model = self._trajectory, self._links, self._model
        origins, frames = data.xpos[self._ids], data.xmat[self._ids].reshape(-1, 3, 3)
        jacobians, changes = self._jacobians, self._changes
        for jacobian, change, origin, link in zip(jacobians, changes, origins, links, strict=True):
            mujoco.mj_jac(model, data, jacobian[:3], jacobian[3:], origin, link + 1)
            mujoco.mj_jacDot(model, data, change[:3], change[3:], origin, link + 1)
        twist = turn_between(frames, trajectory.frames[tick, links])
        errors = np.hstack([trajectory.origins[tick, links] - origins, twist])
        lags = trajectory.twists[tick, links] - jacobians @ data.qvel
        accelerations = trajectory.accelerations[tick, links] - changes @ data.qvel
        touching = self._task_of[contacts.links] == np.arange(len(links))[:, None]
        levers = _levers(touching, contacts.points, origins)
        slips = -(levers[:, :3] @ errors[..., None])[..., 0]
        # A foot is where its points of contact are, or failing those where its ankle is.
        shares = self._in_feet * touching.sum(1) + 1e-9 * np.eye(2, len(links))
        slipped = shares @ slips / shares.sum(1, keepdims=True)

        mujoco.mj_subtreeVel(model, data)
        position, velocity, _ = trajectory.centre[tick]
        stray = data.subtree_com[1] - position
        push = self._stepping.correct(tick, stray, data.subtree_linvel[1] - velocity, slipped)
        for order, track in enumerate((errors, lags, accelerations)):
            track[:, :3] += self._in_feet.T @ self._stepping.feet[:, order]
        errors[SEAT, :3] += slips[SEAT]
        goals = accelerations + self._rates * (self._rates * errors + 2 * lags)

        weights = self._weights.copy()
        weights[contacts.supports, :3] = 0
        weights[touching.any(1), :3] = _PLANTED / self._scale
        levers *= weights[..., None]
        # Toes have one hinge, so they are steered about that axis alone.
        levers[4:, 3, 3:] = _TURNING[0] / 3 * frames[4:, :, 0]
        rows = (levers @ jacobians).reshape(-1, model.nv)
        return rows[:, : self._dynamics.dofs], (levers @ goals[..., None]).ravel(), push


def _levers(touching: Mask, points: Floats, origins: Floats) -> Floats:
    """A link that bears weight is steered at the middle of its patch, where it cannot move.

    `touching` (links, points) says whose the points are. Each lever (6, 6) carries a twist there.
    """
    counts = touching.sum(1, keepdims=True)
    arms = (touching @ points - counts * origins) / np.maximum(counts, 1)
    levers = np.tile(np.eye(6), (len(origins), 1, 1))
    levers[:, [1, 2, 0], [5, 3, 4]] = arms
    levers[:, [2, 0, 1], [4, 5, 3]] = -arms
    return levers
