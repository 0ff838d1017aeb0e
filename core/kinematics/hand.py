"""A hand's palm, and an arm that reaches."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..motion.character import Arm, Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders, turn
from ..motion.rotations import about, basis, dot, inverse, length, product, rotate, unit
from .two_bone import bend_limb, hinge_of, swivel

PALM_DEPTH = 0.035  # Leg lengths from the wrist joint down to the palm's skin.
_PALM_AHEAD = 0.07  # Leg lengths from the wrist joint to the palm's middle.
_FULL_REACH = 0.97  # Share of an arm's length. An elbow stays soft.


@dataclass(frozen=True)
class Hand:
    """A palm's frame has Y to the fingers and Z out of the back of the hand.

    `mount` is the bone's rotation in that frame, and `to_wrist` its joint.
    """

    arm: Arm
    mount: Floats
    to_wrist: Floats

    @classmethod
    def of(cls, character: Character, side: int, size: float) -> "Hand":
        """Rigs rest with the palm down."""
        rest, hips = character.rest, pelvis(character, character.rest)[0]
        left, right = (rest.positions[0, leg.thigh] for leg in character.legs)
        arm = max(
            character.arms,
            key=lambda a: (2 * side - 1) * rest.positions[0, a.upper] @ (right - left),
        )
        ahead = np.cross(shoulders(character, rest)[0] - hips, right - left)
        fingers = rest.positions[0, arm.hand] - rest.positions[0, arm.forearm]
        mount = basis((1 - 2 * side) * ahead, fingers).T @ rest.rotations[0, arm.hand]
        return cls(arm, mount, size * np.array([0, -_PALM_AHEAD, PALM_DEPTH]))

    def wrist(self, palm: Floats, rotation: Floats) -> Floats:
        return palm + rotate(rotation, self.to_wrist)


def arm_sides(character: Character) -> list[int]:
    """Which side each arm is on. A rig may have only one."""
    at = character.rest.positions[0]
    left, right = (at[leg.thigh] for leg in character.legs)
    return [
        int((at[arm.upper] - (left + right) / 2) @ (right - left) > 0) for arm in character.arms
    ]


def move_wrist(
    character: Character, clip: Clip, arm: Arm, wrist: Floats, rotation: Floats, hinge: Floats
) -> None:
    """Bend an arm to put its hand, fingers and all, at a pose. In place."""
    was, hand = clip.positions[:, arm.hand].copy(), character.subtree(arm.hand)
    bend_limb(clip, (arm.upper, arm.forearm, arm.hand), wrist, hinge, np.zeros(len(clip)))
    reached, clip.positions[:, arm.hand] = clip.positions[:, arm.hand].copy(), was
    turn(clip, hand, product(rotation, inverse(clip.rotations[:, arm.hand])), was, reached)


def arm_length(clip: Clip, arm: Arm) -> Floats:
    return length(np.diff(clip.positions[:, [arm.upper, arm.forearm, arm.hand]], axis=1)).sum(1)


def elbow_axis(clip: Clip, arm: Arm, across: Floats) -> Floats:
    """`across` points to the body's right."""
    return hinge_of(clip, (arm.upper, arm.forearm, arm.hand), -2.5 * across)


def reach(
    clip: Clip,
    arm: Arm,
    wrist: Floats,
    rotation: Floats,
    share: Floats,
    hinge: Floats,
    pole: Floats | None = None,
) -> None:
    """Take a hand `share` of the way to a pose, in place, with the elbow pointing to `pole`."""
    from scipy.spatial.transform import Rotation  # Slow to import, and most bakes need no hands.

    joints = arm.upper, arm.forearm, arm.hand
    shoulder, now = clip.positions[:, arm.upper], clip.positions[:, arm.hand].copy()
    span = wrist - shoulder
    span *= np.minimum(
        np.maximum(_FULL_REACH * arm_length(clip, arm), length(now - shoulder)) / length(span), 1
    )[:, None]
    carried = inverse(clip.rotations[:, arm.forearm]) @ clip.rotations[:, arm.hand]
    bend_limb(clip, joints, now + share[:, None] * (shoulder + span - now), hinge, 0 * share)
    if pole is not None:
        swivel(clip, joints, hinge, pole, share)
    # The forearm takes half of the hand's twist, as the two bones in it do.
    elbow, forearm = clip.positions[:, arm.forearm].copy(), clip.rotations[:, arm.forearm].copy()
    change = (
        Rotation.from_matrix(rotation @ inverse(forearm @ carried)).as_rotvec() * share[:, None]
    )
    line = unit(clip.positions[:, arm.hand] - elbow)
    turn(clip, [arm.forearm], about(dot(change, line)[:, None] * line / 2), elbow)
    clip.rotations[:, arm.hand] = about(change) @ forearm @ carried
