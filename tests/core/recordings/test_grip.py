"""A live controller's wrist is learned from its flicks."""

import numpy as np
import pytest

from surefoot.core.motion.rotations import about_x
from surefoot.core.recordings.grip import Grip
from surefoot.core.recordings.recording import TO_WRIST


def wrists(length, swing, rate=90):
    """Of a controller that turns about the origin, `length` from it."""
    grip, clock = Grip(), np.arange(8 * rate) / rate
    turns = about_x(swing * np.sin(25 * clock))
    tips = turns @ [0, length, 0]
    return np.array([grip.wrist(*each) for each in zip(clock, tips, turns, strict=True)]), turns


@pytest.mark.parametrize("rate", [60, 120])
@pytest.mark.parametrize("length", [0.07, 0.17])
def test_after_some_flicks_the_wrist_holds_still(length, rate):
    found, turns = wrists(length, 0.9, rate)
    usual = turns @ (np.array([0, length, 0]) + TO_WRIST)
    assert np.ptp(found[-rate:, 2]) < 0.5 * np.ptp(usual[-rate:, 2])


def test_a_controller_that_is_held_still_keeps_the_usual_wrist():
    assert wrists(0.17, 0)[0][-1] == pytest.approx(np.array([0, 0.17, 0]) + TO_WRIST)
