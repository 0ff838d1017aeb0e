"""How far convex patches are from triangles, and from each other. No normal's sign is used."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..motion.clip import Clip
from ..motion.rotations import dot, unit
from ..terrain.terrain import Terrain
from .flesh import Flesh

_REFINEMENTS = 3  # Each halves the way from a patch's centre to its nearest point.


class Gaps(NamedTuple):
    """A plane with this `normal` leaves `width` between two things, or less than 0 if they overlap.

    The normal faces the first, whose point `nearest` is the one that must move.
    """

    width: Floats
    normal: Floats
    nearest: Floats


def patch_gaps(
    flesh: Flesh, clip: Clip, terrain: Terrain, reach: Floats, shifts: Floats | None = None
) -> tuple[Indices, Indices, Gaps, Indices]:
    """Each frame, patch, gap and triangle, within `reach` (frames, patches) of the patch's centre.

    The patches may first be moved by `shifts` (frames, patches, 3).
    """
    shifts = np.zeros((*reach.shape, 3)) if shifts is None else shifts
    centres = (flesh.centres(clip) + shifts).swapaxes(0, 1).reshape(-1, 3)
    sphere, triangle, away = terrain.within(centres, reach.T.ravel())
    # Of the triangles that lie one way from a patch, only the nearest can matter.
    ways = np.rint(1.4 * unit(centres[sphere] - terrain.nearest(centres[sphere], triangle)))
    order = np.argsort(away)
    first = order[np.unique((27 * sphere + ways @ [9, 3, 1])[order], return_index=True)[1]]
    patch, frame = np.divmod(sphere[first], len(clip))
    points = flesh.points(clip, frame, patch) + shifts[frame, patch, None]
    gaps = _gaps_to_triangles(points, centres[sphere[first]], terrain, triangle[first])
    return frame, patch, gaps, triangle[first]


def _gaps_to_triangles(
    points: Floats, centres: Floats, terrain: Terrain, triangles: Indices
) -> Gaps:
    """From each patch (n, points, 3) to its triangle, on the side that its centre is on."""
    best, inner = Gaps(np.full(len(points), -np.inf), 0 * centres, 0 * centres), centres
    side = centres - terrain.nearest(centres, triangles)
    for _ in range(_REFINEMENTS):
        facing = terrain.nearest(inner, triangles)
        normal = unit(inner - facing)
        nearest = _furthest_back(points, normal)
        width = dot(nearest - facing, normal)
        better = (width > best.width) & (dot(normal, side) >= 0)
        for kept, found in zip(best, (width, normal, nearest), strict=True):
            kept[better] = found[better]
        inner = (inner + nearest) / 2
    return best


def gaps_between(points: Floats, others: Floats, normal: Floats) -> Gaps:
    """Between two patches (n, points, 3), along a `normal` that faces the first."""
    nearest = _furthest_back(points, normal)
    return Gaps(dot(nearest - _furthest_back(others, -normal), normal), normal, nearest)


def _furthest_back(points: Floats, normal: Floats) -> Floats:
    return points[np.arange(len(points)), (points @ normal[..., None])[..., 0].argmin(1)]
