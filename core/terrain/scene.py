"""The scene over time: a terrain, of which some objects move rigidly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..motion.clip import Clip
from ..motion.rotations import inverse, orthonormal, product, rotate
from ..motion.signals import interpolate
from .terrain import Terrain


@dataclass(frozen=True, eq=False)
class Surface:
    """A rigid motion. At each of `times`, a point of its own frame is turned by `rotations`
    (n, 3, 3) and then moved by `shifts` (n, 3). It moves evenly between them, and rests beyond.

    `parts` are the terrain's objects that it carries. Its frame is the one in which they are
    stored.
    """

    times: Floats
    rotations: Floats
    shifts: Floats
    parts: tuple[int, ...] = ()

    @classmethod
    def gliding(cls, velocity: Floats, start: float, end: float) -> "Surface":
        """A treadmill's belt, which is in its own place half-way from `start` to `end`."""
        halves = np.outer([-0.5, 0.5], velocity) * (end - start)
        return cls(np.array([start, end]), np.array([np.eye(3)] * 2), halves)

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """The rotations and the shifts."""
        rotations = orthonormal(interpolate(times, self.times, self.rotations))
        return rotations, interpolate(times, self.times, self.shifts)

    def to_world(self, points: Floats, times: Floats) -> Floats:
        """`points` is (times, n, 3)."""
        rotations, shifts = self.at(times)
        return rotate(rotations[:, None], points) + shifts[:, None]

    def from_world(self, points: Floats, times: Floats) -> Floats:
        rotations, shifts = self.at(times)
        return rotate(inverse(rotations)[:, None], points - shifts[:, None])

    def clip_from_world(self, clip: Clip, times: Floats) -> Clip:
        back = inverse(self.at(times)[0])[:, None]
        return Clip(clip.fps, self.from_world(clip.positions, times), product(back, clip.rotations))


@dataclass(frozen=True)
class Scene:
    """`terrain` holds everything. Whatever none of the `surfaces` carries stands still."""

    terrain: Terrain
    surfaces: tuple[Surface, ...] = ()

    def near(self, points: Floats, margin: float) -> "Scene":
        """Anything that moves may come near, so only a still scene is cut down."""
        return self if self.surfaces else replace(self, terrain=self.terrain.near(points, margin))

    @property
    def still(self) -> Terrain:
        """All that does not move."""
        return self._pieces[0]

    def pieces(self) -> Iterator[tuple[Terrain, Surface | None]]:
        """What stands still, and then each thing that moves, in its own frame."""
        return zip(self._pieces, (None, *self.surfaces), strict=True)

    @cached_property
    def _pieces(self) -> list[Terrain]:
        if not self.surfaces:
            return [self.terrain]
        carrier = np.zeros(len(self.terrain.names), int)
        for number, surface in enumerate(self.surfaces, 1):
            carrier[list(surface.parts)] = number
        pieces = carrier[self.terrain.owners]
        return [
            self.terrain.part(np.flatnonzero(pieces == n)) for n in range(len(self.surfaces) + 1)
        ]
