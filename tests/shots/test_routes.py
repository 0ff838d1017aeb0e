"""Ground of every kind, ways found to a goal, and things that stand in the way."""

import re

import numpy as np
import pytest
from support.checks import assert_clean, assert_clean_climb, file_state
from support.gait import assert_no_knee_pop, foot_slopes, knee_bends, legs
from support.playback import play

import surefoot
from surefoot import demo


def inside(points, low, high):
    return ((points > low) & (points < high)).all(-1).any()


def refusal(walker, **options):
    before = file_state()
    with pytest.raises(surefoot.SurefootError) as caught:
        surefoot.bake(walker, **options)
    assert file_state() == before
    place = re.search(r"\((\S+), (\S+), (\S+)\)", str(caught.value))
    return str(caught.value), np.array(place.groups(), float)


def test_going_downhill_the_whole_sole_lies_on_the_slope(walker):
    surefoot.bake(walker, path=demo.add_path(demo.add_ramp(rise=-0.9, run=3.0).route))
    result = assert_clean(walker)
    falls = [fall for fall in result.footfalls if 1.8 < fall.position[1] < 4.2]
    assert len(falls) >= 3
    for fall in falls:
        sole = result.skin[fall.frames][:, result.soles[fall.side]]
        borne = sole[..., 2] + 0.3 * (sole[..., 1] - 1.5) < 0.003
        assert (
            max(np.ptp(y[on]) for y, on in zip(sole[..., 1], borne, strict=True) if on.any()) > 0.15
        )


def test_a_ramp_can_be_crossed_sideways(walker):
    demo.add_ramp(rise=0.8, run=3.0, width=8)
    surefoot.bake(walker, path=demo.add_path([(-2, 3, 0.4), (2, 3, 0.4)]))
    assert assert_clean(walker).end == pytest.approx([2, 3, 0.4], abs=0.3)


@pytest.mark.parametrize(
    "line", [[(0.59, 0, 0), (0.59, 3.9, 0.85)], [(-2.0, 0.2, 0), (1.5, 3.7, 0.85)]]
)
def test_feet_stay_on_treads_along_the_edge_and_at_an_angle(walker, line):
    width = 1.2 if line[0][0] == line[1][0] else 6.0
    stairs = demo.add_staircase(steps=5, lead=1.6, landing=1.6, width=width)
    demo.add_floor(level=-0.001)
    surefoot.bake(walker, path=demo.add_path(line))
    result = assert_clean_climb(walker, stairs)
    for fall in (fall for fall in result.footfalls if fall.height > 0.1):
        assert result.skin[fall.frames][:, result.soles[fall.side], 0].max() < width / 2


def test_a_knee_high_riser_is_climbed_with_the_knee_intact(walker):
    stairs = demo.add_staircase(steps=1, rise=0.42, lead=1.6, landing=1.6)
    surefoot.bake(walker, path=demo.add_path(stairs.route))
    assert_clean_climb(walker, stairs)
    assert knee_bends(legs(walker)).max() < 135
    assert_no_knee_pop(walker)


def test_a_45_cm_riser_is_climbed_or_refused_with_its_place(walker):
    stairs = demo.add_staircase(steps=1, rise=0.45, lead=1.6, landing=1.6)
    try:
        surefoot.bake(walker, path=demo.add_path(stairs.route))
    except surefoot.SurefootError as error:
        assert "0.45 m riser at (0.0, 1.6, 0.0)" in str(error)
    else:
        assert_clean_climb(walker, stairs)
        assert_no_knee_pop(walker)


def test_a_gap_before_the_first_step_says_where_the_ground_ends(walker):
    demo.add_box((-1, -1, -0.2), (1, 1.2, 0))
    demo.add_box((-1, 2.2, -0.2), (1, 4, 0.17))
    message, place = refusal(walker, path=demo.add_path([(0, 0, 0), (0, 3.5, 0.17)]))
    assert "ground ends" in message
    assert place == pytest.approx([0, 1.2, 0], abs=0.1)


def test_a_spiral_is_climbed_under_its_own_treads(walker):
    stairs = demo.add_staircase(21, 0.18, 0.3, turn=20, open_risers=True, lead=1.2, landing=1.0)
    surefoot.bake(walker, path=demo.add_path(stairs.route))
    assert_clean_climb(walker, stairs)


def test_a_path_drawn_over_a_ceiling_stays_on_the_characters_floor(walker, stairs):
    demo.add_box((-3, -3, 3.2), (3, 8, 3.4), "Ceiling")
    surefoot.bake(walker, path=demo.add_path(stairs.route, lift=4.0))
    assert_clean_climb(walker, stairs)


def test_a_goal_is_reached_round_a_wall_and_stood_at(walker):
    demo.add_floor()
    low, high = (-2.0, 1.5, 0), (0.8, 1.7, 2.2)
    demo.add_box(low, high, "Wall")
    surefoot.bake(walker, goal=demo.add_goal((-1, 3.2, 0)))
    result = assert_clean(walker)
    assert not inside(result.skin, low, high)
    assert result.end == pytest.approx([-1, 3.2, 0], abs=0.1)
    last = len(result.skin) - 1
    assert {fall.side for fall in result.footfalls if last in fall.frames} == {0, 1}
    assert np.abs(result.skin[-1] - result.skin[-4]).max() < 0.01


def test_a_goal_on_a_floor_with_no_way_up_says_what_steps_would_need(walker):
    demo.add_floor()
    demo.add_box((-1, 3, 2.5), (1, 5, 2.7), "Loft")
    message, _ = refusal(walker, goal=demo.add_goal((0, 4, 2.7)))
    assert "2.70 m higher, and no steps lead there that are wide enough" in message


def test_a_walled_in_goal_says_where_the_way_is_blocked(walker):
    demo.add_box((-1.5, -1, -0.2), (1.5, 5, 0))
    demo.add_box((-1.5, 2, 0), (1.5, 2.2, 2.2), "Wall")
    message, place = refusal(walker, goal=demo.add_goal((0, 4, 0)))
    assert "cannot be reached" in message
    assert '"Wall"' in message
    assert place == pytest.approx([0, 1.8, 0], abs=0.2)


def test_a_goal_behind_is_turned_to_with_real_steps(walker):
    demo.add_floor()
    surefoot.bake(walker, goal=demo.add_goal((0.2, -2, 0)))
    result = assert_clean(walker)
    on_the_spot = [fall for fall in result.footfalls if np.hypot(*fall.position[:2]) < 0.25]
    assert len(on_the_spot) == 4, "two to stand on, and two to turn with"
    slopes = foot_slopes(legs(walker))
    assert max((slopes[fall.frames[0]] - slopes[0])[fall.side] for fall in on_the_spot) < 1
    soles = [result.skin[:, sole] for sole in result.soles]
    assert np.linalg.norm(soles[0][:, :, None] - soles[1][:, None], axis=-1).min() > 0.005


@pytest.mark.parametrize(
    ("depth", "top", "footfalls_on_it"), [(0.12, 0.3, False), (1.0, 0.28, True)]
)
def test_low_things_are_stepped_over_and_broad_ones_onto(walker, depth, top, footfalls_on_it):
    demo.add_floor()
    low, high = (-3, 2, 0), (3, 2 + depth, top - 0.002)
    demo.add_box(low, (*high[:2], top))
    surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (0, 4.5, 0)]))
    result = assert_clean(walker)
    assert any(fall.height > 0.1 for fall in result.footfalls) == footfalls_on_it
    assert not inside(result.skin, low, high)


@pytest.mark.parametrize(("depth", "top"), [(0.04, 0.42), (0.08, 0.4), (0.2, 0.4)])
def test_both_shins_clear_a_knee_high_hurdle(walker, depth, top):
    demo.add_floor()
    low, high = (-3, 2, 0), (3, 2 + depth, top)
    demo.add_box(low, high)
    surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (0, 4.5, 0)]))
    assert_clean(walker)
    assert_no_knee_pop(walker)
    tracks = legs(walker)
    shins = np.linspace(tracks[:, :, 1], tracks[:, :, 2], 20)
    assert np.linalg.norm(shins - shins.clip(low, high), axis=-1).min() > 0.055


@pytest.mark.parametrize("left", [-0.5, 0.12])
def test_a_table_on_the_path_or_close_beside_it_is_gone_round(walker, left):
    demo.add_floor()
    low, high = (left, 2, 0.7), (left + 1.2, 2.9, 0.95)
    demo.add_box(low, high, "Table")
    surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (0, 5, 0)]))
    result = assert_clean(walker)
    assert not inside(result.skin, low, high)
    assert result.end == pytest.approx([0, 5, 0], abs=0.3)


def test_arms_draw_in_through_a_narrow_gap(walker):
    demo.add_floor()
    walls = [((-1, 1.5, 0), (-0.27, 3, 2)), ((0.27, 1.5, 0), (1, 3, 2))]
    for wall in walls:
        demo.add_box(*wall)
    assert np.abs(play(walker).skin[..., 0]).max() > 0.27
    surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (0, 4, 0)]))
    assert not any(inside(play(walker).skin, *wall) for wall in walls)


def test_a_thin_table_top_on_the_path_is_gone_round_and_noted(walker):
    demo.add_floor()
    low, high = (-0.6, 2, 0.8), (0.6, 2.9, 0.83)
    demo.add_box(low, high, "Table")
    report = surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (0, 5, 0)]))
    assert not inside(play(walker).skin, low, high)
    assert '"Table"' in report.notes[0]


def test_a_path_drawn_flat_starts_on_the_characters_floor(walker):
    stairs = demo.add_staircase(steps=5, rise=-0.18, lead=1.6, landing=1.2)
    demo.add_floor(level=-0.901)
    surefoot.bake(walker, path=demo.add_path(stairs.route * [1, 1, 0], lift=-0.9))
    assert_clean_climb(walker, stairs)


def test_a_path_that_ends_at_the_character_is_walked_backward_and_noted(walker, stairs):
    report = surefoot.bake(walker, path=demo.add_path(stairs.route[::-1]))
    assert_clean_climb(walker, stairs)
    assert "backward" in report.notes[0]


def test_feet_keep_off_a_coffee_table_on_the_way_to_a_sofa(walker):
    demo.add_floor()
    sofa = demo.add_box((-1, 3, 0), (1, 3.7, 0.43), "Sofa")
    demo.add_box((-1, 3.55, 0.43), (1, 3.7, 0.85)).parent = sofa
    demo.add_box((-0.6, 1.85, 0), (0.6, 2.45, 0.4), "Table")
    surefoot.bake(walker, sit=sofa)
    assert max(fall.height for fall in assert_clean(walker).footfalls) < 0.01


def test_straight_on_stops_short_of_a_sofa(walker):
    demo.add_floor()
    demo.add_box((-1, 4, 0), (1, 4.7, 0.43))
    demo.add_box((-1, 4.55, 0.43), (1, 4.7, 1.1))
    surefoot.bake(walker)
    assert max(fall.height for fall in assert_clean(walker).footfalls) < 0.01
