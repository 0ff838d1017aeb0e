"""On a control rig, the animator's controls are keyed and the deforming bones land as computed."""

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb, file_state
from support.control_rigs import add_leg_ik, save_rigify_human, walk_rigify
from support.playback import joint_tracks
from support.rigs import curves_of, key, key_values, push_down, worst_miss, write_detour

import surefoot
from surefoot import demo
from surefoot.bridge.animation.controls import solving
from surefoot.bridge.rig import find_mapping
from surefoot.core.errors import SurefootError


@pytest.fixture(scope="module")
def rigify_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("rigify") / "human.blend"
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    save_rigify_human(path)
    return path


@pytest.fixture
def rigify(rigify_file):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
    bpy.context.scene.render.fps = 30
    return bpy.data.objects["rig"]


def moving_bones(armature):
    moving = [curve for curve in curves_of(armature) if np.ptp(key_values(curve)) > 1e-4]
    return {curve.data_path.split('"')[1] for curve in moving}


def test_the_joints_of_a_rigify_human_are_its_deforming_bones(rigify):
    mapping = find_mapping(rigify)
    assert (mapping["hips"], mapping["head"]) == ("DEF-spine", "DEF-spine.006")
    assert (mapping["left_shin"], mapping["right_toe"]) == ("DEF-shin.L", "DEF-toe.R")


@pytest.mark.parametrize(
    ("legs", "keyed", "idle"),
    [
        ("ik", {"foot_ik.L", "toe_ik.L", "thigh_ik.L"}, {"thigh_fk.L", "thigh_ik_target.L"}),
        ("pole", {"foot_ik.R", "thigh_ik_target.R"}, {"thigh_fk.R", "thigh_ik.R"}),
        ("fk", {"thigh_fk.L", "shin_fk.L", "foot_fk.L", "toe_fk.L"}, {"foot_ik.L"}),
        ("switch", {"foot_ik.L", "foot_fk.L"}, {"thigh_ik_target.L"}),
    ],
)
def test_rigify_is_keyed_on_the_controls_that_are_switched_on(rigify, legs, keyed, idle):
    performance, played = write_detour(walk_rigify(rigify, legs), keep_timing=True)
    assert worst_miss(performance.clip, played) < 1e-4
    moving = moving_bones(rigify)
    assert keyed | {"torso"} <= moving
    assert not moving & idle
    assert not [name for name in moving if name[:4] in ("DEF-", "ORG-", "MCH-")]


def test_a_rigify_human_idles_and_waves_on_its_controls(rigify):
    stairs, bones = demo.add_staircase(steps=3, lead=1.6, landing=1.4), rigify.pose.bones
    key(bones["torso"], "location", {1: (0, 0, -0.02), 30: (0.03, 0, -0.03), 60: (0, 0, -0.02)})
    for side, inward in (("L", -0.38), ("R", 0.38)):
        key(bones[f"hand_ik.{side}"], "location", {1: (inward, 0, -0.27)})
        key(bones[f"foot_ik.{side}"], "location", {1: (0, 0, 0)})
    idle, rigify.animation_data.action = rigify.animation_data.action, None
    walk_rigify(rigify, "ik").rotation_euler.z = np.pi
    push_down(rigify)
    key(bones["hand_ik.R"], "location", {70: (0.3, -0.1, 0.65), 100: (0.2, -0.1, 0.6)})
    push_down(rigify).extrapolation = "NOTHING"
    report = surefoot.bake(rigify, path=demo.add_path(stairs.route), idle=idle)
    assert not report.problems
    frames = np.arange(1, report.frame_end + 1)
    tracks = joint_tracks(rigify, ["DEF-upper_arm.R", "DEF-hand.R", "DEF-toe.L"], frames.tolist())
    assert frames[tracks[:, 1, 2] > tracks[:, 0, 2]].tolist() == list(range(70, 101))
    assert np.ptp(tracks[-25:, 2], axis=0).max() < 0.001
    assert np.ptp(tracks[-25:, 0, 0]) > 0.01


def test_a_rigify_human_in_ik_climbs_the_stairs_on_its_root(rigify):
    stairs = demo.add_staircase(steps=3, lead=1.6, landing=1.0)
    walk_rigify(rigify, "ik").rotation_euler.z = np.pi
    report = surefoot.bake(rigify, path=demo.add_path(stairs.route))
    tracks = joint_tracks(
        rigify, ["root", "DEF-toe.L", "DEF-toe.R"], range(1, report.frame_end + 1)
    )
    assert tracks[-1, 0] == pytest.approx(stairs.route[-1], abs=0.3)
    still = np.linalg.norm(np.diff(tracks[:, 1:], axis=0), axis=-1) < 3e-4
    levels = tracks[1:, 1:, 2][still]
    for tread in stairs.treads:
        assert np.abs(levels - levels.min() - tread).min() < 0.01


@pytest.mark.parametrize("reach", [0.25, 0.45], ids=["within reach", "targets out of reach"])
def test_a_home_made_ik_rig_lands_on_its_targets_and_poles(reach):
    walker = add_leg_ik(demo.add_character(), reach)
    performance, played = write_detour(walker)
    assert worst_miss(performance.clip, played) < 5e-4
    assert {"target.L", "pole.R", "root"} <= moving_bones(walker)
    assert not {"thigh.L", "shin.R", "foot.L"} & moving_bones(walker)


def test_a_home_made_ik_rig_climbs_cleanly(stairs, path):
    walker = add_leg_ik(demo.add_character())
    bpy.context.scene.frame_end = surefoot.bake(walker, path=path).frame_end
    assert_clean_climb(walker, stairs)


def test_a_foot_held_by_another_object_is_refused_and_nothing_changes(walker):
    pin = walker.pose.bones["shin.L"].constraints.new("IK")
    pin.target, pin.chain_count = demo.add_goal((0, 1, 0)), 2
    before = file_state()
    with pytest.raises(SurefootError, match=r'"foot.L" of "Walker" stays .* constraints hold it'):
        write_detour(walker)
    assert file_state() == before


@pytest.mark.parametrize("legs", ["ik", "pole", "switch"])
def test_a_long_result_lands_on_every_frame_though_few_are_checked(rigify, legs, monkeypatch):
    stairs = demo.add_staircase(steps=10)
    walk_rigify(rigify, legs).rotation_euler.z = np.pi
    path, names = demo.add_path(stairs.route), list(find_mapping(rigify).values())

    def tracks():
        report = surefoot.bake(rigify, path=path)
        assert report.frame_end > solving._LONG or np.inf == solving._LONG
        return joint_tracks(rigify, names, range(1, report.frame_end + 1))

    quick = tracks()
    monkeypatch.setattr(solving, "_LONG", np.inf)
    misses = np.linalg.norm(quick - tracks(), axis=-1).max(0)
    assert misses.max() < 0.003
    assert misses[["foot" in name or "toe" in name for name in names]].max() < 3e-4


@pytest.mark.parametrize("overridden", [False, True])
def test_a_rigify_human_is_baked_from_pose_mode_and_stays_in_it(rigify_file, overridden):
    if overridden:
        with bpy.data.libraries.load(str(rigify_file), link=True) as (_, linked):
            linked.objects = ["rig"]
        bpy.context.scene.collection.objects.link(linked.objects[0])
        rig = linked.objects[0].override_create(remap_local_usages=True)
        rig.data.override_create(remap_local_usages=True)
        assert rig.override_library and rig.data.override_library
    else:
        bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
        rig = bpy.data.objects["rig"]
    demo.add_floor()
    goal, bones = demo.add_goal((0, -2, 0)), len(rig.data.bones)
    bpy.context.view_layer.objects.active = walk_rigify(rig, "ik")
    bpy.ops.object.mode_set(mode="POSE")
    assert not surefoot.bake(rig, goal=goal).problems
    assert (bpy.context.mode, len(rig.data.bones)) == ("POSE", bones)
