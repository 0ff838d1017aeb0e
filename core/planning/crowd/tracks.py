"""Bodies on their ways, as a crowd sees them.

A place in plan is the complex number x + iy, so that one product turns it into a walker's frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ...motion.rotations import length, unit
from ...motion.signals import interpolate
from ...terrain.surface import Surface

Places = NDArray[np.complex128]

RATE = 10.0
"""Samples a second of a track."""
LONGEST_REACH = 0.65
"""Radii: the most that the feet reach beyond a body's circle."""

_USUAL_RADIUS = 0.35  # Leg lengths.
_USUAL_HEIGHT = 2.05  # Leg lengths.
_STRIDING = 0.3  # s of travel by which the feet reach further, ahead and behind.
_WITHIN = 0.3  # Radii of that which are within the circle, since a body is wider than it is deep.


def in_plan(points: Floats) -> Places:
    return points[..., 0] + 1j * points[..., 1]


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
        return np.clip(_STRIDING * speeds - _WITHIN * self.radius, 0, LONGEST_REACH * self.radius)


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
        points = motion.track(self.at(times), times - epoch)
        return replace(self, start=start, points=points)

    @property
    def end(self) -> float:
        """When it last changes."""
        return self.start + len(self.points) / RATE if self.gone == np.inf else self.gone

    def at(self, times: Floats) -> Floats:
        """Its points (n, 3) then."""
        return interpolate(times, self.times, self.points)

    @cached_property
    def bounds(self) -> Floats:
        return np.array([self.points.min(0), self.points.max(0)])

    @cached_property
    def samples(self) -> Places:
        """(3, 2, n): its places, levels and strides, each with its change to the next sample."""
        velocity = np.zeros((len(self.points), 2))
        velocity[1:-1] = (self.points[2:, :2] - self.points[:-2, :2]) * RATE / 2
        strides = in_plan(unit(velocity)) * self.body.reach(length(velocity))
        samples = np.array([in_plan(self.points), self.points[:, 2], strides])
        return np.stack([samples, np.diff(samples, append=samples[:, -1:])], 1)


@dataclass(frozen=True)
class Timetable:
    """Many tracks, end to end, to be asked at once. `who` indexes them, and suits the `times`."""

    radii: Floats
    heights: Floats
    gone: Floats
    _bounds: Floats
    _starts: Floats
    _spans: Indices
    _samples: Places

    @classmethod
    def of(cls, tracks: Sequence[Trajectory]) -> "Timetable":
        each = [(t.body.radius, t.body.height, t.gone, t.start, len(t.points)) for t in tracks]
        radii, heights, gone, starts, counts = np.reshape(each, (-1, 5)).T
        spans = np.array([counts.cumsum() - counts, counts - 1], int)
        bounds = np.reshape([track.bounds for track in tracks], (-1, 2, 3))
        samples = np.concatenate([np.empty((3, 2, 0), complex), *(t.samples for t in tracks)], 2)
        return cls(radii, heights, gone, bounds, starts, spans, samples)

    def near(self, points: Floats, reach: Floats) -> Indices:
        """Pairs (2, n), in order, of a point and a track that may come within its own `reach`."""
        plan, bounds = points[:, None, :2], self._bounds[..., :2]
        is_near = np.maximum(bounds[:, 0] - plan, plan - bounds[:, 1]) < reach[:, None]
        return np.array(np.nonzero(is_near[..., 0] & is_near[..., 1]))

    def places(self, who: Indices, times: Floats) -> Places:
        return self._read(0, who, times)

    def levels(self, who: Indices, times: Floats) -> Floats:
        return self._read(1, who, times).real

    def strides(self, who: Indices, times: Floats) -> Places:
        """How far the feet reach ahead of the circle."""
        return self._read(2, who, times)

    def _read(self, row: int, who: Indices, times: Floats) -> Places:
        (first, last), (values, changes) = self._spans[:, who], self._samples[row]
        samples = np.minimum(np.maximum((times - self._starts[who]) * RATE, 0), last) + first
        before = samples.astype(int)
        return values.take(before) + (samples - before) * changes.take(before)
