"""Takes that Surefoot's own bake makes from a flat walk: over steps and boxes, and onto chairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.errors import SurefootError
from ..core.motion.pose import pelvis, turn
from ..core.motion.rotations import about_z, forward_of, heading_of, length
from ..core.pipeline import perform
from ..core.request import Clips, Path, Request, Stop
from ..core.sources.headset.build import RATE
from .scenery import Box, terrain_of
from .takes import Capture, Demonstration, keypoints_of

BAKED = " baked"  # Ends the name of such a take.
_TRIES = 3  # For each take that is wanted.


def is_plain_walk(capture: Capture) -> bool:
    """Level, nearly straight, and at a walking pace."""
    hips = pelvis(capture.character, capture.clip)
    way, travel = length(hips[-1] - hips[0]), length(np.diff(hips, axis=0)).sum()
    speed = way / len(hips) * RATE
    return bool(way > max(2.5, 0.93 * travel) and 0.6 < speed < 1.6 and np.ptp(hips[:, 2]) < 0.1)


def bake(walk: Capture, boxes: Sequence[Box], request: Request) -> Demonstration:
    """The walk, started at the origin along +Y, fitted to the boxes."""
    performance = perform(walk.character, Clips.of(walk.clip), terrain_of(boxes), request)
    keypoints = keypoints_of(walk.character, performance.soles, performance.clip)
    return Demonstration(
        walk.name + BAKED, walk.character, performance.soles, keypoints, tuple(boxes)
    )


def squared(walk: Capture) -> Capture:
    """Turned to set off along +Y, with its feet near the floor."""
    clip, hips = walk.clip.copy(), pelvis(walk.character, walk.clip)
    turn(clip, slice(None), about_z(-heading_of(hips[-1] - hips[0])), np.zeros(3))
    clip.positions[..., 2] -= np.quantile(clip.positions[..., 2].min(1), 0.3) - 0.03
    return replace(walk, clip=clip)


def random_bakes(
    captures: Sequence[Capture], count: int, random: np.random.Generator
) -> Iterator[Demonstration]:
    walks = [squared(capture) for capture in captures if is_plain_walk(capture)]
    made = 0
    for attempt in range(_TRIES * count if walks else 0):
        if made == count:
            return
        scene = (_steps, _sitting, _bends, _steps, _sitting)[attempt % 5]
        try:
            yield bake(walks[random.integers(len(walks))], *scene(random))
            made += 1
        except SurefootError:
            continue  # A random scene may be one that nobody could cross.


def chair(place: Floats, heading: float, height: float, width: float) -> list[Box]:
    """A block to sit on that faces `heading`, and its backrest."""
    seat = Box(place, np.array([width, 0.44]), heading, height)
    behind = place - 0.25 * forward_of(heading)[:2]
    return [seat, Box(behind, np.array([width, 0.06]), heading, height + 0.4)]


def _steps(random: np.random.Generator) -> tuple[list[Box], Request]:
    """A low box, or a few stairs up to a landing and down again."""
    count = random.integers(1, 5)
    rise, run = random.uniform([0.1, 0.27], [0.3 if count == 1 else 0.2, 0.42])
    landing, width = random.uniform([0.4, 0.6], [1.3, 1.5])
    half = landing / 2 + run * (count - 1)
    centre = np.array([0.0, random.uniform(1.2, 1.8) + half])
    boxes = [
        Box(centre, np.array([width, 2 * (half - run * step)]), 0.0, rise * (step + 1))
        for step in range(count)
    ]
    line = np.array([[0, 0, 0], [0, centre[1] + half + 1.2, 0]])
    return boxes, Request(RATE, path=Path("Path", line))


def _bends(random: np.random.Generator) -> tuple[list[Box], Request]:
    headings = np.cumsum(np.append(0, random.normal(0, 0.5, 5)).repeat(4)) / 4
    line = np.cumsum(0.25 * forward_of(headings), 0)
    return [], Request(RATE, path=Path("Path", line - line[0]))


def _sitting(random: np.random.Generator) -> tuple[list[Box], Request]:
    place = random.uniform([-0.8, 1.8], [0.8, 2.4])
    height, width = random.uniform([0.36, 0.42], [0.58, 1.0])
    boxes = chair(place, np.pi + random.uniform(-1.3, 1.3), height, width)
    seat = Stop("Chair", np.append(place, 0), tuple(range(1, len(boxes) + 1)), sit=True)
    return boxes, Request(RATE, stops=(seat, Stop("Goal", np.array([0.0, 0.3, 0.0]))))
