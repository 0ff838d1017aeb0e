"""How much room a line leaves on either side, for the feet and for the body."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from ..kinematics.joint_limits import max_step
from ..motion.rotations import dot, forward_of, heading_of, right_of
from ..motion.signals import smooth
from ..terrain.terrain import Terrain
from ..terrain.walls import wall_points
from .survey import HEADROOM, SPACING

# In leg lengths.
ELBOW_ROOM, FAR = 0.5, 0.65
_WALL_SPACING, _BODY_DEPTH = 0.06, 0.2
_LANES = np.linspace(-0.5, 0.5, 21)
_FOOT_LANES = 4  # On either side of the line.
_EVERY = 4  # Stations from one look to the next.
_STRETCH = 32  # Looks that share one box of the scene.


def sidestep(terrain: Terrain, points: Floats, size: float) -> Floats:
    """The shift in plan (n, 2) that keeps both feet on the line's level and the body off walls."""
    headings = heading_of(np.gradient(points, axis=0))
    looks = np.arange(0, len(points), _EVERY)
    left, right = wall_gaps(
        terrain, points[looks], headings[looks], (max_step(size) / size, HEADROOM), size
    )
    wanted = np.clip(
        (right - left) / 2, -np.maximum(ELBOW_ROOM - right, 0), np.maximum(ELBOW_ROOM - left, 0)
    )
    fits = _footing(terrain, points, looks, right_of(headings[looks]), size)
    shifts = _LANES[_FOOT_LANES:-_FOOT_LANES]
    nearest = np.where(fits, np.abs(shifts - wanted[:, None]), np.inf).argmin(1)
    shift = np.where(fits.any(1), shifts[nearest], 0.0) * size
    if not shift.any():
        return np.zeros((len(points), 2))
    around = sliding_window_view(np.pad(shift, 12), 25)
    held = np.interp(np.arange(len(points)), looks, around.max(1) + around.min(1))
    return smooth(held, 0.3 / SPACING)[:, None] * right_of(headings)[:, :2]


def wall_gaps(
    terrain: Terrain, points: Floats, headings: Floats, band: tuple[float, float], size: float
) -> Floats:
    """Leg lengths (2, n) from each point to the nearest wall on its left and on its right.

    Only walls between two heights over the point count, and none beyond `FAR`.
    """
    gaps = np.full((2, len(points)), FAR)
    lows, highs = (
        points + np.array([way, way, z]) * size for way, z in zip((-FAR, FAR), band, strict=True)
    )
    for some, near in terrain.along(lows, highs, _STRETCH):
        low, high = lows[some].min(0), highs[some].max(0)
        walls = wall_points(terrain.part(near), low, high, _WALL_SPACING * size)
        ahead, right = forward_of(headings[some]), right_of(headings[some])
        along = ahead @ walls.T - dot(ahead, points[some])[:, None]
        look, wall = np.nonzero(np.abs(along) < _BODY_DEPTH * size)
        offsets = (walls[wall] - points[some][look]) / size
        within = (offsets[:, 2] > band[0]) & (offsets[:, 2] < band[1])
        across = dot(offsets, right[look])[within]
        np.minimum.at(gaps, ((across > 0).astype(int), some.start + look[within]), np.abs(across))
    return gaps


def _footing(
    terrain: Terrain, points: Floats, looks: np.ndarray, right: Floats, size: float
) -> np.ndarray:
    """For each look and each shift, whether the ground under both feet is the line's own."""
    probes = points[looks, None] + _LANES[:, None] * size * right[:, None]
    heights = terrain.height(probes, probes[..., 2] + max_step(size))
    # Stairs met at an angle reach the same level a little earlier or later in each lane.
    nearby = points[np.clip(looks[:, None] + np.arange(-28, 29, _EVERY), 0, len(points) - 1), 2]
    misfit = np.abs(heights[..., None] - nearby[:, None]).min(-1) / size
    sound = misfit < 0.06 + 0.45 * np.abs(_LANES) * (np.ptp(nearby, axis=1) < 0.06 * size)[:, None]
    return sliding_window_view(sound, 2 * _FOOT_LANES + 1, axis=1).all(-1)
