"""The request for one stretch between locks: from the steps of one to those of the next."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..motion.rotations import length, unit
from ..motion.signals import arc_length, ease
from ..planning.ahead import SHORTEST_WALK
from ..planning.journey import free_line
from ..request import Footprint, Path, Request, Stop
from ..terrain.terrain import Terrain
from .held_steps import OldSteps

LOCK = "The locked frames"
"""The name of the stops by which a way leads into them."""

_MEMORY = 0.1  # How much the distance gone counts, to tell the laps of a spiral apart.
_SWERVE = 3.0  # The length over which a path is met, by how far aside it lies.
_LEAST_SWERVE = 2.0  # Leg lengths: a stride.
_LEAD = 0.6  # Leg lengths for which a found way keeps to the locked steps' own direction.
_NEAR = 1.5  # Leg lengths. A stop this near leaves no room for that.


@dataclass(frozen=True)
class Rerouting:
    old: OldSteps
    terrain: Terrain
    request: Request

    @cached_property
    def places(self) -> list[float]:
        """For each stop, the old foothold that reached it. A new one comes as late as it can."""
        marks, found = list(self.old.trace.reached), list[float]()
        for stop in self.request.stops:
            names = [mark.name for mark in marks]
            at = names.index(stop.name) if stop.name in names else None
            found.append(np.nan if at is None else marks[at].index)
            marks = marks if at is None else marks[at + 1 :]
        later = np.inf
        for at in reversed(range(len(found))):
            later = found[at] = later - 0.5 if np.isnan(found[at]) else found[at]
        return found

    def between(self, start: int | None, end: int | None) -> Request | None:
        """From one old foothold to another, or from the shot's start, or to its end.

        None if there is nowhere left to go.
        """
        request, size = self.request, self.old.stepper.size
        after, before = -1 if start is None else start, np.inf if end is None else end
        places = zip(request.stops, self.places, strict=True)
        stops = [stop for stop, at in places if after < at < before]
        ended = next((mark.index for mark in self.old.trace.reached if not mark.name), -1)
        leads_in = end is not None and bool(request.stops) and (bool(stops) or end > ended)
        line = None
        if (request.path or not request.stops) and (start is None or after < ended or not stops):
            line = self._piece(start, None if leads_in else end)
        if line is None and not stops and end is None:
            return None
        if end is not None and (leads_in or line is None):
            last = (
                stops[-1].position
                if stops
                else self.old.centres[start or 0]
                if line is None
                else line[-1]
            )
            goal = self.old.centres[end]
            via = [goal - _LEAD * size * self.old.onward(end)] * bool(
                length(goal - last) > _NEAR * size
            )
            stops += [Stop(LOCK, each, wait=0) for each in (*via, goal)]
        return replace(
            request,
            path=None
            if line is None
            else Path(request.path.name if request.path else "The way", line),
            stops=tuple(stops),
            arrive=request.arrive if end is None else None,
            footprints=tuple(
                f for f in request.footprints if f.deleted or after < self.nearest(f) < before
            ),
        )

    def leaving(self, start: int, stop: Stop) -> Floats:
        """The first of a way to a stop, which goes on as the steps did if there is room."""
        here, ahead, size = self.old.centres[start], self.old.onward(start), self.old.stepper.size
        has_room = length(stop.position - here) > _NEAR * size
        return np.array([here, here + _LEAD * size * ahead])[: 1 + bool(has_room)]

    def nearest(self, footprint: Footprint) -> int:
        """The old foothold for which a footprint was laid."""
        holds = self.old.trace.footholds
        away = [
            length(h.position - footprint.position) + 1e3 * (h.side != footprint.side)
            for h in holds
        ]
        return int(np.argmin(away))

    @cached_property
    def _line(self) -> Floats:
        return free_line(self.old.stepper, self.terrain, self.request)[0]

    def _piece(self, start: int | None, end: int | None) -> Floats | None:
        """Of the path or the way ahead, bent to meet the old footholds at its ends."""
        line, along, old = self._line, arc_length(self._line), self.old

        def station(index: int) -> int:
            away = length((line - old.centres[index])[:, :2])
            return int((away + _MEMORY * np.abs(along - old.travelled[index])).argmin())

        first = 0 if start is None else station(start)
        last = len(line) - 1 if end is None else station(end)
        if along[last] - along[first] < SHORTEST_WALK * old.stepper.size:
            return None
        piece = line[first : last + 1].copy()
        if start is not None:
            piece = self._bent(piece, old.centres[start], old.onward(start))
            piece[:, 2] = old.centres[start, 2]
        if end is not None:
            piece = self._bent(piece[::-1], old.centres[end], -old.onward(end))[::-1]
        return piece

    def _bent(self, line: Floats, start: Floats, onward: Floats) -> Floats:
        """So that it sets out from this point, in this direction."""
        along, aside = arc_length(line), (start - line[0]) * [1, 1, 0]
        wanted = max(_LEAST_SWERVE * self.old.stepper.size, _SWERVE * float(length(aside)))
        span = min(wanted, float(along[-1]))
        own = unit((line[min(8, len(line) - 1)] - line[0]) * [1, 1, 0])
        pull = aside + np.outer(along * (1 - along / span), onward - own)
        return line + pull * (1 - ease(along / span))[:, None]
