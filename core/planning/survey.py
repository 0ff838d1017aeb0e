"""Follow a line over the ground: the level at each point of it, and what stands in its way."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..errors import SurefootError, place
from ..kinematics.joint_limits import max_step
from ..motion.rotations import UP
from ..motion.signals import arc_length, interpolate
from ..terrain.terrain import Terrain
from ..terrain.walls import STEEPEST

# In leg lengths.
SPACING = 0.0125

_WIDEST_GAP = 0.45
HEADROOM = 1.75
_BODY_HEIGHTS = (0.85, 1.15, 1.45, 1.7)


@dataclass(frozen=True)
class Obstacle:
    """Why a line cannot be walked on, and what could be done to the scene about it.

    It is a `wall` if something stands in the way, and not if the ground is wanting.
    """

    cause: str
    remedy: str
    wall: bool = False

    def refusal(self, another_way: str = "Move the path") -> SurefootError:
        return SurefootError(f"{self.cause}. {another_way}, or {self.remedy}.")


@dataclass(frozen=True)
class Survey:
    """The ground's level at each station that can be reached, and why the next one cannot."""

    levels: Floats
    obstacle: Obstacle | None


def stations(line: Floats, spacing: float) -> Floats:
    """Points (n, 2) along a line, in plan. All but the last lie `spacing` apart from its start,
    so that none moves when its end does."""
    along = arc_length(line)
    evenly = np.append(spacing * np.arange(max(round(along[-1] / spacing), 1)), along[-1])
    return interpolate(evenly, along, line[:, :2])


def survey(
    terrain: Terrain, plan: Floats, level: Floats | float, size: float, upright: bool = True
) -> Survey:
    """Walk along stations, each probed from the level of the last: so floors overhead are ignored.

    `level` is where the walker starts. Given for each station, it may also lift them.
    One who need not stay `upright` is stopped only by what is in the way of the feet.
    """
    step, widest = max_step(size), round(_WIDEST_GAP / SPACING)
    station, height, faces = terrain.surfaces(plan)
    order = np.lexsort((-height, station))
    bounds = np.searchsorted(station[order], np.arange(len(plan) + 1)).tolist()
    heights = height[order].tolist()
    lifted = np.broadcast_to(level if np.ndim(level) else -np.inf, len(plan)).tolist()

    levels: list[float] = []
    ceilings = np.full(len(plan), np.inf)
    here, gap, below = float(np.ravel(level)[0]), 0, -np.inf
    for index in range(len(plan)):
        # Look back a little, so that a glimpse of the floor between two planks loses no height.
        ceiling = ceilings[index] = max(here, lifted[index], *levels[-widest // 3 :]) + step
        for ground in heights[bounds[index] : bounds[index + 1]]:
            if ground <= ceiling:
                break
        else:
            ground = -np.inf
        if ground >= here - step or (index == 0 and ground > -np.inf):
            here, gap = ground, 0
        elif gap < widest and index:
            gap, below = gap + 1, ground
        else:
            break
        levels.append(here)
    reached = len(levels) - gap if len(levels) < len(plan) or gap > 2 else len(levels)
    points = np.column_stack([plan[: len(levels)], levels])

    heights_kept_clear = np.append(step, np.multiply(_BODY_HEIGHTS, size) if upright else [])
    wall, triangle = _first_wall(terrain, points, heights_kept_clear)
    found = []
    if wall < len(points):
        beyond = plan[min(wall + 2, len(plan) - 1)]
        found.append((wall, _too_high(terrain, beyond, points[wall], triangle, size)))
    # A table top or a beam can be thin enough to lie between the lines that feel for walls.
    ground_at = np.append(levels, np.full(len(plan) - len(levels), -np.inf))[station]
    over = np.flatnonzero((height > ceilings[station]) & (height < ground_at + HEADROOM * size))
    if upright and len(over):
        first = int(station[over[0]])
        found.append((first, _across(terrain.name_of(faces[over[0]]), points[first])))
    if (slope := _first_steep_slope(points[:, 2], size)) < len(points):
        cause = f"The slope at {place(points[slope])} is too steep to walk"
        found.append((slope, Obstacle(cause, "flatten it", wall=True)))
    if reached < len(plan):
        found.append((reached, _no_ground(plan[reached], here, below, reached, step)))
    stop, obstacle = min(found, key=lambda each: each[0], default=(len(points), None))
    return Survey(points[:stop, 2], obstacle)


def _first_wall(terrain: Terrain, points: Floats, heights: Floats) -> tuple[int, int]:
    """The last station before something stands across the way, and that triangle."""
    lines = points[:, None] + heights[:, None] * UP
    starts, ends = lines[:-1], lines[1:].copy()
    ends[..., 2] = starts[..., 2]
    crossed = terrain.crossings(starts.reshape(-1, 3), ends.reshape(-1, 3))
    hits: Indices = np.flatnonzero(crossed >= 0)
    if not len(hits):
        return len(points), -1
    return int(hits[0]) // len(heights), int(crossed[hits[0]])


def _first_steep_slope(levels: Floats, size: float) -> int:
    """Where the ground starts to rise or fall too fast for longer than one step can span."""
    steep = np.abs(np.diff(levels)) > STEEPEST * SPACING * size
    span = round(_WIDEST_GAP / SPACING)
    counts = np.cumsum(np.append(0, steep))
    long = np.flatnonzero(counts[span:] - counts[:-span] == span)
    return int(long[0]) if len(long) else len(levels)


def _too_high(terrain: Terrain, beyond: Floats, at: Floats, triangle: int, size: float) -> Obstacle:
    _, heights, triangles = terrain.surfaces(beyond[None])
    own = heights[terrain.owners[triangles] == terrain.owners[triangle]]
    tops = own[own > at[2] + max_step(size)]
    name, bottom = terrain.name_of(triangle), terrain.vertices[terrain.triangles[triangle], 2].min()
    if not len(tops) or bottom > at[2] + max_step(size) or tops.min() > at[2] + HEADROOM * size:
        return _across(name, at)
    cause = (
        f'"{name}" has a {tops.min() - at[2]:.2f} m riser at {place(at)}, and this character can '
        f"step {max_step(size):.2f} m"
    )
    return Obstacle(cause, "scale the scene", wall=True)


def _across(name: str, at: Floats) -> Obstacle:
    return Obstacle(f'"{name}" stands across the way at {place(at)}', "move the object", wall=True)


def _no_ground(plan: Floats, level: float, below: float, reached: int, step: float) -> Obstacle:
    where = place([*plan, level])
    if not reached:
        cause = f"There is no ground under the start of the route, at {where}"
        return Obstacle(cause, "add or unhide a floor there")
    if below == -np.inf:
        return Obstacle(f"The ground ends at {where}", "add a floor there")
    drop = f"The ground drops {level - below:.2f} m at {where}"
    return Obstacle(f"{drop}, and this character can step {step:.2f} m", "scale the scene")
