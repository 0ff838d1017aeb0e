"""For each foot, the best place to stand beside every station of a route."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..arrays import Floats, Indices
from ..contacts.footholds import UNSOUND, score_footholds
from ..kinematics.joint_limits import max_step
from ..kinematics.sole import ANKLE_HEIGHT
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import dot, length, right_of, wrapped
from ..motion.signals import ease, spells
from ..request import Footprint
from ..terrain.terrain import Terrain
from .route import Route
from .stepper import Stepper, Strides
from .treads import Treads

# Other ways to place a foot where none near is good: degrees turned out, and leg lengths outward.
_SHIFTS = [(15, 0), (30, 0), (42, 0), (-15, 0), (0, 0.06), (0, -0.04), (0, 0.13)]
_SHIFTS += [(-30, 0), (0, -0.1), (-20, -0.1), (20, -0.1), (30, 0.06), (-20, -0.17)]
_GOOD = 1.5  # A cost under which no other way is tried.
_CROWDED = 600.0  # For each squared leg length that a gap beside a ridge is too short.
_PINNED = -1e4  # Outweighs every other cost, so that the plan goes through each pin that it can.
_NEAR = 0.4  # Leg lengths by which a step can lengthen or shorten to find a good place.
_OF_THIS_ROUTE = 1.2  # Leg lengths within which a pin belongs to a stretch.
_SWERVE = 2.0  # Leg lengths over which the lanes bend towards a pin.
_DELETED = 0.2  # Leg lengths round a deleted footprint in which its foot does not land.
_BESIDE = 0.17  # Leg lengths over the route. Anything higher is beside it, like a stringer.


@dataclass(frozen=True)
class Lane:
    """`places` (stations, 3) for one sole's middle. `pins` are the artist's, by station."""

    places: Floats
    headings: Floats
    cost: Floats
    tread: Indices
    pins: dict[int, Footprint]


def lay_lanes(
    stepper: Stepper,
    route: Route,
    terrain: Terrain,
    treads: Treads,
    strides: Strides,
    footprints: Sequence[Footprint],
) -> list[Lane]:
    """The left lane and the right."""
    right, near = right_of(route.headings), round(_NEAR * stepper.size / route.spacing)
    centre = np.column_stack([route.points[:, :2], treads.levels])
    pins = _stations_of(footprints, centre, strides, stepper.size)
    span = _SWERVE * stepper.size / route.spacing
    swerve = _swerve(pins, centre + strides.offsets, right, span)[:, None] * right
    lanes = []
    for side in (LEFT, RIGHT):
        usual = centre + strides.offsets[side] + swerve
        places, headings, cost = _best_places(stepper, terrain, side, usual, strides, near)
        cost[np.abs(places[:, 2] - treads.levels) > max_step(stepper.size)] = np.inf
        # A foot keeps to the route's own ground, and off a low table or a kerb beside it.
        cost += UNSOUND * (
            places[:, 2] > maximum_filter1d(treads.levels, 2 * near) + _BESIDE * stepper.size
        )
        cost += UNSOUND * maximum_filter1d(treads.ridge, near // 2)
        cost += _shin_room(treads, stepper.soles[side].half_length, route.spacing, stepper.size)
        for mark in footprints:
            if mark.deleted and mark.side == side:
                cost[length(places - mark.position) < _DELETED * stepper.size] += 20 * UNSOUND
        own = {station: pin for station, pin in pins if pin.side == side}
        for station, pin in own.items():
            at = np.append(pin.position[:2], treads.levels[station])
            found = score_footholds(
                terrain, stepper.soles[side], at[None], np.array([pin.heading]), stepper.size
            )
            places[station], headings[station] = (*at[:2], found.height[0]), pin.heading
            cost[station] = _PINNED
        lanes.append(Lane(places, headings, cost, treads.under(places[:, 2], near), own))
    return lanes


def _shin_room(treads: Treads, half_length: float, spacing: float, size: float) -> Floats:
    """The cost of standing so near a tall ridge that a shin, which leans over it, would touch."""
    cost, reach = np.zeros(len(treads.levels)), round(size / spacing)
    for first, stop in spells(treads.ridge):
        near = np.arange(max(first - reach, 0), min(stop + reach, len(cost)))
        gaps = np.maximum(first - near, near - stop) * spacing - half_length
        # A gap as long as the ridge stands over the ankle lets the shin lean at 45 degrees.
        wanted = treads.levels[first:stop].max() - treads.levels[near] - ANKLE_HEIGHT * size
        cost[near] += _CROWDED * (np.maximum(wanted - gaps.clip(0), 0) / size) ** 2
    return cost


def _best_places(
    stepper: Stepper, terrain: Terrain, side: int, usual: Floats, strides: Strides, near: int
) -> tuple[Floats, Floats, Floats]:
    sole, outward = stepper.soles[side], 1 if side == RIGHT else -1
    along, facing = strides.facing, strides.facing + strides.toe_out[side]
    places, headings = usual.copy(), facing.copy()
    scores = score_footholds(terrain, sole, places, headings, stepper.size)
    cost, places[:, 2] = scores.cost, scores.height

    for degrees, shift in _SHIFTS:
        effort = (degrees / 11) ** 2 + (shift / 0.07) ** 2
        poor = np.flatnonzero(minimum_filter1d(cost, near) > max(_GOOD, effort))
        if not len(poor):
            continue
        moved = usual[poor] + outward * shift * stepper.size * right_of(along[poor])
        turned = facing[poor] - outward * np.radians(degrees)
        other = score_footholds(terrain, sole, moved, turned, stepper.size)
        total, moved[:, 2] = other.cost + effort, other.height
        better = total < cost[poor]
        at = poor[better]
        places[at], headings[at], cost[at] = moved[better], turned[better], total[better]
    return places, headings, cost


def _stations_of(
    footprints: Sequence[Footprint], centre: Floats, strides: Strides, size: float
) -> list[tuple[int, Footprint]]:
    """The pins that belong to this route's strides, and not to a stand or to the way back."""
    found = []
    for pin in (mark for mark in footprints if not mark.deleted):
        away = length(centre - pin.position) / size
        away[np.abs(wrapped(strides.facing - pin.heading)) > np.radians(100)] = np.inf
        station = int(away.argmin())
        if away[station] < _OF_THIS_ROUTE and strides.from_stand[station] > _DELETED:
            found.append((station, pin))
    return found


def _swerve(pins: list[tuple[int, Footprint]], usual: Floats, right: Floats, span: float) -> Floats:
    """How far both lanes move to the right, so that the steps round a pin go with it."""
    pull, weight = np.zeros(len(right)), np.zeros(len(right))
    for station, pin in pins:
        aside = dot(pin.position - usual[pin.side, station], right[station])
        share = 1 - ease(np.abs(np.arange(len(right)) - station) / span)
        pull, weight = pull + share * aside, weight + share
    return pull / np.maximum(weight, 1)
