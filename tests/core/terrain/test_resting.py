"""A sole rests on the highest points under it."""

import numpy as np
import pytest
from scipy.optimize import linprog

from surefoot.core.terrain.resting import resting_slope

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_a_resting_plane_is_as_low_as_a_plane_can_be(seed):
    random = np.random.default_rng(seed)
    plan = random.uniform(-1, 1, (40, 2)) * [0.05, 0.13]
    heights = plan @ [0.1, -0.2] + random.uniform(0, 0.01, 40)
    slope = resting_slope(plan, heights[None], np.zeros((1, 2)), 0.4)[0]
    best = linprog([0, 0, 1], -np.column_stack([plan, np.ones(40)]), -heights, bounds=(None, None))
    assert (heights - plan @ slope).max() == pytest.approx(best.fun, abs=3e-4)
