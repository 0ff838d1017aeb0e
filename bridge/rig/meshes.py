"""The meshes of a character's skin, in the bind pose."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...core.rigging.matrices import move
from ..meshes import read_mesh
from .membership import carrying_bone, skinned_to
from .sandbox import sandbox

# Modifiers that pose, simulate or only shade. The rest give the skin its shape.
_NOT_SHAPING = {
    *("ARMATURE", "CORRECTIVE_SMOOTH", "HOOK", "MESH_DEFORM", "SURFACE_DEFORM"),
    *("CLOTH", "COLLISION", "PARTICLE_SYSTEM", "SOFT_BODY"),
    *("EDGE_SPLIT", "NORMAL_EDIT", "TRIANGULATE", "UV_PROJECT", "UV_WARP", "WEIGHTED_NORMAL"),
}
_MOST_LEVELS = 2
_FINE_MESH = 10_000  # Faces. A mesh this fine is close to its smooth surface at any quality.


@dataclass(frozen=True)
class Piece:
    """One mesh, with `vertices` in the armature's space. `bone` carries it whole, if any does."""

    obj: bpy.types.Object
    mesh: bpy.types.Mesh
    vertices: Floats
    triangles: Indices
    bone: str | None


@contextmanager
def skin_pieces(armature: bpy.types.Object, scene: bpy.types.Scene) -> Iterator[list[Piece]]:
    """The visible pieces, or all of them if the whole skin is hidden."""
    worn = [
        obj
        for obj in scene.objects
        if obj.type == "MESH" and (armature in skinned_to(obj) or carrying_bone(obj, armature))
    ]
    shown = [obj for obj in worn if obj.visible_get()] or worn
    with ExitStack() as stack:
        yield [
            _piece(obj, stack.enter_context(_shaped(obj, scene)), armature)
            for obj in sorted(shown, key=lambda obj: obj.name)
        ]


@contextmanager
def _shaped(obj: bpy.types.Object, scene: bpy.types.Scene) -> Iterator[bpy.types.Mesh]:
    """The mesh with its shape keys and modifiers, but not posed."""
    keys = obj.data.shape_keys.key_blocks[1:] if obj.data.shape_keys else []
    shaping = [each for each in obj.modifiers if each.type not in _NOT_SHAPING]
    if not any(key.value for key in keys) and not any(each.show_viewport for each in shaping):
        yield obj.data
        return
    with sandbox(obj, scene) as box:
        if box.copy.parent_type == "ARMATURE":
            box.copy.parent_type = "OBJECT"
        for modifier in [each for each in box.copy.modifiers if each.type in _NOT_SHAPING]:
            box.copy.modifiers.remove(modifier)
        for modifier in box.copy.modifiers:
            if modifier.type == "SUBSURF":
                _economise(modifier, len(obj.data.polygons))
        shaped = box.at(scene.frame_current)
        yield shaped.to_mesh(preserve_all_data_layers=True, depsgraph=box.depsgraph)


def _economise(subdivision: bpy.types.SubsurfModifier, faces: int) -> None:
    """At its default settings, a mesh of triangles takes many seconds to subdivide."""
    subdivision.uv_smooth, subdivision.use_custom_normals = "NONE", False
    subdivision.levels = min(subdivision.levels, _MOST_LEVELS)
    subdivision.quality = min(subdivision.quality, 1 if faces > _FINE_MESH else 2)


def _piece(obj: bpy.types.Object, mesh: bpy.types.Mesh, armature: bpy.types.Object) -> Piece:
    placed = armature.matrix_world.inverted() @ obj.matrix_world
    bone = None if armature in skinned_to(obj) else carrying_bone(obj, armature)
    if bone:
        posed = armature.pose.bones[bone]
        placed = posed.bone.matrix_local @ posed.matrix.inverted_safe() @ placed
    vertices, triangles = read_mesh(mesh)
    return Piece(obj, mesh, move(np.array(placed), vertices.astype(float)), triangles, bone)
