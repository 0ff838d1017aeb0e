"""With no contact to push on, the body's centre is on a parabola."""

from dataclasses import dataclass

import numpy as np

from ..kinematics.flight import flight_offset
from ..kinematics.mass import GRAVITY, centre_of_mass
from ..motion.clip import Clip
from ..motion.rotations import UP
from ..plan import MotionPlan
from ..terrain.terrain import Terrain


@dataclass(frozen=True)
class Ballistic:
    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        # An action that is played may lie down, or hang in the air as its animator wished.
        if (flying := plan.flying & (plan.acting == 0)).any():
            falling = np.outer((np.arange(len(body)) / body.fps) ** 2, -GRAVITY / 2 * UP)
            centre = centre_of_mass(plan.character, body)
            body.positions[:] += flight_offset(centre, falling, flying, body.fps)[:, None]
