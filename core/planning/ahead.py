"""The line to follow when the artist draws one, or gives none."""

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError
from ..kinematics.joint_limits import max_step
from ..limits import check_route
from ..motion.rotations import forward_of, length
from ..motion.signals import arc_length, spells
from ..request import Path
from ..terrain.terrain import Terrain
from .stepper import Stepper
from .survey import SPACING, Survey, stations, survey

SHORTEST_WALK = 0.5  # Leg lengths: one short step.
_LEAST_WALK = 4.0  # Leg lengths, so that a cycle on the spot shows a few strides.
_LOOK_AHEAD = 80.0  # Leg lengths within which stairs are looked for.
_WALK_ON = 1.6  # Leg lengths past the last riser: a stride, to be seen on the level again.
_STOP_SHORT = 0.7  # Leg lengths before a wall: an arm's reach.
_AT_THE_START = 2.0  # Leg lengths from a path's end within which the character stands at it.
_SEAT_HIGH = 0.4  # Leg lengths. No riser is so high, and every seat is.
_FURNISHED = 3.2  # Leg lengths before a wall in which such a rise is furniture: a bed's length.
_EDGE = 8  # Stations over which a rounded edge rises.


def drawn_line(stepper: Stepper, path: Path, terrain: Terrain) -> tuple[Floats, float, list[str]]:
    """The path from the end that the character stands at, the level to start from, and notes."""
    if arc_length(path.points)[-1] < SHORTEST_WALK * stepper.size:
        raise SurefootError(
            f'"{path.name}" is shorter than one step, seen from above. Draw a longer path.'
        )
    check_route(path.name, arc_length(path.points)[-1], stepper.size)
    # Height counts for little: a path may be drawn flat, or high over a roof.
    to_start, to_end = length((path.points[[0, -1]] - stepper.origin) * np.array([1, 1, 0.25]))
    near, line, notes = _AT_THE_START * stepper.size, path.points, []
    if to_end < near and to_end + SHORTEST_WALK * stepper.size < to_start:
        line = line[::-1]
        notes.append(
            f'"{path.name}" is walked backward, from the end that the character stands at.'
        )
    away = float(length((line[0] - stepper.origin)[:2]))
    if away >= near:
        notes.append(
            f'The walk begins at the start of "{path.name}", {away:.1f} m from the character.'
        )
    floors = terrain.near(line[:1], stepper.size).surfaces(line[:1, :2])[1]
    guesses = [stepper.origin[2]] * (away < near) + [line[0, 2], floors.max(initial=-np.inf)]
    grounded = (level for level in guesses if (floors <= level + max_step(stepper.size)).any())
    return line, float(next(grounded, guesses[0])), notes


def line_ahead(stepper: Stepper, terrain: Terrain) -> Floats:
    """Straight on, to a little past the last change of level or as far as the clip goes."""
    way = stepper.heading + stepper.walk.bearing
    ends = stepper.origin + np.outer([0, _LOOK_AHEAD * stepper.size], forward_of(way))
    plan = stations(ends, SPACING * stepper.size)
    found = survey(
        terrain.near(plan, stepper.size), plan, stepper.origin[2], stepper.size, stepper.bulk
    )
    levels = _before_furniture(found, stepper.size)
    changes = np.flatnonzero(np.abs(np.diff(levels)) > 0.03 * SPACING * stepper.size)
    wanted = max(stepper.distance / stepper.size, _LEAST_WALK) / SPACING
    room = len(levels) - round(_STOP_SHORT / SPACING)
    if len(changes):
        wanted = max(wanted, changes[-1] + _WALK_ON / SPACING)
    blocked = len(found.levels) < wanted and not len(changes)
    if found.obstacle and (blocked or room < SHORTEST_WALK / SPACING):
        raise found.obstacle.refusal("Give a path or a goal, turn the character")
    return plan[: min(int(wanted), room) + 1]


def _before_furniture(found: Survey, size: float) -> Floats:
    """The levels short of what rises seat high just before a wall or a backrest: no way up."""
    levels = found.levels
    rises = spells(levels[_EDGE:] - levels[:-_EDGE] > _SEAT_HIGH * size)[:, 0]
    if found.obstacle is None or not len(rises):
        return levels
    last = rises[rises > len(levels) - _FURNISHED / SPACING]
    backrest = len(last) > 1 and len(levels) - last[-1] < _STOP_SHORT / SPACING
    return levels[: last[0]] if len(last) and (found.obstacle.wall or backrest) else levels
