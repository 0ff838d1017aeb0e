"""Turn on the spot, or shuffle to a mark, with real steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet, sound_places
from ..gait.stride import Footing
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import about_z, forward_of, length, wrapped
from ..terrain.terrain import Terrain
from .stepper import Stepper

_OPENING = np.radians(88)  # By which a foot may turn out past the other: 44 degrees at each hip.
_CLOSING = np.radians(44)  # By which it may turn in: hips turn inward half as far.
_WALKS_OFF = 0.6  # Share of either that a step still makes when it also sets off.
_SHUFFLE = 0.3  # Leg lengths that one small step moves the body.
_PIVOT = 0.7  # Half lengths of the sole from its middle to the heel, or to the ball.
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
    return _steps(stepper, terrain, last, stepper.body_over(last), angle * shares)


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
    steps = _steps(stepper, terrain, last, centre, angle * np.cumsum(turns) / sum(turns))
    return [*steps[:-1], stance[steps[-1].side], stance[1 - steps[-1].side]]


def _most_turn(last: Foothold, taken: int, angle: float) -> float:
    """Of the step that follows so many after `last`. The inner foot opens, and the outer closes."""
    is_inner = (last.side + taken + 1) % 2 == (LEFT if angle > 0 else RIGHT)
    return _OPENING if is_inner else _CLOSING


def _steps(
    stepper: Stepper, terrain: Terrain, last: Foothold, centre: Floats, turns: Floats
) -> list[Foothold]:
    """A step for each of `turns` from the way that `last` faces. The last stands round `centre`."""
    facings = last.facing + np.append(0, turns)
    # Feet open about their heels and close about their balls, or they would tread on each other.
    opens = [_most_turn(last, taken, turns[-1]) == _OPENING for taken in range(len(turns))]
    pivots = np.where(opens, -_PIVOT, _PIVOT) * stepper.soles[LEFT].half_length
    centres = stepper.body_over(last) - np.cumsum(
        pivots[:, None] * np.diff(forward_of(facings), axis=0), 0
    )
    # The turn comes first and the travel after, as when one turns and then backs up to a chair.
    travel = (np.arange(1, len(turns) + 1) / len(turns)) ** 1.5
    centres += np.outer(travel, centre - centres[-1]) * (len(turns) > 1 or not turns.any())
    return [
        _beside(stepper, terrain, stepper.stance, (last.side + taken) % 2, *each)
        for taken, each in enumerate(zip(centres, facings[1:], strict=True), 1)
    ]


def _beside(
    stepper: Stepper, terrain: Terrain, footing: Footing, side: int, centre: Floats, facing: float
) -> Foothold:
    sole, headings = stepper.soles[side], np.array([facing + footing.toe_out[side]])
    wanted = centre + about_z(facing) @ footing.offsets[side]
    places = sound_places(terrain, sole, wanted[None], headings, stepper.size, _RELUCTANCE)
    return replace(rest_feet(terrain, sole, side, places, headings, stepper.size)[0], facing=facing)
