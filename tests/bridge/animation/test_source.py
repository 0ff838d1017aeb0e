"""A source clip is what Blender would play."""

import numpy as np
import pytest
from support.checks import file_state
from support.rigs import curves_of, key, play_matrices, push_down, worst_miss

from surefoot import demo
from surefoot.bridge.animation import read_source
from surefoot.bridge.rig import read_rig
from surefoot.core.errors import SurefootError
from surefoot.core.request import WORK_RATE


def assert_as_played(walker, **reading):
    rig, before = read_rig(walker), file_state()
    source = read_source(rig, **reading)
    assert file_state() == before
    played = play_matrices(walker, rig.character.joints, source.frames)
    assert worst_miss(source.clip, played) < 2e-5
    directions = played[..., :3, 1] / np.linalg.norm(played[..., :3, 1], axis=-1, keepdims=True)
    assert np.abs(directions - source.clip.rotations[..., 1]).max() < 1e-4
    assert np.linalg.det(source.clip.rotations) == pytest.approx(1)
    return source


@pytest.mark.parametrize("kind", ["CONSTANT", "LINEAR", "BEZIER", "BOUNCE"])
def test_keys_are_interpolated_as_blender_does(walker, kind):
    for curve in curves_of(walker):
        for point in curve.keyframe_points:
            point.interpolation = kind
    assert_as_played(walker, frames=(1.25, 66.25))


def test_a_long_clip_with_dragged_handles_is_read_as_played():
    walker, random = demo.add_character(skin=False), np.random.default_rng(1)
    key(walker.pose.bones["hips"], "location", {f: random.random(3) for f in (1, 40, 55.5, 200)})
    for curve in curves_of(walker):
        for point in curve.keyframe_points:
            point.handle_left_type = point.handle_right_type = "FREE"
            point.handle_left = np.array(point.co) - random.random(2) * [25, 1]
            point.handle_right = np.array(point.co) + random.random(2) * [25, 1]
    assert_as_played(walker, frames=(-10, 210))


def test_the_whole_range_is_sampled_near_the_working_rate(walker, scene):
    scene.render.fps = 24
    source = assert_as_played(walker, frames=(0.8, 24.3))
    assert source.frames[[0, -1]] == pytest.approx([0.8, 24.3])
    assert (len(source.clip) - 1) / source.clip.fps == pytest.approx(23.5 / 24)
    assert source.clip.fps == pytest.approx(WORK_RATE, abs=0.6)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, -2), (1, 2, 3)])
def test_an_odd_scale_and_the_scenes_unit_end_at_the_bridge(walker, scene, scale):
    walker.scale, scene.unit_settings.scale_length = scale, 0.3
    assert_as_played(walker)


@pytest.mark.parametrize(
    "settings",
    [{"scale": 1.5}, {"repeat": 2.3}, {"repeat": 2}, {"use_reverse": True}, {"blend_in": 10}],
    ids=str,
)
def test_a_strip_is_read_where_and_how_it_plays(walker, settings):
    strip = push_down(walker, start=20)
    for name, value in settings.items():
        setattr(strip, name, value)
    source = assert_as_played(walker)
    assert source.frames[[0, -1]] == pytest.approx([20, strip.frame_end])


def test_a_moving_parent_and_deltas_count(walker):
    walker.parent, walker.delta_rotation_euler.z = demo.add_goal((0, 0, 0)), 1
    key(walker.parent, "location", {1: (0, 0, 0), 60: (3, 0, 1)})
    assert_as_played(walker)


def test_kept_timing_reads_the_clips_own_whole_frames(walker, scene):
    scene.frame_start, scene.frame_end = -20, 250
    source = assert_as_played(walker, keep_timing=True)
    assert (source.first_frame, len(source.clip), source.clip.fps) == (1, 67, 30)


def test_kept_timing_follows_a_cycle_through_the_scenes_range(walker, scene):
    for curve in curves_of(walker):
        curve.modifiers.new("CYCLES").mode_before = "NONE"
    scene.frame_start, scene.frame_end = -20, 150
    source = assert_as_played(walker, keep_timing=True)
    assert (source.first_frame, len(source.clip)) == (1, 150)


def test_a_chosen_action_plays_alone(walker):
    walk, rig = walker.animation_data.action, read_rig(walker)
    expected = read_source(rig).clip.positions
    walker.animation_data.action = None
    demo.add_walk(walker, strides=1, travel=False)
    assert read_source(rig, action=walk).clip.positions == pytest.approx(expected)


def spoil_key(walker):
    curves_of(walker, "location")[0].keyframe_points[4].co.y = np.nan


def shrink_to_nothing(walker):
    key(walker.pose.bones["hips"], "scale", {9: (0, 0, 0), 1: (1, 1, 1), 20: (1, 1, 1)})


def rename_all_paths(walker):
    for curve in curves_of(walker):
        curve.data_path = curve.data_path.replace('["', '["other ')


@pytest.mark.parametrize(
    ("spoil", "reading", "message"),
    [
        (None, {"frames": (30, 10)}, "Frames 30 to 10 .* no motion"),
        (None, {"frames": (1, 10**6)}, "the limit is 200,000"),
        (lambda walker: walker.animation_data_clear(), {}, '"Walker" has no animation'),
        (rename_all_paths, {}, 'Action "Walk" has no animation for the bones of "Walker"'),
        (spoil_key, {}, "not a number, on .*hips.* at frame 5"),
        (shrink_to_nothing, {}, '"hips" of "Walker" has a scale of zero.* frame 9'),
    ],
)
def test_bad_animation_gets_its_own_message(walker, spoil, reading, message):
    if spoil:
        spoil(walker)
    with pytest.raises(SurefootError, match=message):
        read_source(read_rig(walker), **reading)
