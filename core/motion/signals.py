"""Tracks over time. The first axis is the frame."""

from functools import lru_cache
from typing import overload

import numpy as np

from ..arrays import Floats, Indices, Mask

_SHORT = 80  # Frames up to which a blur is quicker as one product.
_WIDE, _FEW = 12, 8  # Frames of reach from which, and columns up to which, numpy blurs quicker.
_BRIEF = 600  # Frames under which it does so for one column, at any reach.


def smooth(track: Floats, sigma: float) -> Floats:
    """A Gaussian blur of `sigma` frames, with no lag. A steady trend passes through unchanged."""
    from scipy.ndimage import correlate1d  # Enabling the add-on must not load scipy.

    track, reach = np.asarray(track, float), int(4 * sigma + 0.5)
    if reach < len(track):  # As below, which takes longer than the blur of a short track.
        before, after = (
            2 * track[0] - track[reach:0:-1],
            2 * track[-1] - track[-2 : -2 - reach : -1],
        )
        mirrored = np.concatenate([before, track, after])
    else:
        padding = [(reach, reach)] + [(0, 0)] * (track.ndim - 1)
        mirrored = np.pad(track, padding, "reflect", reflect_type="odd")
    bell = _bell(float(sigma), reach)
    if track.ndim == 1 and len(track) and (reach >= _WIDE or len(track) < _BRIEF):
        return np.correlate(mirrored, bell)
    if reach < _WIDE or not 0 < track[:1].size <= _FEW:
        return correlate1d(mirrored, bell, 0, mirrored)[reach : reach + len(track)]
    columns = mirrored.reshape(len(mirrored), -1).T
    return np.array([np.correlate(column, bell) for column in columns]).T.reshape(track.shape)


@lru_cache(maxsize=256)
def _bell(sigma: float, reach: int) -> Floats:
    bell = (
        np.exp(-0.5 / (sigma * sigma) * np.arange(-reach, reach + 1) ** 2) if reach else np.ones(1)
    )
    return bell / bell.sum()


def blur(track: Floats, sigma: float) -> Floats:
    """`smooth` for a finite track, and many times quicker for the short ones of a live loop."""
    if len(track) > _SHORT:
        return smooth(track, sigma)
    return (_blurring(len(track), sigma) @ track.reshape(len(track), -1)).reshape(track.shape)


@lru_cache(256)
def _blurring(count: int, sigma: float) -> Floats:
    return smooth(np.eye(count), sigma)


def envelope(need: Floats, sigma: float) -> Floats:
    """A smooth track that is about as high as `need` wherever that peaks. `sigma` is in frames."""
    from scipy.ndimage import maximum_filter1d  # Enabling the add-on must not load scipy.

    return smooth(maximum_filter1d(need, 2 * round(1.5 * sigma) + 1, axis=0), sigma).clip(0)


def ramped(ceiling: Floats, rises: Floats) -> Floats:
    """The highest track under `ceiling` that changes by at most `rises` from frame to frame."""
    ramp = np.cumsum(rises)
    onward = np.minimum.accumulate(ceiling - ramp) + ramp
    return np.minimum.accumulate((onward + ramp)[::-1])[::-1] - ramp


def window(clock: Floats, start: float, end: float, fade: float) -> Floats:
    """1 from `start` to `end`, and eased to 0 over `fade` outside them."""
    return ease(1 + np.subtract(clock, start) / fade) * ease(1 + np.subtract(end, clock) / fade)


def interpolate(times: Floats | Indices, knots: Floats | Indices, values: Floats) -> Floats:
    """Straight lines between `values` (knots, ...), held level beyond the ends."""
    columns = np.reshape(values, (len(knots), -1), order="F").T
    tracks = np.array([np.interp(times, knots, column) for column in columns]).T
    return tracks.reshape(len(times), *np.shape(values)[1:], order="F")


@overload
def ease(share: Floats) -> Floats: ...
@overload
def ease(share: float) -> float: ...
def ease(share: Floats | float) -> Floats | float:
    """0 below 0 and 1 above 1, with no jump in speed between."""
    clipped = np.minimum(np.maximum(share, 0.0), 1.0)
    return clipped * clipped * (3 - 2 * clipped)


def spells(mask: Mask) -> Indices:
    """The start and the stop of each run of True, (runs, 2)."""
    padded = np.concatenate([[False], mask, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def widened(mask: Mask, reach: int) -> Mask:
    """True within `reach` frames of any True."""
    return np.convolve(mask, np.ones(2 * reach + 1))[reach : reach + len(mask)] > 0


def arc_length(points: Floats) -> Floats:
    """Distance along a line of points (n, 2 or 3), in plan."""
    return np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))
