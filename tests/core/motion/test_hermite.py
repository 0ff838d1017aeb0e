"""Fitted keys, played by another library's cubics."""

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from surefoot.core.motion.hermite import fit_curves
from surefoot.core.motion.signals import smooth


@pytest.mark.parametrize("seed", range(5))
def test_curves_keep_their_tolerance_and_the_frames_asked_for(seed):
    values = smooth(np.random.default_rng(seed).normal(size=(300, 3)), 6)
    allowed = np.full(values.shape, 0.004)
    loose = fit_curves(values, allowed, np.array([17, 90]))
    allowed[200:210] = 1e-6
    tight = loose.within(allowed)
    played = CubicHermiteSpline(tight.keys, values[tight.keys], tight.slopes)(np.arange(300))
    assert (np.abs(played - values) <= allowed).all()
    assert {0, 17, 90, 299} <= set(loose.keys)
    assert len(loose.keys) < 60
    assert played[:150] == pytest.approx(loose.played[:150], abs=1e-12)
