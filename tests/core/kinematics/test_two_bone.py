"""Two-bone inverse kinematics, and reach."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surefoot.core.kinematics.two_bone import bend_limb, pelvis_drop
from surefoot.core.motion import rotations
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.retime import to_local, to_world

pytestmark = pytest.mark.parametrize("seed", range(3))


def random_chain(random, frames=30):
    turns = Rotation.from_rotvec(random.normal(0, 0.3, (3 * frames, 3))).as_matrix()
    turns = turns.reshape(frames, 3, 3, 3)
    turns[:, 1] = rotations.about_x(-random.uniform(0.0, 2.0, frames))
    offsets = np.tile([[0, 0, 1.0], [0, 0, -0.45], [0, 0, -0.4]], (frames, 1, 1))
    return to_world(Clip(30, offsets, turns), (-1, 0, 1))


def test_a_limb_reaches_its_target_and_stays_a_hinge(seed):
    random = np.random.default_rng(seed)
    clip = random_chain(random)
    ways = rotations.unit(random.normal(0, 0.4, (30, 3)) + np.array([0, 0, -1]))
    target = clip.positions[:, 0] + ways * random.uniform(0.3, 0.84, (30, 1))
    bend_limb(clip, (0, 1, 2), target, np.array([1.0, 0, 0]), random.uniform(-0.5, 0.5, 30))
    local = to_local(clip, (-1, 0, 1))
    assert clip.positions[:, 2] == pytest.approx(target)
    assert local.positions[:, 1:] == pytest.approx(
        np.tile([[0, 0, -0.45], [0, 0, -0.4]], (30, 1, 1))
    )
    assert local.rotations[:, 1, 0, 0] == pytest.approx(1)
    assert (local.rotations[:, 1, 2, 1] < 0).all()


def test_after_its_drop_a_hip_is_at_its_reach(seed):
    hips = np.random.default_rng(seed).uniform([-0.4, -0.4, 0.5], [0.4, 0.4, 1.2], (50, 3))
    hips[:, 2] -= pelvis_drop(hips, np.zeros(3), 0.85)
    assert np.linalg.norm(hips, axis=1) == pytest.approx(0.85)


def test_local_and_world_poses_are_inverses(seed):
    clip = random_chain(np.random.default_rng(seed))
    again = to_world(to_local(clip, (-1, 0, 1)), (-1, 0, 1))
    assert again.positions == pytest.approx(clip.positions)
    assert again.rotations == pytest.approx(clip.rotations)
