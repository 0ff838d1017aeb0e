"""Track held-out subjects through furnished scenes, with and without resampling and rewinding.

    uv run python benchmarks/tracking.py CAPTURES --subjects NAME... [--weights FILE.npz]

Each subject's plain walks are baked through each scene, and the bake's head and wrists are
tracked for 30 s. The subjects' own captures are tracked too, among the props that they imply.
A run fails if the body is lost, or if the mean distance from the sensors ever passes 0.8 m.
"""

import os
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from time import process_time

import numpy as np

from surefoot import SurefootError
from surefoot.cli.train import find_captures, read_capture, select
from surefoot.core.motion.rotations import about_x, about_z, heading_of
from surefoot.core.motion.signals import smooth
from surefoot.core.request import Path as Line
from surefoot.core.request import Request, Stop
from surefoot.core.tracking import TRIES
from surefoot.core.tracking.chairs import Chair
from surefoot.core.tracking.policy import SHIPPED, Weights
from surefoot.core.tracking.sensors import Sensors
from surefoot.core.tracking.sketch import PELVIS, RATE, SEATED
from surefoot.core.tracking.tracker import follow
from surefoot.training.bakes import bake, chair, is_plain_walk, squared
from surefoot.training.scenery import Box, terrain_of
from surefoot.training.takes import Capture, Take, furnish, take_of

FRAMES = round(30 * RATE)
FAILURE = 0.8  # m


@dataclass(frozen=True)
class Trial:
    scene: str
    take: Take
    sensors: Sensors
    chairs: tuple[Chair, ...] = ()


def box(x: float, y: float, width: float, depth: float, top: float) -> Box:
    return Box(np.array([x, y]), np.array([width, depth]), 0.0, top)


def stop(x: float, y: float, *parts: int, wait: float = 1.0) -> Stop:
    return Stop("Stop", np.array([x, y, 0.0]), parts, sit=bool(parts), wait=wait)


def trial(scene: str, take: Take) -> Trial:
    sketch = take.sketch
    cut = {name: getattr(sketch, name)[:FRAMES] for name in ("points", "frames", "support")}
    take = replace(take, sketch=replace(sketch, **cut))
    return Trial(scene, take, take.sketch.sensors())


def living_room(walk: Capture) -> Trial:
    sofa = chair(np.array([0.5, 3.6]), np.pi, 0.42, 1.9, back=True)
    seat = chair(np.array([-2.4, 1.2]), -np.pi / 2, 0.47, 0.46, back=True)
    boxes = [*sofa, *seat, box(1.3, 1.9, 1.0, 0.55, 0.4)]
    stops = (
        stop(0.5, 3.6, 1, 2, wait=3),
        stop(-2.4, 1.2, 3, 4, wait=3),
        stop(2.5, 0.3),
        stop(0, 3),
    )
    return trial("living room", bake(walk, boxes, Request(RATE, stops=stops * 2)))


def boxes(walk: Capture) -> Trial:
    """Up onto each box and down again."""
    tops = (0.12, 0.2, 0.28, 0.16, 0.24) * 3
    steps = [box(0, 2.5 + 3 * number, 1.2, 1.1, top) for number, top in enumerate(tops)]
    line = Line("Path", np.array([[0.0, 0, 0], [0, 45, 0]]))
    return trial("boxes", bake(walk, steps, Request(RATE, path=line)))


def unexpected_boxes(walk: Capture) -> Trial:
    """The wearer's floor was bare."""
    take = bake(walk, [], Request(RATE, path=Line("Path", np.array([[0.0, 0, 0], [0, 45, 0]]))))
    extra = tuple(box(0.1 * (n % 3 - 1), 3 + 4.1 * n, 0.6, 0.25, 0.12) for n in range(10))
    return trial("unexpected boxes", replace(take, boxes=extra))


def moving_chair(walk: Capture, mobility: str) -> Trial:
    """Once seated, the wearer leans back, or turns from side to side."""
    seat = chair(np.array([0.0, 2.4]), np.pi, 0.46, 0.48, back=True)
    stops = (stop(0, 2.4, 1, 2, wait=9), stop(0.5, 0))
    plain = trial(f"{mobility} chair", bake(walk, seat, Request(RATE, stops=stops * 2)))
    sketch, sensors = plain.take.sketch, plain.sensors
    settled = smooth((smooth(sketch.support[:, SEATED], RATE / 2) > 0.98) * 1.0, RATE / 3)
    phase = np.arange(len(sketch)) / RATE * 2 * np.pi / 6
    facing = about_z(heading_of(sketch.frames[:, PELVIS, :, 1]))
    own = about_x(0.3 * settled) if mobility == "tilt" else about_z(0.7 * settled * np.sin(phase))
    turn, hips = facing @ own @ facing.swapaxes(1, 2), sketch.points[:, [PELVIS]]
    assert sensors.hands is not None
    points = hips + (np.hstack([sensors.head[:, None], sensors.hands]) - hips) @ turn.swapaxes(1, 2)
    moved = Sensors(RATE, points[:, 0], turn @ sensors.gaze, points[:, 1:])
    return replace(plain, sensors=moved, chairs=(Chair("Chair", (1, 2), mobility),))


def trials(captures: list[Capture]) -> Iterator[Trial]:
    for walk in (squared(capture) for capture in captures if is_plain_walk(capture)):
        yield from (living_room(walk), boxes(walk), unexpected_boxes(walk))
        yield from (moving_chair(walk, mobility) for mobility in ("tilt", "swivel"))
    for capture in captures:
        yield trial("captures", furnish(take_of(capture), np.random.default_rng(0)))


def run(each: Trial, weights: Weights, tries: int) -> list[float] | None:
    """Head and hand errors in cm, and times real time; or None for a failure."""
    began, terrain = process_time(), terrain_of(each.take.boxes)
    try:
        tracked = follow(
            each.take.character, each.sensors, terrain, weights, tries, chairs=each.chairs
        )
    except SurefootError:
        return None
    errors = tracked.errors
    pace = len(errors) / RATE / (process_time() - began)
    figures = [100 * errors[:, 0].mean(), 100 * errors[:, 1:].mean(), pace]
    return figures if errors.mean(1).max() <= FAILURE else None


def describe(runs: list[list[float] | None]) -> str:
    kept = [figures for figures in runs if figures]
    means = ", head {:.1f} cm, hands {:.1f} cm, {:.1f}x real time"
    return f"{len(kept)} of {len(runs)}" + (means.format(*np.mean(kept, 0)) if kept else "")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--subjects", nargs="+", required=True)
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    files = select(find_captures(arguments.captures), arguments.subjects)
    with redirect_stdout(None):  # Blender's importer chatters.
        captures = [read_capture(file) for file in files]
    weights, every = Weights.load(arguments.weights), list(trials(captures))
    for scene in dict.fromkeys(each.scene for each in every):
        chosen = [each for each in every if each.scene == scene]
        seconds = np.mean([len(each.sensors) / RATE for each in chosen])
        best, alone = (describe([run(each, weights, n) for each in chosen]) for n in (TRIES, 1))
        print(f"{scene} ({seconds:.0f} s): {best}; the policy alone: {alone}", flush=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # bpy can hang in an orderly exit.
