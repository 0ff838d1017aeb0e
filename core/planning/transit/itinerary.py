"""Which rides to take to a stop: those that make the quickest way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from heapq import heappop, heappush
from itertools import count

import numpy as np

from ...arrays import Floats
from ...errors import SurefootError, place
from ...kinematics.joint_limits import max_step
from ...motion.rotations import length
from ...request import Stop
from ...terrain.ground import bearer_of
from ...terrain.surface import Surface
from .conveyors import Conveyor
from .perching import alightings
from .revolving import Passage, pass_through
from .riding import Ride
from .shuttles import Shuttle, clock_of, halts
from .trip import Trip
from .walking import BarredError, Errand, Pedestrian, Poses

_RESTING = 0.7  # Share of the time on a conveyor that is not minded.
_CLIMBING = 4.0  # s that a leg's length of climbing on foot is minded, beyond what it takes.
_MOST_ERRANDS = 60  # That are tried on the way to one stop.


@dataclass(frozen=True)
class Transit:
    pedestrian: Pedestrian
    shuttles: list[Shuttle]
    conveyors: list[Conveyor]
    passages: list[Passage]

    def to_stop(self, trip: Trip, stop: Stop, is_last: bool) -> Trip:
        """By A*, in which an errand is only walked out once its least cost is the lowest."""
        size, stepper = self.pedestrian.stepper.size, self.pedestrian.stepper
        speed = max(
            each.lengths.sum() / each.seconds.sum() for each in (stepper.walk, stepper.stride(True))
        )
        queue: list[tuple[float, int, object, float, Trip, Callable[[], Trip] | None]] = []
        order, reached, refusals = count(), set[object](), list[SurefootError]()

        def expand(trip: Trip, cost: float) -> None:
            for node, start, via, end, onward in self._choices(trip, stop, is_last):
                least = length(via - start) + (1 - _RESTING) * length((stop.position - end)[:2])
                heappush(queue, (cost + least / speed, next(order), node, cost, trip, onward))

        for each in alightings(trip):
            expand(each, each.now - trip.now)
        if not queue:
            raise self._stranded(trip)
        while queue and len(refusals) + len(reached) < _MOST_ERRANDS:
            _, _, node, cost, trip, onward = heappop(queue)
            if node in reached:
                continue
            if onward is None:
                if node is None:
                    return trip
                reached.add(node)
                expand(trip, cost)
                continue
            try:
                further = onward()
            except SurefootError as refusal:
                refusals.append(refusal)
                continue
            levels = [hold.position[2] for hold in further.footholds[len(trip.footholds) :]]
            cost += further.now - trip.now
            if isinstance(node, Conveyor):
                cost -= _RESTING * node.seconds
            else:
                cost += _CLIMBING * np.ptp(levels) / size
            heappush(queue, (cost, next(order), node, cost, further, None))
        raise self._refusal(stop, refusals)

    def departures(self, trip: Trip) -> Iterator[Poses]:
        """Where the shuttle that carries the character may be, as it is left."""
        if (bearer := trip.aboard.bearer) is None:
            yield {}
        else:
            yield from ({bearer: dock} for dock in self._docks(bearer, trip))

    def _docks(self, mover: Surface | None, trip: Trip) -> list[float]:
        """One that never halts is tried as it is now."""
        scene, size = self.pedestrian.scene, self.pedestrian.stepper.size
        return (halts(scene, mover, size) if mover else []) or [trip.now]

    def _choices(
        self, trip: Trip, stop: Stop, is_last: bool
    ) -> Iterator[tuple[object, Floats, Floats, Floats, Callable[[], Trip]]]:
        """Each node that may come next; where its walk starts and ends, and where its ride does."""
        pedestrian, bearer = self.pedestrian, self.bearer(stop)
        for poses in self.departures(trip):
            start = trip.place(poses)
            docks = [poses[bearer]] if bearer and bearer in poses else self._docks(bearer, trip)
            for there in [{bearer: dock} for dock in docks] if bearer else [{}]:
                placed = _carried(stop, there)
                errand = Errand(placed, {**poses, **there}, is_last=is_last)
                yield (
                    None,
                    start,
                    placed.position,
                    stop.position,
                    partial(pedestrian.walk, trip, errand),
                )
            for conveyor in self.conveyors:
                ride = Ride(pedestrian, conveyor)
                yield (
                    conveyor,
                    start,
                    ride.entry,
                    conveyor.line[-1],
                    partial(ride.taken, trip, poses),
                )
            for passage in self.passages:
                through = partial(pass_through, pedestrian, passage, trip, poses)
                yield passage, start, passage.entry, stop.position, through
            for shuttle in self.shuttles:
                for dock in shuttle.docks if shuttle.surface not in (*poses, bearer) else ():
                    errand = boarding(shuttle, dock, poses)
                    middle = errand.stop.position
                    yield (
                        shuttle,
                        start,
                        middle,
                        stop.position,
                        partial(pedestrian.walk, trip, errand),
                    )

    def bearer(self, stop: Stop) -> Surface | None:
        """What a stop is part of, or stands on as the shot opens."""
        scene = self.pedestrian.scene
        own = (each for each in scene.movers if set(stop.parts) & set(each.parts))
        under = bearer_of(scene, stop.position, 0.0, max_step(self.pedestrian.stepper.size))
        return next(own, None if under in self.pedestrian.conveyed else under)

    def _stranded(self, trip: Trip) -> SurefootError:
        request, clock = self.pedestrian.request, clock_of(self.pedestrian.scene)
        first, last = (
            request.first_frame + round(at * request.fps) for at in (trip.now, clock[-1])
        )
        return SurefootError(
            f'"{trip.journey.reached[-1].name}" does not rest over a floor for long enough to get '
            f"up from it, in frames {first}-{max(first, last)}. Let it halt, or end the shot there."
        )

    def _refusal(self, stop: Stop, refusals: list[SurefootError]) -> SurefootError:
        with suppress(StopIteration):
            return next(each for each in refusals if isinstance(each, BarredError))
        own = next((each for each in refusals if f'"{stop.name}"' in str(each)), refusals[0])
        if not self.shuttles:
            ways = (
                f" The treads only run from {place(each.line[0])} to {place(each.line[-1])}."
                for each in self.conveyors[:1]
            )
            return SurefootError(f"{own}{''.join(ways)}")
        request, scene = self.pedestrian.request, self.pedestrian.scene
        names = ", ".join(
            f'"{scene.movers[each.surface].name_of(0)}"' for each in self.shuttles[:3]
        )
        last = request.first_frame + round(clock_of(scene)[-1] * request.fps)
        return SurefootError(
            f"{own} Nothing that moves ({names}) halts both where it can be boarded and where the "
            f"way goes on, in frames {request.first_frame}-{last}."
        )


def boarding(shuttle: Shuttle, dock: float, poses: Poses) -> Errand:
    middle = shuttle.surface.frozen(dock).put(shuttle.middle)
    return Errand(Stop("", middle, wait=0), {**poses, shuttle.surface: dock})


def _carried(stop: Stop, poses: Poses) -> Stop:
    for surface, time in poses.items():
        stop = replace(stop, position=surface.frozen(time).put(stop.position))
    return stop
