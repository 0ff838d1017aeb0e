"""A foot's roll."""

import numpy as np
import pytest

from surefoot.core.kinematics.foot import FootTrack
from surefoot.core.motion.rotations import about_z, rotate


@pytest.mark.parametrize("seed", range(3))
def test_a_rolled_foot_stays_on_its_footprint(stepper, seed):
    sole, (heading, pitch) = stepper.soles[0], np.random.default_rng(seed).uniform(-1, 1, (2, 30))
    ankle = rotate(about_z(heading), sole.rolled_ankle(pitch, np.array(np.inf)))
    foot = FootTrack(ankle, heading, pitch, 0 * pitch, 0 * pitch)
    assert foot.pose().lowest(sole) == pytest.approx(0, abs=1e-9)
    assert foot.footprints(sole) == pytest.approx(0, abs=1e-9)
