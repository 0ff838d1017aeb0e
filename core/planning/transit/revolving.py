"""A revolving door: wait beside it for a gap, and walk round with the wings at their pace."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from ...arrays import Floats
from ...errors import SurefootError
from ...kinematics.joint_limits import max_step
from ...motion.rotations import UP, forward_of, heading_of, length
from ...motion.signals import arc_length, interpolate, spells
from ...request import Stop
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ..bulk import Bulk
from .crossing import RADIUS, met_at, obstructions
from .shuttles import LOOKS, clock_of
from .trip import Trip
from .walking import Errand, Pedestrian, Poses

_RADII = (0.9, 5.0)  # Leg lengths from the axis to a wing's tip.
_WOBBLE = 0.01  # Radians and leg lengths by which the axis may stray.
_AROUND = np.radians(np.arange(0, 360, 3))  # At which openings are looked for.
_WIDEST = np.radians(45)  # Of an opening, to either side of its middle, that is made use of.
_OUTSIDE = 0.65  # Leg lengths beyond the tips, at which one waits and is through.
_ONWARD = 1.6  # Leg lengths that are walked beyond that, so that no step before it brakes.
_LANES = (0.55, 0.42)  # Leg lengths within the tips, at which one goes round.
_SLANTS = (0.3, -0.1, -0.5)  # Shares of an opening's half, from its middle, at which it is entered.
_SPEEDS = np.arange(0.3, 1.21, 0.05)  # Of the walk's own.
_MOST_TRIES = 4  # Lines and speeds that are walked out.


@dataclass(frozen=True, eq=False)
class Passage:
    """Through a `door` whose wings reach `radius` from the foot of its `axis`, and that turns
    anticlockwise if `sense` is 1. Both `ends` are an opening's heading, and half its width."""

    door: Surface
    axis: Floats
    radius: float
    sense: float
    ends: Floats
    size: float

    @property
    def entry(self) -> Floats:
        return self.line(_LANES[0], _SLANTS[0])[0]

    @property
    def exit(self) -> Floats:
        return self.line(_LANES[0], _SLANTS[0])[-1]

    def line(self, lane: float, slant: float) -> Floats:
        """From outside, in, round and out: (n, 3)."""
        (start, first), (end, last) = self.ends
        turn = (self.sense * (end - start)) % (2 * np.pi)
        angles = [slant * first, 1.1 * first, turn - 1.1 * last, turn - slant * last]
        angles = np.maximum.accumulate(angles) + 1e-3 * np.arange(4)
        radii = self.radius + self.size * np.array([_OUTSIDE, -lane, -lane, _OUTSIDE])
        corners = self.axis + radii[:, None] * forward_of(start + self.sense * angles)
        along = arc_length(corners)
        from scipy.interpolate import PchipInterpolator  # Slow to import, and seldom needed.

        angles, radii = PchipInterpolator(along, np.column_stack([angles, radii]))(
            np.linspace(0, along[-1], 60)
        ).T
        return self.axis + radii[:, None] * forward_of(start + self.sense * angles)


def find_passages(scene: Scene, bulk: Bulk) -> Iterator[Passage]:
    size = bulk.size
    for door, piece in scene.movers.items():
        angles = np.unwrap(heading_of(door.rotations[:, :, 1]))
        if abs(angles[-1]) < np.pi or door.rotations[:, 2, 2].min() < np.cos(_WOBBLE):
            continue
        # The axis is what stays: (1 - rotation) axis = shift.
        turns, shifts = (np.eye(2) - door.rotations[:, :2, :2]), door.shifts[:, :2]
        axis = np.einsum("nij,ni->j", turns, shifts) / np.square(turns[:, 0]).sum()
        points = piece.vertices[np.unique(piece.triangles)]
        radius, axis = length(points[:, :2] - axis).max(), np.append(axis, points[:, 2].min())
        axis[2] = scene.still.height(axis[None], axis[2] + max_step(size))[0]
        strays = length(door.track(np.nan_to_num(axis), door.times) - np.nan_to_num(axis)).max()
        is_tall = np.isfinite(axis[2]) and points[:, 2].max() > axis[2] + size
        if is_tall and strays < _WOBBLE * size and _RADII[0] < radius / size < _RADII[1]:
            for ends in permutations(_openings(scene, axis, radius, size), 2):
                yield Passage(door, axis, radius, np.sign(angles[-1]), np.array(ends), size)


def _openings(scene: Scene, axis: Floats, radius: float, size: float) -> list[tuple[float, float]]:
    """The gaps in what stands round a door."""
    ring = axis + (radius + RADIUS * size / 2) * forward_of(_AROUND) + size * UP
    is_open = np.ones(len(ring), bool)
    is_open[scene.still.within(ring, np.full(len(ring), RADIUS * size))[0]] = False
    shut, step = int(is_open.argmin()), _AROUND[1]
    return [
        ((shut + (first + stop - 1) / 2) * step, min((stop - first) * step / 2, _WIDEST))
        for first, stop in spells(np.roll(is_open, -shut)).tolist()
    ]


def pass_through(
    pedestrian: Pedestrian, passage: Passage, trip: Trip, poses: Poses, via: Floats | None = None
) -> Trip:
    """From where `trip` is, to mid-stride beyond the door."""
    refusals = list[SurefootError]()
    for line, speed in _likeliest(pedestrian, passage, trip.now)[:_MOST_TRIES]:
        ahead = line[-1] - line[-2]
        beyond = line[-1] + ahead * _ONWARD * passage.size / length(ahead)
        waiting = Stop("", line[0], wait=0, face=line[len(line) // 8])
        onward = Errand(Stop("", beyond, wait=0, speed=speed), {}, np.vstack([line[1:], beyond]))
        drawn = None if via is None else np.vstack([via, line[:1]])
        try:
            there = pedestrian.walk(trip, Errand(waiting, poses, drawn))
            return _in_stride(pedestrian.walk(there, onward), len(there.footholds), line[-1], ahead)
        except SurefootError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _likeliest(pedestrian: Pedestrian, passage: Passage, now: float) -> list[tuple[Floats, float]]:
    """Lines, each at the speed at which the door leaves most moments to set off on it."""
    scene, stepper = pedestrian.scene, pedestrian.stepper
    found: list[tuple[int, int, Floats, float]] = []
    door, clock = Scene(scene.movers[passage.door], (passage.door,)), clock_of(scene)
    own, delays = stepper.walk.lengths.sum() / stepper.walk.seconds.sum(), clock[int(now * LOOKS) :]
    for shape in product(_LANES, _SLANTS):
        along = arc_length(line := passage.line(*shape))
        evenly = np.linspace(0, along[-1], 30)
        places = interpolate(evenly, along, line)
        barred = obstructions(door, places, [], {}, clock, stepper.bulk, {passage.door})
        chances = [(~met_at(barred, evenly / own / each, delays).any(1)).sum() for each in _SPEEDS]
        found.append((-max(chances), len(found), line, float(_SPEEDS[np.argmax(chances)])))
    return [(line, speed) for *_, line, speed in sorted(found)]


def _in_stride(trip: Trip, first: int, at: Floats, ahead: Floats) -> Trip:
    """Without its steps beyond a place in the world, from which it goes on `ahead`."""
    stage = trip.aboard
    feet = np.array([hold.position for hold in trip.footholds])
    count = first + int(length(feet[first:] - stage.staged(at)).argmin()) + 1
    journey = replace(
        trip.journey, footholds=trip.footholds[:count], visits=trip.journey.visits[:-1]
    )
    middle = trip.stepper.body_over(trip.footholds[count - 1])
    onward = stage.staged(at + ahead * trip.stepper.size / 2 / length(ahead)) - stage.staged(at)
    trip = replace(trip, journey=journey, mounts=trip.mounts[:count])
    return trip.marking(np.array([middle, middle + onward]), in_stride=True)
