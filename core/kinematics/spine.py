"""The trunk leans into a climb, and the head follows the waist with bounded error."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..motion.character import HIPS, Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, turn
from ..motion.rotations import about, cross, dot, product, right_of, rotate
from ..motion.signals import smooth

# Forward lean beyond the clip's own, by incline, in degrees.
_INCLINES, _LEANS = np.radians([[-35, 0, 35], [0, 0, 12]])
_PELVIS_SHARE = 0.4
_UNSEEN = 1e-4  # rad
_GAZE = 0.5  # Share of the lean that the head takes back.
_HEAD_LAG = 0.22  # s
HEAD_BOUND = 0.04
"""Leg lengths by which the head may stray from where a rigid back would carry it."""


def lean_for(incline: Floats) -> Floats:
    return np.interp(incline, _INCLINES, _LEANS)


def lean(character: Character, clip: Clip, angle: Floats, heading: Floats) -> None:
    """Bow the pelvis and the spine forward by `angle` (frames,), in place."""
    if np.abs(angle).max() < _UNSEEN:
        return
    bow = -angle[:, None] * right_of(heading)
    turn(clip, _upper_body(character), about(_PELVIS_SHARE * bow), pelvis(character, clip))
    bend_spine(character, clip, (1 - _PELVIS_SHARE) * bow)
    turn_head(character, clip, about(-_GAZE * bow))


def steady_head(
    character: Character, clip: Clip, carried: Floats, size: float, gain: float
) -> None:
    """Let the head round off the track that `carried` the body; the clip's own motion stays."""
    move_head(character, clip, gain * (smooth(carried, _HEAD_LAG * clip.fps) - carried), size)


def move_head(character: Character, clip: Clip, offset: Floats, size: float) -> None:
    """Shift the head by as much of `offset` as the bound allows and a bend of the spine gives."""
    back = _lower_spine(character)
    if character.head is None or not back or np.abs(offset).max() < _UNSEEN * size:
        return
    offset = offset / np.sqrt(1 + dot(offset, offset) / (HEAD_BOUND * size) ** 2)[:, None]
    lever = clip.positions[:, character.head] - sum(clip.positions[:, j] for j in back) / len(back)
    bow = cross(lever, offset) / np.maximum(dot(lever, lever), (0.3 * size) ** 2)[:, None]
    bend_spine(character, clip, bow)
    turn_head(character, clip, about(-bow))


def bend_spine(character: Character, clip: Clip, bow: Floats) -> None:
    """Share a rotation vector (frames, 3) among the joints of the back, in place."""
    joints = _lower_spine(character)
    if not joints:
        return
    share = rotation = about(bow / len(joints))
    place = clip.positions[:, joints[0]]
    # Each joint is moved once, by all the bends beneath it together.
    for joint, above in pairwise(joints):
        pivot, higher = clip.positions[:, joint], character.subtree(above)
        onward = place + rotate(rotation, clip.positions[:, above] - pivot)
        turn(clip, [j for j in character.subtree(joint) if j not in higher], rotation, pivot, place)
        place, rotation = onward, product(share, rotation)
    turn(clip, character.subtree(joints[-1]), rotation, clip.positions[:, joints[-1]], place)


def _lower_spine(character: Character) -> list[int]:
    """The joints that carry the arms, and not the legs: the neck is left as it is."""
    hands = {arm.hand for arm in character.arms}
    thighs = {leg.thigh for leg in character.legs}
    below = {joint: set(character.subtree(joint)) for joint in character.spine}
    return [joint for joint, held in below.items() if hands <= held and not thighs & held]


def _upper_body(character: Character) -> list[int]:
    legs = {joint for leg in character.legs for joint in character.subtree(leg.thigh)}
    return [joint for joint in character.subtree(HIPS) if joint not in legs]


def turn_head(character: Character, clip: Clip, rotation: Floats) -> None:
    if character.head is not None:
        pivot = clip.positions[:, character.head]
        turn(clip, character.subtree(character.head), rotation, pivot)
