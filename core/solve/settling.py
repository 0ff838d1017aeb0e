"""The last millimetres: the skin itself rests on the ground, and rolls without slipping.

Rounded heels, the crease behind the toes and bumps in the ground all differ a little from the
rigid sole that the steps were made for.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..contacts.stances import Stances
from ..kinematics.sole import Sole
from ..motion.rotations import pick, stacked
from ..motion.signals import interpolate, smooth, spells
from ..terrain.terrain import Terrain

# In leg lengths.
_BEARING = 0.001  # Points this near to the lowest one bear weight with it.
_CLEAR = 0.01
_EDGE = 0.2  # The least drop, in half lengths of the foot.
_CUTS = np.arange(9) / 8  # An edge is found by cutting a segment so, twice.
_LEAVING = 0.6  # A second, for each second aloft.


def clearances(points: Floats, sole: Sole, terrain: Terrain, ceiling: Floats) -> Floats:
    """The heights over the ground of the sole's `points` (frames, points, 3).

    Where a tread ends between two points, the one over it takes the height at the very edge.
    """
    ground = terrain.height_under(points, ceiling)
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
            found = terrain.height_under(cuts, ceiling[frame])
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


def settling(
    points: Floats, sole: Sole, stances: Stances, terrain: Terrain, size: float, belt: Floats
) -> Floats:
    """How far to move the ankle on each frame, (frames, 3), when the sole's skin is at `points`."""
    fps = stances.fps
    gaps = clearances(points, sole, terrain, stances.ceiling(size))
    lowest = gaps.min(1)
    offset = np.zeros((len(points), 3), order="F")
    offset[:, 2] = np.where(stances.planted & np.isfinite(lowest), -lowest, 0)
    # A foot that tips over an edge bears on no point of its own, and already turns about that edge.
    on_edge = stances.held("edge") < (sole.ball[1] if sole.toes_bend else sole.tip)
    moves = slips(points, gaps, _BEARING * size) - belt[:2] / fps
    slipped = np.zeros((len(points), 2), order="F")
    slipped[1:] = np.cumsum(moves * ~on_edge[1:, None], axis=0)
    borne = (gaps < lowest[:, None] + 3 * _BEARING * size).sum(1)
    for first, stop in spells(stances.planted):
        offset[first:stop, :2] = slipped[first + borne[first:stop].argmax()] - slipped[first:stop]
    offset = stances.bridge(offset)

    least = size * np.minimum(_CLEAR, _LEAVING * stances.aloft)
    short = np.maximum(least - lowest - offset[:, 2], 0) * ~stances.planted
    rounded = smooth(maximum_filter1d(short, 2 * round(0.03 * fps) + 1), 0.02 * fps)
    offset[:, 2] += np.maximum(short, rounded * np.minimum(stances.aloft / 0.1, 1))
    return offset


def touching_up(
    points: Floats, sole: Sole, stances: Stances, frames: Floats, terrain: Terrain, size: float
) -> Floats:
    """How far to raise the ankle in a clip that was resampled at `frames` of a settled one."""
    tracks = np.column_stack([stances.aloft, stances.ceiling(size)])
    aloft, ceiling = interpolate(frames, np.arange(len(tracks)), tracks).T
    lowest = clearances(points, sole, terrain, ceiling).min(1)
    short = size * np.minimum(_CLEAR / 2, _LEAVING * aloft) - lowest
    return np.where((aloft == 0) & np.isfinite(lowest), short, np.maximum(short, 0))
