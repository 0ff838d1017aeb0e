"""Processes that keep Blender loaded between jobs."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..child import Child

_idle: deque[Child] = deque()  # A farm's threads share it, which a deque allows.


@contextmanager
def borrowed_worker(module: str) -> Iterator[Child]:
    """An idle worker of this process, or a new one that loads `module`. An error ends it."""
    worker = _idle_worker() or Child(module, with_blender=True)
    try:
        yield worker
    except BaseException:
        worker.stop()
        raise
    _idle.append(worker)


def stop_workers() -> None:
    while worker := _idle_worker():
        worker.stop()


def _idle_worker() -> Child | None:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_alive:
            worker.stop()
        return worker
    return None
