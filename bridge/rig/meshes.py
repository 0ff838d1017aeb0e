"""The meshes of a character's skin, in the bind pose."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...core.rigging.matrices import move
from .membership import carrying_bone, skinned_to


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
    shown.sort(key=lambda obj: obj.name)
    if not any(map(_is_shaped, shown)):
        yield [_piece(obj, obj.data, armature) for obj in shown]
        return
    with _at_rest(armature) as depsgraph:
        yield [_piece(obj, obj.evaluated_get(depsgraph).data, armature) for obj in shown]


def _is_shaped(obj: bpy.types.Object) -> bool:
    """Whether the viewport shows other than the mesh's own vertices, even at rest."""
    keys = obj.data.shape_keys.key_blocks[1:] if obj.data.shape_keys else []
    return any(key.value for key in keys) or any(
        modifier.show_viewport and modifier.type != "ARMATURE" for modifier in obj.modifiers
    )


@contextmanager
def _at_rest(armature: bpy.types.Object) -> Iterator[bpy.types.Depsgraph]:
    """The user's own scene, since a copy would take seconds to set up its subdivision again."""
    position = armature.data.pose_position
    armature.data.pose_position = "REST"
    try:
        yield bpy.context.evaluated_depsgraph_get()
    finally:
        armature.data.pose_position = position
        bpy.context.view_layer.update()


def _piece(obj: bpy.types.Object, mesh: bpy.types.Mesh, armature: bpy.types.Object) -> Piece:
    placed = armature.matrix_world.inverted() @ obj.matrix_world
    bone = None if armature in skinned_to(obj) else carrying_bone(obj, armature)
    if bone:
        posed = armature.pose.bones[bone]
        placed = posed.bone.matrix_local @ posed.matrix.inverted_safe() @ placed
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    return Piece(obj, mesh, move(np.array(placed), vertices.astype(float)), triangles, bone)
