"""A process that works beside this one, and can crash or be stopped alone.

Blender supports no Python threads beside its window, so nothing here waits: the owner looks in on
its child from a timer or a loop. They talk through files in a private folder, since Windows cannot
look into a pipe without waiting on it.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from .core.errors import SurefootError
from .job import Progress
from .numerics import lean_numerics

Task = Callable[[Progress], Any]
"""It and its result are pickled, so give a module's function, or a `partial` of one."""

_PARTS = 250  # Progress is told in one byte.
_LONGEST_LAST_WORDS = 2000  # Bytes of a dead child's output that are searched for the cause.

# A child that is deep in a render hears nothing. So a second, tiny process waits for the owner's
# end of a pipe to close, which it does however the owner dies.
_WATCHDOG = """
import os, shutil, signal, sys, time
sys.stdin.read()
try:
    os.kill(int(sys.argv[1]), getattr(signal, "SIGKILL", signal.SIGTERM))
finally:
    time.sleep(0.2)
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""
# Blender names an extension bl_ext.REPOSITORY.surefoot, and plain Python has no such parents.
_WITHOUT_BLENDER = """
import sys, types
sys.path[:], sys.modules["bpy"] = {paths!r}, None
for name in {parents!r}:
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [{repository!r}]
"""
_SERVE = """
from importlib import import_module
import_module({preload!r})
import_module({module!r}).serve({folder!r})
"""


class Child:
    """Does one task at a time, and never outlives its owner. It starts by importing `preload`."""

    def __init__(self, preload: str, *, with_blender: bool = False) -> None:
        self._scratch = TemporaryDirectory(prefix="surefoot-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name)
        script = _SERVE.format(preload=preload, module=__name__, folder=self._scratch.name)
        scratch = dict.fromkeys(("TMPDIR", "TEMP"), self._scratch.name)
        with (self._folder / "log").open("ab") as log:
            self._process = _spawn(
                _blender(script) if with_blender else _python(script),
                stdout=log,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **scratch},
            )
        watched = [str(self._process.pid), self._scratch.name]
        self._watchdog = _spawn([sys.executable, "-I", "-S", "-c", _WATCHDOG, *watched])

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def is_ready(self) -> bool:
        """Whether it has loaded. A task may be given sooner."""
        return (self._folder / "ready").exists()

    @property
    def is_done(self) -> bool:
        return (self._folder / "reply").exists() or not self.is_alive

    @property
    def share(self) -> float:
        """The task's progress, from 0 to 1."""
        return (self._folder / "share").read_bytes()[0] / _PARTS

    def start(self, task: Task) -> None:
        (self._folder / "share").write_bytes(b"\0")
        _post(self._folder / "task", task)
        with suppress(OSError):  # If it has just died, `result` will say so.
            self._process.stdin.write(b"\n")

    def result(self) -> Any:
        """What the task returned, once it `is_done`. Any failure is a `SurefootError`."""
        if not (self._folder / "reply").exists():
            raise SurefootError(self._cause_of_death())
        value, error = _collect(self._folder / "reply")
        if error:
            raise SurefootError(error)
        return value

    def stop(self) -> None:
        for process in (self._watchdog, self._process):
            process.kill()
            process.wait()
            process.stdin.close()
        self._scratch.cleanup()

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        cause = (status < 0 and signal.strsignal(-status)) or f"exit code {status}"
        if self.is_ready:
            return f"The work crashed or was killed ({cause}). Check its files and the memory."
        said = (self._folder / "log").read_bytes()[-_LONGEST_LAST_WORDS:].decode(errors="replace")
        return f"A worker could not start: {(said.strip().splitlines() or [cause])[-1]}"


def serve(scratch: str) -> NoReturn:
    """The child's side. Each line on standard input says that a task is waiting."""
    folder = Path(scratch)

    def progress(share: float) -> None:
        with (folder / "share").open("r+b") as file:
            file.write(bytes([round(min(max(share, 0), 1) * _PARTS)]))

    try:
        (folder / "ready").touch()
        while os.read(0, 1):
            os.truncate(folder / "log", 0)
            try:
                with lean_numerics():
                    _post(folder / "reply", (_collect(folder / "task")(progress), None))
            except Exception as error:
                _post(folder / "reply", (None, _account_of(error)))
    finally:
        os._exit(0)  # An orderly exit can hang in bpy.


def _account_of(error: Exception) -> str:
    if isinstance(error, SurefootError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}, line {place.lineno}"
    return f"A fault in Surefoot, worth reporting: {error!r} in {where}"


def _post(file: Path, value: Any) -> None:
    draft = file.with_suffix(".draft")
    with draft.open("wb") as stream:
        pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)
    draft.replace(file)


def _collect(file: Path) -> Any:
    with file.open("rb") as stream:
        value = pickle.load(stream)
    file.unlink()
    return value


def _spawn(command: list[str], stdout: Any = subprocess.DEVNULL, **options: Any) -> Any:
    return subprocess.Popen(
        command,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl+C is for the owner to handle.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **options,
    )


def _python(script: str) -> list[str]:
    names = __name__.split(".")[:-2]
    setup = _WITHOUT_BLENDER.format(
        paths=[str(path) for path in sys.path],
        parents=[".".join(names[: count + 1]) for count in range(len(names))],
        repository=str(Path(__file__).parents[1]),
    )
    return [sys.executable, "-P", "-c", setup + script]


def _blender(script: str) -> list[str]:
    """Inside the Blender application, more of the same application. Otherwise, this Python."""
    bpy, script = sys.modules.get("bpy"), f"import bpy{script}"
    if bpy and bpy.app.binary_path:
        return [bpy.app.binary_path, "--background", "--disable-autoexec", "--python-expr", script]
    return [sys.executable, "-P", "-c", script]  # -P: never import from the folder of the jobs.
