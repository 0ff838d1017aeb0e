"""Time a bake of a 12-step flight in a warm process: `uv run python benchmarks/bake.py`."""

from statistics import median
from time import perf_counter

import bpy

import surefoot
from surefoot import demo

REPEATS = 9
CASES = {"up": 0.173, "down": -0.173}


def seconds_to_bake(rise: float, by: str) -> tuple[float, int]:
    """One bake in a fresh file, from reading the scene to the last key, and its frame count."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    armature = demo.add_character()
    demo.add_walk(armature)
    route = demo.add_staircase(steps=12, rise=rise, run=0.3).route
    path = demo.add_path(route) if by == "path" else None
    goal = demo.add_goal(route[-1]) if by == "goal" else None
    bpy.context.view_layer.update()
    start = perf_counter()
    report = surefoot.bake(armature, path=path, goal=goal)
    return perf_counter() - start, report.frame_end - report.frame_start + 1


def main() -> None:
    for by in ("path", "goal"):
        for name, rise in CASES.items():
            _, frames = seconds_to_bake(rise, by)
            times = [seconds_to_bake(rise, by)[0] for _ in range(REPEATS)]
            print(f"{name} by {by}: {frames} frames, median {median(times):.3f} s")


if __name__ == "__main__":
    main()
