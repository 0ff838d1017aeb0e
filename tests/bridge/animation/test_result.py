"""A result plays as computed, and never costs the artist anything that they made."""

import bpy
import numpy as np
import pytest
from support import rig_messes
from support.checks import file_state
from support.rigs import (
    curves_of,
    detour,
    editing,
    key,
    key_values,
    push_down,
    worst_miss,
    write_detour,
)

from surefoot import demo
from surefoot.bridge.animation import read_source, write_result
from surefoot.bridge.rig import read_rig
from surefoot.core.errors import SurefootError


def mirrored(walker):
    rig_messes.travel_on_object(walker)
    walker.scale = (-2, 2, 2)


def upside_down_twice(walker):
    rig_messes.travel_on_object(walker)
    walker.scale, walker.rotation_euler.x = (1, -1, -1), np.pi


def resized_in_the_pose(walker):
    walker.pose.bones["root"].scale = (0.5, 0.5, 0.5)
    walker.pose.bones["foot.L"].scale = (1.4, 1.4, 1.4)


def on_a_moving_parent(walker):
    walker.parent = demo.add_goal((0, 0, 0))
    key(walker.parent, "rotation_euler", {1: (0, 0, 0), 90: (0.3, 0, 2)})


@pytest.mark.parametrize(
    "mess",
    [
        *(mirrored, upside_down_twice, resized_in_the_pose, on_a_moving_parent),
        *(rig_messes.mixed_modes, rig_messes.connected, rig_messes.loose_feet, rig_messes.hinged),
    ],
    ids=lambda mess: mess.__name__,
)
@pytest.mark.parametrize("keep_timing", [False, True])
def test_the_joints_land_where_they_were_computed(walker, mess, keep_timing):
    mess(walker)
    performance, played = write_detour(walker, keep_timing=keep_timing)
    assert worst_miss(performance.clip, played) < 1e-4
    axes = played[..., :3, 1:3] / np.linalg.norm(played[..., :3, 1:3], axis=-2, keepdims=True)
    assert np.abs(axes - performance.clip.rotations[..., 1:]).max() < 1e-3


def test_only_what_must_move_gets_location_keys_and_all_keys_are_linear(walker):
    performance, _ = write_detour(walker)
    moved = {curve.data_path for curve in curves_of(walker, "location")}
    assert moved == {'pose.bones["hips"].location'}
    for curve in curves_of(walker):
        assert len(curve.keyframe_points) in (1, len(performance.clip))
        assert {point.interpolation for point in curve.keyframe_points} == {"LINEAR"}


def test_other_channels_are_retimed_with_the_walk(walker):
    with editing(walker) as bones:
        finger = bones.new("finger")
        finger.head, finger.tail, finger.parent = (0.2, 0, 0.7), (0.2, 0, 0.6), bones["hand.R"]
    finger = walker.pose.bones["finger"]
    key(finger, "location", {frame: (0.01 * frame, 0, 0) for frame in range(1, 68)})
    key(walker, '["blink"]', {1: 0, 34: 3})
    key(finger, '["curl"]', {1: 0.5, 60: 0.5})
    rig = read_rig(walker)
    source = read_source(rig)
    order = np.arange(len(source.clip))[::-2]
    mix = np.eye(len(source.clip))[order]
    write_result(rig, source, detour(rig.character, source.clip[order], mix), 10)

    (slide, *_), (blink,) = curves_of(walker, '"finger"].location'), curves_of(walker, '"blink"]')
    assert key_values(slide) == pytest.approx(0.01 * np.arange(67, 0, -1), abs=1e-6)
    assert slide.range()[:] == (10, 76)
    assert (blink.evaluate(10), blink.evaluate(76)) == (3, 0)
    assert blink.keyframe_points[0].interpolation == "CONSTANT"
    assert key_values(*curves_of(walker, '"curl"]')).tolist() == [0.5]


def test_the_source_is_kept_and_an_untouched_result_is_replaced(walker, tmp_path):
    keys = [key_values(curve).tolist() for curve in curves_of(walker)]
    first, _ = write_detour(walker)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    walker = bpy.data.objects["Walker"]
    _, played = write_detour(walker)
    assert worst_miss(first.clip, played) < 1e-4
    assert bpy.data.actions.keys() == ["Walk", "Walk Surefoot"]
    assert bpy.data.actions["Walk"].use_fake_user
    walker.animation_data.action = bpy.data.actions["Walk"]
    assert [key_values(curve).tolist() for curve in curves_of(walker)] == keys


def rename(walker):
    walker.animation_data.action.name = "Take one"


def edit_a_key(walker):
    curves_of(walker, "location")[0].keyframe_points[3].co.y += 0.01


def ease_a_key(walker):
    curves_of(walker, "location")[0].keyframe_points[3].interpolation = "BEZIER"


def share(walker):
    walker.copy()


@pytest.mark.parametrize("claim", [rename, edit_a_key, ease_a_key, share])
def test_a_result_that_the_artist_has_made_their_own_is_kept(walker, claim):
    first, _ = write_detour(walker)
    earlier = walker.animation_data.action
    claim(walker)
    _, played = write_detour(walker)
    assert worst_miss(first.clip, played) < 1e-4
    assert earlier.use_fake_user
    assert walker.animation_data.action != earlier


def test_a_result_that_the_artist_has_pushed_down_is_replaced_in_its_strip(walker):
    first, _ = write_detour(walker)
    push_down(walker)
    _, played = write_detour(walker)
    assert worst_miss(first.clip, played) < 1e-4
    (track,) = walker.animation_data.nla_tracks
    assert (walker.animation_data.action, track.strips[0].action.name) == (None, "Walk Surefoot")


def test_strips_beneath_do_not_disturb_a_result_made_from_a_chosen_action(walker):
    walk = walker.animation_data.action
    walker.animation_data.action = None
    key(walker.pose.bones["root"], "location", {1: (0, 0, 0), 50: (5, 0, 0)})
    push_down(walker)
    performance, played = write_detour(walker, action=walk)
    assert worst_miss(performance.clip, played) < 1e-4


def test_a_source_that_has_been_deleted_is_not_replaced_by_its_result(walker):
    write_detour(walker)
    bpy.data.actions.remove(bpy.data.actions["Walk"])
    before = file_state()
    with pytest.raises(SurefootError, match=r'"Walk Surefoot" was baked from .* deleted'):
        write_detour(walker)
    assert file_state() == before


def test_baking_again_and_again_leaves_nothing_behind(walker):
    rig_messes.hinged(walker)
    write_detour(walker, frames=(1, 5))
    blocks = file_state()[0]
    for _ in range(3):
        write_detour(walker, frames=(1, 5))
    assert file_state()[0] == blocks
