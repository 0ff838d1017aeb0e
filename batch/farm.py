"""Jobs on a Dask cluster. This file alone uses the network, and the extension leaves it out."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, as_completed

from distributed import Client

from ..core.errors import SurefootError
from .job import BatchJob, Outcome
from .running import Attempt, on_this_machine


def on_cluster(address: str, jobs: Sequence[BatchJob], attempt: Attempt) -> Iterator[Outcome]:
    """Each thread of a Dask worker keeps a worker process, so a crash never reaches Dask."""
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SurefootError(
            f'No Dask scheduler answers at "{address}". Start one, or check the address.'
        ) from error
    with client:
        executor = client.get_executor(pure=False)  # Files change, so no result may be reused.
        futures = {executor.submit(_run, job, attempt): job for job in jobs}
        try:
            yield from (_outcome(futures[future], future) for future in as_completed(futures))
        finally:
            for future in futures:
                future.cancel()


def _run(job: BatchJob, attempt: Attempt) -> Outcome:
    (outcome,) = on_this_machine(1, [job], attempt)
    return outcome


def _outcome(job: BatchJob, future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except Exception as error:  # Such as a farm that has lost its scheduler.
        return Outcome(job, "failed", error=f"It could not be run: {error!r}")
