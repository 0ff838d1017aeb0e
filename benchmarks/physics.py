"""Count falls, shove the walker, and time the simulation: `uv run python benchmarks/physics.py`.

Each seed draws a character, its size and a scene. With `--captures FOLDER`, two characters in
three are walks from that folder's BVH files, and the rest the demo's mannequin.
"""

import argparse
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from time import process_time

import bpy
import numpy as np
from bpy.types import Object

from surefoot import Stop, SurefootError, demo
from surefoot.bridge import files
from surefoot.bridge.rig import read_rig
from surefoot.bridge.scene import only_character
from surefoot.bridge.shot import Shot, read_shot
from surefoot.bridge.sizing import scale_objects, standing_height
from surefoot.cli import leave
from surefoot.core.motion.rotations import forward_of
from surefoot.core.simulation.controller.performer import Shove, simulate
from surefoot.core.simulation.rollout import Simulated
from surefoot.options import Options

IMPULSE = 20.0  # N s
Random = np.random.Generator


def add_walker(random: Random, captures: Sequence[Path]) -> tuple[Object, str]:
    if captures and random.random() < 2 / 3:
        file = captures[random.integers(len(captures))]
        files.open_file(file)
        armature, name = only_character(), file.stem
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        skin, toes = random.random(2) < 0.7
        armature, name = demo.add_character(skin=bool(skin), toes=bool(toes)), "mannequin"
        demo.add_walk(armature)
    height = random.uniform(1.5, 1.95)
    scale_objects([armature], height / standing_height(read_rig(armature).character), name)
    return armature, f"{name}, {height:.2f} m"


def flight(random: Random, **shape: float) -> Options:
    stairs = demo.add_staircase(
        steps=int(random.integers(4, 13)),
        rise=random.uniform(0.12, 0.2) * random.choice([-1, 1]),
        run=random.uniform(0.26, 0.34),
        open_risers=bool(random.random() < 0.3),
        **shape,
    )
    return Options(path=demo.add_path(stairs.route))


def spiral(random: Random) -> Options:
    return flight(random, turn=random.uniform(8, 20) * random.choice([-1, 1]))


def long_walk(random: Random) -> Options:
    return flight(random, lead=16.0, landing=16.0)


def ramp(random: Random) -> Options:
    return Options(path=demo.add_path(demo.add_ramp(random.uniform(-0.7, 0.7)).route))


def seat(random: Random) -> Options:
    demo.add_floor()
    at = (random.uniform(-2, 2), random.uniform(2, 3), 0)
    chair = demo.add_chair(at, random.uniform(90, 270), random.uniform(0.4, 0.5))
    goal = demo.add_goal((0, 0.5, 0))
    return Options(stops=[Stop(chair, sit=True), Stop(goal)])


SCENES: tuple[Callable[[Random], Options], ...] = (flight, spiral, seat, flight, ramp, long_walk)


def simulated(shot: Shot, shoves: Sequence[Shove] = ()) -> Simulated:
    return simulate(shot.brief.plan(), shot.brief.scene.terrain, shot.request.fps, shoves=shoves)


def count_falls(seeds: range, captures: Sequence[Path]) -> None:
    retries, falls, refused = [], 0, 0
    for seed in seeds:
        random, scene = np.random.default_rng(seed), SCENES[seed % len(SCENES)]
        armature, name = add_walker(random, captures)
        options = scene(random)
        bpy.context.view_layer.update()
        try:
            simulation = simulated(read_shot(armature, options))
        except SurefootError as error:
            fell = "falls at frame" in str(error)
            falls, refused, outcome = falls + fell, refused + (not fell), str(error)
        else:
            clip, figures = simulation.clip, simulation.figures
            retries.append(figures.retries)
            outcome = (
                f"{len(clip) / clip.fps:.0f} s, {figures.retries} retries, "
                f"{100 * figures.mean_distance:.1f} cm from the plan"
            )
        print(f"{seed} {scene.__name__} ({name}): {outcome}", flush=True)
    runs = len(retries) + falls
    print(
        f"{len(retries)} of {runs} runs end without a fall ({len(retries) / max(runs, 1):.0%}), "
        f"{retries.count(0)} at the first try. {refused} more could not be planned."
    )


def demo_shot(rise: float, steps: int, width: float) -> Shot:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = demo.add_character()
    demo.add_walk(armature)
    path = demo.add_path(demo.add_staircase(steps, rise, width=width).route)
    bpy.context.view_layer.update()
    return read_shot(armature, Options(path=path))


def count_recoveries() -> None:
    """From eight sides, at six moments through a stride. A retry counts as a fall."""
    shot, recovered = demo_shot(0.0, 8, 4.0), []
    for side, at in product(np.arange(8) * np.pi / 4, 1 + np.arange(6) * 0.18):
        try:
            figures = simulated(shot, [Shove(at, IMPULSE * forward_of(side))]).figures
            recovered.append(figures.retries == 0)
        except SurefootError:
            recovered.append(False)
    print(f"{sum(recovered)} of {len(recovered)} shoves of {IMPULSE:.0f} N s are recovered from.")


def time_a_shot() -> None:
    shot, start = demo_shot(0.173, 11, 1.2), process_time()
    clip = simulated(shot).clip
    spent, seconds = process_time() - start, len(clip) / clip.fps
    print(f"{seconds:.1f} s of stairs take {spent:.2f} s of one core: {seconds / spent:.1f}x.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["falls", "shoves", "speed"])
    parser.add_argument("--captures", type=Path, help="a folder of walks, as BVH")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=60)
    given = parser.parse_args()
    if given.only in (None, "speed"):
        time_a_shot()
    if given.only in (None, "shoves"):
        count_recoveries()
    if given.only in (None, "falls"):
        captures = sorted(given.captures.glob("*.bvh")) if given.captures else []
        count_falls(range(given.first_seed, given.first_seed + given.runs), captures)


if __name__ == "__main__":
    main()
    leave(0)
