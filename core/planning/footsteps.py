"""Choose a foothold for every step of a route, by dynamic programming."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet
from ..errors import SurefootError, place
from ..motion.character import LEFT, RIGHT
from ..request import Footprint
from ..terrain.terrain import Terrain
from .lanes import Lane, lay_lanes
from .route import Route
from .stepper import Stepper
from .survey import MAX_STEP, SPACING
from .treads import EASING, Treads, find_treads, step_lengths

# In leg lengths.
_SHORTEST_STEP, _LONGEST_STEP = 0.1, 1.2
_FURTHEST_MISS = 0.65
_FIRST_STEP = 0.4  # From or to a stand.
_SLACK = 0.975  # Walks land on a straight leg, which has not a millimetre to spare.
_TIE = 0.01  # Of two mirrored plans, the one that starts on the left foot is taken.
_STRIDE_COST, _SKIP_COST, _END_COST = 12.0, 200.0, 10.0


def plan_footholds(
    walk: Stepper,
    route: Route,
    terrain: Terrain,
    treads_per_step: int = 1,
    *,
    sets_off: int | None = None,
    stops: bool = False,
    footprints: Sequence[Footprint] = (),
) -> list[Foothold]:
    """Footholds on alternate sides, from one end of the route to the other.

    The walk begins and ends in mid-stride. But if it `sets_off` from a stand, the first foothold
    is the standing foot's, on that side; and if it `stops`, the last two are side by side.
    """
    treads = find_treads(route, 2 * walk.soles[LEFT].half_length, walk.size)
    station = np.arange(len(route.points))
    stands = [route.start] * (sets_off is not None) + [route.end] * stops
    away = np.abs(station[:, None] - stands).min(1, initial=10**6) * route.spacing / walk.size
    lanes = lay_lanes(walk, route, terrain, treads, away, footprints)
    wanted = []
    for side in (LEFT, RIGHT):
        natural = walk.size * np.clip(
            _SLACK * walk.habit(side)[0] / walk.size, 2 * _SHORTEST_STEP, _LONGEST_STEP
        )
        lengths = step_lengths(route, treads, natural, treads_per_step, walk.size)
        slowest = (_FIRST_STEP + EASING * away) * walk.size
        wanted.append(np.minimum(lengths, slowest) / route.spacing)

    # A stand is at the end itself; a stride straddles it.
    first = route.start - (sets_off is None) * wanted[LEFT][route.start] / 2
    last = route.end + (not stops) * wanted[LEFT][route.end] / 2
    starts = 4 * _end_costs(
        walk, route, lanes, first, route.start if sets_off is not None else None
    )
    starts[RIGHT] += _TIE
    if sets_off is not None:
        starts[1 - sets_off] = np.inf
    closing = _end_costs(walk, route, lanes, last, route.end if stops else None)
    costs = [
        _step_costs(walk, route, lanes[1 - side], lanes[side], wanted[side], treads_per_step)
        for side in (LEFT, RIGHT)
    ]
    own = np.array([lane.cost for lane in lanes])
    sequence = _cheapest(route, starts + own, costs, closing + (own[::-1].clip(0) if stops else 0))
    if stops:
        sequence.append((1 - sequence[-1][0], sequence[-1][1]))
    return _rested(walk, terrain, treads, lanes, sequence)


def _end_costs(
    walk: Stepper, route: Route, lanes: list[Lane], mark: float, stand: int | None
) -> Floats:
    """The cost (2, stations) of a first or last foothold, by how far it misses station `mark`."""
    miss = (np.arange(len(route.points)) - np.clip(mark, 0, len(route.points) - 1)) * SPACING
    cost = np.where(np.abs(miss) < _FURTHEST_MISS, _END_COST * miss**2, np.inf)
    if stand is None:
        return np.array([cost, cost])
    # A stand is on its own level, not on the floor below it.
    rises = np.array([lane.places[:, 2] for lane in lanes]) - route.points[stand, 2]
    return np.where(
        np.abs(rises) < 0.1 * walk.size + np.abs(miss) * walk.size / 2, 50 * cost, np.inf
    )


def _step_costs(
    walk: Stepper, route: Route, behind: Lane, ahead: Lane, wanted: Floats, treads_per_step: int
) -> Floats:
    """The cost (stations, lengths) of a step to each station, from each number of stations back."""
    longest = max(_LONGEST_STEP * walk.size / route.spacing, 1.25 * wanted.max())
    lengths, to = np.arange(int(longest) + 1), np.arange(len(wanted))[:, None]
    start = np.maximum(to - lengths, 0)
    stretch = np.log(np.maximum(lengths, 1) / wanted[(start + to) // 2])
    # A longer step than the walk's own pulls the hips down; a shorter one is hardly seen.
    cost = _STRIDE_COST * np.where(stretch > 0, 2.5, 1) * stretch**2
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

    side, station = map(int, np.unravel_index((arrived + closing).argmin(), arrived.shape))
    if not np.isfinite(arrived + closing).any():
        where = route.points[np.flatnonzero(np.isfinite(best[:, reach:]).any(0)).max(initial=0)]
        raise SurefootError(
            f"There is nowhere to put a foot after {place(where)}: the ground is too narrow, too "
            "steep or too broken for this character. Move the path, or scale the scene."
        )
    sequence = [(side, station)]
    while len(sequence) < 2 or arrived[side, station] < starts[side, station]:
        side, station = 1 - side, station - int(back[side, station])
        sequence.append((side, station))
    return sequence[::-1]


def _rested(
    walk: Stepper,
    terrain: Terrain,
    treads: Treads,
    lanes: list[Lane],
    sequence: list[tuple[int, int]],
) -> list[Foothold]:
    footholds = []
    for side, lane in enumerate(lanes):
        own = [station for foot, station in sequence if foot == side]
        at = lane.places[own], lane.headings[own]
        footholds.append(iter(rest_feet(terrain, walk.soles[side], side, *at, walk.size)))
    chosen = [station for _, station in sequence]
    planned = [next(footholds[side]) for side, _ in sequence]
    for index, (side, station) in enumerate(sequence):
        if pin := lanes[side].pins.get(station):
            planned[index] = replace(planned[index], nudge=pin.nudge, pin=pin.name)
    for index in range(1, len(planned)):
        last = max(index - 2, 0)
        ends = max(planned[last].position[2], planned[index].position[2])
        crest = treads.levels[chosen[last] : chosen[index] + 1].max()
        planned[index] = replace(planned[index], hurdle=max(crest - ends, 0.0))
    return planned
