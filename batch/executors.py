"""Where jobs run. Each place is a `concurrent.futures.Executor`."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from ..core.errors import SurefootError
from .workers import stop_workers

_MOST_BY_DEFAULT = 8  # Each holds a Blender and a scene, so memory runs out before cores do.


@contextmanager
def on_this_machine(workers: int | None = None) -> Iterator[Executor]:
    """Each thread only waits for a worker process, which starts with its first job."""
    if workers is not None and workers < 1:
        raise SurefootError(f"Workers is {workers}, and must be 1 or more.")
    threads = ThreadPoolExecutor(workers or min(_cores(), _MOST_BY_DEFAULT))
    try:
        yield threads
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop_workers()


@contextmanager
def on_cluster(address: str) -> Iterator[Executor]:
    """Each thread of a Dask worker keeps a worker process, so a crash never reaches Dask."""
    try:
        from distributed import Client
    except ImportError as error:
        raise SurefootError("A farm needs Dask. Run: pip install distributed") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SurefootError(
            f'No Dask scheduler answers at "{address}". Start one, or check the address.'
        ) from error
    with client:
        yield client.get_executor(pure=False)  # Files change, so no result may be reused.


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
