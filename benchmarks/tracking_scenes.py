"""The trials of the tracking benchmarks: held-out subjects in furnished scenes."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial, reduce
from itertools import cycle
from pathlib import Path

import numpy as np

from surefoot.cli.train import read_capture
from surefoot.core.motion.rotations import about_z, heading_of, orthonormal
from surefoot.core.motion.signals import ease
from surefoot.core.request import Path as Line
from surefoot.core.request import Request, Stop
from surefoot.core.simulation.policy.network import SHIPPED
from surefoot.core.sources.headset.build import RATE
from surefoot.core.sources.headset.keypoints import PELVIS, Keypoints
from surefoot.training.bakes import bake, chair, is_plain_walk, squared
from surefoot.training.furniture import in_office_chair
from surefoot.training.scenery import Box
from surefoot.training.takes import Capture, Demonstration, furnish, take_of

Random = np.random.Generator

FRAMES = round(30 * RATE)
FADE = round(RATE)  # Frames from one capture to the next.
STRAIGHT_ON = Request(RATE, path=Line("Path", np.array([[0.0, 0, 0], [0, 45, 0]])))
LEANS = {"tilt": (0.3, 0.45), "swivel": (0.5, 0.8)}  # rad


def box(x: float, y: float, width: float, depth: float, top: float) -> Box:
    return Box(np.array([x, y]), np.array([width, depth]), 0.0, top)


def stop(x: float, y: float, *parts: int, wait: float = 1.0) -> Stop:
    return Stop("Stop", np.array([x, y, 0.0]), parts, sit=bool(parts), wait=wait)


def living_room(walk: Capture, random: Random) -> Demonstration:
    """To a sofa, to a chair, and round a low table."""
    sofa, seat = np.array([[0.5, 3.6], [-2.4, 1.2]]) + random.uniform(-0.3, 0.3, (2, 2))
    turns, heights = random.uniform(-0.3, 0.3, 2), random.uniform(0.4, 0.5, 2)
    boxes = [
        *chair(sofa, np.pi + turns[0], heights[0], 1.9),
        *chair(seat, turns[1] - np.pi / 2, heights[1], 0.46),
        box(1.3, 1.7, 1.0, 0.55, 0.4),
    ]
    stops = (stop(*sofa, 1, 2, wait=3), stop(*seat, 3, 4, wait=3), stop(2.5, 0.3), stop(0, 2.2))
    return bake(walk, boxes, Request(RATE, stops=stops * 2))


def boxes(walk: Capture, random: Random) -> Demonstration:
    """Up onto each box and down again."""
    sizes = random.uniform([0.8, 0.12], [1.3, 0.28], (14, 2))
    steps = [box(0, 2.5 + 3 * number, 1.2, *size) for number, size in enumerate(sizes)]
    return bake(walk, steps, STRAIGHT_ON)


def unexpected_boxes(walk: Capture, random: Random) -> Demonstration:
    """The wearer's floor was bare."""
    places = random.uniform([-0.1, 2.5, 0.08], [0.1, 3.5, 0.15], (10, 3))
    extra = (box(x, y + 4 * n, 0.6, 0.25, top) for n, (x, y, top) in enumerate(places))
    return replace(bake(walk, [], STRAIGHT_ON), boxes=tuple(extra))


def moving_chair(walk: Capture, random: Random, mobility: str) -> Demonstration:
    """Once seated, the wearer leans back, or turns from side to side."""
    seat = chair(np.array([0, 2.4]), np.pi + random.uniform(-1, 1), random.uniform(0.42, 0.5), 0.48)
    take = bake(walk, seat, Request(RATE, stops=(stop(0, 2.4, 1, 2, wait=9), stop(0.5, 0)) * 2))
    return in_office_chair(take, mobility, random.uniform(*LEANS[mobility]))


SCENES: dict[str, Callable[[Capture, Random], Demonstration]] = {
    "living room": living_room,
    "boxes": boxes,
    "unexpected boxes": unexpected_boxes,
    "tilting chair": partial(moving_chair, mobility="tilt"),
    "swivel chair": partial(moving_chair, mobility="swivel"),
}


def trials(captures: list[Capture], runs: int) -> Iterator[tuple[str, list[Demonstration]]]:
    """Each scene, laid out afresh for each of `runs` bakes; then the captures themselves."""
    walks = [squared(capture) for capture in captures if is_plain_walk(capture)]
    for name, scene in SCENES.items():
        takes = (scene(walks[n % len(walks)], np.random.default_rng(n)) for n in range(runs))
        yield name, [replace(take, keypoints=take.keypoints[:FRAMES]) for take in takes]
    yield "captures", [furnish(take_of(each), np.random.default_rng(0)) for each in captures]


def joined(captures: list[Capture], runs: int) -> list[Demonstration]:
    """Each is 30 s of one subject's captures on the bare floor, drawn at random and cross-faded."""
    subjects: dict[str, list[Demonstration]] = {}
    for take in (furnish(take_of(each), np.random.default_rng(0)) for each in captures):
        if not take.boxes and len(take.keypoints) > 2 * FADE:
            subjects.setdefault(take.name.partition("_")[0], []).append(take)
    made = []
    for number, takes in zip(range(runs), cycle(subjects.values()), strict=False):
        drawn = np.random.default_rng(number).integers(len(takes), size=FRAMES // FADE)
        whole = reduce(faded, (takes[n].keypoints for n in drawn))
        made.append(replace(takes[0], keypoints=whole[:FRAMES]))
    return made


def faded(first: Keypoints, second: Keypoints) -> Keypoints:
    """The `second` goes on from where the `first` is, half way through the fade."""
    end, start = first[[-FADE // 2]], second[[FADE // 2]]
    ways = [heading_of(each.frames[0, PELVIS, :, 0]) for each in (end, start)]
    turn, (to, origin) = about_z(ways[0] - ways[1]), (e.points[0, PELVIS] for e in (end, start))
    points = (second.points - origin * [1, 1, 0]) @ turn.T + to * [1, 1, 0]
    second = replace(second, points=points, frames=turn @ second.frames)
    old, new, share = first[-FADE:], second[:FADE], ease(np.linspace(0, 1, FADE))[:, None, None]
    points = old.points + share * (new.points - old.points)
    frames = orthonormal(old.frames + share[..., None] * (new.frames - old.frames))
    return Keypoints.join(
        [first[:-FADE], replace(new, points=points, frames=frames), second[FADE:]]
    )


def read_captures(files: list[Path]) -> list[Capture]:
    with redirect_stdout(None):  # Blender's importer chatters.
        return [read_capture(file) for file in files]


def new_parser(description: str | None, runs: int) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--subjects", nargs="+", required=True, help="Those to measure on")
    parser.add_argument("--runs", type=int, default=runs, help="For each scene")
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    return parser
