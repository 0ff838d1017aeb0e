"""Training scenes: a floor at height zero, and boxes that stand on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats
from ..core.motion.rotations import about_z
from ..core.terrain.terrain import Terrain

SHIFT, TURN = 0.08, np.radians(5.7)  # The paper's scene randomisation.
_LIFT = 0.015  # m. Any more, and a planted foot would start inside its step.
_CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0.0, 1.0)])
_QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)
_TRIANGLES = np.vstack([_QUADS[:, :3], _QUADS[:, [0, 2, 3]]])


@dataclass(frozen=True)
class Box:
    """`centre` and `extent` are in plan. The box reaches from `bottom` to `top`."""

    centre: Floats
    extent: Floats
    heading: float
    top: float
    bottom: float = 0.0

    def vertices(self) -> Floats:
        corners = _CORNERS * [*self.extent, self.top - self.bottom]
        return corners @ about_z(self.heading).T + [*self.centre, self.bottom]

    def covers(self, points: Floats, margin: float = 0.0) -> Floats:
        """Whether each of `points` (..., 3) is inside, or within `margin` of it in plan."""
        local = (points[..., :2] - self.centre) @ about_z(self.heading)[:2, :2]
        return (np.abs(local) < self.extent / 2 + margin).all(-1) & (points[..., 2] < self.top)

    def shaken(self, random: np.random.Generator) -> "Box":
        share = random.uniform()
        return replace(
            self,
            centre=self.centre + share * random.uniform(-SHIFT, SHIFT, 2),
            heading=self.heading + share * random.uniform(-TURN, TURN),
            top=self.top + share * random.uniform(-_LIFT, _LIFT),
        )


FLOOR = Box(np.zeros(2), np.full(2, 200.0), 0.0, top=0.0, bottom=-0.3)


def terrain_of(boxes: Sequence[Box]) -> Terrain:
    """The floor, then each box as an object of its own."""
    solids = [FLOOR, *boxes]
    order = np.arange(len(solids))
    return Terrain(
        np.vstack([box.vertices() for box in solids]),
        (_TRIANGLES + len(_CORNERS) * order[:, None, None]).reshape(-1, 3),
        order.repeat(len(_TRIANGLES)),
        ("Floor", *(f"Box {number}" for number in order[1:])),
    )
