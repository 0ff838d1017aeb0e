"""From the cost of every possible step to one sequence of them."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError, place
from ..motion.character import LEFT
from ..motion.signals import spells, widened
from .horizon import Hold, Way, steps_in_sight
from .route import Route

_TRAP = 15.0  # A cost that is worth changing earlier steps to avoid: a poor hold, or a lunge.
_MAKING_ROOM = 4  # Steps before an edited footprint, and after it, that give way to it.
_FELT = 0.5  # A change in cost from which a foothold is touched by an edit.
_FORCED = 1.5  # A cost: that of two steps that are a sixth too long.


class Costs(NamedTuple):
    """`starts` and `closing` (2, stations) cost the first and the last foothold, and `steps` each
    side's steps, by station and length. A pin's own is far below zero."""

    starts: Floats
    steps: list[Floats]
    closing: Floats

    def each(self, sequence: Way) -> list[float]:
        return [self.steps[side][to, to - start] for (_, start), (side, to) in pairwise(sequence)]

    def total(self, sequence: Way) -> float:
        return self.starts[sequence[0]] + sum(self.each(sequence)) + self.closing[sequence[-1]]


def best_sequence(route: Route, wanted: Floats | None, costs: Costs) -> Way:
    """Step by step, if they are `wanted` to be so many stations long, and else all at once."""
    sequence = None if wanted is None else steps_in_sight(*costs, wanted)
    if sequence and max(costs.each(sequence)) <= _TRAP:
        return sequence
    # Only a look at the whole route shows whether that could have been avoided.
    best = _cheapest(route, *costs)
    is_kept = sequence and sum(costs.each(sequence)) - sum(costs.each(best)) <= _TRAP
    return sequence if sequence and is_kept else best


def with_edits(route: Route, plain: Costs, edited: Costs, choose: Callable[[Costs], Way]) -> Way:
    """Only the few steps round an edit make room for it, unless that would force them."""
    with suppress(SurefootError):  # The edits may be what makes a way possible.
        after, edits = _rejoined(route, choose(plain), plain, edited)
        free = choose(edited)
        is_as_good = edited.total(after) < edited.total(free) + _FORCED * max(edits, 1)
        return after if is_as_good else free
    return choose(edited)


def _rejoined(route: Route, before: Way, plain: Costs, edited: Costs) -> tuple[Way, int]:
    """With the steps round each group of edits chosen anew, and how many groups there are."""
    stations = np.array([station for _, station in before])
    with np.errstate(invalid="ignore"):
        touched = np.append(
            False, np.abs(np.subtract(edited.each(before), plain.each(before))) > _FELT
        )
    touched[0] = abs(edited.starts[before[0]] - plain.starts[before[0]]) > _FELT
    pins = np.flatnonzero(np.min([steps.min(1) for steps in edited.steps], 0) < 0)
    pins = np.append(pins, np.flatnonzero(edited.starts.min(0) < 0))
    touched[np.abs(stations - pins[:, None]).argmin(1)] = True
    after, groups = list(before), spells(widened(touched, _MAKING_ROOM))
    for first, stop in groups[::-1].tolist():
        is_first, is_last = first == 0, stop == len(before)
        seen = slice(
            0 if is_first else stations[first], None if is_last else stations[stop - 1] + 1
        )
        starts = edited.starts if is_first else _only(before[first], edited)
        closing = edited.closing if is_last else _only(before[stop - 1], edited)
        steps = [each[seen] for each in edited.steps]
        own = _cheapest(route, starts[:, seen], steps, closing[:, seen])
        after[first:stop] = [(side, int(seen.start + station)) for side, station in own]
    return after, len(groups)


def _only(hold: Hold, like: Costs) -> Floats:
    costs = np.full(like.starts.shape, np.inf)
    costs[hold] = 0
    return costs


def _cheapest(route: Route, starts: Floats, costs: list[Floats], closing: Floats) -> Way:
    """The sides and stations of the cheapest sequence that has at least one step."""
    count, reach = starts.shape[1], max(cost.shape[1] for cost in costs)
    best = np.full((2, reach + count), np.inf)
    best[:, reach:] = starts
    arrived, back = np.full((2, count), np.inf), np.zeros((2, count), int)
    # No step is shorter than this many stations, so that many can be settled at once.
    block = max(int(np.isfinite(costs[LEFT]).any(0).argmax()), 1)
    for first in range(0, count, block):
        to = np.arange(first, min(first + block, count))
        for side, cost in enumerate(costs):
            totals = cost[to] + best[1 - side, reach + to[:, None] - np.arange(cost.shape[1])]
            back[side, to], arrived[side, to] = totals.argmin(1), totals.min(1)
        best[:, reach + to] = np.minimum(starts[:, to], arrived[:, to])

    side, station = map(int, np.unravel_index((arrived + closing).argmin(), arrived.shape))
    if not np.isfinite(arrived + closing).any():
        where = route.points[np.flatnonzero(np.isfinite(best[:, reach:]).any(0)).max(initial=0)]
        raise SurefootError(
            f"There is nowhere to put a foot after {place(where)}: the ground is too narrow, too "
            "steep or too broken for this character. Move the path, or scale the scene."
        )
    sequence = [(side, station)]
    while len(sequence) < 2 or arrived[side, station] < starts[side, station]:
        side, station = 1 - side, station - int(back[side, station])
        sequence.append((side, station))
    return sequence[::-1]
