"""Measure how people sit down and stand up, and print `presets/sitting.toml`.

    uv run python benchmarks/measure_sitting.py FOLDER > presets/sitting.toml

FOLDER holds BVH captures, at any scale and frame rate.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from surefoot.bridge.animation import read_source
from surefoot.bridge.files import open_file
from surefoot.bridge.rig import read_rig
from surefoot.core.arrays import Floats
from surefoot.core.motion.character import Character
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.pose import facing, leg_length, pelvis
from surefoot.core.motion.rotations import dot, forward_of
from surefoot.core.motion.signals import ease, interpolate, smooth

SAMPLES = 21
LEAST_DROP = 0.3  # Leg lengths. Less than this is a high stool, where the feet move too.
STILL_FEET = 0.15  # Leg lengths. Feet that move further say nothing of how the pelvis goes back.
# The move's start and end, from the moment half-way down, in times from 10% to 90% of the drop.
STANDING, SEATED = -1.3, 1.7
HEADER = """\
# Sitting down and standing up: the mean of the moves that benchmarks/measure_sitting.py found in
# captures from the CMU Graphics Lab Motion Capture Database (mocap.cs.cmu.edu).
#
# Every curve runs from standing to seated in even steps, so `up` is played backward.
# drop, back: the share of its way that the pelvis has gone, downward and back from the ankles.
# lean:       the trunk's bow in degrees, beyond an even change from standing to seated.
# depth:      how far the pelvis drops, in leg lengths. seconds: the median length of the move."""


@dataclass(frozen=True)
class Move:
    down: bool
    seconds: float
    depth: float
    curves: dict[str, Floats]


def read_capture(file: Path) -> tuple[Character, Clip]:
    open_file(file)
    rig = read_rig(next(obj for obj in bpy.data.objects if obj.type == "ARMATURE"))
    # Captures often open with a calibration pose.
    return rig.character, read_source(rig, keep_timing=True).clip[3:]


def find_moves(character: Character, clip: Clip) -> Iterator[Move]:
    size, hips = leg_length(character, clip), smooth(pelvis(character, clip), 0.04 * clip.fps)
    height, frames = hips[:, 2] / size, np.arange(len(clip))
    high, low = np.quantile(height, [0.9, 0.1])
    if high - low < LEAST_DROP:
        return
    drop = (high - height) / (high - low)
    ahead = forward_of(facing(character, clip))
    trunk = clip.positions[:, [arm.upper for arm in character.arms]].mean(1) - hips
    lean = np.degrees(np.arctan2(dot(trunk, ahead), trunk[:, 2]))
    feet = clip.positions[:, [leg.foot for leg in character.legs]].mean(1)
    for middle in np.flatnonzero(np.diff(drop > 0.5)):
        up, down = (
            at[np.abs(at - middle).argmin()] for at in (frames[drop < 0.1], frames[drop > 0.9])
        )
        at = middle + 0.5 + np.linspace(STANDING, SEATED, SAMPLES) * (down - up)
        if at.min() < 0 or at.max() > frames[-1]:
            continue
        tracks = np.column_stack([height, dot(hips - feet, ahead), lean])
        change = interpolate(at, frames, tracks)
        change -= change[0]
        curves = {
            "drop": change[:, 0] / change[-1, 0],
            "back": change[:, 1] / change[-1, 1],
            "lean": change[:, 2] - change[-1, 2] * ease(np.linspace(0, 1, SAMPLES)),
        }
        if np.ptp(interpolate(at, frames, feet), axis=0).max() > STILL_FEET * size:
            del curves["back"]
        yield Move(bool(down > up), np.ptp(at) / clip.fps, -change[-1, 0], curves)


def table(name: str, moves: list[Move]) -> str:
    lines = [
        f"\n[{name}]",
        f"moves = {len(moves)}",
        f"seconds = {np.median([move.seconds for move in moves]):.2f}",
        f"depth = {np.mean([move.depth for move in moves]):.2f}",
    ]
    for curve, digits in (("drop", 3), ("back", 3), ("lean", 1)):
        mean = np.mean([move.curves[curve] for move in moves if curve in move.curves], 0)
        lines.append(f"{curve} = {(mean.round(digits) + 0.0).tolist()}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.bvh"))
    # Blender's importers chatter on standard output.
    with os.fdopen(os.dup(1), "w") as out:
        os.dup2(sys.stderr.fileno(), 1)
        moves = [move for file in files for move in find_moves(*read_capture(file))]
        down, up = ([move for move in moves if move.down == way] for way in (True, False))
        if not down or not up:
            parser.error("the folder needs BVH captures of both sitting down and standing up")
        print(HEADER, table("down", down), table("up", up), sep="\n", file=out)


if __name__ == "__main__":
    main()
