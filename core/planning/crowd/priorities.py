"""Plan a crowd one member at a time, each clear of all before it (Erdmann and Lozano-Pérez 1987).

Those who are still to come have their starting places kept free for a while (after Čáp et al.
2015). One who is shut in changes places in the order with whoever is in the way. If that
fails, all are planned again, and keep off each other's starts and ends for good.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

import numpy as np

from ...arrays import Floats
from ...errors import SurefootError, place
from ...motion.rotations import length
from ..transit.trip import Trip
from .agent import TIGHTEST
from .member import Member
from .tracks import RATE, Trajectory
from .traffic import JamError, Traffic

_GETTING_CLEAR = 2.0  # s from setting off in which one can leave one's place.
_PATIENCE = 4.0  # By how much that grows, each time that one is shut in.
_MOST_SWAPS = 3  # Of one member with one other.
_MOST_JAMS = 10  # Of one member in all.
_NEIGHBOURHOOD = 20.0  # Radii from one's own line, within which others' lines may come to matter.
_CELL = 4.0  # Radii across a cell in which two are on the same way.


def plan_in_turn(
    members: Sequence[Member], fixed: Sequence[Trajectory], progress: Callable[[float], None]
) -> list[tuple[Trip, list[Trajectory]]]:
    """Each one's trip, and the tracks near it. Those that are `fixed` give way to nobody."""
    intents = [member.intent for member in members]
    neighbours = _neighbours(intents, fixed)
    _require_apart(intents, neighbours)
    try:
        return _in_turn(members, fixed, neighbours, progress, keeps_places=False)
    except JamError as jam:
        if len(members) < 3:
            raise
        try:
            return _in_turn(members, fixed, neighbours, progress, keeps_places=True)
        except JamError:
            raise jam from None


def _in_turn(
    members: Sequence[Member],
    fixed: Sequence[Trajectory],
    neighbours: list[list[int]],
    progress: Callable[[float], None],
    keeps_places: bool,
) -> list[tuple[Trip, list[Trajectory]]]:
    """If all keep off the others' starts and ends, each can wait at its own for a free way."""
    intents = [member.intent for member in members]
    ends = np.array([intent.points[[0, -1]] for intent in intents])
    jams, swaps = Counter[int](), Counter[tuple[int, int]]()
    tracks = [*(_waiting(member, 0) for member in members), *fixed]
    trips: dict[int, Trip] = {}
    queue = deque(sorted(range(len(members)), key=_precedence(members).__getitem__))
    while queue:
        own = queue.popleft()
        to_come = [intents[at] for at in neighbours[own] if at < len(members) and at not in trips]
        places = ends[[at for at in neighbours[own] if at < len(members) and keeps_places]]
        places = places.reshape(-1, 3)
        places = places[length(places[:, None] - ends[own]).min(1) > 2 * intents[own].body.radius]
        try:
            trips[own], track = members[own].among(
                Traffic([tracks[at] for at in neighbours[own]], to_come, places)
            )
        except JamError as jam:
            other = next(at for at in neighbours[own] if tracks[at].body is jam.blocker)
            jams[own] += 1
            swaps[own, other] += 1
            if other >= len(members) or swaps[own, other] > _MOST_SWAPS or jams[own] > _MOST_JAMS:
                raise
            goes_first = other in trips and swaps[own, other] % 2
            if not trips.pop(other, None):
                queue.remove(other)
            queue.extendleft([other, own] if goes_first else [own, other])
            for at in (own, other):
                tracks[at] = _waiting(members[at], jams[at])
        else:
            tracks[own] = track
            progress(len(trips) / len(members))
    return [(trips[at], [tracks[n] for n in neighbours[at]]) for at in range(len(members))]


def _waiting(member: Member, jams: int) -> Trajectory:
    """The place of one who is still to be planned."""
    intent = member.intent
    gone = member.sets_off + _GETTING_CLEAR * _PATIENCE**jams
    return Trajectory(intent.body, intent.start, intent.points[:1], gone)


def _precedence(members: Sequence[Member]) -> list[tuple[bool, float]]:
    """Whoever must be on time is first. Then, whoever is earlier than others at the same places."""
    cell = _CELL * np.mean([member.agent.body.radius for member in members])
    visits, times = [], defaultdict[tuple[float, ...], list[float]](list)
    for member in members:
        cells, first = np.unique(member.intent.points // cell, return_index=True, axis=0)
        visits.append(dict(zip(map(tuple, cells), member.intent.start + first / RATE, strict=True)))
        for where, when in visits[-1].items():
            times[where].append(when)
    usual = {where: sum(each) / len(each) for where, each in times.items()}
    lags = [[t - usual[at] for at, t in own.items() if len(times[at]) > 1] for own in visits]
    return [
        (not member.is_timed, sum(lag) / max(len(lag), 1))
        for member, lag in zip(members, lags, strict=True)
    ]


def _neighbours(intents: Sequence[Trajectory], fixed: Sequence[Trajectory]) -> list[list[int]]:
    bounds: Floats = np.array([track.bounds[:, :2] for track in (*intents, *fixed)])
    reach = _NEIGHBOURHOOD * max(track.body.radius for track in (*intents, *fixed))
    found = []
    for own, (low, high) in enumerate(bounds[: len(intents)]):
        is_near = np.maximum(bounds[:, 0] - high, low - bounds[:, 1]).max(1) < reach
        is_near[own] = False
        found.append(np.flatnonzero(is_near).tolist())
    return found


def _require_apart(intents: Sequence[Trajectory], neighbours: list[list[int]]) -> None:
    starts = np.array([intent.points[0] for intent in intents])
    radii = np.array([intent.body.radius for intent in intents])
    for own, near in enumerate(neighbours):
        others = np.array([at for at in near if at < len(intents)], int)
        touching = others[
            length(starts[others] - starts[own]) < TIGHTEST * (radii[others] + radii[own])
        ]
        if len(touching):
            other = touching[0]
            raise SurefootError(
                f'"{intents[own].body.name}" and "{intents[other].body.name}" start in the same '
                f"place, at {place(starts[own])}. Stand them {radii[own] + radii[other]:.1f} m "
                "apart or more."
            )
