"""The rest pose is all that tracking knows of how a rig stands, so it is first made to stand."""

from dataclasses import replace

import numpy as np

from ..kinematics.sole import measure_soles
from ..motion.character import Character
from ..motion.pose import pelvis, turn
from ..motion.rotations import UP, about, basis, unit

_LEANING, _IN_LINE = np.cos(np.radians([10, 22]))
# From the ankle down to the ball: with the toes pointed, on a flat foot, and with them raised.
_POINTED, _FLAT, _RAISED = np.radians([50, 25, -10])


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
    if legs @ UP > _LEANING or legs @ unit(at[character.head] - hips[0]) < _IN_LINE:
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
        if slope < _RAISED or (slope > _POINTED and not high_heeled):
            levelled = about((slope - _FLAT) * across[None])
            turn(rest, character.subtree(leg.foot), levelled, rest.positions[:, leg.foot])
    return replace(character, rest=rest)
