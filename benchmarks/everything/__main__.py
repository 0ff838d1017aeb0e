"""Time every feature through every interface: `uv run python -m benchmarks.everything` (Linux).

Each figure is wall time, processor time, and the whole process's peak memory.
"""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from .measuring import PROGRAM, built, cost_of, run, typical

INTERFACES = ("operator", "API", "command")
# Each shot's unit, and its small and large size.
FEATURES = {
    "path": ("steps", 12, 120),
    "goal": ("steps", 12, 120),
    "kept": ("frames", 100, 3000),
    "sit": ("steps", 3, 60),
    "run": ("steps", 12, 120),
    "rails": ("steps", 12, 120),
    "table": ("metres", 3, 30),
    "hold": ("metres", 3, 30),
    "crowd": ("people", 4, 40),
    "clip": ("steps", 12, 120),
    "doors": ("doors", 2, 20),
    "far": ("metres", 100, 1000),
    "ride": ("metres", 6, 60),
    "thin": ("steps", 12, 120),
    "locked": ("steps", 12, 120),
    "loop": ("cm", 17),
    "live": ("steps", 12, 120),
    "physics": ("steps", 3, 24),
    "track": ("metres", 2, 20),
    "poses": ("steps", 3, 60),
    "film": ("steps", 1, 12),
}
GROWING = {"frames": ("kept", 1000), "steps": ("path", 60), "triangles": ("city", 500_000)}
EXCESSIVE = {
    "a clip of 1,000,000 frames": ("late_key", 1_000_000),
    "a path of 500 km": ("trek", 500_000),
    "a stop 500 km away": ("far_stop", 500_000),
    "6,000 bones": ("bony", 6000),
    "100,000,000 triangles": ("forest", 100_000_000),
}
OPEN_AND_SAVE = (
    "import bpy, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]); "
    "bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath('copy.blend'), copy=True); os._exit(0)"
)
JOBS = 60


def features(chosen: list[str]) -> Iterator[str]:
    """The command also starts Blender, opens and saves; for a preview or a clip, it also bakes."""
    yield f"{'':22}" + " | ".join(f"{name:>26}" for name in INTERFACES)
    for shot in chosen:
        unit, *sizes = FEATURES[shot]
        for size in sizes:
            has_no_button = "preview" in built(shot, size)[1]
            costs = [
                "-" if has_no_button and way == "operator" else str(cost_of(shot, size, way))
                for way in INTERFACES
            ]
            yield f"{shot:8}{size:5} {unit:8}" + " | ".join(f"{cost:>26}" for cost in costs)


def large() -> Iterator[str]:
    yield f"10,000 frames, 65 bones, 100,000 skin vertices: {cost_of('heavy', 10_000)}"
    bare, full = cost_of("city", 0), cost_of("city", 5_000_000)
    added = f"{full.wall - bare.wall:.2f} s ({full.cpu - bare.cpu:.2f} s of processor)"
    yield f"5,000,000 triangles: {full}, which adds {added}"


def scaling() -> Iterator[str]:
    for unit, (shot, size) in GROWING.items():
        small, big = cost_of(shot, size), cost_of(shot, 10 * size)
        yield (
            f"{size:,} to {10 * size:,} {unit}: {big.cpu / small.cpu:.1f} times the processor "
            f"time ({small.cpu:.2f} to {big.cpu:.2f} s), {big.added / small.added:.1f} times the "
            f"memory added ({small.added / 1e6:.0f} to {big.added / 1e6:.0f} MB)"
        )


def startup() -> Iterator[str]:
    yield f"surefoot --help: {typical(lambda: run(PROGRAM, '--help'))}"
    file = str(built("path", 12)[0])
    bare = typical(lambda: run(sys.executable, "-c", OPEN_AND_SAVE, file))
    bake = cost_of("path", 12, "command")
    yield f"Open and save:   {bare}"
    added = f"{bake.wall - bare.wall:.2f} s ({bake.cpu - bare.cpu:.2f} s of processor)"
    yield f"Bake 12 steps:   {bake}, which adds {added}"


def limits() -> Iterator[str]:
    for label, (shot, size) in EXCESSIVE.items():
        yield f"Refusing {label + ':':28}{cost_of(shot, size, is_refused=True)}"


def workers() -> Iterator[str]:
    """Without thumbnails, since one render already keeps every core busy."""
    file, options = built("path", 12)
    job = f'[[bake]]\ninput = "{file.name}"\npath = "{options["path"]}"\nthumbnail = false\n'
    for kind in ("blend", "fbx"):
        jobs = (f'{job}output = "out/{n}.{kind}"\n' for n in range(JOBS))
        Path("jobs.toml").write_text("".join(jobs))
        one, two = (run(PROGRAM, "batch", "jobs.toml", "--force", "--workers", n) for n in "12")
        times = f"{one.wall:.1f} s on one worker, {two.wall:.1f} s on two"
        yield f"{JOBS} bakes to .{kind}: {times}, {one.wall / two.wall:.2f} times as fast"


SECTIONS = {each.__name__: each for each in (large, scaling, startup, limits, workers)}


def main() -> None:
    parser, known = ArgumentParser(description=__doc__), [*FEATURES, *SECTIONS]
    parser.add_argument("parts", nargs="*", help=f"default: all of {', '.join(known)}")
    chosen = parser.parse_args().parts or known
    if unknown := set(chosen) - set(known):
        parser.error(f"there is no part named {unknown.pop()}")
    shots = [name for name in chosen if name in FEATURES]
    tables = [features(shots)] if shots else []
    tables += [SECTIONS[name]() for name in chosen if name in SECTIONS]
    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["TMPDIR"] = scratch  # Blender leaves a folder behind at each sudden exit.
        for table in tables:
            for line in table:
                print(line, flush=True)
            print()


if __name__ == "__main__":
    main()
