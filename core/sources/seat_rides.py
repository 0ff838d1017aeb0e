"""A sitter goes with a seat that moves, and takes the feet off the floor while it does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact, Effector
from ..motion.rotations import forward_of, rotate
from ..motion.signals import window
from ..plan import MotionPlan
from ..planning.transit.perching import LIFTING, ON_A_SEAT
from ..planning.transit.trip import Mount, Perch
from ..terrain.scene import Scene

_DRAWN_UP = 0.035  # Leg lengths by which the ankles are lifted.
_DROOP = np.radians(8)  # Of a foot that hangs.

Held = tuple[Contact, Mount]
"""A contact on the stage, and what that is on as it lands."""


@dataclass(frozen=True)
class SeatRide:
    """The `sitting` on a `perch`. Having got up, the character is on the mount `after`."""

    perch: Perch
    sitting: Contact
    after: Mount

    def contacts(self, held: Sequence[Held], scene: Scene, size: float) -> list[Held]:
        """What is on the seat goes with it. What is on the floor is cut to its footings."""
        return [each for old in held for each in self._cut(*old, scene, size)]

    def with_feet_hanging(self, plan: MotionPlan) -> MotionPlan:
        """On the stage, where they tip with the seat."""
        clock, footings = np.arange(len(plan.guide)) / plan.guide.fps, self.perch.footings
        down = np.max([window(clock, each.start, each.stop, LIFTING) for each in footings], 0)
        hanging, turns = (
            (1 - down) * (clock < self.sitting.lifts),
            self.perch.mount.motion.at(clock)[0],
        )
        feet = []
        for foot in plan.feet:
            tipped = np.arcsin(rotate(turns, forward_of(foot.heading))[:, 2].clip(-1, 1))
            ankle = foot.ankle + np.outer(hanging, [0, 0, _DRAWN_UP * plan.size])
            feet.append(replace(foot, ankle=ankle, pitch=foot.pitch + hanging * (tipped - _DROOP)))
        return replace(plan, feet=tuple(feet))

    def _cut(self, contact: Contact, mount: Mount, scene: Scene, size: float) -> Iterator[Held]:
        sitting, seat = self.sitting, self.perch.mount
        assert seat.bearer
        if contact.lifts <= sitting.lands or contact.lands >= sitting.lifts:
            yield contact, mount
            return
        own = seat.bearer.frozen(seat.time).undone.put(seat.placed.put(contact.position))
        is_on_it = len(scene.movers[seat.bearer].within(own[None], np.array([ON_A_SEAT * size]))[0])
        is_on_the_floor = (
            contact.is_sole
            and contact.position[2] < self.perch.points[:2, 2].max() + ON_A_SEAT * size
        )
        if contact.effector == Effector.SEAT or (is_on_it and not is_on_the_floor):
            yield contact, seat
            return
        # A hand that has let go of a table does not find it again.
        for footing in self.perch.footings[: None if contact.is_sole else 1]:
            lands, lifts = max(contact.lands, footing.start), min(contact.lifts, footing.stop)
            if lands < min(lifts, sitting.lifts):
                taken_by = seat.bearer.flow.since(lifts) if lifts < contact.lifts else None
                yield replace(contact, lands=lands, lifts=lifts, taken_by=taken_by), footing.mount


def seat_rides(plan: MotionPlan, mounts: Sequence[Mount], lands: Floats) -> list[SeatRide]:
    """`mounts` are those of the footholds, each from when it `lands`."""
    rides, sittings = [], [each for each in plan.contacts if each.effector == Effector.SEAT]
    for mount, time in zip(mounts, lands, strict=True):
        if mount.perch:
            sitting = next(each for each in sittings if each.lands >= time)
            after = mounts[min(int(lands.searchsorted(sitting.lifts)), len(mounts) - 1)]
            rides.append(SeatRide(mount.perch, sitting, after))
    return rides


def with_rides(
    mounts: Sequence[Mount], lands: Floats, rides: Sequence[SeatRide]
) -> tuple[list[Mount], Floats]:
    """With a change to each seat as it is sat on, and one back as it is left."""
    changes = list(zip(lands.tolist(), mounts, strict=True))
    for ride in rides:
        changes += [(ride.sitting.lands, ride.perch.mount), (ride.sitting.lifts, ride.after)]
    changes = sorted((each for each in changes if each[0] < np.inf), key=lambda each: each[0])
    return [mount for _, mount in changes], np.array([time for time, _ in changes])
