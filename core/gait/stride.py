"""Where a character habitually puts its feet."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

OUTWARD = np.array([-1.0, 1.0])
"""For the left side and the right, the sign of X that points away from the body."""


@dataclass(frozen=True)
class Footing:
    """Each sole's middle beside the body, (2, 3) in the body's frame, and its heading there."""

    offsets: Floats
    toe_out: Floats

    def widened(self, factor: float, least: float) -> "Footing":
        """Feet that are not one behind the other keep `least` from the middle."""
        across = OUTWARD * self.offsets[:, 0]
        is_abreast = np.ptp(self.offsets[:, 1]) < 2 * least
        offsets = self.offsets.copy()
        offsets[:, 0] = OUTWARD * np.maximum(factor * across, least if is_abreast else -np.inf)
        return Footing(offsets, self.toe_out)


@dataclass(frozen=True)
class Stride:
    """The step onto each foot covers `lengths` in `seconds`, both (2,).

    `bearing` is the way that it goes, anticlockwise from the way that the body faces.
    """

    footing: Footing
    lengths: Floats
    seconds: Floats
    bearing: float = 0.0

    @property
    def sidesteps(self) -> bool:
        """Whether one foot leads all the way, and the other only closes up to it."""
        lead = abs(np.diff(self.footing.offsets[:, 0])[0] * np.sin(self.bearing))
        return bool(lead > self.lengths.mean())
