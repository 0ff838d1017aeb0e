"""`surefoot batch`: run a file of jobs. Blender is loaded only by the workers."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import SurefootError

HELP = "run many bakes and tracks from a job file, and resume after a stop"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("jobs", type=Path, metavar="JOBS.toml", help="[[bake]] and [[track]] tables of options")
    add("--results", type=Path, metavar="FOLDER", help="For the tables (default: JOBS-results)")
    add("--force", action="store_true", help="Also run the jobs that are up to date")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="Jobs at once (default: one a core, up to 8)")
    add("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead")


def run(arguments: Namespace) -> Iterator[str]:
    from ..batch.executors import on_cluster, on_this_machine
    from ..batch.jobfile import read_jobs
    from ..batch.progress import ProgressBar
    from ..batch.running import run_jobs
    from ..batch.tables import tally, write_tables

    file, address = arguments.jobs, arguments.scheduler
    jobs = read_jobs(file)
    results = arguments.results or file.with_name(f"{file.stem}-results")
    executing = on_cluster(address) if address else on_this_machine(arguments.workers)
    with executing as executor, ProgressBar(len(jobs), sys.stderr) as bar:
        outcomes = run_jobs(jobs, results, executor, force=arguments.force, tell=bar.advance)
    table, page = write_tables(outcomes, results, file.name)
    yield f"{tally(outcomes)}. Wrote {table} and {page}"
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        raise SurefootError(f"{failed} of {len(jobs)} jobs failed. Mend them, and run this again.")
