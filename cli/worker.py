"""One job of a batch, inside a worker. The batch imports this too, and has no Blender."""

import os
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from ..batch.job import BatchJob
from ..job import Progress
from .arguments import parse

THUMBNAIL_WIDTH = 360


def perform(job: BatchJob, thumbnail: Path | None, _: Progress) -> tuple[dict[str, Any], list[str]]:
    """Returns the report, and every file that was read or written."""
    from .session import Session

    os.chdir(job.folder)
    session = Session(arguments := parse(list(job.words)))
    report = session.save(import_module(f".{arguments.command}", __package__).perform(session))
    if thumbnail:
        session.preview(thumbnail, report, width=THUMBNAIL_WIDTH)
    return asdict(report), [str(file) for file in session.files()]
