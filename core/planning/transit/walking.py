"""Walk to the next place among movers: go on where the way is free, else wait before it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Floats, Indices
from ...contacts.contact import Foothold
from ...errors import SurefootError, place
from ...motion.rotations import heading_of, length, wrapped
from ...motion.signals import arc_length, interpolate, spells
from ...request import Request, Stop
from ...terrain.ground import Ground
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ...terrain.terrain import Terrain
from ..journey import Acts, Finder, Onward, Stretch, Way, find_ways, walk_ways
from ..navigation import find_way
from ..stepper import Stepper
from .conveyors import SILL
from .crossing import met_at, obstructions
from .perching import by_perches, perched
from .shuttles import LOOKS, clock_of, halts
from .trip import Mount, Trip

Poses = Mapping[Surface, float]
"""For each of some movers, a time at which it stands as it is taken to."""
Steering = Callable[[Mount, Way | None, Stretch], list[Foothold]]
"""Walks a stretch on a stage. It is told the way at whose end the character stays for good."""

_STATIONS = 0.2  # Leg lengths between the places at which a way is tried.
_HOLDING_BACK = 0.55  # Leg lengths before a barred place at which one waits.
_WORTH_GOING = 0.9  # Leg lengths. For less, one waits where one stands.
_WELL_ABOARD = 0.9  # Leg lengths onto a vehicle, after which it may leave.
_FACING = np.radians(50)  # One who must wait first turns to the way on, if that is further off.
_MOST_WAITS = 12  # On one errand.
_MOST_HALTS = 6  # Later times at which a way is looked for.
_THIS_ERRAND = (
    1.0  # Leg lengths from an errand's line within which a pinned footprint belongs to it.
)


def unsteered(_stage: Mount, _last: Way | None, stretch: Stretch) -> list[Foothold]:
    return stretch.walked()


@dataclass(frozen=True)
class Errand:
    """To `stop`, by the points of `via` (n, 3), with the shuttles that it needs in their `poses`.

    All is in the world. A `drawn` errand keeps to `via`, and the last of `approach` (n, 3) is where
    one that ends in mid-stride has its foot, `onto` that foothold.
    """

    stop: Stop
    poses: Poses
    via: Floats | None = None
    approach: Floats | None = None
    onto: Foothold | None = None
    is_last: bool = False


@dataclass(frozen=True)
class Pedestrian:
    """What stays the same over a whole shot. Its `acts` are made on the terrain that is given.

    The `conveyed` movers are only ever ridden, and the `floors` may be walked over. Among other
    people, its `steering` gives way to them. The `revolving` movers are doors.
    """

    stepper: Stepper
    scene: Scene
    request: Request
    acts: Callable[[Terrain], Acts]
    stands: bool
    conveyed: frozenset[Surface]
    floors: frozenset[Surface]
    steering: Steering = unsteered
    find: Finder = find_way
    revolving: frozenset[Surface] = frozenset()

    def walk(self, trip: Trip, errand: Errand) -> Trip:
        """The quicker of the way as things are, and the way that waits for what is in it."""
        done, refusals, now = list[Trip](), list[SurefootError](), trip.now
        for poses in self._snapshots(errand, now):
            try:
                done.append(self._follow(trip, errand, poses))
            except SurefootError as refusal:
                refusals.append(refusal)
            if done and len(done) + len(refusals) > 1:
                break
        if not done:
            raise next((each for each in refusals if isinstance(each, BarredError)), refusals[0])
        return min(done, key=lambda each: round(each.now, 1))

    def is_free(self, trip: Trip) -> bool:
        """Whether no mover is ever in the way of a trip that was planned without any."""
        _, times, barred = self.obstructed(trip, 0, {})
        return not met_at(barred, times, np.zeros(1)).any()

    def _snapshots(self, errand: Errand, now: float) -> Iterator[Poses]:
        free = [each for each in self.scene.movers if each not in (*self.conveyed, *errand.poses)]
        yield {**dict.fromkeys(free, now), **errand.poses}
        if free:
            yield errand.poses
            rests = [(halts(self.scene, each, self.stepper.size), each) for each in free]
            later = ((time, each) for times, each in rests for time in times if time > now)
            for time, each in sorted(later, key=lambda halt: halt[0])[:_MOST_HALTS]:
                shown = [each] if each in self.floors else free
                yield {**dict.fromkeys(shown, time), **errand.poses}

    def _follow(self, trip: Trip, errand: Errand, poses: Poses) -> Trip:
        stage, size = trip.staging(poses), self.stepper.size
        terrain = stage.terrain(self.scene.posed(poses))
        way = self._way(trip, errand, stage, terrain)
        hurried = replace(way, stop=replace(way.stop, arrive=None, seated=None))
        onto = errand.onto and replace(
            errand.onto,
            position=stage.staged(errand.onto.position),
            heading=stage.turned(errand.onto.heading),
            facing=stage.turned(errand.onto.facing),
        )

        def along(trip: Trip, way: Way, onto: Foothold | None = None) -> Trip:
            ends_path = not (self.request.stops or onto) and errand.stop.wait is None
            stays = (errand.is_last or ends_path) and way.stop.position is hurried.stop.position
            return self._along(trip, way, onto, terrain, stage, poses, stays)

        for _ in range(_MOST_WAITS):
            trial = along(trip, hurried, onto)
            places, times, barred = self.obstructed(trial, len(trip.footholds), poses)
            if not (met := met_at(barred, times, np.zeros(1))[0]).any():
                if way.stop.arrive is None:
                    return trial
                return along(trip, replace(way, line=hurried.line), onto)
            at = int((met > 0).argmax())
            risky = barred[min(int(trip.now * LOOKS), len(barred) - 1) :].any(0)
            first, stop = next(each for each in spells(risky | (met > 0)) if each[1] > at)
            distance = first * _STATIONS - _HOLDING_BACK
            line, ahead = hurried.line, arc_length(hurried.line) / size
            if distance > _WORTH_GOING or trip.in_stride:
                cut = int(ahead.searchsorted(max(distance, _WORTH_GOING)).clip(1, len(line) - 1))
                trip = along(trip, Way(line[: cut + 1], Stop("", line[cut], wait=0), line[0]))
                hurried = replace(hurried, line=line[cut:])
                continue
            onward = line[ahead.searchsorted(min(_HOLDING_BACK, ahead[-1]))]
            facing = trip.footholds[-1].facing if trip.footholds else self.stepper.heading
            if (
                ahead[-1] > _HOLDING_BACK
                and abs(wrapped(heading_of(onward - line[0]) - facing)) > _FACING
            ):
                turning = Stop("", line[0], wait=0, face=onward)
                trip = along(trip, Way(line[[0, 0]], turning, line[0]))
                continue
            delays = np.arange(len(barred)) / LOOKS
            is_free = ~met_at(barred[:, :stop], times[:stop], delays).any(1)
            if not is_free.any():
                raise self._barred(errand.stop, int(met[at]), places[at], trip.now, delays[-1])
            trip = trip.waiting(delays[is_free.argmax()] + 1 / LOOKS)
        raise self._barred(errand.stop, int(met[at]), places[at], trip.start, trip.now)

    def _way(self, trip: Trip, errand: Errand, stage: Mount, terrain: Terrain) -> Way:
        stop, leaving = stage.stop(errand.stop), trip.leaving
        if errand.via is not None:
            leaving = np.vstack([leaving, stage.staged(errand.via)])
        if errand.via is not None and not stop.name:
            way = Way(leaving, stop, leaving[0])
        else:
            acts, alone = self.acts(terrain), replace(self.request, path=None, stops=(stop,))
            (way,), _ = find_ways(
                self.stepper,
                terrain,
                alone,
                lambda at, by, _: acts(at, by, not errand.is_last),
                leaving,
                self.find,
            )
        ends = np.empty((0, 3)) if errand.approach is None else stage.staged(errand.approach)
        line = np.vstack([way.line, ends])
        distances = arc_length(line)
        evenly = np.linspace(
            0, distances[-1], 2 + int(2 * distances[-1] / _STATIONS / self.stepper.size)
        )
        return replace(way, line=interpolate(evenly, distances, line))

    def _along(
        self,
        trip: Trip,
        way: Way,
        onto: Foothold | None,
        terrain: Terrain,
        stage: Mount,
        poses: Poses,
        stays: bool,
    ) -> Trip:
        marks = [stage.footprint(mark) for mark in self.request.footprints]
        reach, taken = _THIS_ERRAND * self.stepper.size, {hold.pin for hold in trip.footholds}
        marks = [m for m in marks if length(way.line - m.position).min() < reach]
        own = replace(
            self.request,
            stops=self.request.stops or (way.stop,) * (way.stop.wait is not None),
            start=trip.start,
            footprints=tuple(mark for mark in marks if mark.name not in taken),
        )
        onward, so_far = Onward(trip.footholds, None, trip.in_stride, onto), trip.journey
        walk = partial(self.steering, stage, way if stays else None)
        new = walk_ways(self.stepper, terrain, own, [way], self.stands, onward, walk)
        added = new.footholds[len(so_far.footholds) :]
        journey = replace(
            so_far,
            visits=[*so_far.visits, *new.visits],
            reached=[*so_far.reached, *(each for each in new.reached if each.name)],
        )
        trip = replace(trip, journey=journey).marking(way.act.leaving if way.act else way.line[-1])
        mounts = self.mounts_of(added, stage, poses)
        trip = trip.with_footholds([*so_far.footholds, *added], *mounts)
        return perched(trip, self.scene, stage, poses)

    def mounts_of(self, footholds: list[Foothold], stage: Mount, poses: Poses) -> list[Mount]:
        places = stage.placed.put(np.array([hold.position for hold in footholds]))
        still = Mount(stage.placed)
        mounts, ceiling = [still] * len(places), places[:, 2] + SILL * self.stepper.size / 2
        highest = self.scene.still.height(places, ceiling)
        for surface, time in poses.items():
            alone = Scene(self.scene.movers[surface], (surface,))
            heights = Ground(alone, np.full(len(places), time)).tops(places[:, None], ceiling)[0][
                :, 0
            ]
            aboard = still.onto(surface, time)
            mounts = [
                aboard if on else old for on, old in zip(heights > highest, mounts, strict=True)
            ]
            highest = np.maximum(highest, heights)
        return mounts

    def obstructed(self, trip: Trip, first: int, poses: Poses) -> tuple[Floats, Floats, Indices]:
        """Places that the footholds from `first` on pass over, when, and their `obstructions`."""
        size, first = self.stepper.size, max(first - 1, 0)
        feet = np.array([hold.position for hold in trip.footholds])
        track = ((feet + np.vstack([feet[1:2], feet[:-1]])) / 2)[first:]
        lands, pauses = trip.lands[first:], np.array([h.pause for h in trip.footholds[first:]])
        # A stand counts from when it is left, unless it is the last.
        lands[:-1] += pauses[:-1]
        distances = arc_length(track)
        evenly = np.append(np.arange(0, distances[-1], _STATIONS * size), distances[-1])
        index = np.interp(evenly, distances, np.arange(len(track)))
        places = trip.mounts[-1].placed.put(interpolate(evenly, distances, track))
        places[:, 2] += _rise_to_ground(feet[first:], track, index)
        floors = [trip.mounts[first + at].bearer for at in np.ceil(index).astype(int).tolist()]
        # What carries the character at either end may come and go as it likes.
        aboard = np.zeros(len(places), bool)
        for start, stop in spells(np.array([floor is floors[-1] is not None for floor in floors])):
            if stop == len(places):
                aboard[start + round(_WELL_ABOARD / _STATIONS) * bool(start) :] = True
        scene = self.scene.near(places, size)
        barred = np.zeros((1, len(places)), int)
        if scene.movers:
            found = obstructions(
                scene,
                places,
                floors,
                poses,
                clock_of(self.scene),
                self.stepper.bulk,
                self.revolving,
            )
            numbers = [0, *(1 + list(self.scene.movers).index(each) for each in scene.movers)]
            barred = np.take(numbers, found) * ~aboard
        times = np.interp(index, np.arange(len(lands)), lands)
        return by_perches(self.scene, trip, first, places, times, barred)

    def _barred(
        self, stop: Stop, mover: int, at: Floats, first: float, last: float
    ) -> "BarredError":
        surface = list(self.scene.movers)[mover - 1]
        name = self.scene.movers[surface].name_of(0)
        since, until = (
            self.request.first_frame + round(each * self.request.fps) for each in (first, last)
        )
        is_wanted = surface in self.floors or set(surface.parts) & set(stop.parts)
        fault = "does not come to" if is_wanted else "does not clear the way at"
        return BarredError(
            f'"{name}" {fault} {place(at)} for long enough, in frames {since}-{until}. '
            "Give it more time there, or start earlier."
        )


class BarredError(SurefootError):
    """There is a way, but never the time to take it."""


def _rise_to_ground(feet: Floats, track: Floats, index: Floats) -> Floats:
    """From the track between the feet up to the higher of the two."""
    higher = np.maximum(feet[:, 2], 2 * track[:, 2] - feet[:, 2])
    return np.interp(index, np.arange(len(track)), higher - track[:, 2])
