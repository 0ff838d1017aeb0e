"""The centre of pressure agrees with the inverted pendulum and with a lever."""

import numpy as np
import pytest

from surefoot.core.kinematics.balance import ground_force, pressure_centre, weight_shares


def test_a_body_that_topples_freely_presses_on_its_pivot():
    clock, height = np.arange(60) / 120, 0.9
    centre = np.outer(0.02 * np.cosh(clock * np.sqrt(9.81 / height)), [1, 0, 0]) + np.array(
        [3, 1, height]
    )
    pressure = pressure_centre(centre, ground_force(centre, 120, 0.01), np.zeros(60))
    assert pressure[10:-10] == pytest.approx(np.tile([3, 1, 0], (40, 1)), abs=1e-3)


def test_the_push_gives_the_torque_that_is_asked_for():
    centre, force, torque = np.random.default_rng(0).normal(size=(3, 20, 3))
    force[:, 2] += 9.81
    lever = pressure_centre(centre, force, np.zeros(20), torque) - centre
    assert np.cross(lever, force)[:, :2] == pytest.approx(torque[:, :2])


def test_the_nearer_foot_bears_more_and_a_lifted_one_nothing():
    feet, pressure = np.tile([[0.0, 0, 0], [0.4, 0, 0]], (2, 1, 1)), np.tile([0.1, 0.3, 0], (2, 1))
    shares = weight_shares(pressure, feet, np.array([[1.0, 1], [0, 1]]))
    assert shares == pytest.approx(np.array([[0.75, 0.25], [0, 1]]))
