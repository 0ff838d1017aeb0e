"""A wearer leans on a desk. It is neither a step nor a seat, and the palms lie on it."""

from dataclasses import replace

import numpy as np
import pytest
from support.stick import room, stick_figure, wearer

from surefoot.computing import follow
from surefoot.core.motion.rotations import about_x
from surefoot.core.motion.signals import ease
from surefoot.core.simulation.policy.network import Weights

CHARACTER, WEIGHTS, TOP, LEANING = stick_figure(), Weights.load(), 0.78, slice(75, 105)


def leaning_over(far):
    """The head goes so `far` forward, and the hands down before it. Then the wearer stands up."""
    sensors = wearer(6)
    clock = np.arange(len(sensors))[:, None] / sensors.fps
    share = ease((clock - 0.5) / 1.5) * ease((5.5 - clock) / 1.5)
    palms = np.array([[-0.25, far + 0.08, TOP + 0.04], [0.25, far + 0.08, TOP + 0.04]])
    hands = sensors.hands + share[..., None] * (palms - sensors.hands)
    hands[..., 2] += 0.15 * np.sin(np.pi * share)
    head = sensors.head + share * [0, far, -0.22]
    return replace(sensors, head=head, gaze=about_x(-0.4 * share[:, 0]), hands=hands)


@pytest.mark.parametrize(
    ("far", "underside", "delay"), [(0.3, 0, None), (0.42, 0.74, None), (0.35, 0.74, 0.1)]
)
def test_hands_lean_on_a_desk_and_the_feet_stay_on_the_floor(far, underside, delay):
    desk = room(((-0.8, far - 0.08, underside), (0.8, 1.2, TOP)))
    done, report = follow(CHARACTER, leaning_over(far), desk, WEIGHTS, 16, (), 0, delay, None)
    assert not done.falls and not report.problems
    assert done.errors[LEANING].max() < 0.05
    at, turns = done.clip.positions[LEANING], done.clip.rotations[LEANING]
    assert at[:, [leg.foot for leg in CHARACTER.legs], 2].max() < 0.12
    rest = CHARACTER.rest
    for arm in CHARACTER.arms:
        straight = rest.positions[0, arm.hand] - rest.positions[0, arm.forearm]
        fingers = turns[:, arm.hand] @ rest.rotations[0, arm.hand].T @ straight
        fingers /= np.linalg.norm(straight)
        assert np.abs(fingers[:, 2]).max() < 0.4 and fingers[:, 1].min() > 0.7
