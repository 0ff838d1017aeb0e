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
from .bulk import Bulk
from .floors import CELL, Floors, map_floors
from .room import SQUEEZE
from .route import try_route
from .survey import SPACING, Obstacle, stations, survey

_MARGINS = (4.0, 12.0, 30.0, 70.0)  # Leg lengths from the straight line to search, in turn.
_ELBOW_ROOM = 0.62  # Leg lengths from a wall within which a way costs more.
_FOOT_ROOM = 0.5  # The same, from a drop or a ledge.
_STANDING_ROOM = 0.34  # Leg lengths from all of those, to stand beside something.
_ARRIVED = 0.55  # Leg lengths from a goal that count as being there.
_BESIDE = 0.75  # Leg lengths from a solid goal: within arm's reach.
_CROWDING = 25.0  # The cost of brushing a wall or a drop, in lengths of open floor.
_DUCKING = 12.0  # The same, of the deepest stoop.
_PRESSING = 1e5  # The cost of each cell that is too tight. Such a way only explains a refusal.
_GAPS_TRIED = 8  # That the grid lets through, and that prove too tight.


def find_way(terrain: Terrain, start: Floats, goal: Stop, bulk: Bulk, far: bool = True) -> Floats:
    """A line (n, 3) on the ground from `start` to the goal, or to beside it if it is solid.

    Unless it may go `far`, only a way that stays near to both is looked for.
    """
    ends, size, obstacle = np.array([start, goal.position]), bulk.size, None
    check_distance(goal.name, arc_length(ends)[-1], size)
    for margin in np.multiply(_MARGINS if far else _MARGINS[:1], size):
        near = terrain.near(ends, margin)
        floors = map_floors(near, ends[:, :2], margin, bulk)
        origin = _node_under(floors, start, size)
        if origin is None:
            raise SurefootError(
                f"There is no ground under the character, at {place(start)}. Add a floor, make it "
                "visible, or move the character."
            )
        tight = _too_tight(floors, origin, bulk)
        for _ in range(_GAPS_TRIED):
            cost, previous = dijkstra(_graph(floors, tight, bulk), False, origin, True)
            reached = cost < _PRESSING
            target, exact = _target(near, floors, goal, np.where(reached, cost, np.inf), size)
            if is_pressed := target is None:
                target, exact = _target(near, floors, goal, cost, size)
            if target is None:
                break
            nodes = [target]
            while nodes[-1] != origin:
                nodes.append(previous[nodes[-1]])
            finish = goal.position if exact else floors.points[target]
            line = _rounded(floors, np.array(nodes[::-1]), np.array([start, finish]), size)
            if floors.to_wall[nodes].min() > _ELBOW_ROOM * size and floors.to_low[nodes].all():
                return line
            # The grid is coarse, so the gaps on the way are measured exactly.
            if not isinstance(found := try_route(near, line, start[2], bulk), Obstacle):
                return line
            obstacle = found
            if is_pressed:
                break
            tight = tight | (length(floors.points - found.at) < 3 * CELL * size)
        if not (reached & floors.rim).any():
            break
    if obstacle and obstacle.wall:
        raise SurefootError(
            f'"{goal.name}" cannot be reached. {obstacle.cause}. '
            f"Move the goal, or {obstacle.remedy}."
        )
    raise SurefootError(_blocked(near, floors, reached, goal, bulk))


def _node_under(floors: Floors, point: Floats, size: float) -> int | None:
    """The highest floor under a point, which may hang in the air or be sunk by up to a step."""
    away, rise = length(floors.points[:, :2] - point[:2]), floors.points[:, 2] - point[2]
    under = (away < 2 * CELL * size) & (rise < max_step(size))
    misfit = np.where(under, np.where(rise > 0, 2 * rise, -rise) + away, np.inf)
    return int(misfit.argmin()) if under.any() else None


def _too_tight(floors: Floors, origin: int, bulk: Bulk) -> Mask:
    """The nodes that surely no posture fits on. One who starts against a wall may walk out."""
    if not (floors.to_wall < _ELBOW_ROOM * bulk.size).any():
        return np.zeros(len(floors.points), bool)
    half = bulk.postures().reaches[:, 0].max(1).sum(1).min() / 2 + SQUEEZE * bulk.size
    leaving = length(floors.points - floors.points[origin]) < _ELBOW_ROOM * bulk.size
    return floors.to_wall <= np.maximum(half - 1.5 * CELL * bulk.size, 0) * ~leaving


def _graph(floors: Floors, tight: Mask, bulk: Bulk) -> csr_array:
    (a, b), size = floors.edges, bulk.size
    moves = (floors.points[b] - floors.points[a]) / size

    def nearness(distance: Floats, room: float) -> Floats:
        return np.maximum(1 - distance / (room * size), 0) ** 2

    depth = ((bulk.height - floors.headroom) / max(bulk.height - bulk.lowest, 1e-9)).clip(0, 1)
    crowding = _CROWDING * (
        nearness(floors.to_wall, _ELBOW_ROOM)
        + nearness(floors.to_drop, _FOOT_ROOM)
        + nearness(floors.to_ledge, _FOOT_ROOM) / 6
    )
    crowding += _DUCKING * (depth + nearness(floors.to_low, _ELBOW_ROOM) / 6)
    # People cross risers squarely, and would rather take two low steps than one high one.
    beside = unit(moves[:, 1::-1] * [1, -1])
    askew = (rotate(floors.risers[a], beside) * beside).sum(1)
    cost = length(moves[:, :2]) * (1 + (crowding[a] + crowding[b]) / 2 + _CROWDING * askew)
    # A thin lintel takes as much getting down for as a thick one.
    cost += _CROWDING * moves[:, 2] ** 2 + _DUCKING / 4 * np.abs(depth[a] - depth[b])
    cost += _PRESSING * (tight[a] | tight[b])
    is_open = floors.headroom > max(0.7 * bulk.lowest, max_step(size) + 2 * CELL * size)
    kept = is_open[a] & is_open[b]
    return csr_array((cost[kept], (a[kept], b[kept])), shape=(len(tight),) * 2)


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
        beside &= roomy > _STANDING_ROOM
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
            floors.to_low - _ELBOW_ROOM * size,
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


def _blocked(terrain: Terrain, floors: Floors, reached: Mask, goal: Stop, bulk: Bulk) -> str:
    """Where the search came nearest, and what stands in the way from there."""
    size = bulk.size
    away = np.where(reached, length((floors.points - goal.position) * [1, 1, 2]), np.inf)
    nearest = floors.points[away.argmin()]
    line = stations(np.array([nearest, goal.position]), SPACING * size)
    found = survey(terrain, line, nearest[2], size, bulk)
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
