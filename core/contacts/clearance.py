"""How far a sole is over the ground, and how it slips there."""

import numpy as np

from ..arrays import Floats
from ..kinematics.sole import Sole
from ..motion.rotations import pick, stacked
from ..motion.signals import ease
from ..terrain.ground import Ground

OVER_LEVEL = 0.012  # Leg lengths of clearance: people's toes pass a floor by a centimetre.
OVER_EDGES = 0.02  # Leg lengths by which a sole clears a nosing, over it and beside it.
LEAVING = 0.5  # Leg lengths a second at which the least clearance grows, from either end.
UNDERFOOT = 0.3  # Leg lengths over a foothold. Anything higher is a table or a seat, not ground.
_STAIRS = 0.15  # Leg lengths of risers from which a swing is wholly one over edges.
_EDGE = 0.2  # The least drop, in half lengths of the foot.
_CUTS = np.arange(9) / 8  # An edge is found by cutting a segment so, twice.


def unevenness(risers: Floats, size: float) -> Floats:
    """From 0 for a swing over a floor or a ramp, to 1 for one over edges so many metres high."""
    return ease(risers / (_STAIRS * size))


def swing_margin(uneven: Floats, phase: Floats) -> Floats:
    """The leg lengths that a sole keeps over the ground, at a share of its swing."""
    return OVER_LEVEL + (OVER_EDGES - OVER_LEVEL) * uneven * np.sin(np.pi * phase)


def clearances(points: Floats, sole: Sole, under: Ground, ceiling: Floats) -> Floats:
    """The heights over the ground of the sole's `points` (frames, points, 3).

    Where a tread ends between two points, the one over it takes the height at the very edge.
    """
    ground = under.height_under(points, ceiling)
    gaps, drop = points[..., 2] - ground, _EDGE * sole.half_length
    uneven = np.flatnonzero(ground.min(1) < ground.max(1) - drop)
    ends, heights = np.hstack([sole.segments, sole.segments[::-1]]), pick(points[..., 2], uneven)
    (on, off), levels = ends, pick(ground, uneven)
    # Only a segment that is near to touching anything can matter.
    near = (levels.max(1) + gaps.min(1)[uneven] + drop / 2)[:, None]
    low = np.minimum(heights[:, on], heights[:, off]) < near
    row, segment = np.nonzero(low & (levels[:, off] < levels[:, on] - drop))
    if len(row):
        frame, on, off, each = uneven[row], on[segment], off[segment], np.arange(len(row))
        inner, level = points[frame, on], ground[frame, on]
        span = points[frame, off] - inner
        for _ in range(2):
            cuts = inner[:, None] + _CUTS[:, None] * span[:, None]
            found = under[frame].height_under(cuts, ceiling[frame])
            last = np.maximum((found < level[:, None] - drop / 2).argmax(1) - 1, 0)
            inner, level, span = cuts[each, last], found[each, last], span * _CUTS[1]
        np.minimum.at(gaps, (frame, on), inner[:, 2] - level)
    return gaps


def slips(points: Floats, gaps: Floats, touch: float) -> Floats:
    """How the stillest of the lowest points moves from each frame to the next, (frames - 1, 2)."""
    both = gaps[1:] + gaps[:-1]
    x, y = (points[1:, :, axis] - points[:-1, :, axis] for axis in range(2))
    speeds = x * x + y * y
    speeds[both > both.min(1, keepdims=True) + 2 * touch] = np.inf
    stillest = np.arange(len(speeds)), speeds.argmin(1)
    return stacked(x[stillest], y[stillest])
