"""The scene's triangles. No answer depends on which way a normal points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask
from .boxes import meetings
from .grid import PlanGrid

_SEAM = 2e-4  # m. Triangles are this much larger than drawn, so that no probe slips between two.
_UPRIGHT = 0.02  # Cosine of the slope past which a face is a wall, and probes from above miss it.
_LINKS = 48  # Boxes of a chain that are tried against the same few triangles.
_FEW = 300
_BATCH = 4096  # Probes at a time: small enough to stay in the processor's cache.


@dataclass(frozen=True)
class Terrain:
    """`vertices` (n, 3) and `triangles` (m, 3). `owners` (m,) indexes the objects' `names`."""

    vertices: Floats
    triangles: Indices
    owners: Indices
    names: tuple[str, ...]

    @classmethod
    def of(cls, vertices: Floats, triangles: Indices, name: str = "Ground") -> "Terrain":
        """A terrain of one mesh."""
        owners = np.zeros(len(triangles), int)
        return cls(np.asarray(vertices, float), np.asarray(triangles), owners, (name,))

    def near(self, points: Floats, margin: float) -> "Terrain":
        """At least the part within `margin` of the box round `points` (n, 2 or 3), in plan."""
        low, high = points[:, :2].min(0) - margin, points[:, :2].max(0) + margin
        x, y = self.vertices[:, 0], self.vertices[:, 1]
        beyond = np.zeros(len(x), np.uint8)
        for bit, side in enumerate([x < low[0], x > high[0], y < low[1], y > high[1]]):
            beyond |= side.view(np.uint8) << bit
        a, b, c = beyond[self.triangles.T]
        kept = (a & b & c) == 0
        # Most of a terrain is not worth indexing a second time.
        return self if 2 * kept.sum() > len(kept) else self.part(np.flatnonzero(kept))

    def part(self, triangles: Indices) -> "Terrain":
        return Terrain(self.vertices, self.triangles[triangles], self.owners[triangles], self.names)

    def along(self, low: Floats, high: Floats, links: int) -> Iterator[tuple[slice, Indices]]:
        """For each stretch of a chain of boxes (n, 3), the triangles that may enter it."""
        return meetings(self._bounds, low, high, links)

    def surfaces(self, points: Floats) -> tuple[Indices, Floats, Indices]:
        """Every surface over or under each point (n, 2): the point, the height, the triangle."""
        found = list(self._probe(points))
        point, height, triangle = (np.concatenate(column) for column in zip(*found, strict=True))
        return point, height, triangle

    def height(self, points: Floats, ceiling: Floats | float) -> Floats:
        """The highest surface at each point (..., 2 or 3) that is under `ceiling`, else -inf."""
        shape = points.shape[:-1]
        limit = np.broadcast_to(ceiling, shape).ravel()
        highest = np.full(len(limit), -np.inf)
        for point, height, _ in self._probe(points[..., :2].reshape(-1, 2)):
            np.maximum.at(highest, point, np.where(height > limit.take(point), -np.inf, height))
        return highest.reshape(shape)

    def height_under(self, clusters: Floats, ceiling: Floats) -> Floats:
        """`height` for small clusters of points (n, k, 2 or 3) along a track, such as a sole's.

        On an open floor a cluster's outermost points speak for it, so a crack may be missed.
        """
        x, y = clusters[..., 0], clusters[..., 1]
        outermost = np.stack([x.argmin(1), y.argmin(1), x.argmax(1), y.argmax(1)], 1)
        corners = clusters[np.arange(len(clusters))[:, None], outermost, :2]
        levels = self.height(corners, ceiling[:, None])
        level = levels.max(1)
        open_ = np.isfinite(level) & (levels.min(1) >= level - _SEAM)
        rows = np.flatnonzero(open_)
        low = np.column_stack([corners[rows].min(1), level[rows] + _SEAM])
        high = np.column_stack([corners[rows].max(1), ceiling[rows]])
        for some, near in self.along(low, high, _LINKS):
            few = len(near) < _FEW  # Among many, probing is quicker than telling which are met.
            open_[rows[some]] = few and ~self._meets(low[some], high[some], near).any(1)
        heights = np.repeat(level[:, None], clusters.shape[1], 1)
        heights[~open_] = self.height(clusters[~open_], ceiling[~open_, None])
        return heights

    def crossings(self, starts: Floats, ends: Floats) -> Indices:
        """A triangle that each segment (n, 3) passes through, else -1.

        Segments should be short, and follow one another.
        """
        crossed = np.full(len(starts), -1)
        low, high = np.minimum(starts, ends), np.maximum(starts, ends)
        for some, near in self.along(low, high, _LINKS):
            row, column = np.nonzero(self._meets(low[some], high[some], near))
            segment, triangle = row + some.start, near[column]
            a, b, c = self.vertices[self.triangles[triangle].T] - starts[segment]
            along = ends[segment] - starts[segment]
            turns = [(np.cross(p, q) * along).sum(1) for p, q in ((a, b), (b, c), (c, a))]
            through = (np.min(turns, 0) >= 0) | (np.max(turns, 0) <= 0)
            normal = np.cross(b - a, c - a)
            before, after = (normal * a).sum(1), (normal * (a - along)).sum(1)
            hit = through & (before * after <= 0) & (before != after)
            crossed[segment[hit]] = triangle[hit]
        return crossed

    def name_of(self, triangle: int) -> str:
        return self.names[self.owners[triangle]]

    def _meets(self, low: Floats, high: Floats, triangles: Indices) -> Mask:
        """Whether each box (n, 3) overlaps each triangle's bounds, (n, triangles)."""
        bounds = self._bounds[:, None, triangles]
        return ((bounds[:3] <= high.T[..., None]) & (bounds[3:] >= low.T[..., None])).all(0)

    def _probe(self, points: Floats) -> Iterator[tuple[Indices, Floats, Indices]]:
        grid, faces, edges, planes = self._floors
        for first in range(0, max(len(points), 1), _BATCH):
            batch = np.ascontiguousarray(points[first : first + _BATCH].T)
            point, face = grid.candidates(batch)
            x, y = batch.take(point, axis=1)
            terms = edges.take(face, axis=2)
            inside = np.flatnonzero((terms[0] * x + terms[1] * y + terms[2]).min(0) >= 0)
            point, face, x, y = (each.take(inside) for each in (point, face, x, y))
            slope_x, slope_y, level, low, high = planes.take(face, axis=1)
            height = np.minimum(np.maximum(slope_x * x + slope_y * y + level, low), high)
            yield first + point, height, faces.take(face)

    @cached_property
    def _floors(self) -> tuple[PlanGrid, Indices, Floats, Floats]:
        """Faces that a plumb line can meet: their grid, their indices, their edges and planes."""
        x, y, z = (axis[self.triangles.T] for axis in self.vertices.T)
        u, v = (np.array([x[i] - x[0], y[i] - y[0], z[i] - z[0]]) for i in (1, 2))
        normal = np.cross(u, v, axis=0)
        faces = np.flatnonzero(np.abs(normal[2]) > _UPRIGHT * np.linalg.norm(normal, axis=0))
        x, y, z, normal = x[:, faces], y[:, faces], z[:, faces], normal[:, faces]
        edges = []
        for i, j in ((0, 1), (1, 2), (2, 0)):
            inward = np.array([y[i] - y[j], x[j] - x[i]])
            inward *= np.sign(normal[2]) / np.hypot(*inward)
            edges.append([*inward, _SEAM - inward[0] * x[i] - inward[1] * y[i]])
        slope = -normal[:2] / normal[2]
        level = z[0] - slope[0] * x[0] - slope[1] * y[0]
        planes = np.array([*slope, level, z.min(0), z.max(0)])
        sides, bounds = np.stack(edges, 1), self._bounds[:, faces]
        return PlanGrid(bounds[:2] - _SEAM, bounds[3:5] + _SEAM, sides), faces, sides, planes

    @cached_property
    def _bounds(self) -> Floats:
        corners = [axis[self.triangles.T] for axis in self.vertices.T]
        return np.array([*(axis.min(0) for axis in corners), *(axis.max(0) for axis in corners)])
