"""The line to follow when the artist draws one, or gives none."""

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError
from ..gait.walk import Walk
from ..limits import check_route
from ..motion.rotations import forward_of, length
from ..motion.signals import arc_length
from ..request import Path
from ..terrain.terrain import Terrain
from .survey import SPACING, stations, survey

# In leg lengths.
SHORTEST_WALK = 0.5
_LEAST_WALK, _LOOK_AHEAD, _WALK_ON, _STOP_SHORT = 4.0, 80.0, 1.6, 0.7
_AT_THE_START = 2.0


def drawn_line(walk: Walk, path: Path) -> tuple[Floats, float]:
    """The path from the end that the character stands at, and the level to start from."""
    if arc_length(path.points)[-1] < SHORTEST_WALK * walk.size:
        raise SurefootError(
            f'"{path.name}" is shorter than one step, seen from above. Draw a longer path.'
        )
    check_route(path.name, path.points, walk.size)
    to_start, to_end = length(path.points[[0, -1]] - walk.origin)
    near = _AT_THE_START * walk.size
    line = path.points[::-1] if to_end < near < to_start else path.points
    # A path may be drawn high over a roof; a character that stands under its start knows better.
    beside = length((line[0] - walk.origin)[:2]) < near
    under = beside and line[0, 2] > walk.origin[2]
    return line, float(walk.origin[2] if under else line[0, 2])


def line_ahead(walk: Walk, terrain: Terrain) -> Floats:
    """Straight on, to a little past the last change of level or as far as the clip goes."""
    ends = walk.origin + np.outer([0, _LOOK_AHEAD * walk.size], forward_of(walk.heading))
    plan = stations(ends, SPACING * walk.size)
    found = survey(terrain.near(plan, walk.size), plan, walk.origin[2], walk.size)
    room = len(found.levels) - round(_STOP_SHORT / SPACING)
    changes = np.flatnonzero(np.abs(np.diff(found.levels)) > 0.03 * SPACING * walk.size)
    wanted = max(walk.distance / walk.size, _LEAST_WALK) / SPACING
    if len(changes):
        wanted = max(wanted, changes[-1] + _WALK_ON / SPACING)
    elif found.obstacle and len(found.levels) < wanted:
        raise SurefootError(found.obstacle)
    if found.obstacle and room < SHORTEST_WALK / SPACING:
        raise SurefootError(found.obstacle)
    return plan[: min(int(wanted), room) + 1]
