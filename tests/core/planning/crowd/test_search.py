"""The search through lanes and delays, against a general one."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from surefoot.core.planning.crowd.search import Moves, cheapest


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_the_cheapest_way_and_returns_that_way(seed):
    random, shape = np.random.default_rng(seed), (6, 4, 7)
    stations, lanes, delays = shape
    crowding, ending = random.exponential(3, shape), random.random((2, lanes, delays))
    moves = Moves(
        tick=0.1,
        seconds=random.random(stations),
        changes=np.arange(-1, 3),
        slowing=np.where(random.random((stations, 4)) < [0.5, 0, 0.3, 0.3], np.inf, [1, 0, 1, 2]),
        swerves=np.array([0, -1, 1, -2, 2]),
        swerving=random.random(stations),
        lanes=random.random((stations, lanes)),
        halting=np.where(random.random(stations) < 0.3, np.inf, 0.1),
        shortest=random.integers(1, 3, stations),
        waiting=random.random(stations) / 10,
    )
    # From arriving in each state to leaving from it, and on to the next arrival.
    costs = np.full((2, *shape, 2, *shape), np.inf)
    for at, lane, delay in np.ndindex(shape):
        costs[0, at, lane, delay, 1, at, lane, delay] = 0
        for later in range(delay + moves.shortest[at], delays):
            spent = moves.tick * crowding[at, lane, delay + 1 : later + 1] + moves.waiting[at]
            costs[0, at, lane, delay, 1, at, lane, later] = moves.halting[at] + spent.sum()
        for other, (column, change) in product(range(lanes), enumerate(moves.changes)):
            if at and abs(other - lane) <= 2 and 0 <= delay - change < delays:
                costs[1, at - 1, other, delay - change, 0, at, lane, delay] = (
                    moves.swerving[at] * (other - lane) ** 2
                    + moves.slowing[at, column]
                    + moves.lanes[at, lane]
                    + moves.seconds[at] * crowding[at, lane, delay]
                )
    graph = csgraph_from_dense(costs.reshape(2 * crowding.size, -1), null_value=np.inf)
    best = dijkstra(graph, indices=delays + 1).reshape(2, *shape)[0, -2:] + ending

    found = cheapest(moves, crowding, (1, 1), ending)
    assert found.cost == pytest.approx(best.min())
    states = [
        (leaves, at, lane, delay)
        for at, (lane, *both) in enumerate(
            zip(found.lanes, found.arrives, found.leaves, strict=True)
        )
        for leaves, delay in enumerate(both)
    ]
    taken = sum(costs[(*a, *b)] for a, b in pairwise(states))
    assert taken + ending[states[-1][1] - stations, *states[-1][2:]] == pytest.approx(found.cost)
