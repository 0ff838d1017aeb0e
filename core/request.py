"""What the artist asks for."""

from dataclasses import dataclass, field

from .arrays import Floats
from .motion.clip import Clip
from .style import Style

WORK_RATE = 60.0
"""Samples a second at which a walk is read and remapped, so that frame rates agree."""


@dataclass(frozen=True)
class Stop:
    """An object to walk to, and perhaps to `sit` on.

    `parts` are the terrain's objects that belong to it, by index. `wait` overrides the request's.
    `arrive` is the second, from the start of the shot, at which to get there.
    """

    name: str
    position: Floats
    parts: tuple[int, ...] = ()
    sit: bool = False
    wait: float | None = None
    arrive: float | None = None


@dataclass(frozen=True)
class Footprint:
    """A footstep that the artist placed: the sole's middle, at about the ground's height.

    It lands `nudge` seconds late. If `deleted`, that foot must not land there.
    """

    name: str
    side: int
    position: Floats
    heading: float
    nudge: float = 0.0
    deleted: bool = False


@dataclass(frozen=True)
class Path:
    """A drawn line to follow in plan: `points` is (n, 3)."""

    name: str
    points: Floats


@dataclass(frozen=True)
class Request:
    """The path comes first, then the stops in order; with neither, the character goes straight on.

    `fps` is the result's rate. Each stop lasts `wait` seconds. `sitting` is the artist's own clip
    of that, if they have one. `arrive` is the second at which a walk with no stop ends.
    `first_frame` is only for messages.
    """

    fps: float
    path: Path | None = None
    stops: tuple[Stop, ...] = ()
    keep_timing: bool = False
    treads_per_step: int = 1
    wait: float = 1.5
    sitting: Clip | None = None
    footprints: tuple[Footprint, ...] = ()
    arrive: float | None = None
    first_frame: int = 1
    live: bool = False
    style: Style = field(default_factory=Style)
