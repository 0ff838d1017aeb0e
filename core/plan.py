"""What the remapping starts from: the artist's motion, roughly carried over the footsteps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from .arrays import Floats
from .contacts.contact import Contact
from .kinematics.foot import FootTrack
from .kinematics.sole import Sole
from .motion.character import Character
from .motion.clip import Clip
from .motion.signals import interpolate, smooth
from .style import Style

WAIST_LAG = 0.14  # s over which the waist rounds off each change in the supports.
_TRANSFER = 0.3  # s. The weight settles between the feet this long after landing, at the latest.


@dataclass(frozen=True)
class MotionPlan:
    """The body is in place, but its legs are still the flat clip's.

    `feet` give each foot's roll and the shape of its swings, and `footsteps` where it must rest, in
    order of landing and with headings that never jump. `twists` (2, frames) turn a planted foot on
    its footstep. `root` and `heading` are the track that carries the body. `incline` is the
    ground's, and `likeness` falls from 1 to 0 as the steps differ from the clip's own. `carried`
    is how far the body has been moved from the clip. Planted feet move at the velocity `belt`:
    zero, but for a cycle that stays on the spot. A draft `is_timed` if its frames are the clip's.
    """

    character: Character
    soles: tuple[Sole, Sole]
    size: float
    clip: Clip
    mix: csr_array
    feet: tuple[FootTrack, FootTrack]
    footsteps: tuple[Contact, ...]
    twists: Floats
    root: Floats
    heading: Floats
    incline: Floats
    likeness: Floats
    carried: Floats
    belt: Floats
    style: Style
    is_timed: bool = False
    notes: tuple[str, ...] = ()


def over_steps(footsteps: Sequence[Contact], values: Floats, frames: int, fps: float) -> Floats:
    """A smooth track through one value for each step: reached as the weight changes feet.

    Step k runs from footstep k to k + 1.
    """
    knots = []
    for behind, ahead in pairwise(footsteps):
        middle = (ahead.lands + min(behind.lifts, ahead.lifts)) / 2
        spare = max(middle - ahead.lands - _TRANSFER, 0)
        knots += [middle - spare, middle + spare]
    times = np.maximum.accumulate(knots)
    track = interpolate(np.arange(frames) / fps, times, np.repeat(values, 2, axis=0))
    return smooth(track, WAIST_LAG * fps)


def midway(values: Floats) -> Floats:
    """For each step, the mean of a value that each footstep has."""
    return (values[:-1] + values[1:]) / 2
