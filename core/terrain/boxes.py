"""Which of many boxes a chain of boxes meets. The chain is halved, so the cost follows the hits."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Indices


def meetings(
    bounds: Floats, low: Floats, high: Floats, links: int
) -> Iterator[tuple[slice, Indices]]:
    """Stretches of up to `links` of the chain, each with the boxes that meet its own bounds.

    `bounds` is (6, n): the least X, Y and Z, then the greatest. `low` and `high` are (m, 3), and
    neighbours in them should be near in space. Stretches that meet nothing are left out.
    """
    pending = [(0, len(low), bounds, np.arange(bounds.shape[1]))] if len(low) else []
    while pending:
        first, stop, near, boxes = pending.pop()
        least, most = low[first:stop].min(0), high[first:stop].max(0)
        meets = np.ones(len(boxes), bool)
        for axis in range(3):
            meets &= (near[axis] <= most[axis]) & (near[axis + 3] >= least[axis])
        if not meets.all():
            near, boxes = near[:, meets], boxes[meets]
        if len(boxes) and stop - first <= links:
            yield slice(first, stop), boxes
        elif len(boxes):
            middle = (first + stop) // 2
            pending += [(middle, stop, near, boxes), (first, middle, near, boxes)]
