"""What a character wears, as meshes that its stand-in deforms."""

from contextlib import ExitStack
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Key, Object, PoseBone
from mathutils import Matrix
from scipy.spatial import KDTree

from ...core.arrays import Floats
from ..animation.actions import all_curves
from ..files.shapes import apply_modifiers, apply_under_shape_keys
from ..meshes import read_vertices
from ..rig.attachments import CAGES, Anchor, armatures_of, cages_of, carrying_bone
from ..scene import to_world
from .borrowing import borrow_name


@dataclass(frozen=True)
class Worn:
    """Something that is worn. `bones` has the one for each of its vertex groups, or for "" if one
    carries it whole. `matrix` takes it into their rest pose. `shapes` is (frames, shape keys)."""

    obj: Object
    bones: dict[str, str]
    matrix: Floats
    shapes: Floats


def read_part(obj: Object, armature: Object, shapes: Floats) -> Worn | None:
    """As things stand on the current frame. None if no bone of the armature moves it."""
    weighed, world = _skinned_cage(obj) or obj, obj.matrix_world
    rigs, pose = armatures_of(weighed), armature.pose.bones
    rig = armature if armature in rigs else next(iter(rigs), None)
    deforming = {bone.name for bone in rig.data.bones if bone.use_deform} if rig else set()
    groups = [group.name for group in weighed.vertex_groups if group.name in deforming]
    if rig == armature:
        bones = {name: name for name in groups}
        return Worn(obj, bones, np.array(armature.matrix_world.inverted() @ world), shapes)
    # Clothes and props often have an armature of their own, which follows the body's.
    holds = {name: Anchor(rig, name) for name in groups} or {"": Anchor(obj)}
    bones = {name: carrying_bone(hold, armature) for name, hold in holds.items()}
    if not (obj.data and all(bones.values())):
        return None
    group, bone = next(iter(bones.items()))
    if rig and group:
        world = _deform(rig, rig.pose.bones[group]) @ rig.matrix_world.inverted() @ world
    return Worn(obj, bones, np.array(_deform(armature, pose[bone]).inverted_safe() @ world), shapes)


def _deform(rig: Object, bone: PoseBone) -> Matrix:
    """From the rig's rest pose into the world."""
    return rig.matrix_world @ bone.matrix @ bone.bone.matrix_local.inverted()


def _skinned_cage(obj: Object) -> Object | None:
    """The mesh through which bones deform this one, if they do not do so themselves."""
    is_caged = obj.type == "MESH" and not armatures_of(obj)
    return next((cage for cage in cages_of(obj) if is_caged and armatures_of(cage)), None)


def add_skin(
    part: Worn,
    armature: Object,
    at_rest: Floats,
    first_frame: int,
    names: ExitStack,
    notes: list[str],
) -> list[Object]:
    """`at_rest` takes the part into the armature's space. Each instance becomes a skin too."""
    name, copy = part.obj.name, part.obj.copy()
    copy.data, copy.hide_viewport = part.obj.data.copy(), False
    bpy.context.scene.collection.objects.link(copy)
    if cage := _skinned_cage(part.obj):
        _weigh_as(copy, cage)
    if keys := getattr(copy.data, "shape_keys", None):
        keys.animation_data_clear()
    if not apply_under_shape_keys(copy):
        notes.append(f'"{name}" keeps its shape keys, but not the modifiers that change them.')
    skins = []
    for shape in (copy, *apply_modifiers([copy])):
        shown = shape.evaluated_get(bpy.context.evaluated_depsgraph_get())
        mesh = shape.data.copy() if shape.type == "MESH" else bpy.data.meshes.new_from_object(shown)
        for index, slot in enumerate(shape.material_slots[: len(mesh.materials)]):
            mesh.materials[index] = slot.material
        matrix = Matrix(at_rest.tolist()) @ (Matrix() if shape == copy else shape.matrix_basis)
        mesh.transform(matrix, shape_keys=True)
        if matrix.is_negative:
            mesh.flip_normals()
        skins.append(_skinned(bpy.data.objects.new(name, mesh), armature, part))
        bpy.context.scene.collection.objects.unlink(shape)
    borrow_name(names, bpy.data.objects, skins[0], apart_from_bones(armature, name))
    borrow_name(names, bpy.data.meshes, skins[0].data, part.obj.data.name)
    if keys := skins[0].data.shape_keys:
        _key_shapes(keys, part.shapes, first_frame)
    return skins


def apart_from_bones(armature: Object, name: str) -> str:
    """An engine knows a node by its name alone."""
    return f"{name} Object" if name.lower() in map(str.lower, armature.data.bones.keys()) else name


def _weigh_as(copy: Object, cage: Object) -> None:
    """No engine has cages. Each vertex takes the weights of the cage's nearest, as both rest."""
    own, theirs = (to_world(read_vertices(obj.data), obj.matrix_world) for obj in (copy, cage))
    for modifier in [each for each in copy.modifiers if each.type in CAGES]:
        copy.modifiers.remove(modifier)
    copy.vertex_groups.clear()
    groups = [copy.vertex_groups.new(name=group.name) for group in cage.vertex_groups]
    for vertex, nearest in enumerate(KDTree(theirs).query(own)[1].tolist()):
        for member in cage.data.vertices[nearest].groups:
            groups[member.group].add([vertex], member.weight, "REPLACE")


def _skinned(skin: Object, armature: Object, part: Worn) -> Object:
    bpy.context.scene.collection.objects.link(skin)
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = armature, armature
    groups, vertices = skin.vertex_groups, skin.data.vertices
    others = {g.index: bone for g in groups if (bone := part.bones.get(g.name, g.name)) != g.name}
    members = [(v.index, m.group, m.weight) for v in (vertices if others else ()) for m in v.groups]
    for group in [group for group in groups if part.bones.get(group.name) != group.name]:
        groups.remove(group)
    for bone in {*part.bones.values()} - {*groups.keys()} & {*armature.data.bones.keys()}:
        groups.new(name=bone)
    for vertex, index, weight in (member for member in members if member[1] in others):
        groups[others[index]].add([vertex], weight, "ADD")
    if "" in part.bones:
        groups[part.bones[""]].add(range(len(vertices)), 1, "REPLACE")
    return skin


def _key_shapes(keys: Key, values: Floats, first_frame: int) -> None:
    """Whatever moved them, keys or drivers, becomes a key on every frame."""
    frames = first_frame + np.arange(len(values))
    for block, track in zip(keys.key_blocks, values.T, strict=True):
        block.value = track[0]
        if np.ptp(track):
            block.keyframe_insert("value", frame=first_frame)
            path, curves = block.path_from_id("value"), all_curves(keys.animation_data.action)
            curve = next(c for c in curves if c.data_path == path and len(c.keyframe_points) == 1)
            curve.keyframe_points.add(len(track) - 1)
            curve.keyframe_points.foreach_set("co", np.column_stack([frames, track]).ravel())
            curve.update()
