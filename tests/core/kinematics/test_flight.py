"""A body's centre in the air."""

import numpy as np
import pytest

from surefoot.core.kinematics.flight import flight_offset


@pytest.mark.parametrize("seed", range(3))
def test_a_flight_gets_its_parabola_and_what_is_far_from_it_stays(seed):
    clock = np.arange(180) / 60
    centre = 0.03 * np.sin(np.outer(clock, np.random.default_rng(seed).uniform(4, 9, 3)))
    flying = (clock > 1.4) & (clock < 1.6)
    offset = flight_offset(centre, np.outer(clock**2, [0, 0, -4.9]), flying, 60)
    falls = np.diff(centre + offset, 2, axis=0)[flying[1:-1]] * 60**2
    assert falls == pytest.approx(np.tile([0, 0, -9.8], (len(falls), 1)), abs=0.1)
    assert np.abs(offset[:30]).max() < 0.001
