"""`surefoot.bake` from a script."""

import sys

import bpy
import numpy as np
import pytest
from support.checks import SINK, SLIDE, assert_clean_climb, file_state
from support.mistakes import MISTAKES
from support.playback import joint_tracks, play

import surefoot
from surefoot import SurefootError, demo


def test_a_flat_walk_climbs_the_stairs_along_a_path(walker, stairs, path):
    report = surefoot.bake(walker, path=path)
    result = assert_clean_climb(walker, stairs)
    assert result.end == pytest.approx(stairs.route[-1], abs=0.4)
    assert report.sink < SINK
    assert report.slide < SLIDE
    assert report.steps == pytest.approx(len(result.footfalls), abs=2)
    assert report.problems == ()


def test_with_no_path_it_goes_straight_on(walker, stairs):
    surefoot.bake(walker)
    assert_clean_climb(walker, stairs)


def test_it_finds_its_way_to_a_goal(walker, stairs):
    surefoot.bake(walker, goal=demo.add_goal(stairs.route[-1]))
    assert assert_clean_climb(walker, stairs).end == pytest.approx(stairs.route[-1], abs=0.4)


def test_only_the_chosen_collection_is_ground(scene, walker, stairs, path):
    ground = bpy.data.collections.new("Ground")
    ground.objects.link(stairs.mesh)
    curtain = demo.add_box((-2, 1, 0), (2, 1.1, 3))
    surefoot.bake(walker, path=path, ground=ground)
    bpy.data.objects.remove(curtain)
    assert_clean_climb(walker, stairs)


def test_two_treads_per_step_skips_every_other_one(walker):
    stairs = demo.add_staircase(steps=8, rise=0.14, run=0.26)
    surefoot.bake(walker, path=demo.add_path(stairs.route), treads_per_step=2)
    assert np.diff(play(walker).heights_between(0, 8 * 0.14)) == pytest.approx(0.28, abs=0.005)


def test_the_result_starts_on_the_first_frame_and_lengthens_the_range(scene, walker, stairs, path):
    scene.frame_start, scene.frame_end = 20, 30
    report = surefoot.bake(walker, path=path)
    assert (scene.frame_start, scene.frame_end) == (20, report.frame_end)
    assert tuple(walker.animation_data.action.frame_range) == (20, report.frame_end)
    assert report.frame_start == 20


def test_a_longer_range_is_never_shortened(scene, walker, stairs, path):
    scene.frame_end = 900
    assert surefoot.bake(walker, path=path).frame_end < scene.frame_end == 900


def test_kept_timing_keeps_the_frames_and_the_route(scene, walker):
    demo.add_ramp(rise=0.4, run=2.5, lead=0.8)
    before, last = joint_tracks(walker, ["hips"])[:, 0], scene.frame_end
    report = surefoot.bake(walker, keep_timing=True)
    after = joint_tracks(walker, ["hips"])[:, 0]
    assert (report.frame_start, report.frame_end) == (1, last)
    assert after[:, :2] == pytest.approx(before[:, :2], abs=0.08)
    assert after[-1, 2] - before[-1, 2] == pytest.approx(0.4 * (after[-1, 1] - 0.8) / 2.5, abs=0.06)


def test_the_result_is_a_new_action_and_the_source_is_kept(walker, stairs, path):
    source = walker.animation_data.action
    report = surefoot.bake(walker, path=path)
    assert walker.animation_data.action.name == report.action != source.name
    assert source.use_fake_user


def test_baking_again_starts_from_the_source_and_replaces_the_result(walker, stairs, path):
    surefoot.bake(walker, path=path)
    first = joint_tracks(walker)
    surefoot.bake(walker, path=path)
    assert len(bpy.data.actions) == 2
    assert joint_tracks(walker) == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize("change", ["rename", "edit"])
def test_a_result_that_the_artist_has_changed_is_kept(walker, stairs, path, change):
    surefoot.bake(walker, path=path)
    mine = walker.animation_data.action
    if change == "rename":
        mine.name = "Mine"
    else:
        walker.pose.bones["head"].rotation_quaternion = (0.8, 0, 0.6, 0)
        walker.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=9)
    surefoot.bake(walker, path=path)
    assert walker.animation_data.action != mine
    assert mine in bpy.data.actions.values()
    assert mine.users
    assert_clean_climb(walker, stairs)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_bad_input_has_its_own_message_and_changes_nothing(walker, stairs, path, mistake):
    make, message = MISTAKES[mistake]
    make(walker, stairs)
    before = file_state()
    with pytest.raises(SurefootError, match=message):
        surefoot.bake(bpy.data.objects.get("Walker"), path=path)
    assert file_state() == before


def test_kept_timing_says_that_it_ignores_a_path(walker):
    demo.add_floor()
    report = surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (5, 0, 0)]), keep_timing=True)
    assert any('"Path" was not used' in note for note in report.notes)
    assert play(walker).end[0] == pytest.approx(0, abs=0.1)


def test_options_that_make_no_sense_are_refused(walker, stairs):
    with pytest.raises(SurefootError, match='"Stairs" is not an armature'):
        surefoot.bake(stairs.mesh)
    with pytest.raises(SurefootError, match="must be 1 or more"):
        surefoot.bake(walker, treads_per_step=0)
    with pytest.raises(SurefootError, match="50"):
        surefoot.bake(walker, frames=(50, 10))


def test_only_physics_needs_mujoco(walker, stairs, monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco.batch", None)
    before = file_state()
    with pytest.raises(SurefootError, match=r"needs MuJoCo.*install --upgrade mujoco-core"):
        surefoot.bake(walker, physics=True)
    assert file_state() == before
    assert surefoot.bake(walker).steps


def test_an_older_mujoco_under_ours_is_named_with_its_cure(walker, stairs, monkeypatch, tmp_path):
    (tmp_path / "mujoco-3.3.0.dist-info").mkdir()
    (tmp_path / "mujoco-3.3.0.dist-info/METADATA").write_text("Name: mujoco\nVersion: 3.3.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "mujoco.batch", None)
    with pytest.raises(SurefootError, match=r"mujoco 3\.3\.0.*uninstall -y mujoco mujoco-core"):
        surefoot.bake(walker, physics=True)


@pytest.mark.parametrize("width", [0, 10**6, "wide"])
def test_a_preview_of_an_impossible_width_is_refused(walker, tmp_path, width):
    with pytest.raises(SurefootError, match="pixels"):
        surefoot.preview(walker, tmp_path / "poses.png", width=width)
