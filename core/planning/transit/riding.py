"""Step onto a conveyor in time with its treads, ride it or walk up it, and step off."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Foothold
from ...errors import SurefootError, place
from ...gait.stride import OUTWARD
from ...motion.character import LEFT, RIGHT
from ...motion.rotations import UP, forward_of, length, right_of, unit
from ...motion.signals import arc_length, spells
from ...request import Stop
from ...terrain.ground import Ground
from ..marks import TEMPOS
from ..turning import APART
from .conveyors import CORE, RATE, SILL, Conveyor, treads
from .trip import Trip
from .walking import Errand, Pedestrian, Poses

_FROM_THE_EDGE = 0.06  # Leg lengths that a sole keeps from where the floor meets the treads.
_LINING_UP = 1.3  # Leg lengths before that edge, and after the other, that are walked straight.
_FROM_THE_SIDE = 0.42  # Leg lengths from the treads' side to a rider's middle. People keep right.
_TIMED_STEPS = 8  # Before the edge, that may be quickened or slowed.
_LIFTING = 0.3  # s from one foot's landing until the other is well off its tread.
_PATIENCE = 4.0  # s within which a tread that will bear a foot must come.


@dataclass(frozen=True)
class Ride:
    pedestrian: Pedestrian
    conveyor: Conveyor

    def taken(self, trip: Trip, poses: Poses, via: Floats | None = None) -> Trip:
        """From where `trip` is, to the first step on the floor beyond."""
        return self.ridden(self._boarded(trip, poses, via))

    def ridden(self, trip: Trip) -> Trip:
        """The same, from a foot on a tread."""
        while self.pedestrian.request.walks_escalators and (further := self._climbed(trip)):
            trip = further
        last, mount = trip.footholds[-1], trip.aboard
        if not last.pause:
            across = 2 * OUTWARD[1 - last.side] * self._apart * right_of(last.facing)
            closing = replace(last, side=1 - last.side, position=last.position + across)
            closing = replace(closing, heading=2 * last.facing - last.heading, pause=0.1)
            trip = trip.with_footholds([*trip.footholds, closing], mount)
        leaves = self._leaves(trip)
        trip = self._stepped(trip, self._length + self._clear, leaves)
        *earlier, standing, last = trip.footholds
        standing = replace(standing, pause=max(standing.pause + leaves - trip.lands[-1], 0.01))
        trip = trip.with_footholds([*earlier, standing, last])
        onward = np.array([self._clear, _LINING_UP * self._size]) + self._length
        line = trip.aboard.staged(self.conveyor.place(onward, self._aside)[0])
        line[:, 2] = last.position[2]
        return trip.marking(line, in_stride=True)

    @property
    def entry(self) -> Floats:
        return self.conveyor.place(np.array([-_LINING_UP * self._size]), self._aside)[0][0]

    @property
    def _size(self) -> float:
        return self.pedestrian.stepper.size

    @property
    def _length(self) -> float:
        return float(arc_length(self.conveyor.line)[-1])

    @property
    def _clear(self) -> float:
        """From an edge to the middle of a sole that is just clear of it."""
        return self.pedestrian.stepper.soles[LEFT].half_length + _FROM_THE_EDGE * self._size

    @property
    def _apart(self) -> float:
        stepper = self.pedestrian.stepper
        own = np.ptp(stepper.stance.offsets[:, 0]) / 2
        return float(np.clip(own, APART / 2 * stepper.soles[LEFT].half_width, self._size / 6))

    @property
    def _aside(self) -> float:
        rails = self.pedestrian.request.rails
        side = LEFT if self.pedestrian.request.walks_escalators else RIGHT
        side = rails.side if rails and rails.side is not None else side
        return float(OUTWARD[side] * max(self.conveyor.width / 2 - _FROM_THE_SIDE * self._size, 0))

    def _foothold(self, side: int, along: float, time: float) -> tuple[Foothold, int]:
        """In the world, on what is there at that time; and which of the bearers that is."""
        stepper, aside = self.pedestrian.stepper, self._aside + OUTWARD[side] * self._apart
        (point,), (facing,) = self.conveyor.place(np.array([along]), aside)
        ahead = CORE * stepper.soles[side].half_length * forward_of(facing)
        ground, probes = (
            Ground(self.pedestrian.scene, np.array([time])),
            point + np.outer([-1, 0, 1], ahead),
        )
        (heights,), (bearers,) = ground.tops(probes[None], point[2:] + SILL * self._size)
        if not np.isfinite(heights).all():
            raise SurefootError(f"There is no room for a foot at {place(point)}. Widen the ground.")
        normal = unit(UP - (heights[2] - heights[0]) / 2 * ahead / length(ahead) ** 2)
        heading = facing + stepper.stance.toe_out[side] / 2
        position = np.append(point[:2], heights[1])
        return Foothold(side, position, heading, normal, facing=facing), int(bearers[1])

    def _stepped(self, trip: Trip, along: float, time: float) -> Trip:
        """With the other foot put down so far along, on what is there at that time."""
        hold, number = self._foothold(1 - trip.footholds[-1].side, along, time)
        mount = trip.aboard.onto([None, *self.pedestrian.scene.movers][number], time)
        hold = replace(
            hold,
            position=mount.staged(hold.position),
            normal=hold.normal @ mount.placed.rotations[0],
            heading=mount.turned(hold.heading),
            facing=mount.turned(hold.facing),
        )
        return trip.with_footholds([*trip.footholds, hold], mount)

    def _treads(self, along: Floats, times: Floats) -> list[tuple[int, int]]:
        """Of some places and times, the runs that have a tread under a sole."""
        places, headings = self.conveyor.place(along, self._aside)
        sole, ground = self.pedestrian.stepper.soles[LEFT], Ground(self.pedestrian.scene, times)
        seconds = 0.7 * self.conveyor.seconds * (1 - along[0] / self._length)
        fits = treads(ground, places, forward_of(headings), sole, self._size, seconds)
        return spells(fits).tolist()

    def _boarded(self, trip: Trip, poses: Poses, via: Floats | None) -> Trip:
        walked, count = [], len(trip.footholds)
        for side in (LEFT, RIGHT):
            onto = self._foothold(side, -self._clear, 0.0)[0]
            edge = self.conveyor.place(np.array([-self._clear]), self._aside)[0]
            edge[:, 2] = entry_level = onto.position[2]
            stop = Stop("", np.append(self.entry[:2], entry_level))
            line = edge if via is None else np.vstack([stop.position, edge])
            walked.append(self.pedestrian.walk(trip, Errand(stop, poses, via, line, onto)))
        trip = min(walked, key=lambda each: _limp(each.footholds[count:]))
        due = self._stepped(trip, self._clear, trip.now).lands[-1]
        times = due + np.arange(-RATE, _PATIENCE * RATE) / RATE
        runs = self._treads(np.full(len(times), self._clear), times)
        # A step is met in its middle, and a belt anywhere but at a joint.
        chances = [
            np.clip(due, times[first] + half, times[stop - 1] - half)
            for first, stop in runs
            if (half := min((stop - 1 - first) / 2, RATE / 2) / RATE) >= RATE / 2 / RATE
            or (first and stop < len(times))
        ]
        for time in sorted(chances, key=lambda time: abs(time - due)):
            if timed := _timed(trip, count, time - due):
                return self._stepped(timed, self._clear, time)
        raise SurefootError(
            f"No tread comes at {place(self.conveyor.line[0])} that a foot fits on. Make the "
            "treads deeper, or start further from them."
        )

    def _climbed(self, trip: Trip) -> Trip | None:
        """One tread on, if that leaves the time to make ready for the end."""
        last, stepper = trip.footholds[-1], self.pedestrian.stepper
        time = trip.now + np.diff(trip.lands[-2:])[0].clip(0.4, 0.8)
        for _ in range(2):  # The step's time depends on its rise, and that on the time.
            here = self.conveyor.along(trip.aboard.motion.frozen(time).put(last.position))
            along = here + np.arange(0.02, 1.2, 0.02) * self._size
            runs = self._treads(along, np.full(len(along), time))
            stride = here + 0.85 * stepper.walk.lengths.mean()
            options = [
                along[(first + stop - 1) // 2] if first else stride
                for first, stop in runs
                if first or along[stop - 1] > stride
            ]
            if not options:
                return None
            further = self._stepped(trip, options[0], time)
            time = float(further.lands[-1])
        return further if self._leaves(further) > time + 2.2 * (time - trip.now) else None

    def _leaves(self, trip: Trip) -> float:
        """When the first foot must be on the floor beyond, for the other to be lifted in time."""
        times = trip.aboard.time + np.arange(len(self.conveyor.line) * 2) / RATE
        track = trip.aboard.motion.track(trip.footholds[-1].position, times)
        reach = self.pedestrian.stepper.soles[LEFT].half_length
        (end,), (heading,) = self.conveyor.place(np.array([self._length - reach]), 0)
        is_there = (track - end) @ forward_of(heading) > 0
        is_there &= length(track - end) < self.conveyor.width + self._size
        if not is_there.any():
            raise SurefootError(
                f"The treads stop before they reach {place(end)}. Let them run for longer."
            )
        return float(times[is_there.argmax()] - _LIFTING)


def _limp(footholds: list[Foothold]) -> float:
    """How much the last steps differ in length."""
    return float(length(np.diff([hold.position for hold in footholds[-5:]], axis=0)).std())


def _timed(trip: Trip, first: int, later: float) -> Trip | None:
    """With the last step so much later: by the cadence, or else by a longer stand before."""
    holds = list(trip.footholds)
    stands = [at for at, hold in enumerate(holds) if hold.pause]
    first = max(first, len(holds) - _TIMED_STEPS, stands[-1] + 1 if stands else 2)
    seconds = trip.lands[-1] - trip.lands[first - 1] - holds[first - 1].pause
    if TEMPOS[0] * (seconds + later) < seconds < TEMPOS[1] * (seconds + later):
        holds[first:] = (
            replace(h, tempo=h.tempo * seconds / (seconds + later)) for h in holds[first:]
        )
    elif later > 0 and stands:
        holds[stands[-1]] = replace(holds[stands[-1]], pause=holds[stands[-1]].pause + later)
    else:
        return None
    return trip.with_footholds(holds)
