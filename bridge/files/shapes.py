"""Exporters keep a mesh's shape keys or its modifiers, never both. So apply the modifiers first."""

import bmesh
import bpy
import numpy as np
from bpy.types import Object

from .contents import curves_of

# Modifiers whose effect changes from frame to frame, other than an armature's.
_MOVING = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "HOOK", "MESH_CACHE", "MESH_DEFORM"),
    *("MESH_SEQUENCE_CACHE", "OCEAN", "PARTICLE_SYSTEM", "SOFT_BODY", "SURFACE_DEFORM", "WAVE"),
}


def has_moving_modifier(obj: Object) -> bool:
    is_keyed = any(curve.data_path.startswith("modifiers[") for curve in curves_of(obj))
    return is_keyed or any(each.show_viewport and each.type in _MOVING for each in obj.modifiers)


def apply_under_shape_keys(obj: Object) -> bool:
    """Leave the mesh only its armatures. False if the others could only be dropped.

    That is so when they give each shape another number of vertices, as Decimate may.
    """
    if obj.type != "MESH" or not obj.data.shape_keys:
        return True
    others = [each for each in obj.modifiers if each.type != "ARMATURE"]
    is_kept = not any(each.show_viewport for each in others) or _apply(obj)
    for modifier in others:
        obj.modifiers.remove(modifier)
    return is_kept


def apply_modifiers(objects: list[Object]) -> list[Object]:
    """All but armatures, on meshes with no shape keys. Returns their instances, as objects."""
    modified = {
        obj
        for obj in objects
        if obj.type == "MESH" and any(each.type != "ARMATURE" for each in obj.modifiers)
    }
    skins = [
        m for obj in modified for m in obj.modifiers if m.type == "ARMATURE" and m.show_viewport
    ]
    for modifier in skins:
        modifier.show_viewport = False
    depsgraph, copies, instances = bpy.context.evaluated_depsgraph_get(), {}, []
    for each in depsgraph.object_instances:
        if each.is_instance and each.object.type == "MESH" and each.parent.original in modified:
            if (shape := each.object.data.as_pointer()) not in copies:
                copies[shape] = bpy.data.meshes.new_from_object(each.object)
            local = each.parent.matrix_world.inverted_safe() @ each.matrix_world
            instances.append((copies[shape], each.parent.original, local))
    meshes = [bpy.data.meshes.new_from_object(obj.evaluated_get(depsgraph)) for obj in modified]
    for obj, mesh in zip(modified, meshes, strict=True):
        obj.data, obj.instance_type = mesh, "NONE"
        for modifier in [each for each in obj.modifiers if each.type != "ARMATURE"]:
            obj.modifiers.remove(modifier)
    for modifier in skins:
        modifier.show_viewport = True
    added = [bpy.data.objects.new(parent.name, mesh) for mesh, parent, _ in instances]
    for obj, (_, parent, local) in zip(added, instances, strict=True):
        bpy.context.scene.collection.objects.link(obj)
        obj.parent, obj.matrix_basis = parent, local
    return added


def _apply(obj: Object) -> bool:
    """The mesh keeps its own keys, so their actions, strips and drivers go on working."""
    obj.data = mesh = obj.data.copy() if obj.data.users > 1 else obj.data
    blocks = mesh.shape_keys.key_blocks
    skins = [each for each in obj.modifiers if each.type == "ARMATURE" and each.show_viewport]
    muted, was_pinned = [block for block in blocks if block.mute], obj.show_only_shape_key

    def isolate(on: bool) -> None:
        obj.show_only_shape_key = on or was_pinned
        for modifier in skins:
            modifier.show_viewport = not on
        for block in muted:
            block.mute = not on

    isolate(True)
    shapes, basis = [], bmesh.new()
    for obj.active_shape_key_index in range(len(blocks)):
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        shapes.append(np.empty(3 * len(shown.vertices), np.float32))
        shown.vertices.foreach_get("co", shapes[-1])
        if len(shapes) == 1:
            basis.from_mesh(shown)
    obj.active_shape_key_index = 0
    if is_even := len({len(shape) for shape in shapes}) == 1:
        basis.to_mesh(mesh)
        for block, shape in zip(blocks, shapes, strict=True):
            block.data.foreach_set("co", shape)
            block.vertex_group = ""  # It is in the shape now.
    basis.free()
    isolate(False)
    return is_even
