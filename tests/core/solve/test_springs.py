"""The banded active-set solver finds what a general minimiser does."""

import numpy as np
import pytest
from scipy.optimize import minimize

from surefoot.core.solve import springs


@pytest.mark.parametrize("seed", range(4))
def test_it_opens_the_gaps_at_the_least_cost(seed, monkeypatch):
    monkeypatch.setattr(springs, "_ACTIVE_SETS", 30)
    random, shape = np.random.default_rng(seed), (9, 4)
    times, lags = np.cumsum(random.uniform(0.1, 0.3, 9)), random.uniform(0.1, 0.3, 4)
    look, lack = np.sort(random.integers(0, 9, 12)), random.normal(1, 2, 12)
    slopes, now = random.normal(0, 2, (12, 4)) * [1, 1, 0, 1], np.zeros(shape)
    least, most = np.array([-9, 0, -9, -9]), np.array([9, 9, 9, 0.1])

    def cost(flat):
        x = flat.reshape(shape)
        speed = np.diff(x, axis=0) / np.diff(times)[:, None]
        change = np.diff(speed, axis=0) / (times[2:] - times[:-2])[:, None] * 2
        terms = [
            (1 + springs._DAMPING) ** 0.5 * x,
            2**0.5 * lags * speed,
            lags**2 * change,
            (lack - (slopes * x[look]).sum(1)).clip(0),
            springs._WALL**0.5 * (x - x.clip(least, most)),
        ]
        return sum((each**2).sum() for each in terms)

    found = springs.Springs(times, lags, least, most).cheapest(look, slopes, lack, now)
    assert cost(found) < 0.95 * cost(now)
    assert cost(found) <= minimize(cost, found.ravel(), method="Powell").fun + 1e-6
