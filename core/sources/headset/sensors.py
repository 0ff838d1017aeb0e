"""What a wearer's devices tell us."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...motion.retime import mixed, sampling
from ...motion.rotations import heading_of, orthonormal
from ...motion.signals import smooth


@dataclass(frozen=True)
class Sensors:
    """Evenly spaced tracks at the head and wrist joints.

    `head` is (frames, 3), `gaze` (frames, 3, 3) with Y forward and Z up, and `hands`
    (frames, 2, 3), left first, or None for a headset alone. `notes` say what was assumed or
    mended in a recording, and `doubt` is one to repeat if it cannot be followed.
    """

    fps: float
    head: Floats
    gaze: Floats
    hands: Floats | None = None
    notes: tuple[str, ...] = ()
    doubt: str = ""

    def __len__(self) -> int:
        return len(self.head)

    def resampled(self, fps: float) -> "Sensors":
        """At another rate, and lasting at least as long, or for a few frames."""
        step = self.fps / fps
        frames = step * np.arange(max(np.ceil((len(self) - 1) / step - 1e-3) + 1, 5))
        hands = None if self.hands is None else resample(self.hands, frames)
        gaze = orthonormal(resample(self.gaze, frames))
        return Sensors(fps, resample(self.head, frames), gaze, hands)

    def places(self) -> Floats:
        """The head, and then any hands: (frames, 1 or 3, 3)."""
        return np.hstack([self.head[:, None], *([] if self.hands is None else [self.hands])])

    def heading(self, seconds: float) -> Floats:
        """The way that the head faces, blurred over `seconds`. The ears tell even with it bowed."""
        ears = smooth(self.gaze[:, :, 0], seconds * self.fps)
        return np.unwrap(heading_of(ears)) + np.pi / 2


def resample(track: Floats, frames: Floats) -> Floats:
    """A track at evenly spaced fractional `frames`, without the detail that they would alias."""
    step = frames[1] - frames[0]
    blurred = smooth(track, 0.4 * step) if step > 1.5 else track
    return mixed(sampling(frames, len(track)), blurred)
