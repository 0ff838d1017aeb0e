"""Run jobs, here or on a farm. One job's trouble is never another's."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from ..core.errors import SurefootError
from ..job import Progress
from ..outputs import check_writable
from ..parallel import cores
from .job import BatchJob, Outcome
from .records import recall, record_file, remember, stamps, thumbnail_file
from .workers import borrowed_worker

Perform = Callable[[BatchJob, Path | None, Progress], tuple[dict[str, Any], list[str]]]
"""Does a job in a worker, and draws its thumbnail. Returns the report, and the files that the job
read or wrote beyond those that it names."""

Attempt = Callable[[BatchJob], Generator[Outcome | None, None, None]]
"""Starts a job. Gives None for as long as that runs, and then its outcome."""

Place = Callable[[Sequence[BatchJob], Attempt], Iterator[Outcome]]
"""Makes an attempt at each job, and gives the outcomes as they come."""

_MOST_BY_DEFAULT = 8  # Each holds a Blender and a scene, so memory runs out before cores do.
_LONGEST_START = 300  # s for Blender to load, which is not held against the job.
_GLANCE = 0.005  # s between looks at the workers.


def run_jobs(
    jobs: Sequence[BatchJob],
    results: Path,
    perform: Perform,
    place: Place,
    *,
    force: bool = False,
    tell: Callable[[Outcome], None] = lambda _: None,
) -> list[Outcome]:
    """Outcomes in the jobs' order. `tell` hears of each as it comes. Records go in `results`."""
    _check_folder(record_file(jobs[0], results).parent)
    outcomes: dict[str, Outcome] = {}
    for job in jobs:
        if earlier := None if force else recall(job, results):
            outcomes[job.name] = earlier
            tell(earlier)
    due = [job for job in jobs if job.name not in outcomes]
    for outcome in place(due, partial(_attempt, perform, results.absolute())):
        outcomes[outcome.job.name] = outcome
        tell(outcome)
    return [outcomes[job.name] for job in jobs]


def on_this_machine(
    workers: int | None, jobs: Sequence[BatchJob], attempt: Attempt
) -> Iterator[Outcome]:
    if workers is not None and workers < 1:
        raise SurefootError(f"Workers is {workers}, and must be 1 or more.")
    most = workers or min(cores(), _MOST_BY_DEFAULT)
    waiting = deque(jobs)
    running: list[Generator[Outcome | None, None, None]] = []
    try:
        while waiting or running:
            while waiting and len(running) < most:
                running.append(attempt(waiting.popleft()))
            sleep(_GLANCE)
            for each in list(running):
                if outcome := next(each):
                    running.remove(each)
                    yield outcome
    finally:
        for each in running:
            each.close()


def _attempt(
    perform: Perform, results: Path, job: BatchJob
) -> Generator[Outcome | None, None, None]:
    # Inputs are stamped first, so that one which is saved in mid-job counts as changed.
    files, start = stamps(job.folder, job.sources.values()), monotonic()
    thumbnail = thumbnail_file(job, results) if job.thumbnail else None
    try:
        _clear_the_way(job, results)
        with borrowed_worker(perform.__module__) as worker:
            worker.start(partial(perform, job, thumbnail))
            late = "A worker took too long to load Blender. Check the machine."
            yield from _until(lambda: worker.is_ready or worker.is_done, _LONGEST_START, late)
            late = f"It was stopped after {job.time_limit:g} s. Raise its time_limit."
            yield from _until(lambda: worker.is_done, job.time_limit, late)
            try:
                report, referenced = worker.result()
            except SurefootError as error:  # Bad input, which leaves the worker fit for more.
                outcome = Outcome(job, "failed", monotonic() - start, error=str(error))
            else:
                outcome = Outcome(job, "done", monotonic() - start, report)
                remember(outcome, stamps(job.folder, [*job.writes, *referenced]) | files, results)
    except (SurefootError, OSError) as error:
        outcome = Outcome(job, "failed", monotonic() - start, error=str(error))
    yield outcome


def _until(condition: Callable[[], bool], seconds: float, late: str) -> Iterator[None]:
    deadline = monotonic() + seconds
    while not condition():
        if monotonic() > deadline:
            raise SurefootError(late)
        yield


def _clear_the_way(job: BatchJob, results: Path) -> None:
    if not job.folder.is_dir():
        raise SurefootError(f'This machine has no folder "{job.folder}". Mount it at that path.')
    for name in job.writes:
        _check_folder((job.folder / name).parent)
    for stale in (record_file(job, results), thumbnail_file(job, results)):
        stale.unlink(missing_ok=True)


def _check_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder)
    except OSError as error:
        raise SurefootError(f'Cannot write in "{folder}": {error.strerror}.') from error
