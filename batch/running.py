"""Run jobs on any executor. One job's trouble is never another's."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, as_completed
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter

from ..core.errors import SurefootError
from .job import Job, Outcome
from .records import recall, record_file, remember, stamps, thumbnail_file
from .workers import borrowed_worker


def run_jobs(
    jobs: Sequence[Job],
    results: Path,
    executor: Executor,
    *,
    force: bool = False,
    tell: Callable[[Outcome], None] = lambda _: None,
) -> list[Outcome]:
    """Outcomes in the jobs' order. `tell` hears of each as it comes. Records go in `results`."""
    _check_folder(record_file(jobs[0], results).parent)
    outcomes: dict[str, Outcome] = {}
    futures: dict[Future[Outcome], Job] = {}
    try:
        for job in jobs:
            if earlier := None if force else recall(job, results):
                outcomes[job.name] = earlier
                tell(earlier)
            else:
                futures[executor.submit(run_job, job, results.absolute())] = job
        for future in as_completed(futures):
            job = futures[future]
            outcomes[job.name] = _outcome(job, future)
            tell(outcomes[job.name])
    finally:
        for future in futures:
            future.cancel()
    return [outcomes[job.name] for job in jobs]


def run_job(job: Job, results: Path) -> Outcome:
    """What an executor runs, on a thread here or on a farm. The work is a worker process's."""
    # Inputs are stamped first, so that one which is saved in mid-job counts as changed.
    files, start = stamps(job.folder, job.sources.values()), perf_counter()
    thumbnail = str(thumbnail_file(job, results)) if job.thumbnail else None
    request = {"folder": str(job.folder), "words": job.words, "thumbnail": thumbnail}
    try:
        _clear_the_way(job, results)
        with borrowed_worker() as worker:
            reply = worker.ask(request, job.time_limit)
        if "error" in reply:
            raise SurefootError(reply["error"])
        outcome = Outcome(job, "done", perf_counter() - start, reply["report"])
        remember(outcome, stamps(job.folder, [*job.writes, *reply["referenced"]]) | files, results)
    except SurefootError as error:
        return Outcome(job, "failed", perf_counter() - start, error=str(error))
    return outcome


def _clear_the_way(job: Job, results: Path) -> None:
    if not job.folder.is_dir():
        raise SurefootError(f'This machine has no folder "{job.folder}". Mount it at that path.')
    for name in job.writes:
        _check_folder((job.folder / name).parent)
    for stale in (record_file(job, results), thumbnail_file(job, results)):
        stale.unlink(missing_ok=True)


def _check_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SurefootError(f'Cannot write in "{folder}": {error.strerror}.') from error


def _outcome(job: Job, future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except Exception as error:  # Such as a farm that has lost its scheduler.
        return Outcome(job, "failed", error=f"It could not be run: {error!r}")
