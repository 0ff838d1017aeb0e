"""Clips, as readers that are not Blender's see them."""

from itertools import cycle
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scipy.spatial import KDTree
from support import files, outfits, rig_messes
from support.checks import file_state
from support.control_rigs import save_rigify_human, walk_rigify
from support.interfaces import addon, command, press, refusal, run_batch, save
from support.playback import joint_tracks, skin_tracks
from support.readers import HAS_VALIDATOR, gltf_errors, read_export, z_up
from support.rigs import editing, key

import surefoot
from surefoot import demo
from surefoot.batch.jobfile import read_jobs
from surefoot.cli.arguments import job_parsers

pytestmark = pytest.mark.usefixtures(addon.__name__)
STRIDE = [0, -0.6, 0.34]  # Two treads, towards the front.
ABOUT_TURN = [-1, -1, 1]


@pytest.fixture
def rootless():
    armature = demo.add_character(root=False)
    demo.add_walk(armature, strides=2)
    return armature


def bake_loop(armature):
    report = surefoot.bake(armature, loop=True, riser=0.17)
    return range(report.frame_start, report.frame_end + 1)


def assert_ready(clip, take, root="root"):
    assert clip.takes == [take]
    assert clip.tops == [root]
    null = clip.parents[root]
    assert clip.parents[null] is None
    assert np.array(clip.worlds[null]) == pytest.approx(
        0 * np.array(clip.worlds[null]) + np.eye(4), abs=1e-5
    )
    assert clip.scales() == pytest.approx(1, abs=1e-3)
    assert not [bone for bone in clip.bones if bone.endswith("_end")]


def assert_same_skin(clip, played):
    """But for its place. The demo character faces +Y, so it is turned round."""
    exported, played = z_up(clip.skin) * clip.unit, played * ABOUT_TURN
    played += exported[0].min(0) - played[0].min(0)
    for one, other in zip(exported[::4], played[::4], strict=True):
        assert KDTree(one).query(other)[0].max() < 0.001
        assert KDTree(other).query(one)[0].max() < 0.001


def export_by_api(armature, file):
    bake_loop(armature)
    before = file_state(), armature.data.bones.keys()
    assert surefoot.export_clip(armature, file, "Walk", root_bone=True) == []
    assert (file_state(), armature.data.bones.keys()) == before


def export_by_button(armature, file):
    settings = armature.surefoot
    settings.loop = settings.use_riser = settings.root_bone = True
    settings.clip = "Walk"
    press(bpy.ops.surefoot.bake)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="POSE")
    press(bpy.ops.surefoot.export_clip, filepath=str(Path(file).absolute()))
    assert bpy.context.mode == "POSE"


def export_by_command(_armature, file):
    save("in.blend")
    command("bake", "in.blend", "-o", file, "--loop", "--riser=0.17", "--clip=Walk", "--root-bone")


@pytest.mark.parametrize("file", ["clip.fbx", "clip.glb"])
@pytest.mark.parametrize("way", [export_by_api, export_by_button, export_by_command])
def test_a_clip_is_the_character_alone_with_root_motion(rootless, stairs, way, file):
    way(rootless, file)
    walker = bpy.data.objects["Walker"]
    clip, frames = read_export(file), bake_loop(walker)
    assert_ready(clip, "Walk")
    assert (clip.meshes, set(clip.bones)) == (["Walker Skin"], {"root", *walker.data.bones.keys()})
    assert clip.track("root") == pytest.approx(np.linspace(0, STRIDE, len(frames)), abs=1e-4)
    assert np.array(clip.rests["root"]) == pytest.approx(np.eye(4), abs=1e-4)
    assert_same_skin(clip, skin_tracks(walker.children[0], frames))
    if file.endswith("fbx"):
        assert (clip.unit, clip.parents["root"]) == (pytest.approx(0.01), "Armature")
    for side in ("Left", "Right"):
        (lands,) = clip.events[f"Footstep{side}"]
        speeds = np.linalg.norm(np.diff(clip.track(f"toe.{side[0]}"), axis=0), axis=1)
        assert speeds[lands + 3] < 0.002 < speeds[lands - 4]


@pytest.mark.skipif(not HAS_VALIDATOR, reason="Run: npm install --prefix tests")
def test_the_gltf_validator_finds_no_error(walker):
    files.add_mask(walker)
    bake_loop(walker)
    surefoot.export_clip(walker, "clip.glb")
    assert gltf_errors("clip.glb") == []
    Path("cut.glb").write_bytes(Path("clip.glb").read_bytes()[:-64])
    assert gltf_errors("cut.glb")


@pytest.mark.parametrize("mess", ["fbx_transform", "parented", "travel_on_object", "loose_feet"])
def test_however_the_rig_is_set_up_its_own_root_carries_it(walker, mess):
    getattr(rig_messes, mess)(walker)
    with editing(walker) as bones:
        leaf = bones.new("head_end")
        leaf.head, leaf.tail, leaf.parent = (
            bones["head"].tail,
            2 * bones["head"].tail,
            bones["head"],
        )
    frames = bake_loop(walker)
    surefoot.export_clip(walker, "Climb.fbx")
    clip = read_export("Climb.fbx")
    assert_ready(clip, "Climb")
    assert clip.track("root")[-1] == pytest.approx(STRIDE, abs=1e-4)
    assert_same_skin(clip, skin_tracks(bpy.data.objects["Walker Skin"], frames))


def test_props_and_polish_go_along(walker):
    for at, (way, bone) in enumerate(zip(outfits.ATTACHMENTS, cycle(["head", "hand.L"]))):
        outfits.wear(walker, way, bone, (at / 9, 0.2, 1), (at / 9 + 0.1, 0.3, 1.1), way.__name__)
    report = surefoot.bake(walker, loop=True, riser=0.17, nla=True)
    key(walker.pose.bones["head"], "rotation_quaternion", {1: (1, 0, 0, 0), 20: (0.9, 0, 0.4, 0)})
    surefoot.export_clip(walker, "clip.glb")
    meshes = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.visible_get()]
    played = [skin_tracks(mesh, range(1, report.frame_end + 1)) for mesh in meshes]
    assert_same_skin(read_export("clip.glb"), np.concatenate(played, 1))


def test_a_control_rig_gives_only_its_deforming_bones():
    save_rigify_human(Path("human.blend").absolute())
    rig = walk_rigify(bpy.data.objects["rig"], "ik")
    frames = bake_loop(rig)
    surefoot.export_clip(rig, "Climb.fbx")
    clip, deforming = read_export("Climb.fbx"), [b.name for b in rig.data.bones if b.use_deform]
    assert_ready(clip, "Climb")
    assert set(clip.bones) == {"root", *deforming}
    above = [clip.parents[f"DEF-{name}"] for name in ("thigh.L", "upper_arm.R", "shoulder.R")]
    assert above == ["DEF-spine", "DEF-shoulder.R", "DEF-spine.003"]
    played = joint_tracks(rig, ["root", *deforming], frames)
    exported = np.stack([clip.track(name) for name in ["root", *deforming]], 1)
    assert exported == pytest.approx(played - played[0, 0], abs=1e-3)


def test_a_root_in_a_whole_shot_keeps_to_the_ground_and_turns_with_the_body(rootless):
    stairs = demo.add_staircase(steps=7, turn=15)
    demo.add_path(stairs.route)
    save("in.blend")
    command("bake", "in.blend", "-o", "shot.glb", "--path", "Path", "--root-bone")
    shot, hips = read_export("shot.glb"), joint_tracks(bpy.data.objects["Walker"], ["hips"])[:, 0]
    assert set(shot.meshes) == {"Stairs", "Walker Skin"}
    assert shot.track("hips") == pytest.approx(hips, abs=1e-3)
    assert shot.track("root")[[0, -1]] == pytest.approx(stairs.route[[0, -1]], abs=0.15)
    fronts = z_up(np.array(shot.worlds["root"])[[0, -1], :3, 2])
    assert fronts == pytest.approx(np.array([[0, 1, 0], [-1, 0, 0]]), abs=0.05)
    command("bake", "in.blend", "-o", "shot.blend", "--path", "Path", "--root-bone")
    assert "root" not in files.read("shot.blend")["Walker"].data.bones


@pytest.mark.parametrize("suffix", files.formats(".blend", ".bvh", ".usdc", ".fbx"))
def test_blender_reads_a_clip_back(rootless, stairs, suffix):
    frames = bake_loop(rootless)
    heights = joint_tracks(rootless, ["hips"], frames)[:, 0, 2]
    surefoot.export_clip(rootless, f"clip{suffix}", "Climb", root_bone=True)
    (copy,) = [obj for obj in files.read(f"clip{suffix}") if obj.pose]
    first = int(copy.animation_data.action.frame_range[0])
    hips = joint_tracks(copy, ["hips"], range(first, first + len(frames)))[:, 0]
    assert "Stairs" not in bpy.data.objects
    assert hips[:, 2] - hips[0, 2] == pytest.approx(heights - heights[0], abs=1e-3)


def test_a_result_that_was_moved_or_has_no_record_still_starts_on_the_origin(walker, path):
    surefoot.bake(walker, path=path)
    surefoot.export_clip(walker, "before.glb")
    walker.matrix_world = Matrix.Translation((0.2, 0, 0))
    surefoot.export_clip(walker, "moved.glb")
    del walker.animation_data.action["surefoot_record"]
    surefoot.export_clip(walker, "old.glb")
    before, moved, old = (read_export(f"{name}.glb") for name in ("before", "moved", "old"))
    assert moved.track("hips") == pytest.approx(before.track("hips"), abs=1e-4)
    assert old.track("root") == pytest.approx(before.track("root"), abs=0.35)
    assert len(old.events["FootstepLeft"]) >= 3


def test_what_cannot_be_exported_is_refused(walker):
    assert "plays no result" in refusal(surefoot.export_clip, walker, "clip.fbx")
    bake_loop(walker)
    assert "name" in refusal(surefoot.export_clip, walker, "clip.fbx", " ")
    assert "kind of file" in refusal(surefoot.export_clip, walker, "clip.obj")
    assert not list(Path().iterdir())


def test_the_job_file_of_the_manual_makes_a_set(rootless):
    example = (Path(__file__).parents[3] / "docs" / "locomotion-set.toml").read_text()
    Path("jobs.toml").write_text(example)
    assert len({job.name for job in read_jobs(Path("jobs.toml"), job_parsers())}) == 22
    demo.add_run(rootless).use_fake_user = True
    save("hero.blend")
    fewer = example.replace("0.18, 0.21, -0.15, -0.18, ", "")
    Path("jobs.toml").write_text(fewer.replace("10, 20, -10, ", ""))
    assert [each.error for each in run_batch("results")] == [""] * 8
    clip = read_export("clips/Walk_Stairs_-0.21.fbx")
    assert_ready(clip, "Walk_Stairs_-0.21")
    assert clip.track("root")[-1] == pytest.approx([0, -0.56, -0.42], abs=1e-3)
