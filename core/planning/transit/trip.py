"""A journey in the making, on a stage that takes up every ride.

A passenger who stands in a lift does not move on the stage: the building comes down instead. So
footsteps are planned there as on still ground, and a `Mount` says how the stage lies in the world.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Foothold
from ...motion.rotations import forward_of, heading_of
from ...request import Footprint, Stop
from ...terrain.surface import Surface
from ...terrain.terrain import Terrain
from ..journey import Journey
from ..schedule import schedule
from ..stepper import Stepper


@dataclass(frozen=True)
class Mount:
    """The stage is `placed` so in the world at the second `time`, and goes on with `bearer`.

    From a foothold on it, the character may sit down on a `perch`.
    """

    placed: Surface = field(default_factory=Surface.still)
    bearer: Surface | None = None
    time: float = 0.0
    perch: "Perch | None" = None

    @property
    def motion(self) -> Surface:
        return self.bearer.flow.since(self.time) @ self.placed if self.bearer else self.placed

    def onto(self, bearer: Surface | None, time: float) -> "Mount":
        return Mount(self.motion.frozen(time), bearer, time)

    def turned(self, heading: float) -> float:
        """A heading of the world, on the stage."""
        return float(heading_of(forward_of(heading) @ self.placed.rotations[0]))

    def staged(self, points: Floats) -> Floats:
        return self.placed.undone.put(points)

    def terrain(self, terrain: Terrain) -> Terrain:
        return Terrain(
            self.staged(terrain.vertices), terrain.triangles, terrain.owners, terrain.names
        )

    def stop(self, stop: Stop) -> Stop:
        face = None if stop.face is None else self.staged(stop.face)
        return replace(stop, position=self.staged(stop.position), face=face)

    def footprint(self, mark: Footprint) -> Footprint:
        return replace(mark, position=self.staged(mark.position), heading=self.turned(mark.heading))


@dataclass(frozen=True)
class Footing:
    """A sitter's feet are on the floor, and so on this `mount`, from `start` to `stop`."""

    start: float
    stop: float
    mount: Mount


@dataclass(frozen=True)
class Perch:
    """A seat that moves without its floor, and so is a `mount` from when one is `seated`.

    `points` (3, 3) are the two feet and the seat's edge, on the stage. Between its `footings`, the
    feet hang from it.
    """

    mount: Mount
    points: Floats
    seated: float
    footings: tuple[Footing, ...] = ()


@dataclass(frozen=True)
class Trip:
    """The `journey` so far, and the one of `mounts` that each of its footholds is on.

    It goes on from `leaving` (n, 3), perhaps `in_stride`, and is on the mount `aboard`. Before
    its first step the character stands until the second `start`.
    """

    stepper: Stepper
    leaving: Floats
    aboard: Mount
    start: float
    journey: Journey = field(default_factory=lambda: Journey([], [], []))
    mounts: Sequence[Mount] = ()
    in_stride: bool = False

    @property
    def footholds(self) -> list[Foothold]:
        return self.journey.footholds

    @property
    def lands(self) -> Floats:
        return schedule(self.stepper, self.footholds).lands

    @property
    def now(self) -> float:
        """The second at which it can go on."""
        return float(self.lands[-1] + self.footholds[-1].pause) if self.footholds else self.start

    def staging(self, poses: Mapping[Surface, float]) -> Mount:
        """Of the way on from here, for a time when each mover is as `poses` has it."""
        bearer = self.aboard.bearer
        return self.aboard.onto(None, poses[bearer]) if bearer and bearer in poses else self.aboard

    def place(self, poses: Mapping[Surface, float]) -> Floats:
        """Where in the world it then goes on from."""
        return self.staging(poses).placed.put(self.leaving[-1])

    def with_footholds(self, footholds: list[Foothold], *mounts: Mount) -> "Trip":
        """`mounts` are those of the footholds that are added."""
        journey, mounts = replace(self.journey, footholds=footholds), (*self.mounts, *mounts)
        return replace(self, journey=journey, mounts=mounts, aboard=mounts[-1])

    def waiting(self, seconds: float) -> "Trip":
        """So much longer, where it stands."""
        if not self.footholds:
            return replace(self, start=self.start + seconds)
        *earlier, last = self.footholds
        return self.with_footholds([*earlier, replace(last, pause=last.pause + seconds)])

    def marking(self, leaving: Floats, in_stride: bool = False) -> "Trip":
        return replace(self, leaving=np.atleast_2d(leaving), in_stride=in_stride)
