"""Find a smooth way from one place to another, across floors and clear of walls.

A short way is looked for on a fine map round the straight line. Any other is first sketched on
ever wider coarse maps, and only what lies along the sketch is mapped finely.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..errors import SurefootError, place
from ..kinematics.joint_limits import max_step
from ..limits import check_distance
from ..motion.rotations import length
from ..motion.signals import arc_length, interpolate, smooth
from ..recall import recalled
from ..request import Stop
from ..terrain.terrain import Terrain
from .bulk import Bulk
from .corridor import every
from .floors import CELL, Floors, map_floors
from .route import obstacle_on
from .search import ELBOW_ROOM, Found, node_under, search, spare_room, too_tight
from .survey import SPACING, Obstacle, stations, survey

_SHORT = 30.0  # Leg lengths of a way that needs no sketch.
_MARGINS = (4.0, 12.0, 30.0, 70.0)  # Leg lengths from the straight line to search, in turn.
_LEEWAYS = (1.2, 2.0, 3.0, 3.0, 4.0, 4.0, 6.0, 6.0)  # The same from each sketch, as they fail.
_GAPS_TRIED = 8  # That the grid lets through, and that prove too tight.


@recalled
def find_way(terrain: Terrain, start: Floats, goal: Stop, bulk: Bulk, far: bool = True) -> Floats:
    """A line (n, 3) on the ground from `start` to the goal, or to beside it if it is solid.

    Unless it may go `far`, only a way that stays near to both is looked for.
    """
    ends, size = np.array([start, goal.position]), bulk.size
    check_distance(goal.name, distance := arc_length(ends)[-1], size)
    seeker, margins = _Seeker(terrain, start, goal, bulk), np.multiply(_MARGINS, size)
    if distance < _SHORT * size or not far:
        floors = map_floors(terrain, ends, margins[0], bulk)
        line, found = seeker.trace(floors)
        if line is not None:
            return line
        if found.is_shut_in or not far:
            raise seeker.refusal(floors, found)
        margins = margins[1:]
    elif abs(start[2] - goal.position[2]) < max_step(size):
        # Other storeys are seldom needed, and are most of a building's map.
        with suppress(SurefootError):
            floors = map_floors(terrain, ends, margins[0], bulk, coarse=True, storey=True)
            if (line := replace(seeker).sketch(floors)[0]) is not None:
                return line
    for margin in margins:
        floors = map_floors(terrain, ends, margin, bulk, coarse=True)
        line, found = seeker.sketch(floors)
        if line is not None:
            return line
        if found.is_shut_in:
            break
    raise seeker.refusal(floors, found)


@dataclass
class _Seeker:
    """`obstacle` is the last one that closed a likely way."""

    terrain: Terrain
    start: Floats
    goal: Stop
    bulk: Bulk
    obstacle: Obstacle | None = None

    def trace(self, floors: Floors) -> tuple[Floats | None, Found]:
        """The way on a fine map."""
        origin, bulk, size = self._origin(floors), self.bulk, self.bulk.size
        tight = too_tight(floors, origin, bulk)
        for _ in range(_GAPS_TRIED):
            found = search(self.terrain, floors, origin, self.goal, tight, bulk)
            if (nodes := found.nodes) is None:
                break
            finish = self.goal.position if found.is_exact else floors.points[nodes[-1]]
            line = _rounded(floors, nodes, np.array([self.start, finish]), size)
            if floors.to_wall[nodes].min() > ELBOW_ROOM * size and floors.to_low[nodes].all():
                return line, found
            # The grid is coarse, so the gaps on the way are measured exactly.
            near = self.terrain.beside(line, 2 * size)
            if not (obstacle := obstacle_on(near, line, self.start[2], bulk)):
                return None if found.is_pressed else line, found
            self.obstacle = obstacle
            if found.is_pressed:
                break
            tight = tight | (length(floors.points - obstacle.at) < 3 * CELL * size)
        return None, found

    def sketch(self, coarse: Floors) -> tuple[Floats | None, Found]:
        """The way by a coarse map, on which each gap that proves false is closed."""
        origin, size = self._origin(coarse), self.bulk.size
        tight = np.zeros(len(coarse.points), bool)
        for leeway in np.multiply(_LEEWAYS, size):
            found = search(self.terrain, coarse, origin, self.goal, tight, self.bulk)
            if found.nodes is None:
                break
            guide = np.vstack([self.start, _pulled_taut(coarse, found.nodes, size)[1:]])
            guide = np.vstack([guide, coarse.points[found.nodes[-1]]])
            fine = map_floors(self.terrain, guide, leeway, self.bulk, storey=True)
            line, traced = self.trace(fine)
            if line is not None:
                return line, traced
            coarse = _closed(coarse, found.nodes, fine, traced.reached, size)
        return None, found

    def refusal(self, floors: Floors, found: Found) -> SurefootError:
        if self.obstacle and self.obstacle.wall:
            return SurefootError(
                f'"{self.goal.name}" cannot be reached. {self.obstacle.cause}. '
                f"Move the goal, or {self.obstacle.remedy}."
            )
        return SurefootError(_blocked(floors, found.reached, self.goal, self.bulk))

    def _origin(self, floors: Floors) -> int:
        origin = node_under(floors, self.start, self.bulk.size)
        if origin is None:
            raise SurefootError(
                f"There is no ground under the character, at {place(self.start)}. Add a floor, "
                "make it visible, or move the character."
            )
        return origin


def _pulled_taut(floors: Floors, nodes: Indices, size: float) -> Floats:
    """The corners that are left when a way goes straight wherever the floor is open."""
    points, cell = floors.points[nodes], floors.corridor.cell
    corners, pending = [0], [(0, len(nodes) - 1)]
    while pending:
        first, last = pending.pop()
        chord = points[last] - points[first]
        offsets = points[first : last + 1] - points[first]
        astray = length(offsets - np.outer(offsets @ chord / (chord @ chord + 1e-12), chord))
        if astray.max() > cell:
            under = floors.nodes_at(every(points[[first, last]], cell / 2), max_step(size))
            if under.min() < 0 or spare_room(floors, under, size).min() < 0:
                middle = first + int(astray.argmax())
                pending += [(middle, last), (first, middle)]
                continue
        corners.append(last)
    return points[corners]


def _closed(coarse: Floors, nodes: Indices, fine: Floors, reached: Mask, size: float) -> Floors:
    """Without the edges that lead out of what a fine search `reached`, round where it stopped."""
    under = fine.nodes_at(coarse.points, max_step(size))
    inside, outside = (under >= 0) & reached[under], (under >= 0) & ~reached[under]
    stopped = coarse.points[nodes[len(nodes) - 1 - inside[nodes][::-1].argmax()]]
    near = length(coarse.points - stopped) < 2 * fine.corridor.margin
    leaves = inside[coarse.edges].any(0) & (outside & near)[coarse.edges].any(0)
    return replace(coarse, edges=coarse.edges[:, ~leaves])


def _rounded(floors: Floors, nodes: Indices, ends: Floats, size: float) -> Floats:
    """Pull the grid's zigzag taut and round, as far as the room at each point allows."""
    points = floors.points[np.append(nodes, nodes[-1])]
    points[[0, -1], :2] = ends[:, :2]
    spare = spare_room(floors, np.append(nodes, nodes[-1]), size).clip(CELL * size)
    along = arc_length(points)
    evenly = np.append(
        CELL * size * np.arange(int(along[-1] / (CELL * size) + 0.5) or 1), along[-1]
    )
    line, spare = interpolate(evenly, along, points), np.interp(evenly, along, spare)
    shift = np.zeros((len(line), 2))
    for sigma in np.geomspace(14, 2, 40):
        shift = smooth(line[:, :2] + shift, sigma) - line[:, :2]
        shift *= np.minimum(spare / (length(shift) + 1e-9), 1)[:, None]
    line[:, :2] += shift
    return line


def _blocked(floors: Floors, reached: Mask, goal: Stop, bulk: Bulk) -> str:
    """Where the search came nearest, and what stands in the way from there."""
    size = bulk.size
    away = np.where(reached, length((floors.points - goal.position) * [1, 1, 2]), np.inf)
    nearest = floors.points[away.argmin()]
    line = stations(np.array([nearest, goal.position]), SPACING * size)
    found = survey(floors.terrain, line, nearest[2], size, bulk)
    rise = goal.position[2] - nearest[2]
    cause = (found.obstacle and found.obstacle.cause) or (
        f"It is {abs(rise):.2f} m {'higher' if rise > 0 else 'lower'}, and no steps lead there "
        f"that are wide enough for this character, and at most {max_step(size):.2f} m high"
        if abs(rise) > max_step(size)
        else "There is too little room for the body there"
    )
    return (
        f'"{goal.name}" cannot be reached: the way is blocked at {place(nearest)}. {cause}. '
        "Move the goal, or open a way to it."
    )
