"""The fitted curves are what the studies measured."""

import numpy as np
import pytest

from surefoot.core.gait.variants import curves_of


@pytest.mark.parametrize(
    ("activity", "landing", "peak", "when"),
    [("stair_ascent", (60, 75), (86, 102), 0.85), ("stair_descent", (12, 20), (87, 105), 0.67)],
)
def test_the_knee_on_stairs(activity, landing, peak, when):
    phase = np.arange(100) / 100
    knee = np.degrees(curves_of(activity).at(phase)[1])
    assert landing[0] < knee[0] < landing[1] and peak[0] < knee.max() < peak[1]
    assert phase[knee.argmax()] == pytest.approx(when, abs=0.03)
