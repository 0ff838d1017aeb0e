"""A headset is a source like any other: its plan serves the kinematic solver too."""

import numpy as np
import pytest
from support.stick import room, stick_figure, wearer

from surefoot.core.check import check
from surefoot.core.pipeline import perform
from surefoot.core.request import Clips, Request
from surefoot.core.simulation.policy.network import Weights
from surefoot.core.sources.headset.source import Headset
from surefoot.core.terrain.scene import Scene


def solved(sensors, terrain):
    character, source = stick_figure(), Headset(sensors, Weights.load().estimator)
    return character, perform(character, Clips.of(character.rest), terrain, Request(30.0), source)


def test_a_wearer_who_walks_off_is_followed_in_clean_steps():
    sensors, terrain = wearer(4, (0, 1.5, 0)), room()
    character, done = solved(sensors, terrain)
    report = check(character, done, Scene(terrain), 0)
    assert report.steps >= 5 and report.sink < 0.002 and report.slide < 0.005
    joints = done.clip.positions[:, [character.head, *(arm.hand for arm in character.arms)]]
    assert np.linalg.norm(joints - sensors.places(), axis=2).mean() < 0.03


def test_a_wearer_who_stands_takes_no_step():
    assert len(solved(wearer(3), room())[1].footsteps) == 2


def test_a_wearer_who_flails_for_long_plants_each_foot_afresh():
    sensors = wearer(12)
    sensors.hands[..., 2] += 0.3 + 0.2 * np.sin(4 * np.pi * np.arange(len(sensors)) / 30)[:, None]
    steps = solved(sensors, room())[1].footsteps
    assert 4 <= len(steps) <= 10 and max(step.lifts - step.lands for step in steps) < 9


def test_a_head_that_sinks_over_a_stool_sits_on_it():
    stool = (-0.25, -0.6, 0), (0.25, -0.2, 0.45)
    (sitting,) = solved(wearer(3, (0, -0.3, -0.4)), room(stool))[1].sittings
    assert sitting.position[2] == pytest.approx(0.45) and sitting.lifts == pytest.approx(3)
