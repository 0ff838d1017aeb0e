"""The smoothest track over a floor."""

import numpy as np
import pytest

from surefoot.core.motion.banded import Spline

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_a_swing_clears_its_floor_and_leaves_the_stances_alone(seed):
    random = np.random.default_rng(seed)
    planted = np.arange(120) % 60 < 30
    floor = np.where(np.isin(np.arange(120) % 60, range(40, 50)), random.uniform(0, 0.2, 120), -1)
    track = Spline(planted, np.full(120, 5.0)).above(floor)
    assert np.abs(track[planted]).max() < 1e-6
    assert (track - floor).min() == pytest.approx(0, abs=1e-3)
