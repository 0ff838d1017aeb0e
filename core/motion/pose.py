"""Measure a character in a clip, and move parts of it rigidly."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats
from .character import HIPS, Character, Leg
from .clip import Clip
from .rotations import cross, dot, heading_of, length, product, rotate

_AT_ONCE = 3000  # Poses of a joint that are turned together. More would not stay in the cache.


def pelvis(character: Character, clip: Clip) -> Floats:
    """The point between the hip joints, (frames, 3). Rigs put the hips bone anywhere near it."""
    left, right = (clip.positions[:, leg.thigh] for leg in character.legs)
    return (left + right) / 2


def shoulders(character: Character, clip: Clip) -> Floats:
    """The top of the trunk, (frames, 3)."""
    joints = [arm.upper for arm in character.arms] or [(HIPS, *character.spine)[-1]]
    return clip.positions[:, joints].mean(1)


def facing(character: Character, clip: Clip) -> Floats:
    """The pelvis's heading, unwrapped, (frames,)."""
    left, right = (clip.positions[:, leg.thigh] for leg in character.legs)
    return np.unwrap(heading_of(right - left)) + np.pi / 2


def limb_vectors(clip: Clip, leg: Leg) -> tuple[Floats, Floats]:
    """From hip to knee, and from knee to ankle."""
    hip, knee, ankle = (clip.positions[:, joint] for joint in (leg.thigh, leg.shin, leg.foot))
    return knee - hip, ankle - knee


def leg_length(character: Character, clip: Clip) -> float:
    """Thigh plus shin: the unit in which most thresholds are given."""
    some = clip[:: 1 + len(clip) // 100]
    limbs = [length(limb) for leg in character.legs for limb in limb_vectors(some, leg)]
    return float(np.sort(limbs)[:, len(some) // 2].sum() / 2)


def knee_flexion(clip: Clip, leg: Leg) -> Floats:
    """Bend for each frame; 0 is a straight leg."""
    thigh, shin = limb_vectors(clip, leg)
    # arctan2 stays accurate near a straight leg, where arccos loses half its digits.
    return np.arctan2(length(cross(thigh, shin)), dot(thigh, shin))


def turn(
    clip: Clip, joints: list[int] | slice, rotation: Floats, pivot: Floats, to: Floats | None = None
) -> None:
    """Turn `joints` in place, by `rotation` (frames, 3, 3) about `pivot` (frames, 3).

    With `to`, they are also carried so that the pivot lands there.
    """
    shift = (pivot if to is None else to) - rotate(rotation, pivot)
    rotation, shift = rotation[..., None, :, :], shift[..., None, :]
    every = range(clip.positions.shape[1])[joints] if isinstance(joints, slice) else joints
    for some in _runs(every, _AT_ONCE // max(len(clip), 1)):
        clip.positions[:, some] = rotate(rotation, clip.positions[:, some]) + shift
        clip.rotations[:, some] = product(rotation, clip.rotations[:, some])


def _runs(joints: Sequence[int], most: int) -> Iterator[slice]:
    """Joints that follow one another, so many at a time."""
    first = 0
    for at, joint in enumerate(joints, 1):
        if at == len(joints) or joints[at] != joint + 1 or at - first >= most:
            yield slice(joints[first], joint + 1)
            first = at
