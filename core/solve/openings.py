"""How each of a body's gaps opens as each of its freedoms gives, by finite differences."""

import numpy as np

from ..arrays import Floats, Indices
from ..motion.clip import Clip
from ..motion.rotations import dot, inverse, rotate
from .leeway import Leeway
from .passage import Bounds

_NUDGE = 1e-3  # In each freedom's own unit: leg lengths or radians.
_STALE = 0.15  # The same, by which a body may give before it is nudged anew.


class Openings:
    """On some `frames`. Posing every nudge is most of the work, so the poses are kept."""

    def __init__(self, leeway: Leeway, frames: Indices) -> None:
        self._leeway, self._frames, count = leeway, frames, len(leeway.freedoms)
        self._at = np.full((len(frames), count), np.inf)
        self._nudges = _NUDGE * np.eye(count + 1, count)
        self._kept: list[Clip] = []
        self._batch, self._first = np.zeros((2, len(frames)), int)

    def slopes(self, looks: Indices, bounds: Bounds, posed: Clip, amounts: Floats) -> Floats:
        """Metres (bounds, freedoms) for each unit. The rest is on some `looks` of the frames."""
        used = np.unique(bounds.look)
        stale = used[np.abs(amounts[used] - self._at[looks[used]]).max(1) > _STALE]
        if len(stale):
            self._nudge(looks[stale], amounts[stale])
        slopes = self._moves(looks, bounds.look, bounds.joint, bounds, posed)
        own = np.flatnonzero(bounds.other >= 0)
        slopes[own] -= self._moves(
            looks, bounds.look[own], bounds.other[own], bounds.only(own), posed
        )
        return slopes * (np.abs(slopes) > 1e-3 * _NUDGE) / _NUDGE

    def _nudge(self, looks: Indices, amounts: Floats) -> None:
        trials = (amounts[:, None] + self._nudges).reshape(-1, amounts.shape[1])
        self._at[looks], self._batch[looks] = amounts, len(self._kept)
        self._first[looks] = len(self._nudges) * np.arange(len(looks))
        self._kept.append(self._leeway.given(self._frames[looks].repeat(len(self._nudges)), trials))

    def _moves(
        self, looks: Indices, look: Indices, joint: Indices, bounds: Bounds, posed: Clip
    ) -> Floats:
        """How far each nudge takes a joint's nearest point along the normal."""
        at, moves = (look, joint), np.empty((len(look), len(self._nudges)))
        local = rotate(inverse(posed.rotations[at]), bounds.nearest - posed.positions[at])
        batches, firsts = self._batch[looks[look]], self._first[looks[look]]
        for batch in np.unique(batches).tolist():
            own, nudged = batches == batch, self._kept[batch]
            to = firsts[own, None] + np.arange(len(self._nudges)), joint[own, None]
            moved = nudged.positions[to] + rotate(nudged.rotations[to], local[own, None])
            moves[own] = dot(moved, bounds.normal[own, None])
        return moves[:, :-1] - moves[:, -1:]
