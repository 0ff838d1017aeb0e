"""Where the controller may push on the scene just now, and in which directions."""

from dataclasses import dataclass

import mujoco
import numpy as np

from ..arrays import Floats, Indices
from ..motion.rotations import inverse, on_slope
from .body import Body
from .mjcf import CLOTH_GRIP, SOLE_GRIP
from .supports import SEAT, Supports, seat_links

EDGES = 4  # Of each friction cone.
# The share of its friction that a sole, or a seat, is asked for at most.
_MARGIN, _SEAT_MARGIN = 0.45, 0.67
_SPOKES = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])
_SOLE_CONE = np.column_stack([_MARGIN * SOLE_GRIP * _SPOKES, np.ones(EDGES)])
# MuJoCo's contact frames have the normal first.
_SEAT_CONE = np.column_stack([np.ones(EDGES), _SEAT_MARGIN * CLOTH_GRIP * _SPOKES])
_MOST_ON_A_SEAT = 10


@dataclass(frozen=True)
class Contacts:
    """`points` (n, 3), their `links` and their `bearers`. For each edge of each point's friction
    cone, `directions` has the force of a unit push, and `effects` its generalised force."""

    points: Floats
    links: Indices
    bearers: Indices
    directions: Floats
    effects: Floats


class ContactReader:
    """Feet press where the plan has them. A seat's shape is less sure, so it is felt."""

    def __init__(self, body: Body, model: mujoco.MjModel, supports: Supports) -> None:
        self._model, self._supports = model, supports
        self._underfoot = supports.active & (supports.bearers != SEAT)
        normals = supports.normals
        self._cones = _SOLE_CONE @ inverse(on_slope(np.zeros(normals.shape[:2]), normals))
        self._sits = np.isin(model.geom_bodyid, np.add(seat_links(body), 1))

    def read(self, data: mujoco.MjData, frame: int) -> Contacts:
        supports, slots = self._supports, self._underfoot[frame].nonzero()[0]
        ids, bearers = supports.links[slots] + 1, supports.bearers[slots]
        local = supports.points[frame, slots, :, None]
        points = data.xpos[ids] + (data.xmat[ids].reshape(-1, 3, 3) @ local)[..., 0]
        cones = self._cones[frame, bearers]
        if supports.load[frame, SEAT] > 0:
            pairs = zip((ids, bearers, points, cones), self._on_seat(data), strict=True)
            ids, bearers, points, cones = map(np.concatenate, pairs)
        jacobians = np.zeros((len(ids), 3, self._model.nv))
        for jacobian, point, link in zip(jacobians, points, ids.tolist(), strict=True):
            mujoco.mj_jac(self._model, data, jacobian, None, point, link)
        effects = (cones @ jacobians).reshape(-1, self._model.nv)
        return Contacts(points, ids - 1, bearers, cones.reshape(-1, 3), effects)

    def _on_seat(self, data: mujoco.MjData) -> tuple[Indices, Indices, Floats, Floats]:
        found, sides = self._sits[data.contact.geom].nonzero()
        deepest = data.contact.dist[found].argsort(kind="stable")[:_MOST_ON_A_SEAT]
        found, sides = found[deepest], sides[deepest]
        # A contact's normal points from its first geom to its second.
        frames = data.contact.frame[found].reshape(-1, 3, 3) * (2 * sides - 1)[:, None, None]
        ids = self._model.geom_bodyid[data.contact.geom[found, sides]]
        return ids, np.full(len(ids), SEAT), data.contact.pos[found], _SEAT_CONE @ frames
