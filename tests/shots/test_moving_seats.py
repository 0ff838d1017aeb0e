"""Seats that move without their floor."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon, by_api, refusal
from support.playback import joint_tracks
from support.riders import FPS, drive, fared, key

import surefoot
from surefoot import Stop, demo

pytestmark = pytest.mark.usefixtures(addon.__name__)


def ridden(walker, seat, seconds, **options):
    """The hips keep their place on the seat between these seconds."""
    report = surefoot.bake(walker, **options)
    assert not report.problems
    result, places = fared(walker, report), []
    assert result.sink < 0.015  # The skin presses into any seat.
    assert result.slide < 0.005
    for frame in range(round(seconds[0] * FPS), round(seconds[1] * FPS), 3):
        bpy.context.scene.frame_set(frame)
        places.append(np.array(seat.matrix_world.inverted()) @ [*result.hips[frame - 1], 1])
    assert np.ptp(places, axis=0).max() < 0.02
    return result


def then_to(seat, place, wait):
    return [Stop(seat, sit=True, wait=wait), Stop(demo.add_goal(place))]


def test_a_chairlift_is_waited_for_and_left_at_the_top(walker):
    demo.add_box((-3, -2, -0.2), (3, 4, 0), "Floor")
    demo.add_box((5, -2, 2.8), (11, 4, 3), "Top")
    chair = demo.add_chair((0, 2.5, 0))
    places = {3: (-4, 1), 7: (0, 0), 12: (0, 0), 14: (1, 1.5), 17: (6, 3.6), 19: (8, 3)}
    key(chair, {second: (x, 2.5, z) for second, (x, z) in places.items()})
    result = ridden(walker, chair, (11.5, 19), stops=then_to(chair, (9, 0, 3), 1))
    assert result.hips[: 7 * FPS, 2].min() > 0.85
    assert set(result.on[13 * FPS : 18 * FPS]) == {""}
    assert result.hips[-1] == pytest.approx([9, 0, 3.95], abs=0.15)


def test_a_chair_swivels_its_sitter_who_gets_up_the_new_way(walker):
    demo.add_floor()
    chair = demo.add_chair((0, 2.5, 0))
    turn = chair.rotation_euler.z
    key(chair, {9: (0, 0, turn), 11: (0, 0, turn + np.pi / 2)}, "rotation_euler")
    result = ridden(walker, chair, (8.5, 11.5), stops=then_to(chair, (2, 0, 0), 5))
    assert [result.on[round(second * FPS)] for second in (8, 10, 12)] == ["Floor", "", "Floor"]
    risen = 12 * FPS + (result.hips[12 * FPS :, 2] > 0.9).argmax()
    assert result.hips[risen, :2] == pytest.approx([0.3, 2.5], abs=0.12)


def test_a_swing_is_ridden_to_the_end_of_the_scene_with_the_hands_in_the_lap(scene, walker):
    demo.add_floor()
    swing, scene.frame_end = demo.add_box((-0.35, -0.2, -2.05), (0.35, 0.2, -2), "Swing"), 400
    swing.location = 0, 2.5, 2.47
    since = "max(frame - 260, 0)"
    drive(swing, "rotation_euler", 0, f"0.45 * sin({since} / 14) * min({since} / 60, 1)")
    result = ridden(walker, swing, (8.5, 13), sit=swing)
    assert len(result.hips) == pytest.approx(400, abs=1)
    assert np.ptp(result.hips[300:, 1]) > 1.5
    hand, thigh = joint_tracks(walker, ["hand.L", "thigh.L"], range(300, 400)).swapaxes(0, 1)
    assert np.ptp(np.linalg.norm(hand - thigh, axis=1)) < 0.04


def test_on_a_chair_that_only_rocks_a_little_the_feet_stay_down(walker):
    demo.add_floor()
    chair = demo.add_chair((0, 2.5, 0))
    drive(chair, "rotation_euler", 0, "0.03 * sin(frame / 14)")
    assert ridden(walker, chair, (7.5, 10), stops=then_to(chair, (2, 0, 0), 5)).airborne == 0


def test_a_seat_that_stays_in_the_air_or_never_halts_is_refused(walker):
    demo.add_floor()
    chair = key(demo.add_chair((0, 2.5, 0)), {9: (0, 2.5, 0), 11: (0, 2.5, 0.4)})
    message = refusal(by_api, walker, {"stops": then_to(chair, (2, 0, 0), 5)})
    assert '"Chair" does not rest over a floor' in message
    chair.animation_data_clear()
    drive(chair, "location", 0, "frame / 30")
    assert '"Chair" does not come to' in refusal(by_api, walker, {"sit": chair})
