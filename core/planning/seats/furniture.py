"""What a body meets of a seat: its surface, its arms and its rung. In the seat's frame."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...terrain.height_field import HeightField
from ...terrain.terrain import Terrain
from ...terrain.walls import wall_points
from .scoring import EDGE_DROP
from .sitter import Sitter

# In leg lengths.
RAISED = 0.13
"""What stands this far over the seat is an arm or a back."""
_CELL = 0.01
_EXTENT = np.array([[-0.7, -1.1, -1.3], [0.7, 0.65, 1.2]])
_BESIDE = np.linspace(-0.3, -0.08, 8)  # Where a forearm would lie.
_HIGHEST_ARM, _WIDEST_ARMS = 0.42, 0.5
_HIGH = 0.76  # Up to this height people perch, with their feet on the floor.
_DEEP, _HIGH_SOFA = 0.75, 0.66  # They climb into a deep seat sooner.
_RUNG_LEVELS, _RUNG_REACH, _RUNG_SAG = (-0.62, -0.33), (-0.22, 0.3), 0.015


@dataclass(frozen=True)
class Furniture:
    """The seat runs back for `length`, and is clear between the two `sides`, which are x values.

    `armrests` has a point on top of the left and the right arm, if there is one. `rung` (2, 3) is
    where the soles' middles can rest, on a seat so `high` that the feet leave the floor.
    """

    relief: HeightField
    floor: float
    length: float
    high: bool
    sides: Floats
    armrests: tuple[Floats | None, ...]
    rung: Floats | None

    def depths(self, points: Floats) -> tuple[Floats, Floats]:
        """How far up, and how far ahead, points must go to leave the seat and its back."""
        within = points.copy(order="K")
        within[..., 0] = np.clip(points[..., 0], *self.sides)
        return self.relief.depths(within)

    def inside(self, points: Floats) -> Floats:
        """How deep points are in any of it, arms included; negative outside."""
        depth = np.minimum(*self.relief.depths(points))
        beside = np.maximum(self.sides[0] - points[..., 0], points[..., 0] - self.sides[1])
        return np.minimum(depth, np.maximum(beside, np.minimum(*self.depths(points))))


def measure_furniture(terrain: Terrain, floor: float, body: Sitter) -> Furniture:
    size = body.size
    relief = HeightField.of(terrain, _EXTENT * size, _CELL * size, size)
    rows = np.arange(0.1, -_EXTENT[0, 1], _CELL) * size
    ended = relief.top(np.column_stack([0 * rows, -rows])) < -EDGE_DROP * size
    sides, armrests = zip(*(_side(relief, way, size) for way in (-1, 1)), strict=True)
    length = rows[ended.argmax() if ended.any() else -1]
    high = -floor / size > (_HIGH_SOFA if length > _DEEP * size else _HIGH)
    return Furniture(
        relief=relief,
        floor=floor,
        length=length,
        high=bool(high),
        sides=np.array(sides),
        armrests=armrests,
        rung=_rung(terrain, floor, body) if high else None,
    )


def _side(relief: HeightField, way: int, size: float) -> tuple[float, Floats | None]:
    """How far the seat is clear to one side, and the top of the armrest there."""
    lanes = way * np.arange(0.15, _EXTENT[1, 0], _CELL)
    heights = relief.top(size * np.stack(np.meshgrid(lanes, _BESIDE), -1)) / size
    raised = (heights > RAISED).mean(0) > 0.5
    if not raised.any():
        return way * np.inf, None
    inner = raised.argmax()
    tops = np.median(heights[:, inner : inner + 12], axis=0)
    crest = np.flatnonzero(tops > tops.max() - 0.015)
    lane = lanes[inner + crest[min(len(crest) // 2, 4)]]
    usable = tops.max() < _HIGHEST_ARM and abs(lane) < _WIDEST_ARMS
    rest = size * np.array([lane, _BESIDE[-2], tops.max()])
    return size * (lanes[inner] - way * 2 * _CELL), rest if usable else None


def _rung(terrain: Terrain, floor: float, body: Sitter) -> Floats | None:
    """A level bar across the front of a stool, with room over it for both feet."""
    size, sole = body.size, body.soles[0]
    apart = max(1.15 * sole.half_width, 0.075 * size)
    lanes = np.add.outer([-apart, apart], np.linspace(-1, 1, 5) * sole.half_width).ravel()
    rows = np.arange(*_RUNG_REACH, 0.003) * size
    lowest, highest = np.multiply(_RUNG_LEVELS, size)
    heights = terrain.height(np.stack(np.meshgrid(lanes, rows), -1), highest)
    tops = heights.max(0)
    if tops.min() < max(lowest, floor + RAISED * size) or np.ptp(tops) > _RUNG_SAG * size:
        return None
    front = len(rows) - 1 - (heights[::-1] > tops - 0.003 * size).argmax(0)
    # The heels are hooked over it, which keeps the shins upright and the knees high.
    middles = rows[front[[2, 7]]] - sole.ankle[1]
    rests = np.column_stack([[-apart, apart], middles, [tops.max()] * 2])
    low = [lanes[0], rests[:, 1].min() - sole.half_length, tops.max() + 0.02 * size]
    high = [lanes[-1], rests[:, 1].max() + sole.half_length, tops.max() + 0.2 * size]
    return None if len(wall_points(terrain, np.array(low), np.array(high), 0.02 * size)) else rests
