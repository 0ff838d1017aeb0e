"""When a foot is on the ground."""

import numpy as np
import pytest
from support.solids import solids

from surefoot.core.contacts.detection import find_contacts
from surefoot.core.kinematics.foot import FootTrack


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("on_the_spot", [False, True])
def test_stances_are_found_through_noise_and_on_a_treadmill(stepper, seed, on_the_spot):
    random, clock, feet = np.random.default_rng(seed), np.arange(240) / 60, []
    waist = np.column_stack([0 * clock, 1.2 * clock * (not on_the_spot), 0 * clock + 0.9])
    for delay in (0, 0.5):
        strides, phase = np.divmod(clock + delay, 1)
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)
        ahead = 1.2 * (strides - delay + (1 - np.cos(np.pi * swing)) / 2 - clock * on_the_spot)
        ankle = np.column_stack([0 * clock + delay / 3, ahead, 0.07 + 0.1 * np.sin(np.pi * swing)])
        feet.append(FootTrack(ankle + random.normal(0, 0.001, ankle.shape), *np.zeros((4, 240))))
    found = find_contacts(feet, stepper.soles, waist, solids(), 60, 0.85)
    left = [(each.lands, each.lifts) for each in found.footfalls if each.side == 0]
    assert np.array(left[1:4]) == pytest.approx(np.add.outer([1, 2, 3], [0, 0.6]), abs=0.05)
    assert found.belt == pytest.approx([0, -1.2 * on_the_spot, 0], abs=0.05)
