"""Least squares over tracks. Each frame is tied only to its neighbours, so the cost is linear."""

import numpy as np
from scipy.linalg.lapack import dpbsv

from ..arrays import Floats, Mask
from .signals import widened

_FIXED = 1e9  # A weight that holds a frame where it is.
_HARDENING = np.geomspace(1e-3, 1e3, 12)  # The floor's stiffness, pass by pass.
# For each order of difference: products of its stencil's terms, by lag and by the first's place.
_PRODUCTS = {
    1: np.array([[1.0, 1], [-1, 0], [0, 0]]),
    2: np.array([[1.0, 4, 1], [-2, -2, 0], [1, 0, 0]]),
}


def solve_banded(bands: Floats, right: Floats) -> Floats:
    """A positive definite system, from its lower `bands`. Both arguments are used up."""
    _, solution, failed = dpbsv(bands, right, lower=True, overwrite_ab=True, overwrite_b=True)
    if failed:
        raise np.linalg.LinAlgError("The system is not positive definite.")
    return solution


def roughness(order: int, weights: Floats) -> Floats:
    """The lower bands (..., 3, frames) of the form sum(weights * diff(x, order) ** 2)."""
    *stack, count = weights.shape
    shifted = np.zeros((*stack, order + 1, count + order))
    for place in range(order + 1):
        shifted[..., place, place : place + count] = weights
    return _PRODUCTS[order] @ shifted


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
        self._solved = widened(~fixed, 2)
        self._bands = self._bands[:, self._solved].T

    def above(self, floor: Floats) -> Floats:
        """The least such track that is nowhere else lower than `floor`."""
        whole = np.zeros(len(floor))
        floor = np.where(self._fixed, -1.0, np.maximum(floor, -1e3))[self._solved]
        track = np.zeros(len(floor))
        # A floor that hardens by degrees lets go of the frames that the track only grazes.
        for stiffness in _HARDENING if floor.max(initial=0) > 0 else []:
            bands, pressed = self._bands.copy(), stiffness * (track < floor)
            bands[:, 0] += pressed
            track = solve_banded(bands.T, pressed * floor)
        whole[self._solved] = track
        return whole
