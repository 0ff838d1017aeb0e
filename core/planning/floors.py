"""Everywhere a body could stand, as a graph: a grid in plan, with a node for each storey."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ..arrays import Floats, Indices, Mask
from ..kinematics.joint_limits import max_step
from ..motion.rotations import length, unit
from ..terrain.terrain import Terrain
from ..terrain.walls import room_under, steep, wall_spans
from .bulk import Bulk
from .corridor import Corridor, every

CELL = 0.07  # Leg lengths: a few fit across the narrowest gap.
COARSE_CELL = 0.28  # Leg lengths: one fits.
_CRACK = 0.15  # Leg lengths of missing floor that nobody minds.
_RISER = 0.08  # Leg lengths between neighbours that make a step, and no slope.
_LEDGE = 0.36  # Leg lengths: a step that is higher than any stair's.
_FAR = 1.5  # Leg lengths beyond which nothing bears on a way.
_SKY = 1e4  # m: over and under all storeys.
_SPREAD = 14  # Cells over which a riser is felt: about a stride.
_WAYS = ((1, 0), (0, 1), (1, 1), (1, -1))


@dataclass(frozen=True)
class Floors:
    """Nodes at `points` (n, 3) on the `terrain`'s `triangles`, and `edges` (2, m) between them.

    Each node has its `headroom`, and its distance from the corridor's line, and from the nearest
    place where one must stoop, wall, drop and high ledge. `risers` (n, 2, 2) tells how thickly
    risers lie round a node and which way they face. `rim` marks the nodes at the corridor's border.
    """

    terrain: Terrain
    corridor: Corridor
    keys: Floats
    points: Floats
    triangles: Indices
    edges: Indices
    headroom: Floats
    to_line: Floats
    to_low: Floats
    to_wall: Floats
    to_drop: Floats
    to_ledge: Floats
    risers: Floats
    rim: Mask

    def nodes_at(self, points: Floats, within: float) -> Indices:
        """The highest node in each point's column that is `within` its height, else -1."""
        column, inside = self.corridor.before(points[:, :2] + self.corridor.cell / 2)
        found, near = _highest(self.keys, self.corridor.keys(column, points[:, 2]), within)
        return np.where(inside & near, found, -1)


def map_floors(
    terrain: Terrain,
    line: Floats,
    margin: float,
    bulk: Bulk,
    coarse: bool = False,
    storey: bool = False,
) -> Floors:
    """Map all within `margin` of a `line` (n, 3) in plan, or only the `storey` that it runs on.

    A `coarse` map has all the ways that a fine one has, and may have some that are too tight.
    """
    size, step = bulk.size, max_step(bulk.size)
    cell = (COARSE_CELL if coarse else CELL) * size
    reach = [margin + 2 * cell] * 2
    below, over = (2 * size, bulk.height + step) if storey else (_SKY, _SKY)
    chain = every(line, margin / 2)
    low, high = chain - [*reach, below], chain + np.array([*reach, over])
    terrain = terrain.part(terrain.boxed(low, high))
    heights = terrain.vertices[:, 2][terrain.triangles]
    levels = np.array([heights.min(initial=line[:, 2].min()), heights.max(initial=line[0, 2])])
    corridor = Corridor(line, margin, cell, levels)
    keys, headroom, at, height, triangle = _surfaces(terrain, corridor, step)
    points = np.array([*corridor.centres(corridor.columns[at]).T, height]).T
    to_line = corridor.away[at]
    rim = to_line > margin - 2 * cell
    cliff = steep(terrain, slice(None))[triangle]
    pairs = _neighbours(corridor, keys, headroom, cliff, step, int(_CRACK * size / cell), ~rim)
    edging = (np.bincount(pairs.ravel(), minlength=len(keys)) < 2 * len(_WAYS)) & ~rim
    walled = np.zeros(len(keys), bool)
    if coarse:
        cut = _cut_by_walls(terrain, points, pairs, line[[0, -1]], step, cell)
        walled[pairs[:, cut]] = True
        pairs = pairs[:, ~cut]
    else:
        spans = wall_spans(terrain, low, high, cell)
        headroom = np.minimum(headroom, _under_walls(*spans, corridor, keys, step))
    blocked = headroom < bulk.lowest
    moves = moves_of(points, pairs)
    graph = graph_of(pairs, length(moves[:, :2]), len(keys))
    graph = csr_array(graph + graph.T)

    def distance(nodes: Indices) -> Floats:
        if not len(nodes):
            return np.full(len(keys), _FAR * size)
        found = dijkstra(graph, True, nodes, limit=_FAR * size, min_only=True)
        return np.minimum(found, _FAR * size)

    return Floors(
        terrain=terrain,
        corridor=corridor,
        keys=keys,
        points=points,
        triangles=triangle,
        edges=pairs,
        headroom=headroom,
        to_line=to_line,
        to_low=distance(np.flatnonzero(~blocked & (headroom < bulk.height))),
        to_wall=distance(np.flatnonzero(blocked | walled)) + coarse * cell / 2,
        to_drop=distance(np.flatnonzero(edging)) + coarse * cell / 2,
        to_ledge=distance(np.unique(pairs[:, np.abs(moves[:, 2]) > _LEDGE * size])),
        risers=np.zeros((len(keys), 2, 2)) if coarse else _risers(graph, pairs, moves, size),
        rim=rim,
    )


def graph_of(edges: Indices, weights: Floats, count: int) -> csr_array:
    """`edges` are sorted by their first node."""
    starts = np.append(0, np.cumsum(np.bincount(edges[0], minlength=count)))
    return csr_array((weights, edges[1].astype(np.int32), starts.astype(np.int32)), (count, count))


def moves_of(points: Floats, edges: Indices) -> Floats:
    return np.array([axis.take(edges[1]) - axis.take(edges[0]) for axis in points.T]).T


def _surfaces(
    terrain: Terrain, corridor: Corridor, step: float
) -> tuple[Floats, Floats, Indices, Floats, Indices]:
    """In order: each one's key, the room over it, its place among the columns, height, triangle."""
    centres = corridor.centres(corridor.columns)
    # Two probes a column, so that a crack hides no floor.
    probes = np.concatenate([centres + way * corridor.cell / 4 for way in (-1, 1)])
    probe, height, triangle = terrain.surfaces(probes)
    at = probe % max(len(centres), 1)
    keys = corridor.keys(corridor.columns[at], height)
    order = np.argsort(keys, kind="stable")
    above = np.diff(keys[order], append=np.inf)
    # A surface with another close over it is an underside, or lies inside a solid.
    top = order[above > step]
    return keys[top], above[above > step], at[top], height[top], triangle[top]


def _highest(keys: Floats, wanted: Floats, within: float) -> tuple[Indices, Mask]:
    found = np.maximum(np.searchsorted(keys, wanted + within) - 1, 0)
    return found, np.abs(keys.take(found) - wanted) <= within


def _neighbours(
    corridor: Corridor,
    keys: Floats,
    above: Floats,
    cliff: Mask,
    step: float,
    crack: int,
    inland: Mask,
) -> Indices:
    """Pairs of nodes that are a step apart, sorted by the first.

    Nodes that are `inland` may have a `crack` of so many cells beside them.
    """
    others = np.empty((len(keys), len(_WAYS)), int)
    for at, way in enumerate(_WAYS):
        lone = np.arange(len(keys))
        # A crack, as round a lift, is stepped over.
        for cells in range(1, 2 + crack):
            wanted = corridor.shifted(keys[lone], *np.multiply(way, cells))
            found, near = _highest(keys, wanted, step)
            # From each end, the other must be the highest surface within a step.
            links = near & (wanted + above[lone] > keys.take(found) + step)
            others[lone, at] = np.where(links & ~(cliff[lone] & cliff.take(found)), found, -1)
            lone = lone[~near & inland[lone]]
    linked = np.flatnonzero(others >= 0)
    return np.array([linked // len(_WAYS), others.take(linked)])


def _under_walls(
    feet: Floats, tops: Floats, corridor: Corridor, keys: Floats, step: float
) -> Floats:
    """The room over each node, under the walls' spans in the four cells round it."""
    column, inside = corridor.before(feet)
    corners = [column + corridor.row * rows + columns for rows, columns in np.ndindex(2, 2)]
    bottoms, tops = (corridor.keys(np.array(corners), z)[:, inside] for z in (feet[:, 2], tops))
    return step + room_under(bottoms.ravel(), tops.ravel(), keys + step)


def _cut_by_walls(
    terrain: Terrain, points: Floats, pairs: Indices, ends: Floats, step: float, cell: float
) -> Mask:
    """The edges that pass through something, just over a step's height.

    Only the storeys that lie near one of the `ends`, in plan and by stairs, are looked at.
    """
    links = graph_of(pairs, np.ones(pairs.shape[1]), len(points))
    storeys = connected_components(links, False)[1]
    wanted = [storeys[length((points - end) * [1, 1, cell / step]) < 4 * cell] for end in ends]
    tried = np.flatnonzero(np.isin(storeys, np.concatenate(wanted)).take(pairs[0]))
    starts, stops = points[pairs[:, tried]]
    starts[:, 2] = stops[:, 2] = np.maximum(starts[:, 2], stops[:, 2]) + 1.05 * step
    cut = np.zeros(pairs.shape[1], bool)
    cut[tried] = terrain.crossings(starts, stops) >= 0
    return cut


def _risers(graph: csr_array, pairs: Indices, moves: Floats, size: float) -> Floats:
    """The structure tensor of the steps in height, spread over about a stride."""
    count = graph.shape[0]
    tensors, jumps = np.zeros((count, 4)), np.abs(moves[:, 2]) > _RISER * size
    if jumps.any():
        ways = unit(moves[jumps, :2]) * np.sign(moves[jumps, 2:])
        uphill, links = np.zeros((count, 2)), csr_array((graph > 0).astype(float))
        for nodes in pairs[:, jumps]:
            np.add.at(uphill, nodes, ways)
        hops = dijkstra(links, True, np.unique(pairs[:, jumps]), limit=_SPREAD, min_only=True)
        near = np.flatnonzero(hops <= _SPREAD)
        uphill, counts = unit(uphill[near]), 1 + np.diff(links.indptr)[near, None]
        tensor, links = (uphill[:, :, None] * uphill[:, None]).reshape(-1, 4), links[near][:, near]
        for _ in range(_SPREAD):
            tensor = (tensor + links @ tensor) / counts
        tensors[near] = tensor
    return tensors.reshape(count, 2, 2)
