"""Bend the back and turn the head, in place. Rotations are (frames, 3) vectors, in the world."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..motion.character import HIPS, Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, turn
from ..motion.rotations import UP, about, cross, dot, product, right_of, rotate

HEAD_BOUND = 0.04  # Leg lengths by which the head may stray from where a rigid back carries it.
_STAIR_LEAN = 12 / 35  # Forward lean for each radian of a climb: people lean 12 degrees on 35.
_STEEPEST_LEAN = np.radians(12)  # Steeper flights add no more.
_PELVIS_SHARE = 0.4  # Of a lean. The back makes the rest.

_CHEST_FOLLOWS = 0.3  # Share of a turn of the head.
_UNSEEN = 1e-4  # Radians, or leg lengths: not worth moving for.
_ROUNDING = 1e-9  # The same: not even a jerk where it is left out.
_LONG = 600  # Frames from which it pays to look for those that nothing changes on.


def lean_for(incline: Floats) -> Floats:
    """Forward lean beyond the clip's own."""
    return np.clip(_STAIR_LEAN * incline, 0, _STEEPEST_LEAN)


def lean(character: Character, clip: Clip, angle: Floats, heading: Floats) -> None:
    """Bow the pelvis and the spine forward by `angle` (frames,). The head stays as it is turned."""
    if np.abs(angle).max() < _UNSEEN:
        return
    span = _span(angle)
    clip, bow = clip[span], (-angle[:, None] * right_of(heading))[span]
    turn(clip, _upper_body(character), about(_PELVIS_SHARE * bow), pelvis(character, clip))
    bend_spine(character, clip, (1 - _PELVIS_SHARE) * bow)
    turn_head(character, clip, about(-bow))


def tilt_pelvis(character: Character, clip: Clip, tilt: Floats) -> None:
    """Turn the pelvis and its legs under a chest that stays as it is turned."""
    turn(clip, slice(None), about(tilt), pelvis(character, clip))
    bend_spine(character, clip, -tilt)


def move_head(character: Character, clip: Clip, offset: Floats, size: float) -> None:
    """Shift the head by as much of `offset` as the bound allows and a bend of the spine gives."""
    back = _back(character)
    if character.head is None or not back or np.abs(offset).max() < _UNSEEN * size:
        return
    span = _span(offset)
    clip, offset = clip[span], offset[span]
    offset = offset / np.sqrt(1 + dot(offset, offset) / (HEAD_BOUND * size) ** 2)[:, None]
    lever = clip.positions[:, character.head] - sum(clip.positions[:, j] for j in back) / len(back)
    bow = cross(lever, offset) / np.maximum(dot(lever, lever), (0.3 * size) ** 2)[:, None]
    bend_spine(character, clip, bow)
    turn_head(character, clip, about(-bow))


def bend_spine(character: Character, clip: Clip, bow: Floats) -> None:
    """Share a rotation among the joints of the back."""
    _curl(character, clip, _back(character), bow)


def bend_neck(character: Character, clip: Clip, nod: Floats) -> None:
    """Share a rotation among the joints of the neck, and the head."""
    if character.head is not None:
        top = max(_back(character), default=HIPS)
        _curl(character, clip, [*(j for j in character.spine if j > top), character.head], nod)


def turn_to_look(
    character: Character, clip: Clip, yaw: Floats, pitch: Floats, heading: Floats
) -> None:
    """Turn the face to the left and up from `heading`. The chest follows part of the way."""
    if np.abs(yaw).max() > _UNSEEN:
        bend_spine(character, clip, np.outer(_CHEST_FOLLOWS * yaw, UP))
        bend_neck(
            character, clip, np.outer((1 - _CHEST_FOLLOWS * bool(_back(character))) * yaw, UP)
        )
    if np.abs(pitch).max() > _UNSEEN:
        bend_neck(character, clip, pitch[:, None] * right_of(heading + yaw))


def turn_head(character: Character, clip: Clip, rotation: Floats) -> None:
    """`rotation` is a matrix."""
    if character.head is not None:
        pivot = clip.positions[:, character.head]
        turn(clip, character.subtree(character.head), rotation, pivot)


def _span(change: Floats) -> slice:
    """The frames from the first to the last on which a change is more than rounding."""
    if len(change) < _LONG:
        return slice(None)
    frames = np.flatnonzero((np.abs(change) > _ROUNDING).reshape(len(change), -1).any(1))
    return slice(frames[0], frames[-1] + 1) if len(frames) else slice(1)


def _curl(character: Character, clip: Clip, joints: list[int], bow: Floats) -> None:
    if not joints:
        return
    span = _span(bow)
    clip, bow = clip[span], bow[span]
    share = rotation = about(bow / len(joints))
    place = clip.positions[:, joints[0]]
    # Each joint is moved once, by all the bends beneath it together.
    for joint, above in pairwise(joints):
        pivot, higher = clip.positions[:, joint], character.subtree(above)
        onward = place + rotate(rotation, clip.positions[:, above] - pivot)
        turn(clip, [j for j in character.subtree(joint) if j not in higher], rotation, pivot, place)
        place, rotation = onward, product(share, rotation)
    turn(clip, character.subtree(joints[-1]), rotation, clip.positions[:, joints[-1]], place)


def _back(character: Character) -> list[int]:
    """The joints of the spine that carry the arms, and not the legs."""
    hands = {arm.hand for arm in character.arms}
    thighs = {leg.thigh for leg in character.legs}
    below = {joint: set(character.subtree(joint)) for joint in character.spine}
    return [joint for joint, held in below.items() if hands <= held and not thighs & held]


def _upper_body(character: Character) -> list[int]:
    legs = {joint for leg in character.legs for joint in character.subtree(leg.thigh)}
    return [joint for joint in character.subtree(HIPS) if joint not in legs]
