"""Stacks of 4x4 matrices, which may scale and mirror as a rig's do.

Stacks made here are stored with the frames innermost, so that each entry is one contiguous track.
Arithmetic on whole tracks is several times faster than on many tiny matrices.
"""

import numpy as np

from ..arrays import Floats
from ..motion.clip import Clip
from ..motion.rotations import rotate

_TINY = 1e-30


def rotation_of(matrices: Floats) -> Floats:
    """Without scale, shear or mirroring. A bone keeps its direction, Y, exactly."""
    columns = matrices.T
    y = _unit(columns[1, :3])
    x = _unit(_cross(y, columns[2, :3]))
    return np.array([x, y, _cross(x, y)]).T


def compose(linear: Floats, position: Floats) -> Floats:
    stack = np.broadcast_shapes(linear.shape[:-2], position.shape[:-1])
    matrices = np.empty((*stack, 4, 4), order="F")
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, :] = (
        linear,
        position,
        (0, 0, 0, 1),
    )
    return matrices


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, keeping the frames innermost."""
    left, right = np.asfortranarray(left), np.asfortranarray(right)
    return np.einsum("...ij,...jk->...ik", left, right, order="F")


def rigid(matrices: Floats) -> Floats:
    return compose(rotation_of(matrices), matrices[..., :3, 3])


def invert(matrices: Floats) -> Floats:
    x, y, z = matrices.T[:3, :3]
    rows = np.array([_cross(y, z), _cross(z, x), _cross(x, y)])
    linear = (rows / (rows[0] * x).sum(0)).T.swapaxes(-1, -2)
    return compose(linear, -rotate(linear, matrices[..., :3, 3]))


def move(matrices: Floats, points: Floats) -> Floats:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]


def clip_of(matrices: Floats, fps: float) -> Clip:
    """`matrices` is (frames, joints, 4, 4)."""
    return Clip(fps, matrices[..., :3, 3].copy(order="C"), rotation_of(matrices).copy(order="C"))


def _cross(a: Floats, b: Floats) -> Floats:
    """Of vectors whose components come first."""
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])


def _unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt((vectors * vectors).sum(0) + _TINY)
