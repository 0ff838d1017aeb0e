"""Idles, runs, other directions and actions at stops, along a route."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Euler
from support.checks import assert_clean
from support.gait import swing
from support.interfaces import addon, by_api, by_operator, command, press, refusal, save  # noqa: F401
from support.playback import joint_tracks, play
from support.rigs import curves_of, key, key_values

import surefoot
from surefoot import Stop, demo

FPS, GRAVITY = 30, 9.81
# Shares of an adult's mass, and the joints between which each has its middle.
SEGMENTS = [(0.28, "hips", "chest"), (0.21, "chest", "neck"), (0.08, "head", "head")] + [
    (share, f"{one}.{side}", f"{other}.{side}")
    for side in "LR"
    for share, one, other in (
        (0.1, "thigh", "shin"),
        (0.048, "shin", "foot"),
        (0.015, "foot", "toe"),
        (0.03, "upper_arm", "forearm"),
        (0.022, "forearm", "hand"),
    )
]


@pytest.fixture
def run(walker):
    return demo.add_run(walker)


@pytest.fixture
def idle(walker):
    return demo.add_idle(walker)


def line(length):
    demo.add_floor(reach=length + 2)
    return demo.add_path([(0, 0, 0), (0, length, 0)])


def speeds(walker):
    return FPS * np.linalg.norm(np.diff(joint_tracks(walker, ["hips"])[:, 0, :2], axis=0), axis=1)


def facing(walker, frames=None):
    left, right = joint_tracks(walker, ["thigh.L", "thigh.R"], frames).swapaxes(0, 1)
    return np.degrees(np.arctan2(*(right - left)[:, 1::-1].T))


def flights(result):
    """The frames between one footfall and the next, where there are some."""
    falls = result.footfalls
    gaps = (range(a.frames.stop, b.frames.start) for a, b in pairwise(falls))
    return [gap for gap in gaps if gap]


@pytest.mark.parametrize("rise", [0, 0.17, -0.17])
def test_in_flight_the_body_falls_as_gravity_has_it(scene, rise):
    scene.render.fps = 120
    walker = demo.add_character()
    demo.add_run(walker)
    stairs = demo.add_staircase(8, rise, lead=5, landing=5) if rise else None
    surefoot.bake(walker, path=demo.add_path(stairs.route) if rise else line(10))
    ends = joint_tracks(walker, [joint for _, *pair in SEGMENTS for joint in pair])[..., 2]
    heights = ends @ np.repeat([share / 2 for share, *_ in SEGMENTS], 2)
    long_enough = [gap for gap in flights(assert_clean(walker)) if len(gap) >= 7]
    assert len(long_enough) >= 5
    for gap in long_enough:
        falling = -2 * np.polyfit(np.array(gap) / 120, heights[gap], 2)[0]
        assert falling == pytest.approx(GRAVITY, rel=0.15)


def test_a_run_sets_off_and_brakes_over_several_steps(walker, run, idle):
    demo.add_floor(reach=20)
    surefoot.bake(walker, goal=demo.add_goal((0, 14, 0)), run=run, idle=idle, gait="run")
    speed = np.convolve(speeds(walker), np.ones(11) / 11, "same")
    assert speed.max() > 2.7
    assert np.abs(np.diff(speed)).max() * FPS < 5
    assert speed[:10].max() < 0.1 and speed[-10:].max() < 0.1
    assert_clean(walker)


def test_each_stop_sets_the_gait_of_the_way_there(walker, run):
    demo.add_floor(reach=30)
    ways = [(8, "run"), (14, "walk"), (24, "run")]
    stops = [Stop(demo.add_goal((0, y, 0)), gait=gait, wait=0) for y, gait in ways]
    surefoot.bake(walker, stops=stops, run=run)
    along, speed = joint_tracks(walker, ["hips"])[1:, 0, 1], speeds(walker)
    means = [speed[np.abs(along - y) < 0.7].mean() for y in (5, 11, 19)]
    assert means[0] > 2.5 and means[1] < 1.5 and means[2] > 2.5
    assert speed[(along > 2) & (along < 22)].min() > 0.7
    assert_clean(walker)


def test_a_runner_takes_two_treads_up_on_the_forefoot(walker, run):
    stairs = demo.add_staircase(10, lead=5, landing=4)
    surefoot.bake(walker, path=demo.add_path(stairs.route), run=run, gait="run")
    result = assert_clean(walker)
    assert np.diff(result.heights_between(0, 1.7)) == pytest.approx(0.34, abs=0.005)
    heels = joint_tracks(walker, ["foot.L", "foot.R"])[..., 2]
    for fall in (each for each in result.footfalls if 0.4 < each.height < 1.4):
        assert heels[fall.frames, fall.side].min() - fall.height > 0.09


def test_a_runner_hurdles_what_is_low(walker, run):
    path = line(12)
    demo.add_box((-2, 6, 0), (2, 6.15, 0.3))
    surefoot.bake(walker, path=path, run=run, gait="run")
    assert not assert_clean(walker).heights_between(0, 0.4)
    assert speeds(walker).min() > 1.5


def test_a_runner_slows_for_a_corner_and_leans_into_it(walker, run):
    demo.add_floor(reach=12)
    path = demo.add_path([(0, 0, 0), (0, 8, 0), (8, 8, 0)])
    surefoot.bake(walker, path=path, run=run, gait="run")
    hips, head = joint_tracks(walker, ["hips", "head"]).swapaxes(0, 1)
    corner = np.linalg.norm(hips[:, :2] - (0, 8), axis=1).argmin()
    assert speeds(walker)[corner - 5 : corner + 5].mean() < 0.85 * speeds(walker)[:20].mean()
    assert (head - hips)[corner - 5 : corner + 5].mean(0) @ (1, -1, 0) > 0.08
    assert_clean(walker)


def test_arrive_picks_the_run_only_if_no_walk_can_make_it(walker, run):
    demo.add_floor(reach=16)
    goal = demo.add_goal((0, 14, 0))
    assert "cannot be reached" in refusal(surefoot.bake, walker, goal=goal, arrive=190)
    for frame, flies in ((190, True), (380, False)):
        surefoot.bake(walker, goal=goal, arrive=frame, run=run)
        result = play(walker)
        assert bool(flights(result)) == flies
        assert result.footfalls[-1].frames.start + 1 == pytest.approx(frame, abs=2)


def test_the_idle_plays_wherever_the_character_stands_and_properties_follow(walker, idle):
    walk = walker.animation_data.action
    for action, value in ((idle, 1.0), (walk, 0.0)):
        walker.animation_data.action, walker["calm"] = action, 0.0
        key(walker, '["calm"]', {1: value})
    stairs = demo.add_staircase(4, lead=2, landing=2)
    stops = [
        Stop(demo.add_goal((0, 2.6, 0.45)), wait=4),
        Stop(demo.add_goal(stairs.route[-1] - (0, 0.6, 0))),
    ]
    surefoot.bake(walker, stops=stops, idle=idle)
    assert_clean(walker)
    (calm,) = curves_of(walker, '["calm"]')
    calm, speed = key_values(calm)[1:], speeds(walker)
    assert np.count_nonzero(np.diff(calm > 0.5)) == 4
    assert calm[speed > 0.8].max() < 0.05 and speed[calm > 0.99].max() < 0.15


def test_a_backward_walk_follows_a_route_facing_as_it_does(walker, stairs, path):
    for curve in curves_of(walker):
        for point, value in zip(curve.keyframe_points, key_values(curve)[::-1], strict=True):
            point.co[1] = value
        curve.update()
    walker.rotation_euler.z, walker.location.y = np.pi, 2.6
    surefoot.bake(walker, path=path)
    result = assert_clean(walker)
    assert result.end[2] == pytest.approx(stairs.route[-1, 2], abs=0.005)
    assert np.abs(facing(walker)).min() > 160


@pytest.mark.parametrize("how", ["face", "align"])
def test_the_character_ends_facing_what_it_is_told_to(scene, walker, how):
    demo.add_floor()
    goal, door = demo.add_goal((0, 3, 0)), demo.add_goal((-4, 3, 1))
    goal.rotation_euler.z = np.pi / 2
    surefoot.bake(walker, stops=[Stop(goal, **{how: door if how == "face" else True})])
    assert facing(walker, [scene.frame_end])[0] == pytest.approx(90, abs=8)
    assert_clean(walker)


def test_an_action_is_played_at_its_stop_and_the_route_goes_on(walker, idle):
    walk, walker.animation_data.action = walker.animation_data.action, idle.copy()
    reach = walker.animation_data.action
    for frame in range(1, 122):
        swing(walker, "upper_arm.R", 2.6 * np.sin(np.pi * (frame - 1) / 120) ** 2, frame)
    walker.animation_data.action = walk
    ramp = demo.add_ramp(0.6, 5, lead=1, landing=2)
    stops = [
        Stop(demo.add_goal((0, 3.5, 0.3)), play=reach),
        Stop(demo.add_goal(ramp.route[-1] - (0, 0.6, 0))),
    ]
    assert not surefoot.bake(walker, stops=stops).problems
    hips, head, hand = joint_tracks(walker, ["hips", "head", "hand.R"]).swapaxes(0, 1)
    raised = hand[:, 2] > head[:, 2]
    assert 25 < raised.sum() < 50
    assert hips[raised, 1] == pytest.approx(3.5, abs=0.15)
    assert assert_clean(walker).end[2] == pytest.approx(0.6, abs=0.005)


def test_a_clip_that_is_not_what_its_option_says_is_named(walker, run, idle):
    path = line(4)
    assert 'Action "Run" is not an idle: it looks like a run' in refusal(
        surefoot.bake, walker, path=path, idle=run
    )
    assert '"Idle" is not a run: it looks like an idle' in refusal(
        surefoot.bake, walker, path=path, run=idle
    )
    assert "no run to use" in refusal(surefoot.bake, walker, path=path, gait="run")


@pytest.mark.usefixtures("addon")
def test_the_panel_suggests_clips_by_their_motion(walker, run, idle):
    run.name, idle.name = "Idle 2", "Run 2"
    surefoot.bake(walker, path=line(3))
    found = surefoot.find_clips(walker)
    assert found == {"walk": [bpy.data.actions["Walk"]], "run": [run], "idle": [idle]}
    for role in ("idle", "run"):
        press(bpy.ops.surefoot.suggest_clip, role=role)
    assert (walker.surefoot.idle, walker.surefoot.run) == (idle, run)


@pytest.mark.usefixtures("addon")
def test_the_three_interfaces_agree(walker, run, idle):
    options = {"path": line(9), "run": run, "idle": idle, "gait": "run"}
    save("in.blend")
    summary = by_api(walker, options)
    assert by_operator(walker, options) == summary
    words = "bake in.blend -o out.blend --path Path --run Run --idle Idle --gait run"
    assert summary in "".join(map(str, command(*words.split())))


def test_physics_performs_a_walk_between_idles(walker, idle):
    demo.add_floor()
    report = surefoot.bake(walker, goal=demo.add_goal((0, 2, 0)), idle=idle, physics=True)
    assert report.physics and not report.problems
    assert play(walker).end[1] == pytest.approx(2, abs=0.2)


def test_sidesteps_never_cross_the_legs(scene, walker):
    walker.animation_data_clear()
    for bone in walker.pose.bones:
        bone.matrix_basis.identity()
    for frame in range(1, 98):
        # Each foot goes 0.4 m to the left in its own half of the cycle.
        laps, phase = divmod((frame - 1) / 24, 1)
        left, right = (0.4 * (laps + np.clip(2.5 * phase - at, 0, 1)) for at in (0, 1.25))
        spread = np.arcsin((0.04 + left - right) / 2 / 0.85)
        walker.location = -(left + right) / 2, 0, 0.85 * (np.cos(spread) - 1)
        walker.keyframe_insert("location", frame=frame)
        for side, way, at in (("L", 1, 0), ("R", -1, 1.25)):
            lift = 0.35 * np.sin(np.pi * np.clip(2.5 * phase - at, 0, 1))
            turns = {
                "thigh": (lift, way * spread),
                "shin": (-2 * lift, 0),
                "foot": (lift, -way * spread),
            }
            for part, (bend, aside) in turns.items():
                bone = walker.pose.bones[f"{part}.{side}"]
                rest = bone.bone.matrix_local.to_quaternion()
                bone.rotation_quaternion = (
                    rest.inverted() @ Euler((bend, aside, 0)).to_quaternion() @ rest
                )
                bone.keyframe_insert("rotation_quaternion", frame=frame)
    stairs = demo.add_staircase(4, 0.15, 0.32, lead=1.2, landing=1.2)
    assert not surefoot.bake(walker, path=demo.add_path(stairs.route)).problems
    assert assert_clean(walker).end[2] == pytest.approx(0.6, abs=0.005)
    assert facing(walker) == pytest.approx(-90, abs=15)


def test_a_played_jump_keeps_its_own_height(walker, idle):
    walk, walker.animation_data.action = walker.animation_data.action, idle.copy()
    jump, hips = walker.animation_data.action, walker.pose.bones["hips"]
    for frame in range(40, 81):  # It hangs for far longer than gravity would let it.
        hips.location = 0, 0.6 * np.sin(np.pi * (frame - 40) / 40) - 0.006, 0
        hips.keyframe_insert("location", frame=frame)
    walker.animation_data.action = walk
    demo.add_floor()
    surefoot.bake(walker, stops=[Stop(demo.add_goal((0, 2, 0)), play=jump)])
    heights = joint_tracks(walker, ["hips"])[:, 0, 2]
    assert (heights.min(), heights.max()) == pytest.approx((0.93, 1.56), abs=0.06)
