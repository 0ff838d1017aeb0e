"""Everywhere a body could stand, as a graph: a grid in plan, with a node for each storey."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import Floats, Indices, Mask
from ..kinematics.joint_limits import max_step
from ..motion.rotations import length, unit
from ..terrain.terrain import Terrain
from ..terrain.walls import steep, wall_points
from .bulk import Bulk

CELL = 0.07  # Leg lengths: a few fit across the narrowest gap.
_RISER = 0.08  # Leg lengths between neighbours that make a step, and no slope.
_LEDGE = 0.36  # Leg lengths: a step that is higher than any stair's.
_FAR = 1.5  # Leg lengths beyond which nothing bears on a way.
_WAYS = np.array([(1, 0), (0, 1), (1, 1), (1, -1)])


@dataclass(frozen=True)
class Floors:
    """Nodes at `points` (n, 3) on the terrain's `triangles`, and `edges` (2, m) between neighbours.

    Each node has its `headroom`, and its distance from the nearest place where one must stoop,
    wall, drop and high ledge. `risers` (n, 2, 2) tells how thickly risers lie round a node and
    which way they face. `rim` marks the nodes at the border of the mapped area.
    """

    points: Floats
    triangles: Indices
    edges: Indices
    headroom: Floats
    to_low: Floats
    to_wall: Floats
    to_drop: Floats
    to_ledge: Floats
    risers: Floats
    rim: Mask


def map_floors(terrain: Terrain, ends: Floats, margin: float, bulk: Bulk) -> Floors:
    """Map all within `margin` of the line between two `ends` (2, 2), in plan."""
    size = bulk.size
    grid = _Grid(ends, margin, CELL * size, terrain)
    column, height, triangle = _surfaces(terrain, grid)
    keys = grid.keys(column, height)
    above = np.diff(keys, append=np.inf)
    # A surface with another close over it is an underside, or lies inside a solid.
    top = above > max_step(size)
    column, height, triangle, keys = column[top], height[top], triangle[top], keys[top]
    above = above[top]
    walls = _wall_keys(terrain, grid)
    overhead = walls[np.searchsorted(walls, keys + max_step(size))] - keys
    headroom = np.minimum(overhead, above)
    blocked = headroom < bulk.lowest

    points = np.column_stack([grid.centres(column), height])
    cliff = steep(terrain, triangle)
    edges, sides = [], np.zeros(len(keys), int)
    for way in _WAYS:
        wanted = grid.keys(column + way[0] * grid.shape[1] + way[1], height)
        found = np.maximum(np.searchsorted(keys, wanted + max_step(size)) - 1, 0)
        near = np.abs(keys[found] - wanted) <= max_step(size)
        # From each end, the other must be the highest surface within a step.
        near &= wanted + above > keys[found] + max_step(size)
        pair = np.stack([np.arange(len(keys)), found])[:, near & ~(cliff & cliff[found])]
        edges.append(pair)
        sides += np.bincount(pair.ravel(), minlength=len(keys))
    pairs = np.concatenate(edges, 1)
    rim = grid.on_rim(column)
    moves = points[pairs[1]] - points[pairs[0]]
    graph = csr_array((length(moves[:, :2]), tuple(pairs)), shape=(len(keys),) * 2)

    def distance(nodes: Indices) -> Floats:
        if not len(nodes):
            return np.full(len(keys), _FAR * size)
        found = dijkstra(graph, False, nodes, limit=_FAR * size, min_only=True)
        return np.minimum(found, _FAR * size)

    return Floors(
        points=points,
        triangles=triangle,
        edges=pairs,
        headroom=headroom,
        to_low=distance(np.flatnonzero(~blocked & (headroom < bulk.height))),
        to_wall=distance(np.flatnonzero(blocked)),
        to_drop=distance(np.flatnonzero((sides < 2 * len(_WAYS)) & ~rim)),
        to_ledge=distance(np.unique(pairs[:, np.abs(moves[:, 2]) > _LEDGE * size])),
        risers=_risers(graph, pairs, moves, size),
        rim=rim,
    )


class _Grid:
    """Columns in plan, each with a spare one at its row's end so that rows never join."""

    def __init__(self, ends: Floats, margin: float, cell: float, terrain: Terrain) -> None:
        self._ends, self._margin = ends, margin
        # It is laid out from the start, so that it stays put when the goal is moved.
        self.low, self.cell = ends[0] - cell * ((ends[0] - ends.min(0) + margin) // cell), cell
        self.shape = ((ends.max(0) + margin - self.low) / cell).astype(int) + np.array([1, 2])
        heights = terrain.vertices[:, 2]
        self.floor = heights.min(initial=0.0)
        self.roof = heights.max(initial=0.0)
        self._storeys = self.roof - self.floor + 100 * cell

    def columns(self) -> Indices:
        every = np.arange(self.shape.prod()).reshape(self.shape)[:, :-1].ravel()
        return every[self._away(every) < self._margin]

    def centres(self, column: Indices) -> Floats:
        return self.low + self.cell * np.column_stack(np.divmod(column, self.shape[1]))

    def keys(self, column: Indices, height: Floats) -> Floats:
        """One number that sorts by column and then by height."""
        return column * self._storeys + (height - self.floor)

    def on_rim(self, column: Indices) -> Mask:
        return self._away(column) > self._margin - 2 * self.cell

    def _away(self, column: Indices) -> Floats:
        offsets, line = self.centres(column) - self._ends[0], self._ends[1] - self._ends[0]
        return length(
            offsets - np.outer(np.clip(offsets @ line / (line @ line + 1e-12), 0, 1), line)
        )


def _surfaces(terrain: Terrain, grid: _Grid) -> tuple[Indices, Floats, Indices]:
    """Sorted by column and height. Two probes a column, so that a crack hides no floor."""
    columns = grid.columns()
    probes = np.concatenate([grid.centres(columns) + way * grid.cell / 4 for way in (-1, 1)])
    probe, height, triangle = terrain.surfaces(probes)
    column = columns[probe % len(columns)]
    order = np.argsort(grid.keys(column, height))
    return column[order], height[order], triangle[order]


def _wall_keys(terrain: Terrain, grid: _Grid) -> Floats:
    """Sorted keys of points all over the steep faces, in each column that they come near."""
    low, high = grid.low - grid.cell, grid.low + grid.cell * grid.shape
    points = wall_points(terrain, np.append(low, grid.floor), np.append(high, grid.roof), grid.cell)
    cells = np.floor((points[:, :2] - grid.low) / grid.cell).astype(int)
    keys = [np.array([np.inf])]
    for corner in np.ndindex(2, 2):
        at = cells + corner
        inside = ((at >= 0) & (at < grid.shape)).all(1)
        keys.append(grid.keys(at[inside] @ [grid.shape[1], 1], points[inside, 2]))
    return np.sort(np.concatenate(keys))


def _risers(graph: csr_array, pairs: Indices, moves: Floats, size: float) -> Floats:
    """The structure tensor of the steps in height, spread over about a stride."""
    count = graph.shape[0]
    jumps = np.abs(moves[:, 2]) > _RISER * size
    ways = unit(moves[jumps, :2]) * np.sign(moves[jumps, 2:])
    uphill = np.zeros((count, 2))
    for nodes in pairs[:, jumps]:
        np.add.at(uphill, nodes, ways)
    tensor = (unit(uphill)[:, :, None] * unit(uphill)[:, None]).reshape(count, 4)
    links = csr_array((graph + graph.T > 0).astype(float))
    for _ in range(14 if jumps.any() else 0):
        tensor = (tensor + links @ tensor) / (1 + np.diff(links.indptr))[:, None]
    return tensor.reshape(count, 2, 2)
