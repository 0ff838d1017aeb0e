"""Other formats in and out, and captures in other units."""

import os

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb
from support.files import formats
from support.playback import joint_tracks, play, skin_tracks

import surefoot
from surefoot import SurefootError, demo
from surefoot.bridge.files import open_file, save_file
from surefoot.bridge.scene import only_character

BONES = ["hips", "head", "hand.L", "shin.L", "foot.L", "toe.R"]


def joints_by_time(seconds):
    """Importers choose their own frame rate and first frame, and USD changes dots in names."""
    armature, scene = only_character(), bpy.context.scene
    names = [name if name in armature.pose.bones else name.replace(".", "_") for name in BONES]
    first = armature.animation_data.action.frame_range[0]
    return joint_tracks(armature, names, first + seconds * scene.render.fps / scene.render.fps_base)


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("suffix", formats(".fbx", ".glb", ".gltf", ".bvh", ".usd"))
def test_an_export_plays_within_a_millimetre(walker, stairs, save, bake, folder, suffix, unit):
    bpy.context.scene.unit_settings.scale_length = unit
    turned = demo.add_goal((3, 1, 0))
    turned.rotation_euler.z, turned.scale = 1.0, [0.9 / unit] * 3
    walker.parent = stairs.mesh.parent = turned
    save("in.blend")
    bake(f"in.blend -o out{suffix}")
    seconds = np.arange(bpy.context.scene.frame_end) / 30
    baked = joints_by_time(seconds)
    open_file(folder / f"out{suffix}")
    assert joints_by_time(seconds) == pytest.approx(baked, abs=0.001)
    assert not [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".bvh"])
def test_an_export_keeps_nla_and_moved_bones_and_drops_footprints(
    walker, stairs, save, bake, folder, suffix
):
    bpy.context.view_layer.objects.active = walker
    bpy.ops.object.mode_set(mode="EDIT")
    walker.data.edit_bones["hand.L"].use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    walker.pose.bones["hand.L"].location.y = 0.02
    walker.pose.bones["hand.L"].keyframe_insert("location", frame=1)
    surefoot.plan(walker)
    save("in.blend")
    bake("in.blend -o out.blend --nla")
    frames = range(1, bpy.context.scene.frame_end)
    baked = joint_tracks(only_character(), BONES, frames)
    bake(f"in.blend -o out{suffix} --nla")
    open_file(folder / f"out{suffix}")
    assert joints_by_time(np.arange(len(frames)) / 30) == pytest.approx(baked, abs=0.001)
    assert not [obj for obj in bpy.data.objects if "Step" in obj.name]


def test_an_fbx_file_animates_only_what_moves(walker, stairs, save, bake, folder):
    door = demo.add_box((5, 0, 0), (6, 1, 2), "Door")
    for frame in (1, 20):
        door.rotation_euler.z = frame / 20
        door.keyframe_insert("rotation_euler", frame=frame)
    save("in.blend")
    bake("in.blend -o out.fbx")
    open_file(folder / "out.fbx")
    assert {obj.name for obj in bpy.data.objects if obj.animation_data} == {"Door", "Walker"}


@pytest.mark.parametrize("suffix", formats(".fbx", ".glb", ".usd"))
def test_a_whole_shot_is_read_from_another_format(walker, stairs, bake, folder, suffix):
    save_file(folder / f"in{suffix}", walker)
    bake(f"in{suffix} -o out.blend")
    (skin,) = [obj for obj in bpy.data.objects if obj.find_armature()]
    lowest = skin_tracks(skin)[..., 2].min(1)
    assert lowest[[0, -1]] == pytest.approx(stairs.route[[0, -1], 2], abs=0.002)


@pytest.mark.parametrize(
    "suffix", formats(".blend", ".obj", ".ply", ".stl", ".fbx", ".glb", ".usd")
)
def test_the_ground_comes_from_another_file(scene, stairs, save, bake, suffix):
    scene.render.fps = 60
    {
        ".blend": lambda filepath: save(filepath),
        ".obj": bpy.ops.wm.obj_export,
        ".ply": bpy.ops.wm.ply_export,
        ".stl": bpy.ops.wm.stl_export,
        ".fbx": bpy.ops.export_scene.fbx,
        ".glb": bpy.ops.export_scene.gltf,
        ".usd": bpy.ops.wm.usd_export,
    }[suffix](filepath=os.path.abspath(f"stairs{suffix}"))
    bpy.data.objects.remove(stairs.mesh)
    scene.render.fps = 30
    demo.add_walk(demo.add_character(), strides=2)
    save("walk.blend")
    bake(f"walk.blend --scene stairs{suffix} -o out.blend")
    assert bpy.context.scene.render.fps == 30
    assert_clean_climb(only_character(), stairs)


@pytest.fixture
def capture(walker, stairs, folder):
    """Write the stairs in metres, and return a writer of the walk as a BVH in another unit."""
    stairs.mesh.select_set(True)
    bpy.ops.wm.obj_export(filepath=str(folder / "stairs.obj"), export_selected_objects=True)

    def write(unit):
        walker.scale = [1 / unit] * 3
        bpy.context.view_layer.update()
        save_file(folder / "walk.bvh", walker)

    return write


def hips_at_the_end():
    return joint_tracks(only_character(), ["hips"], [bpy.context.scene.frame_end])[0, 0, 2]


@pytest.mark.parametrize(("name", "unit"), [("centimetres", 0.01), ("inches", 0.0254)])
def test_a_capture_in_an_evident_unit_is_sized(capture, stairs, bake, name, unit):
    capture(unit)
    assert f"read as {name}" in bake("walk.bvh --scene stairs.obj -o out.blend")[0]
    assert hips_at_the_end() == pytest.approx(stairs.route[-1, 2] + 0.95, abs=0.06)


def test_a_capture_in_metres_is_left_alone(capture, bake):
    capture(1)
    assert "scaled" not in bake("walk.bvh --scene stairs.obj -o out.blend")[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_capture_that_was_saved_on_windows_bakes_the_same(capture, bake, folder, encoding):
    capture(1)
    line, file = "walk.bvh --scene stairs.obj -o out.blend", folder / "walk.bvh"
    plain = bake(line)
    file.write_text(file.read_text().replace("chest", "Rücken"), encoding, newline="\r\n")
    assert bake(line) == plain
    assert only_character().name == "walk"


def test_an_unclear_unit_asks_for_the_height(capture, stairs, bake):
    capture(0.25)
    with pytest.raises(SurefootError, match="--height METRES"):
        bake("walk.bvh --scene stairs.obj -o out.blend")
    assert "to 1.60 m" in bake("walk.bvh --scene stairs.obj -o out.blend --height 1.6")[0]
    assert hips_at_the_end() == pytest.approx(stairs.route[-1, 2] + 0.95 * 1.6 / 1.76, abs=0.06)


def test_a_giant_on_a_giants_stairs_stays_a_giant(walker, stairs, save, bake):
    walker.scale = stairs.mesh.scale = (3, 3, 3)
    save("in.blend")
    bake("in.blend -o out.blend")
    assert play(only_character()).end[2] == pytest.approx(3 * stairs.route[-1, 2], abs=0.01)


@pytest.mark.parametrize("suffix", formats(".blend", ".fbx", ".glb", ".gltf", ".bvh", ".usd"))
def test_a_broken_file_is_explained_in_one_line(bake, folder, suffix):
    (folder / f"in{suffix}").write_text("not what the name says")
    with pytest.raises(SurefootError, match=rf'^Cannot read "in{suffix}": .+\.$'):
        bake(f"in{suffix} -o out.blend")
