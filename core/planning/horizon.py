"""Choose each step with only the next few in sight, as people do.

The cheapest way over a whole route spreads every adjustment over all its steps. Then moving the
last flight would change the first step.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Indices

_SIGHT = 4.0  # Steps. Walkers fit their stride to a staircase over the last three or four.
_MOST_STEPS = 7  # Within that sight, however short they get.

Way = list[tuple[int, int]]
"""The side and the station of each foothold."""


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
    while True:
        near, far = progress.searchsorted(progress[here] + [_SIGHT - 1, _SIGHT])
        is_last = far >= ends[0]
        seen = slice(first, len(wanted) if is_last else far + 1)
        onward = np.where(np.arange(seen.start, seen.stop) >= near, 0, np.inf)
        finish = closing[:, seen] if is_last else np.array([onward, onward])
        if sequence:
            openers = {sequence[-1][0]: np.append(0, np.full(len(onward) - 1, np.inf))}
        else:
            openers = dict(enumerate(starts[:, seen]))
        within = [cost[seen] for cost in costs]
        total, way = min(_best_way(*opener, within, finish) for opener in openers.items())
        if not np.isfinite(total):
            return None
        way = [(side, first + station) for side, station in way]
        sequence[-1:] = way if is_last else way[:2]
        if is_last:
            return sequence
        first = here = sequence[-1][1]


def _best_way(side: int, best: Floats, costs: list[Floats], finish: Floats) -> tuple[float, Way]:
    """The cheapest, of at least one step, from a foothold of this `side` that costs `best`."""
    stations, lengths = np.arange(len(best)), list[Indices]()
    bonus = sum(np.minimum(cost.min(1), 0).sum() for cost in costs)  # Pins pay to be stood on.
    found = np.inf, 0, side, 0
    for count in range(1, _MOST_STEPS + 1):
        side, reach = 1 - side, costs[1 - side].shape[1]
        behind = sliding_window_view(np.append(np.full(reach - 1, np.inf), best), reach)
        totals = costs[side] + behind[:, ::-1]
        lengths.append(totals.argmin(1))
        best = totals[stations, lengths[-1]]
        end = int((best + finish[side]).argmin())
        found = min(found, (best[end] + finish[side, end], count, side, end))
        if best.min() + bonus >= found[0]:
            break
    total, count, side, station = found
    way = [(side, station)]
    for back in lengths[:count][::-1]:
        way.append((1 - way[-1][0], way[-1][1] - int(back[way[-1][1]])))
    return float(total), way[::-1]
