"""Pose a body on keypoints, by whole-body inverse kinematics. Each frame sets out from the last."""

from typing import NamedTuple

import daqp
import mujoco
import numpy as np

from ...arrays import Floats
from ...kinematics.joint_limits import STRAIGHT_KNEE
from ...motion.character import ADULT_LEG
from ...motion.rotations import inverse, length, turn_between
from ...sources.headset.keypoints import FEET, FRAMES, HANDS, PELVIS, POINTS, SEATED, Keypoints
from ...sources.headset.leaning import PALM, clearance
from ...sources.headset.source import SEAT_RANGE
from ...terrain.ground import Ground
from ...terrain.scene import Scene
from ...terrain.terrain import Terrain
from ..bearing import gaps_under, underside
from ..humanoid import Humanoid
from ..model import build_scene, to_xml
from .layout import FRAME_LINKS, POINT_LINKS
from .trunk import Trunk
from .wrists import Wrists

# What a miss costs: for each metre at an adult's size, and for each radian.
_POINTS = np.array(
    [4, 10, 6, 6, 1, 1, 0, 0, 0.7, 0.7, 5, 5]
)  # The sensors and the feet count most.
_FRAMES = np.array([0.7, 0.5, 3.0, 3.0, 0.4])
_BEARING = 12.0  # More, for a foot or a pelvis that bears the body.
_IN_THE_TRUNK = 3.0  # For a forearm. Less than a hand, which goes where its controller does.
_STIFFNESS = {"abdomen": 0.35, "chest": 0.35, "foot": 0.1, "thigh": 0.05}  # For a radian of bend.
_DAMPING = 0.15  # For a radian of change in one iteration.
_STRETCH = 1.04  # Leg lengths. A foot further from its hip would drag the whole body after it.


class Fitted(NamedTuple):
    """In the world: the `points` of the keypoints' links and of the centre of mass, their `frames`,
    and each hinge's `pivots` and `axes`."""

    qpos: Floats
    points: Floats
    frames: Floats
    pivots: Floats
    axes: Floats


class Fitter:
    def __init__(self, body: Humanoid, terrain: Terrain) -> None:
        self._body, self._terrain, self._wrists = body, terrain, Wrists(body, terrain)
        self._model = mujoco.MjModel.from_xml_string(to_xml(build_scene(body, [], {}, {})))
        self._data, self._rounds = mujoco.MjData(self._model), 30
        self._points, self._frames = (
            np.array([body.index(name) + 1 for name in names])
            for names in (POINT_LINKS, FRAME_LINKS)
        )
        kinds = np.array([hinge.kind for hinge in body.hinges])
        self._toes, (low, high) = 7 + np.flatnonzero(kinds == "toe"), body.ranges.copy()
        low[kinds == "forearm"], high[kinds == "shin"] = STRAIGHT_KNEE / 2, -STRAIGHT_KNEE / 2
        self._limits = np.hstack([np.outer([-1, 1], [np.inf] * 6), [low, high]])
        self._stiffness = np.array([0] * 6 + [_STIFFNESS.get(kind, 0.02) for kind in kinds]) ** 2
        self._jacobian = np.zeros((POINTS + FRAMES, 3, self._model.nv))
        self._trunk, self._arms = (
            Trunk(body),
            np.isin([""] * 6 + [*kinds], ("upper_arm", "forearm")),
        )
        self._hips = np.array([body.links[link].origin for link in body.seat_links[1:]])
        self._rump = np.vstack(
            [
                underside(body, 0),
                *(
                    hip + body.links[link].shape[:, 1].min() * np.eye(3)[2]
                    for hip, link in zip(self._hips, body.seat_links[1:], strict=True)
                ),
            ]
        )

    def fit(self, body: Keypoints, bends: Floats) -> Fitted:
        """The frames after those of the last call. `bends` (frames, 2) are the toes'."""
        points, size, data, rows = body.points.copy(), body.build.size, self._data, []
        hips, pelvis, seated = points[:, PELVIS], body.frames[:, PELVIS], body.support[:, SEATED]
        if seated.any():
            ceiling = np.where(seated > 0, hips[:, 2] + SEAT_RANGE / 3 * size, np.nan)
            ground = Ground(Scene(self._terrain), np.zeros(len(hips)))
            gaps = gaps_under(self._rump, hips, pelvis, ground, ceiling).min(1)
            hips[:, 2] -= seated * np.where(gaps < SEAT_RANGE * size, gaps, 0)
        wrists, hands = points[:, HANDS], []
        wrists[..., 2] += (PALM * size - clearance(wrists, self._terrain, size)).clip(0)
        legs = (
            (ankles := body.ankles(self._body.soles)) - hips[:, None] - self._hips @ inverse(pelvis)
        )
        points[:, FEET] = (
            ankles - legs * np.maximum(1 - _STRETCH * self._body.size / length(legs), 0)[..., None]
        )
        weights = np.tile(np.append(_POINTS / size, _FRAMES)[:, None], (len(body), 1, 3))
        weights[:, FEET] += _BEARING / size * body.support[:, :2, None]
        weights[:, PELVIS, 2] += (_BEARING * seated - _POINTS[PELVIS] / 3) / size
        for targets in zip(points, body.frames, weights, strict=True):
            if self._rounds > 3:
                data.qpos[:3], data.qpos[7:] = targets[0][PELVIS], np.clip(0, *self._limits[:, 6:])
                mujoco.mju_mat2Quat(data.qpos[3:7], targets[1][PELVIS].ravel())
            for _ in range(self._rounds):
                self._improve(*targets)
            self._rounds, (places, turns) = 3, self._pose()
            hands.append(data.xmat[1 + self._wrists.links].reshape(2, 3, 3))
            centre = np.vstack([places, data.subtree_com[1]])
            rows.append(
                (data.qpos.copy(), centre, turns, data.xanchor[1:].copy(), data.xaxis[1:].copy())
            )
        fitted = Fitted(*map(np.array, zip(*rows, strict=True)))
        fitted.qpos[:, self._toes] = bends[:, : len(self._toes)]
        fitted.qpos[:, self._wrists.columns] = self._wrists.angles(
            fitted.points[:, HANDS], np.array(hands), pelvis[..., 1]
        )
        return fitted

    def _pose(self) -> tuple[Floats, Floats]:
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        return self._data.xpos[self._points], self._data.xmat[self._frames].reshape(-1, 3, 3)

    def _improve(self, points: Floats, frames: Floats, weights: Floats) -> None:
        """One damped Gauss-Newton step."""
        model, data, (places, turns) = self._model, self._data, self._pose()
        for row, link in zip(self._jacobian, self._points.tolist(), strict=False):
            mujoco.mj_jacBody(model, data, row, None, link)
        for row, link in zip(self._jacobian[POINTS:], self._frames.tolist(), strict=True):
            mujoco.mj_jacBody(model, data, None, row, link)
        misses = np.vstack([points - places, turn_between(turns, frames)]) * weights
        jacobian = (self._jacobian * weights[..., None]).reshape(-1, model.nv)
        normal, pull = (
            jacobian.T @ jacobian,
            misses.ravel() @ jacobian - self._stiffness * data.qpos[1:],
        )
        self._keep_arms_out(places, normal, pull)
        normal.flat[:: model.nv + 1] += self._stiffness + _DAMPING**2
        # A step that is merely clipped to the hinges' limits chatters against them.
        low, high = self._limits - data.qpos[1:]
        step = daqp.solve(normal, -pull, np.empty((0, model.nv)), high, low)[0]
        mujoco.mj_integratePos(
            model, data.qpos, step, min(0.5 / (np.abs(step[3:]).max() + 1e-9), 1)
        )

    def _keep_arms_out(self, places: Floats, normal: Floats, pull: Floats) -> None:
        """Add to the normal equations, in place."""
        trunk, data = self._trunk, self._data
        frames = data.xmat[trunk.links].reshape(-1, 3, 3)
        depths, out = trunk.depths(places, data.xpos[trunk.links], frames)
        if depths.max() > 0:
            weights = (depths > 0) * _IN_THE_TRUNK * ADULT_LEG / self._body.size
            moves = np.tensordot(trunk.probes, self._jacobian[:POINTS], 1)
            rows = (out[..., None] * moves).sum(1) * weights[:, None] * self._arms
            normal += rows.T @ rows
            pull += (depths * weights) @ rows
