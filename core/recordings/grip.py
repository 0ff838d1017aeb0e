"""Where the wrist is on a controller.

Makes and grips differ, and a flick turns about the wrist: so it is the steadiest point. Taken for
the wrist, any other would shake the whole arm, and the body with it.
"""

import numpy as np

from ..arrays import Floats
from .recording import TO_WRIST

FLICK = 0.02  # s. Quicker motion of a controller is noise.
_FLICKING = 100.0  # rad/s². Gentler turns are as much the elbow's, and do not show the wrist.
_GRIPS = 0.09  # m by which a wrist may be from its usual place on a controller.
_MEMORY = 60.0  # s of a live controller that count, since a grip may change.
_AT_FIRST = 2.0  # s for which it is taken to have been still, so that no one flick decides.
_LOST = 0.2  # s between two samples, over which its motion is not known.


def to_wrist(squares: Floats) -> Floats:
    """In the controller's frame. `squares` (4, 4) is the mean of `A.T @ A`, where `A` (3, 4) is
    the acceleration of its rotation and its position, side by side."""
    turns = squares[:3, :3]
    shift = -np.linalg.solve(turns + _FLICKING**2 * np.eye(3), squares[:3, 3] + turns @ TO_WRIST)
    far = np.linalg.norm(shift)
    return np.asarray(TO_WRIST + shift * (far > _GRIPS / 100) / max(far / _GRIPS, 1))


class Grip:
    """Learns a live controller's wrist as its samples arrive."""

    def __init__(self) -> None:
        self._time, self._seen = -np.inf, _AT_FIRST
        self._squares, self._lagged = np.zeros((4, 4)), np.zeros((3, 3, 4))

    def wrist(self, time: float, position: Floats, rotation: Floats) -> Floats:
        """In the world."""
        step, self._time, lag = time - self._time, time, FLICK / 3**0.5
        pose = np.column_stack([rotation, position])
        if not 0 < step < _LOST:
            self._lagged[:] = pose
        else:
            # Three filters in a row. Their second difference is the last one's acceleration.
            for lagged in self._lagged:
                pose = lagged[:] = lagged + step / (step + lag) * (pose - lagged)
            sped = np.diff(self._lagged, 2, axis=0)[0] / lag**2
            self._seen = min(self._seen + step, _MEMORY)
            self._squares += step / self._seen * (sped.T @ sped - self._squares)
        return position + rotation @ to_wrist(self._squares)
