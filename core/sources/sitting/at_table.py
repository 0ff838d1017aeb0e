"""Sit at a table: the steps to the seat and back, the chair's motion, and the hands on both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats, Mask
from ...contacts.contact import Contact, Effector, Foothold
from ...kinematics.arm import arm_sides
from ...kinematics.hand import hand_of
from ...motion.character import LEFT, tempo_of
from ...motion.pose import pelvis
from ...motion.rotations import about_x, about_z, forward_of
from ...motion.signals import ease, spells
from ...plan import MotionPlan
from ...planning.schedule import schedule
from ...planning.seats.seat import Seat
from ...planning.seats.table import (
    Table,
)
from ...planning.shuffling import Stance, shuffled
from ...planning.stepper import Stepper
from ...terrain.scene import Surface
from ...terrain.terrain import Terrain
from .sit import Sit

TAKING_HOLD = 0.45  # s in which an adult takes hold of a chair.
# Of a palm on a table: leg lengths aside and in from the edge, and radians that it is turned by.
_AT_REST = np.array([[-0.15, 0.15, -0.8], [0.19, 0.24, 0.35]])  # The left, and the right.
_BEFORE_IT = np.array([0.22, 0.09, 0.4])  # Outward and inward, as one sits down facing it.
_BESIDE_IT = np.array([0.36, 0.07, 0.9])  # The same, side on.
_ARCHED = np.radians(6)  # By which the wrist is raised, since it may be thicker than the hand.
_CLOSE_BY = 0.6  # Leg lengths from the hips to its edge, within which one leans on it.
_AT_A_STRETCH = 0.8  # The same, beyond which one lets go, and does not bow any lower.
_RESTING = (0.65, 0.55)  # Shares of the shift at which each hand comes to rest.
_FAR_HAND = 0.42  # The same in a swivel, before the lap goes under the top.
_LEANING = (0.24, 0.38)  # The progress of sitting down from which one leans: before it, beside it.
_AFTER = 0.05  # By which the left hand is later.
_LETTING_GO = 0.25  # The share of the shift at which one lets go.
_LEVEL = 0.03  # Leg lengths within which a surface is the table's top.
_TABLE_REACH = 0.6  # Leg lengths from the hips to its edge, within which hands rest on it.


@dataclass(frozen=True)
class Station:
    """Somewhere to stand on the way to a seat, for so many `seconds`."""

    stance: Stance
    seconds: float


@dataclass(frozen=True)
class SitAtTable:
    """A journey's `Routine`: through the `stations` to the `sit`, and back if the shot goes on.

    `seat` faces the `table`. If the chair is moved, its `parts` are `pulled` so far by the hand
    that takes the `grip`. `terrain` has it where it is sat on.
    """

    stepper: Stepper
    terrain: Terrain
    seat: Seat
    table: Table
    sit: Sit
    stations: tuple[Station, ...]
    parts: tuple[int, ...] = ()
    pulled: float = 0.0
    grip: Contact | None = None

    @property
    def stance(self) -> Stance:
        return self.stations[0].stance if self.stations else self.sit.stance

    exit = stance

    @property
    def seconds(self) -> float:
        return self.stations[0].seconds if self.stations else self.sit.seconds

    @property
    def approach(self) -> Floats:
        middle = (self.stance[0].position + self.stance[1].position) / 2
        return middle if self.stations else self.sit.approach

    @property
    def leaving(self) -> Floats:
        return self.approach[None] if self.stations else self.sit.leaving

    @property
    def lead_in(self) -> float:
        return self.sit.lead_in + self._seconds_to_seat(self._steps(self.stance[1]), self.stance[1])

    @property
    def rising(self) -> float:
        return self.sit.rising + (self.sit.shift.seconds if self.sit.shift else 0)

    def longer(self, seconds: float) -> "SitAtTable":
        return replace(self, sit=self.sit.longer(seconds))

    def onward(self, last: Foothold) -> list[Foothold]:
        steps = self._steps(last)
        if not self.stations:
            return steps
        # Whichever foot came last, the seat is reached when `lead_in` says.
        waits = sum(station.seconds for station in self.stations)
        late = (self._seconds_to_seat(steps, last) - waits) / (
            self.lead_in - self.sit.lead_in - waits
        )
        return [replace(step, tempo=step.tempo * late) for step in steps]

    def over(self, plan: MotionPlan, starts: Floats) -> MotionPlan:
        """`starts` are the seconds at which each of its stands begins."""
        seated, sit = float(starts[len(self.stations)]), self.sit
        plan, clock = sit.over(plan, seated), np.arange(len(plan.guide)) / plan.guide.fps
        contacts, surfaces = (
            [*plan.contacts, *self._on_the_table(plan, clock, seated)],
            plan.surfaces,
        )
        if self.parts:
            along = np.zeros(len(clock))
            spans = self._pulls(starts, plan) if self.grip else []
            for way, (start, end) in zip((-1, 1), spans, strict=False):
                along += way * self.pulled * ease((clock - start) / (end - start))
            if sit.shift:
                along += sit.shift.travel[1] * sit.shift.shares(sit.shifted(clock, seated))[2]
            shifts = np.outer(along, forward_of(self.seat.heading))
            earlier = [each for each in surfaces if each.parts == self.parts]
            shifts += sum(each.shifts for each in earlier)
            chair = Surface(clock, np.tile(np.eye(3), (len(clock), 1, 1)), shifts, self.parts)
            surfaces = (*(each for each in surfaces if each not in earlier), chair)
            at = max(at for at, each in enumerate(contacts) if each.effector == Effector.SEAT)
            first_place = contacts[at].position - chair.at(np.array([contacts[at].lands]))[1][0]
            contacts[at] = replace(contacts[at], position=first_place, surface=chair)
            hold = TAKING_HOLD / 3
            contacts += [
                replace(self.grip, lands=start - hold, lifts=end + hold, surface=chair)
                for start, end in spans
                if self.grip
            ]
        every = sorted(contacts, key=lambda each: each.lands)
        return replace(plan, contacts=tuple(every), surfaces=surfaces)

    def _pulls(self, starts: Floats, plan: MotionPlan) -> list[tuple[float, float]]:
        """When the chair is pulled out, and when it is pushed back in."""
        hold, steps_back = TAKING_HOLD * tempo_of(plan.size), len(self.stations) > 2
        out = (
            starts[0] + hold,
            starts[1] + hold / 2 if steps_back else starts[0] + self.seconds - hold / 2,
        )
        if not self.sit.timeline.up:
            return [out]
        back = starts[-2] + hold if steps_back else starts[-1] + hold
        return [out, (back, starts[-1] + self.seconds - hold / 2)]

    def _on_the_table(self, plan: MotionPlan, clock: Floats, seated: float) -> Iterator[Contact]:
        """The palms bear on it as the body sits down or rises close by, and then rest on it."""
        sit, size, character = self.sit, self.seat.body.size, self.seat.body.character
        if sit.authored:
            return
        progress, turns = sit.progress(clock, seated), sit.shift.turns if sit.shift else 0.0
        done = sit.shifted(clock, seated) if sit.shift else ease(6 * progress - 5)
        x, y, _ = self.seat.from_world(pelvis(character, plan.guide)).T
        leaning = _LEANING[bool(turns)]
        first, gaps = (progress > leaning).argmax(), (self.table.edge - y) / size
        for side in arm_sides(character):
            out = 2 * side - 1
            if gaps[first] < _CLOSE_BY and out * turns <= 0:
                aside, ahead, turned = (
                    _BESIDE_IT * [-out, 1, out] if turns else _BEFORE_IT * [out, 1, out]
                )
                held = (progress > leaning + _AFTER * (side == LEFT)) & (done < _LETTING_GO)
                held &= gaps < _AT_A_STRETCH
                yield from self._palm(
                    side, x[(done > 0).argmax()] + aside * size, ahead * size, turned, clock, held
                )
            aside, ahead, turned = _AT_REST[side]
            held = (gaps < _TABLE_REACH) & (
                done > (_FAR_HAND if out * turns > 0 else _RESTING[side])
            )
            yield from self._palm(
                side, x[done.argmax()] + aside * size, ahead * size, turned, clock, held
            )

    def _palm(
        self, side: int, x: float, ahead: float, turned: float, clock: Floats, held: Mask
    ) -> Iterator[Contact]:
        """So far `ahead` of the table's edge, on the frames that it is `held`, if there is room."""
        wanted = self.seat.to_world(np.array([[x, self.table.edge + ahead, self.table.top]]))
        rotation, hand = (
            about_z(np.array([self.seat.heading + turned])),
            hand_of(self.seat.body.character, side),
        )
        rotation = rotation @ about_x(-_ARCHED)
        palm = hand.rested(self.terrain, wanted, rotation)
        is_borne = (
            self.terrain.height(wanted, palm[:, 2] + 1e-3)[0] > wanted[0, 2] - _LEVEL * hand.size
        )
        if is_borne and not hand.is_obstructed(self.terrain, palm, rotation)[0]:
            for first, stop in spells(held):
                span = clock[first], clock[stop - 1] if stop < len(clock) else np.inf
                yield Contact.posed(Effector.LEFT_PALM + side, palm[0], rotation[0], *span)

    def _steps(self, last: Foothold) -> list[Foothold]:
        back = self.stations[::-1] if self.sit.timeline.up else ()
        stands, steps = [*self.stations, Station(self.sit.stance, self.sit.seconds), *back], [last]
        for start, end in pairwise(stands):
            new = shuffled(start.stance, end.stance, steps[-1].side, self.stepper.size)
            steps += [*new[:-1], replace(new[-1], pause=end.seconds)]
        return steps[1:]

    def _seconds_to_seat(self, steps: list[Foothold], last: Foothold) -> float:
        if not self.stations:
            return 0.0
        first = [self.stance[1 - last.side], replace(last, pause=self.seconds, tempo=1.0)]
        stands = [at for at, step in enumerate(steps) if step.pause]
        return float(
            schedule(self.stepper, first + steps).lands[2 + stands[len(self.stations) - 1]]
        )
