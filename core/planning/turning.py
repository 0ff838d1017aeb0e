"""Turn on the spot, or shuffle to a mark, with real steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet, sound_places
from ..gait.stride import OUTWARD, Footing
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import about_z, forward_of, length, right_of, wrapped
from ..terrain.terrain import Terrain
from .stepper import Stepper

_OPENING = np.radians(88)  # By which a foot may turn out past the other: 44 degrees at each hip.
_CLOSING = np.radians(44)  # By which it may turn in: hips turn inward half as far.
_WALKS_OFF = 0.6  # Share of either that a step still makes when it also sets off.
_SHUFFLE = 0.3  # Leg lengths that one small step moves the body.
_PIVOT = 0.7  # Half lengths of the sole from its middle to the heel, or to the ball.
APART = 2.8  # Half widths between the middles of two soles, so that the shins pass too.
_WIDEST = 0.42  # Leg lengths between two soles' middles, from which a turn is a straddle.
# Where else a foot may go, in leg lengths.
_TRIES = np.stack(np.meshgrid(*2 * [np.arange(-3, 4) / 15], 0.0), -1).reshape(-1, 3)
_TANGLED = 8.0  # How much more a leg length of treading or straddling counts than one of moving.
_EXTRA_STEP = 0.05  # In squared leg lengths of moving.
_PLACING = 0.85  # The cadence of steps onto a mark, beside that of a turn to set off.
_RELUCTANCE = 400.0  # The cost, by squared leg length, of setting a foot on a low table.


def stand_at(
    stepper: Stepper,
    terrain: Terrain,
    centre: Floats,
    facing: float,
    footing: Footing | None = None,
) -> list[Foothold]:
    """The left foot and the right, standing round a point."""
    footing = footing or stepper.stance
    return [_beside(stepper, terrain, footing, side, centre, facing) for side in (LEFT, RIGHT)]


def turn_to_leave(
    stepper: Stepper, terrain: Terrain, last: Foothold, facing: float
) -> list[Foothold]:
    """Steps after `last` that turn the body on the spot, until it can set off facing so."""
    angle = float(wrapped(facing - last.facing))
    turns: list[float] = []
    while sum(turns) + _WALKS_OFF * (more := _most_turn(last, len(turns), angle)) < abs(angle):
        turns.append(more)
    if not turns:
        return []
    shares = np.cumsum(turns) / max(sum(turns) + _WALKS_OFF * more, 1e-9)
    facings = last.facing + angle * shares
    centres = _pivoting(stepper, last, facings)
    return _rested(stepper, terrain, last, _untangled(stepper, last, centres, facings)[1], facings)


def step_onto(
    stepper: Stepper, terrain: Terrain, last: Foothold, stance: Sequence[Foothold]
) -> list[Foothold]:
    """Steps after `last` that end with both feet on `stance`, left and right."""
    centre = (stance[LEFT].position + stance[RIGHT].position) / 2
    angle = float(wrapped(stance[LEFT].facing - last.facing))
    away = length(centre - stepper.body_over(last)) / (_SHUFFLE * stepper.size)
    turns: list[float] = []
    while sum(turns) < abs(angle) or len(turns) <= away:
        turns.append(_most_turn(last, len(turns), angle))
    plans = []
    # With one step more, the other foot arrives first, and that may keep the legs from crossing.
    for each in (turns, [*turns, _most_turn(last, len(turns), angle)]):
        facings = last.facing + angle * np.cumsum(each) / sum(each)
        centres = _pivoting(stepper, last, facings)
        centres += np.outer(np.arange(1, len(each) + 1) / len(each), centre - centres[-1])
        first = stance[(last.side + len(each)) % 2]
        cost, centres = _untangled(stepper, last, centres, facings, first)
        plans.append((cost + _EXTRA_STEP * len(each), centres[:-1], facings[:-1], first))
    _, centres, facings, first = min(plans, key=lambda plan: plan[0])
    steps = [*_rested(stepper, terrain, last, centres, facings), first, stance[1 - first.side]]
    return [replace(step, tempo=step.tempo * _PLACING) for step in steps]


def _most_turn(last: Foothold, taken: int, angle: float) -> float:
    """Of the step that follows so many after `last`. The inner foot opens, and the outer closes."""
    is_inner = (last.side + taken + 1) % 2 == (LEFT if angle > 0 else RIGHT)
    return _OPENING if is_inner else _CLOSING


def _pivoting(stepper: Stepper, last: Foothold, facings: Floats) -> Floats:
    """Where the body is after each step, as feet open about their heels and close about toes."""
    angle = facings[-1] - last.facing
    opens = [_most_turn(last, taken, angle) == _OPENING for taken in range(len(facings))]
    pivots = np.where(opens, -_PIVOT, _PIVOT) * stepper.soles[LEFT].half_length
    moves = pivots[:, None] * np.diff(forward_of(np.append(last.facing, facings)), axis=0)
    return stepper.body_over(last) - np.cumsum(moves, 0)


def _untangled(
    stepper: Stepper, last: Foothold, centres: Floats, facings: Floats, end: Foothold | None = None
) -> tuple[float, Floats]:
    """The cost of the steps, and the nearest `centres` at which no foot treads on the other.

    None crosses the other or straddles, either. The last step may have to be onto `end`.
    """
    sole, size = stepper.soles[LEFT], stepper.size
    along = np.linspace(-_PIVOT, _PIVOT, 3)[:, None] * sole.half_length
    before, facing = last.position + along[None] * forward_of(last.heading), last.facing
    costs, moves = np.zeros(1), np.zeros((1, 0, 3))
    for taken, (centre, turned) in enumerate(zip(centres, facings, strict=True), 1):
        side, tries = (last.side + taken) % 2, _TRIES * size
        place = centre + about_z(turned) @ stepper.stance.offsets[side]
        if end and taken == len(centres):
            place, tries = end.position, 0 * tries[:1]
        feet = place + tries[:, None] + along * forward_of(turned + stepper.stance.toe_out[side])
        gaps = length((feet[:, None, :, None] - before[:, None])[..., :2]).min((2, 3))
        apart = (feet[:, None, 1] - before[:, 1]) * [1, 1, 0]
        aside = OUTWARD[side] * apart @ right_of((facing + turned) / 2)
        least = APART * sole.half_width
        faults = (least - np.minimum(gaps, aside)).clip(0) + (length(apart) - _WIDEST * size).clip(
            0
        )
        totals = costs + (_TANGLED * faults / size) ** 2 + (length(tries)[:, None] / size) ** 2
        moves = np.concatenate([moves[totals.argmin(1)], tries[:, None]], 1)
        costs, before, facing = totals.min(1), feet, turned
    return float(costs.min()), centres + moves[costs.argmin()]


def _rested(
    stepper: Stepper, terrain: Terrain, last: Foothold, centres: Floats, facings: Floats
) -> list[Foothold]:
    return [
        _beside(stepper, terrain, stepper.stance, (last.side + taken) % 2, *each)
        for taken, each in enumerate(zip(centres, facings, strict=True), 1)
    ]


def _beside(
    stepper: Stepper, terrain: Terrain, footing: Footing, side: int, centre: Floats, facing: float
) -> Foothold:
    sole, headings = stepper.soles[side], np.array([facing + footing.toe_out[side]])
    wanted = centre + about_z(facing) @ footing.offsets[side]
    places = sound_places(terrain, sole, wanted[None], headings, stepper.size, _RELUCTANCE)
    return replace(rest_feet(terrain, sole, side, places, headings, stepper.size)[0], facing=facing)
