"""Least squares over tracks. Each frame is tied only to its neighbours, so the cost is linear."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import binary_dilation

from ..arrays import Floats, Mask

_FIXED = 1e9
_HARDENING = np.geomspace(1e-3, 1e3, 12)
_STENCILS = {1: (-1.0, 1.0), 2: (1.0, -2.0, 1.0)}


def roughness(order: int, weights: Floats) -> Floats:
    """The lower bands (..., 3, frames) of the form sum(weights * diff(x, order) ** 2)."""
    stencil, count = _STENCILS[order], weights.shape[-1]
    bands = np.zeros((*weights.shape[:-1], 3, count + order))
    for i, first in enumerate(stencil):
        for j, second in enumerate(stencil[i:]):
            bands[..., j, i : i + count] += first * second * weights
    return bands


def second_differences(tracks: Floats) -> Floats:
    """Along the last axis."""
    return tracks[..., 2:] - 2 * tracks[..., 1:-1] + tracks[..., :-2]


def spread_back(differences: Floats) -> Floats:
    """The transpose of `second_differences`."""
    padded = np.zeros((*differences.shape[:-1], differences.shape[-1] + 4))
    padded[..., 2:-2] = differences
    return second_differences(padded)


class Spline:
    """Smooth tracks that are zero on some `fixed` frames. A bump dies out in `slack` frames."""

    def __init__(self, fixed: Mask, slack: Floats) -> None:
        count = len(fixed)
        self._fixed = fixed
        # Critically damped: the track comes back to zero without swinging past it.
        self._bands = roughness(2, np.ones(count - 2)) + roughness(1, 2.0 / slack[1:] ** 2.0)
        self._bands[0] += _FIXED * fixed + slack**-4.0
        # Two fixed frames on either side pin a free stretch; the rest need no solving.
        self._solved = binary_dilation(~fixed, iterations=2)
        self._bands = self._bands[:, self._solved]

    def above(self, floor: Floats) -> Floats:
        """The least such track that is nowhere else lower than `floor`."""
        whole = np.zeros(len(floor))
        floor = np.where(self._fixed, -1.0, np.maximum(floor, -1e3))[self._solved]
        track = np.zeros(len(floor))
        # A floor that hardens by degrees lets go of the frames that the track only grazes.
        for stiffness in _HARDENING if floor.max(initial=0) > 0 else []:
            bands, pressed = self._bands.copy(), stiffness * (track < floor)
            bands[0] += pressed
            track = solveh_banded(bands, pressed * floor, lower=True, check_finite=False)
        whole[self._solved] = track
        return whole
