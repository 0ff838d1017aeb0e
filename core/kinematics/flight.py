"""With no contact to push on, nothing steers a body's centre."""

import numpy as np

from ..arrays import Floats, Mask
from ..motion.banded import roughness, second_differences, solve_banded, spread_back

_GIVE = 0.09  # s in which the legs take up a change to the flight.

_FALLING = 1e3  # How much more the flight counts than smoothness does on the ground.


def flight_offset(centre: Floats, wanted: Floats, flying: Mask, fps: float) -> Floats:
    """The least move (frames, 3) by which `centre` accelerates as `wanted` does in flight."""
    weights = np.where(flying[1:-1], _FALLING, 1.0)
    lacks = second_differences((wanted - centre).T) * flying[1:-1]
    bands = roughness(2, weights)
    bands[0] += np.where(flying, 1e-3, 1.0) * (_GIVE * fps) ** -4
    return solve_banded(bands, spread_back(weights * lacks).T)
