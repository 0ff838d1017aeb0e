"""A line over the ground, with the level that a walker is on and how it fits, at each point."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..kinematics.stoop import DEPTHS
from ..motion.rotations import heading_of, right_of, unit
from ..motion.signals import ease, smooth, spells
from ..recall import recalled
from ..terrain.terrain import Terrain
from .bulk import TURNS, Bulk
from .room import EVERY, Room, measure_room, sidestep
from .survey import SPACING, Obstacle, stations, survey

_CORNER = 0.2  # Leg lengths over which a corner is rounded.
_RUNNERS_CORNER = 0.6  # The same in a run, where there is room.
_OVERRUN = 0.8  # Leg lengths: half of a long step.
_CENTRINGS = 3  # Passes at most that bring a line to the middle of a narrow gap.
_CENTRED = 0.003  # Leg lengths from there that are not worth another.
_GRAZING = 0.05  # Leg lengths from a wall, within which a line may be in it.
_BESIDE = np.array([-0.1, 0.1])  # Leg lengths to its right.
_READY = 0.42  # Leg lengths before and after a tight place at which the body is in its posture.
_TURNING = 0.6  # Leg lengths over which it gets there: about two short steps.
_SIDLES_FROM = np.radians(
    50
)  # The back twists no further from the hips, and the hips from the feet.
_FEET_TURN = 0.3  # Share of a lesser turn that the feet and the hips make.

Wish = Callable[[Floats, Floats], Floats]
"""How far to the right one would rather be of some points, with their headings; else NaN."""


@dataclass(frozen=True)
class Route:
    """Stations `spacing` apart: `points` (n, 3) on the ground, and `headings` (n,).

    The walk runs from station `start` to `end`. A little more lies beyond each, where there is
    ground, for the foot that trails or leads. To fit, the body may `stoop`, from 0 to 1, and `turn`
    to the left, and its shoulders may `twist` further.
    """

    points: Floats
    headings: Floats
    spacing: float
    start: int
    end: int
    stoop: Floats
    turn: Floats
    twist: Floats


@recalled
def lay_route(
    terrain: Terrain,
    line: Floats,
    level: float,
    bulk: Bulk,
    runs: bool = False,
    wish: Wish | None = None,
) -> Route:
    """Follow `line` (n, 2 or 3) in plan, from ground no more than a step above `level`."""
    tries = list(_centrings(terrain, line, level, bulk, runs, wish))
    if not (clear := [each for each in tries if not isinstance(each, Obstacle)]):
        raise cast(Obstacle, tries[-1]).refusal()
    points, room = clear[-1]
    before = _overrun(terrain, points[1], points[0], bulk)
    after = _overrun(terrain, points[-2], points[-1], bulk)
    whole = np.concatenate([before[::-1], points, after])
    headings = np.unwrap(heading_of(np.gradient(whole, axis=0)))
    start, end = len(before), len(before) + len(points) - 1
    return Route(
        whole, headings, SPACING * bulk.size, start, end, *_posture(room, len(whole), start)
    )


def obstacle_on(terrain: Terrain, line: Floats, level: float, bulk: Bulk) -> Obstacle | None:
    """What `lay_route` would refuse the line for, if anything."""
    obstacle = None
    for found in _centrings(terrain, line, level, bulk, False, None):
        if not isinstance(found, Obstacle):
            return None
        obstacle = found
    return obstacle


def _centrings(
    terrain: Terrain, line: Floats, level: float, bulk: Bulk, runs: bool, wish: Wish | None
) -> Iterator[tuple[Floats, Room | None] | Obstacle]:
    """The stations on the ground with their room, each time nearer to the middle of any gap."""
    size, spacing = bulk.size, SPACING * bulk.size
    for corner in (_RUNNERS_CORNER, _CORNER, _CORNER / 4)[not runs :]:
        plan = stations(smooth(stations(line, spacing), corner / SPACING), spacing)
        if not (found := survey(terrain, plan, level, size, bulk)).obstacle:
            break
    if found.obstacle:
        yield found.obstacle
        return
    for passes in range(_CENTRINGS + 1):
        points = np.column_stack([plan, found.levels])
        headings = heading_of(np.gradient(points, axis=0))
        looks = points[::EVERY], headings[::EVERY]
        room = measure_room(terrain, *looks, bulk)
        if not (room and room.obstacle):
            yield points, room
        if passes == _CENTRINGS or (passes and not (room and room.turn.any())):
            break
        shift = sidestep(terrain, points, looks[1], room, size, wish(*looks) if wish else None)
        if np.abs(shift).max() <= (0 if room and room.obstacle else _CENTRED * size):
            break
        shift = smooth(np.interp(np.arange(len(points)) / EVERY, range(len(shift)), shift), EVERY)
        plan = stations(np.add(points, shift[:, None] * right_of(headings)), spacing)
        if (found := survey(terrain, plan, level, size, bulk)).obstacle:
            break
    if room and room.obstacle:
        yield _at_its_widest(terrain, *looks, bulk, room)


def _at_its_widest(
    terrain: Terrain, looks: Floats, headings: Floats, bulk: Bulk, room: Room
) -> Obstacle:
    """A line that grazes a jamb has that on both sides, so the gap is measured beside it too."""
    rooms = [room]
    for aside in _BESIDE * bulk.size if room.gaps.min() < _GRAZING * bulk.size else ():
        beside = measure_room(terrain, looks + aside * right_of(headings), headings, bulk)
        rooms += [beside] if beside and beside.obstacle else []
    widest = max(rooms, key=lambda each: each.gaps.sum(1).min()).obstacle
    assert widest
    return widest


def _posture(room: Room | None, count: int, start: int) -> Floats:
    """The stoop, the turn and the twist on each station, each taken up in good time."""
    stoop, turn, twist = tracks = np.zeros((3, count))
    if room is None or not (room.stoop.any() or room.turn.any()):
        return tracks
    stations = np.arange(count)
    look = np.clip((stations - start + EVERY // 2) // EVERY, 0, len(room.turn) - 1)
    ready, turning = round(_READY / SPACING), round(_TURNING / SPACING)
    stoop[:] = smooth(maximum_filter1d(DEPTHS[room.stoop[look]], 2 * turning), turning / 2)
    needed = TURNS[room.turn[look]]
    for first, stop in spells(maximum_filter1d(needed > 0, 2 * (ready + turning))):
        tight = first + np.flatnonzero(needed[first:stop])
        most = needed[tight].max()
        share = ease(
            1 + np.minimum(stations - tight[0] + ready, tight[-1] + ready - stations) / turning
        )
        feet = most if most > _SIDLES_FROM else _FEET_TURN * most
        turn += share * feet
        twist += share * (most - feet)
    return tracks


def _overrun(terrain: Terrain, inner: Floats, end: Floats, bulk: Bulk) -> Floats:
    steps = np.arange(round(_OVERRUN / SPACING))[:, None] * SPACING * bulk.size
    plan = end[:2] + steps * unit((end - inner)[:2])
    levels = survey(terrain, plan, end[2], bulk.size, bulk).levels
    return np.column_stack([plan[: len(levels)], levels])[1:]
