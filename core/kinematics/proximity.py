"""How far convex patches are from triangles, and from each other. No normal's sign is used."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.rotations import cross, dot, length, unit
from ..terrain.terrain import Terrain
from .flesh import Flesh, flesh_of

_GRAZE = 0.08  # Share of its length by which a patch is in an edge, and still lies across it.
_REFINEMENTS = 3  # Each halves the way from a patch's centre to its nearest point.
# Decimals of a metre. Triangles that share an edge are equally near, as are a patch's two ends to
# an edge across it. If rounding errors chose, any edit would change every passage of a shot.
_TIED = 9


class Gaps(NamedTuple):
    """A plane with this `normal` leaves `width` between two things, or less than 0 if they overlap.

    The normal faces the first, whose point `nearest` is the one that must move.
    """

    width: Floats
    normal: Floats
    nearest: Floats


Nearby = tuple[Indices, Indices, Gaps, Indices]
"""Frames, patches, their gaps, and the triangles that those are to."""


def patch_gaps(
    flesh: Flesh, clip: Clip, terrain: Terrain, reach: Floats, shifts: Floats | None = None
) -> Nearby:
    """All that is within `reach` (frames, patches) of the patch's centre.

    The patches may first be moved by `shifts` (frames, patches, 3).
    """
    shifts = np.zeros((*reach.shape, 3)) if shifts is None else shifts
    centres = (flesh.centres(clip) + shifts).reshape(-1, 3)
    sphere, triangle, away = terrain.within(centres, reach.ravel())
    # Of the triangles that lie one way from a patch, only the nearest can matter.
    ways = np.rint(1.4 * unit(centres[sphere] - terrain.nearest(centres[sphere], triangle)))
    order = np.argsort(away.round(_TIED), kind="stable")
    first = order[np.unique((27 * sphere + ways @ [9, 3, 1])[order], return_index=True)[1]]
    frame, patch = np.divmod(sphere[first], len(flesh.radii))
    points = flesh.points(clip, frame, patch) + shifts[frame, patch, None]
    gaps = _gaps_to_triangles(points, centres[sphere[first]], terrain, triangle[first])
    return frame, patch, gaps, triangle[first]


def with_arms_through(character: Character, clip: Clip, terrain: Terrain, near: Nearby) -> Nearby:
    """Where an arm's bones cross a face, all of it that is behind that face must come back.

    On its own, a patch that is inside a wall or under a table looks clear of it.
    """
    flesh, frames, patches, gaps, triangles = flesh_of(character), *near
    centres = flesh.centres(clip)
    for arm in character.arms:
        own = np.isin(flesh.joints, character.subtree(arm.forearm)) & ~flesh.carried
        if not (is_hand := own & (flesh.joints != arm.forearm)).any():
            continue
        joints = clip.positions[:, [arm.upper, arm.forearm, arm.hand]]
        line = np.concatenate([joints, centres[:, is_hand].mean(1, keepdims=True)], 1)
        face, normal, point = _first_crossings(terrain, line)
        is_behind = dot(centres - point[:, None], normal[:, None]) < 0
        is_behind &= own & (face >= 0)[:, None]
        frame, patch = np.nonzero(is_behind)
        nearest = _furthest_back(flesh.points(clip, frame, patch), normal[frame])
        width, kept = dot(nearest - point[frame], normal[frame]), ~is_behind[frames, patches]
        olds = frames, patches, triangles, *gaps
        news = frame, patch, face[frame], width, normal[frame], nearest
        frames, patches, triangles, *rest = (
            np.concatenate([old[kept], new]) for old, new in zip(olds, news, strict=True)
        )
        gaps = Gaps(*rest)
    return frames, patches, gaps, triangles


def _first_crossings(terrain: Terrain, lines: Floats) -> tuple[Indices, Floats, Floats]:
    """The first face that each line (n, points, 3) meets, or -1; its normal back; and where."""
    starts, ends = (each.swapaxes(0, 1).reshape(-1, 3) for each in (lines[:, :-1], lines[:, 1:]))
    faces, normals, ends = np.full(len(starts), -1), 0 * starts, ends.copy()
    some = np.arange(len(starts))
    # A probe finds any face, so it is cut short until it finds no more.
    while len(some) and (hit := (found := terrain.crossings(starts[some], ends[some])) >= 0).any():
        some, found = some[hit], found[hit]
        way, normal = ends[some] - starts[some], terrain.normals(found)
        corner = terrain.vertices[terrain.triangles[found, 0]]
        share = dot(corner - starts[some], normal) / dot(way, normal)
        faces[some], normals[some] = found, -normal * np.sign(dot(way, normal))[:, None]
        ends[some] = starts[some] + (1 - 1e-4) * share[:, None] * way
    first = (faces.reshape(-1, len(lines)) >= 0).argmax(0) * len(lines) + np.arange(len(lines))
    return faces[first], normals[first], ends[first]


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
    # A limb that lies across an edge is clear of it by a plane that no nearest point shows.
    some = np.flatnonzero(best.width < 0)
    points, corners = points[some], terrain.vertices[terrain.triangles[triangles[some]]]
    spans = points - points[:, ::-1]
    axis = spans[np.arange(len(some)), length(spans).argmax(1)]
    for edge in (corners - np.roll(corners, 1, 1)).swapaxes(0, 1):
        normal = unit(cross(edge, axis))
        normal *= np.sign(dot(normal, side[some]))[:, None]
        nearest = _furthest_back(points, normal)
        width = dot(nearest - _furthest_back(corners, -normal), normal)
        better = width > np.maximum(best.width[some], -_GRAZE * length(axis))
        better &= length(normal) > 0.5
        for kept, found in zip(best, (width, normal, nearest), strict=True):
            kept[some[better]] = found[better]
    return best


def gaps_between(points: Floats, others: Floats, normal: Floats) -> Gaps:
    """Between two patches (n, points, 3), along a `normal` that faces the first."""
    nearest = _furthest_back(points, normal)
    return Gaps(dot(nearest - _furthest_back(others, -normal), normal), normal, nearest)


def _furthest_back(points: Floats, normal: Floats) -> Floats:
    along = (points @ normal[..., None])[..., 0]
    return points[np.arange(len(points)), along.round(_TIED).argmin(1)]
