"""What tracking knows of a character: its rest pose, made to stand, and its proportions."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import SurefootError
from ...kinematics.sole import Sole, measure_soles
from ...motion.character import ADULT_LEG, Character
from ...motion.pose import leg_length, pelvis, turn
from ...motion.rotations import UP, about, basis, length, unit

RATE = 30.0  # Frames a second for an adult. Other sizes keep time as pendulums do.
_HUMAN = ([0.42, 0.33, 0.4], [0.8, 0.68, 0.66])  # m: the trunks, shoulders and arms trained on.
_LEANING = np.radians(10)  # Legs at rest that lean further are stood up, if the trunk is in line.
_INSTEP = np.radians([-10, 25, 50])  # Down from ankle to ball: toes raised, flat, and pointed.


def rate_for(size: float) -> float:
    """Frames a second. All adults keep `RATE`, so that their steps fall on a scene's frames."""
    return RATE if abs(size - 1) < 0.1 else RATE / size**0.5


@dataclass(frozen=True)
class Build:
    """`size` is 1 for an adult's legs. The rest are metres at that size.

    `stature` is the head joint's height when standing; `trunk` and `shoulders` are the distances
    of that joint and of the shoulders' middle from the pelvis.
    """

    size: float
    stature: float
    trunk: float
    shoulders: float
    arm: float

    @classmethod
    def of(cls, character: Character, soles: tuple[Sole, Sole]) -> "Build":
        rest, size = character.rest.positions[0], leg_length(character, character.rest) / ADULT_LEG
        hips = pelvis(character, character.rest)[0]
        arms = rest[[[arm.upper, arm.forearm, arm.hand] for arm in character.arms]]
        trunk = float(length(rest[character.head] - hips)) / size
        return cls(
            size=size,
            stature=ADULT_LEG + trunk + float(np.mean([sole.ankle[2] for sole in soles])) / size,
            trunk=trunk,
            shoulders=float(length(arms[:, 0].mean(0) - hips)) / size,
            arm=float(length(np.diff(arms, axis=1)).sum()) / 2 / size,
        )

    def humanised(self) -> "Build":
        """The nearest build among those that the networks were trained on."""
        trunk, shoulders, arm = np.clip([self.trunk, self.shoulders, self.arm], *_HUMAN)
        return Build(self.size, self.stature - self.trunk + trunk, trunk, shoulders, arm)

    @property
    def rate(self) -> float:
        return rate_for(self.size)


def measure(character: Character) -> tuple[tuple[Sole, Sole], Build]:
    """What tracking needs to know of a character, from its rest pose."""
    if character.head is None or len(character.arms) < 2:
        raise SurefootError(
            f'"{character.name}" needs a head and two arms to be tracked. Correct the bone mapping.'
        )
    rest = character.rest
    if unit(rest.positions[0, character.head] - pelvis(character, rest)[0]) @ UP < 0.8:
        raise SurefootError(
            f'"{character.name}" does not stand upright at rest. Give it a standing rest pose.'
        )
    left, right = soles = measure_soles(character, rest)
    if left.ball[1] < left.half_length / 4:
        # The policy stands on the foot behind the toes, and this one would leave it only a heel.
        soles = replace(left, toes_bend=False), replace(right, toes_bend=False)
    return soles, Build.of(character, soles)


def stood_up(character: Character) -> Character:
    """With a rest pose that leans or lies turned upright, and pointed feet laid flat."""
    return _flat_footed(_upright(character))


def _upright(character: Character) -> Character:
    if character.head is None:
        return character
    rest, hips = character.rest.copy(), pelvis(character, character.rest)
    at, (left, right) = rest.positions[0], character.legs
    legs = unit(hips[0] - (at[left.foot] + at[right.foot]) / 2)
    # A stoop or a crouch bends at the hips, and is the character's own way to stand.
    if legs @ UP > np.cos(_LEANING) or legs @ unit(at[character.head] - hips[0]) < np.cos(
        2.2 * _LEANING
    ):
        return character
    across = at[right.thigh] - at[left.thigh]
    turn(rest, slice(None), basis(across, np.cross(legs, across)).T[None], hips)
    return replace(character, rest=rest)


def _flat_footed(character: Character) -> Character:
    rest = character.rest.copy()
    at = rest.positions[0]
    across = unit(at[character.legs[1].thigh] - at[character.legs[0].thigh])
    for leg, sole in zip(character.legs, measure_soles(character, character.rest), strict=True):
        if leg.toe is None:
            continue
        instep = at[leg.toe] - at[leg.foot]
        slope = np.arctan2(-instep[2], instep @ np.cross(UP, across))
        high_heeled = character.skin is not None and sole.heel < sole.ankle[1]
        if slope < _INSTEP[0] or (slope > _INSTEP[2] and not high_heeled):
            levelled = about((slope - _INSTEP[1]) * across[None])
            turn(rest, character.subtree(leg.foot), levelled, rest.positions[:, leg.foot])
    return replace(character, rest=rest)
