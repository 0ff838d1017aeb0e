"""What was made from what, so that a second run does only what is missing or out of date.

A job's record is written after its files. A kill in between costs that job again, and no more.
"""

import json
import os
import tomllib
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from ..outputs import write_whole
from .job import BatchJob, Outcome

Stamps = dict[str, list[int] | None]


def record_file(job: BatchJob, results: Path) -> Path:
    return results / "jobs" / f"{sha256(os.fsencode(job.name)).hexdigest()[:16]}.json"


def thumbnail_file(job: BatchJob, results: Path) -> Path:
    return record_file(job, results).with_suffix(".png")


def stamps(folder: Path, names: Iterable[str]) -> Stamps:
    """Each file's size and time of change, or None if it is missing."""

    def stamp(file: Path) -> list[int] | None:
        try:
            status = file.stat()
        except OSError:
            return None
        return [status.st_size, status.st_mtime_ns]

    return {name: stamp(folder / name) for name in names}


def remember(outcome: Outcome, files: Stamps, results: Path) -> None:
    """`files` are all that the job read and wrote."""
    job = outcome.job
    record = {
        "recipe": _recipe(job),
        "files": files,
        "seconds": outcome.seconds,
        "report": outcome.report,
    }
    write_whole(record_file(job, results), json.dumps(record).encode())


def recall(job: BatchJob, results: Path) -> Outcome | None:
    """The job's earlier outcome, if running it again would give the same."""
    try:
        record = json.loads(record_file(job, results).read_bytes())
        is_current = (
            record["recipe"] == _recipe(job)
            and record["files"] == stamps(job.folder, record["files"])
            and (not job.thumbnail or thumbnail_file(job, results).is_file())
        )
        outcome = Outcome(job, "up to date", record["seconds"], record["report"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return outcome if is_current else None


def _recipe(job: BatchJob) -> list[Any]:
    return [_version(), *job.words]


@cache
def _version() -> str:
    manifest = Path(__file__).parents[1] / "blender_manifest.toml"
    if manifest.is_file():  # An extension has no package metadata.
        return tomllib.loads(manifest.read_text())["version"]
    return metadata.version("surefoot")
