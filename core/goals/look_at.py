"""The head watches something, for as long as a neck can."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..kinematics.spine import turn_to_look
from ..motion.clip import Clip
from ..motion.rotations import angle_of, forward_of, heading_of, length, rotate, unit, wrapped
from ..motion.signals import ease, interpolate, smooth, window
from ..plan import MotionPlan
from ..terrain.terrain import Terrain

_MOST_TURN = np.radians(75)  # Of neck and chest together.
_OUT_OF_SIGHT = np.radians(115)  # From the way that the body faces. By here the look is given up.
_MOST_NOD = np.radians(40)  # Up or down. The eyes do the rest.
_FOLLOWING = 0.12  # s over which the head rounds off its target's motion.
_TAKING_UP = 0.5  # s in which a look begins or ends.


@dataclass(frozen=True)
class LookAt:
    """The target is at `points` (n, 3) at `times`. It is watched over `span`, in seconds.

    The head turns `share` of the way, and leaves the rest to the eyes.
    """

    times: Floats
    points: Floats
    share: float = 1.0
    span: tuple[float, float] = (-np.inf, np.inf)

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        if (head := plan.character.head) is None:
            return
        clock = np.arange(len(body)) / body.fps
        # Rigs give a head any axes. Its face is the side that the guide mostly keeps forward.
        face = np.einsum("fij,fi->j", plan.guide.rotations[:, head], forward_of(plan.heading))
        now = rotate(body.rotations[:, head], unit(face))
        wanted = interpolate(clock, self.times, self.points) - body.positions[:, head]
        aside = wrapped(heading_of(wanted) - plan.heading)
        weight = ease((_OUT_OF_SIGHT - np.abs(aside)) / (_OUT_OF_SIGHT - _MOST_TURN))
        weight = self.share * weight * window(clock, *self.span, _TAKING_UP)
        yaw = aside.clip(-_MOST_TURN, _MOST_TURN) - wrapped(heading_of(now) - plan.heading)
        pitch = _elevation(wanted).clip(-_MOST_NOD, _MOST_NOD) - _elevation(now)
        yaw, pitch = (smooth(weight * each, _FOLLOWING * body.fps) for each in (yaw, pitch))
        turn_to_look(plan.character, body, yaw, pitch, heading_of(now))


def _elevation(ways: Floats) -> Floats:
    return angle_of(ways[:, 2], length(ways[:, :2]))
