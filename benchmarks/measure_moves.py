"""Measure turns, starts, stops and stands in captures: the figures of presets/moves.toml.

uv run python benchmarks/measure_moves.py CAPTURE.bvh ...
"""

import sys
from pathlib import Path

import bpy  # noqa: F401
import numpy as np

from surefoot.cli import leave
from surefoot.cli.train import read_capture
from surefoot.core.contacts.detection import find_contacts
from surefoot.core.kinematics.foot import FootTrack
from surefoot.core.kinematics.sole import measure_soles
from surefoot.core.motion.pose import facing, knee_flexion, leg_length, pelvis
from surefoot.core.motion.rotations import (
    dot,
    forward_of,
    heading_of,
    length,
    right_of,
    rotate,
    wrapped,
)
from surefoot.core.motion.signals import smooth
from surefoot.core.terrain.terrain import Terrain

NOWHERE = Terrain.of(np.zeros((0, 3)), np.zeros((0, 3), int))


def describe(file: Path) -> str:
    capture = read_capture(file)
    character, clip = capture.character, capture.clip[2:]
    fps, size, hips = clip.fps, leg_length(character, clip), pelvis(character, clip)
    soles, heading = measure_soles(character, clip), smooth(facing(character, clip), 0.1 * fps)
    feet = [FootTrack.read(clip, *each) for each in zip(character.legs, soles, strict=True)]
    lands = np.array(
        [f.lands for f in find_contacts(feet, soles, hips, NOWHERE, fps, size).footfalls]
    )
    speed = length(np.gradient(smooth(hips[:, :2], 0.15 * fps), axis=0)) * fps
    if speed.max() < 0.4:
        sway = dot(hips - hips.mean(0), right_of(heading.mean())) / size
        bends = [np.degrees(knee_flexion(clip, leg)) for leg in character.legs]
        apart = (feet[1].ankle - feet[0].ankle).mean(0) / size
        return (
            f"stands: sway {np.ptp(sway) / 2:.3f} legs, knees differ by up to "
            f"{np.abs(bends[0] - bends[1]).max():.0f} degrees, ankles "
            f"{apart @ right_of(heading.mean()):.2f} by "
            f"{apart @ forward_of(heading.mean()):.2f} legs, "
            f"toes {np.degrees(feet[0].heading - feet[1].heading).mean():.0f} degrees apart"
        )
    text = f"steps of {np.diff(lands[2:]).round(2).tolist()} s"
    text += f", acceleration {np.abs(np.gradient(speed)).max() * fps:.1f} m/s2"
    if abs(turn := heading[-1] - heading[0]) > 1:
        own = clip.rotations[:, character.head]
        face = np.einsum("fij,fi->j", own, forward_of(heading))
        ahead = wrapped(heading_of(rotate(own, face)) - heading)
        first, last = (
            (((heading - heading[0]) / turn) > share).argmax() / fps for share in (0.1, 0.9)
        )
        during = slice(max(round((first - 1) * fps), 0), round((last + 0.5) * fps))
        text += (
            f"; turns {np.degrees(turn):.0f} degrees in {last - first:.2f} s and "
            f"{((lands > first) & (lands < last)).sum()} steps, the head "
            f"{ahead[during].sum() / fps / turn:.2f} s and up to "
            f"{np.degrees(np.abs(ahead[during]).max()):.0f} degrees ahead"
        )
    return text


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{Path(name).stem}: {describe(Path(name))}", file=sys.stderr, flush=True)
    leave(0)
