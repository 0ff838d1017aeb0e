"""Where a sole can stand."""

import numpy as np
import pytest
from support.solids import flight

from surefoot.core.contacts.footholds import rest_feet, score_footholds, sound_places

TREAD = (1.3, 1.6, 0.34)  # The second one's near edge, far edge and height.


def scores(stepper, *along):
    places = np.array([[0, y, TREAD[2]] for y in along])
    return score_footholds(flight(4, 0.17, 0.3), stepper.soles[0], places, 0 * places[:, 0], 0.85)


def test_a_whole_sole_on_a_tread_is_best_and_toes_in_a_riser_are_worst(stepper):
    found = scores(stepper, 1.44, 1.32, 1.53)
    assert found.support[:2] == pytest.approx([1, 0.55], abs=0.1)
    assert found.cost[0] < found.cost[1] < found.cost[2]


@pytest.mark.parametrize("seed", range(5))
def test_a_foot_set_down_anywhere_on_a_flight_finds_one_tread(stepper, seed):
    terrain, sole = flight(6, 0.17, 0.3), stepper.soles[0]
    along = np.random.default_rng(seed).uniform(1.1, 2.4, 8)
    wanted = np.column_stack([0 * along, along, 0.17 * np.ceil((along - 1) / 0.3)])
    places = sound_places(terrain, sole, wanted, 0 * along, 0.85)
    for hold in rest_feet(terrain, sole, 0, places, 0 * along, 0.85):
        tread = round(hold.position[2] / 0.17)
        assert hold.position[2] == pytest.approx(0.17 * tread)
        assert hold.position[1] + sole.tip < 1 + 0.3 * tread and hold.support > 0.7
    assert np.abs(places - wanted)[:, 1].max() < 0.16
