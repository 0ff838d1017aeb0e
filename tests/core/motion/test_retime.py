"""Mixes of frames."""

import numpy as np
import pytest

from surefoot.core.motion.retime import sampling
from surefoot.core.motion.signals import smooth

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_resampling_and_smoothing_keep_a_steady_motion(seed):
    random = np.random.default_rng(seed)
    track, frames = 3 + 0.7 * np.arange(12.0), random.uniform(0, 11, 50)
    assert sampling(frames, 12) @ track == pytest.approx(3 + 0.7 * frames)
    assert smooth(track, random.uniform(0.5, 8)) == pytest.approx(track)
