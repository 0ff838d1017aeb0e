"""Take a drawn line round whatever stands on it and is too high to step over."""

from contextlib import suppress

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError
from ..kinematics.joint_limits import max_step
from ..recall import recalled
from ..request import Stop
from ..terrain.terrain import Terrain
from .bulk import Bulk
from .navigation import find_way
from .survey import SPACING, Survey, stations, survey

_SWERVE = 1.5  # Leg lengths before a thing at which the way leaves the line, and after it.
_LONGEST_THING = 12.0  # Leg lengths. What is longer is a wall, and the path through it a mistake.


@recalled
def around_obstacles(
    terrain: Terrain, line: Floats, level: float, bulk: Bulk
) -> tuple[Floats, list[str]]:
    """The line in plan, and a note on each detour. What has no way round is left on it."""
    size = bulk.size
    plan, done, notes = stations(line, SPACING * size), [], []
    while (found := survey(terrain, plan, level, size, bulk)).obstacle and found.obstacle.wall:
        detour = _detour(terrain, plan, found, bulk)
        if detour is None:
            break
        leaves, way, rejoins = detour
        notes.append(f"{found.obstacle.cause}, so the route goes round it.")
        done += [plan[:leaves], way[:-1, :2]]
        plan, level = np.vstack([way[-1, :2], plan[rejoins + 1 :]]), way[-1, 2]
        if len(plan) < 2:
            break
    return np.concatenate([*done, plan]), notes


def _detour(
    terrain: Terrain, plan: Floats, found: Survey, bulk: Bulk
) -> tuple[int, Floats, int] | None:
    blocked, swerve = len(found.levels), round(_SWERVE / SPACING)
    size = bulk.size
    if not blocked:
        return None
    leaves, level = max(blocked - swerve, 0), found.levels[-1]
    beyond = np.arange(blocked + 2, min(blocked + round(_LONGEST_THING / SPACING), len(plan)))
    heights = terrain.height(plan[beyond], level + bulk.lowest)
    floor = np.abs(heights - level) < max_step(size)
    # The line must come out on the same floor. One that ends on top of the thing means to climb it.
    for first in beyond[floor][::swerve]:
        rejoins = min(first + swerve, len(plan) - 1)
        # Coming back only to swerve again makes a kink.
        after = survey(terrain, plan[rejoins : rejoins + swerve], level, size, bulk).obstacle
        if after and after.wall:
            continue
        with suppress(SurefootError):
            start, end = (
                np.append(plan[leaves], found.levels[leaves]),
                np.append(plan[rejoins], level),
            )
            return leaves, find_way(terrain, start, Stop("", end), bulk, far=False), rejoins
    return None
