"""The straight line is taken only where a search would find nothing better."""

import numpy as np
import pytest
from support.solids import solids

from surefoot.core.planning.crowd.wayfinding import Wayfinder
from surefoot.core.planning.navigation import find_way
from surefoot.core.request import Stop

STEPS = [((-9, 2 + 0.3 * n, 0), (9, 9, 0.15 * (n + 1))) for n in range(3)]


@pytest.mark.parametrize(
    ("boxes", "goal", "is_open"),
    [
        ([], (2, 6, 0), True),
        (STEPS, (0.2, 6, 0.45), True),
        (STEPS, (6, 6, 0.45), False),
        ([((-0.3, 3, 0), (0.3, 3.5, 0.15))], (0, 6, 0), False),
        ([((0.3, 3, 0), (0.32, 3.02, 2.5))], (0, 6, 0), False),
        ([((-2, 3, 1.6), (2, 3.1, 1.9))], (0, 6, 0), False),
    ],
)
def test_only_an_open_line_is_not_searched(stepper, boxes, goal, is_open):
    given = solids(*boxes), np.zeros(3), Stop("Goal", np.array(goal, float)), stepper.bulk
    line, searched = Wayfinder()(*given), find_way(*given)
    assert np.array_equal(line, searched) != is_open
    assert line[-1] == pytest.approx(searched[-1], abs=0.01)
