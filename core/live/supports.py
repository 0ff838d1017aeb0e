"""The bake's support sequence, made ready for either foot, and the waist's track along it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold, stair_incline
from ..contacts.footholds import rest_feet, score_footholds
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import about_z, forward_of, length, right_of, rotate
from ..motion.signals import interpolate, smooth
from ..terrain.terrain import Terrain
from .walker import Walker

_FINE = 32  # Rows of the waist's track for each step.
_ROUNDING = 0.3  # Steps over which the track rounds off each change in the supports.
_STOOP_UP = 0.18  # Share of a riser that the waist goes lower, so that the lower leg reaches.
_STOOP_DOWN = 0.12  # The same on the way down, where the toes reach for the tread.
_SHIFTS = np.linspace(-0.2, 0.2, 33)  # Leg lengths ahead, at which a twin foothold is tried.
_SAME_LEVEL = 0.05  # Leg lengths from its twin's height that cost as much as ten shifts.


class Track(NamedTuple):
    """The route under the waist. The waist goes `stoop` lower there, and steps are `step` long."""

    x: float
    y: float
    z: float
    stoop: float
    heading: float
    incline: float
    step: float


@dataclass(frozen=True)
class Supports:
    """For each station of the route, a foothold for either foot: `holds[side][station]`.

    `inclines[k]` is the stairs' between stations k - 1 and k. Each row of `track` is a `Track`.
    """

    holds: tuple[list[Foothold], list[Foothold]]
    inclines: list[float]
    track: Floats

    @property
    def last(self) -> int:
        return len(self.holds[LEFT]) - 1

    def at(self, station: float) -> Track:
        return Track(*row_at(self.track, station / self.last).tolist())


def row_at(table: Floats, share: float) -> Floats:
    """Interpolate a table's rows: 0 is the first, and 1 the last."""
    place = min(max(share, 0.0), 1.0) * (len(table) - 1)
    row = min(int(place), len(table) - 2)
    return table[row] + (place - row) * (table[row + 1] - table[row])


def lay_supports(walker: Walker, footholds: Sequence[Foothold], terrain: Terrain) -> Supports:
    """Which foot comes first is the walker's choice, so each planned foothold gets a twin."""
    # A closing step is taken anyway, onto the last foothold's twin.
    planned = list(footholds[:-1] if footholds[-1].pause and len(footholds) > 2 else footholds)
    headings = np.unwrap([hold.heading - walker.habit(hold.side)[2] for hold in planned])
    apart = walker.lane(RIGHT) - walker.lane(LEFT)
    inward = np.array([1 if hold.side == LEFT else -1 for hold in planned])[:, None]
    across = inward * apart * right_of(headings)
    places = np.array([hold.position for hold in planned])

    left, right = (
        _for_side(walker, side, planned, places + across, headings, terrain)
        for side in (LEFT, RIGHT)
    )
    inclines = [stair_incline(a, b) for a, b in pairwise(planned)]
    track = _track(places + across / 2, headings, walker.size)
    return Supports((left, right), [0.0, *inclines, 0.0], track)


def _for_side(
    walker: Walker,
    side: int,
    planned: list[Foothold],
    beside: Floats,
    headings: Floats,
    terrain: Terrain,
) -> list[Foothold]:
    sole, size = walker.soles[side], walker.size
    trials = beside[:, None] + size * _SHIFTS[:, None] * forward_of(headings)[:, None]
    headings = headings + walker.habit(side)[2]
    turned = np.repeat(headings, len(_SHIFTS))
    scores = score_footholds(terrain, sole, trials.reshape(-1, 3), turned, size)
    off_level = (scores.height.reshape(len(planned), -1) - beside[:, 2:]) / (_SAME_LEVEL * size)
    cost = scores.cost.reshape(off_level.shape) + (_SHIFTS / _SHIFTS[-1]) ** 2 + 10 * off_level**2
    best = trials[np.arange(len(planned)), cost.argmin(1)]
    # Where there is room for one foot only, both use the same place.
    crowded = ~np.isfinite(cost.min(1))
    best[crowded] = np.array([hold.position for hold in planned])[crowded]
    twins = rest_feet(terrain, sole, side, best, headings, size)
    return [
        hold if hold.side == side else replace(twin, hurdle=hold.hurdle)
        for hold, twin in zip(planned, twins, strict=True)
    ]


def _track(centres: Floats, headings: Floats, size: float) -> Floats:
    stations = np.arange(len(centres))
    fine = np.arange(_FINE * stations[-1] + 1) / _FINE
    steps = rotate(about_z(-headings[1:]), np.diff(centres, axis=0))
    rise, run = steps[:, 2], length(steps[:, :2])
    stoop = np.maximum(_STOOP_UP * rise, -_STOOP_DOWN * rise)
    by_step = np.column_stack([stoop, np.arctan2(rise, np.maximum(run, 0.2 * size)), run])
    by_step = interpolate(fine, stations[1:] - 0.5, by_step)
    by_station = interpolate(fine, stations, np.column_stack([centres, headings]))
    columns = [by_station[:, :3], by_step[:, 0], by_station[:, 3], by_step[:, 1:]]
    return smooth(np.column_stack(columns), _ROUNDING * _FINE)
