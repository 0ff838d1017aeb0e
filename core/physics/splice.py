"""Pass from one plan to another that takes the same footsteps."""

from dataclasses import replace

import numpy as np

from ..contacts.stances import Stances
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.rotations import orthonormal
from ..motion.signals import ease
from ..performance import Performance

_FADE = 1.0  # s


def spliced(
    character: Character, first: Performance, second: Performance, at: float
) -> Performance:
    """The trunk fades across at about `at` seconds. A foot does in a swing, so as not to slide."""
    old, new = first.clip, second.clip
    fade = ease((np.arange(len(old)) / old.fps - at) / _FADE + 0.5)
    share = np.tile(fade[:, None, None], (len(character.joints), 1))
    for side, leg in enumerate(character.legs):
        stances = Stances.of(first.footsteps, side, len(old), old.fps)
        later = stances.each("lands")[stances.last] > at
        share[:, character.subtree(leg.foot)] = stances.bridge(1.0 * later)[:, None, None]
    positions = old.positions + share * (new.positions - old.positions)
    rotations = old.rotations + share[..., None] * (new.rotations - old.rotations)
    return replace(first, clip=Clip(old.fps, positions, orthonormal(rotations)))
