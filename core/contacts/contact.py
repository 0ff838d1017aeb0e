"""Where and when feet rest."""

from dataclasses import dataclass, field, fields
from math import atan2, dist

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
class Contact(Foothold):
    """A foothold, and the seconds at which the foot lands on it and lifts from it."""

    lands: float
    lifts: float

    @classmethod
    def on(cls, foothold: Foothold, lands: float, lifts: float) -> "Contact":
        own = {entry.name: getattr(foothold, entry.name) for entry in fields(Foothold)}
        return cls(**own, lands=lands, lifts=lifts)


def stair_rise(start: Foothold, end: Foothold) -> float:
    """The rise of a step, less what is mere slope: there the sole lies on the ground anyway."""
    step = end.position - start.position
    return sorted([0.0, *(float(step.dot(at.normal) / at.normal[2]) for at in (start, end))])[1]


def stair_incline(start: Foothold, end: Foothold) -> float:
    rise, run = stair_rise(start, end), dist(start.position[:2], end.position[:2])
    return atan2(rise, max(run, abs(rise) / 2, 1e-6))
