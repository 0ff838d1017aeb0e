"""The cheapest way through space and time, by dynamic programming.

A state is a station on the way, a lane beside it, and a delay in ticks behind the time that is due.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from operator import itemgetter

import numpy as np

from ...arrays import Floats, Indices
from .traffic import TOUCH


@dataclass(frozen=True)
class Moves:
    """What may be done on the way to each station and there, and what it costs: inf if it may not.

    The way there takes `seconds`, and may take each of `changes` ticks longer, for `slowing`
    (stations, changes). It may cross each of `swerves` lanes, the first of which is 0, for
    `swerving` times the square. `lanes` (stations, lanes) is for being there.
    `halting` lasts `shortest` ticks or more, each of which costs
    `waiting`.
    """

    tick: float
    seconds: Floats
    changes: Indices
    slowing: Floats
    swerves: Indices
    swerving: Floats
    lanes: Floats
    halting: Floats
    shortest: Indices
    waiting: Floats


@dataclass(frozen=True)
class LatticePath:
    """For each station up to the last: the lane, and the delay as one `arrives` and `leaves`."""

    lanes: Indices
    arrives: Indices
    leaves: Indices
    cost: float

    @property
    def is_clear(self) -> bool:
        return self.cost < TOUCH / 100


def cheapest(moves: Moves, crowding: Floats, start: tuple[int, int], ending: Floats) -> LatticePath:
    """From a lane and a delay at the first station. `crowding` is by state, for each second.

    `ending` (n, lanes, delays) is the cost of stopping in each state of the last n stations.
    """
    arrive = moves.seconds[:, None, None] * crowding + moves.lanes[..., None]
    waits = np.cumsum(moves.tick * crowding + moves.waiting[:, None, None], -1)
    arrive[0], leave = np.inf, np.empty_like(arrive)
    arrive[0][start] = 0
    for at, waited in enumerate(waits):
        if at:
            arrive[at] += _onward(moves, at, leave[at - 1])
        leave[at] = arrive[at]
        if moves.halting[at] < np.inf:
            least = moves.shortest[at]
            best = np.minimum.accumulate(arrive[at] - waited, 1)[:, :-least]
            halted = best + waited[:, least:] + moves.halting[at]
            np.minimum(leave[at, :, least:], halted, out=leave[at, :, least:])

    totals = arrive[-len(ending) :] + ending
    last, lane, delay = map(int, np.unravel_index(totals.argmin(), totals.shape))
    states = [(lane, delay, delay)]
    for at in range(len(crowding) - len(ending) + last - 1, -1, -1):
        lane, leaves = _came_from(moves, at + 1, leave[at], lane, delay)
        delay = leaves
        if leave[at, lane, leaves] < arrive[at, lane, leaves]:
            before = arrive[at, lane] - waits[at, lane]
            delay = int(before[: leaves - moves.shortest[at] + 1].argmin())
        states.append((lane, delay, leaves))
    lanes, arrives, leaves_ = np.array(states[::-1]).T
    return LatticePath(lanes, arrives, leaves_, float(totals.min()))


def _onward(moves: Moves, at: int, costs: Floats) -> Floats:
    swerved, swerving = costs.copy(), float(moves.swerving[at])
    for lanes in moves.swerves[1:].tolist() * (len(costs) > 1):
        to, start = _shifted(lanes)
        np.minimum(swerved[to], costs[start] + swerving * lanes**2, out=swerved[to])
    # With the delays outermost, each shift is one stretch of memory.
    swerved = np.ascontiguousarray(swerved.T)
    best = np.full_like(swerved, np.inf)
    for ticks, cost in zip(moves.changes.tolist(), moves.slowing[at].tolist(), strict=True):
        if cost < np.inf:
            to, start = _shifted(ticks)
            np.minimum(best[to], swerved[start] + cost, out=best[to])
    return best.T


def _came_from(moves: Moves, at: int, costs: Floats, lane: int, delay: int) -> tuple[int, int]:
    swerving, (lanes, delays) = float(moves.swerving[at]), costs.shape
    changes = zip(moves.changes.tolist(), moves.slowing[at].tolist(), strict=True)
    ways = (
        (costs.item(lane - by, delay - ticks) + swerving * by**2 + cost, lane - by, delay - ticks)
        for by, (ticks, cost) in product(moves.swerves.tolist(), changes)
        if 0 <= lane - by < lanes and 0 <= delay - ticks < delays
    )
    return min(ways, key=itemgetter(0))[1:]


@cache
def _shifted(by: int) -> tuple[slice, slice]:
    """Where values go, and where they come from."""
    return slice(max(by, 0), min(by, 0) or None), slice(max(-by, 0), -max(by, 0) or None)
