"""Which triangle is nearest at each sample of a grid: scan lines into a depth buffer.

Corners are (3 axes, 3 corners, triangles): the column and the row, in samples, and then the depth.
Everything is in single precision.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Indices
from ..terrain.grid import spread

_AT_ONCE = 200_000  # Scan lines, or samples. More would leave the cache, and could fill the memory.


def planes(corners: Floats, values: Floats) -> Floats:
    """The terms (3, ..., n) of a x + b y + c, which has `values` (..., 3, n) at the corners."""
    (x, y), (x1, y1), (x2, y2) = (corners[:2, at] for at in range(3))
    x1, y1, x2, y2 = x1 - x, y1 - y, x2 - x, y2 - y
    first, area = values[..., 0, :], x1 * y2 - x2 * y1
    second, third = values[..., 1, :] - first, values[..., 2, :] - first
    area[area == 0] = np.inf
    a, b = (second * y2 - third * y1) / area, (third * x1 - second * x2) / area
    return np.array([a, b, first - a * x - b * y])


def rasterise(corners: Floats, depths: Floats, near: float = -np.inf) -> Indices:
    """Lower `depths` (rows, columns) in place, by all that is beyond `near`.

    Returns the triangle that each sample now shows, or -1.
    """
    height, width = depths.shape
    flat, shown = depths.reshape(-1), np.full(depths.size, -1, np.int32)
    x, y = _top_down(corners)
    first, stop = np.ceil(y[::2]).clip(0, height).astype(np.int32)
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = np.nan_to_num((x[[2, 1, 2]] - x[[0, 0, 1]]) / (y[[2, 1, 2]] - y[[0, 0, 1]]))
    terms = np.concatenate([x[:2], y[:2], slopes, planes(corners, corners[2])])
    for face, rank in _in_batches(stop - first):
        x0, x1, y0, y1, long, upper, lower, a, b, c = terms.take(face, 1)
        row = first.take(face) + rank
        level = row.astype(np.float32)
        one = x0 + (level - y0) * long
        other = x1 + (level - y1) * np.where(level < y1, upper, lower)
        left, right = (np.ceil(end(one, other)).clip(0, width) for end in (np.minimum, np.maximum))
        starts, begins = row * width + left.astype(int), a * left + b * level + c
        for line, along in _in_batches((right - left).astype(int)):
            at = starts.take(line) + along
            depth = begins.take(line) + a.take(line) * along.astype(np.float32)
            depth[depth < near] = np.nan
            np.fmin.at(flat, at, depth)
            wins = np.flatnonzero(depth == flat.take(at))
            shown[at.take(wins)] = face.take(line.take(wins))
    return shown.reshape(depths.shape)


def _top_down(corners: Floats) -> Floats:
    """Each triangle's columns and rows, (2, 3, n), in the order of the rows."""
    ordered = corners[:2].copy()
    for one, other in ((0, 1), (1, 2), (0, 1)):
        upper, lower = ordered[:, one], ordered[:, other]
        ordered[:, [one, other]] = np.where(
            upper[1] > lower[1], [lower, upper], [upper, lower]
        ).swapaxes(0, 1)
    return ordered


def _in_batches(counts: Indices) -> Iterator[tuple[Indices, Indices]]:
    """`spread`, some groups at a time."""
    totals = np.cumsum(counts)
    cuts = totals.searchsorted(np.arange(_AT_ONCE, totals.max(initial=0), _AT_ONCE))
    for first, stop in zip([0, *cuts], [*cuts, len(counts)], strict=True):
        group, rank = spread(counts[first:stop])
        yield first + group, rank
