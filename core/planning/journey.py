"""Every foothold of a shot: along the path, then to each stop in turn."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..motion.rotations import forward_of, heading_of, right_of, wrapped
from ..motion.signals import arc_length
from ..request import Request, Stop
from ..sources.sitting.sit import sit_seconds
from ..terrain.terrain import Terrain
from .ahead import SHORTEST_WALK, drawn_line, line_ahead
from .detour import around_obstacles
from .footsteps import plan_footholds
from .marks import on_time, pinned
from .navigation import find_way
from .route import lay_route
from .seats.seat import Seat, find_seat
from .stepper import Stepper
from .turning import body_over, stand_at, step_onto, turn_to_leave

_FIRST_STAND, _LEAST_STAND, _LEAST_SIT = 0.25, 0.5, 1.25  # s
_TURNING_ROOM, _BODY_ROOM = 0.45, 0.32  # Leg lengths in front of a seat's stance, and round a body.


@dataclass(frozen=True)
class Visit:
    """A stop, reached on the foothold at index `arrives`. It lasts `wait` seconds."""

    arrives: int
    wait: float
    seat: Seat | None


@dataclass(frozen=True)
class Journey:
    footholds: list[Foothold]
    visits: list[Visit]
    notes: list[str]


def plan_journey(walk: Stepper, terrain: Terrain, request: Request) -> Journey:
    line: Floats = np.empty((0, 3))
    footholds: list[Foothold] = []
    visits: list[Visit] = []
    notes: list[str] = []
    if request.path or not request.stops:
        line, notes = _free_line(walk, terrain, request)
    if not request.stops:
        plan = partial(_along, terrain, request, line, [], False)
        footholds = on_time(plan, walk, [], request.arrive, "The end of the route", request)

    here = line[-1] if len(line) else walk.origin
    for index, stop in enumerate(request.stops, 1):
        seat = find_seat(walk, terrain, stop, here) if stop.sit else None
        goal = Stop(stop.name, _before(walk, terrain, seat)) if seat else stop
        line = np.concatenate([line, find_way(terrain, here, goal, walk.size)])
        if not footholds and not request.path:
            footholds = _first_stand(walk, terrain, line)

        wait = request.wait if stop.wait is None else stop.wait
        rises, pause = index < len(request.stops), max(wait, _LEAST_STAND)
        if seat:
            wait = wait if rises else max(wait, _LEAST_SIT)
            pause = sit_seconds(seat, wait, rises, request.sitting)
        plan = partial(_to_stop, terrain, request, line, footholds, seat, pause)
        footholds = footholds + on_time(
            plan, walk, footholds, stop.arrive, f'"{stop.name}"', request
        )
        visits.append(Visit(len(footholds) - 1, wait, seat))
        # From a seat, the first step is straight out.
        here = _before(walk, terrain, seat) if seat else body_over(walk, footholds[-1])[0]
        line = _middle(seat)[None] if seat else np.empty((0, 3))
    return Journey(pinned(walk, terrain, footholds, request.footprints), visits, notes)


def _free_line(walk: Stepper, terrain: Terrain, request: Request) -> tuple[Floats, list[str]]:
    """The path or the way ahead, (n, 3), with each of its ends on its level; and notes."""
    if request.path:
        drawn, level, notes = drawn_line(walk, request.path, terrain)
    else:
        drawn, level, notes = line_ahead(walk, terrain), walk.origin[2], []
    plan, detours = around_obstacles(terrain.near(drawn, 8 * walk.size), drawn, level, walk.size)
    line = np.column_stack([plan, np.full(len(plan), level)])
    if request.stops:
        route = lay_route(terrain.near(line, 2 * walk.size), line, level, walk.size)
        line[-1] = route.points[route.end]
    return line, notes + detours


def _to_stop(
    terrain: Terrain,
    request: Request,
    line: Floats,
    before: list[Foothold],
    seat: Seat | None,
    pause: float,
    walk: Stepper,
) -> list[Foothold]:
    """The footholds that follow `before` along a line, and come to a stand for `pause` seconds."""
    steps: list[Foothold] = []
    if not before or arc_length(line)[-1] > SHORTEST_WALK * walk.size:
        steps = _along(terrain, request, line, before, True, walk)
    if seat:
        # One who is about to sit turns out of the last stride, without first standing still.
        steps = steps[:-1] + step_onto(walk, terrain, (before + steps[:-1])[-1], seat.stance)
    elif not steps:
        heading = body_over(walk, before[-1])[1]
        steps = step_onto(walk, terrain, before[-1], stand_at(walk, terrain, line[-1], heading))
    return [*steps[:-1], replace(steps[-1], pause=pause)]


def _along(
    terrain: Terrain,
    request: Request,
    line: Floats,
    before: list[Foothold],
    stops: bool,
    walk: Stepper,
) -> list[Foothold]:
    """The footholds that follow `before` along a line."""
    terrain = terrain.near(line, 2 * walk.size)
    route = lay_route(terrain, line, line[0, 2], walk.size)
    turn = turn_to_leave(walk, terrain, before[-1], route.headings[route.start]) if before else []
    taken = {hold.pin for hold in before}
    onward = plan_footholds(
        walk,
        route,
        terrain,
        request.treads_per_step,
        sets_off=(before + turn)[-1].side if before else None,
        stops=stops,
        footprints=[mark for mark in request.footprints if mark.name not in taken],
    )
    return turn + onward[bool(before) :]


def _first_stand(walk: Stepper, terrain: Terrain, line: Floats) -> list[Foothold]:
    """Where the character is, as it faces, with the foot on the side of the first turn to lead."""
    left, right = stand_at(walk, terrain, line[0], walk.heading)
    to_left = wrapped(heading_of(line[1] - line[0]) - walk.heading) > 0
    leads, follows = (left, right) if to_left else (right, left)
    return [leads, replace(follows, pause=_FIRST_STAND)]


def _middle(seat: Seat) -> Floats:
    return (seat.stance[0].position + seat.stance[1].position) / 2


def _before(walk: Stepper, terrain: Terrain, seat: Seat) -> Floats:
    """Where to turn for a seat: a little in front of it, if a table there leaves the room."""
    ahead, middle = forward_of(seat.heading) * walk.size, _middle(seat)
    reaches = np.arange(0, _TURNING_ROOM + _BODY_ROOM, 0.02)
    across = np.linspace(-_BODY_ROOM, _BODY_ROOM, 7)[:, None] * right_of(seat.heading) * walk.size
    probes = middle + reaches[:, None, None] * ahead + across
    tops = terrain.near(middle[None], 2 * walk.size).height(probes, middle[2] + walk.size).max(1)
    taken = reaches[(tops > middle[2] + 0.1 * walk.size) & (reaches > _BODY_ROOM / 2)]
    return middle + np.clip(taken.min(initial=np.inf) - _BODY_ROOM, 0, _TURNING_ROOM) * ahead
