"""Get lower as people do: by a nod, then a bow, then a crouch. The curves are measured ones."""

import numpy as np

from ..arrays import Floats
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders, turn
from ..motion.rotations import about, dot, forward_of, length, right_of
from ..presets import read_preset
from .arm import arm_sides
from .spine import bend_neck, lean
from .two_bone import bend_limb, hinge_of

DEPTHS = np.array([0, 0.03, 0.07, 0.13, 0.2, 0.3, 0.4, 0.52, 0.64, 0.76, 0.88, 1])
"""The depths that are tried, from upright to the lowest."""

_CURL = 1.25  # A back that curls must bend by this much more than its ends lean.
_HIPS_BACK = 0.2  # Share of the shoulders' way forward, so that the weight stays over the feet.
_SIDEWAYS_BOW = 0.25  # Share of the bow that is kept side on, where there is no room for more.
_ELBOWS = 0.8  # Their bend, as a share of the bow. The forearms go on hanging as they did.
_ARMS_OUT = 0.45  # Radians for each leg length of crouch, to be clear of the knees.


def stoop(
    character: Character,
    clip: Clip,
    depth: Floats,
    heading: Floats,
    size: float,
    sideways: Floats | float = 0.0,
    standing: Floats | float = 1.0,
) -> None:
    """In place, and over the same feet. The other tracks run from 0 to 1, as `depth` does.

    The hips move only as far as the body is `standing`.
    """
    duck, right = read_preset("moves")["duck"], right_of(heading)
    drop, bow, nod = (
        np.interp(depth * duck["head"][-1], duck["head"], duck[name])
        for name in ("hips", "bow", "nod")
    )
    bow = np.radians(bow) * (1 + (_SIDEWAYS_BOW - 1) * sideways)
    was, trunk = clip.copy(), length(shoulders(character, clip) - pelvis(character, clip))
    shift = (-_HIPS_BACK * trunk * np.sin(bow))[:, None] * forward_of(heading)
    shift[:, 2] = -drop * size
    clip.positions[:] += (standing * shift.T).T[:, None]
    lean(character, clip, _CURL * bow, heading)
    if character.head is not None:
        # The neck goes with the back, and takes back only what the face need not follow.
        head = character.subtree(character.head)
        turn(clip, head, about(-bow[:, None] * right), clip.positions[:, character.head].copy())
        bend_neck(character, clip, ((bow - np.radians(nod)) * (1 - sideways))[:, None] * right)
    for arm, side in zip(character.arms, arm_sides(character), strict=True):
        out = (1 - 2 * side) * _ARMS_OUT * (drop * (1 - sideways))[:, None] * forward_of(heading)
        for joint, swing in (
            (arm.upper, (_CURL - _ELBOWS) * bow[:, None] * right + out),
            (arm.forearm, _ELBOWS * bow[:, None] * right),
        ):
            pivot = clip.positions[:, joint].copy()
            turn(clip, character.subtree(joint), about((standing * swing.T).T), pivot)
    for leg in character.legs:
        joints, foot = (leg.thigh, leg.shin, leg.foot), character.subtree(leg.foot)
        bend_limb(clip, joints, was.positions[:, leg.foot], hinge_of(was, joints, right), 0 * depth)
        clip.positions[:, foot] = was.positions[:, foot]


def straighten(character: Character, clip: Clip, heading: Floats, share: Floats) -> None:
    """Take a slouch out in place, as one does to be thin: the shoulders come over the hips."""
    trunk = shoulders(character, clip) - pelvis(character, clip)
    slouch = np.arctan2(dot(trunk, forward_of(heading)), trunk[:, 2])
    lean(character, clip, -_CURL * share * slouch.clip(0), heading)
