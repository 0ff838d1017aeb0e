"""When a hand rests on a desk, and may bear part of the body."""

import numpy as np

from ...arrays import Floats
from ...motion.rotations import length
from ...motion.signals import ease
from ...terrain.terrain import Terrain
from .build import RATE
from .keypoints import HANDS, SEATED, Keypoints

# Metres are an adult's.
PALM = 0.035  # m from a wrist down to what its hand lies on.
_SUNK = 0.06  # m by which a controller may be inside a desk that it lies on. Deeper, it is under.
_RESTING = (0.07, 0.12)  # m over a surface, up to which a wrist is down, and from which it is not.
_STILL = (0.2, 0.5)  # m/s, likewise.


def clearance(wrists: Floats, terrain: Terrain, size: float) -> Floats:
    """How high each is over the scene, in the world's own metres."""
    return wrists[..., 2] - terrain.height(wrists, wrists[..., 2] + _SUNK * size)


def leaning(body: Keypoints, terrain: Terrain) -> Floats:
    """The belief (frames, 2) that each hand is leaned on. A sitter has no need to."""
    wrists, size = body.points[:, HANDS], body.build.size
    speeds = length(np.gradient(wrists, axis=0)) * RATE / size
    down = np.interp(clearance(wrists, terrain, size) / size, _RESTING, (1, 0))
    return ease(down * np.interp(speeds, _STILL, (1, 0))) * (1 - body.support[:, [SEATED]])
