"""Which triangles may lie over or under a point: a hash grid in plan, with cells of many sizes."""

import numpy as np

from ..arrays import Floats, Indices

_FINEST = 0.01  # m
_GROWTH = 4
_ENTRIES = 60_000  # Cells to spend in all; small scenes get tight cells, dense ones a fast build.
_AXIS_BITS = 28


def spread(counts: Indices) -> tuple[Indices, Indices]:
    """For groups of the given sizes, each member's group and its rank in that group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


class PlanGrid:
    """Boxes in plan, `low` and `high` (n, 2), each filed in the finest cells that suit its size."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self._origin = low.min(0) if len(low) else np.zeros(2)
        low, high = low - self._origin, high - self._origin
        allowance = np.clip(_ENTRIES / max(len(low), 1), 2, 400)
        width, depth = (high - low).T
        cell = np.maximum(np.sqrt(width * depth / allowance), (width + depth) / (2 * allowance))
        levels = np.ceil(np.log(np.maximum(cell / _FINEST, 1)) / np.log(_GROWTH)).astype(np.int64)
        self._levels = np.flatnonzero(np.bincount(levels))

        first, last = self._cells(low, levels), self._cells(high, levels)
        spans = last - first + 1
        box, rank = spread(spans[:, 0] * spans[:, 1])
        row, column = np.divmod(rank, spans[box, 1])
        keys = self._key(levels[box], first[box, 0] + row, first[box, 1] + column)
        order = np.argsort(keys)
        keys, self._boxes = keys[order], box[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        # A last key past all others spares each look-up a bounds check.
        self._keys = np.append(keys[starts], np.iinfo(np.int64).max)
        self._starts = np.append(starts, [len(keys), len(keys)])

    def candidates(self, points: Floats) -> tuple[Indices, Indices]:
        """Pairs of a point (n, 2) and a box that may hold it, sorted by point."""
        cells = self._cells((points - self._origin)[:, None], self._levels)
        keys = self._key(self._levels, cells[..., 0], cells[..., 1]).ravel()
        slot = np.searchsorted(self._keys, keys)
        start = self._starts[slot]
        query, rank = spread((self._starts[slot + 1] - start) * (self._keys[slot] == keys))
        return query // max(len(self._levels), 1), self._boxes[start[query] + rank]

    @staticmethod
    def _cells(points: Floats, levels: Indices) -> Indices:
        cells = points / (_FINEST * float(_GROWTH) ** levels)[..., None]
        return np.clip(cells, 0, 2**_AXIS_BITS - 1).astype(np.int64)

    @staticmethod
    def _key(levels: Indices, row: Indices, column: Indices) -> Indices:
        return (levels << 2 * _AXIS_BITS) | (row << _AXIS_BITS) | column
