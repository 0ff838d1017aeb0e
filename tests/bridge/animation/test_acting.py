"""Layers above the walk keep their frames, and a performance can be slowed for stairs."""

import bpy
import numpy as np
import pytest
from support.checks import assert_clean, assert_clean_climb
from support.gait import assert_no_knee_pop, swing
from support.interfaces import refusal
from support.playback import joint_tracks
from support.rigs import curves_of, key, key_values, push_down

import surefoot
from surefoot import demo

FIRST, LAST = 80, 130


def raised(walker):
    """The frames on which the right wrist is over its shoulder."""
    shoulder, wrist = joint_tracks(walker, ["upper_arm.R", "hand.R"]).swapaxes(0, 1)
    return bpy.context.scene.frame_start + np.flatnonzero(wrist[:, 2] > shoulder[:, 2])


def add_wave(walker):
    for frame in range(FIRST, LAST + 1, 10):
        swing(walker, "upper_arm.R", 2.5 + 0.1 * (frame % 20 > 0), frame)


@pytest.mark.parametrize("blend", ["REPLACE", "COMBINE"])
@pytest.mark.parametrize("place", ["strip", "active"])
def test_a_wave_keeps_its_frames(walker, stairs, path, blend, place):
    push_down(walker)
    add_wave(walker)
    if place == "strip":
        strip = push_down(walker, FIRST)
        strip.blend_type, strip.extrapolation = blend, "NOTHING"
    else:
        walker.animation_data.action_blend_type = blend
        walker.animation_data.action_extrapolation = "NOTHING"
    for start in (None, 20):
        assert not surefoot.bake(walker, path=path, start=start).problems
        assert raised(walker).tolist() == list(range(FIRST, LAST + 1))
        assert_clean_climb(walker, stairs)


def test_the_walk_shows_through_an_added_layer_and_not_a_replacing_one(walker):
    demo.add_floor()
    path, swings = demo.add_path([(0, 0, 0), (0, 7, 0)]), {}
    push_down(walker)
    for frame in (FIRST, LAST):
        swing(walker, "upper_arm.R", 1.0, frame)
    strip = push_down(walker, FIRST)
    for strip.blend_type in ("REPLACE", "COMBINE"):
        surefoot.bake(walker, path=path)
        arm = np.diff(
            joint_tracks(walker, ["upper_arm.R", "forearm.R"], range(FIRST, LAST)), axis=1
        )
        swings[strip.blend_type] = np.ptp(np.degrees(np.arctan2(arm[:, 0, 1], -arm[:, 0, 2])))
    assert swings["REPLACE"] < 5 and 25 < swings["COMBINE"] < 40


def test_a_whole_body_clip_acts_above_the_hips_with_its_fades_and_properties(walker, stairs, path):
    idle = demo.add_idle(walker)
    push_down(walker)
    walker.animation_data.action, walker["smile"] = idle, 0.0
    for frame in range(1, 122):
        swing(walker, "upper_arm.R", 2.6, frame)
    key(walker, '["smile"]', {1: 1.0})
    strip = push_down(walker, 40)
    strip.extrapolation, strip.blend_in, strip.blend_out = "NOTHING", 20, 20
    surefoot.bake(walker, path=path)
    assert_clean_climb(walker, stairs)
    assert raised(walker)[[0, -1]] == pytest.approx([52, 148], abs=3)
    (smile,) = curves_of(walker, '["smile"]')
    assert key_values(smile)[[29, 49, 99]] == pytest.approx([0, 0.5, 1], abs=0.01)


def test_a_layer_in_step_with_the_walk_is_looped_with_it(scene, walker, path):
    push_down(walker)
    for frame in (1, scene.frame_end):
        swing(walker, "upper_arm.R", 2.5, frame)
    push_down(walker).extrapolation = "NOTHING"
    report = surefoot.bake(walker, path=path)
    assert len(raised(walker)) == report.frame_end


@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_a_slowed_performance_takes_a_tread_a_step_and_keeps_its_acting(rise):
    walker = demo.add_character()
    demo.add_walk(walker, strides=7)
    for frame in range(FIRST, LAST + 1):
        swing(walker, "upper_arm.R", 2.6 * min(1, (frame - FIRST) / 8, (LAST - frame) / 8), frame)
    stairs = demo.add_staircase(8, rise, lead=2.6, landing=6)
    own, waved = joint_tracks(walker, ["hips"])[:, 0], raised(walker)
    report = surefoot.bake(walker, keep_timing=True, retime=True)
    assert not report.problems and "frames longer" in report.notes[-1]
    assert_clean_climb(walker, stairs)
    assert_no_knee_pop(walker)
    hips = joint_tracks(walker, ["hips"])[:, 0]
    assert hips[:25, :2] == pytest.approx(own[:25, :2], abs=0.01)
    assert hips[-25:, :2] == pytest.approx(own[-25:, :2], abs=0.025)  # Half a frame's way.
    assert hips[raised(walker)[[0, -1]] - 1, 1] == pytest.approx(
        own[waved[[0, -1]] - 1, 1], abs=0.35
    )
    assert np.abs(np.diff(hips[:, 1], 2)).max() * 30**2 < 6


def test_with_no_stairs_nothing_is_slowed(scene, walker):
    demo.add_floor()
    last = scene.frame_end
    assert surefoot.bake(walker, keep_timing=True, retime=True).frame_end == last
    assert_clean(walker)
    assert "Only kept timing" in refusal(surefoot.bake, walker, retime=True)
