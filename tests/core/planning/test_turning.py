"""Steps on the spot."""

from itertools import pairwise

import numpy as np
import pytest
from support.solids import solids

from surefoot.core.planning.turning import stand_at, step_onto, turn_to_leave


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("way", [1, -1])
def test_an_about_turn_takes_at_most_three_steps(stepper, side, way):
    last = stand_at(stepper, solids(), np.zeros(3), 0.0)[side]
    steps = turn_to_leave(stepper, solids(), last, way * 3.1)
    assert 2 <= len(steps) <= 3 and way * steps[-1].facing > 2


@pytest.mark.parametrize("seed", range(20))
def test_steps_onto_a_mark_alternate_and_neither_tread_nor_straddle(stepper, seed):
    random, floor = np.random.default_rng(seed), solids()
    last = stand_at(stepper, floor, np.zeros(3), 0.0)[seed % 2]
    stance = stand_at(
        stepper, floor, np.append(random.uniform(-0.3, 0.3, 2), 0), random.uniform(-3, 3)
    )
    steps = step_onto(stepper, floor, last, stance)
    assert all((each.position == stance[each.side].position).all() for each in steps[-2:])
    for one, other in pairwise([last, *steps]):
        assert one.side != other.side
        assert 0.11 < np.linalg.norm(one.position - other.position) < 0.45
