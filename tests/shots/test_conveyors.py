"""Escalators and travelators."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon, by_api, by_command, by_operator, refusal
from support.playback import joint_tracks
from support.riders import FPS, baked, drive, fared, key, passed_over, simulated

import surefoot
from surefoot import demo

pytestmark = pytest.mark.usefixtures(addon.__name__)


def test_a_heel_keeps_clear_of_treads_that_close_up_on_the_way_down(walker):
    walker.scale *= 1.15
    for low, high, level in ((-1, 2, 0), (6.4, 9, -1.5)):
        demo.add_box((-1, low, level), (1, high, level + 0.01), "Floor")
    for number in range(15):
        step = demo.add_box((-0.5, -0.2, -0.25), (0.5, 0.2, 0), "Step")
        along = f"fmod({0.4 * number} + frame / 50, 6)"
        slope = f"min(max({along} - 1.5, 0), 3)"
        drive(step, "location", 1, f"1.4 + {along} - 0.134 * {slope}")
        drive(step, "location", 2, f"-0.5 * {slope}")
    report = surefoot.bake(walker, goal=demo.add_goal((0, 7.5, -1.5)))
    assert not report.problems


@pytest.mark.parametrize(
    ("rise", "guide"), [(1.6, "goal"), (-1.6, "path"), (0, "goal"), (1.6, None)]
)
def test_an_escalator_is_boarded_in_stride_and_ridden_standing(walker, rise, guide):
    escalator = demo.add_escalator(rise=rise, speed=0.65)
    end = np.add(escalator.exit, [0, 1.8, 0])
    guides = {"goal": demo.add_goal(end), "path": demo.add_path([(0, 0, 0), end])}
    result = baked(walker, **({guide: guides[guide]} if guide else {}))
    assert passed_over(result) == ["Floor", "Step", "Floor"]
    speeds = np.diff(result.hips[:, 1]) * FPS
    on = np.flatnonzero(np.array(result.on) == "Step")
    assert speeds[on[0] - 15 : on[-1] + 15].min() > 0.35
    assert speeds[on[45:-45]] == pytest.approx(0.65, abs=0.08)


@pytest.mark.parametrize(("way", "rise"), [(by_api, 2.4), (by_operator, -2.4), (by_command, 0)])
def test_an_escalator_may_be_walked(walker, way, rise):
    escalator = demo.add_escalator(rise=rise)
    way(
        walker,
        {"goal": demo.add_goal(np.add(escalator.exit, [0, 1.5, 0])), "walk_escalators": True},
    )
    scene = bpy.context.scene
    result = fared(bpy.data.objects["Walker"], scene)
    result.assert_sound()
    riding = (escalator.exit - escalator.entry)[1] / 0.5
    assert result.on.count("Step") / FPS < 0.65 * riding


def test_of_two_escalators_the_one_that_goes_that_way_is_taken_with_a_hand_on_its_rail(walker):
    demo.add_escalator((-0.1, 2, 0), rise=1.6, speed=-0.5)
    up = demo.add_escalator((1.1, 2, 0), rise=1.6)
    result = baked(walker, goal=demo.add_goal(np.add(up.exit, [-1.2, 2, 0])), rails=True)
    on = np.flatnonzero(np.array(result.on) == "Step")[75:-75]
    assert result.hips[on, 0].min() > 1
    hand = joint_tracks(walker, ["hand.R"], on + 1)[:, 0]
    assert hand[:, 0] == pytest.approx(1.64, abs=0.1)
    assert np.ptp(hand - result.hips[on], axis=0).max() < 0.25


def test_an_escalator_is_not_climbed_against_its_run(walker):
    top = demo.add_escalator(rise=1.6, speed=-0.5).entry
    message = refusal(by_api, walker, {"goal": demo.add_goal(np.add(top, [0, 1.5, 0]))})
    assert "only run from (0.0, 7.6, 1.6) to (0.0, 2.0, 0.0)" in message


def test_a_belt_that_is_one_mesh_and_jumps_back_by_a_plate(walker):
    for low, high in ((-2, 2), (5.2, 9)):
        demo.add_box((-1, low, -0.015), (1, high, 0), "Floor")
    belt = demo.add_box((-0.5, 0, -0.1), (0.5, 0.4, -0.02), "Step")
    belt.modifiers.new("Plates", "ARRAY").count = 12
    belt.modifiers[0].relative_offset_displace = 0, 1, 0
    drive(belt, "location", 1, "0.8 + 0.4 * fmod(frame / 24, 1)")
    result = baked(walker, goal=demo.add_goal((0, 7, 0)))
    assert passed_over(result) == ["Floor", "Step", "Floor"]
    assert np.diff(result.hips[60:-60, 1]).min() * FPS > 0.35


def test_a_kept_shot_is_carried_by_the_travelator_that_it_walks_onto(walker):
    demo.add_escalator((0, 0.9, 0), rise=0)
    own = np.ptp(joint_tracks(walker, ["hips"])[:, 0, 1])
    result = baked(walker, keep_timing=True)
    carried = 0.5 * result.on.count("Step") / FPS
    assert np.ptp(result.hips[:, 1]) == pytest.approx(own + carried, abs=0.15)


@pytest.mark.parametrize("ride", ["lift", "escalator"])
def test_a_kept_shot_walks_on_as_it_is_carried_up(walker, ride):
    if ride == "lift":
        demo.add_box((-3, -2, -0.2), (3, 0.99, 0), "Floor")
        key(demo.add_box((-2, 1, -0.1), (2, 6, 0), "Lift"), {1.3: (0, 0, 0), 2.4: (0, 0, 0.5)})
    else:
        demo.add_escalator((0, 1.1, 0), rise=1.6)
        demo.add_walk(walker, strides=4)  # Its last footfall but one is by the comb plate.
    first, last = walker.animation_data.action.frame_range
    report = surefoot.bake(walker, keep_timing=True)
    assert (report.frame_start, report.frame_end, report.problems) == (first, last, ())
    result = fared(walker, report)
    assert max(result.sink, result.slide) < 0.003
    assert result.hips[-1, 2] - result.hips[0, 2] > 0.3


def test_physics_rides_an_escalator(walker, tmp_path):
    goal = demo.add_goal(np.add(demo.add_escalator(rise=1.2, speed=0.65).exit, [0, 1.2, 0]))
    assert passed_over(simulated(walker, tmp_path, goal=goal)[0]) == ["Floor", "Step", "Floor"]
