"""The height map that the policy sees."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices
from ...terrain.grid import rings
from ...terrain.terrain import Terrain

_CELLS = 56  # Across a tile.
_CELL = 0.035  # m across a cell, at an adult's size.
FRAMES_A_TILE = 15  # In which a walker stays well inside it.
_DEEPEST = 1.5  # m under the pelvis. A drop is a drop, however far it goes on.
PROBES = rings((8, 16, 24, 32, 40), 0.48)  # In m from the pelvis: QuestEnvSim's 120 heights.


@dataclass(frozen=True)
class Tiles:
    """The ground round a route, rastered once so that a look-up costs next to nothing.

    Each tile serves half a second and holds what lies under the pelvis then, so stairs may wind
    over themselves. `corners` is (tiles, 2) and `heights` (tiles, cells, cells), both
    scaled to an adult's size.
    """

    corners: Floats
    heights: Floats

    @classmethod
    def along(cls, pelvis: Floats, terrain: Terrain, size: float) -> "Tiles":
        middles = np.arange(0, len(pelvis), FRAMES_A_TILE) + FRAMES_A_TILE // 2
        centres = pelvis[np.minimum(middles, len(pelvis) - 1)]
        cell = _CELL * size
        corners = centres[:, :2] - cell * _CELLS / 2
        steps = cell * (np.arange(_CELLS) + 0.5)
        grid = np.stack(np.meshgrid(steps, steps, indexing="ij"), -1)
        level = centres[:, 2, None, None]
        heights = terrain.height(corners[:, None, None] + grid, level + 0.1 * size)
        heights = np.maximum(heights, level - _DEEPEST * size)
        return cls((corners / size).astype(np.float32), (heights / size).astype(np.float32))

    @classmethod
    def join(cls, parts: list["Tiles"]) -> "Tiles":
        return cls(np.vstack([p.corners for p in parts]), np.vstack([p.heights for p in parts]))

    def under(self, tiles: Indices, points: Floats) -> Floats:
        """Heights at `points` (n, probes, 2), each row from its own tile."""
        cells = ((points - self.corners[tiles, None]) / _CELL).astype(np.int32)
        np.clip(cells, 0, _CELLS - 1, out=cells)
        flat = (tiles[:, None] * _CELLS + cells[..., 0]) * _CELLS + cells[..., 1]
        return self.heights.ravel()[flat]
