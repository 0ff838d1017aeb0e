"""Along a path, take the rides that it is drawn over."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...kinematics.joint_limits import max_step
from ...motion.rotations import length
from ...motion.signals import arc_length
from ...request import Stop
from ..survey import stations
from .conveyors import Conveyor
from .itinerary import Transit, boarding
from .revolving import Passage, pass_through
from .riding import Ride
from .shuttles import Shuttle
from .trip import Trip
from .walking import Errand, Poses

_SPACING = 0.1  # Leg lengths between the points of a path.
_DRAWN_OVER = 1.0  # Leg lengths from a path within which a conveyor's end is on it.
_ROOM = 10  # Points of a path that give way to a ride's own approach.


class _Crossing(NamedTuple):
    """A `ride` is `met` and `left` at these points of a line. Its mover then has these `poses`."""

    ride: Conveyor | Shuttle | Passage
    met: int
    left: int
    poses: Poses
    take: Callable[[], Trip]


def follow_path(transit: Transit, trip: Trip, line: Floats, end: Stop) -> Trip:
    """`line` (n, 3) is as it was drawn, and its heights only choose between floors."""
    plan = stations(line, _SPACING * transit.pedestrian.stepper.size)
    line = np.column_stack([plan, np.interp(arc_length(plan), arc_length(line), line[:, 2])])
    poses, taken = next(transit.departures(trip)), set[Conveyor | Shuttle | Passage]()
    while True:
        level = np.full(len(line), trip.place(poses)[2])
        flat = np.column_stack([line[:, :2], level])
        found = *_conveyed(transit, trip, flat, poses), *_shuttled(transit, trip, line, flat, poses)
        found += tuple(_revolved(transit, trip, flat, poses))
        if not (ahead := [each for each in found if each.ride not in taken]):
            errand = Errand(replace(end, position=flat[-1]), poses, flat[1:])
            return transit.pedestrian.walk(trip, errand)
        first = min(ahead, key=lambda each: each.met)
        trip, line, poses = first.take(), line[min(first.left, len(line) - 2) :], first.poses
        taken.add(first.ride)


def _conveyed(transit: Transit, trip: Trip, flat: Floats, poses: Poses) -> Iterator[_Crossing]:
    for conveyor in transit.conveyors:
        ride = Ride(transit.pedestrian, conveyor)
        on, off = (length((flat - at)[:, :2]) for at in conveyor.line[[0, -1]])
        met, left = int(on.argmin()), int(off.argmin())
        if met < left and max(on[met], off[left]) < _DRAWN_OVER * transit.pedestrian.stepper.size:
            turns_in = int(length((flat[: met + 1] - ride.entry)[:, :2]).argmin())
            take = partial(ride.taken, trip, poses, flat[1 : max(turns_in - _ROOM, 1)])
            yield _Crossing(conveyor, met, left + 2 * _ROOM, {}, take)


def _revolved(transit: Transit, trip: Trip, flat: Floats, poses: Poses) -> Iterator[_Crossing]:
    for passage in transit.passages:
        if (inside := length(flat - passage.axis) < passage.radius + passage.size / 2).any():
            met, left = np.flatnonzero(inside)[[0, -1]].tolist()
            ends = length(flat[[met, left], None] - [passage.entry, passage.exit])
            if ends.trace() < ends[::-1].trace():
                via = flat[1 : max(met - _ROOM, 1)]
                take = partial(pass_through, transit.pedestrian, passage, trip, poses, via)
                yield _Crossing(passage, met, left + 2 * _ROOM, {}, take)


def _shuttled(
    transit: Transit, trip: Trip, line: Floats, flat: Floats, poses: Poses
) -> Iterator[_Crossing]:
    scene, size = transit.pedestrian.scene, transit.pedestrian.stepper.size
    for shuttle in transit.shuttles:
        places = shuttle.surface.track(shuttle.middle, np.array(shuttle.docks))
        away, reach = (
            length((line[:, None] - places)[..., :2]),
            np.ptp(scene.corners(shuttle.surface), 0)[:2].max() / 2,
        )
        met, clear = away.argmin(0), round((reach / size + 1) / _SPACING)
        # The line is clear of each dock so far before it and after, and may there be over a floor.
        before, after = line[(met - clear).clip(0)], line[(met + clear).clip(None, len(line) - 1)]
        entries, exits = (
            np.flatnonzero(
                (away.min(0) < reach)
                & (
                    scene.still.height(at, places[:, 2] + max_step(size))
                    > places[:, 2] - max_step(size)
                )
            ).tolist()
            for at in (before, after)
        )
        is_aboard = shuttle.surface in poses
        if not (entries := [0] if is_aboard else entries):
            continue
        on = min(entries, key=lambda dock: (met[dock] // _ROOM, abs(places[dock, 2] - flat[0, 2])))
        wanted = places[on, 2] + after[:, 2] - before[on, 2]
        off = min(
            (dock for dock in exits if met[dock] >= met[on] - _ROOM),
            key=lambda dock: (-met[dock] // _ROOM, abs(places[dock, 2] - wanted[dock])),
            default=on,
        )
        errand = replace(boarding(shuttle, shuttle.docks[on], poses), via=flat[1 : max(met[on], 2)])
        take = (lambda: trip) if is_aboard else partial(transit.pedestrian.walk, trip, errand)
        # What stays where it is met is only walked over.
        if off != on:
            yield _Crossing(shuttle, met[on], met[off], {shuttle.surface: shuttle.docks[off]}, take)
