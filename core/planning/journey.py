"""Every foothold of a shot: along the path, then to each stop in turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Protocol, runtime_checkable

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..errors import SurefootError
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import heading_of, length, wrapped
from ..motion.signals import arc_length
from ..plan import Reached
from ..request import Request, Stop
from ..terrain.terrain import Terrain
from .ahead import SHORTEST_WALK, drawn_line, line_ahead
from .bulk import Bulk
from .detour import around_obstacles
from .foot_room import off_walls
from .footsteps import plan_footholds
from .marks import on_time, pinned
from .navigation import find_way
from .rails import towards_rails
from .route import lay_route
from .stepper import Pace, Stepper
from .turning import stand_at, step_onto, turn_to_leave

_LEAST_STAND = 0.5  # s in which the weight settles, or gathers to set off.
_DOUBLING_BACK = np.radians(110)  # Nobody passes through so sharp a turn without stopping.


class Act(Protocol):
    """Something that is done at a stop, such as sitting down.

    The way there ends at `approach`. The act starts with the left foot and the right on `stance`,
    lasts `seconds`, and leaves them on `exit`. From there the route goes on by `leaving`, (n, 3).
    It has reached its pose after `lead_in` seconds.
    """

    @property
    def approach(self) -> Floats: ...
    @property
    def stance(self) -> tuple[Foothold, Foothold]: ...
    @property
    def exit(self) -> tuple[Foothold, Foothold]: ...
    @property
    def seconds(self) -> float: ...
    @property
    def lead_in(self) -> float: ...
    @property
    def leaving(self) -> Floats: ...


@runtime_checkable
class Routine(Protocol):
    """An `Act` that takes steps of its own, such as round a chair, and ends where it began."""

    def onward(self, last: Foothold) -> list[Foothold]:
        """The footholds after those of its stance. It stands at each that has a pause."""


Finder = Callable[[Terrain, Floats, Stop, Bulk], Floats]
Acts = Callable[[Stop, Floats, bool], Act | None]
"""The act at a stop, if any, given the place that one comes from and whether the shot goes on."""


@dataclass(frozen=True)
class Visit:
    """A stop, reached on the foothold at index `arrives`. A routine stands on `later` ones too."""

    arrives: int
    act: Act | None
    later: tuple[int, ...] = ()

    @property
    def leaves(self) -> int:
        return max((self.arrives, *self.later))


@dataclass(frozen=True)
class Journey:
    footholds: list[Foothold]
    visits: list[Visit]
    notes: list[str]
    reached: Sequence[Reached] = ()


@dataclass(frozen=True)
class Onward:
    """A journey that follows the footholds `before` it, `in_stride` or not, by the points of
    `leaving`; or that ends in mid-stride, `onto` a foothold."""

    before: Sequence[Foothold] = ()
    leaving: Floats | None = None
    in_stride: bool = False
    onto: Foothold | None = None


@dataclass(frozen=True)
class Way:
    """A `line` (n, 3), and the `stop` at its end."""

    line: Floats
    stop: Stop
    came_from: Floats
    act: Act | None = None


@dataclass(frozen=True)
class Stretch:
    """A `line` that is covered between its `ends` with no stand, to the stop of `way`.

    There the character stands for `pause` seconds. It takes the first of `paces` that is on time.
    """

    stepper: Stepper
    terrain: Terrain
    request: Request
    line: Floats
    ends: Onward
    way: Way
    pause: float
    paces: Sequence[Pace]

    def walked(self) -> list[Foothold]:
        """The footholds before it, and then its own."""
        stepper, request, before = self.stepper, self.request, list(self.ends.before)
        plan = partial(
            _to_stop, stepper, self.terrain, request, self.line, self.ends, self.way, self.pause
        )
        return before + on_time(plan, self.paces, stepper, before, self.way.stop, request)


def plan_journey(
    stepper: Stepper,
    terrain: Terrain,
    request: Request,
    acts: Acts = lambda *_: None,
    stands: bool = False,
    onward: Onward = Onward(),
) -> Journey:
    """One who `stands` begins and ends so, even on a path. Others do only at a stop."""
    ways, notes = find_ways(stepper, terrain, request, acts, onward.leaving)
    return replace(walk_ways(stepper, terrain, request, ways, stands, onward), notes=notes)


def walk_ways(
    stepper: Stepper,
    terrain: Terrain,
    request: Request,
    ways: list[Way],
    stands: bool,
    onward: Onward = Onward(),
    walk: Callable[[Stretch], list[Foothold]] = Stretch.walked,
) -> Journey:
    """Among other people, another way to `walk` each stretch may bend it, slow it or break it."""
    footholds, visits, reached = list(onward.before), list[Visit](), list[Reached]()
    if not footholds and (stands or request.start or (request.stops and not request.path)):
        pause = max(request.start, _LEAST_STAND * (1 + stands))
        footholds = _first_stand(stepper, terrain, request, ways[0].line, pause)
    for stretch in _stretches(ways, request):
        line, last = np.concatenate([way.line for way in stretch]), stretch[-1]
        wait = max(request.wait if last.stop.wait is None else last.stop.wait, _LEAST_STAND)
        pause = last.act.seconds if last.act else wait * bool(request.stops or stands)
        onto = onward.onto if last is ways[-1] else None
        ends = Onward(footholds, None, onward.in_stride and not visits, onto)
        paces, first = _paces(stretch, stepper, request), len(footholds)
        footholds = walk(
            Stretch(stepper, terrain, request, line, ends, last, 0 if onto else pause, paces)
        )
        reached += _reached(stretch, footholds[first:], first)
        arrives = len(footholds) - 1
        if isinstance(last.act, Routine):
            footholds = footholds + last.act.onward(footholds[-1])
        later = (at for at in range(arrives + 1, len(footholds)) if footholds[at].pause)
        visits.append(Visit(arrives, last.act, tuple(later)))
        if last.act and last.act.exit is not last.act.stance:
            footholds = _through(footholds, last.act)
    footholds = pinned(stepper, terrain, footholds, request.footprints)
    acting = {at for each in visits if each.act for at in range(each.arrives - 1, each.leaves + 1)}
    return Journey(
        off_walls(stepper, terrain, footholds, {*acting, *range(len(onward.before))}),
        visits,
        [],
        reached,
    )


def _reached(stretch: list[Way], steps: list[Foothold], first: int) -> Iterator[Reached]:
    places, at = np.array([step.position for step in steps]), 0
    for way in stretch:
        at += int(length((places[at:] - way.line[-1])[:, :2]).argmin())
        index = len(steps) - 1 if way is stretch[-1] else at
        yield Reached(way.stop.name, first + index, way.came_from)


def find_ways(
    stepper: Stepper,
    terrain: Terrain,
    request: Request,
    acts: Acts,
    leaving: Floats | None = None,
    find: Finder = find_way,
) -> tuple[list[Way], list[str]]:
    """One for the path, if any, and one for each stop; and notes."""
    ways, notes, leaving = [], list[str](), stepper.origin[None] if leaving is None else leaving
    if request.path or not request.stops:
        line, notes = free_line(stepper, terrain, request)
        end = Stop("", line[-1], wait=0 if request.stops else None, arrive=request.arrive)
        ways, leaving = [Way(line, end, line[0])], line[-1:]
    for stop in request.stops:
        act = acts(stop, leaving[-1], stop is not request.stops[-1])
        goal = Stop(stop.name, act.approach) if act else stop
        line = np.concatenate([leaving[:-1], find(terrain, leaving[-1], goal, stepper.bulk)])
        if act and stop.seated is not None:
            stop = replace(stop, arrive=stop.seated - act.lead_in)
        ways.append(Way(line, stop, leaving[-1], act))
        leaving = act.leaving if act else line[-1:]
    return ways, notes


def free_line(stepper: Stepper, terrain: Terrain, request: Request) -> tuple[Floats, list[str]]:
    """The path or the way ahead, (n, 3), with each of its ends on its level; and notes."""
    size = stepper.size
    if request.path:
        drawn, level, notes = drawn_line(stepper, request.path, terrain)
    else:
        drawn, level, notes = line_ahead(stepper, terrain), stepper.origin[2], []
    plan, detours = around_obstacles(terrain.near(drawn, 8 * size), drawn, level, stepper.bulk)
    line = np.column_stack([plan, np.full(len(plan), level)])
    if request.stops:
        route = lay_route(terrain.near(line, 2 * size), line, level, stepper.bulk)
        line[-1] = route.points[route.end]
    return line, notes + detours


def _stretches(ways: list[Way], request: Request) -> Iterator[list[Way]]:
    """Ways that are covered without a stand. A stop with no wait, and no business, is passed."""
    first = 0
    for index, (way, onward) in enumerate(pairwise(ways)):
        stop, wait = way.stop, request.wait if way.stop.wait is None else way.stop.wait
        turn = wrapped(_setting_out(onward.line) - _setting_out(way.line[::-1]) - np.pi)
        is_busy = wait or way.act or stop.arrive is not None or stop.face is not None
        if is_busy or (stop.name and abs(turn) > _DOUBLING_BACK):
            yield ways[first : index + 1]
            first = index + 1
    yield ways[first:]


def _paces(stretch: list[Way], stepper: Stepper, request: Request) -> list[Pace]:
    """The pace that was asked for; and then a run, if that may make up for lost time."""
    asked = [request.runs if way.stop.runs is None else way.stop.runs for way in stretch]
    if any(asked) and not stepper.run:
        raise SurefootError("The gait is a run, but there is no run to use. Pick one under Run.")
    lengths = np.cumsum([arc_length(way.line)[-1] for way in stretch])
    speeds = np.array([way.stop.speed or request.style.speed for way in stretch])
    gaits = (
        [stepper.runs, True]
        if stepper.run and not stepper.runs and None in asked
        else [stepper.runs]
    )
    return [
        Pace(
            lengths / max(lengths[-1], 1e-9),
            np.array([runs if a is None else a for a in asked]),
            speeds,
        )
        for runs in gaits
    ]


def _to_stop(
    stepper: Stepper,
    terrain: Terrain,
    request: Request,
    line: Floats,
    ends: Onward,
    way: Way,
    pause: float,
    pace: Pace,
) -> list[Foothold]:
    """The footholds that go along a line between its `ends`, and then stand for `pause` seconds."""
    before, steps = list(ends.before), list[Foothold]()
    if not before or ends.onto or arc_length(line)[-1] > SHORTEST_WALK * stepper.size:
        near = terrain.beside(line, 2 * stepper.size)
        wish = partial(towards_rails, near, stepper.size, request.rails) if request.rails else None
        route = lay_route(near, line, line[0, 2], stepper.bulk, bool(pace.runs.any()), wish)
        if before and not ends.in_stride:
            facing = route.headings[route.start] - stepper.walk.bearing
            steps = turn_to_leave(stepper, near, before[-1], facing)
        taken = {hold.pin for hold in before}
        onward = plan_footholds(
            stepper,
            route,
            near,
            pace,
            request.treads_per_step,
            sets_off=(before + steps)[-1].side if before else None,
            stops=bool(pause),
            in_stride=ends.in_stride,
            ends_on=ends.onto.side if ends.onto else None,
            footprints=[mark for mark in request.footprints if mark.name not in taken],
        )
        steps += onward[bool(before) :]
    if ends.onto:
        return [*steps[:-1], ends.onto]
    if way.act or way.stop.face is not None or not steps:
        # One turns out of the last stride, without first standing still.
        last = (before + steps[:-1])[-1]
        centre = stepper.body_over(steps[-1]) if steps else line[-1]
        facing = last.facing if way.stop.face is None else heading_of(way.stop.face - centre)
        stance = way.act.stance if way.act else stand_at(stepper, terrain, centre, float(facing))
        steps = steps[:-1] + step_onto(stepper, terrain, last, stance)
    return [*steps[:-1], replace(steps[-1], pause=pause)]


def _through(footholds: list[Foothold], act: Act) -> list[Foothold]:
    """With the feet moved to an act's exit half-way through it, where the act hides the move."""
    *earlier, last = footholds
    first, second = (replace(act.exit[side], tempo=np.inf) for side in (1 - last.side, last.side))
    return [
        *earlier,
        replace(last, pause=last.pause / 2),
        first,
        replace(second, pause=last.pause / 2),
    ]


def _first_stand(
    stepper: Stepper, terrain: Terrain, request: Request, line: Floats, pause: float
) -> list[Foothold]:
    """Where the character is, as it faces, with the foot on the side of the first turn to lead."""
    onward = _setting_out(line) - stepper.walk.bearing
    terrain = terrain.near(line[:3], 2 * stepper.size)
    facing = onward if request.path else stepper.heading
    start = lay_route(terrain, line[:3], line[0, 2], stepper.bulk) if request.path else None
    feet = stand_at(stepper, terrain, start.points[start.start] if start else line[0], facing)
    leads = LEFT if wrapped(onward - facing) >= 0 else RIGHT
    return [feet[leads], replace(feet[1 - leads], pause=pause)]


def _setting_out(line: Floats) -> float:
    away = length((line - line[0])[:, :2])
    return float(heading_of(line[(away > min(0.2, away.max() / 2)).argmax()] - line[0]))
