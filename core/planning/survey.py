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
from .bulk import Bulk

SPACING = 0.0125  # Leg lengths between stations: a centimetre, so that a nosing is found closely.

_WIDEST_GAP = 0.45  # Leg lengths that one step spans.
_FEELERS = np.linspace(0.62, 0.98, 3)  # Shares of a stooped body's height at which walls are felt.


@dataclass(frozen=True)
class Obstacle:
    """Why a line cannot be walked on, and what could be done to the scene about it.

    It is a `wall` if something stands in the way, and not if the ground is wanting.
    """

    cause: str
    remedy: str
    at: Floats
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
    terrain: Terrain, plan: Floats, level: Floats | float, size: float, bulk: Bulk | None = None
) -> Survey:
    """Walk along stations, each probed from the level of the last: so floors overhead are ignored.

    `level` is where the walker starts. Given for each station, it may also lift them.
    One with no `bulk` is stopped only by what is in the way of the feet.
    """
    step, (station, height, faces) = max_step(size), terrain.surfaces(plan)
    levels, ceilings, reached, below = _followed(station, height, len(plan), level, step)
    points = np.column_stack([plan[: len(levels)], levels])

    headroom = bulk.lowest if bulk else step
    heights_kept_clear = np.append(step, _FEELERS * bulk.lowest if bulk else [])
    wall, triangle = _first_wall(terrain, points, heights_kept_clear)
    found = []
    if wall < len(points):
        beyond = plan[min(wall + 2, len(plan) - 1)]
        found.append((wall, _too_high(terrain, beyond, points[wall], triangle, size, bulk)))
    # A table top or a beam can be thin enough to lie between the lines that feel for walls.
    ground_at = np.append(levels, np.full(len(plan) - len(levels), -np.inf))[station]
    over = np.flatnonzero((height > ceilings[station]) & (height < ground_at + headroom))
    if bulk and len(over):
        first = int(station[over[0]])
        least = height[over][station[over] == first].min() - points[first, 2]
        found.append((first, too_low(terrain.name_of(faces[over[0]]), points[first], least, bulk)))
    if (slope := _first_steep_slope(points[:, 2], size)) < len(points):
        cause = f"The slope at {place(points[slope])} is too steep to walk"
        found.append((slope, Obstacle(cause, "flatten it", points[slope], wall=True)))
    if reached < len(plan):
        here = levels[-1] if len(levels) else np.ravel(level)[0]
        found.append((reached, _no_ground(plan[reached], here, below, reached, step)))
    stop, obstacle = min(found, key=lambda each: each[0], default=(len(points), None))
    return Survey(points[:stop, 2], obstacle)


def _followed(
    station: Indices, height: Floats, count: int, level: Floats | float, step: float
) -> tuple[Floats, Floats, int, float]:
    """The levels, as far as they go; each station's ceiling; how many stations have a way on; and
    the ground in the last gap."""
    widest, order = round(_WIDEST_GAP / SPACING), np.lexsort((-height, station))
    bounds, height = np.searchsorted(station[order], np.arange(count + 1)), height[order]
    lifted = np.broadcast_to(level if np.ndim(level) else -np.inf, count)
    # A station that is like all those of the last step gives what they gave, and is passed over.
    sizes = np.diff(bounds)
    is_new = np.append(True, (sizes[1:] != sizes[:-1]) | (lifted[1:] != lifted[:-1]))
    before = np.maximum(np.arange(len(height)) - sizes.repeat(sizes), 0)
    is_new[station[order][height != height[before]]] = True
    each = np.arange(count)
    is_read = each - np.maximum.accumulate(each * is_new) <= widest + 1

    heights, levels, ceilings = height.tolist(), list[float](), list[float]()
    here, gap, below, end = float(np.ravel(level)[0]), 0, -np.inf, count
    columns = (track[is_read].tolist() for track in (each, bounds[:-1], bounds[1:], lifted))
    for index, first, stop, lift in zip(*columns, strict=True):
        # Look back a little, so that a glimpse of the floor between two planks loses no height.
        ceilings.append(ceiling := max(here, lift, *levels[-widest // 3 :]) + step)
        for ground in heights[first:stop]:
            if ground <= ceiling:
                break
        else:
            ground = -np.inf
        if ground >= here - step or (index == 0 and ground > -np.inf):
            here, gap = ground, 0
        elif gap < widest and index:
            gap, below = gap + 1, ground
        else:
            end = index
            break
        levels.append(here)
    read = np.cumsum(is_read) - 1
    ceiling_at = np.append(ceilings, np.inf).take(read, mode="clip")
    reached = end - gap if end < count or gap > 2 else end
    return np.array(levels)[read[:end]], ceiling_at, reached, below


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


def _too_high(
    terrain: Terrain, beyond: Floats, at: Floats, triangle: int, size: float, bulk: Bulk | None
) -> Obstacle:
    _, heights, triangles = terrain.surfaces(beyond[None])
    own = heights[terrain.owners[triangles] == terrain.owners[triangle]] - at[2]
    tops, name = own[own > max_step(size)], terrain.name_of(triangle)
    bottom = terrain.vertices[terrain.triangles[triangle], 2].min() - at[2]
    if bulk and bottom > max_step(size):
        return too_low(name, at, bottom, bulk)
    if not len(tops) or bottom > max_step(size) or tops.min() > 2 * size:
        return Obstacle(
            f'"{name}" stands across the way at {place(at)}', "move the object", at, True
        )
    cause = (
        f'"{name}" has a {tops.min():.2f} m riser at {place(at)}, and this character can '
        f"step {max_step(size):.2f} m"
    )
    return Obstacle(cause, "scale the scene", at, wall=True)


def too_low(name: str, at: Floats, headroom: float, bulk: Bulk) -> Obstacle:
    cause = (
        f'"{name}" leaves {headroom:.2f} m of headroom at {place(at)}, and this character needs '
        f"{_enough(bulk.lowest)}"
    )
    return Obstacle(cause, "raise it", at, wall=True)


def too_narrow(
    names: list[str], at: Floats, width: float, needed: float, headroom: float, bulk: Bulk
) -> Obstacle:
    between = " and ".join(f'"{name}"' for name in dict.fromkeys(names))
    cause = (
        f"The gap {'between' if len(set(names)) > 1 else 'in'} {between} at {place(at)} is "
        f"{width:.2f} m wide, and this character needs {_enough(needed + 0.01)}"
    )
    stooping = f" to stoop through it under {headroom:.2f} m" * bool(headroom < bulk.height)
    return Obstacle(cause + stooping, "widen it", at, wall=True)


def _enough(metres: float) -> str:
    return f"{np.ceil(100 * metres + 0.2) / 100:.2f} m"


def _no_ground(plan: Floats, level: float, below: float, reached: int, step: float) -> Obstacle:
    at = np.append(plan, level)
    if not reached:
        cause = f"There is no ground under the start of the route, at {place(at)}"
        return Obstacle(cause, "add or unhide a floor there", at)
    if below == -np.inf:
        return Obstacle(f"The ground ends at {place(at)}", "add a floor there", at)
    drop = f"The ground drops {level - below:.2f} m at {place(at)}"
    return Obstacle(f"{drop}, and this character can step {step:.2f} m", "scale the scene", at)
