"""Motion as world-space joint poses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from .rotations import pick


@dataclass(frozen=True)
class Clip:
    """Evenly spaced poses: `positions` (frames, joints, 3), `rotations` (frames, joints, 3, 3).

    A rotation's columns are the bone's own axes in the world, with no scale and no mirroring.
    """

    fps: float
    positions: Floats
    rotations: Floats

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, frames: slice | Indices) -> "Clip":
        if isinstance(frames, slice):
            return Clip(self.fps, self.positions[frames], self.rotations[frames])
        return Clip(self.fps, pick(self.positions, frames), pick(self.rotations, frames))

    @classmethod
    def joined(cls, clips: Sequence["Clip"]) -> "Clip":
        positions = np.concatenate([clip.positions for clip in clips])
        return cls(clips[0].fps, positions, np.concatenate([clip.rotations for clip in clips]))

    def copy(self) -> "Clip":
        return Clip(self.fps, self.positions.copy("F"), self.rotations.copy("F"))
