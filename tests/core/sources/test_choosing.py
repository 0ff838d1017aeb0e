"""The choice of the next steps, from a forecast that may be wrong."""

import numpy as np
import pytest

from surefoot.core.sources.headset.choosing import HORIZON, BodyAhead, FootAhead, Stride, choose

FRAMES = np.arange(HORIZON)
ZEROS, ONES = np.zeros(HORIZON), np.ones(HORIZON)


def foot(at, move=0j, swing=(0, 0), chosen=None):
    """The forecast has it make a `move`, in the air over those frames."""
    share = np.interp(FRAMES, (swing[0] - 1, swing[1]), (0, 1))
    planted = (swing[0] > FRAMES) | (swing[1] <= FRAMES)
    return FootAhead((at, 0.0, 0.0), 30, chosen, (at + share * move, ZEROS, ZEROS), 1.0 * planted)


def body(pressure, hips=0j, running=False):
    return BodyAhead(hips + 0j * ONES, 0.6 * ONES, pressure + 0j * ONES, ONES, 16, running)


def test_a_stand_takes_no_step_and_nor_does_a_fidget():
    assert choose(body(0.03), [foot(-0.1), foot(0.1)]) == [None, None]
    assert choose(body(-0.1), [foot(-0.1), foot(0.1, 0.03j, (4, 14))]) == [None, None]


def test_a_step_that_the_body_can_stand_on_is_taken_as_forecast():
    pressure = np.where(FRAMES < 17, -0.1, 0.1 + 0.5j)
    left, right = choose(body(pressure, 0.2j), [foot(-0.1), foot(0.1, 0.5j, (4, 17))])
    assert left is None
    assert right[:2] == pytest.approx((4, 17), abs=2) and abs(right.place - 0.1 - 0.5j) < 0.04


def test_a_foot_that_bears_the_body_lifts_later_than_the_forecast_says():
    feet = [foot(-0.2), foot(0.2, 0.25j, (0, 12))]
    assert choose(body(-0.2), feet)[1].lifts <= 2
    assert choose(body(0.2), feet)[1].lifts >= 6


@pytest.mark.parametrize(("way", "side"), [(0.45, 1), (-0.45, 0), (0.1 - 0.4j, 1)])
def test_a_body_that_topples_is_caught_by_a_step_that_was_not_forecast(way, side):
    pressure = np.where(FRAMES < 10, 0.1 - 0.2 * side, way)
    step = choose(body(pressure), [foot(-0.1), foot(0.1)])[side]
    assert step.lands <= 13 and abs(step.place - way) < 0.6 * abs(0.2 * side - 0.1 - way)


def test_a_step_that_is_about_to_land_is_not_steered():
    landing = foot(0.1 + 0.38j, 0.3j, (0, 9), Stride(-9, 2, 0.1 + 0.4j))
    assert choose(body(0.5, 0.2j), [foot(-0.1), landing])[1] == (-9, 2, 0.1 + 0.4j)


@pytest.mark.parametrize("seed", range(20))
def test_a_walker_keeps_a_foot_down_and_its_mirror_image_steps_alike(seed):
    random = np.random.default_rng(seed)
    places = random.normal(0, 0.3, (5, 2)) @ [1, 1j]
    swings = [(first, first + 12) for first in random.integers(0, 14, 2)]

    def steps(places, swings):
        feet = [foot(places[n] / 2, places[2 + n], swings[n]) for n in (0, 1)]
        return choose(body(places[4] * FRAMES / HORIZON), feet)

    own, mirrored = steps(places, swings), steps(-places[[1, 0, 3, 2, 4]].conj(), swings[::-1])
    for step, image in zip(own, mirrored[::-1], strict=True):
        assert step == (image and pytest.approx((*image[:2], -image.place.conjugate()), abs=1e-4))
    if all(own):
        assert min(step.lands for step in own) < max(step.lifts for step in own)
