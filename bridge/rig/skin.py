"""Points on a character's meshes, bound to its joints."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Indices, Mask
from ...core.motion.character import Character, Skin
from ...core.rigging.garments import with_garments
from ...core.rigging.matrices import invert, move, rigid
from ...core.rigging.surface import Samples, islands, sample_skin
from .meshes import Influences, SkinMesh
from .posture import Figure

_LEAST_WEIGHT = 1e-4  # Blender leaves a vertex with less than this where it is.
_NEARLY_ALL = 0.9  # Of a vertex's weight.
_FEW = 8  # Vertices that tell whether a mesh is all on one bone.


@dataclass(frozen=True)
class Sources:
    """Where a skin's points came from.

    For each of its meshes: the object, its count of vertices, and a piece's `rigid`. For each
    point: the nearest of the mesh's `vertices`, and whether nothing but the joints moves it.
    """

    objects: tuple[Object, ...]
    counts: tuple[int, ...]
    rigid: tuple[Floats | None, ...]
    vertices: Indices
    is_modelled: Mask


def read_skin(
    pieces: list[SkinMesh],
    bare: Character,
    figure: Figure,
    bones: list[int],
    rest: Floats,
    dense: bool,
    hands: bool = False,
) -> tuple[Skin, Sources] | None:
    """`bones` are the character's joints among the rig's, whose `rest` is in its own space."""
    if not pieces:
        return None
    firsts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    vertices = np.vstack([_in_place(piece, figure, bones, rest) for piece in pieces])
    triangles = np.vstack([piece.triangles + firsts[at] for at, piece in enumerate(pieces)])
    meshes = np.repeat(np.arange(len(pieces)), np.diff(firsts))
    samples = sample_skin(vertices, triangles, meshes, bare, rest[bones, :3, 3], dense, hands)

    used, corners = np.unique(samples.corners, return_inverse=True)
    found = _influences(pieces, firsts, used, figure.carriers)
    corners = corners.reshape(-1, 3)
    bound = (np.bincount(found.rows, minlength=len(used)) > 0)[corners].all(1)
    if not bound.any():
        return None
    samples = Samples(corners[bound], samples.shares[bound])
    coordinates = samples.blend_rows(_bind(found, len(used), figure, bones, rest))

    nearest = samples.nearest()
    heaviest, by_weight = np.zeros(len(used), int), np.argsort(found.weights, kind="stable")
    heaviest[found.rows[by_weight]] = found.bones[by_weight]
    own = used[nearest]
    skin = Skin(
        coordinates.reshape(len(own), -1, 4),
        vertices=samples.shares.max(1) == 1,
        meshes=meshes[own],
        names=tuple(piece.obj.name for piece in pieces),
    )
    parts = islands(vertices, triangles, meshes)[own]
    modelled = np.bincount(found.rows, found.weights * figure.is_modelled[found.bones])[nearest]
    sources = Sources(
        objects=tuple(piece.obj for piece in pieces),
        counts=tuple(len(piece.vertices) for piece in pieces),
        rigid=tuple(piece.rigid for piece in pieces),
        vertices=own - firsts[meshes[own]],
        is_modelled=(modelled > _NEARLY_ALL)
        & np.array([each.steady for each in pieces])[meshes[own]],
    )
    return with_garments(bare, skin, parts, heaviest[nearest]), sources


def _in_place(piece: SkinMesh, figure: Figure, joints: list[int], rest: Floats) -> Floats:
    """A prop may be modelled anywhere, and only the pose of its bone brings it to the body."""
    some = np.linspace(0, len(piece.vertices) - 1, _FEW).astype(int)
    bone, *others = set(piece.weigh(some).bones.tolist()) or {joints[0]}
    if others or bone in joints or figure.carriers[bone] < 0:
        return piece.vertices
    both = [joints[figure.carriers[bone]], bone]
    joint, own = figure.worlds(both) @ invert(rest[both])
    return move(invert(joint) @ own, piece.vertices)


def _influences(
    pieces: list[SkinMesh], firsts: Indices, used: Indices, carriers: Indices
) -> Influences:
    """Of the bones that go with a joint, on the `used` vertices. Each one's weights sum to 1."""
    starts, each = np.searchsorted(used, firsts), []
    for at, piece in enumerate(pieces):
        found = piece.weigh(used[starts[at] : starts[at + 1]] - firsts[at])
        each.append(found._replace(rows=found.rows + starts[at]))
    rows, bones, weights, positions = map(np.concatenate, zip(*each, strict=True))
    weights = weights * (carriers[bones] >= 0)
    total = np.bincount(rows, weights)[rows]
    kept = (weights > 0) & (total > _LEAST_WEIGHT)
    return Influences(rows[kept], bones[kept], weights[kept] / total[kept], positions[kept])


def _bind(found: Influences, count: int, figure: Figure, joints: list[int], rest: Floats) -> Floats:
    """The coordinates of `count` vertices, as (vertices, 4 for each joint)."""
    bones, which = np.unique(found.bones, return_inverse=True)
    into_joints = invert(rigid(figure.worlds(joints)))[figure.carriers[bones]]
    matrices = into_joints @ figure.worlds(bones.tolist()) @ invert(rest[bones])
    local = np.column_stack([move(matrices[which], found.positions), np.ones(len(which))])
    slots = 4 * (found.rows * len(joints) + figure.carriers[found.bones])[:, None] + np.arange(4)
    values = local * found.weights[:, None]
    sums = np.bincount(slots.ravel(), values.ravel(), 4 * count * len(joints))
    return np.asarray(sums, float).reshape(count, -1)
