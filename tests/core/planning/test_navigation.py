"""Ways that are long, far from the straight line, or closed."""

import tracemalloc

import numpy as np
import pytest
from support.solids import solids

from surefoot import SurefootError
from surefoot.core.motion.signals import arc_length
from surefoot.core.planning.navigation import find_way
from surefoot.core.request import Stop

START = np.zeros(3)


def way(stepper, goal, *boxes):
    return find_way(solids(*boxes), START, Stop("Goal", np.array(goal, float)), stepper.bulk)


def crossing(line, y):
    return line[np.abs(line[:, 1] - y).argmin(), 0]


def test_a_kilometre_of_open_ground_is_crossed_in_a_straight_line(stepper):
    tracemalloc.start()
    line = way(stepper, (300, 900, 0), ((-1000, -1000, -1), (1000, 1000, 0)))
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    assert line[-1] == pytest.approx([300, 900, 0])
    assert np.abs(line[:, 0] - line[:, 1] / 3).max() < 0.1
    assert megabytes < 600


@pytest.mark.parametrize("width", [0.55, 0.9])
@pytest.mark.parametrize("door", [6.03, 14.11])
def test_a_door_far_to_the_side_is_found(stepper, door, width):
    walls = ((-20, 3, 0), (door, 3.2, 3)), ((door + width, 3, 0), (20, 3.2, 3))
    assert crossing(way(stepper, (0, 6, 0), *walls), 3.1) == pytest.approx(
        door + width / 2, abs=0.1
    )


def test_a_fence_that_a_coarse_map_sees_through_is_gone_round(stepper):
    pales = [((x, 3, 0), (x + 0.04, 3.04, 1.5)) for x in np.arange(-20, 9, 0.16)]
    line = way(stepper, (0, 6, 0), *pales)
    assert crossing(line, 3) > 9
    assert arc_length(line)[-1] < 23


def test_the_storey_above_is_reached_by_distant_stairs(stepper):
    treads = [((12, 0.3 * n, 0), (13.2, 5, 0.175 * (n + 1))) for n in range(16)]
    line = way(stepper, (0, 8, 2.8), *treads, ((-5, 5, 2.6), (14, 12, 2.8)))
    assert line[-1] == pytest.approx([0, 8, 2.8])
    on_flight = (line[:, 2] > 0.6) & (line[:, 2] < 2.7)
    assert line[on_flight, 0] == pytest.approx(12.6, abs=0.35)


def test_a_goal_in_a_closed_hall_is_refused_with_the_wall(stepper):
    sides = [((x, 3, 0), (x + 0.2, 15, 3)) for x in (-8, 8)]
    ends = [((-8, y, 0), (8.2, y + 0.2, 3)) for y in (3, 15)]
    with pytest.raises(SurefootError, match=r"blocked at .* stands across the way"):
        way(stepper, (0, 6, 0), *sides, *ends)
