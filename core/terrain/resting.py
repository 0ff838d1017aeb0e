"""The plane in which a flat thing comes to rest on a set of points."""

import numpy as np

from ..arrays import Floats

_TRIALS = np.stack(np.meshgrid(*[[0.0, -1.0, 1.0, -2.0, 2.0, -3.0, 3.0]] * 2), -1).reshape(-1, 2)


def resting_slope(plan: Floats, heights: Floats, guess: Floats, freedom: float) -> Floats:
    """The slope (n, 2) of the plane over all `heights` (n, points) that is lowest at the origin.

    `plan` (points, 2) must surround the origin. The search narrows in from `guess`, up to about
    `freedom` away; a point at -inf bears nothing.
    """
    if not len(guess):
        return guess
    slope, step, tilts = guess, freedom / 4, _TRIALS @ plan.T
    while step > 1e-4:
        level = (((heights - slope @ plan.T) / step)[:, None] - tilts).max(-1)
        # Of planes that are equally low, as on a ridge, take the one nearest to the guess.
        level += 1e-5 * np.hypot(*((slope - guess) / step + _TRIALS[:, None]).T)
        slope = slope + step * _TRIALS[level.argmin(1)]
        step /= 2.5
    return slope
