"""Worker processes, each holding one object whose methods are called side by side.

Python runs one thread at a time, and a step of the task is much Python. Workers never load torch.
"""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self

import numpy as np

from ..core.errors import SurefootError

# A fork would copy the parent's threads and its hold on the GPU.
_SPAWN = multiprocessing.get_context("spawn")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class SharedArray:
    """Floats that workers write and the parent reads. Give it to `Workers` when they start."""

    def __init__(self, *shape: int) -> None:
        self._shape, self._memory = shape, _SPAWN.RawArray("f", int(np.prod(shape)))

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self._memory, np.float32).reshape(self._shape)


class Workers:
    """`count` processes, each with `kind(its number, *arguments)`. They end with their parent."""

    def __init__(self, count: int, kind: Callable[..., Any], *arguments: Any) -> None:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each has one core.
        self._pipes, self._processes = [], []
        for number in range(count):
            ours, theirs = _SPAWN.Pipe()
            process = _SPAWN.Process(
                target=_serve, args=(theirs, kind, number, *arguments), daemon=True
            )
            process.start()
            theirs.close()
            self._pipes.append(ours)
            self._processes.append(process)

    def __len__(self) -> int:
        return len(self._pipes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process, pipe in zip(self._processes, self._pipes, strict=True):
            process.kill()
            process.join()
            pipe.close()

    def call(self, method: str, *arguments: Any) -> list[Any]:
        """What each returns."""
        self.ask(method, [arguments] * len(self))
        return self.answers()

    def ask(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> None:
        """Set each to work on its own `arguments`. Fetch the `answers` before asking again."""
        for pipe, own in zip(self._pipes, arguments, strict=True):
            with suppress(OSError):  # One that has died is reported with the answers.
                pipe.send((method, own))

    def answers(self) -> list[Any]:
        try:
            answers = [pipe.recv() for pipe in self._pipes]
        except (EOFError, OSError) as error:
            raise SurefootError(
                "A training process died, perhaps for want of memory. "
                "Run the command again to resume, with fewer --threads."
            ) from error
        for answer in answers:
            if isinstance(answer, Exception):
                raise answer
        return answers


def _serve(pipe: Connection, kind: Callable[..., Any], *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent.
    worker = kind(*arguments)
    with suppress(EOFError, OSError):
        while True:
            method, given = pipe.recv()
            try:
                answer = getattr(worker, method)(*given)
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = error
            pipe.send(answer)
