"""A seat that moves without its floor: when it is there to sit on, and where it can be left."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...motion.rotations import UP, about_z, heading_of, length
from ...motion.signals import spells
from ...terrain.ground import Ground
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ..journey import Act, Visit
from ..seats.seat import Seat
from .shuttles import LOOKS, clock_of
from .trip import Footing, Mount, Perch, Trip

ON_A_SEAT = 0.08  # Leg lengths from a seat's mesh within which a point goes with it.
LIFTING = 0.4  # s in which a sitter takes the feet off the floor, or puts them down.
_BY_A_SEAT = 0.6  # Leg lengths from its stance, within which one is at a seat.
_THERE = 0.1  # Leg lengths from its place within which a seat can be sat down on.
_SLACK = np.array([0.12, 0.04, 0.25])  # Leg lengths aside, up and down that planted legs take up.
_HANGING = 0.06  # Leg lengths over the floor from which a foot is still put down.
_AT_REST = 0.03  # Leg lengths a second at the feet.
_SHORTEST_REST = 1.5  # s for which feet are put down.
_UPRIGHT = np.cos(np.radians(12))  # Nobody gets up from a seat that is tipped further.
_GETTING_CLEAR = 0.5  # s after the first step, for which the seat has to stay.


@runtime_checkable
class Sitting(Protocol):
    """An `Act` on a `seat`. Standing up begins `rising` seconds before its seated pause ends."""

    @property
    def seat(self) -> Seat: ...
    @property
    def rising(self) -> float: ...
    def longer(self, seconds: float) -> Act: ...


def perched(trip: Trip, scene: Scene, stage: Mount, poses: Mapping[Surface, float]) -> Trip:
    """With a `Perch` on its last visit's mount, if that is to a seat that may leave its floor."""
    visit, size = trip.journey.visits[-1], trip.stepper.size
    if not (visit.act and isinstance(visit.act, Sitting)):
        return trip
    seat, floor = visit.act.seat, trip.mounts[visit.arrives]
    for mover, time in poses.items():
        edge = mover.frozen(time).undone.put(stage.placed.put(seat.edge))
        is_it = len(scene.movers[mover].within(edge[None], np.array([ON_A_SEAT * size]))[0])
        if is_it and mover is not floor.bearer:
            feet = np.array([hold.position for hold in seat.stance])
            seated = float(trip.lands[visit.arrives]) + visit.act.lead_in + LIFTING
            perch = Perch(Mount(stage.placed, mover, time), np.vstack([feet, seat.edge]), seated)
            perch = replace(perch, footings=tuple(_footings(perch, floor, scene, size)))
            mounts = list(trip.mounts)
            mounts[visit.arrives] = replace(floor, perch=perch)
            return replace(trip, mounts=mounts)
    return trip


def by_perches(
    scene: Scene, trip: Trip, first: int, places: Floats, times: Floats, barred: Indices
) -> tuple[Floats, Floats, Indices]:
    """A seat is not in its own sitter's way. But it has to be there, until it is sat on.

    Amends the obstructions of the way that begins at the foothold `first`.
    """
    size = trip.stepper.size
    for visit in (each for each in trip.journey.visits if each.leaves >= first):
        if (perch := trip.mounts[visit.arrives].perch) and perch.mount.bearer:
            number = 1 + list(scene.movers).index(perch.mount.bearer)
            clock = clock_of(scene)
            is_left = visit.arrives <= first
            end = places[0] if is_left else places[-1]
            is_near = length(places - end) < _BY_A_SEAT * size
            barred = np.broadcast_to(barred, (len(clock), len(places)))
            barred = np.where(is_near & (barred == number), 0, barred)
            if not is_left:
                away = number * ~_is_there(perch, clock, size)[:, None]
                barred = np.hstack([np.where(is_near & (barred == 0), away, barred), away])
                places, times = np.vstack([places, end]), np.append(times, perch.seated)
    return places, times, barred


def _is_there(perch: Perch, clock: Floats, size: float) -> Mask:
    """Whether the seat is where it is to be sat down on."""
    carried = perch.mount.motion.to_world(perch.points[None], clock)
    return length(carried - perch.mount.placed.put(perch.points)).max(1) < _THERE * size


def alightings(trip: Trip) -> Iterator[Trip]:
    """The trip as it is, or if it ends on a perch, with the stay that ends on each footing."""
    visit = trip.journey.visits[-1] if trip.journey.visits else None
    if not (visit and isinstance(visit.act, Sitting) and visit.leaves == len(trip.footholds) - 1):
        yield trip
    elif perch := trip.mounts[visit.arrives].perch:
        found = (_alighted(trip, visit, visit.act, perch, each) for each in perch.footings)
        yield from filter(None, found)
    else:
        yield trip


def _alighted(
    trip: Trip, visit: Visit, act: Sitting, perch: Perch, footing: Footing
) -> Trip | None:
    stands = [visit.arrives, *visit.later]
    holds, at = list(trip.footholds), stands[len(stands) // 2]
    longer = max(footing.start - (trip.lands[at] + holds[at].pause - act.rising), 0.0)
    if trip.now + longer + _GETTING_CLEAR > footing.stop:
        return None
    mount = footing.mount
    if visit.later:  # The steps back from a table were laid where the seat first stood.
        moved = mount.placed.put(perch.points) - perch.mount.placed.put(perch.points)
        if length(moved).max() > _THERE * trip.stepper.size:
            return None
        mount = trip.aboard
    holds[at] = replace(holds[at], pause=holds[at].pause + longer)
    visits = [*trip.journey.visits[:-1], replace(visit, act=act.longer(longer))]
    journey = replace(trip.journey, footholds=holds, visits=visits)
    return replace(trip, journey=journey, aboard=mount)


def _footings(perch: Perch, floor: Mount, scene: Scene, size: float) -> Iterator[Footing]:
    """The feet stay where they are until the seat takes them further than the legs can make up."""
    clock, feet = clock_of(scene), perch.points[None, :2]
    carried = perch.mount.motion.to_world(feet, clock)
    rests = spells(length(np.diff(carried, axis=0)).max(1) * LOOKS < _AT_REST * size).tolist()
    rests = [(first, stop) for first, stop in rests if stop - first >= _SHORTEST_REST * LOOKS]
    start, at = -np.inf, min(int(perch.seated * LOOKS), len(clock) - 1)
    while True:
        offsets = (carried[at:] - floor.motion.to_world(feet, clock[at:])) / size
        rise = offsets[..., 2] - offsets[0, :, 2]
        strays = (np.dstack([length(offsets[..., :2]), rise, -rise]) / _SLACK).max((1, 2))
        if strays.max() <= 1:
            yield Footing(start, np.inf, floor)
            return
        lost = int((strays > 1).argmax())
        stirs = clock[at + np.flatnonzero(strays[: lost + 1] <= strays[0] + 0.1)[-1]]
        yield Footing(start, max(stirs - LIFTING / 2, start + LIFTING, perch.seated), floor)
        later = [max(first, at + lost) for first, stop in rests if stop > at + lost + LOOKS]
        for look in np.add(later, round(LIFTING * LOOKS)).tolist():
            if found := _levelled(perch, scene, clock[look], size):
                start, floor, at = clock[look], found, look
                break
        else:
            return


def _levelled(perch: Perch, scene: Scene, time: float, size: float) -> Mount | None:
    """The stage as the seat then holds it, but upright and on the floor, if the feet reach one."""
    pose, feet = perch.mount.motion.frozen(time), perch.points[:2]
    carried, ground = pose.put(feet), Ground(scene, np.array([time]))
    (heights,), (bearers,) = ground.tops(carried[None], carried[:1, 2] + _SLACK[2] * size)
    if pose.rotations[0, 2, 2] < _UPRIGHT or (carried[:, 2] - heights).max() > _HANGING * size:
        return None
    turn = about_z(float(heading_of(pose.rotations[0, :, 1])))
    shift = (carried + np.outer(heights - carried[:, 2], UP) - feet @ turn.T).mean(0)
    return Mount(Surface(np.zeros(1), turn[None], shift[None]), ground.bearers[bearers[0]], time)
