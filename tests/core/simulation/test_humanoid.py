"""The simulated body is the rig's own."""

import mujoco
import numpy as np
import pytest
from support.stick import stick_figure

from surefoot.core.kinematics.sole import measure_soles
from surefoot.core.simulation.humanoid import build_humanoid
from surefoot.core.simulation.model import build_scene, to_xml
from surefoot.core.simulation.posing import link_poses, to_clip, to_qpos, velocities


@pytest.fixture(scope="module")
def body():
    character = stick_figure()
    return build_humanoid(character, measure_soles(character, character.rest), character.rest)


@pytest.fixture(scope="module")
def model(body):
    return mujoco.MjModel.from_xml_string(to_xml(build_scene(body, [], {}, {})))


def test_poses_agree_with_mujoco(body, model):
    data, qpos = mujoco.MjData(model), np.random.default_rng(0).normal(size=(10, model.nq))
    assert model.body_mass.sum() == pytest.approx(body.mass)
    for pose, origins, frames in zip(qpos, *link_poses(body, qpos), strict=True):
        data.qpos[:] = pose
        mujoco.mj_kinematics(model, data)
        assert data.xpos[1:] == pytest.approx(origins, abs=1e-6)
        assert data.xmat[1:] == pytest.approx(frames.reshape(-1, 9), abs=1e-6)


def test_any_pose_within_the_limits_survives_a_clip(body, model):
    random = np.random.default_rng(0)
    angles = random.uniform(*(0.9 * body.ranges + 0.1 * body.ranges[::-1]), (50, model.nu))
    clip = to_clip(body, np.hstack([random.normal(size=(50, 7)), angles]), 30.0)
    back = to_clip(body, to_qpos(body, clip), 30.0)
    assert back.positions == pytest.approx(clip.positions, abs=1e-4)


def test_velocities_are_those_that_mujoco_integrates(model):
    qvel, poses = np.random.default_rng(0).normal(size=model.nv), [model.qpos0.copy()]
    for _ in range(4):
        poses.append(poses[-1].copy())
        mujoco.mj_integratePos(model, poses[-1], qvel, 1 / 30)
    assert velocities(np.array(poses), 30.0) == pytest.approx(np.tile(qvel, (5, 1)))
