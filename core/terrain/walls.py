"""Points all over the steep faces of a scene: what a body must keep clear of."""

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import length
from .grid import spread
from .terrain import Terrain

STEEPEST = 1.05
"""Rise over run of the steepest slope that can be walked: 46 degrees."""
_FINGER = 0.05  # Leg lengths.
_CHAIN = 20_000  # Points that share one box of the scene.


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


def ceilings(terrain: Terrain, points: Floats, reach: float, size: float) -> Floats:
    """The height of the lowest thing within `reach` over each point (n, 3), else inf.

    A wall with no thickness counts too, if it is as near as a finger is long.
    """
    cell, lowest = _FINGER * size, np.full(len(points), np.inf)
    low, high = points - np.array([cell, cell, 0]), points + np.array([cell, cell, reach])
    for some, near in terrain.along(low, high, _CHAIN):
        own, at, found = terrain.part(near), points[some], lowest[some]
        point, height, _ = own.surfaces(at[:, :2])
        np.minimum.at(found, point, np.where(height > at[point, 2], height, np.inf))
        corner, far = low[some].min(0), high[some].max(0)
        walls, storeys = wall_points(own, corner, far, cell / 2), 2 * (far - corner)[2] + cell

        def keys(of: Floats, corner: Floats = corner, storeys: float = storeys) -> Floats:
            """One number that sorts by column and then by height."""
            return (of - corner)[:, :2] // cell @ [2**12, 1] * storeys + of[:, 2] - corner[2]

        over = np.append(np.sort(keys(walls)), np.inf)
        np.minimum(found, at[:, 2] + over[over.searchsorted(keys(at))] - keys(at), out=found)
    return np.where(lowest < high[:, 2], lowest, np.inf)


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
