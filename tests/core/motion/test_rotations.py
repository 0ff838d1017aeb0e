"""Stacks of rotations, beside scipy's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surefoot.core.motion import rotations

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_rotations_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    turns = random.normal(size=(20, 3))
    assert rotations.about(turns) == pytest.approx(Rotation.from_rotvec(turns).as_matrix())
    a, b = rotations.unit(random.normal(size=(2, 20, 3)))
    assert rotations.rotate(rotations.between(a, b), a) == pytest.approx(b)
    headings = random.uniform(-3, 3, 20)
    normals = rotations.unit(random.normal(0, 0.3, (20, 3)) * [1, 1, 0] + [0, 0, 1])
    frames = rotations.on_slope(headings, normals)
    assert frames[..., 2] == pytest.approx(normals)
    assert rotations.heading_of(frames[..., 1]) == pytest.approx(headings)
