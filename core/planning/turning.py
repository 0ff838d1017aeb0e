"""Turn on the spot, or shuffle to a mark, with real steps."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import forward_of, length, right_of, wrapped
from ..terrain.terrain import Terrain
from .nearest import sound_places
from .stepper import Stepper

# How far a foot may turn past the other one: toes apart, and toes together.
_OPENING, _CLOSING = np.radians([62, 14])
_SHUFFLE = 0.3  # Leg lengths that one small step moves the body.
_RELUCTANCE = 400.0  # To set a foot on a low table while turning beside it.
_WALKS_OFF = np.radians(30)  # What is left of a turn is taken in the first stride.


def stand_at(walk: Stepper, terrain: Terrain, centre: Floats, heading: float) -> list[Foothold]:
    """The left foot and the right, standing round a point."""
    return [_beside(walk, terrain, side, centre, heading) for side in (LEFT, RIGHT)]


def body_over(walk: Stepper, foot: Foothold) -> tuple[Floats, float]:
    """Where and which way the body would stand, were the other foot brought beside this one."""
    heading = foot.heading - walk.habit(foot.side)[2]
    return foot.position - walk.lane(foot.side, True) * right_of(heading), heading


def turn_to_leave(
    walk: Stepper, terrain: Terrain, last: Foothold, heading: float
) -> list[Foothold]:
    """Steps after `last` that turn the body on the spot, until it can walk off along `heading`."""
    centre, facing = body_over(walk, last)
    angle = float(wrapped(np.array(heading - facing)))
    if abs(angle) < _WALKS_OFF:
        return []
    return _steps(walk, terrain, last, centre, facing + angle - np.sign(angle) * _WALKS_OFF / 2)


def step_onto(
    walk: Stepper, terrain: Terrain, last: Foothold, stance: Sequence[Foothold]
) -> list[Foothold]:
    """Steps after `last` that end with both feet on `stance`, left and right."""
    centre = (stance[LEFT].position + stance[RIGHT].position) / 2
    heading = np.unwrap([body_over(walk, foot)[1] for foot in (last, *stance)])[1:].mean()
    steps = _steps(walk, terrain, last, centre, heading)
    return [*steps[:-1], stance[steps[-1].side], stance[1 - steps[-1].side]]


def _steps(
    walk: Stepper, terrain: Terrain, last: Foothold, centre: Floats, heading: float
) -> list[Foothold]:
    """The fewest steps of which the last one stands at its place round `centre`."""
    start, facing = body_over(walk, last)
    angle = heading - facing
    inner = LEFT if angle > 0 else RIGHT
    sides: list[int] = []
    reach = [0.0]
    while reach[-1] < abs(angle) or len(sides) * _SHUFFLE * walk.size <= length(centre - start):
        sides.append((last.side + len(sides) + 1) % 2)
        reach.append(reach[-1] + (_OPENING if sides[-1] == inner else _CLOSING))
    headings = facing + angle * np.array(reach[1:]) / reach[-1]
    # The turn comes first and the travel after, as when one turns and then backs up to a chair.
    travel = (np.arange(1, len(sides) + 1) / len(sides))[:, None] ** 1.5
    # Turning about the heels keeps them from treading on each other.
    heel = 0.7 * walk.soles[LEFT].half_length
    first, final = start - heel * forward_of(facing), centre - heel * forward_of(heading)
    centres = first + travel * (final - first) + heel * forward_of(headings)
    return [_beside(walk, terrain, *each) for each in zip(sides, centres, headings, strict=True)]


def _beside(walk: Stepper, terrain: Terrain, side: int, centre: Floats, heading: float) -> Foothold:
    sole, headings = walk.soles[side], np.array([heading + walk.habit(side)[2]])
    wanted = centre + walk.lane(side, True) * right_of(heading)
    places = sound_places(terrain, sole, wanted[None], headings, walk.size, _RELUCTANCE)
    return rest_feet(terrain, sole, side, places, headings, walk.size)[0]
