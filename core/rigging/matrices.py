"""Stacks of 4x4 matrices, which may scale and mirror as a rig's do."""

import numpy as np

from ..arrays import Floats
from ..motion.clip import Clip
from ..motion.rotations import dot, rotate, unit


def rotation_of(matrices: Floats) -> Floats:
    """Without scale, shear or mirroring. A bone keeps its direction, Y, exactly."""
    y = unit(matrices[..., :3, 1])
    x = unit(np.cross(y, matrices[..., :3, 2]))
    return np.stack([x, y, np.cross(x, y)], -1)


def compose(linear: Floats, position: Floats) -> Floats:
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], position.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, position, 1
    return matrices


def rigid(matrices: Floats) -> Floats:
    return compose(rotation_of(matrices), matrices[..., :3, 3])


def invert(matrices: Floats) -> Floats:
    """By cross products: several times faster than `np.linalg.inv` on long stacks."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], -2)
    rows /= dot(rows[..., 0, :], x)[..., None, None]
    return compose(rows, -rotate(rows, matrices[..., :3, 3]))


def move(matrices: Floats, points: Floats) -> Floats:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]


def clip_of(matrices: Floats, fps: float) -> Clip:
    """`matrices` is (frames, joints, 4, 4)."""
    return Clip(fps, matrices[..., :3, 3].copy(), rotation_of(matrices))
