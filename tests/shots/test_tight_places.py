"""The whole body gets under and between things, or the bake says what size would do."""

import re

import numpy as np
import pytest
from support.boxes import BRUSH, depths
from support.checks import assert_clean
from support.interfaces import refusal
from support.playback import joint_tracks

import surefoot
from surefoot import demo

HEIGHT = 1.76  # m


@pytest.fixture(autouse=True)
def floor(scene):
    return demo.add_floor(reach=4.5)


@pytest.fixture
def goal():
    return demo.add_goal((0, 4, 0))


def wall(width, height, at=0.0):
    """Right across the floor, with a door in it."""
    left, right = at - width / 2, at + width / 2
    spans = (-5, left, 0), (right, 5, 0), (left, right, height)
    return [demo.add_box((a, 2, z), (b, 2.25, 2.8), "Wall") for a, b, z in spans]


def assert_gets_through(walker, goal, walls):
    report = surefoot.bake(walker, goal=goal)
    assert not report.problems
    assert depths(walker, walls).max() < BRUSH
    result = assert_clean(walker)
    assert np.linalg.norm(result.end - goal.location) < 0.3
    return result


@pytest.mark.parametrize("height", [1.68, 1.45, 1.22])
def test_the_body_stoops_as_far_as_a_lintel_needs_and_straightens_after(walker, goal, height):
    tops = assert_gets_through(walker, goal, wall(1.0, height)).skin[..., 2].max(1)
    assert height - 0.2 < tops.min() < height
    assert min(tops[0], tops[-1]) > HEIGHT - 0.06


@pytest.mark.parametrize(("width", "turns"), [(0.9, (0, 15)), (0.5, (15, 80)), (0.36, (55, 100))])
def test_the_shoulders_turn_as_far_as_a_gap_needs(walker, goal, width, turns):
    assert_gets_through(walker, goal, wall(width, 2.1))
    left, right = joint_tracks(walker, ["upper_arm.L", "upper_arm.R"]).swapaxes(0, 1)
    x, y, _ = (right - left)[np.abs((left + right)[:, 1] / 2 - 2.12).argmin()]
    assert turns[0] <= abs(np.degrees(np.arctan2(y, x))) < turns[1]


@pytest.mark.parametrize(("width", "height"), [(1.0, 1.0), (0.2, 2.1)])
def test_what_is_too_tight_is_refused_with_a_size_that_does(walker, goal, width, height):
    walls = wall(width, height)
    message = refusal(surefoot.bake, walker, goal=goal)
    assert '"Wall' in message and f"{min(width, height) if width < 1 else height:.2f} m" in message
    needed = float(re.search(r"needs (\d\.\d+) m", message)[1])
    for each in walls:
        each.location.z = -10
    assert_gets_through(walker, goal, wall(*((needed, height) if width < 1 else (width, needed))))


def test_a_way_goes_round_a_beam_if_that_is_easy(walker, goal):
    beam = demo.add_box((-2, 2, 1.25), (0.2, 2.3, 1.5), "Beam")
    assert assert_gets_through(walker, goal, [beam]).skin[..., 2].max(1).min() > HEIGHT - 0.1


def test_an_arm_keeps_off_a_post_beside_a_path(walker):
    post = demo.add_box((0.2, 2, 0), (0.28, 2.08, 2.5), "Post")
    report = surefoot.bake(walker, path=demo.add_path([(0, 0, 0), (0, 4, 0)]))
    assert not report.problems
    assert depths(walker, [post]).max() < BRUSH
