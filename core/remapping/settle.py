"""The last millimetres: the skin itself rests on the ground, and rolls without slipping.

Rounded heels, the crease behind the toes and bumps in the ground all differ a little from the
rigid sole that the steps were made for.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..gait.sole import Sole
from ..motion.clip import Clip
from ..motion.rotations import length
from ..motion.signals import interpolate, smooth, spells
from ..terrain.terrain import Terrain
from .stance import Stances

# In leg lengths.
_BEARING = 0.001  # Points this near to the lowest one bear weight with it.
_CLEAR = 0.01
_EDGE, _HALVINGS = (
    0.2,
    6,
)  # The least drop, in half lengths of the foot; and how finely it is found.
_LEAVING = 0.6  # A second, for each second aloft.


def clearances(clip: Clip, sole: Sole, terrain: Terrain, ceiling: Floats) -> tuple[Floats, Floats]:
    """The sole's points (frames, points, 3), and their heights over the ground.

    Where a tread ends between two points, the one over it takes the height at the very edge.
    """
    points = sole.skin.pose(clip)
    ground = np.maximum(terrain.height_under(points, ceiling), ceiling[:, None] - 1e3)
    gaps, drop = points[..., 2] - ground, _EDGE * sole.half_length
    uneven = np.flatnonzero(np.ptp(ground, axis=1) > drop)
    behind, ahead = sole.segments
    steps = ground[uneven][:, behind] - ground[uneven][:, ahead]
    row, segment = np.nonzero(np.abs(steps) > drop)
    if len(row):
        frame, falls = uneven[row], steps[row, segment] > 0
        ends = behind[segment], ahead[segment]
        on, off = np.where(falls, *ends), np.where(falls, *ends[::-1])
        inner, outer, level = points[frame, on], points[frame, off], ground[frame, on]
        for _ in range(_HALVINGS):
            middle = (inner + outer) / 2
            height = terrain.height(middle, ceiling[frame])
            over = height > level - drop / 2
            inner[over], outer[~over], level[over] = middle[over], middle[~over], height[over]
        np.minimum.at(gaps, (frame, on), inner[:, 2] - level)
    return points, np.where(gaps < 1e2, gaps, np.inf)


def slips(points: Floats, gaps: Floats, touch: float) -> Floats:
    """How the stillest of the lowest points moves from each frame to the next, (frames - 1, 2)."""
    both = np.minimum(gaps[1:] + gaps[:-1], 1e6) / 2
    moves = np.diff(points[..., :2], axis=0)
    bearing = both <= both.min(1, keepdims=True) + touch
    return moves[np.arange(len(moves)), np.where(bearing, length(moves), np.inf).argmin(1)]


def settling(
    clip: Clip, sole: Sole, stances: Stances, terrain: Terrain, size: float, belt: Floats
) -> Floats:
    """How far to move the ankle on each frame, (frames, 3)."""
    points, gaps = clearances(clip, sole, terrain, stances.ceiling(size))
    lowest = gaps.min(1)
    offset = np.zeros((len(clip), 3))
    offset[:, 2] = np.where(stances.planted & np.isfinite(lowest), -lowest, 0)
    # A foot that tips over an edge bears on no point of its own, and already turns about that edge.
    on_edge = stances.each("edge")[stances.last] < (sole.ball[1] if sole.toes_bend else sole.tip)
    moves = slips(points, gaps, _BEARING * size) - belt[:2] / clip.fps
    slipped = np.cumsum(np.pad(moves * ~on_edge[1:, None], [(1, 0), (0, 0)]), axis=0)
    borne = (gaps < lowest[:, None] + 3 * _BEARING * size).sum(1)
    for first, stop in spells(stances.planted):
        offset[first:stop, :2] = slipped[first + borne[first:stop].argmax()] - slipped[first:stop]
    offset = stances.bridge(offset)

    least = size * np.minimum(_CLEAR, _LEAVING * stances.aloft)
    short = np.maximum(least - lowest - offset[:, 2], 0) * ~stances.planted
    rounded = smooth(maximum_filter1d(short, 2 * round(0.03 * clip.fps) + 1), 0.02 * clip.fps)
    offset[:, 2] += np.maximum(short, rounded * np.minimum(stances.aloft / 0.1, 1))
    return offset


def touching_up(
    clip: Clip, sole: Sole, stances: Stances, frames: Floats, terrain: Terrain, size: float
) -> Floats:
    """How far to raise the ankle in a clip that was resampled at `frames` of a settled one."""
    tracks = np.column_stack([stances.aloft, stances.ceiling(size)])
    aloft, ceiling = interpolate(frames, np.arange(len(tracks)), tracks).T
    lowest = clearances(clip, sole, terrain, ceiling)[1].min(1)
    short = size * np.minimum(_CLEAR / 2, _LEAVING * aloft) - lowest
    return np.where((aloft == 0) & np.isfinite(lowest), short, np.maximum(short, 0))
