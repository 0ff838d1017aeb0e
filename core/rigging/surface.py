"""Spread points over a skin: close together on the feet, and sparse elsewhere."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.character import ADULT_LEG, Character
from ..motion.rotations import basis, cross, dot, length, pick, unit
from ..terrain.grid import spread

_GRID = np.stack(np.meshgrid(*3 * [np.arange(-1.0, 2)]), -1).reshape(-1, 3)
DIRECTIONS = unit(_GRID[_GRID.any(1)])
"""To the faces, edges and corners of a cube."""

_ADULT_SPAN = 1.5  # m from the ankles to the base of the skull
_FOOT_SPACING = 0.014  # m on an adult: enough to pick a sole's own points from.
_SIDES = 3.0  # Times that, on the sides and the top of a shoe, which bear on nothing.
_UPRIGHT = 0.3  # The sine of a face's angle to the shin, under which it is a side.
_BODY_SPACING = 0.03  # m for an adult: less than a chair's leg is thick.
_HAND_SPACING = 0.035  # Lengths of the forearm.
_KNUCKLES = 0.07  # The same, on a hand that holds nothing.
_OUTLINE_SPACING = 0.12  # Between the extremes of the limbs, on a body that is only looked over.
_ONE_EXTREME = 0.025  # m within which two extremes are as good as one.
_MOST_OUTLINE = 900  # Points.
_MANY_VERTICES = 12_000  # More than this are thinned before their extremes are looked for.
_MOST_POINTS = 3000  # On each foot, and on the body.
_WIDEN = 1.2  # Growth of the spacing each time that a part has too many points.
_FOOT_TOP = 0.12  # m above an adult's ankle: a nosing can still catch the shin here.
_FOOT_REACH = 1.2  # m from an adult's ankle: a chibi's shoe can be longer than its leg.
_FINEST_CUT = 48  # Pieces into which one edge is cut, at most.
_CELL_BITS = 20  # Three of these fit one integer.
_ROUNDING = 1e-3  # Of a cut, so that an exact fit takes no extra one.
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

    def blend_rows(self, values: Floats) -> Floats:
        """`blend`, but quicker for long rows."""
        starts = np.arange(0, self.shares.size + 1, 3)
        shape = len(self.shares), len(values)
        from scipy.sparse import csr_array  # Late, or enabling the add-on would wait for it.

        return csr_array((self.shares.ravel(), self.corners.ravel(), starts), shape) @ values

    def nearest(self) -> Indices:
        """The vertex that each point is nearest to."""
        return self.corners[np.arange(len(self.corners)), self.shares.argmax(1)]


def islands(vertices: Floats, triangles: Indices, meshes: Indices) -> Indices:
    """A number for each vertex, shared by all that faces join to it. Seams are no border."""
    x, y, z = vertices.T
    places, welded = np.unique(
        x + np.e * y + np.pi * z + np.ptp(x) * 97 * meshes, return_inverse=True
    )
    # A graph whose first nodes are the triangles, each linked to its three corners.
    faces, nodes = len(triangles), len(triangles) + len(places)
    starts = 3 * np.minimum(np.arange(nodes + 1), faces)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    links = csr_array(
        (np.ones(3 * faces), faces + welded[triangles.ravel()], starts), (nodes, nodes)
    )
    return connected_components(links, directed=False)[1][faces + welded]


def stature(character: Character, joints: Floats) -> float:
    """1 for an adult, by the body's height and not the legs', which may be a chibi's."""
    ankles, hips = joints[np.array([[leg.foot, leg.thigh] for leg in character.legs]).T].mean(1)
    span, leg = length(np.array([joints[character.top], hips]) - ankles)
    return float(max(span / _ADULT_SPAN, leg / ADULT_LEG))


def sample_skin(
    vertices: Floats,
    triangles: Indices,
    meshes: Indices,
    character: Character,
    joints: Floats,
    dense: bool,
    has_hands: bool = False,
) -> Samples:
    """Points on some meshes at rest, among which the character's `joints` (n, 3) lie.

    `meshes` tells each vertex's. Unless `dense`, all but the feet get only an outline.
    One that `has_hands` to place gets as many on those.
    """
    hips, knees, ankles = joints[np.array([[g.thigh, g.shin, g.foot] for g in character.legs]).T]
    size = (length(knees - hips) + length(ankles - knees)).mean() / ADULT_LEG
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
        _cover(vertices, triangles[faces], foot, _FOOT_SPACING, _SIDES)
        for foot, faces in zip(feet, on_foot, strict=True)
    ]
    body, rest = triangles[~(on_foot[0] | on_foot[1])], ~(feet[0] | feet[1])
    for arm in character.arms:
        elbow, wrist = (joints[[arm.forearm, arm.hand]] - middle) @ frame
        beyond, forearm = vertices - wrist, float(length(wrist - elbow))
        hand = (beyond @ (wrist - elbow) > 0) & (length(beyond) < forearm) & rest
        if has_hands:
            parts.append(_cover(vertices, body[hand[body.T].all(0)], hand, _HAND_SPACING * forearm))
        elif len(own := np.flatnonzero(hand)):
            # Sparser points miss the fingertips, or the knuckles of a fist.
            parts.append(_at_vertices(own[_one_per_cell(vertices[own], _KNUCKLES * forearm)]))
    if dense:
        return _join([*parts, _cover(vertices, body, rest, _BODY_SPACING)])
    shrink = size / stature(character, joints)
    bones = segments(character, (joints - middle) @ frame * shrink)
    return _join([*parts, _outline(vertices * shrink, body, rest, meshes, bones)])


def segments(character: Character, joints: Floats) -> Floats:
    """(2, joints, 3): each joint, and the next. The last of a chain is a point."""
    ends = joints.copy()
    for joint in reversed(range(1, len(joints))):
        ends[character.parents[joint]] = joints[joint]
    return np.array([joints, ends])


def _outline(
    vertices: Floats, triangles: Indices, part: Mask, meshes: Indices, bones: Floats
) -> Samples:
    """The extremes of each mesh round each bone, and a few points between them."""
    own = np.flatnonzero(part)
    if len(own) > _MANY_VERTICES:
        own = own[_one_per_cell(vertices[own], _ONE_EXTREME / 2.5)]
    if not len(own):
        return _at_vertices(own)
    points = np.ascontiguousarray(vertices[own].T, np.float32)
    bone, depth = _nearest_bone(points, bones.astype(np.float32))
    groups = meshes[own] * bones.shape[1] + bone
    order = np.lexsort([-depth.round(4), groups])
    own, points, depth = own[order], points.take(order, 1), depth[order]
    # A little askew, so that a flat face gives a corner.
    reach = (DIRECTIONS + np.array([0.011, 0.007, 0.003])).astype(np.float32) @ points
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    spans = zip(starts, [*starts[1:], len(own)], strict=True)
    extremes = np.unique([first + reach[:, first:stop].argmax(1) for first, stop in spans])

    outermost = np.argsort(-depth.round(4), kind="stable")
    extremes = extremes[np.argsort(-depth[extremes].round(4), kind="stable")]
    corners = vertices.T.astype(np.float32).take(triangles.T, 1)
    longest = np.sqrt(np.square(corners - np.roll(corners, 1, 1)).sum(0).max(0))
    large = longest > _OUTLINE_SPACING
    on_faces = _lattices(triangles[large], longest[large] / _OUTLINE_SPACING)
    asking = _join([_at_vertices(own[np.append(extremes, outermost)]), on_faces])
    places = np.vstack([points.T[extremes], points.T[outermost], on_faces.blend(vertices)])
    kept, widening = np.arange(len(places)), 1.0
    while True:
        # Each cell goes to the first that asks for it.
        tips = _one_per_cell(places[: len(extremes)], widening * _ONE_EXTREME)
        kept = np.union1d(tips, kept[_one_per_cell(places[kept], widening * _OUTLINE_SPACING)])
        if len(kept) <= _MOST_OUTLINE:
            return asking[kept]
        widening *= _WIDEN * len(kept) / _MOST_OUTLINE


def _nearest_bone(points: Floats, bones: Floats) -> tuple[Indices, Floats]:
    """For points (3, n), the nearest of some segments (2, m, 3), and the square of its distance."""
    heads, along = bones[0], bones[1] - bones[0]
    lengths = length(along)[:, None]
    ahead = unit(along) @ points - dot(unit(along), heads)[:, None]
    within = np.minimum(np.maximum(ahead, 0), lengths)
    squares = dot(heads, heads)[:, None] - 2 * heads @ points + within * (within - 2 * ahead)
    return squares.argmin(0), squares.min(0) + (points * points).sum(0)


def _at_vertices(own: Indices) -> Samples:
    return Samples(np.repeat(own[:, None], 3, 1), np.tile([1.0, 0, 0], (len(own), 1)))


def _cover(
    vertices: Floats, triangles: Indices, part: Mask, spacing: float, sides: float = 1.0
) -> Samples:
    """The part's vertices that matter, and points on its faces wherever they leave a gap.

    On faces that do not look down, those are `sides` times as far apart.
    """
    own = np.flatnonzero(part)
    at_vertices = _at_vertices(own)
    if not len(own):
        return at_vertices
    a, b, c = vertices[triangles.T]
    areas = length(normals := cross(b - a, c - a))
    spacing = max(spacing, np.sqrt(areas.sum() / 2 / _MOST_POINTS))
    longest = np.max([length(edge) for edge in (a - b, b - c, c - a)], 0)
    # Normals may point either way, so a face is taken to look away from the part's middle.
    outward = np.sign(dot(normals, a - vertices[own].mean(0)))
    longest /= np.where(-outward * normals[:, 1] < _UPRIGHT * areas, sides, 1)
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
