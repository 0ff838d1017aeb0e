"""Poses that repeat for ever, on the spot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from ..arrays import Floats
from ..motion.clip import Clip
from ..motion.retime import blend, sampling, selecting, weighted
from ..motion.rotations import orthonormal

_FOR_THE_MEAN = 4  # Poses, evenly spaced, whose mean stands for the whole loop's.


@dataclass(frozen=True)
class Loop:
    """`local` holds each joint within its parent, and its first frame follows its last.

    `mix` makes those frames from the source's.
    """

    local: Clip
    mix: csr_array

    @classmethod
    def cut(cls, local: Clip, mix: csr_array, start: float, period: float) -> "Loop":
        """`period` seconds of a clip. What its ends differ by, travel too, is spread over it."""
        count = max(round(period * local.fps), 1)
        share = np.arange(count) / count
        ends = sampling(np.array([start, start + period]) * local.fps, len(local))
        within = sampling((start + share * period) * local.fps, len(local))
        closed = csr_array(within + csr_array(np.outer(share, [1, -1])) @ ends)
        return cls(blend(closed, local, count / period), csr_array(closed @ mix))

    @property
    def period(self) -> float:
        return len(self.local) / self.local.fps

    def at(self, times: Floats) -> csr_array:
        """The mix of its own frames that plays at `times`."""
        return sampling(times * self.local.fps, len(self.local), loops=True)

    def calmed(self, gain: float) -> "Loop":
        """With its motion scaled about its mean pose."""
        local, count = self.local, len(self.local)
        positions, rotations = (
            gain * track + (1 - gain) * track.mean(0)
            for track in (local.positions, local.rotations)
        )
        some = selecting(np.arange(_FOR_THE_MEAN) * count // _FOR_THE_MEAN, count) @ self.mix
        mean = csr_array(np.full((count, _FOR_THE_MEAN), (1 - gain) / _FOR_THE_MEAN)) @ some
        mix = csr_array(gain * self.mix + mean if gain else mean)
        return Loop(Clip(local.fps, positions, orthonormal(rotations)), mix)


@dataclass(frozen=True)
class Blend:
    """Loops that play at once. `readings` are each one's own `at`, with a row for each frame."""

    loops: Sequence[Loop]
    readings: Sequence[csr_array]

    def poses(self, weights: Floats, fps: float, joints: list[int] | None = None) -> Clip:
        """`weights` is (frames, loops). Each joint is within its parent."""
        every = Clip.joined([loop.local for loop in self.loops])
        if joints is not None:
            every = Clip(fps, every.positions[:, joints], every.rotations[:, joints])
        return blend(self._matrix(weights), every, fps)

    def mix(self, weights: Floats) -> csr_array:
        return csr_array(self._matrix(weights) @ vstack([loop.mix for loop in self.loops], "csr"))

    def _matrix(self, weights: Floats) -> csr_array:
        parts = [weighted(*each) for each in zip(self.readings, weights.T, strict=True)]
        matrix = csr_array(hstack(parts, "csr"))
        matrix.eliminate_zeros()
        return matrix
