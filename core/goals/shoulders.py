"""The shoulders turn through a gap, and the face keeps to the way."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..kinematics.spine import bend_neck, bend_spine
from ..kinematics.stoop import straighten
from ..motion.clip import Clip
from ..motion.rotations import UP
from ..motion.signals import smooth
from ..plan import MotionPlan
from ..terrain.terrain import Terrain

_EASING = 0.15  # s over which the turn is rounded off.
_MOST_NECK = np.radians(60)  # Of comfort.
_FACE_TO_WAY = 0.8  # Share of a turn that the neck takes back. The eyes give the rest.


@dataclass(frozen=True)
class TurnShoulders:
    """At some `times` the body is `turned` from its way, and the shoulders `twist` further."""

    times: Floats
    turned: Floats
    twist: Floats

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        if not self.turned.any():
            return
        clock = np.arange(len(body)) / body.fps
        turned, twist = (
            smooth(np.interp(clock, self.times, each), _EASING * body.fps) * (1 - plan.acting)
            for each in (self.turned, self.twist)
        )
        straighten(plan.character, body, plan.heading, np.sin(turned) ** 2)
        bend_spine(plan.character, body, np.outer(twist, UP))
        back = _MOST_NECK * np.tanh(_FACE_TO_WAY * (turned + twist) / _MOST_NECK)
        bend_neck(plan.character, body, np.outer(-back, UP))
