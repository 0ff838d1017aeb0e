"""The faces that a plumb line can meet, and their heights over points in plan."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import cross, length
from .boxes import meetings, overlaps
from .grid import PlanGrid

LINKS = 48  # Clusters in a stretch whose faces are looked up together.
PAIRS = 60_000  # Of a point and a face, tested at once: they stay in the cache.
"""Boxes of a chain, and pairs of box and triangle, that are tried against each other at once."""

_SEAM = 2e-4  # m. Triangles are this much larger than drawn, so that no probe slips between two.
_UPRIGHT = 0.02  # Cosine of the slope past which a face is a wall, and probes from above miss it.
_BATCH = 4096  # Probes at a time: small enough to stay in the processor's cache.
_MANY_NEAR = 300  # Faces along a stretch, past which it is quicker to probe each point.
_MANY_UNDER = 14  # The same, under one cluster.


class Faces:
    """`corners` is (3 axes, 3 corners, triangles). `triangles` gives each face's place in it."""

    def __init__(self, corners: Floats, bounds: Floats) -> None:
        normal = cross(*((corners[:, i] - corners[:, 0]).T for i in (1, 2)))
        self.triangles = np.flatnonzero(np.abs(normal[:, 2]) > _UPRIGHT * length(normal))
        (x, y, z), normal = corners.take(self.triangles, 2), normal.T.take(self.triangles, 1)
        inward = np.array([y - np.roll(y, -1, 0), np.roll(x, -1, 0) - x])
        inward *= np.sign(normal[2]) / np.sqrt((inward * inward).sum(0))
        slope = -normal[:2] / normal[2]
        # The terms of a x + b y + c, (3, 4, faces): three sides, positive inside, then the height.
        self._terms = np.empty((3, 4, len(self.triangles)))
        self._terms[:2, :3], self._terms[2, :3] = inward, _SEAM - inward[0] * x - inward[1] * y
        self._terms[:2, 3], self._terms[2, 3] = slope, z[0] - slope[0] * x[0] - slope[1] * y[0]
        self._bounds = bounds.take(self.triangles, 1)
        self._bounds[:2] -= _SEAM
        self._bounds[3:5] += _SEAM

    def probe(self, points: Floats) -> Iterator[tuple[Indices, Floats, Indices]]:
        """Batches of every face over or under `points` (n, 2): the point, the height, the face."""
        for first in range(0, max(len(points), 1), _BATCH):
            batch = np.ascontiguousarray(points[first : first + _BATCH].T)
            point, face = self._grid.candidates(batch)
            inside, height = self._meet(face, *batch.take(point, 1))
            hits = np.flatnonzero(inside)
            yield first + point.take(hits), height.take(hits), face.take(hits)

    def under(self, x: Floats, y: Floats, ceiling: Floats) -> tuple[Floats, Mask]:
        """Heights under clusters of points (k, n), and which clusters are among too many faces."""
        low = np.array([x.min(0), y.min(0), np.full(len(ceiling), -np.inf)])
        high = np.array([x.max(0), y.max(0), ceiling])
        cluster, face, crowded = self._pairs(low.T, high.T)

        # Each side's and each plane's range over a cluster's box tells most faces' fate at once.
        middle, half = (np.take((high[:2] + way * low[:2]) / 2, cluster, 1) for way in (1, -1))
        a, b, c = self._terms.take(face, 2)
        centre = a * middle[0] + b * middle[1] + c
        spread = np.abs(a) * half[0] + np.abs(b) * half[1]
        least, most = centre - spread, centre + spread
        covers = (least[:3].min(0) >= 0) & (most[3] <= ceiling.take(cluster))
        beneath = np.zeros((4, len(ceiling)))
        beneath[2:] = -np.inf
        first = _first_of_each(cluster, np.flatnonzero(covers), len(ceiling))
        beneath[:, cluster[first]] = a[3, first], b[3, first], c[3, first], least[3, first]
        heights, lowest = np.broadcast_to(beneath[2], x.shape).copy(), beneath[3]
        if beneath[:2].any():
            heights += beneath[0] * x + beneath[1] * y

        # The rest are laid over that from the top down, until none can show.
        tops = np.minimum(most[3], self._bounds[5].take(face))
        waiting = most[:3].min(0) >= 0
        waiting[first] = False
        crowded |= np.bincount(cluster[waiting], minlength=len(ceiling)) > _MANY_UNDER
        waiting &= ~crowded.take(cluster)
        while (waiting := waiting & (tops > lowest.take(cluster))).any():
            first = _first_of_each(cluster, np.flatnonzero(waiting), len(ceiling))
            some, waiting[first] = cluster[first], False
            inside, height = self._meet(face[first], x.take(some, 1), y.take(some, 1))
            height = np.where(inside & (height <= ceiling[some]), height, -np.inf)
            heights[:, some] = np.maximum(height, heights.take(some, 1), out=height)
            lowest[some] = height.min(0)
        return heights, crowded

    def _pairs(self, low: Floats, high: Floats) -> tuple[Indices, Indices, Mask]:
        """Each box's faces, highest first; and the boxes that are left out for having too many."""
        clusters, faces, crowded = [np.empty(0, int)], [np.empty(0, int)], np.zeros(len(low), bool)
        for some, near in meetings(self._bounds, low, high, LINKS, PAIRS):
            if len(near) > _MANY_NEAR:
                crowded[some] = True
                continue
            near = near[np.argsort(-self._bounds[5, near])]
            face, cluster = overlaps(self._bounds[:, near], low[some], high[some])
            clusters.append(cluster + some.start)
            faces.append(near[face])
        return np.concatenate(clusters), np.concatenate(faces), crowded

    def _meet(self, faces: Indices, x: Floats, y: Floats) -> tuple[Mask, Floats]:
        """Whether each point is within its face, and the face's height there."""
        a, b, c = self._terms.take(faces, 2)
        inside = a[0] * x + b[0] * y >= -c[0]
        for side in (1, 2):
            inside &= a[side] * x + b[side] * y >= -c[side]
        # A steep face must not stand out at its seam.
        return inside, np.minimum(a[3] * x + b[3] * y + c[3], self._bounds[5].take(faces))

    @cached_property
    def _grid(self) -> PlanGrid:
        return PlanGrid(self._bounds[:2], self._bounds[3:5], self._terms[:, :3])


def _first_of_each(clusters: Indices, pairs: Indices, count: int) -> Indices:
    """Of some pairs, the first of each cluster that has any."""
    first = np.full(count, len(clusters))
    np.minimum.at(first, clusters.take(pairs), pairs)
    return first[first < len(clusters)]
