"""Files written and read by Blender alone, and the parts of a shot that an export could lose."""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest

from surefoot import demo
from surefoot.bridge.animation.actions import assign, slot_for
from surefoot.bridge.files.usd import USD_FORMATS

from .interfaces import command

RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)


def formats(*suffixes):
    """As parameters, of which USD's are skipped in a Blender that has none."""
    lacking = pytest.mark.skipif(not USD_FORMATS, reason="This Blender has no USD")
    return [pytest.param(each, marks=[lacking] * each.startswith(".usd")) for each in suffixes]


def fresh(fps=30):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = fps
    return bpy.context.scene


def write(name, **options):
    path, suffix = os.path.abspath(name), Path(name).suffix
    if suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    elif suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=path, add_leaf_bones=False, **options)
    elif suffix in (".glb", ".gltf"):
        form = "GLB" if suffix == ".glb" else "GLTF_SEPARATE"
        bpy.ops.export_scene.gltf(filepath=path, export_format=form, **options)
    elif suffix == ".bvh":
        bpy.ops.export_anim.bvh(filepath=path, **options)
    elif suffix.startswith(".usd"):
        bpy.ops.wm.usd_export(filepath=path, export_animation=True, **options)
    else:
        getattr(bpy.ops.wm, f"{suffix[1:]}_export")(filepath=path, **options)


def read(name):
    path, suffix, scene = os.path.abspath(name), Path(name).suffix, fresh()
    if suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=path)
    elif suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    elif suffix in (".glb", ".gltf"):
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    elif suffix == ".bvh":
        bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True)
    else:
        from pxr import Sdf

        bpy.ops.wm.usd_import(filepath=path)
        scene.render.fps = round(Sdf.Layer.OpenAsAnonymous(path).timeCodesPerSecond)
    return bpy.data.objects


def bake(line):
    """All that the command prints."""
    return "\n".join(command("bake", *line.split()))


def add_shot(skin=False):
    """A walker on a floor, with an empty named Goal 2 m ahead."""
    demo.add_floor(reach=8)
    demo.add_goal((0, 2, 0))
    walker = demo.add_character(skin=skin)
    demo.add_walk(walker, strides=2)
    return walker


def add_object(name, data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def key(owner, name, values, **options):
    """`values` is by frame."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame, **options)


def add_mask(walker):
    """Half a cube on the head, with a Mirror and a Subdivision over a shape key that widens it."""
    mask = demo.add_box((0.05, 0, 1.6), (0.15, 0.1, 1.7), "Mask")
    mask.data.transform(mask.matrix_basis)
    mask.location, mask.parent = (0, 0, 0), walker
    mask.vertex_groups.new(name="head").add(range(8), 1, "REPLACE")
    mask.shape_key_add(name="Basis")
    smile = mask.shape_key_add(name="Smile")
    for point in smile.data:
        point.co.x += 0.05
    smile.value = 0
    mask.modifiers.new("Mirror", "MIRROR")
    mask.modifiers.new("Armature", "ARMATURE").object = walker
    mask.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    return mask


def add_wave(walker, name="Wave", frames=(1, 8, 15)):
    """A spare action, in which the left forearm turns by a radian and back."""
    animation, arm = walker.animation_data, walker.pose.bones["forearm.L"]
    playing, animation.action = animation.action, None
    turned = (np.cos(0.5), np.sin(0.5), 0, 0)
    values = dict(zip(frames, [(1, 0, 0, 0), turned, (1, 0, 0, 0)], strict=True))
    key(arm, "rotation_quaternion", values)
    wave = animation.action
    wave.name, wave.use_fake_user = name, True
    assign(animation, playing, slot_for(walker, playing))
    return wave


def push_down(obj, start=1):
    animation = obj.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    return strip


def paint(obj, file, colour):
    """Give an object a material of its own, with a new image file of one colour."""
    Path(file).parent.mkdir(exist_ok=True)
    image = bpy.data.images.new(Path(file).name, 4, 4)
    image.pixels, image.filepath_raw = colour * 16, os.path.abspath(file)
    image.save()
    material = bpy.data.materials.new(obj.name)
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    obj.data.uv_layers.new()
    obj.data.materials.clear()
    obj.data.materials.append(material)


def colour_of(obj):
    trees = [slot.material.node_tree for slot in obj.material_slots if slot.material]
    nodes = [node for tree in trees if tree for node in tree.nodes if node.type == "TEX_IMAGE"]
    return tuple(np.round(nodes[0].image.pixels[:4], 1)) if nodes else None


def at_seconds(seconds, measure):
    """Counted from frame 1 at 30 frames a second, since FBX and glTF count from frame 0."""
    scene, found = bpy.context.scene, []
    for second in seconds:
        frame = (second + 1 / 30) * scene.render.fps / scene.render.fps_base
        scene.frame_set(int(frame), subframe=frame % 1)
        found.append(np.array(measure()))
    return np.array(found)


def vertices_of(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def bone_of(armature, name):
    """USD changes the dots in names."""
    bones = armature.pose.bones
    return bones.get(name) or bones[name.replace(".", "_")]
