"""Give each sitter a place of its own. With none left, those who get up again take turns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..arrays import Floats
from ..planning.crowd.tracks import Trajectory
from ..planning.journey import Act, Acts
from ..planning.seats.search import TakenError
from ..request import Request, Stop
from .sitting.sit import Sit

Places = tuple[tuple[str, Floats], ...]


class Seating:
    """For those who have the `requests`. Whoever has a track keeps the place where that ends."""

    def __init__(self, requests: Sequence[Request], tracks: Sequence[Trajectory]) -> None:
        self._sitters = Counter(stop.name for each in requests for stop in each.stops if stop.sit)
        self._kept = [(track.body.name, track.points[-1]) for track in tracks]
        self._lent: list[tuple[str, Floats]] = []
        self._avoided: dict[tuple[str, str], Places] = {}

    def act(
        self, name: str, request: Request, acts: Acts, stop: Stop, start: Floats, goes_on: bool
    ) -> Act | None:
        """One of `Acts`, for the member of that name. Asked again, it chooses as it did."""
        if not stop.sit:
            return acts(stop, start, goes_on)
        # After a ride, the stop is not where it is in the world.
        shift = stop.position - next(s.position for s in request.stops if s.name == stop.name)

        def avoiding(places: Places) -> Act | None:
            taken = tuple((sitter, point + shift) for sitter, point in places if sitter != name)
            shared = self._sitters[stop.name] > 1
            act = acts(replace(stop, taken=taken, shared=shared), start, goes_on)
            if isinstance(act, Sit) and (name, stop.name) not in self._avoided:
                self._avoided[name, stop.name] = places
                (self._lent if goes_on else self._kept).append((name, act.seat.edge - shift))
            return act

        if (name, stop.name) in self._avoided:
            return avoiding(self._avoided[name, stop.name])
        try:
            return avoiding((*self._kept, *self._lent))
        except TakenError:
            return avoiding(() if goes_on else tuple(self._kept))
