"""Work whose slow part can run beside Blender's window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .numerics import lean_numerics

Result = TypeVar("Result")
Progress = Callable[[float], None]
"""Told the share that is done, from 0 to 1. It may raise, to cancel the work."""


@dataclass(frozen=True)
class Job(Generic[Result]):
    """`compute` never touches Blender, and may be dropped at any time. The buttons pickle it and
    run it in a child process, so it is a `partial` of plain data and a function in `computing`.

    `finish` writes what it returned into the scene.
    """

    compute: Callable[[Progress | None], Any]
    finish: Callable[[Any], Result]

    @lean_numerics()
    def run(self, progress: Progress | None = None) -> Result:
        return self.finish(self.compute(progress))
