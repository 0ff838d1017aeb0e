"""An armature's bones as arrays, in the order of its pose."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.rigging.matrices import move
from ...core.rigging.skeleton import Skeleton


def read_matrices(collection: Any, attribute: str) -> Floats:
    """(members, 4, 4). Blender stores each matrix by columns."""
    flat = np.empty(16 * len(collection), np.float32)
    collection.foreach_get(attribute, flat)
    return flat.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def rest_matrices(armature: bpy.types.Object) -> Floats:
    """(bones, 4, 4), in the armature's own space."""
    bones = armature.data.bones
    order = {name: at for at, name in enumerate(bones.keys())}
    return read_matrices(bones, "matrix_local")[[order[bone.name] for bone in armature.pose.bones]]


def read_skeleton(armature: bpy.types.Object) -> Skeleton:
    """The rest pose as it stands in the world, but never mirrored, so that left stays left."""
    bones = [posed.bone for posed in armature.pose.bones]
    index = {bone.name: at for at, bone in enumerate(bones)}
    world = np.array(armature.matrix_world)
    if armature.matrix_world.is_negative:
        world[0] *= -1
    rest = world @ rest_matrices(armature)
    lengths = np.array([bone.length for bone in bones])
    return Skeleton(
        names=tuple(index),
        parents=tuple(index[bone.parent.name] if bone.parent else -1 for bone in bones),
        heads=rest[:, :3, 3],
        tails=move(rest, np.outer(lengths, [0, 1, 0])),
        deforms=np.array([bone.use_deform for bone in bones], bool),
    )
