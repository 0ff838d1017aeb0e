"""Time and memory, each in a process of its own. This one never loads Blender."""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

PROGRAM = str(Path(sys.executable).with_name("surefoot"))
_MOST_RUNS, _ENOUGH = 5, 3.0  # s


class Cost(NamedTuple):
    """Seconds, and bytes: the whole process's `peak`, and how much of that the work `added`."""

    wall: float
    cpu: float
    peak: float
    added: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s {self.cpu:6.2f} s {self.peak / 1e6:5.0f} MB"


def typical(once: Callable[[], Cost]) -> Cost:
    """Median times of a few runs. Memory is the first run's, since later ones reuse it."""
    costs = [once()]
    while len(costs) < _MOST_RUNS and sum(cost.wall for cost in costs) < _ENOUGH:
        costs.append(once())
    wall, cpu, *_ = map(median, zip(*costs, strict=True))
    return costs[0]._replace(wall=wall, cpu=cpu)


@cache
def built(shot: str, size: int) -> tuple[Path, dict[str, Any]]:
    """A function of shots.py as a file in the current folder, and its options."""
    file = Path(f"{shot}-{size}.blend").absolute()
    return file, _apart("build", shot, size, file)


@cache
def cost_of(shot: str, size: int, interface: str = "API", is_refused: bool = False) -> Cost:
    file, options = built(shot, size)
    if interface != "command":
        return _apart("measure", interface, file, options, is_refused)
    flags = [
        f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")
        for key, value in options.items()
        if key != "cast"
    ]
    for armature, goal in options.get("cast", {}).items():
        flags += [f"--armature={armature}", f"--goal={goal}"]
    output = "result.glb" if "clip" in options else "result.blend"
    verb = "track" if "head" in options else "bake"
    return typical(lambda: run(PROGRAM, verb, str(file), "-o", output, *flags))


def run(*words: str) -> Cost:
    """A program from its start to its end."""
    start = perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with process:
        said = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(words)} failed: {said}")
    peak = 1024 * usage.ru_maxrss
    return Cost(perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, peak)


def _apart(function: str, *arguments: Any) -> Any:
    sys.stdout.flush()
    with ProcessPoolExecutor(1, get_context("fork")) as process:
        return process.submit(_inside, function, *arguments).result()


def _inside(function: str, *arguments: Any) -> Any:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return getattr(import_module(".inside", __package__), function)(*arguments)
