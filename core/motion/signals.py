"""Tracks over time. The first axis is the frame."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats, Indices, Mask


def smooth(track: Floats, sigma: float) -> Floats:
    """A Gaussian blur of `sigma` frames, with no lag. A steady trend passes through unchanged."""
    reach = int(4 * sigma + 1)
    padding = [(reach, reach)] + [(0, 0)] * (track.ndim - 1)
    padded = np.pad(track, padding, "reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[reach:-reach]


def interpolate(times: Floats | Indices, knots: Floats | Indices, values: Floats) -> Floats:
    """Straight lines between `values` (knots, ...), held level beyond the ends."""
    columns = np.reshape(values, (len(knots), -1)).T
    tracks = np.stack([np.interp(times, knots, column) for column in columns], -1)
    return tracks.reshape(len(times), *np.shape(values)[1:])


def ease(share: Floats | float) -> Floats:
    """0 below 0 and 1 above 1, with no jump in speed between."""
    clipped = np.clip(share, 0, 1)
    return np.asarray(clipped * clipped * (3 - 2 * clipped))


def spells(mask: Mask) -> Indices:
    """The start and the stop of each run of True, (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def arc_length(points: Floats) -> Floats:
    """Distance along a line of points (n, 2 or 3), in plan."""
    return np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))
