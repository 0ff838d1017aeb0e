"""Read a route as a sequence of treads, and the step length that each part of it asks for."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import grey_closing

from ..arrays import Floats, Indices, Mask
from ..motion.character import tempo_of
from ..motion.signals import ramped, smooth
from ..presets import read_preset
from .route import Route
from .stepper import Strides

_LEAST_RISER = 0.035  # Leg lengths. A lower jump is a bump in the floor.
_ONE_STEP_TREAD = 0.85  # Leg lengths. Deeper than this, and than a step, a tread takes two.

_RIDGE = 0.38  # Leg lengths. Anything narrower that stands alone is stepped over.
_NEAR_A_RISER = 0.6  # Leg lengths: the longest walking step across one.
_FIRST_STEP = 0.4  # Leg lengths, from or to a stand.
_GROWTH = 0.36  # Leg lengths. It takes a walker a stride to get from a stand to a full step.
_SLOPE_SHORTENS = 3.0  # By the slope's square: a tenth off each step on 11 degrees.
_TURN_PER_STEP = np.radians(32)  # The most that a step turns without shortening.


@dataclass(frozen=True)
class Treads:
    """For each station: the ground's `levels` with cracks closed, and the `index` of its tread.

    `risers` are the stations at which each tread after the first begins. A `ridge` is no tread.
    """

    levels: Floats
    index: Indices
    risers: Indices
    ridge: Mask

    def under(self, heights: Floats, reach: int) -> Indices:
        """The tread of a foot that rests at `heights` beside each station, or within `reach`."""
        offsets, tread = np.arange(-reach, reach + 1, 2), self.index.copy()
        rest = np.flatnonzero(heights != self.levels)
        near = np.clip(rest[:, None] + offsets, 0, len(heights) - 1)
        misfit = np.abs(self.levels[near] - heights[rest, None]) + 1e-4 * np.abs(offsets)
        tread[rest] = self.index[near[np.arange(len(near)), misfit.argmin(1)]]
        return tread


def find_treads(route: Route, foot_length: float, size: float) -> Treads:
    narrowest = round(0.4 * foot_length / route.spacing)
    levels = grey_closing(route.points[:, 2], narrowest)
    jumps = np.flatnonzero(np.abs(np.diff(levels)) > _LEAST_RISER * size) + 1
    # A bevel, a nosing or a rail is part of the riser: no foot can stand on it.
    risers = jumps[np.diff(jumps, prepend=-narrowest) >= narrowest]
    ends = jumps[np.diff(jumps, append=len(levels) + narrowest) >= narrowest]
    # A ridge is stepped over, not onto: a narrow one always, a wider one if it stands alone.
    thin = np.abs(levels[ends] - levels[risers - 1]) < _LEAST_RISER * size
    spans, risers = list(zip(risers[thin], ends[thin], strict=True)), risers[~thin]
    depths = np.diff(risers, prepend=-len(levels), append=2 * len(levels)) * route.spacing
    middles = (np.append(0, risers) + np.append(risers, len(levels))) // 2
    rises = np.diff(levels[middles])
    alone = np.minimum(depths[:-2], depths[2:]) > size
    narrow = depths[1:-1] < np.where(alone, _RIDGE * size, 0.7 * foot_length)
    crests = np.flatnonzero(narrow & (rises[:-1] > 0) & (rises[1:] < 0))
    ridge = np.zeros(len(levels), bool)
    for first, stop in (*spans, *zip(risers[crests], risers[crests + 1], strict=True)):
        ridge[first:stop] = True
    risers = np.delete(risers, [*crests, *(crests + 1)])
    return Treads(levels, np.searchsorted(risers, np.arange(len(levels)), "right"), risers, ridge)


def step_lengths(
    route: Route,
    treads: Treads,
    strides: Strides,
    natural: Floats,
    skips: Indices,
    size: float,
    sidesteps: bool,
) -> Floats:
    """The length wanted of a step whose middle is at each station.

    There, a step on the level is `natural`, and one on a flight may take `skips` treads.
    """
    rises = np.diff(treads.levels, prepend=treads.levels[0])
    slope = smooth(np.where(np.abs(rises) > _LEAST_RISER * size, 0, rises), 25) / route.spacing
    curvature = np.abs(smooth(np.gradient(route.headings), 15)) / route.spacing + 1e-9
    run = read_preset("moves")["run"]
    acceleration, quick = run["acceleration"], run["step"] * tempo_of(size)
    cornering = np.minimum(
        _TURN_PER_STEP / curvature, strides.seconds * np.sqrt(acceleration / curvature)
    )
    wanted = np.minimum(
        natural / (1 + _SLOPE_SHORTENS * slope**2), np.maximum(cornering, _FIRST_STEP * size / 2)
    )
    near_a_riser = (_NEAR_A_RISER * (1 + strides.running) * size)[treads.risers]
    wanted[treads.risers] = np.minimum(wanted[treads.risers], near_a_riser)
    wanted[strides.from_stand == 0] = _FIRST_STEP * size

    flight = np.zeros(len(wanted), bool)
    for first, last in pairwise(treads.risers):
        depth = (last - first) * route.spacing
        longest = max(1.15 * natural[first], _ONE_STEP_TREAD * size)
        if depth > 2 * longest or rises[first] * rises[last] <= 0:
            continue
        tread, turn = slice(first, last + 1), abs(route.headings[last] - route.headings[first])
        if depth <= longest and (turn < 2 * _TURN_PER_STEP or depth < _NEAR_A_RISER * size):
            count = skips[first] if depth * skips[first] <= longest else 1
            # Sideways, both feet come to each tread.
            wanted[tread], flight[tread] = depth * (0.5 if sidesteps else count), True
        else:
            # A landing takes two steps, or more to turn on it and to ease between its flights.
            wanted[tread] = np.minimum(wanted[tread], depth / 2)
    # At an even acceleration, the square of a step's length grows evenly with the distance.
    growth = _GROWTH * size + strides.running * (
        2 * acceleration * strides.seconds * quick - _GROWTH * size
    )
    eased = np.sqrt(np.maximum(ramped(wanted**2, growth * route.spacing), 1e-9))
    return np.where(flight, wanted, eased)
