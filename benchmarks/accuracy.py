"""The feet's accuracy and the legs' likeness to people's, on the demo's character.

Blender plays each result, and the skin is measured by the tests' own code, not by the product's.
"""

import sys
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np

import surefoot
from surefoot import demo
from surefoot.cli import leave
from surefoot.core.gait.variants import curves_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.gait import knee_bends, legs
from support.playback import play

# Treads, their rise and their turn; the studies' activity; and the bake's options.
SHOTS = {
    "Up 12 treads of 17 cm": (12, 0.17, 0, "stair_ascent", {}),
    "Down them": (12, -0.17, 0, "stair_descent", {}),
    "Up a winding flight": (12, 0.17, 15, "stair_ascent", {}),
    "Down a steep one, of 22 cm": (12, -0.22, 0, "", {}),
    "Running down": (12, -0.17, 0, "", {"gait": "run"}),
    "A capture slowed for the way up": (
        12,
        0.17,
        0,
        "stair_ascent",
        {"keep_timing": True, "retime": True},
    ),
    "Live, up": (12, 0.17, 0, "stair_ascent", {"live": True}),
    "Live, down": (12, -0.17, 0, "stair_descent", {"live": True}),
    "Physics, up": (12, 0.17, 0, "stair_ascent", {"physics": True}),
    "Physics, down": (12, -0.17, 0, "stair_descent", {"physics": True}),
}


def row(treads: int, rise: float, turn: float, activity: str, options: dict) -> list[str]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    walker, is_kept = demo.add_character(), "keep_timing" in options
    demo.add_walk(walker, strides=6 if is_kept else 2)
    stairs = demo.add_staircase(treads, rise, turn=turn, lead=2.5, landing=3)
    route = {} if is_kept else {"path": demo.add_path(stairs.route)}
    route |= {"run": demo.add_run(walker)} if "gait" in options else {}
    surefoot.bake(walker, **route, **options)
    result, bends = play(walker), knee_bends(legs(walker))
    taken = np.rint(np.array(result.heights_between(0, treads * rise)) / rise).astype(int)
    faults = np.abs(np.bincount(taken, minlength=treads)[1:] - 1).sum()
    middle = [
        each
        for each in result.footfalls
        if not each.side and 2.5 < each.height / rise < treads - 1.5
    ]
    phase, likeness = np.arange(50) / 50, ""
    if activity:
        strides = [(a.frames.start, b.frames.start) for a, b in pairwise(middle)]
        knee = np.mean(
            [np.interp(a + phase * (b - a), range(len(bends)), bends[:, 0]) for a, b in strides], 0
        )
        likeness = f"{np.std(knee - np.degrees(curves_of(activity).at(phase)[1])):.1f}"
    return [f"{1e3 * result.sink:.1f}", f"{1e3 * result.slide:.1f}", str(faults), likeness]


if __name__ == "__main__":
    print("| Shot | Sink (mm) | Slide (mm) | Tread faults | Knee RMS (degrees) |")
    print("|---|---|---|---|---|")
    for name, shot in SHOTS.items():
        print(f"| {name} | {' | '.join(row(*shot))} |", flush=True)
    leave(0)
