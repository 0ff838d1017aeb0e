"""Where a body's weight is."""

from ..arrays import Floats
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders
from ..presets import read_preset

GRAVITY = 9.81  # m/s^2
_TRUNK_CENTRE = 0.66  # Of trunk and head, as a share from the hips to the shoulders (Winter).
_LIMB_CENTRE = 0.43  # Share from a limb segment's upper end (Winter).


def centre_of_mass(character: Character, clip: Clip) -> Floats:
    """(frames, 3), for a person's usual build."""
    links, at = read_preset("body"), clip.positions
    parts = []
    for leg in character.legs:
        parts += [(leg.thigh, leg.shin, ["thigh"]), (leg.shin, leg.foot, ["shin"])]
        parts += [(leg.foot, leg.foot, ["foot", "toe"])]
    for arm in character.arms:
        parts += [(arm.upper, arm.forearm, ["upper_arm"]), (arm.forearm, arm.hand, ["forearm"])]
        parts += [(arm.hand, arm.hand, ["hand"])]
    hips = pelvis(character, clip)
    trunk = hips + _TRUNK_CENTRE * (shoulders(character, clip) - hips)
    return trunk + sum(
        sum(links[name]["mass"] for name in names)
        * ((1 - _LIMB_CENTRE) * at[:, near] + _LIMB_CENTRE * at[:, far] - trunk)
        for near, far, names in parts
    )
