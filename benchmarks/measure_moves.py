"""Measure turns, starts, stands, ducks and side steps in captures, for presets/moves.toml.

uv run python benchmarks/measure_moves.py CAPTURE.bvh ...
"""

import sys
from pathlib import Path

import bpy  # noqa: F401
import numpy as np

from surefoot.cli import leave
from surefoot.cli.train import read_capture
from surefoot.core.arrays import Floats
from surefoot.core.contacts.detection import find_contacts
from surefoot.core.kinematics.foot import FootTrack
from surefoot.core.kinematics.sole import measure_soles
from surefoot.core.motion.character import Character
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.pose import facing, knee_flexion, leg_length, pelvis, shoulders
from surefoot.core.motion.rotations import (
    dot,
    forward_of,
    heading_of,
    length,
    right_of,
    rotate,
    unit,
    wrapped,
)
from surefoot.core.motion.signals import smooth
from surefoot.core.terrain.terrain import Terrain

DUCKED = np.array([0.05, 0.15, 0.3, 0.5, 0.68])  # Leg lengths by which the head is down.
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
    if np.ptp(clip.positions[:, character.top, 2]) > DUCKED[-1] * size:
        return describe_duck(character, clip, size, heading, speed)
    if np.abs(dot(np.gradient(hips, axis=0), right_of(heading))).mean() * fps > 0.6 * speed.mean():
        apart = length(feet[0].ankle - feet[1].ankle) / size
        closed, wide = np.quantile(apart, [0.05, 0.95])
        return f"steps sideways: ankles {closed:.2f} to {wide:.2f} legs apart"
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


def describe_duck(
    character: Character, clip: Clip, size: float, heading: Floats, speed: Floats
) -> str:
    """The pose at each of the depths `DUCKED`, on the way down and up, beside the first pose."""
    head, hips = clip.positions[:, character.top, 2] / size, pelvis(character, clip)
    own = clip.rotations[:, character.top]
    face = rotate(own, unit(forward_of(heading[0]) @ own[0]))
    bow = np.arccos(unit(shoulders(character, clip) - hips)[:, 2])
    tracks = {
        "hips": -hips[:, 2] / size,
        "bow": np.degrees(bow),
        "nod": -np.degrees(np.arcsin(face[:, 2])),
    }
    down, deepest = head[0] - head, int(head.argmin())
    ways = np.arange(deepest, -1, -1), np.arange(deepest, len(clip))
    frames = np.array([[way[(down[way] < depth).argmax()] for depth in DUCKED] for way in ways])
    poses = (f"{name} {(t[frames] - t[0]).mean(0).round(2).tolist()}" for name, t in tracks.items())
    seconds = np.abs(frames[:, -1] - frames[:, 0]) / clip.fps
    pace = speed[frames[0, -1] : frames[1, -1] + 1].mean() / speed[frames[0, 0]]
    return f"ducks: {', '.join(poses)}; down and up in {seconds.round(2)} s, at {pace:.2f}x"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{Path(name).stem}: {describe(Path(name))}", file=sys.stderr, flush=True)
    leave(0)
