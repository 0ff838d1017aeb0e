"""What a wearer's devices tell us."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...motion.retime import mixed, sampling
from ...motion.rotations import heading_of, orthonormal
from ...motion.signals import blur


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

    @classmethod
    def join(cls, parts: Sequence["Sensors"]) -> "Sensors":
        head, gaze, hands = zip(*((p.head, p.gaze, p.hands) for p in parts), strict=True)
        held = None if any(each is None for each in hands) else np.concatenate(hands)
        return cls(parts[0].fps, np.concatenate(head), np.concatenate(gaze), held)

    def __len__(self) -> int:
        return len(self.head)

    def __getitem__(self, frames: slice) -> "Sensors":
        hands = None if self.hands is None else self.hands[frames]
        return Sensors(self.fps, self.head[frames], self.gaze[frames], hands)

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
        ears = blur(self.gaze[:, :, 0], seconds * self.fps)
        return np.unwrap(heading_of(ears)) + np.pi / 2


def resample(track: Floats, frames: Floats) -> Floats:
    """A track at evenly spaced fractional `frames`, without the detail that they would alias."""
    step = frames[1] - frames[0]
    blurred = blur(track, 0.4 * step) if step > 1.5 else track
    return mixed(sampling(frames, len(track)), blurred)
