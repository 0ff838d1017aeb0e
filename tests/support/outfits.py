"""Things for the `walker` fixture to wear and carry, attached in each way that Blender offers."""

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from surefoot import demo

from .rigs import editing, key, scene_frames

CLOG = 0.03  # m that a clog adds under the foot


def link(obj):
    bpy.context.scene.collection.objects.link(obj)
    return obj


def at_rest(walker, attach):
    """Attach things where they lie in the bind pose."""
    walker.data.pose_position = "REST"
    bpy.context.view_layer.update()
    made = attach()
    bpy.context.view_layer.update()
    walker.data.pose_position = "POSE"
    bpy.context.view_layer.update()
    return made


def constrain(owner, kind, target, bone=""):
    constraint = owner.constraints.new(kind)
    aim = constraint.targets.new() if kind == "ARMATURE" else constraint
    aim.target, aim.subtarget = target, bone
    if kind == "CHILD_OF" and bone:
        constraint.inverse_matrix = target.data.bones[bone].matrix_local.inverted()
    return constraint


def weigh(obj, armature, weights):
    """`weights` gives each bone's, for all vertices or for each."""
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    for bone, values in weights.items():
        group = obj.vertex_groups.new(name=bone)
        for vertex, weight in enumerate(np.broadcast_to(values, len(obj.data.vertices))):
            group.add([vertex], weight, "REPLACE")
    return obj


def by_weights(walker, thing, bone):
    weigh(thing, walker, {bone: 1})


def by_parent(walker, thing, bone):
    thing.parent, thing.parent_type, thing.parent_bone = walker, "BONE", bone
    bpy.context.view_layer.update()
    thing.matrix_world = Matrix()


def by_child_of(walker, thing, bone):
    constrain(thing, "CHILD_OF", walker, bone)


def by_armature_constraint(walker, thing, bone):
    constrain(thing, "ARMATURE", walker, bone)


def by_an_empty_that_copies(walker, thing, bone):
    thing.parent = link(bpy.data.objects.new("Socket", None))
    constrain(thing.parent, "COPY_TRANSFORMS", walker, bone)
    thing.matrix_parent_inverse = walker.data.bones[bone].matrix_local.inverted()


def by_a_second_armature(walker, thing, bone):
    """Its own rest pose lies elsewhere, as does its mesh."""
    second, aside = link(bpy.data.objects.new("Outfit", walker.data.copy())), (0.5, 0.2, 0.1)
    second.data.pose_position = "POSE"
    for data in (second.data, thing.data):
        data.transform(Matrix.Translation(aside))
    bpy.context.view_layer.update()
    for posed in second.pose.bones:
        constrain(posed, "COPY_TRANSFORMS", walker, posed.name)
    weigh(thing, second, {bone: 1})


def by_a_rig_of_its_own(walker, thing, bone):
    own = link(bpy.data.objects.new("Prop Rig", bpy.data.armatures.new("Prop Rig")))
    with editing(own) as bones:
        bones.new("prop").tail = (0, 0, 0.1)
    by_parent(walker, own, bone)
    weigh(thing, own, {"prop": 1}).parent = own


def by_surface_deform(walker, thing, bone):
    """On a hidden stand-in."""
    cage = link(bpy.data.objects.new("Cage", thing.data.copy()))
    weigh(cage, walker, {bone: 1})
    modifier = thing.modifiers.new("Surface Deform", "SURFACE_DEFORM")
    modifier.target = cage
    with bpy.context.temp_override(object=thing):
        bpy.ops.object.surfacedeform_bind(modifier=modifier.name)
    cage.hide_set(True)


def by_a_bone_that_is_held(walker, thing, bone):
    weigh(thing, walker, {add_copy(walker, bone, "root", (0.3, 0.3, 0.3)).name: 1})
    constrain(walker.pose.bones[f"copy of {bone}"], "CHILD_OF", walker, bone)


def by_a_bone_that_is_keyed(walker, thing, bone):
    """The prop is modelled at the origin, and only the keys bring it to its place."""
    aside = -walker.data.bones[bone].head_local
    thing.data.transform(Matrix.Translation(aside))
    copy = add_copy(walker, bone, "root", aside)
    walker.data.pose_position = "POSE"
    key_onto(walker, copy.name, bone)
    weigh(thing, walker, {copy.name: 1})


ATTACHMENTS = [
    *(by_weights, by_parent, by_child_of, by_armature_constraint, by_an_empty_that_copies),
    *(by_a_second_armature, by_a_rig_of_its_own, by_surface_deform),
    *(by_a_bone_that_is_held, by_a_bone_that_is_keyed),
]


def wear(walker, attach, bone, low, high, name="Thing"):
    thing = demo.add_box(low, high, name)
    at_rest(walker, lambda: attach(walker, thing, bone))
    return thing


def add_clogs(walker, attach):
    return [
        wear(walker, attach, bone, (x - 0.05, -0.07, -CLOG), (x + 0.05, 0.21, 0.01), "Clog")
        for bone, x in (("foot.L", -0.09), ("foot.R", 0.09))
    ]


def add_copy(walker, original, parent, aside=(0, 0, 0)):
    with editing(walker) as bones:
        copy = bones.new(f"copy of {original}")
        copy.length = bones[original].length
        copy.matrix = Matrix.Translation(aside) @ bones[original].matrix
        copy.parent = bones.get(parent)
    return walker.pose.bones[f"copy of {original}"]


def key_onto(walker, name, leader, offset=(0, 0, 0)):
    """Key a bone to keep beside another through the walk."""
    bone, frames = walker.pose.bones[name], scene_frames()
    bases = {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        bone.matrix = walker.pose.bones[leader].matrix @ Matrix.Translation(offset)
        bases[frame] = bone.matrix_basis.copy()
    key(bone, "location", {frame: basis.translation for frame, basis in bases.items()})
    key(
        bone,
        "rotation_quaternion",
        {frame: basis.to_quaternion() for frame, basis in bases.items()},
    )
    bpy.context.scene.frame_set(frames[0])


def add_tube(name, x, rings, capped=False):
    """An upright tube. Each of `rings` is a height and a radius, from the top down."""
    heights, radii = np.transpose(rings)
    z = np.linspace(heights[0], heights[-1], 12)[:, None]
    radius, turn = np.interp(-z, -heights, radii), np.arange(24) * np.pi / 12
    vertices = np.dstack(np.broadcast_arrays(x + radius * np.cos(turn), radius * np.sin(turn), z))
    index = np.arange(12 * 24).reshape(12, 24)
    beside = np.roll(index, 1, 1)
    faces = np.dstack([index[:-1], index[1:], beside[1:], beside[:-1]]).reshape(-1, 4).tolist()
    tube = link(bpy.data.objects.new(name, bpy.data.meshes.new(name)))
    tube.data.from_pydata(vertices.reshape(-1, 3), [], faces + [index[-1].tolist()] * capped)
    return tube, vertices.reshape(-1, 3).T


def add_robe(walker, capped=False):
    """To the floor, where the feet drag it."""
    robe, (x, _, z) = add_tube("Robe", 0, [(1.0, 0.19), (0.015, 0.33)], capped)
    right, low = (0.5 + 4 * x).clip(0, 1), (1 - z / 0.3).clip(0, 1)
    weights = {}
    for side, share in (("L", 1 - right), ("R", right)):
        weights |= {f"foot.{side}": share * low, f"thigh.{side}": share * (1 - low)}
    return [weigh(robe, walker, weights)]


def add_closed_robe(walker):
    return add_robe(walker, capped=True)


def add_flares(walker):
    flares = []
    for side, x in (("L", -0.12), ("R", 0.12)):
        flare, (_, _, z) = add_tube("Flare", x, [(0.5, 0.09), (0.005, 0.119)])
        low = (1 - z / 0.3).clip(0, 1)
        flares.append(weigh(flare, walker, {f"foot.{side}": low, f"shin.{side}": 1 - low}))
    return flares


def join(skin, things):
    """Make things islands of the skin's own mesh."""
    with bpy.context.temp_override(active_object=skin, selected_editable_objects=[skin, *things]):
        bpy.ops.object.join()


def split_every_edge(obj):
    """As a flat-shaded export arrives."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.split_edges(mesh, edges=mesh.edges)
    mesh.to_mesh(obj.data)
