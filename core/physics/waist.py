"""Move the waist of a planned pose, and leave its feet where they are."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..motion.character import HIPS
from ..motion.clip import Clip
from ..motion.pose import limb_vectors
from ..motion.rotations import length
from ..motion.signals import smooth
from .body import Body
from .posing import to_qpos

_LONGEST_LEG = 0.997  # Of its full length: a straight knee cannot be steered.
_ROUNDING = 0.06  # s over which the waist dips for a leg to reach.


def with_waist_moved(body: Body, clip: Clip, moved: Floats) -> Floats:
    """Joint angles with the feet in place, and the waist lowered wherever a leg could not reach."""
    character, clip = body.character, clip.copy()
    feet = [joint for leg in character.legs for joint in character.subtree(leg.shin)]
    trunk = np.setdiff1d(character.subtree(HIPS), feet)
    clip.positions[:, trunk] += moved[:, None]
    drop = np.zeros(len(clip))
    for leg in character.legs:
        clip.positions[:, leg.shin] += moved / 2
        reach = _LONGEST_LEG * sum(length(limb) for limb in limb_vectors(body.standing, leg))
        span = clip.positions[:, leg.thigh] - clip.positions[:, leg.foot]
        level = np.sqrt(np.maximum(reach**2 - length(span[:, :2]) ** 2, reach**2 / 4))
        drop = np.maximum(drop, span[:, 2] - level)
    width = _ROUNDING * clip.fps
    drop = smooth(maximum_filter1d(drop, 2 * round(1.5 * width) + 1), width)
    clip.positions[:, trunk, 2] -= drop[:, None]
    return to_qpos(body, clip)
