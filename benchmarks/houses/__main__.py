"""Walk and sit in seeded, furnished houses, and measure how deep any skin gets into them.

uv run python -m benchmarks.houses [SEED ...] [--character FILE.blend] [--keep FOLDER]
"""

import argparse
import sys
import time
from pathlib import Path

import bpy
import numpy as np

import surefoot
from surefoot import demo
from surefoot.cli import leave

from .building import build
from .judge import depths, is_shut_in, meshes_of, vertices_of

ALLOWED, IN_A_SEAT = 0.005, 0.02  # m


def visit(seed: int, character: Path | None, keep: Path | None) -> tuple[str, str, float, float]:
    """The verdict and its reason, and the depths in the seat and in all else."""
    if character:
        bpy.ops.wm.open_mainfile(filepath=str(character))
        walker = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
        own = meshes_of(walker)
        bpy.data.batch_remove([o for o in bpy.data.objects if o.type == "MESH" and o not in own])
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        demo.add_walk(walker := demo.add_character(), strides=2)
    height, house, top = vertices_of(meshes_of(walker))[:, 2].max(), build(seed), walker
    while top.parent:
        top = top.parent
    top.parent = stand = demo.add_goal((*house.start[:2], 0))
    stand.rotation_euler.z, began = house.start[2], time.perf_counter()
    if keep:
        bpy.ops.wm.save_as_mainfile(filepath=str(keep / f"{seed}.blend"), copy=True)
    try:
        report = surefoot.bake(walker, **house.options)
    except surefoot.SurefootError as error:
        return "refused" if is_shut_in(house, height) else "WRONGLY REFUSED", str(error), 0.0, 0.0
    seconds, frames = time.perf_counter() - began, range(report.frame_start, report.frame_end + 1)
    if keep:
        bpy.ops.wm.save_as_mainfile(filepath=str(keep / f"{seed}-baked.blend"), copy=True)
    found = depths(house, walker, frames)
    faults = [
        f"{1000 * depth:.0f} mm in {obj.name} on frame {frame}, {z:.2f} m up"
        for obj, (depth, frame, z) in found.items()
        if depth > (IN_A_SEAT if obj == house.seat else ALLOWED)
    ]
    doubts = [f"frame {each.frame}: {each.message}" for each in report.problems]
    errand = [name for name, value in house.options.items() if value]
    summary = "; ".join([f"{errand}, {len(frames)} frames in {seconds:.1f} s", *faults, *doubts])
    seat = found.pop(house.seat, [0.0])[0]
    return "TOO DEEP" if faults else "clear", summary, seat, max(found.values())[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(100))
    parser.add_argument(
        "--character", type=Path, help="A walk at the origin, in place of the demo's"
    )
    parser.add_argument("--keep", type=Path, help="Save each house here")
    given, results = parser.parse_args(), []
    for seed in given.seeds:
        results.append(visit(seed, given.character, given.keep))
        print(seed, *results[-1][:2], file=sys.stderr, flush=True)
    verdicts, _, seats, others = zip(*results, strict=True)
    counts = ", ".join(
        f"{n} {name}" for name, n in zip(*np.unique(verdicts, return_counts=True), strict=True)
    )
    deepest = f"{1000 * max(others):.1f} mm, and {1000 * max(seats):.1f} mm in a seat"
    print(f"{counts}. Deepest: {deepest}", file=sys.stderr, flush=True)
    leave(not set(verdicts) <= {"clear", "refused"})
