"""Footholds along a path, and when they land."""

import numpy as np
import pytest
from support.solids import flight

from surefoot.core.planning.journey import plan_journey
from surefoot.core.planning.schedule import schedule
from surefoot.core.request import Path, Request


@pytest.mark.parametrize("seed", range(5))
def test_a_flight_takes_a_foothold_a_tread_at_peoples_pace(stepper, seed):
    rise, run = np.random.default_rng(seed).uniform([0.15, 0.26], [0.19, 0.34])
    request = Request(30, Path("Path", np.array([[0.0, 0, 0], [0, 6, 0]])))
    footholds = plan_journey(stepper, flight(8, rise, run, lead=2), request).footholds
    treads = np.array([hold.position[2] for hold in footholds]) / rise
    on_it = (treads > 0.5) & (treads < 7.5)
    assert treads[on_it] == pytest.approx(np.arange(1, 8))
    assert schedule(stepper, footholds).seconds[on_it][2:] == pytest.approx(0.7, abs=0.08)
