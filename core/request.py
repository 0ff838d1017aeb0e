"""What the artist asks for."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .arrays import Floats
from .motion.clip import Clip
from .motion.rotations import UP
from .style import Style

if TYPE_CHECKING:  # It loads scipy, and enabling the add-on must not.
    from .motion.acting import Acting
    from .plan import Goal
    from .terrain.surface import Surface

WORK_RATE = 60.0
"""Samples a second at which a walk is read and remapped, so that frame rates agree."""


@dataclass(frozen=True, eq=False)
class Take:
    """One of the rig's actions, or what it plays, as a clip."""

    name: str
    clip: Clip


@dataclass(frozen=True)
class Clips:
    """The `source` is the walk, the run or the finished shot. Some of the `others` have a role.

    `acting` plays over them all, on the shot's own clock. Clips that have the same `stamp` are the
    same, and of the same character, so what was made of them for the last bake still holds.
    """

    source: Take
    others: tuple[Take, ...] = ()
    idle: Take | None = None
    run: Take | None = None
    sitting: Take | None = None
    acting: "Acting | None" = None
    stamp: str = ""

    @classmethod
    def of(cls, source: Clip) -> "Clips":
        return cls(Take("", source))

    @property
    def all(self) -> list[Take]:
        """In the order in which a mix counts their frames."""
        return [self.source, *self.others]


@dataclass(frozen=True)
class Stop:
    """An object to walk to, and perhaps to `sit` on.

    `parts` are the terrain's objects that belong to it, by index. `arrive` is the second, from the
    start of the shot, at which to get there. `wait`, and `runs` and `speed` for the way there,
    override the request's. There the character turns to `face` a point, and may `play` a clip.
    A seat may be timed by the second at which the character is `seated`, in place of `arrive`.
    A seat may be `fixed` for some reason, and then is never moved. Places on it may be `taken`,
    each by someone's name and a point, and it may be `shared` with sitters who are yet to choose.
    """

    name: str
    position: Floats
    parts: tuple[int, ...] = ()
    sit: bool = False
    wait: float | None = None
    arrive: float | None = None
    runs: bool | None = None
    speed: float | None = None
    face: Floats | None = None
    play: Take | None = None
    seated: float | None = None
    fixed: str = ""
    taken: tuple[tuple[str, Floats], ...] = ()
    shared: bool = False


@dataclass(frozen=True)
class Footprint:
    """A footstep that the artist placed: the sole's middle, at about the ground's height.

    It lands `nudge` seconds late. If `deleted`, that foot must not land there. A hand's is the
    middle of its palm, on a plane with this `normal`.
    """

    name: str
    side: int
    position: Floats
    heading: float
    nudge: float = 0.0
    deleted: bool = False
    normal: Floats = field(default_factory=UP.copy)


@dataclass(frozen=True)
class Rails:
    """Hold the handrails: on one `side` only, or only the `parts` of an object with this `name`."""

    side: int | None = None
    parts: tuple[int, ...] | None = None
    name: str = ""


@dataclass(frozen=True)
class Hold:
    """An object for the hand on one `side` to stay on, over a `span` of seconds.

    With no `parts` in the terrain, the palm is at its `position`, on a plane with this `normal`.
    It goes with its `surface`, which is one of the things `moving` with it, as a door with a
    handle.
    """

    name: str
    position: Floats
    normal: Floats
    parts: tuple[int, ...] = ()
    side: int | None = None
    span: tuple[float, float] | None = None
    surface: "Surface | None" = None
    moving: "tuple[Surface, ...]" = ()


@dataclass(frozen=True)
class Path:
    """A drawn line to follow in plan: `points` is (n, 3)."""

    name: str
    points: Floats


@dataclass(frozen=True)
class Request:
    """The path comes first, then the stops in order; with neither, the character goes straight on.

    `fps` is the result's rate. The character stands until the second `start`, and each stop lasts
    `wait` seconds. `arrive` is the second at which a walk with no stop ends. Unless `runs` says, it
    goes as its source does. `seed` picks its small variations. `first_frame` is only for messages.
    A walk is solved at `work_rate` samples a second.
    """

    fps: float
    path: Path | None = None
    stops: tuple[Stop, ...] = ()
    treads_per_step: int = 1
    start: float = 0.0
    wait: float = 1.5
    runs: bool | None = None
    footprints: tuple[Footprint, ...] = ()
    arrive: float | None = None
    first_frame: int = 1
    style: Style = field(default_factory=Style)
    seed: int = 0
    goals: "tuple[Goal, ...]" = ()
    rails: Rails | None = None
    holds: tuple[Hold, ...] = ()
    handprints: tuple[Footprint, ...] = ()
    move_chairs: bool = False
    walks_escalators: bool = False
    work_rate: float = WORK_RATE
