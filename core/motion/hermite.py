"""Few keys that follow some tracks: a cubic between each two, smooth through each."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from .banded import solve_banded

_OWN_SLOPE = 0.05  # Weight of a track's own slope at a key, so that none wiggles between frames.


@dataclass(frozen=True)
class Curves:
    """Through `values` (frames, tracks) on the frames of its `keys`, with `slopes` there."""

    values: Floats
    keys: Indices
    slopes: Floats

    def played(self) -> Floats:
        level, first, second, span = _basis(self.values, self.keys)
        return level + first * self.slopes[span] + second * self.slopes[span + 1]

    def excess(self, allowed: Floats) -> Floats:
        """Each frame's error, as a share of what is `allowed` (frames, tracks)."""
        return np.sqrt((((self.played() - self.values) / allowed) ** 2).sum(1))

    def within(self, allowed: Floats) -> "Curves":
        """With keys added where it strays. Away from them it stays as it is."""
        curves = self
        while len(added := _worst(curves.keys, curves.excess(allowed))):
            keys = np.union1d(curves.keys, added)
            slopes, is_new = _fitted(self.values, keys, allowed).slopes, np.isin(keys, added)
            kept = np.convolve(is_new, np.ones(3), "same") == 0
            slopes[kept] = curves.slopes[np.isin(curves.keys, keys[kept])]
            curves = Curves(self.values, keys, slopes)
        return curves


def fit_curves(values: Floats, allowed: Floats, wanted: Indices) -> Curves:
    """With keys on both ends and the `wanted` frames, and as few more as keep it `allowed`."""
    wanted = np.union1d(wanted, [0, len(values) - 1])
    curves = _fitted(values, wanted, allowed)
    while len(added := _worst(curves.keys, curves.excess(allowed))):
        curves = _fitted(values, np.union1d(curves.keys, added), allowed)
    # An early key is often needless once its neighbours are there, or if the next one moves up.
    for turn in range(6):
        keys = curves.keys
        tried = np.arange(1 + turn % 3, len(keys) - 2, 3)
        tried = tried[~np.isin(keys[tried], wanted)]
        moved = keys.copy()
        if turn >= 3:
            pairs = tried[~np.isin(keys[tried + 1], wanted)]
            moved[pairs + 1] = (keys[pairs] + keys[pairs + 1] + 1) // 2
        trial = _fitted(values, np.delete(moved, tried), allowed)
        strays = np.append(0, np.cumsum(trial.excess(allowed) > 1))
        failed = tried[strays[keys[tried + 2]] > strays[keys[tried - 1]]]
        moved[failed + 1] = keys[failed + 1]
        curves = _fitted(values, np.delete(moved, np.setdiff1d(tried, failed)), allowed)
    return curves.within(allowed)


def _worst(keys: Indices, excess: Floats) -> Indices:
    """Between each two keys, the frame that strays most, if any strays."""
    excess[keys] = 0
    worst = np.repeat(np.maximum.reduceat(excess, keys[:-1]), np.diff(keys))
    return np.flatnonzero((excess[:-1] == worst) & (worst > 1))


def _basis(values: Floats, keys: Indices) -> tuple[Floats, Floats, Floats, Indices]:
    """On each frame: the curve with level keys, the pull of the slope at each end, and the span."""
    gaps = np.diff(keys)
    span = np.append(np.repeat(np.arange(len(gaps)), gaps), len(gaps) - 1)
    gap = gaps[span, None]
    t = (np.arange(len(values)) - keys[span])[:, None] / gap
    level = values[keys[span]] + np.diff(values[keys], axis=0)[span] * (t * t * (3 - 2 * t))
    return level, gap * t * (1 - t) ** 2, gap * t * t * (t - 1), span


def _fitted(values: Floats, keys: Indices, allowed: Floats) -> Curves:
    """The slopes of least squares."""
    level, first, second, _ = _basis(values, keys)
    weights, lack = allowed**-2.0, values - level
    terms = first * first, second * second, first * second, first * lack, second * lack
    aa, bb, ab, ra, rb = (np.add.reduceat(weights * each, keys[:-1]).T for each in terms)
    before, after = np.maximum(keys - 1, 0), np.minimum(keys + 1, len(values) - 1)
    bands = np.zeros((2, values.shape[1], len(keys)))
    bands[0] = _OWN_SLOPE * weights[keys].T
    right = bands[0] * (values[after] - values[before]).T / (after - before)
    bands[0, :, :-1] += aa
    bands[0, :, 1:] += bb
    bands[1, :, :-1] = ab
    right[:, :-1] += ra
    right[:, 1:] += rb
    slopes = solve_banded(bands.reshape(2, -1), right.ravel())
    return Curves(values, keys, slopes.reshape(-1, len(keys)).T)
