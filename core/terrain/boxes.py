"""Which of many boxes a chain of boxes meets. The chain is halved, so the cost follows the hits.

`bounds` is (6, n): the least X, Y and Z, then the greatest. `low` and `high` are (m, 3), and
neighbours in them should be near in space.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Indices


def meetings(
    bounds: Floats, low: Floats, high: Floats, links: int, pairs: int = 0
) -> Iterator[tuple[slice, Indices]]:
    """Stretches of the chain, each with the boxes that meet its own bounds, if any do.

    A stretch has up to `links` links, or more while they make only so many `pairs` with its boxes.
    """
    pending = [(0, len(low), bounds, np.arange(bounds.shape[1]))] if len(low) else []
    while pending:
        first, stop, near, boxes = pending.pop()
        least, most = low[first:stop].min(0), high[first:stop].max(0)
        meets = (near[:3] <= most[:, None]).all(0) & (near[3:] >= least[:, None]).all(0)
        if not meets.all():
            near, boxes = near[:, meets], boxes[meets]
        if len(boxes) and stop - first <= max(links, pairs // len(boxes)):
            yield slice(first, stop), boxes
        elif len(boxes):
            middle = (first + stop) // 2
            pending += [(middle, stop, near, boxes), (first, middle, near, boxes)]


def overlaps(bounds: Floats, low: Floats, high: Floats) -> tuple[Indices, Indices]:
    """Every box and link that overlap, sorted by box."""
    bounds, lows, highs = bounds[..., None], low.T.copy(), high.T.copy()
    meets = bounds[0] <= highs[0]
    for axis in range(3):
        meets &= bounds[axis + 3] >= lows[axis]
    for axis in (1, 2):
        meets &= bounds[axis] <= highs[axis]
    return np.divmod(np.flatnonzero(meets), len(low))
