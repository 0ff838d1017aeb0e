"""Work whose slow part can run beside Blender's window."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .numerics import lean_numerics

Result = TypeVar("Result")
Progress = Callable[[float], None]
"""Told the share that is done, from 0 to 1. It may raise, to cancel the work."""
Steps = Generator[float, None, Result]
"""Work in Blender that pauses often, with the share of it that is done. Closing it undoes it."""


def finished(steps: Steps[Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def as_part(steps: Steps[Result], index: int, count: int) -> Steps[Result]:
    """One of so many equal parts of a work. It pauses at least once."""
    with closing(steps):
        share = 0.0
        while True:
            yield (index + share) / count
            try:
                share = next(steps)
            except StopIteration as end:
                return end.value


@dataclass(frozen=True)
class Job(Generic[Result]):
    """`compute` never touches Blender, and may be dropped at any time. The buttons pickle it and
    run it in a child process, so it is a `partial` of plain data and a function in `computing`.

    `finish` writes what it returned into the scene. In between, a job may have to `rehearse` that
    in Blender, on a copy of the rig. A button does so a few steps at a time.
    """

    compute: Callable[[Progress | None], Any]
    finish: Callable[[Any], Result]
    rehearse: Callable[[Any], Steps[Any]] | None = None

    def rehearsing(self, computed: Any) -> Steps[Any]:
        return (yield from self.rehearse(computed)) if self.rehearse else computed

    @lean_numerics()
    def run(self, progress: Progress | None = None) -> Result:
        return self.finish(finished(self.rehearsing(self.compute(progress))))
