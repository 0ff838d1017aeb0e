"""Processes that keep Blender loaded between jobs, and that can crash or be killed alone."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Event, Timer
from typing import Any

from ..core.errors import SurefootError

REPLY = b"surefoot-reply "  # Tells a reply from all else that Blender prints.
_LONGEST_START = 300  # s


class Worker:
    """One process. It ends when its input closes, so it never outlives its owner."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="surefoot-", ignore_cleanup_errors=True)
        scratch = dict.fromkeys(("TMPDIR", "TEMP"), self._scratch.name)
        self._process: Any = subprocess.Popen(
            _command_line(self._scratch.name),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **scratch},
            start_new_session=True,  # Ctrl+C is for the owner to handle.
        )
        self._is_ready = False

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: dict[str, Any], time_limit: float) -> dict[str, Any]:
        """The time that Blender takes to load is not held against the job."""
        if not self._is_ready:
            self._reply(_LONGEST_START)
            self._is_ready = True
        with suppress(OSError):  # If it has just died, the missing reply will say so.
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        return self._reply(time_limit)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._scratch.cleanup()

    def _reply(self, time_limit: float) -> dict[str, Any]:
        overdue, last_words = Event(), b""

        def expire() -> None:
            overdue.set()
            self._process.kill()

        timer = Timer(time_limit, expire)
        timer.daemon = True
        timer.start()
        try:
            for line in self._process.stdout:
                if line.startswith(REPLY) and line.endswith(b"\n"):
                    timer.cancel()
                    timer.join()  # Or a kill that is under way would hit the next job.
                    if not overdue.is_set():
                        return json.loads(line.removeprefix(REPLY))
                last_words = line.strip() or last_words
        finally:
            timer.cancel()
        cause = _cause(self._process.wait())
        if not self._is_ready:
            said = " ".join(last_words.decode(errors="replace").split()) or cause
            raise SurefootError(f"A worker could not load Blender: {said}")
        if overdue.is_set():
            raise SurefootError(f"It was stopped after {time_limit:g} s. Raise its time_limit.")
        raise SurefootError(f"Blender crashed or was killed ({cause}). Check its files and memory.")


_idle: SimpleQueue[Worker] = SimpleQueue()
_started: set[Worker] = set()


@contextmanager
def borrowed_worker() -> Iterator[Worker]:
    """An idle worker of this process, or a new one. There are as many as threads that ask."""
    worker = _idle_worker() or Worker()
    _started.add(worker)
    try:
        yield worker
    except BaseException:
        _retire(worker)
        raise
    _idle.put(worker)


def stop_workers() -> None:
    for worker in list(_started):
        _retire(worker)


def _idle_worker() -> Worker | None:
    with suppress(Empty):
        while not (worker := _idle.get_nowait()).is_alive:
            _retire(worker)
        return worker
    return None


def _retire(worker: Worker) -> None:
    _started.discard(worker)
    worker.stop()


def _command_line(scratch: str) -> list[str]:
    """Inside the Blender application, more of the same application. Otherwise, this Python."""
    module = f"{__package__}.serving"  # Blender renames the package.
    script = f"import importlib; importlib.import_module({module!r}).serve({scratch!r})"
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        return [bpy.app.binary_path, "--background", "--disable-autoexec", "--python-expr", script]
    return [sys.executable, "-P", "-c", script]  # -P: never import from the folder of the jobs.


def _cause(status: int) -> str:
    return signal.strsignal(-status) or f"signal {-status}" if status < 0 else f"exit code {status}"
