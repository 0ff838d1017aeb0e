"""`surefoot batch`: run a file of jobs. Blender is loaded only by the workers."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from ..batch.jobfile import read_jobs
from ..batch.progress import ProgressBar
from ..batch.running import Place, on_this_machine, run_jobs
from ..batch.tables import PAGE, TABLE, tally, write_tables
from ..batch.workers import stop_workers
from ..core.errors import SurefootError
from .arguments import job_parsers
from .worker import perform


def run(arguments: Namespace) -> Iterator[str]:
    file, address = arguments.jobs, arguments.scheduler
    jobs = read_jobs(file, job_parsers())
    results = arguments.results or file.with_name(f"{file.stem}-results")
    place = _farm(address) if address else partial(on_this_machine, arguments.workers)
    try:
        with ProgressBar(len(jobs), sys.stderr) as bar:
            outcomes = run_jobs(
                jobs, results, perform, place, force=arguments.force, tell=bar.advance
            )
    finally:
        stop_workers()
    yield from write_tables(outcomes, results, file.name)
    yield f"{tally(outcomes)}. Wrote {results / TABLE} and {results / PAGE}"
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        raise SurefootError(f"{failed} of {len(jobs)} jobs failed. Mend them, and run this again.")


def _farm(address: str) -> Place:
    try:
        from ..batch.farm import on_cluster
    except ImportError as error:
        raise SurefootError(
            "A farm needs Dask, which the extension never has. Beside the Python package, run: "
            "pip install distributed"
        ) from error
    return partial(on_cluster, address)
