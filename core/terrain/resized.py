"""A thing whose scale is animated. The terrain holds it at one size."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..motion.rotations import length, rotate
from .terrain import Terrain

_SAME_SIZE = 0.003  # m by which a corner may stray.
_LOOKS = 10  # A second.


@dataclass(frozen=True)
class Resized:
    """At each of `times`, its `shape` is under one of `stretches` (n, 4, 4), in the frame of what
    carries it. In the terrain it is as at the sample that is `taken`."""

    shape: Terrain
    times: Floats
    stretches: Floats
    taken: int

    def at(self, sample: int) -> Terrain:
        return replace(self.shape, vertices=_stretched(self.stretches[sample], self.shape.vertices))

    def first_met(self, points: Floats, fps: float, reach: float) -> int | None:
        """The first frame on which it has another size, and at either is within `reach` of
        `points` (frames, n, 3)."""
        span = np.transpose([self.shape.vertices.min(0), self.shape.vertices.max(0)])
        box = np.reshape(np.meshgrid(*span), (3, -1)).T
        corners = _stretched(self.stretches[:, None], box)
        differs = length(corners - corners[self.taken]).max(1) > _SAME_SIZE
        for frame in range(0, len(points), max(round(fps / _LOOKS), 1)):
            now, at = (
                min(int(self.times.searchsorted(frame / fps)), len(differs) - 1),
                points[frame],
            )
            for sample in (now, self.taken) if differs[now] else ():
                low, high = corners[sample].min(0) - reach, corners[sample].max(0) + reach
                near = at[((low < at) & (at < high)).all(1)]
                is_there = np.ptp(corners[sample], 0).max() > _SAME_SIZE
                if (
                    is_there
                    and len(near)
                    and len(self.at(sample).within(near, np.full(len(near), reach))[0])
                ):
                    return frame
        return None


def _stretched(matrices: Floats, points: Floats) -> Floats:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]
