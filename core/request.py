"""What the artist asks for."""

from dataclasses import dataclass

from .arrays import Floats

WORK_RATE = 60.0
"""Samples a second at which a walk is read and remapped, so that frame rates agree."""


@dataclass(frozen=True)
class Stop:
    """An object to walk to. `parts` are the terrain's objects that belong to it, by index."""

    name: str
    position: Floats
    parts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Path:
    """A drawn line to follow in plan: `points` is (n, 3)."""

    name: str
    points: Floats


@dataclass(frozen=True)
class Request:
    """With no path and no stop, the character goes straight on. `fps` is the result's rate."""

    fps: float
    path: Path | None = None
    stops: tuple[Stop, ...] = ()
    keep_timing: bool = False
    treads_per_step: int = 1
