"""Points on a character's meshes, bound to its joints."""

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...core.errors import SurefootError
from ...core.motion.character import ADULT_LEG, Skin
from ...core.rigging.joints import Joints, carriers
from ...core.rigging.skeleton import Skeleton
from ...core.rigging.surface import Samples, sample_skin
from .meshes import Piece, skin_pieces

_LEAST_WEIGHT = 1e-4  # Blender leaves a vertex with less than this where it is.


def read_skin(
    armature: bpy.types.Object,
    scene: bpy.types.Scene,
    skeleton: Skeleton,
    joints: Joints,
    rest: Floats,
    to_joints: Floats,
    feet_only: bool,
) -> Skin | None:
    """`rest` holds the joints' own matrices in the armature's space. `to_joints` (joints, 4, 4)
    takes that space to each joint's rigid frame, in metres.
    """
    with skin_pieces(armature, scene) as pieces:
        if not any(len(piece.vertices) for piece in pieces):
            return None
        _require_finite(pieces)
        firsts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
        vertices = np.vstack([piece.vertices for piece in pieces])
        triangles = np.vstack([piece.triangles + firsts[at] for at, piece in enumerate(pieces)])
        hips, knees, ankles = rest[
            np.array([[g.thigh, g.shin, g.foot] for g in joints.legs]).T, :3, 3
        ]
        leg = np.linalg.norm([knees - hips, ankles - knees], axis=-1).sum(0).mean()
        samples = sample_skin(vertices, triangles, knees, ankles, leg / ADULT_LEG, feet_only)

        # Weights can only be read one vertex at a time, so read no more than the points need.
        used, corners = np.unique(samples.corners, return_inverse=True)
        joint_of = carriers(skeleton, joints)
        spans = np.split(used, np.searchsorted(used, firsts[1:-1]))
        weights = np.vstack(
            [
                _weights(piece, span - first, skeleton, joint_of)
                for piece, span, first in zip(pieces, spans, firsts, strict=False)
            ]
        )
    corners = corners.reshape(-1, 3)
    bound = weights.any(1)[corners].all(1)
    if not bound.any():
        return None
    samples = Samples(corners[bound], samples.shares[bound])
    return Skin(_bind(vertices[used], weights, samples, to_joints), samples.shares.max(1) == 1)


def _weights(piece: Piece, vertices: Indices, skeleton: Skeleton, joint_of: Indices) -> Floats:
    """(vertices, joints). Each row sums to 1, or to 0 where no bone moves the vertex."""
    weights = np.zeros((len(vertices), joint_of.max() + 1))
    if piece.bone:
        weights[:, joint_of[skeleton.index[piece.bone]]] = 1
        return weights
    bones = (skeleton.index.get(group.name, -1) for group in piece.obj.vertex_groups)
    joints = {
        group: joint_of[bone]
        for group, bone in enumerate(bones)
        if bone >= 0 and skeleton.deforms[bone]
    }
    own = piece.mesh.vertices
    entries = [
        (row, joint, member.weight)
        for row, vertex in enumerate(vertices.tolist())
        for member in own[vertex].groups[:]
        if (joint := joints.get(member.group)) is not None
    ]
    if entries:
        rows, columns, values = zip(*entries, strict=True)
        np.add.at(weights, (rows, columns), values)
    total = weights.sum(1, keepdims=True)
    return np.where(total > _LEAST_WEIGHT, weights / np.maximum(total, _LEAST_WEIGHT), 0)


def _bind(vertices: Floats, weights: Floats, samples: Samples, to_joints: Floats) -> Floats:
    """A point on a face is a blend of its posed corners, so their coordinates blend too."""
    coordinates = np.zeros((len(samples.shares), len(to_joints), 4))
    homogeneous = np.column_stack([vertices, np.ones(len(vertices))])
    for joint in np.flatnonzero(weights.any(0)):
        weighted = weights[:, [joint]] * homogeneous
        coordinates[:, joint] = samples.blend(weighted @ to_joints[joint].T)
    return coordinates


def _require_finite(pieces: list[Piece]) -> None:
    for piece in pieces:
        if not np.isfinite(piece.vertices).all():
            raise SurefootError(
                f'The skin "{piece.obj.name}" has vertices that are not numbers. '
                "Delete them, or hide the mesh."
            )
