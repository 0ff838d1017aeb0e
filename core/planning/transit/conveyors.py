"""Escalators and travelators, found by what they do: they carry a point from floor to floor."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...arrays import Floats, Mask
from ...kinematics.sole import Sole
from ...motion.rotations import heading_of, length, right_of, unit
from ...motion.signals import arc_length, interpolate, spells
from ...terrain.ground import Ground
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ..bulk import Bulk
from .shuttles import floor_of

RATE = 30  # Looks a second, to find the edge of a floor within a centimetre or two.
LEVEL = 0.02  # Leg lengths within which two heights are one tread's.
SILL = 0.25  # Leg lengths by which a floor may differ from the treads that it meets.
CORE = 0.6  # Share of a sole's length that a tread must bear.

_LOOKS = 3  # At where a sole will be later in a ride, as the treads close up on the slope.
_SPEEDS = (0.15, 2.2)  # Leg lengths a second, in plan, at which people step on and off.
_SHORTEST = 1.5  # Leg lengths. Anything shorter is stepped over.
_SEEDS = (0.5, 0.3, 0.7, 0.15)  # Shares of the known time at which a tread is looked for.
_ASIDE = np.arange(-30, 31) / 20  # Leg lengths at which the width is probed.


@dataclass(frozen=True, eq=False)
class Conveyor:
    """Its treads' middles follow `line` (n, 3), `RATE` points a second, from edge to edge.

    They are the `members` of the scene, and are `width` across.
    """

    line: Floats
    members: tuple[Surface, ...]
    width: float

    @property
    def seconds(self) -> float:
        return len(self.line) / RATE

    def place(self, along: Floats, aside: float) -> tuple[Floats, Floats]:
        """Points and headings so far along it in plan, and to its right. It goes on straight."""
        distances = arc_length(self.line)
        ways = unit(interpolate(along, distances, np.gradient(self.line, axis=0)) * [1, 1, 0])
        beyond = (along - along.clip(0, distances[-1]))[:, None] * ways
        points = interpolate(along, distances, self.line) + beyond
        return points + aside * right_of(heading_of(ways)), heading_of(ways)

    def along(self, point: Floats) -> float:
        return float(arc_length(self.line)[length((self.line - point)[:, :2]).argmin()])


def find_conveyors(scene: Scene, bulk: Bulk) -> list[Conveyor]:
    found = list[Conveyor]()
    for surface in scene.movers:
        if any(surface in each.members for each in found):
            continue
        if (middle := floor_of(scene, surface, bulk, 0.2 * bulk.size)) is not None:
            seeds = (share * surface.times[-1] for share in _SEEDS)
            tried = (_traced(scene, surface, middle, seed, bulk.size) for seed in seeds)
            found += islice(filter(None, tried), 1)
    return found


def treads(
    ground: Ground, places: Floats, ways: Floats, sole: Sole, size: float, seconds: float
) -> Mask:
    """Whether a sole that points along `ways` would be on one moving tread at each place, and
    stay clear of the next treads' risers for so many `seconds`."""
    reach, ends = sole.half_length, np.array([-1, 0, 1])[:, None] * ways[:, None]
    points = places[:, None] + CORE * reach * ends
    heights, bearers = ground.tops(points, places[:, 2] + SILL * size)
    # A belt may slope, but it has no riser.
    fits = np.abs(np.diff(heights.clip(-1e9), 2)[:, 0]) < LEVEL * size
    fits &= (bearers > 0).all(1) & (bearers == bearers[:, :1]).all(1)
    points[..., 2] = heights
    points = points[:, 1:2] + (points - points[:, 1:2]) * (reach + LEVEL * size) / (CORE * reach)
    for number in np.unique(bearers[fits, 0]).tolist():
        own, surface = np.flatnonzero(fits & (bearers[:, 0] == number)), ground.bearers[number]
        assert surface
        times, at = np.tile(ground.times[own], _LOOKS), np.tile(points[own], (_LOOKS, 1, 1))
        later = times + np.repeat(np.linspace(0, seconds, _LOOKS + 1)[1:], len(own))
        at += surface.drift(at, times, later)
        tops, under = Ground(ground.scene, later).tops(at, at[:, 1, 2] + 2 * SILL * size)
        is_met = (tops > at[..., 2] + LEVEL * size) & (under > 0)
        fits[own] = ~is_met.reshape(_LOOKS, len(own), -1).any((0, 2))
    return fits


def _traced(
    scene: Scene, surface: Surface, middle: Floats, seed: float, size: float
) -> Conveyor | None:
    """The conveyor that a point of a mover is on at the time `seed`, if it is on one."""
    clock = np.arange(0, surface.times[-1], 1 / RATE)
    track = surface.flow.since(seed).track(surface.frozen(seed).put(middle), clock)
    speeds = length(np.gradient(track[:, :2], axis=0)) * RATE / size
    if not (is_steady := (speeds > _SPEEDS[0]) & (speeds < _SPEEDS[1]))[int(seed * RATE)]:
        return None
    ground = Ground(scene, clock)
    heights, bearers = (
        each[:, 0] for each in ground.tops(track[:, None], track[:, 2] + SILL * size)
    )
    rides = is_steady & (bearers > 0) & (np.abs(heights - track[:, 2]) < LEVEL * size)
    for first, stop in spells(rides).tolist():
        line, ends = track[first:stop], [first - 1, stop % len(clock)]
        is_whole = first and stop < len(clock) and arc_length(line)[-1] > _SHORTEST * size
        if not (is_whole and is_steady[ends].all()):
            continue
        conveyor = Conveyor(line, (), 0.0)
        floors = conveyor.place(np.array([-size / 4, arc_length(line)[-1] + size / 4]), 0)[0]
        rises = scene.still.height(floors, floors[:, 2] + SILL * size) - floors[:, 2]
        if (np.abs(rises) < SILL * size).all():
            return _measured(conveyor, ground[np.array([(first + stop) // 2])], size)
    return None


def _measured(conveyor: Conveyor, then: Ground, size: float) -> Conveyor:
    """With its members and its width, from a time at which a tread is at its middle."""
    middle, heading = conveyor.place(
        np.array([conveyor.along(conveyor.line[len(conveyor.line) // 2])]), 0
    )
    across = middle + size * _ASIDE[:, None] * right_of(heading)
    heights, bearers = then.tops(across[None], middle[:, 2] + SILL * size)
    is_tread = (bearers[0] > 0) & (np.abs(heights[0] - middle[:, 2]) < 2 * LEVEL * size)
    width = next((b - a for a, b in spells(is_tread) if a <= len(_ASIDE) // 2 < b), 0)
    # Every tread passes the middle within one lap, which takes about twice the ride.
    clock = np.arange(0, 3 * conveyor.seconds, 2 / RATE)
    passing = Ground(then.scene, clock).tops(
        np.tile(middle, (len(clock), 1, 1)), np.full(len(clock), middle[0, 2] + SILL * size)
    )[1]
    members = (then.bearers[number] for number in np.unique(passing).tolist())
    return Conveyor(conveyor.line, tuple(filter(None, members)), width * size * np.diff(_ASIDE)[0])
