"""The faces that a plumb line can meet, and their heights over points in plan."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import cross, length
from .boxes import meetings, overlaps
from .grid import PlanGrid

LINKS = 48  # Clusters in a stretch whose faces are looked up together.
PAIRS = 60_000  # Of a point and a face, tested at once: they stay in the cache.
"""Boxes of a chain, and pairs of box and triangle, that are tried against each other at once."""

_SEAM = 2e-4  # m. Faces are this much larger than drawn, so that no probe slips between two.
_FLAT = 1e-5  # m from one plane within which two triangles are one quad.
_UPRIGHT = 0.02  # Cosine of the slope past which a face is a wall, and probes from above miss it.
_BATCH = 4096  # Probes at a time: small enough to stay in the processor's cache.
_FEW = 24  # Faces that are quicker to try one by one than to index.
_MANY_NEAR = 300  # Faces along a stretch, past which it is quicker to probe each point.
_MANY_UNDER = 14  # The same, under one cluster.
_BOTTOMLESS = np.array([[0], [0], [-np.inf]])
_BLOCK = 16  # Boxes of a chain that are first tried as one.
_LONG = 32 * _BLOCK  # Boxes from which that saves more than it costs.


class _Sorted(NamedTuple):
    """Under each box: a `plane` (3, n) that covers it, and that plane's `lowest`, else -inf.

    Each pair of `box` and `face` may show over that, up to `tops`. `crowded` boxes have no pairs.
    """

    plane: Floats
    lowest: Floats
    box: Indices
    face: Indices
    tops: Floats
    crowded: Mask


class Faces:
    """`corners` is (3 axes, 3 corners, triangles). `triangles` gives each face's place in it.

    The halves of a flat quad are one face again, so that no diagonal cuts up a tread or a floor.
    """

    def __init__(self, corners: Floats, bounds: Floats) -> None:
        normal = cross(*((corners[:, i] - corners[:, 0]).T for i in (1, 2)))
        self.triangles = np.flatnonzero(np.abs(normal[:, 2]) > _UPRIGHT * length(normal))
        corners, normal = corners.take(self.triangles, 2), normal.T.take(self.triangles, 1)
        x, y, z = corners
        inward = np.array([y - y[[1, 2, 0]], x[[1, 2, 0]] - x])
        inward *= np.sign(normal[2]) / np.sqrt((inward * inward).sum(0))
        slope = -normal[:2] / normal[2]
        # The terms of a x + b y + c, (3, sides + 1, faces): positive inside, and then the height.
        self._terms = np.empty((3, 4, len(self.triangles)))
        self._terms[:2, :3], self._terms[2, :3] = inward, _SEAM - inward[0] * x - inward[1] * y
        self._terms[:2, 3], self._terms[2, 3] = slope, z[0] - slope[0] * x[0] - slope[1] * y[0]
        self._bounds = bounds.take(self.triangles, 1)
        self._bounds[:2] -= _SEAM
        self._bounds[3:5] += _SEAM
        self._join(_first_halves(corners, self._terms))

    def probe(self, points: Floats) -> Iterator[tuple[Indices, Floats, Indices]]:
        """Batches of every face over or under `points` (n, 2): the point, the height, the face."""
        for first in range(0, max(len(points), 1), _BATCH):
            batch = np.ascontiguousarray(points[first : first + _BATCH].T)
            point, face = self._candidates(batch)
            inside, height = self._meet(face, *batch.take(point, 1))
            hits = np.flatnonzero(inside)
            yield first + point.take(hits), height.take(hits), face.take(hits)

    def plain(self, low: Floats, high: Floats, ceiling: Floats) -> Floats:
        """For a chain of boxes (2, n), the one plane (3, n) that is all the ground in each.

        It is NaN wherever that cannot be seen at a glance.
        """
        if len(ceiling) < _LONG:
            return np.full((3, len(ceiling)), np.nan)
        firsts = np.arange(0, len(ceiling), _BLOCK)
        least = np.minimum.reduceat(np.vstack([low, ceiling]), firsts, 1)
        most = np.maximum.reduceat(np.vstack([high, ceiling]), firsts, 1)
        found = self._sorted(least, most)
        found.plane[:, found.box] = found.plane[:, np.isinf(found.lowest)] = np.nan
        found.plane[:, found.crowded] = np.nan
        return found.plane.repeat(_BLOCK, 1)[:, : len(ceiling)]

    def under(self, x: Floats, y: Floats, ceiling: Floats) -> tuple[Floats, Mask]:
        """Heights under clusters of points (k, n), and which clusters are among too many faces."""
        low, high = np.array([[x.min(0), y.min(0), ceiling], [x.max(0), y.max(0), ceiling]])
        plane, crowded = self.plain(low[:2], high[:2], ceiling), np.zeros(len(ceiling), bool)
        rest = np.flatnonzero(np.isnan(plane[2]))
        found = self._sorted(low.take(rest, 1), high.take(rest, 1))
        plane[:, rest], crowded[rest] = found.plane, found.crowded
        heights = plane[2:].repeat(len(x), 0)
        if plane[:2].any():
            heights += plane[0] * x + plane[1] * y

        # The other faces are laid over that from the top down, until none can show.
        _, lowest, box, face, tops, _ = found
        waiting = np.ones(len(box), bool)
        while waiting.any():
            first = _first_of_each(box, np.flatnonzero(waiting), len(rest))
            some, waiting[first] = rest[box[first]], False
            inside, height = self._meet(face[first], x.take(some, 1), y.take(some, 1))
            height = np.where(inside & (height <= ceiling[some]), height, -np.inf)
            heights[:, some] = np.maximum(height, heights.take(some, 1), out=height)
            lowest[box[first]] = height.min(0)
            waiting &= tops > lowest.take(box)
        return heights, crowded

    def _sorted(self, low: Floats, high: Floats) -> _Sorted:
        """Boxes are (3, n): in plan, and then the least and the greatest ceiling over each."""
        count = low.shape[1]
        box, face, crowded = self._pairs((low + _BOTTOMLESS).T, high.T)
        # Each side's and each plane's range over a box tells most faces' fate at once.
        middle, half = (np.array([high[:2] + low[:2], high[:2] - low[:2]]) / 2).take(box, 2)
        a, b, c = self._terms.take(face, 2)
        centre = a * middle[0] + b * middle[1] + c
        spread = np.abs(a) * half[0] + np.abs(b) * half[1]
        least, most = centre - spread, centre + spread
        covers = (least[:-1].min(0) >= 0) & (most[-1] <= low[2].take(box))
        beneath = np.zeros((4, count))
        beneath[2:] = -np.inf
        first = _first_of_each(box, np.flatnonzero(covers), count)
        beneath[:, box[first]] = np.array([a[-1], b[-1], c[-1], least[-1]]).take(first, 1)
        tops = np.minimum(most[-1], self._bounds[5].take(face))
        shows = (most[:-1].min(0) >= 0) & (tops > beneath[3].take(box))
        shows[first] = False
        crowded |= np.bincount(box[shows], minlength=count) > _MANY_UNDER
        shows &= ~crowded.take(box)
        return _Sorted(beneath[:3], beneath[3], box[shows], face[shows], tops[shows], crowded)

    def _pairs(self, low: Floats, high: Floats) -> tuple[Indices, Indices, Mask]:
        """Each box's faces, highest first; and the boxes that are left out for having too many."""
        clusters, faces, crowded = [np.empty(0, int)], [np.empty(0, int)], np.zeros(len(low), bool)
        if len(self.triangles) <= _FEW:
            order, bounds = self._downward
            face, cluster = overlaps(bounds, low, high)
            return cluster, order.take(face), crowded
        for some, near in meetings(self._bounds, low, high, LINKS, PAIRS):
            if len(near) > _MANY_NEAR:
                crowded[some] = True
                continue
            near = near[np.argsort(-self._bounds[5, near])]
            face, cluster = overlaps(self._bounds[:, near], low[some], high[some])
            clusters.append(cluster + some.start)
            faces.append(near[face])
        return np.concatenate(clusters), np.concatenate(faces), crowded

    def _candidates(self, points: Floats) -> tuple[Indices, Indices]:
        """Pairs of a point (2, n) and a face that may hold it, sorted by point."""
        if len(self.triangles) > _FEW:
            return self._grid.candidates(points)
        (x, y), (left, back, _, right, front, _) = points, self._bounds[..., None]
        point, face = np.nonzero(((x >= left) & (x <= right) & (y >= back) & (y <= front)).T)
        return point, face

    def _meet(self, faces: Indices, x: Floats, y: Floats) -> tuple[Mask, Floats]:
        """Whether each point is within its face, and the face's height there."""
        a, b, c = self._terms.take(faces, 2)
        inside = a[0] * x + b[0] * y >= -c[0]
        for side in range(1, len(a) - 1):
            inside &= a[side] * x + b[side] * y >= -c[side]
        # A steep face must not stand out at its seam.
        return inside, np.minimum(a[-1] * x + b[-1] * y + c[-1], self._bounds[5].take(faces))

    def _join(self, firsts: Indices) -> None:
        """Give each of these triangles the outer sides of the next. The rest repeat a side."""
        if 8 * len(firsts) < len(self.triangles):  # Too few to pay for a fourth side.
            return
        terms, bounds = self._terms[:, [0, 1, 2, 2, 3]], self._bounds
        terms[:, 2:4, firsts] = self._terms[:, 1:3, firsts + 1]
        bounds[:3, firsts] = np.minimum(bounds[:3, firsts], bounds[:3, firsts + 1])
        bounds[3:, firsts] = np.maximum(bounds[3:, firsts], bounds[3:, firsts + 1])
        kept = np.delete(np.arange(len(self.triangles)), firsts + 1)
        self._terms, self._bounds = terms.take(kept, 2), bounds.take(kept, 1)
        self.triangles = self.triangles[kept]

    @cached_property
    def _downward(self) -> tuple[Indices, Floats]:
        """The faces from the highest down, and their bounds."""
        order = np.argsort(-self._bounds[5])
        return order, self._bounds.take(order, 1)

    @cached_property
    def _grid(self) -> PlanGrid:
        return PlanGrid(self._bounds[:2], self._bounds[3:5], self._terms[:, :-1])


def _first_halves(corners: Floats, terms: Floats) -> Indices:
    """Each triangle ABC that makes a flat, convex quad with the next one, ACD."""
    shares = (corners[:, [0, 2], :-1] == corners[:, [0, 1], 1:]).all((0, 1))
    firsts = np.flatnonzero(shares & ~np.append(False, shares[:-1]))
    (x, y, z), (a, b, c) = corners[:, 2, firsts + 1], terms.take(firsts, 2)
    ab, bc, ca, height = a * x + b * y + c
    return firsts[(np.minimum(ab, bc) > _SEAM) & (ca < 0) & (np.abs(height - z) < _FLAT)]


def _first_of_each(clusters: Indices, pairs: Indices, count: int) -> Indices:
    """Of some pairs, the first of each cluster that has any."""
    first = np.full(count, len(clusters))
    np.minimum.at(first, clusters.take(pairs), pairs)
    return first[first < len(clusters)]
