"""Polish moves with what it was keyed to, but only when that is asked for."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon, by_api, by_command, by_operator, refusal
from support.playback import joint_tracks, play
from support.rigs import key, push_down

import surefoot
from surefoot import demo
from surefoot.bridge.animation.actions import all_curves

pytestmark = pytest.mark.usefixtures(addon.__name__)
AHEAD, TURNED = (1, 0, 0, 0), (0.9, 0, 0.436, 0)


def seated_frames(walker):
    heights = joint_tracks(walker, ["hips"])[:, 0, 2]
    return 1 + np.flatnonzero(heights < heights.min() + 0.02)


def turn_head(walker, frame):
    """On a layer over the result."""
    turns = {frame - 10: AHEAD, frame: TURNED, frame + 10: AHEAD}
    key(walker.pose.bones["head"], "rotation_quaternion", turns)
    walker.animation_data.action.name = "Polish"


def most_turned(walker):
    """The frame, as it plays."""
    scene, turns = bpy.context.scene, []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        turns.append(walker.pose.bones["head"].rotation_quaternion.y)
    assert max(turns) > 0.35
    return 1 + int(np.argmax(turns))


def keys_of(name):
    return sorted({k.co.x for c in all_curves(bpy.data.actions[name]) for k in c.keyframe_points})


@pytest.fixture
def chair(walker):
    """The character turns its head as it sits there. Then the chair is moved 2.5 m further."""
    demo.add_floor()
    chair = demo.add_chair((0.3, 2.5, 0))
    surefoot.bake(walker, sit=chair, nla=True)
    turn_head(walker, int(seated_frames(walker)[0]) + 25)
    chair.location.y += 2.5
    return chair


def assert_turns_seated(walker):
    assert most_turned(walker) - seated_frames(walker)[0] == pytest.approx(25, abs=3)


@pytest.mark.parametrize("in_a_strip", [False, True])
@pytest.mark.parametrize("way", [by_api, by_operator, by_command])
def test_a_seated_head_turn_still_happens_seated(walker, chair, way, in_a_strip):
    before = keys_of("Polish")
    if in_a_strip:
        push_down(walker).blend_type = "COMBINE"
    way(walker, {"sit": chair, "carry_polish": True})
    assert_turns_seated(bpy.data.objects["Walker"])
    assert keys_of("Polish Before Carry") == before
    assert min(keys_of("Polish")) > max(before)


def test_left_alone_the_report_names_what_moved_and_the_panel_carries_it(walker, chair):
    before = keys_of("Polish")
    surefoot.bake(walker, sit=chair)
    chair.location.y += 0.5
    by_operator(walker, {"sit": chair})
    assert keys_of("Polish") == before
    assert "under your polish: sitting down, from frame" in walker.surefoot.report.notes
    bpy.ops.ed.undo_push(message="Before")
    assert bpy.ops.surefoot.carry_polish("EXEC_DEFAULT", True) == {"FINISHED"}
    assert_turns_seated(walker)
    assert "was moved with these: sitting down" in walker.surefoot.report.notes
    assert "No bake has moved" in refusal(surefoot.carry_polish, walker)
    bpy.ops.ed.undo()
    assert keys_of("Polish") == before
    assert "Polish Before Carry" not in bpy.data.actions


def test_an_action_that_something_else_plays_is_left_to_it(walker, chair):
    before = keys_of("Polish")
    demo.add_goal((5, 5, 0)).animation_data_create().action = bpy.data.actions["Polish"]
    surefoot.bake(walker, sit=chair, carry_polish=True)
    assert_turns_seated(walker)
    assert keys_of("Polish") == before


def test_polish_on_a_stair_goes_with_that_stair_and_earlier_polish_stays(walker):
    def third_tread():
        return 1 + next(f.frames.start for f in play(walker).footfalls if f.height > 0.45)

    demo.add_floor()
    flight = demo.add_staircase(steps=6, lead=0.01).mesh
    flight.location = 0, 5, 0.001
    surefoot.bake(walker, nla=True)
    key(walker.pose.bones["hand.L"], "rotation_quaternion", {10: TURNED, 30: AHEAD})
    turn_head(walker, third_tread())
    flight.location.y += 1.28
    surefoot.bake(walker, carry_polish=True)
    assert most_turned(walker) == pytest.approx(third_tread(), abs=2)
    assert keys_of("Polish")[:2] == [10, 30]


def test_polish_that_nothing_moved_under_gets_no_note(walker, chair):
    chair.location.y -= 2.5
    assert not surefoot.bake(walker, sit=chair, carry_polish=True).notes
    assert "Polish Before Carry" not in bpy.data.actions
