"""Few keys that follow some tracks: a cubic between each two, smooth through each."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from .banded import solve_banded
from .rotations import length

_OWN_SLOPE = 0.05  # Weight of a track's own slope at a key, so that none wiggles between frames.


@dataclass(frozen=True)
class Curves:
    """Through `values` (frames, tracks) on the frames of its `keys`, with `slopes` there.

    `played` is what they give on each frame.
    """

    values: Floats
    keys: Indices
    slopes: Floats
    played: Floats

    @classmethod
    def of(cls, values: Floats, keys: Indices, slopes: Floats) -> "Curves":
        return cls(values, keys, slopes, _played(*_basis(values, keys), slopes))

    def excess(self, allowed: Floats) -> Floats:
        """Each frame's error, as a share of what is `allowed` (frames, tracks)."""
        return length((self.played - self.values) / allowed)

    def within(self, allowed: Floats) -> "Curves":
        """With keys added where it strays. Away from them it stays as it is."""
        curves = self
        while len(added := _worst(curves.keys, curves.excess(allowed))):
            keys = np.union1d(curves.keys, added)
            slopes, is_new = _fitted(self.values, keys, allowed).slopes, np.isin(keys, added)
            kept = np.convolve(is_new, np.ones(3), "same") == 0
            slopes[kept] = curves.slopes[np.isin(curves.keys, keys[kept])]
            curves = Curves.of(self.values, keys, slopes)
        return curves


def fit_curves(values: Floats, allowed: Floats, wanted: Indices) -> Curves:
    """With keys on both ends and the `wanted` frames, and as few more as keep it `allowed`."""
    values, allowed = np.asfortranarray(values), np.asfortranarray(allowed)
    wanted = np.union1d(wanted, [0, len(values) - 1])
    curves = _fitted(values, wanted, allowed)
    while len(added := _worst(curves.keys, curves.excess(allowed))):
        curves = _fitted(values, np.union1d(curves.keys, added), allowed)
    # An early key is often needless once its neighbours are there, or if the next one moves up.
    is_free = np.bincount(wanted) == 0
    for turn in range(6):
        keys = curves.keys
        tried = np.arange(1 + turn % 3, len(keys) - 2, 3)
        tried = tried[is_free[keys[tried]]]
        moved = keys.copy()
        if turn >= 3:
            pairs = tried[is_free[keys[tried + 1]]]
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
    gap, ends = gaps[span], values.T[:, keys]
    t = (np.arange(len(values)) - keys[span]) / gap
    level = ends.take(span, 1) + np.diff(ends).take(span, 1) * (t * t * (3 - 2 * t))
    return level, gap * t * (1 - t) ** 2, gap * t * t * (t - 1), span


def _played(level: Floats, first: Floats, second: Floats, span: Indices, slopes: Floats) -> Floats:
    return (level + first * slopes.T.take(span, 1) + second * slopes.T.take(span + 1, 1)).T


def _fitted(values: Floats, keys: Indices, allowed: Floats) -> Curves:
    """The slopes of least squares."""
    level, first, second, span = _basis(values, keys)
    weights = 1 / (allowed * allowed)
    lack = weights.T * (values.T - level)
    pulls = np.array([first * first, second * second, first * second])[:, None]
    terms = np.concatenate([weights.T * pulls, [first * lack, second * lack]])
    aa, bb, ab, ra, rb = np.add.reduceat(terms, keys[:-1], -1)
    before, after = np.maximum(keys - 1, 0), np.minimum(keys + 1, len(values) - 1)
    bands = np.zeros((2, values.shape[1], len(keys)))
    bands[0] = _OWN_SLOPE * weights[keys].T
    right = bands[0] * (values[after] - values[before]).T / (after - before)
    bands[0, :, :-1] += aa
    bands[0, :, 1:] += bb
    bands[1, :, :-1] = ab
    right[:, :-1] += ra
    right[:, 1:] += rb
    slopes = solve_banded(bands.reshape(2, -1), right.ravel()).reshape(-1, len(keys)).T
    return Curves(values, keys, slopes, _played(level, first, second, span, slopes))
