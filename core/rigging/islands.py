"""Tell from a mesh's vertices over time which pieces of it move rigidly, and how."""

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import length, rotate
from .matrices import compose

_RIGID = 0.002  # m by which a vertex may stray from its island's motion.


def rigid_motions(tracks: Floats, islands: Indices) -> tuple[Floats, Mask]:
    """For `tracks` (frames, n, 3): each island's best motion from the first frame, by Kabsch's
    method, (islands, frames, 4, 4); and the vertices whose island does not keep its shape."""
    motions, bends = [], np.zeros(len(islands), bool)
    for island in range(islands.max() + 1):
        own = tracks[:, islands == island]
        middles = own.mean(1)
        spread = own - middles[:, None]
        left, _, right = np.linalg.svd(spread.swapaxes(1, 2) @ spread[0])
        left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
        turns = left @ right
        motions.append(compose(turns, middles - rotate(turns, middles[0])))
        bends[islands == island] = length(spread[0] @ turns.swapaxes(1, 2) - spread).max() > _RIGID
    return np.array(motions), bends


def strays(tracks: Floats) -> Mask:
    """The vertices that do not stay where they are."""
    return length(tracks - tracks[0]).max(0) > _RIGID
