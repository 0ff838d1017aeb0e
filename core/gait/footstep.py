"""Where and when feet rest."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..motion.rotations import UP


@dataclass(frozen=True)
class Foothold:
    """Where the middle of one sole lies, the way that it points, and the ground's normal there.

    `support` is the share of the sole's length that is borne, and `edge` how far ahead of its
    middle the tread ends. `hurdle` is how far the ground on the way here stands above both this
    foothold and the same foot's last one. After landing, the character stands for `pause` seconds.
    The step to here is taken at `tempo` times the usual cadence, and lands `nudge` seconds late.
    `pin` names the artist's footprint, if it is one.
    """

    side: int
    position: Floats
    heading: float
    normal: Floats = field(default_factory=UP.copy)
    support: float = 1.0
    edge: float = np.inf
    hurdle: float = 0.0
    pause: float = 0.0
    tempo: float = 1.0
    nudge: float = 0.0
    pin: str = ""


@dataclass(frozen=True, kw_only=True)
class Footstep(Foothold):
    """A foothold, and the seconds at which the foot lands on it and lifts from it."""

    lands: float
    lifts: float

    @classmethod
    def on(cls, foothold: Foothold, lands: float, lifts: float) -> "Footstep":
        return cls(**vars(foothold) | {"lands": lands, "lifts": lifts})
