"""Choose each step with only the next few in sight, as people do.

The cheapest way over a whole route spreads every adjustment over all its steps. Then moving the
last flight would change the first step.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Indices

_SIGHT = 4.0  # Steps. Walkers fit their stride to a staircase over the last three or four.
_MOST_STEPS = 7  # Within that sight, however short they get.
_NOTHING = 0.003  # The cost of a step that is as long as is wanted, to the nearest station.

Hold = tuple[int, int]
"""The side and the station of a foothold."""
Way = list[Hold]


def steps_in_sight(
    starts: Floats, costs: list[Floats], closing: Floats, wanted: Floats
) -> Way | None:
    """None if that leads to a dead end.

    `starts` and `closing` (2, stations) cost the first and the last foothold, and `costs` each
    side's steps, by station and length. A step is `wanted` to be so many stations long.
    """
    progress, ends = np.cumsum(1 / wanted), np.flatnonzero(np.isfinite(closing).any(0))
    openings = np.flatnonzero(np.isfinite(starts).any(0))
    if not (len(ends) and len(openings)):
        return None
    first, here, sequence = int(openings[0]), int(openings[-1]), Way()
    bonus = np.cumsum(np.append(0, sum(np.minimum(cost.min(1), 0) for cost in costs)))
    at_ease = cache(partial(_at_ease, costs))
    while True:
        near, far = progress.searchsorted(progress[here] + [_SIGHT - 1, _SIGHT])
        is_last = far >= ends[0]
        seen = slice(first, len(wanted) if is_last else far + 1)
        pins = bonus[seen.stop] - bonus[seen.start]  # They pay to be stood on.
        if sequence and not (is_last or pins) and _is_open(at_ease, sequence[-1], near):
            sequence.append(at_ease(sequence[-1]) or sequence[-1])
            first = here = sequence[-1][1]
            continue
        onward = np.where(np.arange(seen.start, seen.stop) >= near, 0, np.inf)
        finish = closing[:, seen] if is_last else np.array([onward, onward])
        if sequence:
            openers = {sequence[-1][0]: np.append(0, np.full(len(onward) - 1, np.inf))}
        else:
            openers = dict(enumerate(starts[:, seen]))
        within = [cost[seen] for cost in costs]
        total, way = min(_best_way(*opener, within, finish, pins) for opener in openers.items())
        if not np.isfinite(total):
            return None
        way = [(side, first + station) for side, station in way]
        sequence[-1:] = way if is_last else way[:2]
        if is_last:
            return sequence
        first = here = sequence[-1][1]


def _at_ease(costs: list[Floats], hold: Hold) -> Hold | None:
    """The foothold after this one, if there is one that costs next to nothing."""
    side, station = 1 - hold[0], hold[1]
    onward = costs[side][station:].diagonal()
    stride = int(onward.argmin())
    return (side, station + stride) if onward[stride] < _NOTHING else None


def _is_open(at_ease: Callable[[Hold], Hold | None], hold: Hold | None, near: int) -> bool:
    """Whether such steps go as far as a station. Then no search could find better ones."""
    while hold and hold[1] < near:
        hold = at_ease(hold)
    return bool(hold)


def _best_way(
    side: int, best: Floats, costs: list[Floats], finish: Floats, bonus: float
) -> tuple[float, Way]:
    """The cheapest, of at least one step, from a foothold of this `side` that costs `best`.

    No steps together cost less than `bonus`.
    """
    reach, lengths = max(cost.shape[1] for cost in costs), list[Indices]()
    padded = np.full(reach - 1 + len(best), np.inf)
    behind = sliding_window_view(padded, reach)[:, ::-1]
    found = np.inf, 0, side, 0
    for count in range(1, _MOST_STEPS + 1):
        side, padded[reach - 1 :] = 1 - side, best
        if not len(held := np.flatnonzero(best < np.inf)):
            break
        rows = slice(held[0], held[-1] + reach)
        totals = costs[side][rows] + behind[rows, : costs[side].shape[1]]
        best = np.full(len(best), np.inf)
        lengths.append(np.zeros(len(best), int))
        lengths[-1][rows] = strides = totals.argmin(1)
        best[rows] = totals[np.arange(len(totals)), strides]
        end = int((best + finish[side]).argmin())
        found = min(found, (best[end] + finish[side, end], count, side, end))
        if best.min() + bonus >= found[0]:
            break
    total, count, side, station = found
    way = [(side, station)]
    for back in lengths[:count][::-1]:
        way.append((1 - way[-1][0], way[-1][1] - int(back[way[-1][1]])))
    return float(total), way[::-1]
