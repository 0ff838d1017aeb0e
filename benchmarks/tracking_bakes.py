"""The tracking policy beside the controller of `--physics`, on the bakes of physics.py.

    uv run python benchmarks/tracking_bakes.py [--captures FOLDER] [--runs N]

The policy is given the whole planned motion, not only its head and wrists.
"""

from argparse import ArgumentParser
from pathlib import Path
from time import process_time

import bpy
import numpy as np
from physics import SCENES, add_walker, simulated

from surefoot import SurefootError
from surefoot.bridge.shot import Shot, read_shot
from surefoot.cli import leave
from surefoot.core.check import check
from surefoot.core.motion.rotations import length
from surefoot.core.performance import Performance
from surefoot.core.simulation.policy.network import Weights
from surefoot.core.simulation.policy.performer import Tracker
from surefoot.core.solve.solver import solve
from surefoot.track_options import TrackOptions


def by_policy(shot: Shot) -> Performance:
    tracker = Tracker(Weights.load(), TrackOptions.tries)
    return tracker(shot.brief.plan(), shot.brief.scene.terrain, shot.request.fps)


def by_controller(shot: Shot) -> Performance:
    return simulated(shot)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=Path, help="A folder of walks, as BVH")
    parser.add_argument("--runs", type=int, default=6)
    given = parser.parse_args()
    captures = sorted(given.captures.glob("*.bvh")) if given.captures else []
    for method in (by_controller, by_policy):
        figures = []
        for seed in range(1000, 1000 + given.runs):
            random = np.random.default_rng(seed)
            armature, options = add_walker(random, captures)[0], SCENES[seed % len(SCENES)](random)
            bpy.context.view_layer.update()
            shot, began = read_shot(armature, options), process_time()
            try:
                result = method(shot)
            except SurefootError:
                continue
            pace = len(result.clip) / result.clip.fps / (process_time() - began)
            plan = solve(shot.brief.plan(), shot.brief.scene.terrain, shot.request.fps).clip
            frames = min(len(plan), len(result.clip))
            distance = length(result.clip.positions[:frames] - plan.positions[:frames]).mean()
            report = check(shot.rig.character, result, shot.brief.scene, 0)
            figures.append([100 * distance, 1000 * report.slide, 1000 * report.sink, pace])
        means = "{:.1f} cm from the plan, slide {:.0f} mm, sink {:.0f} mm, {:.1f}x real time"
        summary = means.format(*np.mean(figures, 0)) if figures else ""
        print(f"{method.__name__}: {len(figures)} of {given.runs}, {summary}", flush=True)


if __name__ == "__main__":
    main()
    leave(0)
