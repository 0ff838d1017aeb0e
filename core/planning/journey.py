"""Every foothold of a shot: along the path, then to each stop in turn."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..gait.footstep import Foothold
from ..gait.walk import Walk
from ..motion.rotations import forward_of, heading_of, wrapped
from ..motion.signals import arc_length
from ..request import Request, Stop

Seat = object  # TEMP
from ..terrain.terrain import Terrain
from .ahead import SHORTEST_WALK, drawn_line, line_ahead
from .detour import around_obstacles
from .footsteps import plan_footholds
from .navigation import find_way
from .route import lay_route
from .turning import body_over, stand_at, step_onto, turn_to_leave

_FIRST_STAND, _LEAST_STAND, _LEAST_SIT = 0.25, 0.5, 1.25  # s
_TURNING_ROOM = 0.45  # Leg lengths in front of a seat's stance.


@dataclass(frozen=True)
class Visit:
    """A stop, reached when the foothold at index `arrives` is landed on. It lasts `wait` seconds."""

    arrives: int
    wait: float
    seat: Seat | None


@dataclass(frozen=True)
class Journey:
    footholds: list[Foothold]
    visits: list[Visit]


def plan_journey(walk: Walk, terrain: Terrain, request: Request) -> Journey:
    line: Floats = np.empty((0, 3))
    if request.path or not request.stops:
        line = _free_line(walk, terrain, request)
        if not request.stops:
            return Journey(_along(walk, terrain, request, line, [], stops=False), [])

    footholds: list[Foothold] = []
    visits: list[Visit] = []
    here = line[-1] if len(line) else walk.origin
    for index, stop in enumerate(request.stops, 1):
        if stop.sit:  # TEMP
            from ..sitting.seat import find_seat
            from ..sitting.sit import sit_seconds
        seat = find_seat(walk, terrain, stop, here) if stop.sit else None
        goal = Stop(stop.name, _before(walk, seat)) if seat else stop
        line = np.concatenate([line, find_way(terrain, here, goal, walk.size)])
        if not footholds and not request.path:
            footholds = _first_stand(walk, terrain, line)
        if not footholds or arc_length(line)[-1] > SHORTEST_WALK * walk.size:
            footholds += _along(walk, terrain, request, line, footholds, stops=True)
            # One who is about to sit turns out of the last stride, without first standing still.
            footholds = footholds[:-1] if seat else footholds

        wait = pause = max(request.wait, _LEAST_STAND)
        here, line = body_over(walk, footholds[-1])[0], np.empty((0, 3))
        if seat:
            footholds += step_onto(walk, terrain, footholds[-1], seat.stance)
            rises = index < len(request.stops)
            wait = request.wait if rises else max(request.wait, _LEAST_SIT)
            pause = sit_seconds(seat, wait, rises, request.sitting)
            here, line = _before(walk, seat), _middle(seat)[None]
        footholds[-1] = replace(footholds[-1], pause=pause)
        visits.append(Visit(len(footholds) - 1, wait, seat))
    return Journey(footholds, visits)


def _free_line(walk: Walk, terrain: Terrain, request: Request) -> Floats:
    """The path or the way ahead, (n, 3), from the level of its start to that of its end."""
    if request.path:
        drawn, level = drawn_line(walk, request.path)
    else:
        drawn, level = line_ahead(walk, terrain), walk.origin[2]
    plan = around_obstacles(terrain.near(drawn, 8 * walk.size), drawn, level, walk.size)
    line = np.column_stack([plan, np.full(len(plan), level)])
    if request.stops:
        route = lay_route(terrain.near(line, 2 * walk.size), line, level, walk.size)
        line[-1] = route.points[route.end]
    return line


def _along(
    walk: Walk,
    terrain: Terrain,
    request: Request,
    line: Floats,
    before: list[Foothold],
    stops: bool,
) -> list[Foothold]:
    """The footholds that follow `before` along a line."""
    terrain = terrain.near(line, 2 * walk.size)
    route = lay_route(terrain, line, line[0, 2], walk.size)
    if not before:
        return plan_footholds(walk, route, terrain, request.treads_per_step, stops=stops)
    turn = turn_to_leave(walk, terrain, before[-1], route.headings[route.start])
    side = (before + turn)[-1].side
    onward = plan_footholds(
        walk, route, terrain, request.treads_per_step, sets_off=side, stops=stops
    )
    return turn + onward[1:]


def _first_stand(walk: Walk, terrain: Terrain, line: Floats) -> list[Foothold]:
    """Where the character is, as it faces, with the foot on the side of the first turn to lead."""
    left, right = stand_at(walk, terrain, line[0], walk.heading)
    to_left = wrapped(heading_of(line[1] - line[0]) - walk.heading) > 0
    leads, follows = (left, right) if to_left else (right, left)
    return [leads, replace(follows, pause=_FIRST_STAND)]


def _middle(seat: Seat) -> Floats:
    return (seat.stance[0].position + seat.stance[1].position) / 2


def _before(walk: Walk, seat: Seat) -> Floats:
    return _middle(seat) + _TURNING_ROOM * walk.size * forward_of(seat.heading)
