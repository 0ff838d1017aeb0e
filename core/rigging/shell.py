"""A body as something to keep clear of: a stack of rings of upright walls.

It has no top, so no probe from above meets it, and nobody stands on it or climbs it.
"""

import numpy as np

from ..arrays import Floats, Indices

_RINGS = 4  # Along a limb: enough for a calf or a waist.
_SIDES = 8  # Round it: an octagon is within 8% of a circle.
_ANGLES = 2 * np.pi * np.arange(_SIDES) / _SIDES
_NORMALS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def shell(points: Floats, least_height: float) -> tuple[Floats, Indices]:
    """Vertices and triangles round `points` (n, 3). One who lies down must not be stepped over."""
    heights = points[:, 2].copy()
    levels = np.linspace(heights.min(), heights.max(), _RINGS + 1)
    ring = sum((heights > level).view(np.uint8) for level in levels[1:-1])
    counts = np.bincount(ring, minlength=_RINGS)
    reaches = _NORMALS @ points.T[:2].take(np.argsort(ring, kind="stable"), 1)
    reach = np.full((_RINGS, _SIDES), -np.inf)
    reach[counts > 0] = np.maximum.reduceat(reaches, (counts.cumsum() - counts)[counts > 0], 1).T
    # A long face can pass through a ring in which it has no vertex.
    below, above = np.maximum.accumulate(reach), np.maximum.accumulate(reach[::-1])[::-1]
    reach = np.minimum(below, np.where(np.isfinite(above), above, below))
    if levels[-1] < levels[0] + least_height:
        reach[:], levels = reach.max(0), levels[0] + np.linspace(0, least_height, _RINGS + 1)

    # Each corner is where one side meets the next.
    turn = _ANGLES[1]
    along = (np.roll(reach, -1, 1) - np.cos(turn) * reach) / np.sin(turn)
    corners = reach[..., None] * _NORMALS + along[..., None] * _NORMALS[:, ::-1] * [-1, 1]
    vertices = np.empty((_RINGS, 2, _SIDES, 3))
    vertices[..., :2] = corners[:, None]
    vertices[..., 2] = np.column_stack([levels[:-1], levels[1:]])[..., None]
    return vertices.reshape(-1, 3), _TRIANGLES


def _triangles() -> Indices:
    low, high = np.arange(2 * _RINGS * _SIDES).reshape(_RINGS, 2, _SIDES).swapaxes(0, 1)
    next_low, next_high = np.roll(low, -1, 1), np.roll(high, -1, 1)
    return np.stack([low, next_low, next_high, low, next_high, high], -1).reshape(-1, 3)


_TRIANGLES = _triangles()
