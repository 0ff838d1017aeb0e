"""Where everybody is, and when: the reservations that each agent must keep clear of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...errors import SurefootError, place
from ...motion.rotations import dot, length, unit
from ...motion.signals import interpolate
from ...terrain.surface import Surface

RATE = 10.0
"""Samples a second of a track."""
TOUCH = 1e6
"""The cost of a second in contact. No sum of discomforts comes near a moment of it."""

_USUAL_RADIUS = 0.35  # Leg lengths.
_USUAL_HEIGHT = 2.05  # Leg lengths.
_COMFORT = 0.7  # Of two bodies' clearance: the further room that people leave at a walk.
_SLOW_COMFORT = 0.2  # The same as they creep, as in a queue. Stairs come between.
_DISCOMFORT = 3.0  # The cost of a second with none of that room, in seconds of delay.
_WRONG_SIDE = 0.5  # Clearances by which someone who comes by on the right seems nearer.
_STRIDING = 0.3  # s of travel by which the feet reach further, ahead and behind.
_WITHIN = 0.3  # Radii of that which are within the circle, since a body is wider than it is deep.
_LONGEST_REACH = 0.65  # Radii: the most that they reach beyond it.
_OVERLAP = 0.8  # Share of a body's height within which another is on its storey.
_SOON = 6.0  # s within which two who have yet to be timed may well meet.
_OWN_HALF = 0.6  # Clearances by which each of two steps aside.
_PASSED = 1.6  # Clearances to the right at which someone passes there, and needs no room made.
_WIDEST_SHARED = 2.5  # Clearances from the middle of a way within which another is on it too.
_TRESPASS = 100.0  # The cost of a second in the middle of a place that is kept for another.
_KEPT_OFF = 1.25  # Clearances from it at which that has fallen to nothing.
_COURTESY = 0.5  # The cost of a second spent square in the way of one who will come the other way.


@dataclass(frozen=True)
class Cylinder:
    """An upright cylinder that holds the swinging arms."""

    name: str
    radius: float
    height: float

    @classmethod
    def usual(cls, name: str, size: float) -> "Cylinder":
        """Of a person whose legs are so long."""
        return cls(name, _USUAL_RADIUS * size, _USUAL_HEIGHT * size)

    def reach(self, speeds: Floats) -> Floats:
        """How much further it extends ahead and behind, in its stride."""
        return np.clip(_STRIDING * speeds - _WITHIN * self.radius, 0, _LONGEST_REACH * self.radius)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A body's `points` (n, 3) on the ground, at `RATE` from the scene's second `start`.

    It is at the first before then, and at the last until the second when it is `gone`.
    """

    body: Cylinder
    start: float
    points: Floats
    gone: float = np.inf

    @classmethod
    def through(cls, body: Cylinder, times: Floats, points: Floats) -> "Trajectory":
        clock = times[0] + np.arange(int((times[-1] - times[0]) * RATE) + 2) / RATE
        return cls(body, float(times[0]), interpolate(clock, times, points))

    @property
    def times(self) -> Floats:
        return self.start + np.arange(len(self.points)) / RATE

    def carried(self, motion: Surface, epoch: float) -> "Trajectory":
        """By a motion whose clock starts on the scene's second `epoch`."""
        start, end = min(self.start, epoch), max(self.end, epoch + motion.times[-1])
        times = np.arange(start, end, 1 / RATE)
        points = motion.track(self.at(times)[:, :3], times - epoch)
        return replace(self, start=start, points=points)

    @property
    def end(self) -> float:
        """When it last changes."""
        return self.start + len(self.points) / RATE if self.gone == np.inf else self.gone

    def at(self, times: Floats) -> Floats:
        """(..., 5): the point, and in plan how far the stride reaches ahead of it."""
        samples = np.clip((times - self.start) * RATE, 0, len(self.points) - 1)
        before = samples.astype(int)
        first, change = self._samples
        return first[before] + (samples - before)[..., None] * change[before]

    @cached_property
    def bounds(self) -> Floats:
        return np.array([self.points.min(0), self.points.max(0)])

    @cached_property
    def _samples(self) -> tuple[Floats, Floats]:
        padded = np.pad(self.points[:, :2], [(1, 1), (0, 0)], "edge")
        velocity = (padded[2:] - padded[:-2]) * RATE / 2
        velocity[[0, -1]] = 0
        samples = np.hstack(
            [self.points, unit(velocity) * self.body.reach(length(velocity))[:, None]]
        )
        return samples, np.diff(samples, axis=0, append=samples[-1:])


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
        costs = np.zeros((len(passage.times), len(delays), len(lanes)))
        for track in self.tracks:
            for where, cost in _met(body, track, passage, lanes, delays):
                costs[where] += cost
        return np.ascontiguousarray(costs.swapaxes(1, 2))

    def courtesy(self, body: Cylinder, passage: Passage, lanes: Floats, middles: Floats) -> Floats:
        """The cost (stations, lanes) of a second there, for leaving oncoming people no room.

        They will make the other half of it, so each keeps to the right: of them in the open, and
        of the way's `middles` where it has any, and they are not NaN.
        """
        costs, stations = np.zeros((len(passage.times), len(lanes))), np.arange(len(passage.times))
        for track in self.intents:
            clearance = body.radius + track.body.radius
            then = track.at(passage.times[:, None] + np.linspace(-_SOON, _SOON, 25))
            offsets = then[..., :3] - passage.points[:, None]
            nearest = stations, length(offsets).argmin(1)
            along, across = _seen(offsets[nearest], passage.ahead)
            meets = _oncoming(then[nearest][:, 3:], passage.ahead) & (np.abs(along) < clearance)
            meets &= np.abs(offsets[nearest][:, 2]) < _OVERLAP * body.height
            is_shared = np.abs(across - middles) < _WIDEST_SHARED * clearance
            beside = (np.where(is_shared, middles, across)[meets, None] - lanes) / clearance
            in_the_way = (1 + beside / _OWN_HALF).clip(0)
            in_the_open = np.minimum(in_the_way, (_PASSED - beside) / _OWN_HALF).clip(0, 1)
            in_the_way = np.where(is_shared[meets, None], in_the_way, in_the_open)
            costs[meets] = np.maximum(costs[meets], _COURTESY * in_the_way)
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
        gaps = np.full((len(self.tracks), len(points)), np.inf)
        for row, track in zip(gaps, self.tracks, strict=True):
            offsets = track.at(times)[:, :3] - points
            here = _is_level(body, track, offsets[:, 2]) & (times < track.gone)
            row[here] = length(offsets[here, :2]) / (body.radius + track.body.radius)
        return gaps

    def jam(self, body: Cylinder, points: Floats, times: Floats) -> JamError:
        """With whoever comes nearest to a body that is at those points at those times."""
        gaps = self.gaps(body, points, times)
        track, at = np.unravel_index(gaps.argmin(), gaps.shape)
        return JamError(body, self.tracks[int(track)].body, points[at])


def _met(
    body: Cylinder, track: Trajectory, passage: Passage, lanes: Floats, delays: Floats
) -> Iterator[tuple[tuple[Indices, Indices], Floats]]:
    """The stations and delays at which a track is felt, with the cost in each lane; if any."""
    clearance = body.radius + track.body.radius
    felt, aside = _felt(clearance), np.abs(lanes).max()
    outside = np.maximum(track.bounds[0] - passage.points, passage.points - track.bounds[1])
    stations = np.flatnonzero(outside[:, :2].max(1) < felt + aside)
    times = passage.times[stations, None] + delays
    then = track.at(times)
    offsets = then[..., :3] - passage.points[stations, None]
    along, across = _seen(offsets, passage.ahead[stations, None])
    is_felt = (np.abs(along) < felt) & (np.abs(across) < felt + aside) & (times < track.gone)
    row, delay = where = np.nonzero(is_felt & _is_level(body, track, offsets[..., 2]))
    if not len(row):
        return
    station, stride = stations[row], then[where][:, 3:]
    along, across = along[where][:, None], across[where][:, None] - lanes
    forward, sideways = (each[:, None] for each in _seen(stride, passage.ahead[station]))
    # Each body is a capsule along its own stride.
    share = (along * forward + across * sideways) / (forward**2 + sideways**2 + 1e-9)
    share = share.clip(-1, 1)
    along = np.maximum(np.abs(along - share * forward) - passage.reach[station, None], 0)
    along, across = along / clearance, (across - share * sideways) / clearance
    depth = passage.room[station, None] - np.sqrt(along**2 + across**2)
    across -= _oncoming(stride, passage.ahead[station])[:, None] * across.clip(0, _WRONG_SIDE)
    briskness = passage.reach[station, None] / (_LONGEST_REACH * body.radius)
    comfort = _SLOW_COMFORT + (_COMFORT - _SLOW_COMFORT) * briskness**2
    cramped = (1 + (1 - np.sqrt(along**2 + across**2)) / comfort).clip(0, 1.5)
    # A place that is only kept for someone will be empty by then.
    discomfort = _DISCOMFORT * comfort / _COMFORT * (track.gone == np.inf)
    yield (station, delay), discomfort * cramped**2 + TOUCH * (depth > 0) * (1 + depth)


def _felt(clearance: Floats | float) -> Floats | float:
    return clearance * (1 + _COMFORT + _LONGEST_REACH)


def _seen(vectors: Floats, ahead: Floats) -> tuple[Floats, Floats]:
    """How far ahead, and how far to the right."""
    x, y = vectors[..., 0], vectors[..., 1]
    return dot(vectors[..., :2], ahead), x * ahead[..., 1] - y * ahead[..., 0]


def _oncoming(strides: Floats, ahead: Floats) -> Mask:
    return dot(strides, ahead) < -0.7 * length(strides) - 1e-3


def _is_level(body: Cylinder, track: Trajectory, rises: Floats) -> Mask:
    return (rises < _OVERLAP * body.height) & (-rises < _OVERLAP * track.body.height)
