"""Work whose slow part can run beside Blender's window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .core.report import Report

Progress = Callable[[float], None]
"""Told the share that is done, from 0 to 1. It may raise, to cancel the work."""


@dataclass(frozen=True)
class Job:
    """`compute` never touches Blender, so it may run on any thread, and be dropped at any time.

    `finish` writes what it returned into the scene.
    """

    compute: Callable[[Progress | None], Any]
    finish: Callable[[Any], Report]

    def run(self, progress: Progress | None = None) -> Report:
        return self.finish(self.compute(progress))
