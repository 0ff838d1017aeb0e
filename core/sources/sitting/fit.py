"""How deep in a seat a body sits, how high, and how far it leans back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...kinematics.foot import FootTrack
from ...motion.clip import Clip
from ...motion.rotations import length
from ...planning.seats.furniture import RAISED
from ...planning.seats.posture import bowed, posed
from ...planning.seats.seat import Seat
from .feet import resting_feet

# In leg lengths.
SINK, FLESH, _GRAZE = 0.006, 0.012, 0.003  # Into the seat: at rest, at most, and for bone.
_DEPTHS = np.linspace(0.07, 0.49, 22)
# From the ankles back to the hips: up to the first needs no shuffle, and the second is the most.
EASY_RISE, _FURTHEST = 0.36, 0.54
_ALWAYS_DEEP, _BEHIND = 0.14, 0.22  # A depth that is never too much; room for the rump, at best.
_NEAR_BACK = 0.21
_LOUNGING = 1.1  # A seat that is this much deeper than it is high is an armchair or a sofa.
_RECLINES, _USUAL_RECLINE = np.radians([-4.0, 1, 5, 9, 14, 20, 26, 32]), np.radians(2)
_UPRIGHT = 4  # Only this many are tried with the feet off the floor.


@dataclass(frozen=True)
class Fit:
    """The pelvis at `hips` in the seat's frame, and the trunk's `recline`."""

    hips: Floats
    recline: float


def fit_body(seat: Seat, base: Clip, feet: Sequence[FootTrack], own: bool) -> Fit:
    """Try every depth and recline on one frame. The artist's `own` pose is only moved."""
    body, size = seat.body, seat.body.size
    reclines = np.zeros(1) if own else _RECLINES[: _UPRIGHT if seat.furniture.high else None]
    depth, recline = (grid.ravel() for grid in np.meshgrid(_DEPTHS, reclines))
    if seat.depth is not None:
        depth = depth * np.clip(seat.depth / size, _DEPTHS[0], _DEPTHS[-1]) / _DEPTHS[-1]
    still = np.zeros(len(depth))
    trunk = bowed(body, base[still.astype(int)], still, recline, still + (not own))
    hips = size * np.column_stack([still, -depth, still + 0.1])
    for _ in range(4):
        placed = resting_feet(seat, trunk, hips, still) if seat.furniture.high else feet
        clip = posed(body, trunk, hips, placed)
        points = body.skin.pose(clip)
        up, ahead = (way / size for way in seat.furniture.depths(points))
        over = np.where(up + points[..., 2] / size < RAISED, up, -1.0)
        rump = over[:, body.rump].max(1) - SINK
        thighs = np.minimum(over, ahead)[:, body.thighs].max(1, initial=-1.0) - FLESH
        lift = np.clip(np.maximum(rump, thighs), -0.1, 0.1)
        hips[:, 2] += size * lift

    squashed = (np.minimum(up - lift[:, None], ahead) - give(seat)).max(1).clip(0)
    spans = [
        length(clip.positions[:, leg.thigh] - foot.ankle) / size
        for leg, foot in zip(body.character.legs, placed, strict=True)
    ]
    cost = 30 * squashed + 10 * (lift - rump) + 30 * (np.max(spans, 0) - 0.97).clip(0)
    cost += 3 * (depth - _deepest(seat, feet)).clip(0) - depth
    cost += 5 * (_ALWAYS_DEEP - depth).clip(0)
    if not seat.furniture.high and seat.depth is None:
        # Only a backrest is worth shuffling back for.
        easy = max(EASY_RISE - feet[0].ankle[0, 1] / size, _ALWAYS_DEEP)
        cost += 1.1 * (depth - easy).clip(0)
    cost += 3.5 * np.clip(-ahead[:, body.back].max(1, initial=-1.0), 0, _NEAR_BACK)
    # Nobody slumps to reach an upright back. They lounge only where the seat is deep enough to.
    is_deep = seat.furniture.length > _LOUNGING * -seat.furniture.floor
    best = (cost + (0.5 if is_deep else 3.0) * np.abs(recline - _USUAL_RECLINE)).argmin()
    return Fit(hips[best], float(recline[best]))


def give(seat: Seat) -> Floats:
    """How far each point of the skin may press into the furniture, in leg lengths."""
    body = seat.body
    allowed = np.full(len(body.skin.coordinates), _GRAZE)
    allowed[body.rump] = allowed[body.thighs] = FLESH
    # Shins pass under a stool, which a relief takes to be solid.
    allowed[body.shins] = _GRAZE if seat.furniture.rung is None else np.inf
    return allowed


def _deepest(seat: Seat, feet: Sequence[FootTrack]) -> float:
    if seat.depth is not None:
        return np.inf
    length, ankles = seat.furniture.length / seat.body.size, feet[0].ankle[0, 1] / seat.body.size
    rising = np.inf if seat.furniture.high else max(_FURTHEST - ankles, _ALWAYS_DEEP)
    return min(max(0.55 * length, length - _BEHIND), rising)
