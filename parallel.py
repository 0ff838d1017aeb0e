"""Share independent tasks between this process and children on the other cores."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from time import sleep
from typing import TypeVar

from .child import Child
from .job import Progress

Result = TypeVar("Result")

_LEAST_SHARE = 12  # Tasks that are worth starting a process for.
_MOST_PROCESSES = 16  # Each holds a copy of the scene.
_GLANCE = 0.01  # s between looks at a child.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    tasks: Sequence[Callable[[], Result]], preload: str, progress: Progress
) -> list[Result]:
    """Each process gets its tasks in one pickle, so what they share is sent once."""
    count = max(min(cores(), _MOST_PROCESSES, len(tasks) // _LEAST_SHARE), 1)
    with ExitStack() as stack:
        children = [Child(preload) for _ in range(1, count)]
        for child in children:
            stack.callback(child.stop)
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
