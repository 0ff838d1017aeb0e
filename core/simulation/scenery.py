"""The scene near a route, as convex pieces: MuJoCo collides a mesh as its convex hull.

A convex solid stays whole. Any other mesh is cut into flat, convex patches, and each becomes a
thin plate. So open meshes work, and no answer depends on which way a normal points.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, KDTree, QhullError

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import UP, length, unit
from ..terrain.terrain import Terrain

_TOLERANCE = 0.002  # m by which a piece may stand proud of the true surface.
_PLATE = 0.015  # m. Floors are thickened downward by this, and walls by the tolerance.
_WALL = 0.3  # Cosine of the slope past which a patch is a wall.
_MOST_FACES = 600  # A solid with more is not worth testing for being convex.
_WELD = 1e-5  # m within which two corners are one.


@dataclass(frozen=True)
class Piece:
    """The convex hull of `corners` (n, 3). `owner` indexes the terrain's `names`."""

    corners: Floats
    owner: int


def convex_pieces(terrain: Terrain, points: Floats, margin: float) -> list[Piece]:
    """Pieces for all that lies within `margin` of `points` (n, 3): places that the body visits."""
    terrain = terrain.near(points, margin)
    corners = terrain.vertices[terrain.triangles]
    centres = corners.mean(1)
    radii = length(corners - centres[:, None]).max(1, initial=0)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    near = (KDTree(points).query(centres)[0] < margin + radii) & (length(areas) > _WELD**2)

    pieces, loose = [], near.copy()
    for faces in _groups(_islands(terrain.triangles, terrain.owners), near):
        solid = _convex_solid(corners[faces], points) if 4 <= len(faces) <= _MOST_FACES else None
        if solid is not None:
            pieces.append(Piece(solid, int(terrain.owners[faces[0]])))
            loose[faces] = False
    return pieces + _plates(terrain, corners[loose], areas[loose], terrain.owners[loose])


def _islands(triangles: Indices, labels: Indices) -> Indices:
    """A number for each triangle, shared by those of one label that are joined by vertices."""
    keys = triangles + labels[:, None].astype(np.int64) * (triangles.max(initial=0) + 1)
    nodes = np.unique(keys, return_inverse=True)[1].reshape(-1, 3)
    count = nodes.max(initial=0) + 1
    edges = (np.ones(2 * len(nodes), bool), (nodes[:, :2].ravel(), nodes[:, 1:].ravel()))
    return connected_components(coo_array(edges, (count, count)), directed=False)[1][nodes[:, 0]]


def _groups(labels: Indices, wanted: Mask) -> list[Indices]:
    """The members of each label that has a wanted one."""
    members = np.flatnonzero(np.isin(labels, labels[wanted]))
    members = members[np.argsort(labels[members], kind="stable")]
    return np.split(members, np.flatnonzero(np.diff(labels[members])) + 1) if len(members) else []


def _convex_solid(corners: Floats, visited: Floats) -> Floats | None:
    """The corners of these triangles' hull, if they cover it, and it is not a room."""
    try:
        hull = ConvexHull(corners.reshape(-1, 3))
    except QhullError:
        return None

    def depth(points: Floats) -> Floats:
        return -(points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(1)

    area = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).sum() / 2
    dents = depth(np.vstack([hull.points, corners.mean(1)])).max()
    if dents > _TOLERANCE or abs(area / hull.area - 1) > 0.002:
        return None
    lived_in = np.mean(depth(visited[:: 1 + len(visited) // 200]) > 10 * _PLATE) > 0.02
    return None if lived_in else hull.points[hull.vertices]


def _plates(terrain: Terrain, corners: Floats, areas: Floats, owners: Indices) -> list[Piece]:
    """Halve each group of triangles, by direction and by place, until it is one flat patch."""
    welded = np.unique((corners / _WELD).round().reshape(-1, 3), axis=0, return_inverse=True)[1]
    triangles, labels = welded.reshape(-1, 3), owners.astype(np.int64)
    pieces, waiting = [], np.ones(len(corners), bool)
    while waiting.any():
        labels[waiting] = _islands(triangles[waiting], labels[waiting])
        labels[~waiting] = -1
        for faces in _groups(labels, waiting):
            plate = _plate(terrain, corners[faces], areas[faces])
            if plate is None:
                labels[faces] = 2 * labels[faces] + _halves(corners[faces], areas[faces])
            else:
                pieces.append(Piece(plate, int(owners[faces[0]])))
                waiting[faces] = False
    return pieces


def _plate(terrain: Terrain, corners: Floats, areas: Floats) -> Floats | None:
    """A thin solid behind these triangles, if they are flat and their outline is convex."""
    normal = unit(np.sign(areas @ areas[length(areas).argmax()]) @ areas)
    points = corners.reshape(-1, 3)
    if len(corners) > 1:
        if np.ptp(points @ normal) > _TOLERANCE:
            return None
        across = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
        outline = ConvexHull(points @ np.stack([across, np.cross(normal, across)], 1))
        # In two dimensions, `volume` is the area and `area` the perimeter.
        added = (outline.volume - np.abs(areas @ normal).sum()) / outline.area
        points = points[outline.vertices]
        ragged = added < np.sqrt(length(areas).mean())
        if added > _TOLERANCE / 4 and not (ragged and _lies_on(terrain, points)):
            return None
    if abs(normal[2]) > _WALL:
        return np.vstack([points, points - _PLATE * UP])
    return np.vstack([points + _TOLERANCE / 2 * normal, points - _TOLERANCE / 2 * normal])


def _lies_on(terrain: Terrain, outline: Floats) -> bool:
    """Whether the ground carries on under all of a polygon, as round a patch of a fine mesh."""
    shares = np.linspace(0, 1, 8, endpoint=False)[:, None, None]
    rim = (outline + shares * (np.roll(outline, 1, 0) - outline)).reshape(-1, 3)
    points = rim + shares * (outline.mean(0) - rim)
    ground = terrain.height(points, points[..., 2] + _PLATE)
    return bool(np.abs(ground - points[..., 2]).max() <= _TOLERANCE)


def _halves(corners: Floats, areas: Floats) -> Mask:
    normals, centres = unit(areas), corners.mean(1)
    # A normal times itself is the same whichever way it points.
    directions = (normals[:, :, None] * normals[:, None]).reshape(-1, 9)
    features = np.hstack([centres, directions * 2 * np.ptp(centres, axis=0).max()])
    features -= features.mean(0)
    half = features @ np.linalg.eigh(features.T @ features)[1][:, -1] > 0
    return half if 0 < half.sum() < len(half) else np.arange(len(half)) % 2 == 0
