"""A sole's height over the ground, and its slip."""

import numpy as np
import pytest
from support.solids import flight

from surefoot.core.contacts.clearance import clearances, slips
from surefoot.core.motion.rotations import about_x, about_z
from surefoot.core.terrain.ground import Ground
from surefoot.core.terrain.scene import Scene


def test_a_nosing_between_two_points_of_a_sole_is_felt(stepper):
    sole = stepper.soles[0]
    tipped = sole.outline @ about_x(0.5).T + (0, 1.0, 0.16)
    ground = Ground(Scene(flight(1, 0.17, 0.3)), np.zeros(1))
    assert clearances(tipped[None], sole, ground, np.ones(1)).min() == pytest.approx(
        -0.01, abs=0.003
    )


def test_a_pivot_is_no_slip_and_a_slide_is(stepper):
    outline = stepper.soles[0].outline
    pivoted = np.array([(outline - outline[0]) @ about_z(angle).T for angle in (0, 0.2, 0.4)])
    assert slips(pivoted, pivoted[..., 2], 0.001) == pytest.approx(0)
    slid = np.array([outline, outline + np.array([0.01, 0, 0])])
    assert slips(slid, slid[..., 2], 0.001)[0] == pytest.approx([0.01, 0])
