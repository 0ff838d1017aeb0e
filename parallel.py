"""Share independent tasks between this process and children on the other cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from time import sleep
from typing import TypeVar

from .child import Child
from .job import Progress

Result = TypeVar("Result")

_LEAST_SHARE = 1.5  # s of work that are worth a process. Starting one and posting to it take that.
_MOST_PROCESSES = 16  # Each holds a copy of the scene.
_GLANCE = 0.01  # s between looks at a child.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(seconds: float, preload: str) -> Iterator[list[Child]]:
    """As many as so much work is worth. They load while that is being made ready."""
    with ExitStack() as stack:
        children = []
        for _ in range(1, min(cores(), _MOST_PROCESSES, int(seconds / _LEAST_SHARE))):
            children.append(Child(preload))
            stack.callback(children[-1].stop)
        yield children


def in_parallel(
    tasks: Sequence[Callable[[], Result]], children: Sequence[Child], progress: Progress
) -> list[Result]:
    """Each process gets its tasks in one pickle, so what they share is sent once."""
    count = 1 + len(children)
    for first, child in enumerate(children, 1):
        child.start(partial(_in_turn, tasks[first::count]))
    shares = [_in_turn(tasks[::count], progress)]
    for child in children:
        while not child.is_done:
            sleep(_GLANCE)
        shares.append(child.result())
    return [shares[at % count][at // count] for at in range(len(tasks))]


def _in_turn(tasks: Sequence[Callable[[], Result]], progress: Progress) -> list[Result]:
    results = []
    for task in tasks:
        results.append(task())
        progress(len(results) / len(tasks))
    return results
