"""Where a body's weight is."""

from collections.abc import Sequence

from ..arrays import Floats
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders
from ..presets import read_preset

GRAVITY = 9.81  # m/s^2
OVER_THE_FEET = 0.85  # Share of a move of the hips that the centre makes while the feet stay.
_TRUNK_CENTRE = 0.66  # Of trunk and head, as a share from the hips to the shoulders (Winter).
_LIMB_CENTRE = 0.43  # Share from a limb segment's upper end (Winter).


def centre_of_mass(character: Character, clip: Clip) -> Floats:
    """(frames, 3), for a person's usual build."""
    legs = [clip.positions[:, [leg.thigh, leg.shin, leg.foot]] for leg in character.legs]
    arms = [clip.positions[:, [arm.upper, arm.forearm, arm.hand]] for arm in character.arms]
    return centre_of_limbs(pelvis(character, clip), shoulders(character, clip), legs, arms)


def centre_of_limbs(
    hips: Floats, top: Floats, legs: Sequence[Floats], arms: Sequence[Floats]
) -> Floats:
    """The same, from the two ends of the trunk and each limb's three joints (frames, 3, 3)."""
    mass = {name: link["mass"] for name, link in read_preset("body").items()}
    leg = mass["thigh"], mass["shin"], mass["foot"] + mass["toe"]
    arm = mass["upper_arm"], mass["forearm"], mass["hand"]
    centre = trunk = hips + _TRUNK_CENTRE * (top - hips)
    for limbs, shares in ((legs, leg), (arms, arm)):
        for at in limbs:
            middles = at + _LIMB_CENTRE * (at[:, [1, 2, 2]] - at)
            centre = centre + shares @ (middles - trunk[:, None])
    return centre
