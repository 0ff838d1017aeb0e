"""A file is read as it was meant, or refused by its cause."""

import os
from functools import partial
from math import pi
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.files import (
    RED,
    add_object,
    add_shot,
    bake,
    formats,
    fresh,
    key,
    paint,
    push_down,
    vertices_of,
    write,
)
from support.interfaces import message_of, refusal

import surefoot
from surefoot import SurefootError, demo
from surefoot.bridge.animation.actions import all_curves
from surefoot.bridge.files import add_scene, open_file, save_file
from surefoot.bridge.files.usd import USD_FORMATS

SETS = formats(".blend", ".fbx", ".glb", ".usdc")
needs_usd = pytest.mark.skipif(not USD_FORMATS, reason="This Blender has no USD")


def along_x(name, frames):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        found.append(bpy.data.objects[name].matrix_world.translation.x)
    return found


@pytest.mark.parametrize("rate", [12, 29.97, 60])
@pytest.mark.parametrize("suffix", SETS)
def test_a_sets_motion_keeps_its_seconds_and_lengthens_the_shot(suffix, rate):
    fresh(fps=24).frame_end = 241
    key(demo.add_box((0, 0, 0), (1, 1, 1), "Tram"), "location", {1: (0, 0, 0), 241: (5, 0, 0)})
    expected = along_x("Tram", 1 + 24 * (seconds := np.array([0, 2, 5, 9])))
    write(f"set{suffix}")
    scene = fresh(fps=round(rate))
    scene.render.fps_base, scene.frame_end = round(rate) / rate, 10
    add_scene(Path(f"set{suffix}"))
    assert along_x("Tram", 1 + rate * seconds) == pytest.approx(expected, abs=0.07)
    assert scene.render.fps / scene.render.fps_base == pytest.approx(rate)
    assert (scene.frame_start, scene.frame_end) == pytest.approx((1, 1 + 10 * rate), abs=2.5)


@pytest.mark.parametrize("rate", [12, 60])
def test_a_sets_strips_drivers_modifiers_and_time_stretching_keep_their_seconds(rate):
    scene = fresh(fps=24)
    strips = add_object("Strips")
    key(strips, "location", {11: (0, 0, 0), 31: (2, 0, 0)})
    first = push_down(strips, start=5)
    first.repeat = 2
    second = strips.animation_data.nla_tracks[0].strips.new("Next", 46, first.action)
    second.scale, second.blend_in = 1.5, 12
    add_object("Driven").driver_add("location", 0).driver.expression = "sin(frame / 9)"
    key(drifting := add_object("Drifting"), "location", {1: (0, 0, 0)})
    all_curves(drifting.animation_data.action)[0].modifiers.new("GENERATOR").coefficients = 1, 0.1
    scene.render.frame_map_new = 200
    names, seconds = ("Strips", "Driven", "Drifting"), np.arange(1, 7, 0.5)
    expected = [along_x(name, 2 + 24 * seconds) for name in names]
    scene.frame_start = 2
    write("set.blend")
    fresh(fps=rate)
    add_scene(Path("set.blend"))
    found = [along_x(name, 1 + rate * seconds) for name in names]
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.01)


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("suffix", [*SETS, ".obj", ".ply", ".stl"])
def test_a_set_has_its_true_size_in_any_unit(suffix, unit):
    demo.add_box((0, 0, 0), (3, 3, 3), "set")
    write(f"set{suffix}")
    fresh().unit_settings.scale_length = unit
    add_scene(Path(f"set{suffix}"))
    assert vertices_of(bpy.data.objects["set"]).max(0) * unit == pytest.approx([3] * 3, rel=1e-4)


BLOCK = """#usda 1.0
( upAxis = "Y"
  {} )
def Mesh "Block" {{
    point3f[] points = [(0, 0, 0), (200, 0, 0), (0, 50, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
}}
"""


@needs_usd
@pytest.mark.parametrize(("header", "unit"), [("metersPerUnit = 0.0254", 0.0254), ("", 0.01)])
@pytest.mark.parametrize("opener", [add_scene, open_file])
def test_a_usd_files_own_unit_counts(opener, header, unit):
    Path("set.usda").write_text(BLOCK.format(header))
    opener(Path("set.usda"))
    assert vertices_of(bpy.data.objects["Block"]).max(0) / unit == pytest.approx(
        (200, 0, 50), abs=0.01
    )


@needs_usd
def test_a_missing_usd_layer_is_named():
    Path("set.usda").write_text(BLOCK.format("subLayers = [@./stairs.usda@]"))
    assert '"stairs.usda"' in message_of(add_scene, Path("set.usda"))


def test_time_stretching_is_refused_by_name(scene):
    walker = add_shot()
    scene.render.frame_map_new = 50
    for work in (surefoot.bake, surefoot.plan, partial(surefoot.track, head=walker)):
        assert "Time Stretching" in refusal(work, walker)
    scene.render.frame_map_old = 50
    assert surefoot.bake(walker, goal=bpy.data.objects["Goal"]).steps


def link_props(kind):
    """Save in.blend, which links one kind of data from props.blend."""
    step = demo.add_box((-1, 1, 0), (1, 5, 0.1), "Step")
    step.data.name = step.data.materials[0].name = "Step"
    bpy.data.collections.new("Step").objects.link(step)
    bpy.context.scene.collection.children.link(bpy.data.collections["Step"])
    write("props.blend")
    scene = fresh()
    add_shot()
    blocks = "collections" if kind == "instances" else kind
    with bpy.data.libraries.load(os.path.abspath("props.blend"), link=True) as (_, linked):
        setattr(linked, blocks, ["Step"])
    (block,) = getattr(linked, blocks)
    if kind == "meshes":
        add_object("User", block)
    elif kind == "instances":
        user = add_object("User")
        user.instance_type, user.instance_collection = "COLLECTION", block
    elif kind == "materials":
        bpy.data.objects["Floor"].data.materials[0] = block
    else:
        (scene.collection.objects if kind == "objects" else scene.collection.children).link(block)
    write("in.blend")
    os.remove("props.blend")


@pytest.mark.parametrize("kind", ["objects", "meshes", "collections", "instances"])
def test_ground_in_a_missing_library_is_refused_by_name(kind):
    link_props(kind)
    assert "props.blend" in message_of(bake, "in.blend -o out.blend --goal Goal")
    assert "props.blend" in refusal(surefoot.bake, bpy.data.objects["Walker"])
    fresh()
    assert "props.blend" in message_of(add_scene, Path("in.blend"))


@pytest.mark.parametrize("kind", ["materials", "meshes"])
def test_missing_files_that_change_no_footstep_are_only_named(kind):
    link_props(kind)
    bpy.data.objects.get("User", bpy.data.objects["Goal"]).hide_set(True)
    paint(demo.add_box((5, 0, 0), (6, 1, 1)), "wood.png", RED)
    write("in.blend")
    os.remove("wood.png")
    assert 'lacks them: "props.blend", "wood.png"' in bake("in.blend -o out.blend --goal Goal")


def cut_off(file, share):
    whole = file.read_bytes()
    cut = file.with_stem("cut")
    cut.write_bytes(whole[: int(share * len(whole))])
    return cut


@pytest.mark.parametrize(
    "form", [*SETS, *formats(".usda"), ".gltf", ".obj", ".ply", ".stl", "text.ply", "text.stl"]
)
def test_a_set_that_is_cut_off_anywhere_is_named_or_has_lost_nothing(form):
    def corners():
        return sum(len(obj.data.loops) for obj in bpy.data.objects if obj.type == "MESH")

    demo.add_staircase(steps=5)
    write(file := Path(f"set{form}"), **{"ascii_format": True} if "text" in form else {})
    fresh()
    assert add_scene(file).notes == []
    whole, size = corners(), file.stat().st_size
    for share in [*np.random.default_rng(0).uniform(0.2, 1, 6), 1 - 5 / size]:
        fresh()
        cut = cut_off(file, share)
        try:
            said = "".join(add_scene(cut).notes)
        except SurefootError as error:
            said = str(error)
        assert (cut.name in said and "cut off" in said) or corners() == whole, share


def test_an_obj_file_that_ends_on_an_edge_is_whole():
    Path("set.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2\n")
    assert add_scene(Path("set.obj")).notes == []


@pytest.fixture
def capture():
    walker = add_shot()
    save_file(file := Path("walk.bvh"), walker, range(1, 61))
    return file


@pytest.mark.parametrize("share", [0.02, 0.6, 0.999])
def test_a_capture_that_is_cut_off_is_refused(capture, share):
    assert '"cut.bvh" is cut off' in message_of(open_file, cut_off(capture, share))


def test_a_capture_that_is_cut_between_frames_is_refused_but_not_one_that_miscounts(capture):
    lines = capture.read_text().splitlines(keepends=True)
    capture.write_text("".join(lines[:-9]))
    assert "promises 60 frames, and holds 51" in message_of(open_file, capture)
    capture.write_text("".join(lines[:-1]) + "\n\n")
    assert open_file(capture).notes == []


@pytest.mark.parametrize("heading", [0, pi / 2, pi])
@pytest.mark.parametrize("up", ["Y", "Z"])
def test_a_capture_stands_upright_whichever_axis_is_up(up, heading):
    walker = add_shot()
    walker.rotation_mode = "ZXY"
    walker.rotation_euler = (pi / 2 if up == "Z" else 0, 0, heading)  # The file's Y is Blender's Z.
    bpy.context.view_layer.update()
    save_file(Path("walk.bvh"), walker, range(1, 61))
    assert ("Z up" in "".join(open_file(Path("walk.bvh")).notes)) == (up == "Z")
    bpy.context.scene.frame_set(40)
    (walker,) = bpy.data.objects
    assert (walker.matrix_world @ walker.pose.bones["head"].head).z == pytest.approx(1.55, abs=0.1)


def test_a_capture_of_someone_who_lies_down_is_not_stood_up():
    walker = demo.add_character(skin=False)
    key(walker, "rotation_euler", {1: (0, 0, 0), 5: (-pi / 2, 0, 0)})
    key(walker, "location", {5: (0, 0, 0), 60: (0, 2, 0)})
    bpy.context.scene.frame_set(1)
    save_file(Path("crawl.bvh"), walker, range(1, 61))
    assert open_file(Path("crawl.bvh")).notes == []
