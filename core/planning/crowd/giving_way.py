"""Walk one stretch among traffic: step aside, slow down or wait, whichever costs least.

A search over lanes and delays chooses the line and the halts. The ordinary planner puts footholds
on that, and a second search times those exactly.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Foothold
from ...errors import SurefootError
from ...motion.rotations import length
from ...request import Stop
from ..journey import Onward, Stretch, Way
from ..stepper import Pace
from .agent import Agent, Steps
from .lattice import LANE, Lattice
from .pacing import is_at_ease, jam_of, paced, staying
from .search import LatticePath, Moves, cheapest
from .traffic import TOUCH, JamError, Passage, Traffic

_LANES = 15  # On each side: room to pass two people abreast.
_TICK = 0.1  # s
_SLACKS = (2.0, 6.0, 20.0, 80.0, 320.0)  # s of delay searched, in turn: a way round before a wait.
_PACING_SLACK = 3.0  # s by which timing the footholds may add to that.
_CHANGES = np.arange(5)  # Ticks that may be lost from one station to the next.
_SLOWEST = 0.75  # Share of its time that a level step may lose. Any slower, people would halt.
_SLOWEST_ON_STAIRS = 0.4  # The same where the treads set the stride.
_SHORTEST_HALT = 1.3  # s that it takes to close the feet, settle and set off again.
_STAND = 0.5  # s of that for which the feet rest.
_BOARDING = 0.8  # Leg lengths more that must be free ahead, for the step onto an escalator.
_SWERVES = np.array([0, -1, 1, -2, 2, -3, 3, -4, 4])  # Lanes. More than 2 are only for a hard try.
_STRANGERS = 1.45  # Clearances that they leave between them.
_SWAY = 1.08  # Share of the clearance that footholds keep, since the body sways over them.
_HEMMED = 2.5  # Clearances from a goal within which those who stand may close the way to it.
_FROM_ENDS = 3  # Stations from either end, within which one does not halt.

# Costs, beside the discomfort in `traffic`.
_LATE = 0.4  # Of a second that is lost at the very end.
_IMPATIENCE = 1.2  # More, of one lost at the start. So people walk up to a door, and queue there.
_UNEVEN = 1.0  # Of time lost by slowing, by its square over the usual time.
_HALT = 0.8
_LINGERING = 0.3  # Of setting off late.
_SWERVING = 0.04  # Of a change of lane, by its square.
_ASIDE = 0.02  # Of each station, by the leg lengths from the line.
_ON_STAIRS = 3.0  # How much more a swerve or a halt costs there.
_SHORT = 4.0  # Of each leg length by which one stops short of a place that is taken.
_CRAMPED = 3.0  # Of ending nearer to somebody than strangers stand.
_GIVING_UP = 200.0  # The same, of a place that is free.


class _Try(NamedTuple):
    """So many `lanes` on each side, and a share of the clearance, since footholds stray from them.

    A `hard` one swerves more sharply, and in the end stops short of a goal that is hemmed in.
    """

    lanes: int
    room: float
    hard: bool = False


_TRIES = _Try(_LANES, 1.14), _Try(_LANES, 1.4, True), _Try(_LANES, 1.1, True), _Try(0, 1.25)


@dataclass(frozen=True)
class GivingWay:
    """An `agent` among `traffic`, on a `stretch` at whose end it perhaps `stays` for good."""

    agent: Agent
    traffic: Traffic
    stretch: Stretch
    stays: bool

    def walked(self, alone: list[Foothold]) -> list[Foothold]:
        """In place of the footholds that it would take `alone`. Raises `JamError`."""
        agent, stretch = self.agent, self.stretch
        size, passage = agent.stepper.size, agent.steps(alone, self._first).passage
        near = self.traffic.near(agent.body, passage.points, _LANES * LANE * size)
        return replace(self, traffic=near)._walked(alone, bool(stretch.request.footprints))

    def _walked(self, alone: list[Foothold], is_pinned: bool) -> list[Foothold]:
        agent, stretch, steps = self.agent, self.stretch, self._steps(alone)
        if is_at_ease(agent, self.traffic, steps.passage, self.stays):
            return alone
        moving = steps.passage[: np.flatnonzero(~steps.stands)[-1] + 1]
        size, jams = agent.stepper.size, []
        has_length = length(np.ptp(stretch.line[:, :2], axis=0)) > LANE * size
        for attempt in _TRIES[-is_pinned:] * bool(has_length):
            lattice = Lattice.along_line(
                stretch.terrain, stretch.line, moving, agent.body, size, attempt.lanes
            )
            try:
                return self._along(lattice, attempt)
            except JamError as jam:
                jams.append(jam)
            except SurefootError:
                continue  # Lanes are coarse, and this line proves to have no footholds.
        try:
            return self._paced(alone, min(self._longest_wait(steps), _SLACKS[-1]))
        except JamError as jam:
            raise [*jams, jam][0] from None

    @property
    def _first(self) -> int:
        return max(len(self.stretch.ends.before) - 1, 1)

    @property
    def _is_timed(self) -> bool:
        return self.stretch.way.stop.arrive is not None

    def _steps(self, footholds: list[Foothold]) -> Steps:
        steps = self.agent.steps(footholds, self._first)
        roomy = replace(steps.passage, room=_SWAY * steps.passage.room)
        return replace(steps, passage=self._with_ends(roomy))

    def _with_ends(self, passage: Passage) -> Passage:
        passage = self.agent.squeezed(self.traffic, passage, self.stretch.way.stop.sit)
        if self.stretch.ends.onto:
            passage.reach[-1] = _BOARDING * self.agent.stepper.size
        return passage

    def _longest_wait(self, steps: Steps) -> float:
        return max(self.traffic.end - steps.passage.times[0], 0) + _PACING_SLACK

    def _paced(self, footholds: list[Foothold], slack: float) -> list[Foothold]:
        steps = self._steps(footholds)
        return paced(self.agent, self.traffic, footholds, steps, slack, self.stays, self._is_timed)

    def _along(self, lattice: Lattice, attempt: _Try) -> list[Foothold]:
        found, stretch = self._search(lattice, attempt), self.stretch
        halts = np.flatnonzero(found.leaves[1:] > found.arrives[1:]) + 1
        last, footholds = len(found.lanes) - 1, list(stretch.ends.before)
        seconds = np.diff(lattice.passage.times)[:last].clip(1e-3)
        speeds = seconds / (seconds + _TICK * (found.arrives[1:] - found.leaves[:-1]))
        for first, end in pairwise([0, *halts.tolist(), last]):
            line, shares = (
                lattice.bent(found.lanes, first, end),
                lattice.along / lattice.along[-1],
            )
            in_stride = stretch.ends.in_stride and not first
            part = replace(
                stretch,
                line=line,
                ends=Onward(footholds, None, in_stride, stretch.ends.onto if end == last else None),
                paces=[
                    _slowed(p, shares[first : end + 1], speeds[first:end]) for p in stretch.paces
                ],
            )
            if end < last:
                part = replace(part, way=Way(line, Stop("", line[-1]), line[0]), pause=_STAND)
            footholds = part.walked()
        return self._paced(footholds, _TICK * found.arrives[-1] + _PACING_SLACK)

    def _search(self, lattice: Lattice, attempt: _Try) -> LatticePath:
        agent, traffic, lanes = self.agent, self.traffic, lattice.lanes
        passage = self._with_ends(
            replace(lattice.passage, room=attempt.room * lattice.passage.room)
        )
        moves, misses = self._moves(lattice, attempt.hard), self._misses(lattice, attempt.hard)
        stay = np.inf if self.stays else self.stretch.pause
        for slack in _SLACKS:
            delays = np.arange(round(slack / _TICK)) * _TICK
            ending = staying(agent, traffic, passage[-len(misses) :], lanes, delays, stay)
            if self._is_timed:
                ending[..., 1:] = np.inf
            crowding = traffic.crowding(agent.body, passage, lanes, delays)
            found = cheapest(moves, crowding, (len(lanes) // 2, 0), ending + misses[..., None])
            if found.is_clear and found.arrives[-1] < len(delays) - 1:
                return found
            if self._is_timed or passage.times[0] + slack > traffic.end + _SHORTEST_HALT:
                break
        if found.is_clear:
            return found
        stations = np.arange(len(found.lanes))
        times = passage.times[stations] + delays[found.leaves]
        raise jam_of(agent, traffic, lattice.points[stations, found.lanes], times, self.stays)

    def _misses(self, lattice: Lattice, hard: bool) -> Floats:
        """The cost (last stations, lanes) of ending there. People gather round a taken place."""
        body, points, middle = self.agent.body, lattice.points, len(lattice.lanes) // 2
        gaps = self.traffic.gaps(body, points[-1:, middle], np.array([self.traffic.end]))[:, 0]
        away = length(points - points[-1, middle])
        # Places are only kept once the members have been tried in other orders.
        is_last_resort = hard and len(self.traffic.places)
        is_taken, is_hemmed = (gaps < 1.05).any(), is_last_resort and (gaps < _HEMMED).any()
        if not self.stays or self.stretch.way.act or not (is_taken or is_hemmed):
            return np.where(away[-1:] > 0, np.inf, 0)
        # The gathering reaches as far as there is someone within two clearances of the last.
        gaps = np.sort(gaps[np.isfinite(gaps)])
        furthest = 2 * body.radius * (gaps[np.diff(gaps, append=np.inf) > 2][0] + 2.5)
        short = (_SHORT if is_taken else _GIVING_UP) * away / lattice.size
        own = lattice.passage
        roomy = replace(own, reach=0 * own.reach, room=_STRANGERS * own.room)
        at_last = np.array([max(self.traffic.end - own.times[0], 0)])
        short += _CRAMPED * (
            self.traffic.crowding(body, roomy, lattice.lanes, at_last)[..., 0] > TOUCH
        )
        costs = np.where(away < furthest, short, np.inf)
        return costs[max(np.isfinite(costs).any(1).argmax(), 1) :]

    def _moves(self, lattice: Lattice, hard: bool) -> Moves:
        passage, stairs, count = lattice.passage, lattice.stairs, len(lattice.along)
        seconds = np.diff(passage.times, prepend=passage.times[0]).clip(_TICK)
        late = _LATE + _IMPATIENCE * np.linspace(1, 0, count)
        lost, most = _CHANGES * _TICK, np.where(stairs, _SLOWEST_ON_STAIRS, _SLOWEST) * seconds
        slowing = late[:, None] * lost + _UNEVEN * lost**2 / seconds[:, None]
        effort = np.where(stairs, _ON_STAIRS, 1)
        halting, shortest = _HALT * effort, np.full(count, round(_SHORTEST_HALT / _TICK))
        halting[:_FROM_ENDS] = halting[-_FROM_ENDS:] = np.inf
        if (before := self.stretch.ends.before) and before[-1].pause:
            halting[0], shortest[0] = _LINGERING, 1
        lanes = _ASIDE * np.abs(lattice.lanes) / lattice.size
        courtesy = self.traffic.courtesy(self.agent.body, passage, lattice.lanes, lattice.middles)
        courtesy += self.traffic.trespass(self.agent.body, lattice.points)
        return Moves(
            tick=_TICK,
            seconds=seconds,
            changes=_CHANGES,
            slowing=np.where(lost < most[:, None] + _TICK / 2, slowing, np.inf),
            swerves=_SWERVES if hard else _SWERVES[:5],
            swerving=_SWERVING * effort,
            lanes=np.where(lattice.free, lanes + seconds[:, None] * courtesy, np.inf),
            halting=halting,
            shortest=shortest,
            waiting=late * _TICK,
        )


def _slowed(pace: Pace, shares: Floats, speeds: Floats) -> Pace:
    """The part of a pace between some `shares` of its line, by a factor between each two."""
    own = np.searchsorted(pace.ends[:-1], (shares[1:] + shares[:-1]) / 2)
    ends = (shares[1:] - shares[0]) / (shares[-1] - shares[0])
    return replace(pace, ends=ends, runs=pace.runs[own], speeds=pace.speeds[own] * speeds)
