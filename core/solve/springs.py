"""The least that a body must give to open some gaps. Each freedom is a critically damped spring."""

import numpy as np

from ..arrays import Floats, Indices
from ..motion.banded import solve_banded

_WALL = 1e4  # The cost of a freedom out of its bounds, beside one within them.
_DAMPING = 0.5  # The cost of a step, beside that of where it leads.
_ACTIVE_SETS = 5  # Guesses at which gaps bind, at most.


class Springs:
    """Amounts are (looks, freedoms), in units of their cost, between `least` and `most`.

    The looks are at some `times`, and each freedom changes over its own seconds, its `lags`.
    """

    def __init__(self, times: Floats, lags: Floats, least: Floats, most: Floats) -> None:
        self._least, self._most = least, most
        rates = 1 / np.diff(times)
        middles = 2 / (times[2:] - times[:-2])
        early, late = middles * rates[:-1], middles * rates[1:]
        speed, change = _squared([-rates, rates]), _squared([early, -early - late, late])
        self._bands = speed[..., None] * 2 * lags**2 + change[..., None] * lags**4
        self._bands[0] += 1 + _DAMPING

    def cheapest(self, look: Indices, slopes: Floats, lack: Floats, now: Floats) -> Floats:
        """Near to the amounts `now`. Each gap is on a `look`, in order, and opens by `slopes`."""
        wanted, amounts, tried = lack + (slopes * now[look]).sum(1), now, list[bytes]()
        for _ in range(_ACTIVE_SETS):
            binding = np.flatnonzero((slopes * amounts[look]).sum(1) < wanted)
            within = np.clip(amounts, self._least, self._most)
            tried.append(binding.tobytes() + np.sign(within - amounts).tobytes())
            if tried[-2:-1] == tried[-1:]:
                break
            walls = _WALL * (within != amounts)
            pulls = walls * within + _DAMPING * now
            amounts = self._balanced(look[binding], slopes[binding], wanted[binding], walls, pulls)
        return amounts

    def _balanced(
        self, look: Indices, slopes: Floats, wanted: Floats, walls: Floats, pulls: Floats
    ) -> Floats:
        """Freedoms that nothing pulls on stay at rest, and are left out of the system."""
        amounts, used = np.zeros(pulls.shape), np.flatnonzero(slopes.any(0) | pulls.any(0))
        if not (count := len(used)):
            return amounts
        slopes, pulls = slopes[:, used], pulls[:, used]
        bands = np.zeros((len(pulls), count, 2 * count + 1))
        bands[..., ::count] = self._bands[..., used].transpose(1, 2, 0)
        bands[..., 0] += walls[:, used]
        if len(look):
            firsts, (one, other) = np.flatnonzero(np.diff(look, prepend=-1)), np.triu_indices(count)
            ties = np.add.reduceat(slopes[:, one] * slopes[:, other], firsts)
            bands[look[firsts, None], one, other - one] += ties
            pulls[look[firsts]] += np.add.reduceat(slopes * wanted[:, None], firsts)
        found = solve_banded(bands.reshape(pulls.size, -1).T, pulls.ravel())
        amounts[:, used] = found.reshape(pulls.shape)
        return amounts


def _squared(stencil: list[Floats]) -> Floats:
    """The three lower bands (3, looks) of the sum of squares of a difference with these terms."""
    count = len(stencil[0])
    bands = np.zeros((3, count + len(stencil) - 1))
    for first, one in enumerate(stencil):
        for lag, other in enumerate(stencil[first:]):
            bands[lag, first : first + count] += one * other
    return bands
