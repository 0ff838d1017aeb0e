"""Where and when a part of the body rests on the scene."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from math import atan2, dist

import numpy as np

from ..arrays import Floats
from ..motion.rotations import UP, about_z, between, forward_of, heading_of
from ..terrain.surface import Surface


class Effector(IntEnum):
    """What can rest on something. A sole's number is its side's."""

    LEFT_SOLE = 0
    RIGHT_SOLE = 1
    LEFT_PALM = 2
    RIGHT_PALM = 3
    SEAT = 4


@dataclass(frozen=True)
class Contact:
    """An effector rests at `position` from the second that it `lands` to the one that it `lifts`.

    It lies on a plane with this `normal`, and points along `heading`. All three are in the frame of
    its `surface`, or in the world if that stands still.

    Of a sole, `support` is the share that is borne, and `edge` how far ahead of its middle the
    tread ends. `hurdle` is how far the ground on the way here stands above both this contact and
    the same foot's last one. `pin` names the artist's marker, if it stands on one. A foot
    that a seat takes off the floor is `taken_by` that motion, from where it lifts.
    """

    effector: int
    position: Floats
    heading: float
    lands: float
    lifts: float
    normal: Floats = field(default_factory=UP.copy)
    surface: Surface | None = None
    support: float = 1.0
    edge: float = np.inf
    hurdle: float = 0.0
    pin: str = ""
    taken_by: Surface | None = None

    @property
    def side(self) -> int:
        return self.effector % 2

    @property
    def is_sole(self) -> bool:
        return self.effector <= Effector.RIGHT_SOLE

    @property
    def is_palm(self) -> bool:
        return self.effector in (Effector.LEFT_PALM, Effector.RIGHT_PALM)

    @classmethod
    def posed(
        cls, effector: int, position: Floats, rotation: Floats, lands: float, lifts: float
    ) -> "Contact":
        """A palm's, from its `rotation`."""
        heading = float(heading_of(between(rotation[:, 2], UP) @ rotation[:, 1]))
        return cls(effector, position, heading, lands, lifts, rotation[:, 2])

    @property
    def rotation(self) -> Floats:
        """A palm's, which may lie on a wall: it turns by `heading`, and then tips to `normal`."""
        return between(UP, self.normal) @ about_z(self.heading)

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """A palm's positions and rotations in the world."""
        still = np.tile(np.eye(3), (len(times), 1, 1)), 0.0
        turns, shifts = self.surface.at(times) if self.surface else still
        return turns @ self.position + shifts, turns @ self.rotation

    def frozen(self, time: float) -> "Contact":
        """In the world, where its surface has it then."""
        if not self.surface:
            return self
        (turn,), (shift,) = self.surface.at(np.array([time]))
        heading = float(heading_of(turn @ forward_of(self.heading)))
        pose = {"position": turn @ self.position + shift, "normal": turn @ self.normal}
        return replace(self, heading=heading, surface=None, **pose)

    def delayed(self, seconds: float) -> "Contact":
        return replace(self, lands=self.lands + seconds, lifts=self.lifts + seconds)


@dataclass(frozen=True)
class Foothold:
    """A sole's `Contact` that is planned, and has no times yet.

    The body over it faces `facing`, which is `turned` so far to get through a gap, and its
    shoulders `twist` further. The step to here is `running` from 0, a walk, to 1. It is taken
    at `tempo` times the usual cadence, and lands `nudge` seconds late. Then the character stands
    for `pause` seconds.
    """

    side: int
    position: Floats
    heading: float
    normal: Floats = field(default_factory=UP.copy)
    support: float = 1.0
    edge: float = np.inf
    hurdle: float = 0.0
    pin: str = ""
    facing: float = 0.0
    turned: float = 0.0
    twist: float = 0.0
    running: float = 0.0
    tempo: float = 1.0
    nudge: float = 0.0
    pause: float = 0.0

    def held(self, lands: float, lifts: float) -> Contact:
        tread = self.support, self.edge, self.hurdle, self.pin
        return Contact(
            self.side, self.position, self.heading, lands, lifts, self.normal, None, *tread
        )


def time_from(contacts: Sequence[Contact], effector: int, clock: Floats) -> Floats:
    """The seconds from each moment to the effector's nearest contact: 0 on one, inf with none."""
    spans = [(each.lands, each.lifts) for each in contacts if each.effector == effector]
    lands, lifts = np.array([(-np.inf, -np.inf), *spans, (np.inf, np.inf)]).T
    coming = lands.searchsorted(clock, "right")
    return np.minimum(clock - lifts[coming - 1], lands[coming] - clock).clip(0)


def stair_rise(start: Foothold | Contact, end: Foothold | Contact) -> float:
    """The rise of a step, less what is mere slope: there the sole lies on the ground anyway."""
    if isinstance(start, Contact) and isinstance(end, Contact):  # A ride between is no rise.
        start, end = start.frozen(end.lands), end.frozen(end.lands)
    x, y, z = (end.position - start.position).tolist()
    normals = start.normal.tolist(), end.normal.tolist()
    return float(sorted([0.0, *(z + (x * a + y * b) / c for a, b, c in normals)])[1])


def stair_incline(start: Foothold | Contact, end: Foothold | Contact) -> float:
    rise, run = stair_rise(start, end), dist(start.position[:2], end.position[:2])
    return atan2(rise, max(run, abs(rise) / 2, 1e-6))
