"""One character's trip, alone and among others."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ...contacts.contact import Foothold
from ...errors import SurefootError
from ...request import Request
from ..journey import Stretch, Way
from ..transit.trip import Mount, Trip
from ..transit.walking import Steering
from .agent import Agent
from .giving_way import GivingWay
from .tracks import Trajectory
from .traffic import JamError, Traffic

FIRST_STAND = 1.0
"""Seconds for which anyone in a crowd stands before setting off."""

_LATE_STARTS = (1.0, 2.0, 3.5, 5.0, 8.0, 12.0, 18.0, 27.0, 40.0, 60.0)  # s

Travel = Callable[[Request, Steering], Trip]
"""The ordinary planner of a route, which walks each stretch by the steering that it is given."""


@dataclass(frozen=True, eq=False)
class Member:
    """An `agent`, its way to `travel`, and the trip that it would take `alone`."""

    agent: Agent
    request: Request
    travel: Travel
    alone: Trip
    _known: dict[Hashable, list[Foothold]]

    @classmethod
    def of(cls, agent: Agent, request: Request, travel: Travel) -> "Member":
        known: dict[Hashable, list[Foothold]] = {}
        alone = travel(request, lambda _stage, _last, stretch: _walked(known, stretch))
        return cls(agent, request, travel, alone, known)

    @cached_property
    def intent(self) -> Trajectory:
        """Where it would be, with nobody else about."""
        return self.agent.track(self.alone)

    @property
    def sets_off(self) -> float:
        return self.agent.epoch + self.request.start

    @property
    def is_timed(self) -> bool:
        times = (time for stop in self.request.stops for time in (stop.arrive, stop.seated))
        return any(time is not None for time in (self.request.arrive, *times))

    def among(self, traffic: Traffic) -> tuple[Trip, Trajectory]:
        """Raises `JamError`.

        Each stretch is settled before the next, and nothing can be changed of a ride, or of what is
        done at a stop. So if that leads into a jam, the whole trip is put off.
        """
        try:
            return self._among(traffic, self.request)
        except JamError:
            # A single stretch from a stand has been tried at every time already.
            is_simple = len(self.alone.journey.visits) == 1 and self.alone.footholds[1].pause
            for late in () if is_simple or self.is_timed else _LATE_STARTS:
                start = max(self.request.start, FIRST_STAND) + late
                try:
                    return self._among(traffic, replace(self.request, start=start))
                except JamError:
                    if self.agent.epoch + start > traffic.end:
                        break
            raise

    def _among(self, traffic: Traffic, request: Request) -> tuple[Trip, Trajectory]:
        jams = list[JamError]()
        try:
            trip = self.travel(request, partial(self._give_way, traffic, jams))
        except SurefootError as refusal:
            # It can be done alone, so whatever was refused last, the others are the cause.
            raise (jams or [self._nearest(traffic)])[0] from refusal
        track = self.agent.track(trip)
        self.agent.require_clear(traffic, track)
        return trip, track

    def _nearest(self, traffic: Traffic) -> JamError:
        return traffic.jam(self.agent.body, self.intent.points, self.intent.times)

    def _give_way(
        self, traffic: Traffic, jams: list[JamError], stage: Mount, last: Way | None, own: Stretch
    ) -> list[Foothold]:
        if stage.placed.shifts.any():
            traffic = traffic.put(stage.placed.undone)
        giving_way = GivingWay(self.agent, traffic, own, own.way is last and bool(own.pause))
        try:
            return giving_way.walked(_walked(self._known, own))
        except JamError as jam:
            jams.append(JamError(self.agent.body, jam.blocker, stage.placed.put(jam.at)))
            raise


def _walked(known: dict[Hashable, list[Foothold]], stretch: Stretch) -> list[Foothold]:
    """Steps that need not be on time are planned once, for each foothold that they follow."""
    before, onto = list(stretch.ends.before), stretch.ends.onto
    if not before or stretch.way.stop.arrive is not None:
        return stretch.walked()
    ends = before[-1].side, before[-1].position.tobytes(), onto and onto.side, stretch.pause
    if (key := (stretch.line.tobytes(), *ends)) not in known:
        known[key] = stretch.walked()[len(before) :]
    return before + known[key]
