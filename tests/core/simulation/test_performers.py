"""Either simulated performer takes a plan from any source."""

from dataclasses import replace

import numpy as np
import pytest
from support.stick import room, stick_figure, wearer

from surefoot.core.errors import SurefootError
from surefoot.core.pipeline import make_plan, perform
from surefoot.core.request import Clips, Request
from surefoot.core.simulation.controller import performer
from surefoot.core.simulation.policy.network import Weights
from surefoot.core.simulation.policy.performer import Tracker
from surefoot.core.sources.headset.source import Headset
from surefoot.core.sources.kept_timing import keep_timing

FLOOR, CHARACTER = room(), stick_figure()


@pytest.fixture(scope="module")
def kept():
    """The plan of a finished shot, in which the figure takes a few steps."""
    source = Headset(wearer(4, (0, 0.8, 0)), Weights.load().estimator)
    shot = perform(CHARACTER, Clips.of(CHARACTER.rest), FLOOR, Request(30.0), source).clip
    return make_plan(CHARACTER, Clips.of(shot), FLOOR, Request(30.0), keep_timing)


@pytest.mark.parametrize("make", [lambda: performer.simulate, lambda: Tracker(Weights.load(), 8)])
def test_a_kept_shot_is_performed_frame_for_frame(kept, make):
    clip = make()(kept, FLOOR, 30.0).clip
    assert len(clip) == len(kept.guide)
    assert np.linalg.norm(clip.positions - kept.guide.positions, axis=2).mean() < 0.05


@pytest.mark.parametrize("keeps_time", [True, False])
def test_care_slows_only_a_plan_that_need_not_keep_time(kept, monkeypatch, keeps_time):
    careful = performer.careful

    def afloat_until_the_last_try(plan, terrain, flat_from, speed):
        motion = careful(plan, terrain, flat_from, speed)
        motion.clip.positions[..., 2] += 0.5 * (flat_from > -np.inf)
        return motion

    monkeypatch.setattr(performer, "careful", afloat_until_the_last_try)
    done = performer.simulate(replace(kept, keeps_time=keeps_time), FLOOR, 30.0)
    assert done.figures.retries == 2
    assert (len(done.clip) == len(kept.guide)) == keeps_time
    assert ("more slowly" in done.figures.notes()[-1]) != keeps_time


def test_a_fall_names_its_frame(kept):
    shove = performer.Shove(0.7, np.array([400.0, 0, 0]))
    with pytest.raises(SurefootError, match=r"falls at frame 1[23]\d, near .*: it"):
        performer.simulate(kept, FLOOR, 30.0, first_frame=101, shoves=[shove])
