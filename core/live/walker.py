"""What the live remapper knows of a person before they move."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..gait.stride import Footing, Stride
from ..kinematics.sole import HALF_WIDTH, PAPER_PROXY, Sole
from ..motion.character import ADULT_LEG, RIGHT, Skin, tempo_of
from ..planning.bulk import Bulk
from ..planning.stepper import Stepper

_ANKLE = (0.0, -0.06, 0.07)  # m from the middle of an adult's sole.
_HIP_WIDTH = 0.18  # m between an adult's hip joints.
_STEP = 0.62  # m: an adult's, at an easy pace.
_TRACK = 0.07  # m from the line of travel to each foot.

Habit = tuple[float, float, float]
"""One foot's usual step length, distance right of the line of travel, and heading."""


@dataclass(frozen=True)
class Walker:
    """Each of `legs` is a length from hip joint to ankle, and `hip_width` parts the hip joints.

    `swing` is the first guess at a foot's time in the air, in an adult's seconds. `belt` is the
    speed of a treadmill, or of a cycle that walks on the spot. With no path, the route sets out
    from `origin` towards `heading`, for at least `distance`.
    """

    soles: tuple[Sole, Sole]
    legs: tuple[float, float]
    hip_width: float
    habits: tuple[Habit, Habit]
    swing: float = 0.42
    belt: float = 0.0
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    heading: float = 0.0
    distance: float = 0.0

    @classmethod
    def adult(cls, size: float = ADULT_LEG) -> "Walker":
        """Someone of adult proportions, with legs of this length and rigid shoes."""
        scale = size / ADULT_LEG
        left, right = ((_STEP * scale, outward * _TRACK * scale, 0.0) for outward in (-1, 1))
        return cls((_shoe(scale), _shoe(scale)), (size, size), _HIP_WIDTH * scale, (left, right))

    def habit(self, side: int) -> Habit:
        return self.habits[side]

    def lane(self, side: int, standing: bool = False) -> float:
        """How far right of the line of travel one foot goes. A stand is as wide as the hips."""
        outward = 1 if side == RIGHT else -1
        return outward * max(outward * self.habits[side][1], standing * self.hip_width / 2)

    @cached_property
    def stepper(self) -> Stepper:
        lengths, _, toe_out = np.transpose(self.habits)
        walking, standing = (
            Footing(np.outer([self.lane(side, stands) for side in range(2)], [1, 0, 0]), toe_out)
            for stands in (False, True)
        )
        stride = Stride(walking, lengths, np.full(2, self.swing * self.tempo))
        setting_out = self.origin, self.heading, self.distance
        return Stepper(
            self.soles,
            self.size,
            standing,
            stride,
            None,
            False,
            *setting_out,
            Bulk.unbending(self.size),
        )

    @cached_property
    def size(self) -> float:
        return sum(self.legs) / 2

    @cached_property
    def tempo(self) -> float:
        """The seconds that this walker takes for one of an adult's."""
        return tempo_of(self.size)


def _shoe(scale: float) -> Sole:
    reach, half_width = (each * ADULT_LEG * scale for each in (PAPER_PROXY, HALF_WIDTH))
    outline = np.array([[x, y, 0] for x in (-half_width, half_width) for y in (-reach, reach)])
    return Sole(
        mount=np.eye(3),
        toe_mount=np.eye(3),
        ankle=np.multiply(_ANKLE, scale),
        ball=np.array([0, reach, 0]),
        heel=-reach,
        tip=reach,
        half_length=reach,
        half_width=half_width,
        toes_bend=False,
        skin=Skin(np.empty((0, 0, 4))),
        outline=outline,
        toe_levers=np.zeros_like(outline),
    )
