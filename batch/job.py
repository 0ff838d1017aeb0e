"""One job, and what came of it. Both travel between processes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True)
class BatchJob:
    """A command line, to be run in `folder`. The paths that it reads and writes start there.

    `name` is its output as the job file spells it. `time_limit` is in seconds.
    """

    name: str
    folder: Path
    words: tuple[str, ...]
    sources: dict[str, str]
    writes: tuple[str, ...]
    time_limit: float
    thumbnail: bool


@dataclass(frozen=True)
class Outcome:
    """`report` is as `--report` writes it. A failed job has none, but an `error` of one line."""

    job: BatchJob
    status: Literal["done", "up to date", "failed"]
    seconds: float = 0.0
    report: dict[str, Any] | None = None
    error: str = ""
