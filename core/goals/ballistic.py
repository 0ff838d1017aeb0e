"""With no contact to push on, the body's centre is on a parabola."""

from dataclasses import dataclass

import numpy as np

from ..kinematics.mass import GRAVITY, centre_of_mass
from ..motion.banded import roughness, second_differences, solve_banded, spread_back
from ..motion.clip import Clip
from ..motion.rotations import UP
from ..plan import MotionPlan
from ..terrain.terrain import Terrain

_GIVE = 0.05  # s in which the legs take up a change to the flight.
_FALLING = 1e4  # How much more gravity counts in the air than smoothness does on the ground.


@dataclass(frozen=True)
class Ballistic:
    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        if not (flying := plan.flying).any():
            return
        weights = np.where(flying[1:-1], _FALLING, 1.0)
        falls = second_differences(centre_of_mass(plan.character, body).T).T
        lacks = (-GRAVITY / body.fps**2 * UP - falls) * flying[1:-1, None]
        bands = roughness(2, weights)
        bands[0] += np.where(flying, 1e-3, 1.0) * (_GIVE * body.fps) ** -4
        body.positions[:] += solve_banded(bands, spread_back(weights * lacks.T).T)[:, None]
