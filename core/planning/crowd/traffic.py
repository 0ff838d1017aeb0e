"""Where everybody is, and when: the reservations that each agent must keep clear of."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...errors import SurefootError, place
from ...terrain.surface import Surface
from .tracks import LONGEST_REACH, Cylinder, Places, Timetable, Trajectory, in_plan

TOUCH = 1e6
"""The cost of a second in contact. No sum of discomforts comes near a moment of it."""

_COMFORT = 0.7  # Of two bodies' clearance: the further room that people leave at a walk.
_SLOW_COMFORT = 0.2  # The same as they creep, as in a queue. Stairs come between.
_DISCOMFORT = 3.0  # The cost of a second with none of that room, in seconds of delay.
_WRONG_SIDE = 0.5  # Clearances by which someone who comes by on the right seems nearer.
_OVERLAP = 0.8  # Share of a body's height within which another is on its storey.
_SOON = 6.0  # s within which two who have yet to be timed may well meet.
_OWN_HALF = 0.6  # Clearances by which each of two steps aside.
_PASSED = 1.6  # Clearances to the right at which someone passes there, and needs no room made.
_WIDEST_SHARED = 2.5  # Clearances from the middle of a way within which another is on it too.
_TRESPASS = 100.0  # The cost of a second in the middle of a place that is kept for another.
_KEPT_OFF = 1.25  # Clearances from it at which that has fallen to nothing.
_AT_ONCE = 30_000  # Pairs of a place and a time that are tried together: they stay in the cache.
_COURTESY = 0.5  # The cost of a second spent square in the way of one who will come the other way.


@dataclass(frozen=True)
class Passage:
    """Stations on an agent's way: their `points` (n, 3), the `times` at which it is due there, and
    the unit vectors `ahead` (n, 2). At each, its stride has a `reach`, and it needs a share,
    `room`, of the usual clearance."""

    points: Floats
    times: Floats
    ahead: Floats
    reach: Floats
    room: Floats

    def __getitem__(self, stations: slice) -> "Passage":
        return Passage(*(each[stations] for each in vars(self).values()))

    @property
    def places(self) -> Places:
        return in_plan(self.points)

    @property
    def turns(self) -> Places:
        """What brings the way ahead to +Y."""
        return 1j * in_plan(self.ahead).conj()


class JamError(SurefootError):
    """An agent finds no way past a `blocker`."""

    def __init__(self, agent: Cylinder, blocker: Cylinder, at: Floats) -> None:
        super().__init__(
            f'"{agent.name}" cannot get past "{blocker.name}" at {place(at)}. Make more room '
            "there, or change where or when one of them goes."
        )
        self.blocker, self.at = blocker, at


@dataclass(frozen=True)
class Traffic:
    """The `tracks` to keep clear of. `intents` are those that others would take if alone.

    The `places` (n, 3) where others may have to wait are kept off, if there is any other way.
    """

    tracks: Sequence[Trajectory]
    intents: Sequence[Trajectory] = ()
    places: Floats = field(default_factory=lambda: np.empty((0, 3)))

    @property
    def end(self) -> float:
        """When all is still."""
        return max((track.end for track in self.tracks), default=-np.inf)

    def put(self, placed: Surface) -> "Traffic":
        """Moved as a whole."""
        tracks, intents = (
            [replace(track, points=placed.put(track.points)) for track in each]
            for each in (self.tracks, self.intents)
        )
        return Traffic(tracks, intents, placed.put(self.places))

    def near(self, body: Cylinder, points: Floats, margin: float) -> "Traffic":
        """Those who ever come near enough to bear on a body within `margin` of some points."""
        low, high = points.min(0), points.max(0)

        def kept(tracks: Sequence[Trajectory]) -> list[Trajectory]:
            bounds = np.reshape([track.bounds for track in tracks], (-1, 2, 3))
            gaps = np.maximum(bounds[:, 0] - high, low - bounds[:, 1])[:, :2].max(1)
            radii = np.array([track.body.radius for track in tracks])
            return [tracks[at] for at in np.flatnonzero(gaps < margin + _felt(body.radius + radii))]

        return Traffic(kept(self.tracks), kept(self.intents), self.places)

    def crowding(self, body: Cylinder, passage: Passage, lanes: Floats, delays: Floats) -> Floats:
        """The cost (stations, lanes, delays) of a second so far to the right, and so late."""
        tracks, states = self._tracks, len(lanes) * len(delays)
        costs, by_lane = np.zeros(len(passage.times) * states), np.arange(0, states, len(delays))
        pairs = tracks.near(passage.points, _felt(body.radius + tracks.radii) + np.abs(lanes).max())
        for some in np.array_split(pairs, 1 + pairs.shape[1] * len(delays) // _AT_ONCE, 1):
            station, delay, cost = _met(body, tracks, some, passage, lanes, delays)
            if len(station):
                at = (station - station[0]) * states + delay + by_lane[:, None]
                sums = np.bincount(at.ravel(), cost.ravel())
                costs[station[0] * states :][: len(sums)] += sums
        return costs.reshape(-1, len(lanes), len(delays))

    def courtesy(self, body: Cylinder, passage: Passage, lanes: Floats, middles: Floats) -> Floats:
        """The cost (stations, lanes) of a second there, for leaving oncoming people no room.

        They will make the other half of it, so each keeps to the right: of them in the open, and
        of the way's `middles` where it has any, and they are not NaN.
        """
        tracks = self._intents
        station, who = tracks.near(passage.points, tracks.radii + np.inf)
        times = passage.times[station, None] + np.linspace(-_SOON, _SOON, 25)
        offsets = tracks.places(who[:, None], times) - passage.places[station, None]
        rises = tracks.levels(who[:, None], times) - passage.points[station, 2:]
        nearest = np.arange(len(who)), (offsets.real**2 + offsets.imag**2 + rises**2).argmin(1)
        turn, clearance = passage.turns[station], body.radius + tracks.radii[who]
        seen = offsets[nearest] * turn
        meets = _oncoming(tracks.strides(who, times[nearest]) * turn)
        meets &= (np.abs(seen.imag) < clearance) & (np.abs(rises[nearest]) < _OVERLAP * body.height)

        station, across, clearance = station[meets], seen.real[meets, None], clearance[meets, None]
        is_shared = np.abs(across - middles[station, None]) < _WIDEST_SHARED * clearance
        beside = (np.where(is_shared, middles[station, None], across) - lanes) / clearance
        in_the_way = (1 + beside / _OWN_HALF).clip(0)
        in_the_open = np.minimum(in_the_way, (_PASSED - beside) / _OWN_HALF).clip(0, 1)
        costs = np.zeros((len(passage.times), len(lanes)))
        np.maximum.at(costs, station, _COURTESY * np.where(is_shared, in_the_way, in_the_open))
        return costs

    def trespass(self, body: Cylinder, points: Floats) -> Floats:
        """The cost of a second at each of some points (..., 3), for being on the `places`."""
        if not len(self.places):
            return np.zeros(points.shape[:-1])
        from scipy.spatial import KDTree  # Slow to import, and one who walks alone needs none.

        clearances = KDTree(self.places).query(points)[0] / (2 * body.radius)
        return _TRESPASS * (_KEPT_OFF - clearances).clip(0)

    def gaps(self, body: Cylinder, points: Floats, times: Floats) -> Floats:
        """The distance (tracks, points) from each track at those times, in clearances."""
        tracks, who = self._tracks, np.arange(len(self.tracks))[:, None]
        is_there = _is_there(body, tracks, who, times, points[:, 2])
        gaps = np.abs(tracks.places(who, times) - in_plan(points))
        return np.where(is_there, gaps / (body.radius + tracks.radii[who]), np.inf)

    def jam(self, body: Cylinder, points: Floats, times: Floats) -> JamError:
        """With whoever comes nearest to a body that is at those points at those times."""
        gaps = self.gaps(body, points, times)
        track, at = np.unravel_index(gaps.argmin(), gaps.shape)
        return JamError(body, self.tracks[int(track)].body, points[at])

    @cached_property
    def _tracks(self) -> Timetable:
        return Timetable.of(self.tracks)

    @cached_property
    def _intents(self) -> Timetable:
        return Timetable.of(self.intents)


def _met(
    body: Cylinder,
    tracks: Timetable,
    pairs: Indices,
    passage: Passage,
    lanes: Floats,
    delays: Floats,
) -> tuple[Indices, Indices, Floats]:
    """For `pairs` of a station and a track: each station and delay at which that is felt, and the
    cost (lanes, n)."""
    station, who = pairs
    clearance, times = body.radius + tracks.radii[who], passage.times[station, None] + delays
    seen = tracks.places(who[:, None], times) - passage.places[station, None]
    seen *= passage.turns[station, None]
    felt = _felt(clearance[:, None])
    pair, delay = np.nonzero(
        (np.abs(seen.imag) < felt) & (np.abs(seen.real) < felt + np.abs(lanes).max())
    )
    then = times[pair, delay]
    is_there = _is_there(body, tracks, who[pair], then, passage.points[station[pair], 2])
    pair, delay, then = pair[is_there], delay[is_there], then[is_there]
    station, who, seen, clearance = station[pair], who[pair], seen[pair, delay], clearance[pair]

    stride, own = tracks.strides(who, then) * passage.turns[station], passage.reach[station]
    briskness = own / (LONGEST_REACH * body.radius)
    comfort = _SLOW_COMFORT + (_COMFORT - _SLOW_COMFORT) * briskness**2
    # A place that is only kept for someone will be empty by then.
    discomfort = _DISCOMFORT * comfort / _COMFORT * (tracks.gone[who] == np.inf)
    # Single precision is twice as quick, and this is most of a search.
    along, across, forward, sideways, reach, spacing, room, comfort, discomfort, wrong = np.array(
        [
            *(np.array([seen.imag, seen.real, stride.imag, stride.real, own]) / clearance),
            1 / clearance,
            passage.room[station],
            comfort,
            discomfort,
            _WRONG_SIDE * _oncoming(stride),
        ],
        np.float32,
    )
    across = across - lanes.astype(np.float32)[:, None] * spacing
    # Each body is a capsule along its own stride.
    share = ((along * forward + across * sideways) / (forward**2 + sideways**2 + 1e-9)).clip(-1, 1)
    along = np.maximum(np.abs(along - share * forward) - reach, 0) ** 2
    across -= share * sideways
    depth = room - np.sqrt(along + across * across)
    across -= np.minimum(np.maximum(across, 0), wrong)
    cramped = (1 + (1 - np.sqrt(along + across * across)) / comfort).clip(0, 1.5)
    return station, delay, discomfort * cramped**2 + (depth > 0) * (TOUCH + TOUCH * depth)


def _felt(clearance: Floats) -> Floats:
    return clearance * (1 + _COMFORT + LONGEST_REACH)


def _oncoming(strides: Places) -> Mask:
    """They are as seen by one who faces +Y."""
    return strides.imag < -0.7 * np.abs(strides) - 1e-3


def _is_there(
    body: Cylinder, tracks: Timetable, who: Indices, times: Floats, levels: Floats
) -> Mask:
    """Whether each has not yet gone, and is on the storey of a body at those levels."""
    rises = tracks.levels(who, times) - levels
    is_level = (rises < _OVERLAP * body.height) & (-rises < _OVERLAP * tracks.heights[who])
    return is_level & (times < tracks.gone[who])
