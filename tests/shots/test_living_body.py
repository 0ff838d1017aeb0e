"""The whole body moves as a person's: ankles, weight, arms, gaze, turns and holds."""

import numpy as np
import pytest
from support.checks import assert_clean
from support.gait import foot_slopes, knee_bends, legs
from support.playback import joint_tracks, play
from support.rigs import play_matrices, scene_frames

import surefoot
from surefoot import Stop, demo

FPS = 30


def take(walker, rise, steps=10, run=0.29, **options):
    """Bake a flight, and return which frames are in the middle of it."""
    stairs = demo.add_staircase(steps, rise, run, lead=2.5, landing=1.5)
    surefoot.bake(walker, path=demo.add_path(stairs.route), **options)
    stairs.mesh.name = "Flight"
    along = joint_tracks(walker, ["hips"])[:, 0, 1] - 2.5
    return (along > 2 * run) & (along < (steps - 3) * run)


def ankle_flexions(walker):
    """Degrees by which each foot is drawn up from its right angle with the shin."""
    tracks = legs(walker)
    shin = tracks[:, :, 1] - tracks[:, :, 2]
    at_rest = np.degrees(np.arctan2(0.022 - 0.08, 0.135))
    return foot_slopes(tracks) - at_rest + np.degrees(np.arctan2(shin[..., 1], shin[..., 2]))


def face(walker):
    """The head's turn to the left and its tilt down, in degrees."""
    rest = np.array(walker.data.bones["head"].matrix_local)[:3, :3]
    x, y, z = (play_matrices(walker, ["head"], scene_frames())[:, 0, :3, :3] @ rest[1]).T
    return np.degrees([np.unwrap(np.arctan2(-x, y)), -np.arcsin(z)])


def heading(walker):
    left, right = joint_tracks(walker, ["thigh.L", "thigh.R"]).swapaxes(0, 1)
    return np.degrees(np.unwrap(np.arctan2(*(right - left)[:, 1::-1].T)))


def arm_angles(walker):
    arm = np.diff(joint_tracks(walker, ["upper_arm.R", "hand.R"]), axis=1)[:, 0]
    return np.degrees(np.arctan2(arm[:, 1], -arm[:, 2]))


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize(("rise", "most"), [(0.17, 30), (-0.17, 35), (0.24, 35), (-0.24, 42)])
def test_an_ankle_never_folds(walker, rise, most, live):
    take(walker, rise, steps=6, live=live)
    assert ankle_flexions(walker).max() < most


def test_the_knee_gives_as_it_takes_the_weight_going_down(walker):
    middle = take(walker, -0.17)
    bends = knee_bends(legs(walker))
    for fall in (each for each in play(walker).footfalls if middle[each.frames.start]):
        landing = bends[fall.frames.start - 1 : fall.frames.start + 1, fall.side].min()
        assert landing < 24 and 26 < bends[fall.frames.start + 8, fall.side] < 42


@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_the_body_flows_over_a_flight_and_sways_over_the_standing_foot(walker, rise):
    middle = take(walker, rise)
    hips = joint_tracks(walker, ["hips"])[:, 0]
    speeds = np.diff(hips[middle, 1])
    assert speeds.min() > 0.6 * speeds.mean() and speeds.max() < 1.4 * speeds.mean()
    for fall in (each for each in play(walker).footfalls if middle[each.frames.start]):
        aside = hips[fall.frames[len(fall.frames) // 2], 0] - hips[middle, 0].mean()
        assert aside * (2 * fall.side - 1) > 0.008


def test_strides_vary_from_a_seed(walker):
    demo.add_floor(reach=12)
    path, results = demo.add_path([(0, 0, 0), (0, 9, 0)]), []
    for options in ({}, {}, {"seed": 1}, {"variation": 0}):
        surefoot.bake(walker, path=path, **options)
        results.append(arm_angles(walker)[:200])
    assert (results[0] == results[1]).all()
    assert 1 < np.abs(results[0] - results[2]).max() < 12
    peaks = [np.ptp(each[33:198].reshape(5, 33).max(1)) for each in results]
    assert peaks[0] > 1.5 and peaks[3] < 0.5


def test_arms_are_calmer_going_down_and_still_at_zero(walker):
    level = np.ptp(arm_angles(walker))
    middle = take(walker, -0.17)
    assert 0.3 < np.ptp(arm_angles(walker)[middle]) / level < 0.75
    surefoot.bake(walker, path=walker.users_scene[0].objects["Path"], arm_swing=0)
    assert np.ptp(arm_angles(walker)[:40]) < 0.15 * level


def test_a_stop_is_eased_and_the_arms_swing_on(walker):
    demo.add_floor()
    surefoot.bake(walker, goal=demo.add_goal((0, 4, 0)), wait=2.5)
    speeds = FPS * np.diff(joint_tracks(walker, ["hips"])[:, 0, 1])
    assert np.flatnonzero(speeds > 0.1)[-1] - np.flatnonzero(speeds > 0.9)[-1] > 0.6 * FPS
    landed, arms = play(walker).footfalls[-1].frames.start, arm_angles(walker)
    assert np.ptp(arms[landed : landed + FPS]) > max(2, 2 * np.ptp(arms[-10:]))


def test_the_head_looks_at_a_flight_before_reaching_it_unless_gaze_is_off(walker):
    take(walker, -0.17)
    brink = np.abs(joint_tracks(walker, ["hips"])[:, 0, 1] - 2.0).argmin()
    down = face(walker)[1]
    assert down[brink] - down[0] > 12
    surefoot.bake(walker, path=walker.users_scene[0].objects["Path"], gaze=0)
    assert abs(face(walker)[1][brink] - down[0]) < 4


def test_an_about_turn_takes_a_few_steps_and_the_head_leads(walker):
    demo.add_floor()
    surefoot.bake(walker, goal=demo.add_goal((0.2, -3, 0)))
    result, body, head = assert_clean(walker), np.abs(heading(walker)), np.abs(face(walker)[0])
    begun, done = (body > 10).argmax(), (body > 160).argmax()
    assert done - begun < 1.5 * FPS
    assert 2 <= sum(begun <= fall.frames.start <= done for fall in result.footfalls) <= 3
    assert 2 <= (body > 90).argmax() - (head > 90).argmax() <= 12
    assert np.abs(np.diff(body, 2)).max() * FPS**2 < 1500


@pytest.mark.parametrize("facing", range(0, 360, 45))
def test_the_legs_neither_tangle_nor_straddle_at_a_chair(walker, facing):
    demo.add_floor()
    report = surefoot.bake(walker, sit=demo.add_chair((0.4, 3, 0), facing))
    assert not report.problems
    left, right = joint_tracks(walker, ["foot.L", "foot.R"]).swapaxes(0, 1)
    assert np.linalg.norm(left - right, axis=1).min() > 0.1


def test_a_hold_is_alive(walker):
    demo.add_floor()
    surefoot.bake(walker, stops=[Stop(demo.add_goal((0, 1.5, 0)), wait=12)])
    assert_clean(walker)
    held = slice(-10 * FPS, None)
    hips, left, right = joint_tracks(walker, ["hips", "foot.L", "foot.R"])[held].swapaxes(0, 1)
    assert 0.04 < np.ptp(hips[:, 0]) < 0.12
    assert abs(left[0, 1] - right[0, 1]) > 0.02
    assert np.median(np.abs(np.diff(knee_bends(legs(walker))[held]))) > 8


def test_the_head_watches_what_it_is_told_to_while_it_can(walker):
    demo.add_floor()
    path, thing = demo.add_path([(0, 0, 0), (0, 7, 0)]), demo.add_goal((-2, 3, 1.65))
    surefoot.bake(walker, path=path, look_at=thing)
    along, turned = joint_tracks(walker, ["head"])[:, 0, 1], face(walker)[0]
    near = (along > 0.5) & (along < 2.2)
    assert turned[near] == pytest.approx(np.degrees(np.arctan2(2, 3 - along[near])), abs=5)
    assert abs(turned[-1]) < 5


def test_a_short_leg_brings_both_feet_to_each_tread(walker):
    walker.scale = (0.35,) * 3
    stairs = demo.add_staircase(4, 0.17, 0.26, lead=0.8, landing=0.8)
    report = surefoot.bake(walker, path=demo.add_path(stairs.route))
    assert not [each for each in report.problems if each.step is not None]
    assert max(report.sink, report.slide) < 0.002
    assert play(walker).heights_between(0, 0.68) == pytest.approx(
        np.repeat(stairs.treads, 2), abs=0.005
    )


def test_a_steep_ramp_is_climbed_without_a_crouch(walker):
    ramp = demo.add_ramp(rise=1.2, run=6)
    surefoot.bake(walker, path=demo.add_path(ramp.route))
    assert_clean(walker)
    bends = knee_bends(legs(walker))
    assert bends[len(bends) // 3 : 2 * len(bends) // 3].min(0).max() < 16
    assert ankle_flexions(walker).max() < 30
