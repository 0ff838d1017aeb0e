"""Made-up takes must be ones that a body could perform."""

import numpy as np
import pytest

from surefoot.bridge.animation import read_source
from surefoot.bridge.rig import read_rig
from surefoot.core.sources.headset.keypoints import FEET, KNEES, PELVIS
from surefoot.core.sources.headset.leaning import leaning
from surefoot.training import steps, takes
from surefoot.training.desks import leaning_on_a_desk
from surefoot.training.players import staying
from surefoot.training.scenery import terrain_of


@pytest.fixture
def walk(walker):
    rig = read_rig(walker)
    clip = read_source(rig, keep_timing=True).clip
    return takes.take_of(takes.normalised(takes.Capture("walk", rig.character, clip))).keypoints


def skating(body):
    """The furthest that a planted foot goes in a frame."""
    moves = np.linalg.norm(np.diff(body.points[:, FEET, :2], axis=0), axis=2)
    return moves[(body.support[1:, :2] * body.support[:-1, :2]) > 0.5].max()


@pytest.mark.parametrize("vary", [steps.jostled, steps.sideways, steps.stepping_about])
def test_other_footsteps_hold_still_and_are_in_reach(walk, vary):
    for random in map(np.random.default_rng, range(8)):
        before = staying(walk, random) if vary is steps.stepping_about else walk
        after = vary(before, random)
        assert np.abs(after.points - before.points)[:, FEET].max() > 0.005
        assert skating(after) < skating(before) + 1e-6
        legs = np.linalg.norm(after.points[:, FEET] - after.points[:, [PELVIS]], axis=2)
        assert legs.max() < 1.05


def test_a_desk_bears_the_hands_and_is_clear_of_the_legs(walk):
    borne = []
    for random in map(np.random.default_rng, range(12)):
        body, desks = leaning_on_a_desk(staying(walk, random), random)
        knees = body.points[:, KNEES]
        assert not any(
            desk.covers(knees[knees[..., 2] > desk.bottom], 0.03).any() for desk in desks
        )
        borne.append(leaning(body, terrain_of(desks)).max() > 0.9)
    assert np.mean(borne) > 0.6
