"""Furniture as a height map: solid from its top down, with the gaps between slats closed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import grey_closing, maximum_filter

from ..arrays import Floats, Indices
from ..motion.rotations import length
from .grid import spread
from .terrain import Terrain

_SLAT_GAP = 0.07  # leg lengths
_UPRIGHT = 0.3  # Cosine of the slope past which probes from above may miss a face.


@dataclass(frozen=True)
class HeightField:
    """`heights` (x, y) at points `cell` apart, starting from `low` in plan, up to a `ceiling`."""

    low: Floats
    cell: float
    heights: Floats
    ceiling: float

    @classmethod
    def of(cls, terrain: Terrain, box: Floats, cell: float, size: float) -> "HeightField":
        """The highest surfaces within `box` (2, 3). A wall is cut off at the box's top."""
        low, (bottom, top) = box[0, :2], box[:, 2]
        shape = np.ceil((box[1, :2] - low) / cell).astype(int) + 1
        terrain = terrain.near(box, cell)
        heights = np.maximum(terrain.height(low + cell * np.indices(shape).T, top).T, bottom)
        rims = _rims(terrain, top, cell)
        at = np.rint((rims[:, :2] - low) / cell).astype(int)
        within = ((at >= 0) & (at < shape)).all(1)
        np.maximum.at(heights, tuple(at[within].T), np.minimum(rims[within, 2], top))
        closed = grey_closing(heights, 2 * round(_SLAT_GAP * size / cell / 2) + 1)
        return cls(low, cell, np.ascontiguousarray(closed), top)

    def top(self, points: Floats) -> Floats:
        """The height at each point (..., 2 or 3)."""
        return self.heights[self._index(points, 0), self._index(points, 1)]

    @cached_property
    def thickened(self) -> "HeightField":
        """Everything two cells wider, so that sparse probes cannot miss a thin back or arm."""
        return replace(self, heights=maximum_filter(self.heights, 5))

    def depths(self, points: Floats) -> tuple[Floats, Floats]:
        """How far up, and how far along +Y, each point (..., 3) must go to be clear."""
        bottom, fronts = self._fronts
        level = np.clip((points[..., 2] - bottom) / self.cell + 0.5, 0, fronts.shape[1] - 1)
        lane = self._index(points, 0)
        top = self.heights.take(lane * self.heights.shape[1] + self._index(points, 1))
        front = fronts.take(lane * fronts.shape[1] + level.astype(int))
        return top - points[..., 2], front - points[..., 1]

    def _index(self, points: Floats, axis: int) -> Indices:
        cells = (points[..., axis] - self.low[axis]) / self.cell + 0.5
        return np.clip(cells, 0, self.heights.shape[axis] - 1).astype(int)

    @cached_property
    def _fronts(self) -> tuple[float, Floats]:
        """The lowest level, and for each x and level the greatest y that is solid."""
        bottom = self.heights.min()
        levels = np.arange(bottom, self.heights.max() + 2 * self.cell, self.cell)
        skyline = np.maximum.accumulate(self.heights[:, ::-1], axis=1)
        solid = np.array([len(row) - np.searchsorted(row, levels, "right") for row in skyline])
        return bottom, self.low[1] + (solid - 1) * self.cell


def _rims(terrain: Terrain, ceiling: float, spacing: float) -> Floats:
    """Points along the edges of the upright faces, which hold the top of even the thinnest back."""
    corners = terrain.vertices[terrain.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    upright = np.abs(normals[:, 2]) < _UPRIGHT * length(normals)
    corners = corners[upright & (corners[..., 2].min(1) < ceiling)]
    starts = corners.reshape(-1, 3)
    runs = np.roll(corners, 1, axis=1).reshape(-1, 3) - starts
    counts = (1.5 * length(runs[:, :2]) / spacing).astype(int) + 1
    edge, rank = spread(counts)
    return starts[edge] + (rank / counts[edge])[:, None] * runs[edge]
