"""Points all over the steep faces of a scene: what a body must keep clear of."""

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import length, unit
from .grid import spread
from .terrain import Terrain

STEEPEST = 1.05
"""Rise over run of the steepest slope that can be walked: 46 degrees."""
_FINGER = 0.05  # Leg lengths.
_BROAD = 8  # Spacings in plan across a face, past which only its part nearby is sampled.
_STRETCH = 32  # Links of a chain that share one box of the scene.


def steep(terrain: Terrain, triangles: Indices | slice) -> Mask:
    normal = terrain.normals(triangles)
    return length(normal[:, :2]) > STEEPEST * np.abs(normal[:, 2])


def wall_points(terrain: Terrain, low: Floats, high: Floats, spacing: float) -> Floats:
    """Points (n, 3) at most `spacing` apart, within the box from `low` to `high`."""
    heights = terrain.vertices[:, 2][terrain.triangles.T]
    top, bottom = heights.max(0), heights.min(0)
    faces = np.flatnonzero((top > bottom) & (top >= low[2]) & (bottom <= high[2]))
    corners = terrain.vertices[terrain.triangles[faces[steep(terrain, faces)]]]
    sides = length(corners - np.roll(corners, 1, axis=1))
    small = sides.max(1) < spacing
    points = np.concatenate(
        [corners[small].mean(1), _ruled(corners[~small], sides[~small], low, high, spacing)]
    )
    points = points[((points >= low) & (points <= high)).all(1)]
    # A dense mesh needs no more points than a plain one.
    cells = ((points - low) / (spacing / 2)).astype(np.int64)
    return points[np.unique(cells @ [2**42, 2**21, 1], return_index=True)[1]]


def wall_spans(
    terrain: Terrain, low: Floats, high: Floats, spacing: float
) -> tuple[Floats, Floats]:
    """The steep faces that meet a chain of boxes, as upright lines at most `spacing` apart.

    They rise from points (n, 3) to tops (n,). Their number follows a wall's length, not its area.
    """
    faces = terrain.boxed(low, high)
    faces = faces[steep(terrain, faces)]
    corners, down = terrain.vertices[terrain.triangles[faces]], unit(terrain.normals(faces)[:, :2])
    x, y, z = corners.T
    along, depths = x * down[:, 1] - y * down[:, 0], np.ptp(x * down[:, 0] + y * down[:, 1], axis=0)
    small = np.maximum(np.ptp(along, axis=0), depths) < spacing
    broad = np.minimum(np.ptp(along, axis=0), depths) > _BROAD * spacing
    spans = [
        (np.array([x.mean(0), y.mean(0), z.min(0)]).T[small], z.max(0)[small]),
        _fall_lines(corners[~small & ~broad], along.T[~small & ~broad], spacing),
    ]
    for some, near in terrain.part(faces[broad]).along(low, high, _STRETCH) if broad.any() else ():
        box = low[some].min(0), high[some].max(0)
        points = wall_points(terrain.part(faces[broad][near]), *box, spacing)
        spans.append((points, points[:, 2]))
    feet, tops = map(np.concatenate, zip(*spans, strict=True))
    return feet, tops


def room_under(bottoms: Floats, tops: Floats, places: Floats) -> Floats:
    """From each place up to the lowest span that ends over it: 0 within one.

    All are keys that sort by column and then by height.
    """
    order = np.argsort(tops, kind="stable")
    lowest = np.minimum.accumulate(np.append(bottoms[order], np.inf)[::-1])[::-1]
    return np.maximum(lowest.take(tops[order].searchsorted(places)) - places, 0)


def ceilings(terrain: Terrain, points: Floats, reach: float, size: float) -> Floats:
    """The height of the lowest thing within `reach` over each point (n, 3), else inf.

    A wall with no thickness counts too, if it is as near as a finger is long.
    """
    cell, lowest = _FINGER * size, np.full(len(points), np.inf)
    if not len(points):
        return lowest
    firsts = np.arange(0, len(points), _STRETCH)
    low = np.minimum.reduceat(points, firsts) - [cell, cell, 0]
    high = np.maximum.reduceat(points, firsts) + np.array([cell, cell, reach])
    near = terrain.part(terrain.boxed(low, high))
    point, height, _ = near.surfaces(points[:, :2])
    np.minimum.at(lowest, point, np.where(height > points[point, 2], height, np.inf))
    corner, (_, depth, storey) = low.min(0), high.max(0) - low.min(0)

    def keys(of: Floats, heights: Floats) -> Floats:
        column = (of[:, :2] - corner[:2]) // cell @ [depth // cell + 1, 1]
        return column * (2 * storey + cell) + (heights - corner[2]).clip(-cell / 2, storey)

    feet, tops = wall_spans(near, low, high, cell / 2)
    inside = (feet[:, 1] >= corner[1]) & (feet[:, 1] <= corner[1] + depth)
    bottoms, tops = (keys(feet, ends)[inside] for ends in (feet[:, 2], tops))
    lowest = np.minimum(
        lowest, points[:, 2] + room_under(bottoms, tops, keys(points, points[:, 2]))
    )
    return np.where(lowest < points[:, 2] + reach - 1e-6, lowest, np.inf)


def _fall_lines(corners: Floats, along: Floats, spacing: float) -> tuple[Floats, Floats]:
    """Cut each triangle from its longest side to the others. Its corners lie so far `along` it."""
    order = np.argsort(along, 1)
    marks = np.take_along_axis(along, order, 1)
    ends, widths = np.take_along_axis(corners, order[..., None], 1), np.ptp(marks, axis=1)
    counts = (widths / spacing).astype(int) + 1
    face, rank = spread(counts + 1)
    at = marks[face, 0] + rank * (widths / counts)[face]

    def on_side(first: Indices | int, second: Indices | int) -> Floats:
        share = (at - marks[face, first]) / (marks[face, second] - marks[face, first] + 1e-9)
        return ends[face, first] + share[:, None] * (ends[face, second] - ends[face, first])

    later = (at >= marks[face, 1]).astype(int)
    start = on_side(0, 2)
    run = on_side(later, later + 1) - start
    pieces = (length(run[:, :2]) / spacing).astype(int) + 1
    line, rank = spread(pieces)
    run = (run / pieces[:, None])[line]
    middles, halves = start[line] + (rank[:, None] + 0.5) * run, np.abs(run[:, 2]) / 2
    middles[:, 2] -= halves
    return middles, middles[:, 2] + 2 * halves


def _ruled(corners: Floats, sides: Floats, low: Floats, high: Floats, spacing: float) -> Floats:
    """Rule each triangle from its shortest side to its apex, and sample the lines in the box."""
    shortest = sides.argmin(1)
    base, other, apex = (corners[np.arange(len(corners)), (shortest + i) % 3] for i in (-1, 0, 1))
    across, along = ((extent / spacing).astype(int) + 1 for extent in (sides.min(1), sides.max(1)))
    face, rank = spread(across + 1)
    start = base[face] + (rank / across[face])[:, None] * (other - base)[face]
    run, count = apex[face] - start, along[face]
    shares = (np.array([low, high])[:, None] - start) / np.where(run, run, 1e-12)
    enters, leaves = shares.min(0).max(1).clip(0, 2), shares.max(0).min(1).clip(-1, 1)
    first = np.ceil(enters * count).astype(int)
    line, rank = spread(np.maximum(np.floor(leaves * count).astype(int) - first + 1, 0))
    return start[line] + ((first[line] + rank) / count[line])[:, None] * run[line]
