"""Captures as training takes: at an adult's size, on the floor, among the props that they imply."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.contacts.detection import debounce, holds_still
from ..core.errors import SurefootError
from ..core.kinematics.sole import Sole, measure_soles
from ..core.motion.character import ADULT_LEG, HIPS, Character, Skin
from ..core.motion.clip import Clip
from ..core.motion.pose import leg_length
from ..core.motion.retime import remix, sampling
from ..core.motion.rotations import (
    UP,
    between,
    forward_of,
    heading_of,
    length,
    unit,
)
from ..core.motion.signals import interpolate, smooth, spells
from ..core.simulation.chairs import Chair
from ..core.sources.headset.build import RATE, measure
from ..core.sources.headset.keypoints import CHEST, FEET, HEAD, KNEES, PELVIS, SEATED, Keypoints
from ..core.sources.headset.source import SEAT_DEPTH
from .scenery import Box

# Metres and seconds.
_CALIBRATION = 0.03  # Captures open with a frame or two of T-pose.
_LOWEST_STEP = 0.11  # Retargeted feet float by nearly this much.
_BEHIND_THE_FEET = 0.2


@dataclass(frozen=True)
class Capture:
    name: str
    character: Character
    clip: Clip


@dataclass(frozen=True)
class Demonstration:
    """A motion, the body that made it, the boxes in its scene, and those that move as chairs."""

    name: str
    character: Character
    soles: tuple[Sole, Sole]
    keypoints: Keypoints
    boxes: tuple[Box, ...] = ()
    chairs: tuple[Chair, ...] = ()


def is_usable(capture: Capture) -> bool:
    """It has a head and arms, and rests upright, which is how its frames are told."""
    try:
        measure(capture.character)
    except SurefootError:
        return False
    return True


def normalised(capture: Capture) -> Capture:
    """With an adult's legs, at the working rate, and starting over the origin."""
    character, clip = capture.character, capture.clip
    factor = ADULT_LEG / leg_length(character, clip)
    frames = np.arange(np.ceil(_CALIBRATION * clip.fps), len(clip) - 1, clip.fps / RATE)
    clip = remix(sampling(frames + 1, len(clip)), clip, character.parents, RATE)
    positions = factor * (clip.positions - clip.positions[0, HIPS] * [1, 1, 0])
    skin = character.skin and Skin(character.skin.coordinates * [factor, factor, factor, 1])
    rest = replace(character.rest, positions=factor * character.rest.positions)
    character = replace(character, rest=rest, tails=factor * character.tails, skin=skin)
    return Capture(capture.name, character, replace(clip, positions=positions))


def keypoints_of(character: Character, soles: tuple[Sole, Sole], clip: Clip) -> Keypoints:
    """The landmarks of a clip at the working rate, and when its feet hold still."""
    keypoints = Keypoints.of(character, soles, clip)
    hips, trunk = keypoints.points[:, PELVIS], [PELVIS, CHEST]
    back = unit(keypoints.points[:, HEAD] - hips)
    keypoints.frames[:, trunk] = _unbiased(keypoints.frames[:, trunk], back)
    speeds = length(np.gradient(smooth(_ends(keypoints), 0.6), axis=0)).min(2) * RATE
    pace = length(np.gradient(smooth(hips, 3), axis=0)) * RATE
    still = holds_still(speeds / ADULT_LEG, pace / ADULT_LEG)
    for side in range(2):
        debounce(still[:, side], RATE)
    keypoints.support[:, :2] = still
    keypoints.support[:, SEATED] = _seated(keypoints, pace)
    return keypoints


def take_of(capture: Capture) -> Demonstration:
    """A normalised capture, stood on the floor."""
    soles = measure_soles(capture.character, capture.clip)
    keypoints = keypoints_of(capture.character, soles, capture.clip)
    _ground(keypoints)
    return Demonstration(capture.name, capture.character, soles, keypoints)


def furnish(take: Demonstration, random: np.random.Generator) -> Demonstration:
    """Put a step under each raised foot and a seat under each sit, of sizes drawn at random."""
    keypoints, boxes = take.keypoints, []
    ends = _ends(keypoints)
    low = np.concatenate([ends.reshape(-1, 3), keypoints.points[:, KNEES].reshape(-1, 3)])
    low = low + 0.05 * UP
    for side in range(2):
        for first, stop in spells(keypoints.support[:, side] > 0.5):
            level = float(np.median(ends[first:stop, side, :, 2].min(1)))
            if level > _LOWEST_STEP:
                middle = (first + stop) // 2
                heading = float(heading_of(keypoints.frames[middle, FEET][side, :, 1]))
                place = np.median(keypoints.points[first:stop, FEET][:, side, :2], 0)
                step = Box(place, random.uniform([0.2, 0.2], [0.6, 0.4]), heading, level)
                boxes.append(_clear_of(step, low))
    for first, stop in spells(keypoints.support[:, SEATED] > 0.5):
        hips = np.median(keypoints.points[first:stop, PELVIS], 0)
        heading = float(heading_of(keypoints.frames[first:stop, PELVIS, :, 0].sum(0))) + np.pi / 2
        extent = random.uniform([0.3, 0.3], [0.7, 0.5])
        back = (extent[1] / 2 - random.uniform(0.08, 0.2)) * forward_of(heading)
        boxes.append(_clear_of(Box((hips - back)[:2], extent, heading, hips[2] - SEAT_DEPTH), low))
    return replace(take, boxes=tuple(boxes))


def _unbiased(frames: Floats, back: Floats) -> Floats:
    """Markers sit differently on each performer. Make `frames` lean as the upright `back` does."""
    upright = back[:, 2] >= np.quantile(back[:, 2], 0.7)
    lean = (back[upright, None, None] @ frames[upright]).mean(0)[:, 0]
    return frames @ between(UP, unit(lean))


def _clear_of(box: Box, points: Floats) -> Box:
    """Shrunk until the legs no longer pass through it, within reason."""
    while box.extent.max() > 0.22 and box.covers(points).any():
        box = replace(box, extent=np.maximum(0.85 * box.extent, 0.2))
    return box


def _ends(keypoints: Keypoints) -> Floats:
    """Heel and ball of each foot, (frames, 2, 2, 3)."""
    along = keypoints.frames[:, FEET, None, :, 1] * np.array([-0.1, 0.07])[:, None]
    return keypoints.points[:, FEET, None] + along


def _seated(keypoints: Keypoints, pace: Floats) -> Mask:
    """At rest, with the pelvis too far behind both feet for them to be holding it up."""
    forward = forward_of(heading_of(keypoints.frames[:, PELVIS, :, 0]) + np.pi / 2)
    ahead = ((keypoints.points[:, FEET] - keypoints.points[:, [PELVIS]]) * forward[:, None]).sum(-1)
    feet = ahead.min(1) > _BEHIND_THE_FEET
    drop = keypoints.points[:, PELVIS, 2] - keypoints.points[:, KNEES, 2].min(1)
    seated = (pace < 0.12) & (feet | (drop < 0.2) & (ahead.mean(1) > 0.17))
    debounce(seated, 6 * RATE)  # A sit lasts many times as long as a stance.
    return seated


def _ground(keypoints: Keypoints) -> None:
    """In place: level the floor at zero, and unplant feet that hold still in the air."""
    lowest = _ends(keypoints)[..., 2].min(2)
    planted, seated = keypoints.support[:, :2] > 0.5, keypoints.support[:, SEATED] > 0.5
    stances = [(side, slice(*span)) for side in range(2) for span in spells(planted[:, side])]
    levels = np.array([np.median(lowest[span, side]) for side, span in stances])
    floor = np.median(levels[levels < np.quantile(levels, 0.1) + 0.06])
    drift = np.full(planted.shape, np.nan)
    for (side, span), level in zip(stances, levels, strict=True):
        bears = ~planted[span, 1 - side] | (lowest[span, 1 - side] > level - 0.05)
        if level - floor < _LOWEST_STEP:
            drift[span, side] = lowest[span, side]
        elif (bears & ~seated[span]).sum() < 0.1 * RATE or seated[span].mean() > 0.3:
            keypoints.support[span, side] = 0
    known = np.flatnonzero(~np.isnan(drift).all(1))
    offset = interpolate(np.arange(len(keypoints)), known, np.nanmin(drift[known], 1))
    keypoints.points[..., 2] -= smooth(offset, 0.3 * RATE)[:, None]
