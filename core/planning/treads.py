"""Read a route as a sequence of treads, and the step length that each part of it asks for."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_closing

from ..arrays import Floats, Indices, Mask
from ..motion.signals import smooth
from .route import Route

# In leg lengths.
_LEAST_RISER = 0.035
_ONE_STEP_TREAD = 0.85  # Deeper than this, and than the walk's own step, a tread takes two.
_RIDGE = 0.38
_NEAR_A_RISER = 0.6
EASING = 0.3  # Step length gained for each length walked away from a flight.
_TURN_PER_STEP = np.radians(32)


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
        offsets = np.arange(-reach, reach + 1, 2)
        near = np.clip(np.arange(len(heights))[:, None] + offsets, 0, len(heights) - 1)
        misfit = np.abs(self.levels[near] - heights[:, None]) + 1e-4 * np.abs(offsets)
        return self.index[near[np.arange(len(near)), misfit.argmin(1)]]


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
    route: Route, treads: Treads, natural: float, treads_per_step: int, size: float
) -> Floats:
    """The length wanted of a step whose middle is at each station."""
    count = len(route.points)
    rises = np.diff(treads.levels, prepend=treads.levels[0])
    slope = np.abs(smooth(np.where(np.abs(rises) > _LEAST_RISER * size, 0, rises), 25))
    curvature = np.abs(smooth(np.gradient(route.headings), 15)) / route.spacing
    wanted = natural / (1 + 1.2 * slope / route.spacing)
    wanted = np.minimum(wanted, np.maximum(_TURN_PER_STEP / (curvature + 1e-9), 0.3 * natural))
    wanted[treads.risers] = np.minimum(wanted[treads.risers], _NEAR_A_RISER * size)

    flight = np.zeros(count, bool)
    longest = max(1.15 * natural, _ONE_STEP_TREAD * size)
    for first, last in zip(treads.risers, treads.risers[1:], strict=False):
        depth = (last - first) * route.spacing
        if depth > 2 * longest or rises[first] * rises[last] <= 0:
            continue
        tread, turn = slice(first, last + 1), abs(route.headings[last] - route.headings[first])
        if depth <= longest and (turn < 2 * _TURN_PER_STEP or depth < _NEAR_A_RISER * size):
            skips = depth * treads_per_step <= longest
            wanted[tread], flight[tread] = depth * (treads_per_step if skips else 1), True
        else:
            # A landing takes two steps, or more to turn on it and to ease between its flights.
            wanted[tread] = np.minimum(wanted[tread], depth / 2)
    return np.where(flight, wanted, _eased(wanted, route.spacing))


def _eased(lengths: Floats, spacing: float) -> Floats:
    """The longest step lengths, no longer than these, that change gradually along the route."""
    ramp = EASING * spacing * np.arange(len(lengths))
    onward = np.minimum.accumulate(lengths - ramp) + ramp
    return np.minimum.accumulate((onward + ramp)[::-1])[::-1] - ramp
