"""Inside a worker: take jobs from standard input, one line of JSON each, and reply to each."""

import json
import os
import shutil
import sys
from argparse import Namespace
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, BinaryIO, NoReturn

import bpy

from ..bridge.preview import preview
from ..bridge.tags import LAST_RESULT
from ..cli import run
from ..core.errors import SurefootError
from .references import referenced_files
from .spelling import parse
from .workers import REPLY

THUMBNAIL_WIDTH = 360


def serve(scratch: str) -> NoReturn:
    """`scratch` is this process's own temporary folder, and goes when it does."""
    requests: SimpleQueue[bytes] = SimpleQueue()
    # A private copy: on Windows, loading a library waits for any read of standard input to end.
    source = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    Thread(target=_listen, args=(source, requests, scratch), daemon=True).start()
    try:
        _send({})
        while True:
            _send(_answer(requests.get()))
    finally:  # The batch has gone before the reply. An orderly exit would hang in bpy.
        _leave(scratch)


def _listen(source: BinaryIO, requests: SimpleQueue[bytes], scratch: str) -> NoReturn:
    for line in source:
        requests.put(line)
    _leave(scratch)  # The batch has ended or was killed. Stop even in mid-job.


def _leave(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _send(reply: dict[str, Any]) -> None:
    sys.stdout.buffer.write(b"\n" + REPLY + json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.flush()


def _answer(request: bytes) -> dict[str, Any]:
    try:
        return _perform(**json.loads(request))
    except SurefootError as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"A fault in Surefoot, worth reporting: {error!r}"}


def _perform(folder: str, words: list[str], thumbnail: str | None) -> dict[str, Any]:
    os.chdir(folder)
    arguments = parse(words)
    with TemporaryDirectory() as scratch:
        arguments.report = arguments.report or Path(scratch, "report.json")
        run(arguments)
        report = json.loads(arguments.report.read_bytes())
    if thumbnail:
        _draw(Path(thumbnail), arguments, report["action"])
    return {"report": report, "referenced": referenced_files(arguments)}


def _draw(thumbnail: Path, arguments: Namespace, action: str) -> None:
    result = bpy.data.actions[action]
    armature = next(obj for obj in bpy.context.scene.objects if obj.get(LAST_RESULT) == result)
    preview(armature, thumbnail, dict(arguments.bone), width=THUMBNAIL_WIDTH)
