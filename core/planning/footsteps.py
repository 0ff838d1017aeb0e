"""Choose a foothold for every step of a route, by dynamic programming."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Indices
from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet
from ..kinematics.joint_limits import HIGH_STEP, max_step
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import dot, right_of
from ..recall import recalled
from ..request import Footprint
from ..terrain.terrain import Terrain
from .horizon import Way
from .lanes import Lane, lay_lanes
from .route import Route
from .sequences import Costs, best_sequence, with_edits
from .stepper import Pace, Stepper, Strides
from .survey import SPACING
from .treads import Treads, find_treads, step_lengths
from .turning import APART

_SHORTEST_STEP = 0.1  # Leg lengths.
_LONGEST_STEP = 1.2  # Leg lengths: of a walk, which has a foot on the ground throughout.
_LUNGE = 1.6  # Leg lengths, which no step spans with a foot on the ground.
_GROUNDED = 0.4  # The share of a run under which a step has no flight.
_FURTHEST_MISS = 0.65  # Leg lengths by which a first or a last foothold may miss its mark.
_SLACK = 0.975  # Of the clip's step. Walks land on a straight leg, with no millimetre to spare.
_TIE = 0.01  # A cost, so that of two mirrored plans the one that starts on the left foot is taken.
_STRIDE_COST = 12.0  # By the squared logarithm of a step's length over the one wanted.
_SKIP_COST = 200.0  # For each tread missed.
_JOINING = 0.05  # How much the lengths of steps still count, with both feet to a tread.
_END_COST = 10.0  # By the squared leg lengths of a miss.


def plan_footholds(
    stepper: Stepper,
    route: Route,
    terrain: Terrain,
    pace: Pace,
    treads_per_step: int = 1,
    *,
    sets_off: int | None = None,
    stops: bool = False,
    in_stride: bool = False,
    ends_on: int | None = None,
    footprints: Sequence[Footprint] = (),
) -> list[Foothold]:
    """Footholds on alternate sides, from one end of the route to the other.

    The walk begins and ends in mid-stride. But if it `sets_off` from a stand, the first foothold
    is the standing foot's, on that side; and if it `stops`, the last two are side by side.
    To join other steps, it sets off `in_stride`, or `ends_on` a side at the route's very end.
    """
    ends = _Ends(sets_off, stops, in_stride, ends_on)
    choice, lanes, costs = _unedited(stepper, route, terrain, pace, treads_per_step, ends)
    if footprints:
        plain, lanes = costs, choice.lanes(footprints)
        sequence = with_edits(route, plain, choice.costs(lanes), choice.best)
    else:
        sequence = choice.best(costs)
    if stops:
        sequence.append((1 - sequence[-1][0], sequence[-1][1]))
    return _rested(stepper, terrain, choice.treads, choice.strides, lanes, sequence)


class _Ends(NamedTuple):
    sets_off: int | None
    stops: bool
    in_stride: bool
    ends_on: int | None


@dataclass(frozen=True)
class _Choice:
    """What steps are chosen by. From each station, each foot's step is `wanted` to be so many
    stations long, and may take as many treads as it `skips`."""

    stepper: Stepper
    route: Route
    terrain: Terrain
    treads: Treads
    strides: Strides
    wanted: list[Floats]
    skips: Indices
    ends: _Ends

    def lanes(self, footprints: Sequence[Footprint]) -> list[Lane]:
        given = self.stepper, self.route, self.terrain, self.treads, self.strides
        return lay_lanes(*given, footprints)

    def costs(self, lanes: list[Lane]) -> Costs:
        stepper, route, wanted = self.stepper, self.route, self.wanted
        sets_off, stops, _, ends_on = self.ends
        # A stand is at the end itself; a stride straddles it.
        is_exact = stops or ends_on is not None
        first = route.start - (sets_off is None) * wanted[LEFT][route.start] / 2
        last = route.end + (not is_exact) * wanted[LEFT][route.end] / 2
        stand = route.start if sets_off is not None else None
        starts = 4 * _end_costs(stepper, route, lanes, first, stand)
        starts[RIGHT] += _TIE
        if sets_off is not None:
            starts[1 - sets_off] = np.inf
        closing = _end_costs(stepper, route, lanes, last, route.end if is_exact else None)
        if ends_on is not None:
            closing[1 - ends_on] = np.inf
        steps = [self._steps(lanes, side) for side in (LEFT, RIGHT)]
        own = np.array([lane.cost for lane in lanes])
        return Costs(starts + own, steps, closing + (own[::-1].clip(0) if stops else 0))

    def best(self, costs: Costs) -> Way:
        # Steps that must be on time for a given foot all take their share of that.
        wanted = np.mean(self.wanted, 0) if self.ends.ends_on is None else None
        return best_sequence(self.route, wanted, costs)

    def _steps(self, lanes: list[Lane], side: int) -> Floats:
        given = lanes[1 - side], lanes[side], self.wanted[side], self.skips, side == RIGHT
        cost = _step_costs(self.stepper, self.route, *given)
        # A step that lands in a walk has no flight, however fast the run was before it.
        lengths = np.arange(cost.shape[1]) * self.route.spacing / self.stepper.size
        if lengths[-1] > _LUNGE:
            cost[self.strides.running < _GROUNDED] += _SKIP_COST * (lengths - _LUNGE).clip(0)
        return cost


@recalled
def _unedited(
    stepper: Stepper, route: Route, terrain: Terrain, pace: Pace, treads_per_step: int, ends: _Ends
) -> tuple[_Choice, list[Lane], Costs]:
    size, is_standing = stepper.size, ends.sets_off is not None and not ends.in_stride
    stands = [route.start] * is_standing + [route.end] * ends.stops
    treads = find_treads(route, 2 * stepper.soles[LEFT].half_length, size)
    rises = treads.levels[treads.risers] - treads.levels[treads.risers - 1]
    scrambles = treads.risers[np.abs(rises) > HIGH_STEP * size].tolist()
    strides = Strides.along(route, stepper, pace, stands, scrambles)
    # A runner bounds up two treads at a time, and comes down one by one.
    climbs = np.append((rises > 0) & (2 * rises < HIGH_STEP * size), False)
    bounds = (climbs[treads.index] | climbs[treads.index - 1]) & (strides.running > 0.5)
    skips = np.maximum(treads_per_step, 1 + bounds)
    longest = _LONGEST_STEP * size * (1 + 3 * strides.running)
    wanted = [
        step_lengths(route, treads, strides, natural, skips, size, stepper.walk.sidesteps)
        / route.spacing
        for natural in np.clip(_SLACK * strides.lengths, 2 * _SHORTEST_STEP * size, longest)
    ]
    choice = _Choice(stepper, route, terrain, treads, strides, wanted, skips, ends)
    lanes = choice.lanes(())
    return choice, lanes, choice.costs(lanes)


def _end_costs(
    stepper: Stepper, route: Route, lanes: list[Lane], mark: float, stand: int | None
) -> Floats:
    """The cost (2, stations) of a first or last foothold, by how far it misses station `mark`."""
    miss = (np.arange(len(route.points)) - np.clip(mark, 0, len(route.points) - 1)) * SPACING
    cost = np.where(
        np.abs(miss) < _FURTHEST_MISS * (1 + bool(stepper.run and stand is None)),
        _END_COST * miss**2,
        np.inf,
    )
    if stand is None:
        return np.array([cost, cost])
    # A stand is on its own level, not on the floor below it.
    rises = np.array([lane.places[:, 2] for lane in lanes]) - route.points[stand, 2]
    return np.where(
        np.abs(rises) < 0.1 * stepper.size + np.abs(miss) * stepper.size / 2, 50 * cost, np.inf
    )


def _step_costs(
    stepper: Stepper,
    route: Route,
    behind: Lane,
    ahead: Lane,
    wanted: Floats,
    skips: Indices,
    follows: bool,
) -> Floats:
    """The cost (stations, lengths) of a step to each station, from each number of stations back."""
    longest = max(_LONGEST_STEP * stepper.size / route.spacing, 1.25 * wanted.max())
    lengths, to = np.arange(int(longest) + 1), np.arange(len(wanted))[:, None]
    stretch = np.log(np.maximum(lengths, 1)) - _back(np.log(wanted), lengths)[:, (lengths + 1) // 2]
    # A longer step than the walk's own pulls the hips down; a shorter one is hardly seen.
    cost = _STRIDE_COST * (stretch * stretch + 1.5 * np.maximum(stretch, 0) ** 2)
    if len(rows := _uneven(behind, ahead, len(lengths))):
        cost[rows] = _climbing(cost[rows], rows, behind, ahead, skips, stepper.size, follows)
    if stepper.walk.sidesteps:
        # The foot that follows may close up to the other, and never pass it.
        across = right_of(route.headings - stepper.walk.bearing) * (1 if follows else -1)
        gap = dot(ahead.places[to] - behind.places[np.maximum(to - lengths, 0)], across[to])
        cost += _SKIP_COST * (APART - gap / stepper.soles[LEFT].half_width).clip(0) ** 2
    cost[:, lengths * route.spacing < _SHORTEST_STEP * stepper.size] = np.inf
    cost[: len(lengths)][lengths > to[: len(lengths)]] = np.inf
    cost += ahead.cost[to]
    return cost


def _back(track: Floats, lengths: Indices) -> Floats:
    """A view (stations, lengths) of its values so many stations back, or at the first."""
    padded = np.append(np.full(len(lengths) - 1, track[0]), track)
    return sliding_window_view(padded, len(lengths))[:, ::-1]


def _uneven(behind: Lane, ahead: Lane, reach: int) -> Indices:
    """The stations to which some step changes its level or its tread."""
    tracks = np.array([behind.places[:, 2], behind.tread, ahead.places[:, 2], ahead.tread])
    differs = (tracks[:2] != tracks[2:]).any(0)
    differs[1:] |= (tracks[:, 1:] != tracks[:, :-1]).any(0)
    each = np.arange(len(differs))
    return np.flatnonzero(each - np.maximum.accumulate(np.where(differs, each, -reach)) < reach)


def _climbing(
    cost: Floats,
    rows: Indices,
    behind: Lane,
    ahead: Lane,
    skips: Indices,
    size: float,
    follows: bool,
) -> Floats:
    """The costs of the steps to some stations, with those of their risers."""
    to = rows[:, None]
    start = np.maximum(to - np.arange(cost.shape[1]), 0)
    cost = cost + _SKIP_COST * np.maximum(ahead.tread[to] - behind.tread[start] - skips[to], 0)
    rise = np.abs(ahead.places[to, 2] - behind.places[:, 2].take(start))
    if (is_high := rise > 1.02 * HIGH_STEP * size).any() and max_step(size) > HIGH_STEP * size:
        # Such risers are taken as a child takes them: one foot leads, and the other joins it.
        own = np.abs(ahead.places[to, 2] - ahead.places[start, 2]) > HIGH_STEP * size
        cost = np.where(own.any(1, keepdims=True), _JOINING, 1) * cost
        cost += _SKIP_COST * is_high * follows
    cost[rise > 1.02 * max_step(size)] = np.inf
    return cost


def _rested(
    stepper: Stepper,
    terrain: Terrain,
    treads: Treads,
    strides: Strides,
    lanes: list[Lane],
    sequence: Way,
) -> list[Foothold]:
    footholds = []
    for side, lane in enumerate(lanes):
        own = [station for foot, station in sequence if foot == side]
        at = lane.places[own], lane.headings[own]
        footholds.append(iter(rest_feet(terrain, stepper.soles[side], side, *at, stepper.size)))
    chosen = [station for _, station in sequence]
    rested, planned = [next(footholds[side]) for side, _ in sequence], []
    names = "facing", "turned", "twist", "running", "tempo"
    gaits = np.array([getattr(strides, name)[chosen] for name in names]).T.tolist()
    for index, ((side, station), gait) in enumerate(zip(sequence, gaits, strict=True)):
        fields, last = dict(zip(names, gait, strict=True)), max(index - 2, 0)
        if pin := lanes[side].pins.get(station):
            fields |= {"nudge": pin.nudge, "pin": pin.name}
        ends = max(rested[last].position[2], rested[index].position[2])
        crest = treads.levels[chosen[last] : station + 1].max() if index else ends
        planned.append(replace(rested[index], hurdle=max(crest - ends, 0.0), **fields))
    return planned
