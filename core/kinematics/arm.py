"""An arm that reaches, and a trunk that leans when the arm is too short."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..motion.character import HIPS, Arm, Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, turn
from ..motion.rotations import (
    about,
    cross,
    dot,
    inverse,
    length,
    product,
    right_of,
    unit,
)
from ..motion.signals import ease, smooth
from .spine import bend_spine, lean
from .two_bone import bend_limb, hinge_of, swivel

EASY_REACH = 0.93  # Share of an arm's length: the elbow is soft, at 43 degrees.
FULL_REACH = 0.98  # The same, at a stretch.
_MOST_LEAN = np.radians(65)  # As over a table.
_LEANINGS = 8  # Steps towards enough of a lean.
_LEANING = 0.18  # s over which a lean is rounded off.
_SHRUG = np.radians(14)  # By which a collar bone follows a hand that is hard to reach.
HANGING = 0.7  # Share of a lean that an arm swings back by. All of it would meet the hip.
_SIDEWAYS = np.array([0.5, 0.5, 1.0])  # How readily the back bends sideways, and twists.


def arm_sides(character: Character) -> list[int]:
    """Which side each arm is on. A rig may have only one."""
    at = character.rest.positions[0]
    left, right = (at[leg.thigh] for leg in character.legs)
    middle = (left + right) / 2
    return [int((at[arm.upper] - middle) @ (right - left) > 0) for arm in character.arms]


def arm_length(clip: Clip, arm: Arm) -> Floats:
    return length(np.diff(clip.positions[:, [arm.upper, arm.forearm, arm.hand]], axis=1)).sum(1)


def elbow_axis(clip: Clip, arm: Arm, across: Floats) -> Floats:
    """`across` points to the body's right."""
    return hinge_of(clip, (arm.upper, arm.forearm, arm.hand), -2.5 * across)


def move_wrist(
    character: Character, clip: Clip, arm: Arm, wrist: Floats, rotation: Floats, hinge: Floats
) -> None:
    """Bend an arm to put its hand, fingers and all, at a pose. In place."""
    was, hand = clip.positions[:, arm.hand].copy(), character.subtree(arm.hand)
    bend_limb(clip, (arm.upper, arm.forearm, arm.hand), wrist, hinge, np.zeros(len(clip)))
    reached, clip.positions[:, arm.hand] = clip.positions[:, arm.hand].copy(), was
    turn(clip, hand, product(rotation, inverse(clip.rotations[:, arm.hand])), was, reached)


def reach(
    character: Character,
    clip: Clip,
    arm: Arm,
    wrist: Floats,
    rotation: Floats,
    share: Floats,
    hinge: Floats,
    pole: Floats,
) -> None:
    """Take a hand `share` of the way to a pose, in place, with the elbow pointing to `pole`."""
    from scipy.spatial.transform import Rotation  # Slow to import, and most bakes need no hands.

    shoulder, now = clip.positions[:, arm.upper], clip.positions[:, arm.hand].copy()
    span = now + share[:, None] * (wrist - now) - shoulder
    most = np.maximum(FULL_REACH * arm_length(clip, arm), length(now - shoulder))
    span *= np.minimum(most / length(span), 1)[:, None]
    own = clip.rotations[:, arm.hand].copy()
    carried = inverse(clip.rotations[:, arm.forearm]) @ own
    move_wrist(character, clip, arm, shoulder + span, own, hinge)
    swivel(clip, (arm.upper, arm.forearm, arm.hand), hinge, pole, share)
    # The forearm takes half of the hand's twist, as the two bones in it do.
    elbow, forearm = clip.positions[:, arm.forearm].copy(), clip.rotations[:, arm.forearm].copy()
    change = Rotation.from_matrix(rotation @ inverse(forearm @ carried)).as_rotvec()
    change, line = change * share[:, None], unit(clip.positions[:, arm.hand] - elbow)
    turn(clip, [arm.forearm], about(dot(change, line)[:, None] * line / 2), elbow)
    turned = about(change) @ forearm @ carried @ inverse(own)
    turn(clip, character.subtree(arm.hand), turned, clip.positions[:, arm.hand].copy())


def lean_to_reach(
    character: Character, clip: Clip, heading: Floats, wishes: Sequence[tuple[Arm, Floats, Floats]]
) -> None:
    """Bend the trunk in place, until each arm easily reaches its wrist's place, by its share."""
    for arm, wrist, share in wishes:
        _shrug(character, clip, arm, wrist, share)
    hips, right, total = pelvis(character, clip), right_of(heading), np.zeros((len(clip), 3))
    for _ in range(_LEANINGS):
        step = np.zeros((len(clip), 3))
        for arm, wrist, share in wishes:
            shoulder = clip.positions[:, arm.upper]
            lack = (length(wrist - shoulder) - EASY_REACH * arm_length(clip, arm)).clip(0)
            # A hand that is on its way asks for the lean that it will need on arriving.
            is_on = share >= share.max()
            lack = share * np.interp(np.arange(len(clip)), np.flatnonzero(is_on), lack[is_on])
            slope = cross(shoulder - hips, unit(wrist - shoulder))
            bows = dot(slope, right)[:, None] * right
            way = bows + (slope - bows) * _SIDEWAYS
            lever = dot(way, slope) + 0.1 * dot(shoulder - hips, shoulder - hips)
            step += way * (lack / lever)[:, None]
        if np.abs(step).max() < 2e-3:
            return
        wanted = total + smooth(step, _LEANING * clip.fps)
        wanted *= np.minimum(_MOST_LEAN / (length(wanted) + 1e-9), 1)[:, None]
        step, total = wanted - total, wanted
        bow = -dot(step, right)
        lean(character, clip, bow, heading)
        bend_spine(character, clip, step + bow[:, None] * right)
        for arm in character.arms:  # Arms go on hanging.
            back = about(-HANGING * step * [1, 1, 0])
            turn(clip, character.subtree(arm.upper), back, clip.positions[:, arm.upper].copy())


def _shrug(character: Character, clip: Clip, arm: Arm, wrist: Floats, share: Floats) -> None:
    if (collar := character.parents[arm.upper]) in (HIPS, *character.spine):
        return
    root, shoulder = clip.positions[:, collar].copy(), clip.positions[:, arm.upper]
    strain = length(wrist - shoulder) / arm_length(clip, arm)
    angle = _SHRUG * share * ease((strain - EASY_REACH) / 0.25 + 0.6)
    axis = cross(unit(shoulder - root), unit(wrist - shoulder))
    turn(clip, character.subtree(collar), about(angle[:, None] * axis), root)
