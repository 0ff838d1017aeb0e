"""The ground under a track, where that may move: each of the track's frames has its own time."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from .scene import Scene
from .surface import Surface

_UPRIGHT = 0.5  # The cosine of a tilt past which a thing is no ground, as a step on its way back.


@dataclass(frozen=True)
class Ground:
    """Points are (frames, n, 3), with a frame for each of `times`. Ceilings are (frames,)."""

    scene: Scene
    times: Floats

    def __getitem__(self, frames: Indices) -> "Ground":
        return Ground(self.scene, self.times[frames])

    def height_under(self, clusters: Floats, ceiling: Floats) -> Floats:
        """As a terrain's."""
        heights = self.scene.still.height_under(clusters, ceiling)
        return self._raised(heights, clusters, ceiling)[0] if self.scene.movers else heights

    def tops(self, points: Floats, ceiling: Floats) -> tuple[Floats, Indices]:
        """The highest surface at each point, and which of `bearers` it belongs to."""
        return self._raised(self.scene.still.height(points, ceiling[:, None]), points, ceiling)

    @property
    def bearers(self) -> list[Surface | None]:
        return [None, *self.scene.movers]

    def relative(self, points: Floats, ceiling: Floats) -> Floats:
        """A sole's track, less the motion of whatever is nearest under it."""
        if not self.scene.movers:
            return points
        heights, bearers = self.tops(points, ceiling)
        nearest = bearers[np.arange(len(points)), (points[..., 2] - heights).argmin(1)][:-1]
        drift = np.zeros_like(points)
        for number, surface in enumerate(self.scene.movers, 1):
            if len(own := np.flatnonzero(nearest == number)):
                drift[own + 1] = surface.drift(points[own], self.times[own], self.times[own + 1])
        return points - drift.cumsum(0)

    def _raised(self, heights: Floats, points: Floats, ceiling: Floats) -> tuple[Floats, Indices]:
        bearers = np.zeros(heights.shape, int)
        for number, (surface, piece) in enumerate(self.scene.movers.items(), 1):
            local = surface.from_world(points, self.times)
            low, high = self.scene.corners(surface)[[0, -1], :2] + [[-1e-3], [1e-3]]
            is_over = ((local[..., :2] > low) & (local[..., :2] < high)).all(2).any(1)
            if not len(own := np.flatnonzero(is_over)):
                continue
            own = own[surface.at(self.times[own])[0][:, 2, 2] > _UPRIGHT]
            lift = points[own, :, 2] - local[own, :, 2]
            found = piece.height(local[own], ceiling[own, None] - lift) + lift
            bearers[own] = np.where(found > heights[own], number, bearers[own])
            heights[own] = np.maximum(heights[own], found)
        return heights, bearers


def bearer_of(scene: Scene, point: Floats, time: float, reach: float) -> Surface | None:
    """The mover that is the highest thing under a point, or up to `reach` over it, if one is."""
    ground = Ground(scene, np.array([time]))
    return ground.bearers[int(ground.tops(point[None, None], point[2:] + reach)[1][0, 0])]
