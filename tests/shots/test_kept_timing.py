"""A finished shot keeps its own frames, route and turns, and only meets the ground better."""

import bpy
import numpy as np
import pytest
from support.checks import SINK, assert_clean
from support.gait import legs, swing
from support.playback import play

import surefoot
from surefoot import demo


@pytest.fixture
def actor(scene):
    """Standing with its knees a little bent, for 60 frames."""
    armature, scene.frame_end = demo.add_character(), 60
    demo.add_floor()
    crouch(armature, 0.25, 1)
    return armature


def crouch(armature, angle, frame):
    """Both feet stay flat where they are."""
    before = legs(armature)[0, 0, 2] if frame == 1 else armature["ankle"]
    armature["ankle"], armature.location = before, (0, 0, 0)
    for side in "LR":
        for name, turn in (("thigh", angle), ("shin", -2 * angle), ("foot", angle)):
            swing(armature, f"{name}.{side}", turn, frame)
    bpy.context.scene.frame_set(frame)
    armature.location = np.array(before) - armature.pose.bones["foot.L"].head
    armature.keyframe_insert("location", frame=frame)


def key_turn(armature, degrees_by_frame):
    for frame, degrees in degrees_by_frame.items():
        armature.rotation_euler.z = np.radians(degrees)
        armature.keyframe_insert("rotation_euler", frame=frame)


def assert_kept(armature, within):
    own = legs(armature)
    report = surefoot.bake(armature, keep_timing=True)
    assert np.linalg.norm(legs(armature) - own, axis=-1).max() < within
    return report


def test_kept_timing_moves_each_footfall_onto_a_tread(scene, walker):
    stairs = demo.add_staircase(steps=3, rise=0.12, run=0.55, lead=0.9, width=3, landing=3)
    frames, own = scene.frame_end, legs(walker)
    report = surefoot.bake(walker, keep_timing=True)
    assert report.frame_end == frames
    assert np.abs(legs(walker) - own)[:, :, 0, :2].max() < 0.15
    levels = np.concatenate([[0], stairs.treads, [0.36]])
    heights = [fall.height for fall in assert_clean(walker).footfalls]
    assert np.abs(np.subtract.outer(heights, levels)).min(1).max() < 0.005
    assert max(heights) == pytest.approx(0.36, abs=0.005)


def test_kept_timing_leaves_a_cycle_on_the_spot_cycling():
    armature = demo.add_character()
    demo.add_walk(armature, strides=2, travel=False)
    demo.add_floor(level=0.2)
    own = legs(armature)
    surefoot.bake(armature, keep_timing=True)
    assert np.abs(legs(armature) - own - [0, 0, 0.2]).max() < 0.04
    assert play(armature).sink < SINK
    assert bpy.context.scene.frame_end == len(own)


def test_a_planted_foot_pivots(actor):
    key_turn(actor, {1: 0, 10: 0, 50: 50, 60: 50})
    surefoot.bake(actor, keep_timing=True)
    x, y, _ = np.diff(legs(actor)[[0, -1], :, 2:], axis=2)[:, :, 0].T
    assert np.degrees(np.diff(np.arctan2(-x, y))) == pytest.approx(50, abs=3)
    assert_clean(actor)


def test_a_foot_with_no_room_to_pivot_stays_out_of_the_kerb_and_is_noted(actor):
    key_turn(actor, {1: 0, 5: 0, 55: 80, 60: 80})
    demo.add_box((-2, -2, 0), (-0.17, 2, 0.12), "Kerb")
    report = surefoot.bake(actor, keep_timing=True)
    assert any("no room to pivot" in note for note in report.notes)
    assert play(actor).sink < SINK


@pytest.mark.parametrize("degrees", [90, 200, -360])
def test_the_feet_go_round_with_the_body_in_a_jump(actor, degrees):
    key_turn(actor, {1: 0, 21: 0, 35: degrees, 60: degrees})
    level = actor.location.z
    for frame in range(19, 38):
        actor.location.z = level + max(0.35 - 4.9 * ((frame - 28) / 30) ** 2, 0)
        actor.keyframe_insert("location", frame=frame)
    assert_kept(actor, within=0.03)


def test_a_fast_opening_is_kept_but_a_calibration_pose_is_not(actor):
    for frame, angle in ((2, 0.7), (3, 1.1), (4, 1.1), (60, 1.1)):
        crouch(actor, angle, frame)
    assert not assert_kept(actor, within=0.06).notes

    actor = demo.add_character()
    for frame, angle in ((1, 0.0), (2, 1.1), (60, 1.0)):
        crouch(actor, angle, frame)
    assert "calibration pose" in surefoot.bake(actor, keep_timing=True).notes[0]
    assert np.ptp(legs(actor)[:5, 0, 0, 2]) < 0.01


def test_a_foot_that_mostly_kneels_still_stands_on_its_sole(actor):
    for frame, angle in ((8, 0.25), (14, -1.5), (60, -1.5)):
        swing(actor, "foot.R", angle, frame)
    own = legs(actor)[0]
    surefoot.bake(actor, keep_timing=True)
    assert np.abs(legs(actor)[0] - own).max() < 0.03
    assert play(actor, range(1, 4)).sink < SINK
