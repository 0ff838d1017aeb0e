"""Seat finding and balance, on arrays."""

import numpy as np
import pytest

from surefoot import demo
from surefoot.bridge.animation import read_source
from surefoot.bridge.ground import read_ground
from surefoot.bridge.rig import read_rig
from surefoot.core.pipeline import perform
from surefoot.core.planning.seats.search import find_place
from surefoot.core.request import Clips, Request, Stop


@pytest.mark.parametrize("seed", range(8))
def test_a_chair_is_found_at_any_size_turn_and_place(seed):
    random = np.random.default_rng(seed)
    size, facing, height = random.uniform([0.5, -np.pi, 0.36], [2, np.pi, 0.55])
    at = random.uniform(-500, 500, 3)
    demo.add_floor().location = at
    chair = demo.add_chair(at, np.degrees(facing), height)
    chair.scale = [size] * 3
    scenery = read_ground()
    found = find_place(scenery.terrain, scenery.stop_at(chair), at + 3, 0.85 * size)

    ahead = np.array([-np.sin(facing), np.cos(facing), 0])
    assert np.cos(found.heading - facing) > np.cos(np.radians(4))
    assert (found.edge - at) / size == pytest.approx(0.23 * ahead + [0, 0, height], abs=0.03)
    assert found.floor == pytest.approx(at[2], abs=0.001)


def test_the_weight_is_over_the_feet_until_the_seat_takes_it(walker):
    demo.add_floor()
    chair = demo.add_chair((0, 2, 0))
    scenery, rig = read_ground(), read_rig(walker)
    seat = scenery.stop_at(chair)
    stops = (Stop(seat.name, seat.position, seat.parts, sit=True), Stop("Goal", np.zeros(3)))
    performance = perform(
        rig.character, Clips.of(read_source(rig).clip), scenery.terrain, Request(30, stops=stops)
    )

    (sitting,) = performance.sittings
    assert sitting.position[2] == pytest.approx(0.45, abs=0.002)
    lands, lifts = round(30 * sitting.lands), round(30 * sitting.lifts)
    clip = performance.clip[np.r_[lands - 20 : lands, lifts : lifts + 20]]
    # The mannequin's skin above the ankles, spread evenly, stands in for its mass.
    skin = rig.character.skin.pose(clip)
    centre = skin[:, skin[0, :, 2] > 0.25, 1].mean(1)
    soles = np.concatenate([sole.skin.pose(clip)[..., 1] for sole in performance.soles], 1)
    assert (centre < soles.max(1)).all() and (centre > soles.min(1)).all()
