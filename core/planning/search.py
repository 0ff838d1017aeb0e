"""The cheapest way over one map of the floors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ..arrays import Floats, Indices, Mask
from ..kinematics.joint_limits import max_step
from ..motion.rotations import length, rotate, unit
from ..request import Stop
from ..terrain.terrain import Terrain
from .bulk import Bulk
from .floors import CELL, Floors, graph_of, moves_of
from .room import SQUEEZE

ELBOW_ROOM = 0.62  # Leg lengths from a wall within which a way costs more.
FOOT_ROOM = 0.5  # The same, from a drop or a ledge.
_STANDING_ROOM = 0.34  # Leg lengths from all of those, to stand beside something.
_ARRIVED = 0.55  # Leg lengths from a goal that count as being there.
_BESIDE = 0.75  # Leg lengths from a solid goal: within arm's reach.
_CROWDING = 25.0  # The cost of brushing a wall or a drop, in lengths of open floor.
_DUCKING = 12.0  # The same, of the deepest stoop.
_STRAYING = 0.01  # The same, at the map's rim. Of the grid's equal ways, it picks the straightest.
_PRESSING = 1e5  # The cost of each cell that is too tight. Such a way only explains a refusal.


@dataclass(frozen=True)
class Found:
    """The `nodes` of a way, if there is one, and all that are `reached` with no pressing through.

    It `is_exact` if it ends on the goal's very place. A search that `is_shut_in`, at either end,
    would find no more on a wider map.
    """

    nodes: Indices | None
    reached: Mask
    is_exact: bool = False
    is_pressed: bool = False
    is_shut_in: bool = False


def search(
    terrain: Terrain, floors: Floors, origin: int, goal: Stop, tight: Mask, bulk: Bulk
) -> Found:
    """`terrain` is the whole one, since a solid goal may reach beyond the map."""
    graph = _graph(floors, tight, bulk)
    cost, previous = dijkstra(graph, False, origin, True)
    reached = cost < _PRESSING
    ends, misfit = _ends(terrain, floors, goal, cost, bulk.size)
    is_pressed = not reached[ends].any()
    usable = np.flatnonzero(np.isfinite(cost[ends]) if is_pressed else reached[ends])
    is_shut_in = False
    if is_pressed:
        parts = connected_components(graph, False)[1]
        # The sides of a large solid may all lie beyond the map.
        leads_out = np.isin(parts[ends], parts[floors.rim]).any() if len(ends) else goal.parts
        is_shut_in = not (leads_out and (reached & floors.rim).any())
    if not len(usable):
        return Found(None, reached, is_shut_in=is_shut_in)
    best = usable[misfit[usable].argmin()]
    nodes = [ends[best]]
    while nodes[-1] != origin:
        nodes.append(previous[nodes[-1]])
    return Found(np.array(nodes[::-1]), reached, not misfit[best], is_pressed, is_shut_in)


def spare_room(floors: Floors, nodes: Indices, size: float) -> Floats:
    """How far from some nodes a way could lie at no more cost."""
    return np.min(
        [
            floors.to_wall[nodes] - ELBOW_ROOM * size,
            floors.to_low[nodes] - ELBOW_ROOM * size,
            floors.to_drop[nodes] - FOOT_ROOM * size,
            floors.to_ledge[nodes] - FOOT_ROOM * size,
            floors.corridor.margin - floors.to_line[nodes] - ELBOW_ROOM * size,
            size * (1 - 12 * np.trace(floors.risers[nodes], axis1=1, axis2=2)),
        ],
        0,
    )


def node_under(floors: Floors, point: Floats, size: float) -> int | None:
    """The highest floor under a point, which may hang in the air or be sunk by up to a step."""
    away, rise = length(floors.points[:, :2] - point[:2]), floors.points[:, 2] - point[2]
    under = (away < 2 * floors.corridor.cell) & (rise < max_step(size))
    misfit = np.where(under, np.where(rise > 0, 2 * rise, -rise) + away, np.inf)
    return int(misfit.argmin()) if under.any() else None


def too_tight(floors: Floors, origin: int, bulk: Bulk) -> Mask:
    """The nodes that surely no posture fits on. One who starts against a wall may walk out."""
    if not (floors.to_wall < ELBOW_ROOM * bulk.size).any():
        return np.zeros(len(floors.points), bool)
    half = bulk.postures().reaches[:, 0].max(1).sum(1).min() / 2 + SQUEEZE * bulk.size
    leaving = length(floors.points - floors.points[origin]) < ELBOW_ROOM * bulk.size
    return floors.to_wall <= np.maximum(half - 1.5 * CELL * bulk.size, 0) * ~leaving


def _graph(floors: Floors, tight: Mask, bulk: Bulk) -> csr_array:
    size = bulk.size
    is_open = floors.headroom > max(0.7 * bulk.lowest, max_step(size) + 2 * CELL * size)
    a, b = edges = floors.edges.compress(is_open.take(floors.edges).all(0), 1)
    moves = moves_of(floors.points, edges) / size

    def nearness(distance: Floats, room: float) -> Floats:
        return np.maximum(1 - distance / (room * size), 0) ** 2

    depth = ((bulk.height - floors.headroom) / max(bulk.height - bulk.lowest, 1e-9)).clip(0, 1)
    crowding = _CROWDING * (
        nearness(floors.to_wall, ELBOW_ROOM)
        + nearness(floors.to_drop, FOOT_ROOM)
        + nearness(floors.to_ledge, FOOT_ROOM) / 6
    )
    crowding += _DUCKING * (depth + nearness(floors.to_low, ELBOW_ROOM) / 6)
    crowding += _STRAYING * floors.to_line / floors.corridor.margin
    cost = 1 + (crowding.take(a) + crowding.take(b)) / 2
    # People cross risers squarely, and would rather take two low steps than one high one.
    near = np.flatnonzero((floors.risers[:, 0, 0] + floors.risers[:, 1, 1] > 0).take(a))
    beside = unit(moves[near, 1::-1] * [1, -1])
    cost[near] += _CROWDING * (rotate(floors.risers[a[near]], beside) * beside).sum(1)
    cost *= length(moves[:, :2])
    cost += _CROWDING * moves[:, 2] ** 2 * (CELL * size / floors.corridor.cell)
    # A thin lintel takes as much getting down for as a thick one.
    cost += _DUCKING / 4 * np.abs(depth.take(a) - depth.take(b))
    cost += _PRESSING * (tight.take(a) | tight.take(b))
    return graph_of(edges, cost, len(tight))


def _ends(
    terrain: Terrain, floors: Floors, goal: Stop, cost: Floats, size: float
) -> tuple[Indices, Floats]:
    """The nodes that a way may end on, and how poor an end each is: 0 on the goal's very place."""
    if len(solid := terrain.of_objects(goal.parts).triangles if goal.parts else ()):
        roomy = np.minimum(floors.to_wall, np.minimum(floors.to_drop, floors.to_ledge)) / size
        own = np.isin(floors.terrain.owners, goal.parts)[floors.triangles]
        beside = _beside(terrain.vertices[np.ravel(solid)], floors, size) & (roomy > _STANDING_ROOM)
        ends = np.flatnonzero(np.where(own, roomy > FOOT_ROOM, beside))
        # Any place on top is better than any beside it.
        away = length(floors.points[ends, :2] - goal.position[:2])
        return ends, 1 + np.where(own[ends], away, away.max(initial=0) + cost[ends])
    node = node_under(floors, goal.position, size)
    if node is None:
        return np.empty(0, int), np.empty(0)
    away = length((floors.points - floors.points[node]) * [1, 1, 2])
    ends = np.flatnonzero(away < _ARRIVED * size)
    return ends, away[ends]


def _beside(corners: Floats, floors: Floors, size: float) -> Mask:
    """The nodes within arm's reach of a solid thing's bounds."""
    outside = np.maximum(corners.min(0) - floors.points, floors.points - corners.max(0)).clip(0)
    under = floors.points[:, 2] < corners[:, 2].min() + max_step(size)
    return (length(outside[:, :2]) < _BESIDE * size) & (outside[:, 2] < 2 * size) & under
