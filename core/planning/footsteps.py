"""Choose a foothold for every step of a route, by dynamic programming."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import minimum_filter1d

from ..arrays import Floats, Indices
from ..errors import SurefootError, place
from ..gait.footstep import Foothold
from ..gait.walk import Walk
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import right_of
from ..motion.signals import ease
from ..terrain.terrain import Terrain
from .footholds import rest_feet, score_footholds
from .route import Route
from .survey import MAX_STEP
from .treads import EASING, Treads, find_treads, step_lengths

# In leg lengths.
_SHORTEST_STEP, _LONGEST_STEP = 0.1, 1.2
_FIRST_STEP = 0.4  # From or to a stand.
# Other ways to place a foot where none near is good: degrees turned out, and leg lengths outward.
_SHIFTS = [(15, 0), (30, 0), (42, 0), (-15, 0), (0, 0.06), (0, -0.04), (0, 0.13)]
_GOOD = 1.5
_STRIDE_COST, _SKIP_COST, _END_COST = 12.0, 200.0, 25.0


@dataclass(frozen=True)
class _Lane:
    """The best place for one foot beside each station."""

    places: Floats
    headings: Floats
    cost: Floats
    tread: Indices


def plan_footholds(
    walk: Walk,
    route: Route,
    terrain: Terrain,
    treads_per_step: int = 1,
    *,
    sets_off: int | None = None,
    stops: bool = False,
) -> list[Foothold]:
    """Footholds on alternate sides, from one end of the route to the other.

    The walk begins and ends in mid-stride. But if it `sets_off` from a stand, the first foothold
    is the standing foot's, on that side; and if it `stops`, the last two are side by side.
    """
    treads = find_treads(route, 2 * walk.soles[LEFT].half_length, walk.size)
    station = np.arange(len(route.points))
    stands = [route.start] * (sets_off is not None) + [route.end] * stops
    away = np.abs(station[:, None] - stands).min(1, initial=10**6) * route.spacing / walk.size
    lanes = [_lane(walk, route, terrain, treads, side, 1 - ease(away)) for side in (LEFT, RIGHT)]
    wanted = []
    for side in (LEFT, RIGHT):
        natural = walk.size * np.clip(
            walk.habit(side)[0] / walk.size, 2 * _SHORTEST_STEP, _LONGEST_STEP
        )
        lengths = step_lengths(route, treads, natural, treads_per_step, walk.size)
        slowest = (_FIRST_STEP + EASING * away) * walk.size
        wanted.append(np.minimum(lengths, slowest) / route.spacing)

    # A stand is at the end itself; a stride straddles it.
    first = route.start - (sets_off is None) * wanted[LEFT][route.start] / 2
    last = route.end + (not stops) * wanted[LEFT][route.end] / 2
    opening, closing = (
        _END_COST * (20 if exact else 1) * ((station - at) * route.spacing / walk.size) ** 2
        for at, exact in ((first, sets_off is not None), (last, stops))
    )
    starts = np.array([np.where(sets_off in (None, s), 4 * opening, np.inf) for s in (LEFT, RIGHT)])
    costs = [
        _step_costs(walk, route, lanes[1 - side], lanes[side], wanted[side], treads_per_step)
        for side in (LEFT, RIGHT)
    ]
    own = np.array([lane.cost for lane in lanes])
    sequence = _cheapest(route, starts + own, costs, closing + (own[::-1] if stops else 0))
    if stops:
        sequence.append((1 - sequence[-1][0], sequence[-1][1]))
    return _rested(walk, terrain, treads, lanes, sequence)


def _lane(
    walk: Walk, route: Route, terrain: Terrain, treads: Treads, side: int, standing: Floats
) -> _Lane:
    sole, outward = walk.soles[side], 1 if side == RIGHT else -1
    toe_out = walk.habit(side)[2]
    # The feet draw apart over the last stride before a stand, and together after it.
    offset = walk.lane(side) + standing[:, None] * (walk.lane(side, True) - walk.lane(side))
    right = right_of(route.headings)
    usual = route.points + offset * right
    usual[:, 2] = treads.levels
    places, headings = usual.copy(), route.headings + toe_out
    scores = score_footholds(terrain, sole, places, headings, walk.size)
    cost, heights = scores.cost, scores.height

    poor = np.flatnonzero(minimum_filter1d(cost, round(0.4 * walk.size / route.spacing)) > _GOOD)
    for degrees, shift in _SHIFTS if len(poor) else []:
        moved = usual[poor] + outward * shift * walk.size * right[poor]
        turned = route.headings[poor] + toe_out - outward * np.radians(degrees)
        other = score_footholds(terrain, sole, moved, turned, walk.size)
        total = other.cost + (degrees / 20) ** 2 + (shift / 0.07) ** 2
        better = total < cost[poor]
        at = poor[better]
        places[at], headings[at] = moved[better], turned[better]
        cost[at], heights[at] = total[better], other.height[better]
    places[:, 2] = heights
    cost[np.abs(heights - treads.levels) > MAX_STEP * walk.size] = np.inf
    return _Lane(
        places, headings, cost, treads.under(heights, round(0.4 * walk.size / route.spacing))
    )


def _step_costs(
    walk: Walk, route: Route, behind: _Lane, ahead: _Lane, wanted: Floats, treads_per_step: int
) -> Floats:
    """The cost (stations, lengths) of a step to each station, from each number of stations back."""
    longest = max(_LONGEST_STEP * walk.size / route.spacing, 1.25 * wanted.max())
    lengths, to = np.arange(int(longest) + 1), np.arange(len(wanted))[:, None]
    start = np.maximum(to - lengths, 0)
    cost = _STRIDE_COST * np.log(np.maximum(lengths, 1) / wanted[(start + to) // 2]) ** 2
    cost += _SKIP_COST * np.maximum(ahead.tread[to] - behind.tread[start] - treads_per_step, 0)
    rise = np.abs(ahead.places[to, 2] - behind.places[start, 2]) / walk.size
    too_short = lengths * route.spacing < _SHORTEST_STEP * walk.size
    cost[(lengths > to) | too_short | (rise > 1.02 * MAX_STEP)] = np.inf
    return cost + ahead.cost[to]


def _cheapest(
    route: Route, starts: Floats, costs: list[Floats], closing: Floats
) -> list[tuple[int, int]]:
    """The sides and stations of the cheapest sequence that has at least one step."""
    count, reach = starts.shape[1], max(cost.shape[1] for cost in costs)
    best = np.full((2, reach + count), np.inf)
    best[:, reach:] = starts
    arrived, back = np.full((2, count), np.inf), np.zeros((2, count), int)
    # No step is shorter than this many stations, so that many can be settled at once.
    block = max(int(np.isfinite(costs[LEFT]).any(0).argmax()), 1)
    for first in range(0, count, block):
        to = np.arange(first, min(first + block, count))
        for side, cost in enumerate(costs):
            totals = cost[to] + best[1 - side, reach + to[:, None] - np.arange(cost.shape[1])]
            back[side, to], arrived[side, to] = totals.argmin(1), totals.min(1)
        best[:, reach + to] = np.minimum(starts[:, to], arrived[:, to])

    # Starting late is priced, not barred. So a plan that starts far along has met a gap.
    side, station = map(int, np.unravel_index((arrived + closing).argmin(), arrived.shape))
    sequence = [(side, station)]
    while np.isfinite(arrived[side, station]):
        side, station = 1 - side, station - int(back[side, station])
        sequence.append((side, station))
        if starts[side, station] <= arrived[side, station]:
            break
    late, early = station > route.start + reach // 2, sequence[0][1] < route.end - reach // 2
    if len(sequence) < 2 or late or early:
        where = route.points[station if late else sequence[0][1]]
        raise SurefootError(
            f"There is nowhere to put a foot near {place(where)}: the ground is too narrow, too "
            "steep or too broken for this character. Move the path, or scale the scene."
        )
    return sequence[::-1]


def _rested(
    walk: Walk,
    terrain: Terrain,
    treads: Treads,
    lanes: list[_Lane],
    sequence: list[tuple[int, int]],
) -> list[Foothold]:
    footholds = []
    for side, lane in enumerate(lanes):
        own = [station for foot, station in sequence if foot == side]
        at = lane.places[own], lane.headings[own]
        footholds.append(iter(rest_feet(terrain, walk.soles[side], side, *at, walk.size)))
    chosen = [station for _, station in sequence]
    planned = [next(footholds[side]) for side, _ in sequence]
    for index in range(1, len(planned)):
        last = max(index - 2, 0)
        ends = max(planned[last].position[2], planned[index].position[2])
        crest = treads.levels[chosen[last] : chosen[index] + 1].max()
        planned[index] = replace(planned[index], hurdle=max(crest - ends, 0.0))
    return planned
