"""Which faces may lie over or under a point: a hash grid in plan, with cells of many sizes."""

import numpy as np

from ..arrays import Floats, Indices
from ..motion.rotations import forward_of

_FINEST = 0.01  # m
_GROWTH_BITS = 2  # Each level's cells are four times as wide as the last one's.
_ENTRIES = 8_000  # Cells to spend in all; small scenes get tight cells, dense ones a fast build.
_FEW_CELLS = 8  # A face whose bounds cover more is tested against each.
_AXIS_BITS = 28  # Two of these, and the level, fit one integer.


def spread(counts: Indices) -> tuple[Indices, Indices]:
    """For groups of the given sizes, each member's group and its rank in that group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts).take(group)


class PlanGrid:
    """Faces in plan, each filed in the finest cells that suit its size.

    `low` and `high` (2, n) are their bounds. `edges` (3, sides, n) are the terms a, b and c of
    each one's sides, with a x + b y + c positive inside.
    """

    def __init__(self, low: Floats, high: Floats, edges: Floats) -> None:
        self._origin = low.min(1, keepdims=True) if low.size else np.zeros((2, 1))
        allowance = np.clip(_ENTRIES / max(low.shape[1], 1), 2, 400)
        width, depth = high - low
        cell = np.maximum(np.sqrt(width * depth / allowance), (width + depth) / (2 * allowance))
        levels = np.ceil(np.log2(np.maximum(cell / _FINEST, 1)) / _GROWTH_BITS).astype(np.int64)
        shifts = _GROWTH_BITS * levels
        self._shifts = np.flatnonzero(np.bincount(shifts))[:, None]

        first = self._cells(low) >> shifts
        spans = (self._cells(high) >> shifts) - first + 1
        face, rank = spread(spans[0] * spans[1])
        cells, shift = first[:, face] + np.divmod(rank, spans[1, face]), shifts[face]
        # Half of a triangle's bounds is empty: leave a large one out of the cells that it misses.
        large = np.flatnonzero((spans[0] * spans[1] > _FEW_CELLS)[face])
        half, (a, b, c) = _FINEST * 2.0 ** (shift[large] - 1), edges[..., face[large]]
        x, y = self._origin + (2 * cells[:, large] + 1) * half
        missed = large[(a * x + b * y + c + (np.abs(a) + np.abs(b)) * half).min(0) < 0]
        keys, face = (np.delete(each, missed) for each in (_key(shift, *cells), face))

        order = np.argsort(keys)
        keys, self._faces = keys[order], face[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        # A last key past all others spares each look-up a bounds check.
        self._keys = np.append(keys[starts], np.iinfo(np.int64).max)
        self._starts = np.append(starts, len(keys))
        self._counts = np.diff(self._starts, append=len(keys))

    def candidates(self, points: Floats) -> tuple[Indices, Indices]:
        """Pairs of a point (2, n) and a face that may hold it, sorted by point."""
        row, column = self._cells(points)
        keys = _key(self._shifts, row >> self._shifts, column >> self._shifts)
        slots = self._keys.searchsorted(keys)
        counts = self._counts.take(slots) * (self._keys.take(slots) == keys)
        query, rank = spread(counts.T.ravel())
        first = self._starts.take(slots.T.ravel().take(query))
        return query // max(len(self._shifts), 1), self._faces.take(first + rank)

    def _cells(self, points: Floats) -> Indices:
        cells = (points - self._origin) / _FINEST
        return np.minimum(np.maximum(cells, 0), 2**_AXIS_BITS - 1).astype(np.int64)


def _key(shift: Indices, row: Indices, column: Indices) -> Indices:
    return (shift << 2 * _AXIS_BITS) | (row << _AXIS_BITS) | column


def rings(counts: tuple[int, ...], radius: float) -> Floats:
    """Points (n, 3) on evenly spaced circles. One point on the first puts it in the middle."""
    radii = radius * np.linspace(0 if counts[0] == 1 else 1 / len(counts), 1, len(counts))
    circles = [forward_of(2 * np.pi * np.arange(count) / count) for count in counts]
    return np.vstack([r * circle for r, circle in zip(radii, circles, strict=True)])
