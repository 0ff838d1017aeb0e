"""The columns of a grid in plan that lie near a line. Their number follows its length."""

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import length
from ..motion.signals import arc_length, interpolate

_BLOCKS = 6  # Across the margin. A block's columns are all measured from one piece of the line.
_FEW_PAIRS = 50_000  # Of points, that are quicker to measure than to index.


class Corridor:
    """`columns`, in order, that are `cell` apart and within `margin` of a `line` (n, 3).

    Each is so far `away` from it. All that they hold lies between two `heights`.
    """

    def __init__(self, line: Floats, margin: float, cell: float, heights: Floats) -> None:
        plan, self.margin, self.cell = line[:, :2], margin, cell
        # It is laid out from the start, so that it stays put when the goal is moved.
        self._low = plan[0] - cell * ((plan[0] - plan.min(0) + margin) // cell)
        self._shape = ((plan.max(0) + margin - self._low) / cell).astype(int) + 1
        self.row = int(self._shape[1]) + 1  # With a spare column, so that rows never join.
        self._floor, self._storeys = heights[0], np.ptp(heights) + 100 * cell
        self.columns, self.away = self._near(every(line, margin / _BLOCKS)[:, :2])

    def centres(self, column: Indices) -> Floats:
        return self._low + self.cell * np.array(np.divmod(column, self.row)).T

    def before(self, points: Floats) -> tuple[Indices, Mask]:
        """The column at the least corner of each point's cell, and whether the grid has that."""
        cells = np.floor((points[:, :2] - self._low) / self.cell).astype(int)
        return cells @ [self.row, 1], ((cells >= -1) & (cells < self._shape)).all(1)

    def keys(self, column: Indices, height: Floats) -> Floats:
        """One number that sorts by column and then by height."""
        return column * self._storeys + (height - self._floor)

    def shifted(self, keys: Floats, rows: int, columns: int) -> Floats:
        return keys + (rows * self.row + columns) * self._storeys

    def _near(self, line: Floats) -> tuple[Indices, Floats]:
        side = max(round(self.margin / _BLOCKS / self.cell), 1)
        width, across = side * self.cell, self.row // side + 1
        reach = int(self.margin / width) + 2
        around = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
        blocks = (((line - self._low) // width).astype(int)[:, None] + around).reshape(-1, 2)
        blocks = blocks[((blocks >= 0) & (blocks * side < self._shape)).all(1)]
        firsts = side * np.array(np.divmod(np.unique(blocks @ [across, 1]), across))
        middles = self._low + self.cell * (firsts.T + (side - 1) / 2)
        piece = _nearest((line[1:] + line[:-1]) / 2, middles)

        cells = firsts[..., None] + np.indices((side, side)).reshape(2, 1, -1)
        x, y = self.cell * cells + (self._low - line[piece]).T[..., None]
        run = np.diff(line, axis=0)[piece]
        (dx, dy), squared = run.T[..., None], length(run)[:, None] ** 2 + 1e-12
        # A piece counts as long as its neighbours, or the block's far columns would miss it.
        least, most = -np.minimum(piece, 2), 1 + np.minimum(len(line) - 2 - piece, 2)
        along = ((x * dx + y * dy) / squared).clip(least[:, None], most[:, None])
        away = np.sqrt((x - along * dx) ** 2 + (y - along * dy) ** 2)
        kept = (away < self.margin) & (cells < self._shape[:, None, None]).all(0)
        columns = (cells[0] * self.row + cells[1])[kept]
        order = np.argsort(columns, kind="stable")
        return columns[order], away[kept][order]


def _nearest(among: Floats, points: Floats) -> Indices:
    if len(among) * len(points) < _FEW_PAIRS:
        return length(points[:, None] - among).argmin(1)
    from scipy.spatial import KDTree  # Slow to import, and short ways need none.

    return KDTree(among).query(points)[1]


def every(line: Floats, spacing: float) -> Floats:
    """Two or more points along a line (n, 3), with its ends, at most `spacing` apart in plan."""
    along = arc_length(line) + 1e-9 * np.arange(len(line))
    return interpolate(np.linspace(0, along[-1], int(along[-1] / spacing) + 2), along, line)
