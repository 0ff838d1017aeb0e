"""The result walks as a person does on stairs, and is the artist's own walk on the flat."""

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb
from support.gait import assert_no_knee_pop, foot_slopes, knee_bends, legs, swing
from support.playback import joint_tracks, play

import surefoot
from surefoot import demo
from surefoot.bridge.shot import read_shot
from surefoot.options import Options


def climb(walker, **flight):
    stairs = demo.add_staircase(**{"steps": 5, "lead": 1.4, "landing": 1.2} | flight)
    surefoot.bake(walker, path=demo.add_path(stairs.route))
    return stairs


def landing_pitches(walker, low, high):
    """Degrees toes-up at each landing between two heights, from how the foot then lies flat."""
    slopes = foot_slopes(legs(walker))
    falls = [f for f in play(walker).footfalls if low < f.height < high and f.frames.start > 0]
    flat = slopes[falls[0].frames[len(falls[0].frames) * 2 // 5], falls[0].side]
    return np.array([slopes[fall.frames.start, fall.side] - flat for fall in falls])


@pytest.mark.parametrize("seed", range(8))
def test_random_flights_are_taken_cleanly(walker, seed):
    random = np.random.default_rng(seed)
    rise, run = random.uniform(0.08, 0.30) * (-1) ** seed, random.uniform(0.20, 0.50)
    turn = random.uniform(-15, 15) * (seed % 4 > 1)
    stairs = demo.add_staircase(4, rise, run, turn=turn, width=3, lead=1.6, landing=1.2)
    route = stairs.route.copy()
    route[0, 0] += 1.6 * np.tan(np.radians(random.uniform(-35, 35)))
    surefoot.bake(walker, path=demo.add_path(route))
    assert_clean_climb(walker, stairs)


@pytest.mark.parametrize("rise", [0.173, -0.173])
def test_knees_bend_as_peoples_do(walker, rise):
    climb(walker, rise=rise, run=0.30)
    bends = knee_bends(legs(walker))
    assert 85 < bends.max() < 105
    # In every stride the leg comes nearly straight, as people's do to 12-20 degrees: no crouch.
    third = len(bends) // 3
    assert bends[third : 2 * third].min(0).max() < 22  # Frames miss the straightest moment.
    assert_no_knee_pop(walker)


@pytest.mark.parametrize("rise", [0.173, -0.173])
def test_feet_land_forefoot_first_on_stairs_and_heel_first_on_the_flat(walker, rise):
    climb(walker, rise=rise, run=0.30, lead=2.5)
    assert landing_pitches(walker, *sorted([0.5 * rise, 4.5 * rise])).max() < 1
    assert landing_pitches(walker, -0.01, 0.01)[0] > 5


def test_the_roll_changes_continuously_with_the_incline(scene):
    scene.render.fps = 60  # The foot is settling as it lands, so the frame must be close.
    walker = demo.add_character()
    demo.add_walk(walker, strides=2)
    pitches = []
    for rise in (-0.06, -0.10, -0.14, -0.18):
        stairs = demo.add_staircase(6, rise, 0.32, lead=1.2, landing=1.0)
        scene.frame_end = surefoot.bake(walker, path=demo.add_path(stairs.route)).frame_end
        pitches.append(np.mean(landing_pitches(walker, 5.5 * rise, 1.5 * rise)))
        stairs.mesh.hide_viewport = True
    assert pitches[-1] < -15
    assert (np.diff(pitches) < -2).all() and (np.diff(pitches) > -10).all()


def test_the_trunk_leans_into_a_climb(walker):
    climb(walker, steps=8, lead=2.5)
    hips, head = joint_tracks(walker, ["hips", "head"]).swapaxes(0, 1)
    leans = np.degrees(np.arctan2(*(head - hips)[:, 1:].T))
    on_the_flight = (hips[:, 1] > 3.1) & (hips[:, 1] < 4.0)
    assert 5 < leans[on_the_flight].mean() - leans[hips[:, 1] < 1.5].mean() < 20


def test_on_the_flat_the_result_is_the_clip(scene, walker):
    demo.add_floor()
    own = legs(walker)
    scene.frame_end = surefoot.bake(walker).frame_end
    baked = legs(walker)
    assert knee_bends(baked).max() == pytest.approx(knee_bends(own).max(), abs=5)
    assert baked[:, :, 0, 2].mean() == pytest.approx(own[:, :, 0, 2].mean(), abs=0.01)
    assert baked[:, :, 2, 2].max() == pytest.approx(own[:, :, 2, 2].max(), abs=0.02)
    speeds = [np.diff(each[:, :, 0, 1], axis=0).mean() for each in (baked, own)]
    assert speeds[0] == pytest.approx(speeds[1], rel=0.04)


def test_moving_the_stairs_a_centimetre_changes_little(walker):
    stairs = demo.add_staircase(steps=5, lead=1.6, landing=1.2)
    path, results = demo.add_path(stairs.route), []
    for shift in np.arange(4) * 0.01:
        stairs.mesh.location.y = shift
        surefoot.bake(walker, path=path)
        results.append(legs(walker))
        assert_no_knee_pop(walker)
    frames = min(map(len, results))
    assert np.abs(np.diff([each[:frames] for each in results], axis=0)).max() < 0.06


def test_a_straight_leg_at_landing_does_not_snap(scene, walker):
    # Raising the hips as far as the legs allow locks both knees at each strike.
    stairs = demo.add_staircase(steps=5, rise=-0.2, lead=2.5, landing=2.5)
    for side in "LR":
        shin = walker.pose.bones[f"shin.{side}"]
        bends = knee_bends(legs(walker))[:, "LR".index(side)]
        for frame in scene.frame_start + np.flatnonzero(bends < 20):
            scene.frame_set(frame)
            shin.matrix_basis.identity()
            shin.keyframe_insert("rotation_quaternion")
    assert knee_bends(legs(walker)).min() < 6
    surefoot.bake(walker, path=demo.add_path(stairs.route))
    assert_clean_climb(walker, stairs)
    assert_no_knee_pop(walker)


def test_deep_treads_take_two_steps(walker):
    stairs = climb(walker, steps=3, rise=0.12, run=1.1)
    assert play(walker).heights_between(0, 0.36) == pytest.approx(
        np.repeat(stairs.treads, 2), abs=0.005
    )


@pytest.mark.parametrize("run", [0.5, 0.6, 0.7])
def test_with_kept_timing_a_step_down_keeps_the_heel_from_the_riser(walker, run):
    demo.add_staircase(steps=3, rise=-0.15, run=run, lead=0.95, landing=3)
    surefoot.bake(walker, keep_timing=True)
    risers, ankles = 0.95 + run * np.arange(3), legs(walker)[:, :, 2, 1]
    for fall in play(walker).footfalls:
        past = ankles[fall.frames[len(fall.frames) // 3], fall.side] - risers
        assert not ((past > 0) & (past < 0.15)).any()
    assert_no_knee_pop(walker)


def test_a_sharp_turn_between_two_flights_takes_several_steps(walker):
    stairs = demo.add_staircase(steps=2, rise=-0.18, run=1.35, turn=150, lead=1.4, landing=1.2)
    surefoot.bake(walker, path=demo.add_path(stairs.route))
    assert len(play(walker).heights_between(0, -0.36)) >= 3
    assert_no_knee_pop(walker)


def test_treads_can_be_taken_two_at_a_time(walker):
    stairs = demo.add_staircase(steps=8, rise=0.15, run=0.28, lead=1.6, landing=1.2)
    surefoot.bake(walker, path=demo.add_path(stairs.route), treads_per_step=2)
    result = play(walker)
    assert np.diff(result.heights_between(0, 1.2)) == pytest.approx(0.3, abs=0.005)
    assert result.sink < 0.002


@pytest.mark.parametrize("rise", [0.19, -0.19])
def test_treads_shorter_than_the_foot_are_taken_one_each(walker, rise):
    assert_clean_climb(walker, climb(walker, rise=rise, run=0.2))


def pendulum_gait(bob, limp=0.0, stride=0.0):
    """Stiff legs that swing under hips that are `bob` higher as the feet pass."""
    armature = demo.add_character()
    demo.add_floor()
    for frame, phase in enumerate(np.linspace(0, 2 * np.pi, 25), 1):
        armature.location = 0, stride * phase / (2 * np.pi), bob * np.cos(phase) ** 2
        armature.keyframe_insert("location", frame=frame)
        for side, angle, lead in (("L", phase, limp), ("R", phase + np.pi, -limp)):
            swing(armature, f"thigh.{side}", 0.3 * np.sin(angle) + lead, frame)
            swing(armature, f"shin.{side}", -0.3 - 0.2 * np.cos(angle), frame)
    return armature


def test_a_stiff_walk_is_not_taken_for_a_run():
    for bob, flies in ((0.05, False), (-0.07, True)):
        walker = pendulum_gait(bob=bob)
        assert read_shot(walker, Options()).brief.plan().flying.any() == flies
        bpy.data.batch_remove([*walker.children, walker])


def test_a_limp_whose_feet_never_pass_keeps_its_own_cadence():
    report = surefoot.bake(pendulum_gait(bob=0.02, limp=0.3, stride=0.9))
    assert report.frame_end / (report.steps - 2) == pytest.approx(12, rel=0.15)
