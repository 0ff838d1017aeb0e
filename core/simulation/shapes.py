"""Convex solids for links, each given by its corners."""

import numpy as np

from ..arrays import Floats
from ..kinematics.sole import Sole
from ..motion.rotations import unit

_THINNEST = 0.02  # Leg lengths. Skin that is thinner makes no solid; a sole is this thick.
_SLIVER = 0.004  # Leg lengths. A sole that is flat to within this is made flat.
_GRID = np.stack(np.meshgrid(*3 * [np.arange(-1.0, 2)]), -1).reshape(-1, 3)
_DIRECTIONS = unit(_GRID[_GRID.any(1)])


def skin_shape(points: Floats, size: float) -> Floats | None:
    """The outermost of a link's skin points, or None if they make no solid."""
    if len(points) < 4:
        return None
    spread = points - points.mean(0)
    axes = np.linalg.svd(spread, full_matrices=False)[2]
    extent = np.ptp(spread @ axes.T, axis=0)
    if extent.min() < _THINNEST * size:
        return None
    return _outermost(points, np.vstack([_DIRECTIONS, _DIRECTIONS / extent @ axes]))


def limb_shape(ends: Floats, radius: float) -> Floats:
    """A rounded solid from the origin to each of `ends` (n, 3)."""
    centres = np.vstack([np.zeros(3), ends])
    return _outermost((centres[:, None] + radius * _DIRECTIONS).reshape(-1, 3), _DIRECTIONS)


def foot_shape(sole: Sole, kind: str, toed: bool, size: float, skin: Floats) -> Floats:
    """The foot about its ankle, or the toes about the ball, as tall as their `skin` is."""
    points = np.vstack([sole.outline, sole.outline * [0.9, 1, 1] + [0, 0, _THINNEST * size]])
    if kind == "toe":  # Toes reach back under their hinge, so that they can bear weight alone.
        origin, points = sole.ball, _cut(points, sole.ball[1] - _THINNEST * size, 1)
    else:
        origin = sole.ankle
        points = np.vstack([_cut(points, sole.ball[1], -1) if toed else points, origin])
    upper = skin[skin[:, 2] + origin[2] > _THINNEST * size]
    upward = _GRID[(_GRID[:, 2] > 0) & _GRID.all(1)] * [2, 2, 1]
    return np.vstack([_rolled_on(points, size) - origin, _outermost(upper, upward)])


def _cut(points: Floats, y: float, side: int) -> Floats:
    """Points whose hull is the part of the hull of `points` on one side of a plane across Y."""
    kept = side * (points[:, 1] - y) >= 0
    near, far = points[kept][:, None], points[~kept]
    share = (y - near[..., 1]) / (far[:, 1] - near[..., 1])
    return np.vstack([points[kept], (near + share[..., None] * (far - near)).reshape(-1, 3)])


def _rolled_on(points: Floats, size: float) -> Floats:
    """The outermost points, with more of them underneath. A nearly flat sole is made flat."""
    points = points.copy()
    points[points[:, 2] < _SLIVER * size, 2] = 0
    tilts = [_DIRECTIONS * [tilt, tilt, 1] for tilt in (1, 0.3, 0.02)]
    # The slight skew picks corners, and not the middles of flat faces.
    return _outermost(points, np.vstack(tilts) + np.array([1e-5, 2e-5, 0]))


def _outermost(points: Floats, directions: Floats) -> Floats:
    return points[np.unique((points @ directions.T).argmax(0))] if len(points) else points
