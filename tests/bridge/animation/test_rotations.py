"""Rotation channels mean what Blender takes them to, and never jump."""

import bpy  # noqa: F401  (mathutils exists only once bpy is imported)
import numpy as np
import pytest
from mathutils import Euler, Quaternion
from scipy.spatial.transform import Rotation
from support.rig_messes import MODES

from surefoot.core.rigging.rotation_modes import from_matrices, to_matrices


def as_blender_reads(values, mode):
    if mode == "QUATERNION":
        return Quaternion(values).normalized().to_matrix()
    if mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0]).to_matrix()
    return Euler(values, mode).to_matrix()


def rest_values(mode):
    return np.array({"QUATERNION": (1, 0, 0, 0), "AXIS_ANGLE": (0, 0, 1, 0)}.get(mode, (0, 0, 0)))


@pytest.mark.parametrize("mode", MODES)
def test_any_rotation_survives_the_round_trip_even_in_gimbal_lock(mode):
    square = Rotation.create_group("O").as_matrix()
    matrices = np.concatenate([square, Rotation.random(100, random_state=0).as_matrix()])
    values = from_matrices(matrices, mode, rest_values(mode))
    assert np.array([as_blender_reads(v, mode) for v in values]) == pytest.approx(
        matrices, abs=1e-4
    )
    assert to_matrices(values, mode) == pytest.approx(matrices, abs=2e-6)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("axis", range(3))
def test_spinning_round_and_round_never_flips_a_channel(mode, axis):
    spin = Rotation.from_rotvec(np.outer(np.arange(0.05, 20, 0.1), np.eye(3)[axis]))
    values = from_matrices(spin.as_matrix(), mode, rest_values(mode))
    assert np.abs(np.diff(values, axis=0)).max() < 0.11
