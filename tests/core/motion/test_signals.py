"""Tracks over time."""

import numpy as np
import pytest

from surefoot.core.motion.signals import envelope, ramped, spells

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_a_ramped_track_is_the_highest_that_keeps_its_rate(seed):
    random = np.random.default_rng(seed)
    ceiling, rate = random.uniform(0, 5, 40), random.uniform(0.1, 1)
    cones = ceiling + rate * np.abs(np.arange(40)[:, None] - np.arange(40))
    assert ramped(ceiling, np.full(40, rate)) == pytest.approx(cones.min(1))


def test_an_envelope_is_smooth_and_nearly_covers_each_peak(seed):
    need = np.zeros(200)
    need[np.random.default_rng(seed).integers(30, 170, 3)] = 1
    assert envelope(need, 6)[need > 0].min() > 0.85
    assert np.abs(np.diff(envelope(need, 6))).max() < 0.08


def test_spells_hold_every_true_frame_once(seed):
    mask = np.random.default_rng(seed).random(60) < 0.5
    assert (
        np.concatenate([np.arange(*each) for each in spells(mask)]).tolist()
        == np.flatnonzero(mask).tolist()
    )
