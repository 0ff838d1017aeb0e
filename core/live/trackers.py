"""Trackers are strapped on anyhow. One sample of their wearer standing shows how."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError
from ..motion.clip import Clip
from ..motion.rotations import UP, about_z, heading_of, inverse, length, rotate
from .walker import Walker

STANDING = 0.985  # Share of the legs' length that a relaxed stand uses.
_LEAST_APART = 0.05  # Of the waist's height, between the feet.


@dataclass(frozen=True)
class Calibration:
    """For the left foot, right foot, waist and head: the joint's pose in its tracker's frame.

    `scale` brings the wearer to the walker's size.
    """

    offsets: Floats
    mounts: Floats
    scale: float

    @classmethod
    def of(cls, standing: Clip, walker: Walker, trunk: float) -> "Calibration":
        """From one frame, upright with the feet side by side. `trunk` is from waist to head."""
        places, rotations = standing.positions[0], standing.rotations[0]
        ankles, across = places[:2].mean(0), places[1] - places[0]
        height = places[2, 2] - ankles[2]
        if not (0 < _LEAST_APART * height < length(across[:2]) and places[3, 2] > places[2, 2]):
            raise SurefootError(
                "The trackers do not show someone standing. Stand upright with the feet side by "
                "side, and check which tracker is which."
            )
        scale = STANDING * walker.size / height
        waist = scale * (ankles + height * UP)
        joints = np.array([*scale * places[:2], waist, waist + trunk * UP])
        undo = inverse(rotations)
        facing = about_z(heading_of(across) + np.pi / 2)
        return cls(rotate(undo, joints - scale * places), undo @ facing, float(scale))

    def joints(self, trackers: Clip) -> Clip:
        positions = self.scale * trackers.positions + rotate(trackers.rotations, self.offsets)
        return Clip(trackers.fps, positions, trackers.rotations @ self.mounts)
