"""Spread points over a skin: close together on the feet, and sparse elsewhere."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import basis, cross, dot, length, pick, unit
from ..terrain.grid import spread

_FOOT_SPACING = 0.01  # m on an adult
_BODY_SPACING = 0.03
_MOST_POINTS = 3000  # On each foot, and on the body.
_WIDEN = 1.2  # Growth of the spacing each time that a part has too many points.
_FOOT_TOP = 0.12  # m above an adult's ankle: a nosing can still catch the shin here.
_FOOT_REACH = 1.2  # m from an adult's ankle: a chibi's shoe can be longer than its leg.
_FINEST_CUT = 48  # Pieces into which one edge is cut, at most.
_CELL_BITS = 20
_ROUNDING = 1e-3
_ONE_VERTEX = 0.05  # Spacings within which two vertices are one, split for a seam or a sharp edge.


@dataclass(frozen=True)
class Samples:
    """Each point as a blend of three vertices: `corners` and `shares` are (points, 3)."""

    corners: Indices
    shares: Floats

    def __getitem__(self, points: Indices) -> "Samples":
        return Samples(self.corners[points], self.shares[points])

    def blend(self, values: Floats) -> Floats:
        """Values at the points, from values (vertices, n) at the vertices."""
        return np.einsum("pc,pcn->pn", self.shares, values.take(self.corners, 0))


def sample_skin(
    vertices: Floats,
    triangles: Indices,
    knees: Floats,
    ankles: Floats,
    size: float,
    feet_only: bool,
) -> Samples:
    """Points on a mesh at rest. `knees` and `ankles` are (2, 3), and `size` is 1 for an adult."""
    # In the body's own frame and at an adult's size, so that the armature's axes make no odds.
    middle = ankles.mean(0)
    frame = basis(ankles[1] - ankles[0], knees.mean(0) - middle) / size
    vertices, knees, ankles = ((points - middle) @ frame for points in (vertices, knees, ankles))
    offsets = np.subtract(vertices[:, None], ankles, order="F")
    distance = length(offsets)
    low = (dot(offsets, unit(knees - ankles)) < _FOOT_TOP) & (distance < _FOOT_REACH)
    side = distance[:, 1] < distance[:, 0]
    feet = [low[:, foot] & (side == foot) for foot in range(2)]
    on_foot = [foot[triangles.T].all(0) for foot in feet]
    parts = [
        _cover(vertices, triangles[faces], foot, _FOOT_SPACING)
        for foot, faces in zip(feet, on_foot, strict=True)
    ]
    if not feet_only:
        body = triangles[~(on_foot[0] | on_foot[1])]
        parts.append(_cover(vertices, body, ~(feet[0] | feet[1]), _BODY_SPACING))
    return _join(parts)


def _cover(vertices: Floats, triangles: Indices, part: Mask, spacing: float) -> Samples:
    """The part's vertices that matter, and points on its faces wherever they leave a gap."""
    own = np.flatnonzero(part)
    at_vertices = Samples(np.repeat(own[:, None], 3, 1), np.tile([1.0, 0, 0], (len(own), 1)))
    if not len(own):
        return at_vertices
    a, b, c = vertices[triangles.T]
    spacing = max(spacing, np.sqrt(length(cross(b - a, c - a)).sum() / 2 / _MOST_POINTS))
    longest = np.max([length(edge) for edge in (a - b, b - c, c - a)], 0)
    on_faces = _lattices(triangles, longest / spacing)
    samples = _join([at_vertices, on_faces])
    points = np.asfortranarray(np.vstack([vertices[own], on_faces.blend(vertices)]))
    points -= points.mean(0)
    # Each cell keeps its outermost vertex, so thinning does not wear down a sole or its outline.
    standing = length(points)
    standing[: len(own)] += standing.max()
    order = np.argsort(-standing.round(4), kind="stable")
    every_vertex = _one_per_cell(points[: len(own)], _ONE_VERTEX * spacing)
    always = every_vertex if len(every_vertex) <= _MOST_POINTS // 2 else _extremes(points)
    while True:
        kept = np.union1d(always, order[_one_per_cell(pick(points, order), spacing)])
        if len(kept) <= _MOST_POINTS:
            return samples[kept]
        spacing *= max(_WIDEN, np.sqrt(len(kept) / _MOST_POINTS))


def _lattices(triangles: Indices, sizes: Floats) -> Samples:
    """Points on each triangle, its edges included, that is more than one spacing in size."""
    cuts = np.minimum(np.ceil(sizes - _ROUNDING), _FINEST_CUT).astype(int)
    face, rank = spread((cuts + 1) * (cuts + 2) // 2 * (cuts > 1))
    row = ((np.sqrt(8 * rank + 1) - 1) / 2).astype(int)
    column = rank - row * (row + 1) // 2
    shares = np.stack([cuts[face] - row, row - column, column], 1) / cuts[face, None]
    return Samples(triangles[face], shares)


def _one_per_cell(points: Floats, spacing: float) -> Indices:
    """The first point in each cell of a grid."""
    # The odd offset keeps flat faces, which often lie on round numbers, off the cells' walls.
    cells = ((points - points.min(0, initial=0)) / spacing + 0.37).astype(np.int64)
    keys = (cells[:, 0] << 2 * _CELL_BITS) | (cells[:, 1] << _CELL_BITS) | cells[:, 2]
    return np.unique(keys, return_index=True)[1]


def _extremes(points: Floats) -> Indices:
    """The furthest point in each of 124 directions."""
    directions = np.stack(np.meshgrid(*3 * [np.arange(-2.0, 3)]), -1).reshape(-1, 3)
    across = np.ascontiguousarray(points.T)
    return np.unique([(direction @ across).argmax() for direction in directions if direction.any()])


def _join(parts: list[Samples]) -> Samples:
    return Samples(
        np.concatenate([part.corners for part in parts]),
        np.concatenate([part.shares for part in parts]),
    )
