"""What the wearer did reaches the character's joints, and what only the devices did does not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.wearers import session, table

from surefoot import SurefootError
from surefoot.core.recordings.table import read_table
from surefoot.core.recordings.wearer import wear
from surefoot.core.sources.headset.build import Build

FPS = 30
ADULT = Build(1, 1.5, 0.6, 0.5, 0.5)
NECK = (0.2, 0.1, 1.6)


def worn(take, build=None, **options):
    return wear(read_table(table(take).encode(), "unity"), FPS, build, **options)


def apart(a, b):
    return np.linalg.norm(a - b, axis=-1).max()


def top_speed(track):
    return apart(track[1:], track[:-1]) * FPS


def carry(take, device, to, start, end):
    """Move a device smoothly to a place between two times. If they fall, it starts there."""
    share = np.clip((take.times - start) / (end - start), 0, 1)[:, None]
    take.places[device] += share**2 * (3 - 2 * share) * (to - take.places[device])


def test_tracks_are_even_at_the_joints_and_at_the_characters_size():
    take = session(speed=0.5, yaw=0)
    own, small = worn(take), worn(take, Build(0.5, 1.6, 0.65, 0.5, 0.58))
    assert len(own) == int(np.ptp(take.times) * FPS) + 1 and not own.notes
    assert np.diff(own.head[3:-3, 1]) == pytest.approx(0.5 / FPS, abs=1e-3)
    assert own.head[:, 2] == pytest.approx(NECK[2], abs=0.003)
    assert small.head[:, 2] == pytest.approx(0.8, abs=0.01)
    assert small.hands == pytest.approx(own.hands * small.head[0, 2] / own.head[0, 2], abs=0.005)


def test_a_tall_wearer_who_stays_low_is_not_stood_up():
    assert worn(session(), ADULT, wearer_height=2.3).head[:, 2].max() < 1.25


@pytest.mark.parametrize("height", [None, 1.8])
@pytest.mark.parametrize("floor", [-1.67, 6.0], ids=["at the eyes", "on a lower storey"])
def test_an_origin_off_the_floor_is_put_on_it(floor, height):
    take = session()
    expected = worn(take, ADULT)
    take.places += [0, 0, floor]
    found = worn(take, ADULT, wearer_height=height)
    assert found.head[:, 2] == pytest.approx(expected.head[:, 2], abs=0.01)
    assert apart(found.hands, expected.hands) < 0.05 and "not on the floor" in found.notes[0]


def test_a_crouch_and_a_rest_in_a_chair_are_no_faults():
    take = session(10)
    take.places[..., 2] -= 0.6 * np.clip(take.times - 4, 0, 1)
    take.places[:, take.times > 7] = take.places[:, take.times > 7][:, :1]
    found = worn(take)
    assert not found.notes and found.head[-1, 2] == pytest.approx(1.0, abs=0.01)


@pytest.mark.parametrize("fault", ["missing", "zeros", "frozen"])
def test_a_dropout_is_bridged_calmly(fault):
    take = session(10, speed=0.3)
    expected, out = worn(take), take.during(3, 7)
    take.places[:, out] = 0 if fault == "zeros" else take.places[:, out][:, :1]
    found = worn(take[~out] if fault == "missing" else take)
    assert apart(found.head, expected.head) < 0.08 and top_speed(found.head) < 0.4
    assert top_speed(found.hands) < 1.5
    assert found.notes == ("The headset was lost from 3.0 to 7.0 s. The gap was bridged.",)


def test_a_gap_of_minutes_is_refused_with_its_place():
    take = session(4)
    take.times[take.times > 3] += 600
    with pytest.raises(SurefootError, match=r"gap of 600 s, 3\.0 s from"):
        worn(take)


def test_a_headset_that_flies_off_and_comes_back_is_not_followed():
    take = session(5)
    expected = worn(take)
    take.places[0, take.during(2, 2.5)] += [0.5, 0, -1]
    found = worn(take)
    assert apart(found.head, expected.head) < 0.02 and apart(found.hands, expected.hands) < 0.1


@pytest.mark.parametrize(("shift", "turn"), [(2.0, 0.0), (0.0, 0.8), (0.4, 3.0)])
def test_the_wearer_carries_on_through_a_teleport_or_a_snap_turn(shift, turn):
    take = session(6, speed=0.3)
    expected, later = worn(take), take.times > 3
    pivot, turned = take.places[0, later][0], Rotation.from_euler("z", turn).as_matrix()
    take.places[:, later] = (take.places[:, later] - pivot) @ turned.T + pivot + [shift, 0, 0]
    take.angles[later, 0] += turn
    found = worn(take)
    assert apart(found.head, expected.head) < 0.02 and apart(found.hands, expected.hands) < 0.06
    assert np.abs(found.gaze - expected.gaze).max() < 0.15
    assert len(found.notes) == 1 and "leaps at 3.0 s" in found.notes[0]


def test_a_first_sample_from_before_tracking_began_does_not_move_the_take():
    take = session()
    expected = worn(take)
    take.places[0, 0], take.angles[0] = (0, 0, 1.7), (2, 0)
    found = worn(take)
    assert apart(found.head, expected.head) < 0.005 and not found.notes


@pytest.mark.parametrize("times", [(4, 5.5), (8, 6.5)], ids=["taken off", "put on"])
def test_the_character_stays_standing_while_the_headset_lies_on_a_desk(times):
    take = session(12, yaw=0)
    expected = worn(take, ADULT)
    for device, x in enumerate((0.2, 0.0, 0.4)):
        carry(take, device, np.array([x, 0.5, 0.75]), *times)
    take.places += np.random.default_rng(0).normal(0, 0.0002, take.places.shape)
    found = worn(take, ADULT)
    assert len(found) == len(expected) and apart(found.head, expected.head) < 0.12
    assert len(found.notes) == 1 and "not being worn" in found.notes[0]


def test_the_character_goes_along_to_where_the_headset_is_put_down():
    take = session(12, yaw=0)
    take.places[..., 1] += np.clip(take.times - 5, 0, 2) / 2
    take.places[0, :, 2] -= np.clip(take.times - 5, 0, 2) * 0.45
    take.places[0, take.times > 7] = take.places[0, take.times > 7][0]
    head = worn(take).head[-1]
    assert head == pytest.approx((0.2, take.places[0, -1, 1] - 0.47, NECK[2]), abs=0.05)


def test_a_headset_that_no_one_wears_is_refused():
    take = session(4)
    take.places[:] = np.array([[0.2, 0.5, 0.9], [0, 0.5, 0.88], [0.4, 0.5, 0.88]])[:, None]
    with pytest.raises(SurefootError, match="no one is wearing"):
        worn(take)


@pytest.mark.parametrize("fault", ["zeros", "on the floor", "stuck", "drifting"])
def test_a_hand_whose_controller_is_lost_goes_with_the_body(fault):
    take = session(8, speed=0.4)
    expected, out = worn(take), take.during(3, 6)
    left = take.places[1]
    left[out] = {
        "zeros": 0,
        "on the floor": (0.4, 0.3, 0),
        "stuck": left[out][0],
        "drifting": left[out] + np.outer(take.times[out] - 3, [-3, 0, 1]),
    }[fault]
    found = worn(take)
    assert apart(found.hands[:, 0], found.head) < 0.85 and top_speed(found.hands) < 1.5
    assert apart(found.hands[:, 1], expected.hands[:, 1]) < 1e-6
    assert apart(found.hands[-FPS:], expected.hands[-FPS:]) < 1e-6
    assert len(found.notes) == 1 and "left controller was lost" in found.notes[0]


def test_a_hand_hangs_if_its_controller_was_never_on():
    take = session(yaw=0)
    take.places[2] = 0
    found = worn(take)
    assert found.hands[:, 1] - found.head == pytest.approx(
        np.tile([0.27, 0.03, -0.73], (len(found), 1)), abs=0.04
    )
    assert "right controller was lost or put down throughout" in found.notes[0]


@pytest.mark.parametrize("grip", [0.09, 0.16])
def test_a_flick_of_a_controller_leaves_the_wrist_still_wherever_it_is_held(grip):
    recording = read_table(table(session(4)).encode(), "unity")
    flicked = []
    for hand in recording.hands:
        turns = Rotation.from_rotvec(np.outer(0.9 * np.sin(25 * hand.times), [1, 0, 0]))
        tips = hand.positions[0] + turns.apply([0, grip, 0])
        flicked.append(replace(hand, positions=tips, rotations=turns.as_matrix()))
    wrists = wear(replace(recording, hands=tuple(flicked)), FPS, None).hands[5:-5]
    assert apart(wrists, np.array([hand.positions[0] for hand in recording.hands])) < 0.03
