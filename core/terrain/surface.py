"""A rigid motion over time: what a moving part of the scene does, and what a contact goes with."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices
from ..motion.clip import Clip
from ..motion.rotations import inverse, length, orthonormal, product, rotate
from ..motion.signals import interpolate

_STILL = 1e-4  # m, or radians. What moves less than this stands still.
_ROUNDING = 1e-6  # Of an entry of a rotation, as Blender stores it.
_INSTANT = 1e-6  # s that a jump takes.
_JUMP = 0.03  # m by which one frame's move must differ from both its neighbours' to be a jump.


@dataclass(frozen=True, eq=False)
class Surface:
    """A rigid motion. At each of `times`, a point of its own frame is turned by `rotations`
    (n, 3, 3) and then moved by `shifts` (n, 3). It moves evenly between them, and rests beyond.

    `parts` are the terrain's objects that it carries. Its frame is the one in which they are
    stored. `a @ b` is the motion `b`, on board of `a`.
    """

    times: Floats
    rotations: Floats
    shifts: Floats
    parts: tuple[int, ...] = ()

    @classmethod
    def still(cls) -> "Surface":
        return cls(np.zeros(1), np.eye(3)[None], np.zeros((1, 3)))

    @classmethod
    def gliding(cls, velocity: Floats, start: float, end: float) -> "Surface":
        """A treadmill's belt, which is in its own place half-way from `start` to `end`."""
        halves = np.outer([-0.5, 0.5], velocity) * (end - start)
        return cls(np.array([start, end]), np.array([np.eye(3)] * 2), halves)

    def __matmul__(self, inner: "Surface") -> "Surface":
        times = np.union1d(self.times, inner.times)
        (turns, shifts), (own_turns, own_shifts) = self.at(times), inner.at(times)
        return Surface(times, turns @ own_turns, rotate(turns, own_shifts) + shifts, inner.parts)

    @cached_property
    def undone(self) -> "Surface":
        back = inverse(self.rotations)
        return Surface(self.times, back, -rotate(back, self.shifts))

    @property
    def moves(self) -> bool:
        return bool(max(np.ptp(self.rotations, 0).max(), np.ptp(self.shifts, 0).max()) > _STILL)

    def frozen(self, time: float) -> "Surface":
        """For ever as it is then."""
        return Surface(np.zeros(1), *self.at(np.array([time])))

    def since(self, time: float) -> "Surface":
        """The same motion, of what is given where it stands then."""
        return replace(self @ self.frozen(time).undone, parts=self.parts)

    def with_jumps(self, point: Floats) -> "Surface":
        """Sampled motion, in which each leap of `point` back to a loop's start takes no time."""
        moves = np.diff(self.track(point, self.times), axis=0)
        odd = np.minimum(length(moves[1:-1] - moves[:-2]), length(moves[1:-1] - moves[2:]))
        is_lone = odd > _JUMP + 3 * length(moves[2:] - moves[:-2])
        if not len(at := np.flatnonzero(is_lone) + 1):
            return self
        turns = self.rotations[at] @ inverse(self.rotations[at - 1])
        shifts = self.shifts[at] + rotate(turns, self.shifts[at] - self.shifts[at - 1])
        added = self.times[at + 1] - _INSTANT, turns @ self.rotations[at], shifts
        tracks = zip((self.times, self.rotations, self.shifts), added, strict=True)
        times, rotations, shifts = (np.insert(old, at + 1, new, 0) for old, new in tracks)
        return Surface(times, rotations, shifts, self.parts)

    @property
    def _jumps(self) -> Indices:
        return np.flatnonzero(np.diff(self.times) < 2 * _INSTANT)

    @property
    def laps(self) -> list["Surface"]:
        """Its motion from each jump to the next."""
        laps = np.split(np.arange(len(self.times)), self._jumps + 1)
        return [Surface(self.times[at], self.rotations[at], self.shifts[at]) for at in laps]

    @cached_property
    def flow(self) -> "Surface":
        """Without its jumps: how something that rests on it is carried."""
        if not len(jumps := self._jumps):
            return self
        turns, shifts = self.rotations.copy(), self.shifts.copy()
        for at in jumps.tolist():
            turn = turns[at + 1].T @ turns[at]
            shift = turns[at + 1].T @ (shifts[at] - shifts[at + 1])
            shifts[at + 1 :] += turns[at + 1 :] @ shift
            turns[at + 1 :] = turns[at + 1 :] @ turn
        return Surface(self.times, turns, shifts, self.parts)

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """The rotations and the shifts."""
        shifts = interpolate(times, self.times, self.shifts)
        if not self._turns:
            return np.tile(self.rotations[0], (len(times), 1, 1)), shifts
        return orthonormal(interpolate(times, self.times, self.rotations)), shifts

    @cached_property
    def _turns(self) -> bool:
        return bool(np.ptp(self.rotations, 0).max() > _ROUNDING)

    def track(self, points: Floats, times: Floats) -> Floats:
        """Where one point, or a point for each time, is in the world: (times, 3)."""
        rotations, shifts = self.at(times)
        return rotate(rotations, points) + shifts

    def put(self, points: Floats) -> Floats:
        """Any points, (..., 3), as it holds them at first."""
        return points @ self.rotations[0].T + self.shifts[0]

    def to_world(self, points: Floats, times: Floats) -> Floats:
        """`points` is (times, n, 3)."""
        rotations, shifts = self.at(times)
        return rotate(rotations[:, None], points) + shifts[:, None]

    def from_world(self, points: Floats, times: Floats) -> Floats:
        rotations, shifts = self.at(times)
        return rotate(inverse(rotations)[:, None], points - shifts[:, None])

    def drift(self, points: Floats, times: Floats, later: Floats) -> Floats:
        """How far what rests at `points` (times, n, 3) of the world is carried by `later`."""
        return self.flow.to_world(self.flow.from_world(points, times), later) - points

    def clip_to_world(self, clip: Clip, times: Floats) -> Clip:
        turns = self.at(times)[0][:, None]
        return Clip(clip.fps, self.to_world(clip.positions, times), product(turns, clip.rotations))

    def clip_from_world(self, clip: Clip, times: Floats) -> Clip:
        back = inverse(self.at(times)[0])[:, None]
        return Clip(clip.fps, self.from_world(clip.positions, times), product(back, clip.rotations))
