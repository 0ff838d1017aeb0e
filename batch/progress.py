"""A line for each finished job, and on a terminal a bar beneath them."""

from datetime import timedelta
from time import monotonic
from typing import Self, TextIO

from ..outputs import KEPT_AS
from .job import Outcome

_WIDTH = 30


class ProgressBar:
    def __init__(self, total: int, stream: TextIO) -> None:
        self._total, self._stream, self._start = total, stream, monotonic()
        self._finished = self._run = 0
        self._shown = ""

    def __enter__(self) -> Self:
        self._draw(self._bar())
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def advance(self, outcome: Outcome) -> None:
        self._finished += 1
        if outcome.status != "up to date":
            self._run += 1
            self._draw("")
            what = f"failed: {outcome.error}" if outcome.error else f"{outcome.seconds:.1f} s"
            line = f"[{self._finished}/{self._total}] {outcome.job.name}: {what}"
            notes = outcome.report["notes"] if outcome.report else ()
            kept = [f"  {note}" for note in notes if KEPT_AS in note]
            print(line, *kept, sep="\n", file=self._stream, flush=True)
        self._draw(self._bar())

    def _bar(self) -> str:
        bar = "#" * (_WIDTH * self._finished // self._total)
        text = f"[{bar:-<{_WIDTH}}] {self._finished}/{self._total}"
        if not self._run:
            return text
        left = (monotonic() - self._start) / self._run * (self._total - self._finished)
        return f"{text}, {timedelta(seconds=round(left))} left"

    def _draw(self, text: str) -> None:
        if self._stream.isatty():
            print(f"\r{' ' * len(self._shown)}\r{text}", end="", file=self._stream, flush=True)
            self._shown = text
