"""The scene's triangles. No answer depends on which way a normal points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import cross, dot, length, pick, unit
from ..motion.signals import arc_length, interpolate
from ..recall import digest
from .boxes import meetings, overlaps
from .faces import LINKS, PAIRS, Faces

_ROOMY = 4.0  # Times the area beside a line, from which its box holds too much.
_SMALL = 100  # Triangles that cost less to keep than to cut down.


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
        if len(self.triangles) < _SMALL:
            return self
        low, high = points[:, :2].min(0) - margin, points[:, :2].max(0) + margin
        x, y = self.vertices[:, 0], self.vertices[:, 1]
        beyond = np.zeros(len(x), np.uint8)
        for bit, side in enumerate([x < low[0], x > high[0], y < low[1], y > high[1]]):
            beyond |= side.view(np.uint8) << bit
        a, b, c = beyond[self.triangles.T]
        kept = (a & b & c) == 0
        # Most of a terrain is not worth indexing a second time.
        return self if 2 * kept.sum() > len(kept) else self.part(np.flatnonzero(kept))

    def beside(self, line: Floats, margin: float, over: float = np.inf) -> "Terrain":
        """At least the part within `margin` of a line (n, 3) in plan, up to so far `over` it."""
        plan, along = line[:, :2], arc_length(line)
        if len(self.triangles) < _SMALL or (np.ptp(plan, axis=0) + 2 * margin).prod() < (
            _ROOMY * 2 * margin * (along[-1] + 2 * margin)
        ):
            return self.near(line, margin)
        chain = interpolate(np.linspace(0, along[-1], int(along[-1] / margin) + 2), along, line)
        below, above = np.array(
            [[1.5 * margin] * 2 + [each] for each in (np.inf, over + margin / 2)]
        )
        return self.part(self.boxed(chain - below, chain + above))

    def part(self, triangles: Indices) -> "Terrain":
        return Terrain(self.vertices, self.triangles[triangles], self.owners[triangles], self.names)

    def joined(self, *others: "Terrain") -> "Terrain":
        """With more meshes, whose owners index the same names."""
        every = self, *others
        firsts = np.cumsum([0, *(len(each.vertices) for each in every)])
        triangles = np.vstack(
            [each.triangles + at for each, at in zip(every, firsts, strict=False)]
        )
        owners = np.concatenate([each.owners for each in every])
        return Terrain(np.vstack([each.vertices for each in every]), triangles, owners, self.names)

    def of_objects(self, parts: Sequence[int]) -> "Terrain":
        return self.part(np.flatnonzero(np.isin(self.owners, parts)))

    def along(self, low: Floats, high: Floats, links: int) -> Iterator[tuple[slice, Indices]]:
        """For each stretch of a chain of boxes (n, 3), the triangles that may enter it."""
        return meetings(self._bounds, low, high, links)

    def boxed(self, low: Floats, high: Floats) -> Indices:
        """The triangles whose bounds meet any of a chain of boxes (n, 3)."""
        found = [
            near[overlaps(self._bounds[:, near], low[some], high[some])[0]]
            for some, near in meetings(self._bounds, low, high, LINKS, PAIRS)
        ]
        return np.unique(np.concatenate([np.empty(0, int), *found]))

    def surfaces(self, points: Floats) -> tuple[Indices, Floats, Indices]:
        """Every surface over or under each point (n, 2): the point, the height, the triangle."""
        found = list(self._faces.probe(points))
        point, height, face = (np.concatenate(column) for column in zip(*found, strict=True))
        return point, height, self._faces.triangles[face]

    def height(self, points: Floats, ceiling: Floats | float) -> Floats:
        """The highest surface at each point (..., 2 or 3) that is under `ceiling`, else -inf."""
        shape = points.shape[:-1]
        limit = np.broadcast_to(ceiling, shape).ravel()
        highest = np.full(len(limit), -np.inf)
        for point, height, _ in self._faces.probe(points[..., :2].reshape(-1, 2)):
            np.maximum.at(highest, point, np.where(height > limit.take(point), -np.inf, height))
        return highest.reshape(shape)

    def height_under(self, clusters: Floats, ceiling: Floats) -> Floats:
        """`height`, but quicker, for small clusters (n, k, 2 or 3) along a track, as a sole's."""
        heights, crowded = self._faces.under(clusters[..., 0].T, clusters[..., 1].T, ceiling)
        if crowded.any():
            heights.T[crowded] = self.height(clusters[crowded], ceiling[crowded, None])
        return heights.T

    def open_floor(self, points: Floats, reach: float, ceiling: Floats) -> Floats:
        """Along a track (n, 3), the height of a level floor with nothing else within `reach`.

        It is NaN elsewhere, and may be anywhere.
        """
        plan = points[:, :2].T
        across, along, height = self._faces.plain(plan - reach, plan + reach, ceiling)
        return np.where((across == 0) & (along == 0), height, np.nan)

    def crossings(self, starts: Floats, ends: Floats) -> Indices:
        """A triangle that each segment (n, 3) passes through, else -1.

        Segments should be short, and follow one another.
        """
        crossed = np.full(len(starts), -1)
        starts, ends = np.asfortranarray(starts), np.asfortranarray(ends)
        low, high = np.minimum(starts, ends), np.maximum(starts, ends)
        for some, near in meetings(self._bounds, low, high, LINKS, PAIRS):
            box, link = overlaps(self._bounds[:, near], low[some], high[some])
            if not len(box):
                continue
            # Most segments stay on one side of a triangle's plane.
            corners, segment = self.vertices[self.triangles[near].T], link + some.start
            normals = pick(cross(corners[1] - corners[0], corners[2] - corners[0]), box)
            origins = pick(corners[0], box)
            before, after = (dot(normals, origins - pick(end, segment)) for end in (starts, ends))
            across = np.flatnonzero((before * after <= 0) & (before != after))
            segment, box = segment[across], box[across]
            (a, b, c), along = corners[:, box] - starts[segment], ends[segment] - starts[segment]
            turns = np.array([dot(cross(p, q), along) for p, q in ((a, b), (b, c), (c, a))])
            hit = (turns.min(0) >= 0) | (turns.max(0) <= 0)
            crossed[segment[hit]] = near[box[hit]]
        return crossed

    def within(self, centres: Floats, radii: Floats) -> tuple[Indices, Indices, Floats]:
        """Each sphere and triangle that meet, and how far that is from the centre.

        Spheres should follow one another.
        """
        spheres, triangles = [np.empty(0, int)], [np.empty(0, int)]
        low, high = (np.asfortranarray(centres + way * radii[:, None]) for way in (-1, 1))
        for some, near in meetings(self._bounds, low, high, LINKS, PAIRS):
            box, link = overlaps(self._bounds[:, near], low[some], high[some])
            a, b, c = self.vertices[self.triangles[near].T]
            normals, link = unit(cross(b - a, c - a)), link + some.start
            close = np.abs(dot(normals[box], centres[link]) - dot(normals, a)[box]) < radii[link]
            spheres.append(link[close])
            triangles.append(near[box[close]])
        sphere, triangle = np.concatenate(spheres), np.concatenate(triangles)
        distances = self.distances(centres[sphere], triangle) if len(sphere) else np.empty(0)
        meets = distances < radii[sphere]
        return sphere[meets], triangle[meets], distances[meets]

    def distances(self, points: Floats, triangles: Indices) -> Floats:
        """From each point (n, 3) to its triangle."""
        on_sides, is_over, normal = self._seen_from(points, triangles)
        return np.where(is_over, np.abs(dot(on_sides[0], normal)), length(on_sides).min(0))

    def nearest(self, points: Floats, triangles: Indices) -> Floats:
        """For each point (n, 3), the nearest of its triangle."""
        on_sides, is_over, normal = self._seen_from(points, triangles)
        side = on_sides[length(on_sides).argmin(0), np.arange(len(points))]
        return points + np.where(is_over[:, None], dot(side, normal)[:, None] * normal, side)

    def closest(self, points: Floats) -> tuple[Floats, Indices]:
        """For each of a few points (n, 3), the nearest point of all, and its triangle."""
        corners = self.vertices[np.unique(self.triangles)]
        radii = np.array([length(corners - point).min() for point in points]) + 1e-6
        point, triangles, distances = self.within(points, radii)
        order = np.lexsort([distances, point])
        triangles = triangles[order[np.unique(point[order], return_index=True)[1]]]
        return self.nearest(points, triangles), triangles

    def normals(self, triangles: Indices | slice) -> Floats:
        """They may point either way."""
        a, b, c = self.vertices[self.triangles[triangles].T]
        return unit(cross(b - a, c - a))

    def _seen_from(self, points: Floats, triangles: Indices) -> tuple[Floats, Mask, Floats]:
        """The way to each side (3, n, 3), whether a point is over its triangle, and the normal."""
        corners = self.vertices[self.triangles[triangles].T] - points
        sides = corners[[1, 2, 0]] - corners
        shares = np.clip(-dot(corners, sides) / np.maximum(dot(sides, sides), 1e-30), 0, 1)
        normal = unit(cross(sides[0], sides[1]))
        is_over = (dot(cross(corners, sides), normal) > 0).all(0)
        return corners + shares[..., None] * sides, is_over, normal

    def name_near(self, point: Floats, reach: float) -> str:
        """Of the object that is nearest to a point, which is within `reach` of one."""
        _, triangles, distances = self.within(point[None], np.array([reach]))
        return self.name_of(triangles[distances.argmin()])

    def name_of(self, triangle: int) -> str:
        return self.names[self.owners[triangle]]

    @cached_property
    def digest(self) -> bytes:
        """Of its own triangles, whatever other vertices it shares."""
        return digest((self.vertices[self.triangles], self.owners, self.names))

    @cached_property
    def _faces(self) -> Faces:
        return Faces(np.array([*self._corners()]), self._bounds)

    @cached_property
    def _bounds(self) -> Floats:
        bounds = np.empty((6, len(self.triangles)))
        for axis, corners in enumerate(self._corners()):
            corners.min(0, out=bounds[axis])
            corners.max(0, out=bounds[axis + 3])
        return bounds

    def _corners(self) -> Iterator[Floats]:
        """(3 corners, triangles), for each axis in turn."""
        corners = np.ascontiguousarray(self.triangles.T)
        return (axis[corners] for axis in self.vertices.T)
