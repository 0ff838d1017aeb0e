"""Measure how people step in captures with toes: the figures behind presets/anchors.toml.

uv run python benchmarks/measure_stairs.py CAPTURE.bvh ...
"""

import os
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import bpy  # noqa: F401
import numpy as np

from surefoot.bridge import files
from surefoot.bridge.animation import read_source
from surefoot.bridge.rig import read_rig
from surefoot.bridge.scene import only_character
from surefoot.core.kinematics.foot import FootTrack
from surefoot.core.kinematics.sole import measure_soles
from surefoot.core.motion.pose import facing, knee_flexion, leg_length, pelvis
from surefoot.core.motion.rotations import dot, forward_of, length
from surefoot.core.motion.signals import smooth, spells

STILL, RISER, ONWARD = 0.3, 0.12, 0.25  # Leg lengths a second, leg lengths, leg lengths.
COLUMNS = ("incline", "lift pitch", "swing pitch", "land pitch", "land knee", "peak knee", "lean")


def swings(file: Path) -> list[tuple[str, list[float]]]:
    """Each forward swing's kind, and its figures in radians."""
    files.open_file(file)
    rig = read_rig(only_character())
    character, clip = rig.character, read_source(rig).clip
    size, forward = leg_length(character, clip), forward_of(facing(character, clip))
    trunk = clip.positions[:, character.spine[-1]] - pelvis(character, clip)
    lean = np.arctan2(dot(trunk, forward), trunk[:, 2])
    found = []
    for leg, sole in zip(character.legs, measure_soles(character, clip), strict=True):
        foot, knee = FootTrack.read(clip, leg, sole), knee_flexion(clip, leg)
        prints = smooth(foot.footprints(sole), 0.02 * clip.fps) / size
        still = spells(length(np.gradient(prints, axis=0)) * clip.fps < STILL)
        still = still[np.diff(still)[:, 0] > 0.15 * clip.fps]
        for (before, lifts), (lands, after) in pairwise(still):
            move = np.median(prints[lands:after], 0) - np.median(prints[before:lifts], 0)
            run = move @ forward[lands]
            if run > ONWARD:
                pitches = foot.pitch[[lifts, (lifts + lands) // 2, lands]]
                bends = knee[lands], knee[lifts:lands].max()
                kind = "up" if move[2] > RISER else "down" if move[2] < -RISER else "flat"
                found.append((kind, [np.arctan2(move[2], run), *pitches, *bends, lean[lands]]))
    return found


if __name__ == "__main__":
    rows = defaultdict(list)
    for name in sys.argv[1:]:
        for kind, figures in swings(Path(name)):
            rows[kind].append(figures)
    print("| Medians, in degrees | swings |", " | ".join(COLUMNS), "|")
    for kind, each in rows.items():
        medians = " | ".join(f"{value:.0f}" for value in np.degrees(np.median(each, 0)))
        print(f"| {kind} | {len(each)} | {medians} |", flush=True)
    os._exit(0)  # bpy can hang in an orderly exit.
