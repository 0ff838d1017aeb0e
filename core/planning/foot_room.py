"""Move footholds off what a probe from above cannot see: a wall, or the leg of a chair."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet, score_footholds
from ..kinematics.sole import Sole
from ..motion.rotations import about_z, length
from ..terrain.terrain import Terrain
from ..terrain.walls import wall_points
from .stepper import Stepper

_UNDERFOOT = 0.12  # Leg lengths over the footholds round it, up to which a thing is ground.
_SHOE = 0.16  # Leg lengths high, with its heel raised.
_KNEE = 0.6  # Leg lengths high.
_CALF = 0.085  # Leg lengths round the ankle's plumb line that the shin needs.
_BERTH = 0.02  # Leg lengths between a shoe and a wall.
_SPACING = 0.025  # Leg lengths between points on a wall.
_PRESSING = 30.0  # The cost of standing within that berth, beside that of moving as far.
_LEVER = 0.2  # Leg lengths of a move that cost as much as a turn of one radian.
# To the right and ahead, in leg lengths, and to the left in radians.
_MOVES = np.stack(
    np.meshgrid(*[np.linspace(-0.18, 0.18, 19)] * 2, np.radians([0, -12, 12, -25, 25])), -1
).reshape(-1, 3)


def off_walls(
    stepper: Stepper, terrain: Terrain, footholds: list[Foothold], fixed: Collection[int] = ()
) -> list[Foothold]:
    """The artist's pins stay, and so do those whose indices are `fixed`."""
    size, places = stepper.size, np.array([hold.position for hold in footholds])
    levels = np.pad(places[:, 2] + [hold.hurdle for hold in footholds], 3, "edge")
    ground = np.lib.stride_tricks.sliding_window_view(levels, 7).max(1) + _UNDERFOOT * size
    reach = stepper.soles[0].half_length + _BERTH * size
    low, high = places - reach, places + np.array([reach, reach, _KNEE * size])
    low[:, 2], high[:, 2] = ground, np.maximum(high[:, 2], ground)
    if not len(terrain.boxed(low, high)):
        return footholds
    footholds, further = list(footholds), np.array([1, 1, 0]) * _MOVES.max() * size
    near = terrain.part(terrain.boxed(low - further, high + further))
    for index, hold in enumerate(footholds):
        box = low[[index]], high[[index]]
        if hold.pin or index in fixed or not len(near.boxed(*box)):
            continue
        tall = near.part(near.boxed(box[0] - further, box[1] + further))
        bottom = np.append(low[index, :2], hold.position[2] + _SPACING * size)
        walls = wall_points(tall, bottom - further, high[index] + further, _SPACING * size)
        others = [footholds[at] for at in (index - 1, index + 1) if at in range(len(footholds))]
        footholds[index] = _moved(stepper, terrain, hold, walls, others)
    return footholds


def _moved(
    stepper: Stepper, terrain: Terrain, hold: Foothold, walls: Floats, others: list[Foothold]
) -> Foothold:
    size, sole = stepper.size, stepper.soles[hold.side]
    if not _pressing(sole, hold.position[None], np.array([hold.heading]), walls, size).any():
        return hold
    places = hold.position + size * (_MOVES * [1, 1, 0]) @ about_z(hold.heading).T
    headings = hold.heading + _MOVES[:, 2]
    feet = [o.position + stepper.soles[o.side].outline[::4] @ about_z(o.heading).T for o in others]
    pressing = _pressing(sole, places, headings, np.vstack([walls, *feet]), size)
    cost = length(_MOVES * [1, 1, _LEVER]) + _PRESSING * pressing
    best = np.argsort(cost)[:60]
    # It stays on its own tread, and as soundly.
    tried = np.vstack([hold.position, places[best]]), np.append(hold.heading, headings[best])
    scores = score_footholds(terrain, sole, *tried, size)
    worse = (scores.cost[1:] - np.nan_to_num(scores.cost[0])).clip(0) * _BERTH
    worse += _PRESSING * np.abs(scores.height[1:] - hold.position[2]) / size
    if not np.isfinite(worse).any():
        return hold
    at = best[[np.argmin(cost[best] + worse)]]
    rested = rest_feet(terrain, sole, hold.side, places[at], headings[at], size)[0]
    names = "position", "heading", "normal", "support", "edge"
    return replace(hold, **{name: getattr(rested, name) for name in names})


def _pressing(sole: Sole, places: Floats, headings: Floats, walls: Floats, size: float) -> Floats:
    """Leg lengths by which a shoe at each place, or its shin, is too near to some points."""
    seen = (walls - places[:, None]) @ about_z(headings)
    outside = np.abs(seen[..., :2]) - [sole.half_width, sole.half_length]
    shoe = _BERTH * size - length(outside.clip(0)) - outside.max(-1).clip(None, 0)
    shin = _CALF * size - length(seen[..., :2] - sole.ankle[:2])
    return np.where(seen[..., 2] < _SHOE * size, shoe, shin).max(1, initial=0) / size
