"""How well each of many places and headings would do as a seat. Lengths are in leg lengths."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Floats, Indices, Mask
from ...motion.rotations import forward_of, right_of
from ...terrain.height_field import HeightField

LOWEST, HIGHEST = 0.27, 1.12
"""A seat's height over the floor."""
EDGE_DROP = 0.11
"""A surface ends where it has fallen by this much."""

_STEP = 0.03
_ROWS = np.arange(-30, 56) * _STEP  # Ahead of the place.
_LANES = np.arange(-7, 8) * 0.06
_HIPS = np.abs(_LANES) < 0.2
_SPINE = np.abs(_LANES) < 0.13
_USUAL_HEIGHT = 0.53
_UNEVEN, _IN_THE_WAY, _BACKREST = 0.085, 0.14, 0.22  # Off the seat's own level.
_LEAST_SUPPORT = 0.6
_FOOT_ROWS, _FLAT_FLOOR = 8, 0.07
_ABYSS = 2.0
_FURTHEST_FEET = 0.5  # From the edge to the heels.
_STANDING_ROOM, _TURNING_ROOM = 0.45, 1.0  # Ahead of the heels.


class Fault(IntEnum):
    """Why a place is no seat. The later ones come nearer to being one."""

    NO_SURFACE = 0
    TOO_HIGH = 1
    TOO_LOW = 2
    NO_FLOOR = 3
    BLOCKED = 4
    NONE = 5


@dataclass(frozen=True)
class SeatScores:
    """For each place: its `fault` and `cost`, and whether it is `backed` by a backrest.

    The surface is at `level`, and ends `edge` ahead. The heels find the `floor` from `heels` ahead.
    `obstacle` (n, 3) is the highest point in the sitter's way. These are in metres.
    """

    fault: Indices
    cost: Floats
    backed: Mask
    level: Floats
    edge: Floats
    heels: Floats
    floor: Floats
    obstacle: Floats


def edges_ahead(
    relief: HeightField, places: Floats, headings: Floats, reach: float, size: float
) -> Floats:
    """How far the surface at each place (n, 2) runs on; inf if it is further than `reach`."""
    rows = np.arange(0, reach, _STEP)
    heights = relief.top(places[:, None] + size * rows[:, None] * forward_of(headings)[:, None, :2])
    fallen = heights < heights[:, :1] - EDGE_DROP * size
    return np.where(fallen.any(1), rows[fallen.argmax(1)] - _STEP / 2, np.inf)


def score_seats(
    own: HeightField, scene: HeightField, places: Floats, headings: Floats, size: float
) -> SeatScores:
    """`own` is the furniture alone. Each of `places` (n, 2) has an edge ahead of it."""
    ahead, right = (size * way(headings)[:, None, None, :2] for way in (forward_of, right_of))
    points = places[:, None, None] + _ROWS[:, None, None] * ahead + _LANES[:, None] * right
    level, each = own.top(places), np.arange(len(places))
    shape, whole = ((relief.top(points) - level[:, None, None]) / size for relief in (own, scene))

    ends = _ROWS[((shape < -EDGE_DROP) & (_ROWS[:, None] >= 0)).argmax(1)] - _STEP / 2
    edge = np.median(ends[:, _SPINE], axis=1)
    past = _ROWS - edge[:, None]
    on_seat = (past < 0) & (_ROWS > -0.1)
    support = _mean(np.abs(shape[..., _HIPS]) < _UNEVEN, on_seat)
    cramped = (shape[..., _HIPS].max(2) * (on_seat & (_ROWS > -0.05))).max(1) > _IN_THE_WAY
    back = (shape[:, _ROWS < 0][..., _SPINE].max(1) > _BACKREST).mean(1)

    heels, floor, found = _footing(whole[..., _HIPS], past)
    front = _ROWS - heels[:, None]
    tallest = whole[..., _HIPS].max(2)
    over_seat = np.where(on_seat & (_ROWS > -0.05), tallest - _IN_THE_WAY, -np.inf)
    over_floor = tallest - floor[:, None] - LOWEST
    standing = found[:, None] & (front >= 0) & (front < _STANDING_ROOM)
    between = (past > 2 * _STEP) & np.where(found[:, None], front < 0, past < _FURTHEST_FEET)
    between &= (tallest > _IN_THE_WAY) | (tallest > shape[..., _HIPS].max(2) + _UNEVEN)
    passable = np.where(found, EDGE_DROP / 2, LOWEST)[:, None]
    in_front = np.select([standing, between], [over_floor, tallest + passable], -np.inf)
    in_the_way = np.maximum(over_seat, in_front)
    row = in_the_way.argmax(1)
    lane = np.flatnonzero(_HIPS)[whole[each, row][:, _HIPS].argmax(1)]
    obstacle = np.column_stack([points[each, row, lane], level + size * whole[each, row, lane]])

    before = whole * ((past > 0) & (past < _FURTHEST_FEET))[..., None]
    shallow = (before.min((1, 2)) > -LOWEST) & (before[..., _HIPS].max((1, 2)) < _UNEVEN)
    faults = {
        Fault.NO_SURFACE: (support < _LEAST_SUPPORT) | cramped,
        Fault.TOO_LOW: ~found & shallow,
        Fault.BLOCKED: in_the_way.max(1) > 0,
        Fault.NO_FLOOR: ~found | (floor < -_ABYSS),
        Fault.TOO_HIGH: floor < -HIGHEST,
    }
    near = own.thickened.top(points[:, (_ROWS > -0.6) & (_ROWS < 0.3)])
    near = np.clip((near - level[:, None, None]) / size, -0.2, 0.45)
    cost = 12 * np.abs(near - near[..., ::-1]).mean((1, 2))
    cost += 30 * np.abs((near.clip(0) * np.sign(_LANES)).mean((1, 2)))
    cost += 4 * np.minimum(np.abs(ends - ends[:, ::-1])[:, _HIPS], 0.2).mean(1)
    cost += 2 * (1 - support) + 6 * _mean(np.minimum(np.abs(shape[..., _SPINE]), _UNEVEN), on_seat)
    cost += 3 * np.abs(floor + _USUAL_HEIGHT) + (heels - edge) + (1 - back)
    off_floor = np.abs(whole[..., _HIPS] - floor[:, None, None]) > _FLAT_FLOOR
    cost += 3 * _mean(off_floor, (front >= 0) & (front < _TURNING_ROOM))
    return SeatScores(
        fault=np.select(list(faults.values()), list(faults), Fault.NONE),
        cost=cost,
        backed=back > 0.7,
        level=level,
        edge=size * edge,
        heels=size * heels,
        floor=level + size * floor,
        obstacle=obstacle,
    )


def _footing(heights: Floats, past: Floats) -> tuple[Floats, Floats, Mask]:
    """The nearest level stretch that is low enough for the feet: its row, its height, if any."""
    highs, lows = (
        pick(sliding_window_view(pick(heights, 2), _FOOT_ROWS, axis=1), 2)
        for pick in (np.max, np.min)
    )
    past = past[:, : highs.shape[1]]
    fits = (past > 0) & (past < _FURTHEST_FEET) & (highs < -LOWEST) & (highs - lows < _FLAT_FLOOR)
    row = fits.argmax(1)
    return _ROWS[row], highs[np.arange(len(row)), row], fits.any(1)


def _mean(values: Floats | Mask, rows: Mask) -> Floats:
    """The mean of `values` (n, rows, lanes) over the chosen `rows` (n, rows)."""
    return (values.mean(2) * rows).sum(1) / np.maximum(rows.sum(1), 1)
