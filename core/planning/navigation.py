"""Find a smooth way from one place to another, across floors and clear of walls."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import Floats, Indices, Mask
from ..errors import SurefootError, place
from ..kinematics.joint_limits import max_step
from ..limits import check_distance
from ..motion.rotations import length, rotate, unit
from ..motion.signals import arc_length, interpolate, smooth
from ..request import Stop
from ..terrain.terrain import Terrain
from .floors import CELL, Floors, map_floors
from .survey import SPACING, stations, survey

# In leg lengths.
_MARGINS = (4.0, 12.0, 30.0, 70.0)  # How far from the straight line to look, until a way is found.
_SQUEEZE, _ELBOW_ROOM, _FOOT_ROOM = 0.17, 0.62, 0.5
_ARRIVED, _BESIDE = 0.55, 0.75


def find_way(terrain: Terrain, start: Floats, goal: Stop, size: float, far: bool = True) -> Floats:
    """A line (n, 3) on the ground from `start` to the goal, or to beside it if it is solid.

    Unless it may go `far`, only a way that stays near to both is looked for.
    """
    ends = np.array([start, goal.position])
    check_distance(goal.name, arc_length(ends)[-1], size)
    for margin in np.multiply(_MARGINS if far else _MARGINS[:1], size):
        near = terrain.near(ends, margin)
        floors = map_floors(near, ends[:, :2], margin, size)
        origin = _node_under(floors, start, size)
        if origin is None:
            raise SurefootError(
                f"There is no ground under the character, at {place(start)}. Add a floor, make it "
                "visible, or move the character."
            )
        cost, previous = dijkstra(_graph(floors, origin, size), False, origin, True)
        reached = np.isfinite(cost)
        target, exact = _target(near, floors, goal, cost, size)
        if target is not None:
            nodes = [target]
            while nodes[-1] != origin:
                nodes.append(previous[nodes[-1]])
            finish = goal.position if exact else floors.points[target]
            return _rounded(floors, np.array(nodes[::-1]), np.array([start, finish]), size)
        if not (reached & floors.rim).any():
            break
    raise SurefootError(_blocked(near, floors, reached, goal, size))


def _node_under(floors: Floors, point: Floats, size: float) -> int | None:
    """The highest floor under a point, which may hang in the air or be sunk by up to a step."""
    away, rise = length(floors.points[:, :2] - point[:2]), floors.points[:, 2] - point[2]
    under = (away < 2 * CELL * size) & (rise < max_step(size))
    misfit = np.where(under, np.where(rise > 0, 2 * rise, -rise) + away, np.inf)
    return int(misfit.argmin()) if under.any() else None


def _graph(floors: Floors, origin: int, size: float) -> csr_array:
    a, b = floors.edges
    moves = (floors.points[b] - floors.points[a]) / size
    # A character that starts against a wall may walk out from it.
    leaving = length(floors.points - floors.points[origin]) < _ELBOW_ROOM * size
    open_ = (floors.to_wall >= _SQUEEZE * size) | (leaving & (floors.to_wall > 0))
    crowding = (
        25 * np.maximum(1 - floors.to_wall / (_ELBOW_ROOM * size), 0) ** 2
        + 25 * np.maximum(1 - floors.to_drop / (_FOOT_ROOM * size), 0) ** 2
        + 4 * np.maximum(1 - floors.to_ledge / (_FOOT_ROOM * size), 0) ** 2
    )
    # People cross risers squarely, and would rather take two low steps than one high one.
    beside = unit(moves[:, 1::-1] * [1, -1])
    askew = (rotate(floors.risers[a], beside) * beside).sum(1)
    cost = length(moves[:, :2]) * (1 + (crowding[a] + crowding[b]) / 2 + 25 * askew)
    cost += 25 * moves[:, 2] ** 2
    kept = open_[a] & open_[b]
    return csr_array((cost[kept], (a[kept], b[kept])), shape=(len(open_),) * 2)


def _target(
    terrain: Terrain, floors: Floors, goal: Stop, cost: Floats, size: float
) -> tuple[int | None, bool]:
    """The node to end on, if one is reached, and whether that is the goal's very place."""
    reached = np.isfinite(cost)
    own = np.isin(terrain.owners, goal.parts)
    if own.any():
        roomy = np.minimum(floors.to_wall, np.minimum(floors.to_drop, floors.to_ledge)) / size
        away = length(floors.points[:, :2] - goal.position[:2])
        on_top = own[floors.triangles] & (roomy > _FOOT_ROOM)
        if (reached & on_top).any():
            return int(np.where(reached & on_top, away, np.inf).argmin()), False
        beside = reached & ~own[floors.triangles] & _beside(terrain, floors, own, size)
        beside &= roomy > 2 * _SQUEEZE
        return int(np.where(beside, cost, np.inf).argmin()) if beside.any() else None, False
    node = _node_under(floors, goal.position, size)
    if node is None:
        return None, False
    away = length((floors.points - floors.points[node]) * [1, 1, 2])
    nearest = int(np.where(reached, away, np.inf).argmin())
    return nearest if away[nearest] < _ARRIVED * size else None, nearest == node


def _beside(terrain: Terrain, floors: Floors, own: Mask, size: float) -> Mask:
    """The nodes within arm's reach of a solid thing's bounds."""
    corners = terrain.vertices[terrain.triangles[own].ravel()]
    outside = np.maximum(corners.min(0) - floors.points, floors.points - corners.max(0)).clip(0)
    under = floors.points[:, 2] < corners[:, 2].min() + max_step(size)
    return (length(outside[:, :2]) < _BESIDE * size) & (outside[:, 2] < 2 * size) & under


def _rounded(floors: Floors, nodes: Indices, ends: Floats, size: float) -> Floats:
    """Pull the grid's zigzag taut and round, as far as the room at each point allows."""
    points = floors.points[np.append(nodes, nodes[-1])]
    points[[0, -1], :2] = ends[:, :2]
    spare = np.min(
        [
            floors.to_wall - _ELBOW_ROOM * size,
            floors.to_drop - _FOOT_ROOM * size,
            floors.to_ledge - _FOOT_ROOM * size,
            size * (1 - 12 * np.trace(floors.risers, axis1=1, axis2=2)),
        ],
        0,
    )[np.append(nodes, nodes[-1])].clip(CELL * size)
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


def _blocked(terrain: Terrain, floors: Floors, reached: Mask, goal: Stop, size: float) -> str:
    """Where the search came nearest, and what stands in the way from there."""
    away = np.where(reached, length((floors.points - goal.position) * [1, 1, 2]), np.inf)
    nearest = floors.points[away.argmin()]
    line = stations(np.array([nearest, goal.position]), SPACING * size)
    found = survey(terrain, line, nearest[2], size)
    rise = goal.position[2] - nearest[2]
    cause = (found.obstacle and found.obstacle.cause) or (
        f"It is {abs(rise):.2f} m {'higher' if rise > 0 else 'lower'}, and no steps lead there"
        if abs(rise) > max_step(size)
        else "There is too little room for the body there"
    )
    return (
        f'"{goal.name}" cannot be reached: the way is blocked at {place(nearest)}. {cause}. '
        "Move the goal, or open a way to it."
    )
