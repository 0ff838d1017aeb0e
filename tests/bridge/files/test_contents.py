"""What goes into an export, beyond the round trip's one shot."""

import os
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.files import (
    add_mask,
    add_object,
    add_shot,
    add_wave,
    at_seconds,
    bake,
    formats,
    fresh,
    key,
    push_down,
    read,
    vertices_of,
    write,
)

from surefoot import demo
from surefoot.bridge.files import open_file
from surefoot.bridge.files.gltf_document import Document

EXPORTS, WITH_CLIPS = formats(".fbx", ".glb", ".usdc"), (".fbx", ".glb")


def exported(suffix, more=""):
    """What the command said. The export is then open."""
    write("in.blend")
    said = bake(f"in.blend -o out{suffix} --goal Goal --armature Walker {more}")
    read(f"out{suffix}")
    return said


def add_crate(name, x=5):
    return demo.add_box((x, 0, 0), (x + 1, 1, 1), name)


def collect(obj):
    """Move an object into a collection of its own."""
    collection = bpy.data.collections.new(f"{obj.name} Collection")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(obj)
    collection.objects.link(obj)
    return bpy.context.view_layer.layer_collection.children[collection.name]


def places_of_crates():
    """Of every cube that shows, even as an instance, along X."""
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    cubes = [
        np.mean([(each.matrix_world @ vertex.co).x for vertex in each.object.data.vertices])
        for each in shown
        if each.object.type == "MESH"
        and each.object.data.vertices
        and each.object.dimensions.length < 3
    ]
    return sorted(round(float(x) - 0.5, 2) for x in cubes)


@pytest.mark.parametrize("suffix", EXPORTS)
def test_only_what_shows_is_exported(scene, suffix):
    add_shot()
    add_crate("Eye closed", 10).hide_set(True)
    add_crate("Disabled", 11).hide_viewport = True
    collect(add_crate("Excluded", 12)).exclude = True
    collect(add_crate("Closed", 13)).hide_viewport = True
    cutter = add_crate("Cutter", 14)
    cutter.display_type, cutter.hide_render = "WIRE", True
    understudy = demo.add_character("Understudy", skin=False)
    demo.add_walk(understudy).name = "Rehearsal"
    understudy.hide_set(True)

    child = add_crate("Child", 3)
    child.parent, child.matrix_parent_inverse = cutter, cutter.matrix_basis.inverted()
    add_crate("Locked", 4).hide_select = True
    add_crate("Proxy", 5).hide_render = True
    original = collect(add_crate("Original", 20))
    original.exclude = True
    copy = add_object("Copy")
    copy.instance_type, copy.instance_collection = "COLLECTION", original.collection
    copy.location.x = -14
    backdrop = add_crate("Backdrop", 7)
    scene.collection.objects.unlink(backdrop)
    scene.background_set = bpy.data.scenes.new("Set")
    scene.background_set.collection.objects.link(backdrop)

    said = exported(suffix)
    assert places_of_crates() == [3, 4, 5, 6, 7]
    assert '"Closed", "Cutter", "Disabled", "Excluded", "Eye closed"' in said
    assert not [block for block in (*bpy.data.objects, *bpy.data.actions) if "Reh" in block.name]


@pytest.mark.parametrize("suffix", EXPORTS)
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_mirrored_mask_on_a_hidden_rig_smiles_and_walks_as_in_the_scene(suffix, is_linked):
    walker = add_shot()
    mask = add_mask(walker)
    driver = mask.data.shape_keys.key_blocks["Smile"].driver_add("value").driver
    driver.expression = "frame / 60"
    if is_linked:
        bpy.data.libraries.write(os.path.abspath("faces.blend"), {mask.data})
        with bpy.data.libraries.load(os.path.abspath("faces.blend"), link=True) as (_, linked):
            linked.meshes = [mask.data.name]
        mask.data = linked.meshes[0]
    walker.hide_set(True)

    def corners():
        (mask,) = [obj for obj in bpy.data.objects if getattr(obj.data, "shape_keys", None)]
        return at_seconds([0, 1, 1.9], lambda: np.percentile(vertices_of(mask), [0, 100], axis=0))

    exported(".blend")
    expected = corners()
    assert np.ptp(expected[..., 0], axis=1) == pytest.approx([0.28, 0.33, 0.38], abs=0.03)
    bake(f"in.blend -o out{suffix} --goal Goal")
    read(f"out{suffix}")
    assert corners() == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_modifiers_and_node_instances_shape_the_set_beside_a_shape_key(suffix):
    add_mask(add_shot())
    add_crate("Moved", 3).modifiers.new("Displace", "DISPLACE").direction = "X"
    tree = bpy.data.node_groups.new("Instance", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput"
    for one, other in pairwise([tree.nodes.new(kind) for kind in kinds]):
        tree.links.new(one.outputs[0], other.inputs[0])
    add_crate("Instanced", 6).modifiers.new("Nodes", "NODES").node_group = tree
    exported(suffix)
    assert places_of_crates()[-2:] == [3.5, 6]


@pytest.mark.parametrize("suffix", WITH_CLIPS)
def test_a_spare_action_of_a_prop_is_a_clip_and_does_not_play_in_the_shot(suffix):
    add_shot()
    door = add_crate("Door")
    key(door, "location", {1: (0, 0, 0), 20: (4, 0, 0)})
    door.animation_data.action.name = "Slide"
    push_down(door)
    door.animation_data.nla_tracks[0].mute = True
    bpy.context.scene.frame_set(1)
    door.location.x = 0
    exported(suffix)
    assert at_seconds([0, 2], places_of_crates).tolist() == [[5], [5]]
    assert [action for action in bpy.data.actions if "Slide" in action.name]


@pytest.mark.parametrize("suffix", EXPORTS)
def test_a_prop_on_a_constraint_or_under_a_hidden_mover_still_moves(suffix):
    add_shot()
    mover = add_crate("Mover", 20)
    key(mover, "location", {1: (0, 0, 0), 31: (2, 0, 0)})
    mover.hide_set(True)
    add_crate("Child", 4).parent = mover
    follow = add_crate("Follower", 8).constraints.new("COPY_LOCATION")
    follow.target, follow.use_offset = mover, True
    exported(suffix)
    assert at_seconds([0, 1], places_of_crates).tolist() == [[4, 8], [6, 10]]


def test_gltf_has_the_shot_first_and_each_clip_in_its_own_seconds(scene):
    scene.render.fps_base = 1.001
    walker = add_shot()
    add_wave(walker, "Quick", frames=(0, 0.5, 1))
    scene.frame_end = 300
    exported(".glb")
    tree = Document.read(Path("out.glb")).tree
    ends = {
        each["name"]: max(tree["accessors"][s["input"]]["max"][0] for s in each["samplers"])
        for each in tree["animations"]
    }
    assert list(ends) == ["Walk Surefoot", "Quick", "Walk"]
    assert (ends["Walk Surefoot"], ends["Quick"]) == pytest.approx((10.01, 1.001 / 30), abs=1e-4)
    moved = {each["target"]["node"] for each in tree["animations"][0]["channels"]}
    assert "Floor" not in [tree["nodes"][node]["name"] for node in moved]


@pytest.mark.parametrize("suffix", WITH_CLIPS)
def test_what_a_format_cannot_play_is_named(suffix):
    walker = add_shot()
    add_crate("Flag").modifiers.new("Wave", "WAVE")
    key(add_crate("Ghost", 7), "hide_viewport", {1: True, 20: False})
    key(add_object("Torch", bpy.data.lights.new("Torch", "SPOT")).data, "energy", {1: 0, 9: 50})
    mask = add_mask(walker)
    mask.modifiers.new("Weld", "WELD")
    points = mask.data.shape_keys.key_blocks["Smile"].data
    points[0].co = points[1].co
    mask.modifiers.remove(mask.modifiers["Subdivision"])
    orphan = add_object("Orphan")
    key(orphan, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    orphan.animation_data.action.name, orphan.animation_data.action.use_fake_user = "Spin", True
    bpy.data.objects.remove(orphan)
    bpy.context.scene.frame_set(1)
    lines = exported(suffix).splitlines()
    causes = {"Flag": "modifiers", "Ghost": "visibility", "Torch": "light", "Spin": "actions"}
    for name, cause in (causes | {"Mask": "other vertices"}).items():
        assert [line for line in lines if f'"{name}"' in line and cause in line], name
    assert "Ghost" in bpy.data.objects and "Smile" in bpy.data.shape_keys[0].key_blocks


@pytest.mark.parametrize("suffix", formats(".blend", ".fbx", ".glb", ".usdc"))
def test_a_shot_that_starts_late_keeps_its_frames(suffix):
    scene = fresh(fps=24)
    add_shot()
    key(add_crate("Lift"), "location", {1001: (5, 0, 0), 1200: (5, 0, 9)})
    scene.frame_start, scene.frame_end = 1001, 1200
    write("in.blend")
    bake(f"in.blend -o out{suffix} --goal Goal --start 1050")
    open_file(Path(f"out{suffix}"))
    assert (bpy.context.scene.frame_start, bpy.context.scene.frame_end) == (1001, 1200)
