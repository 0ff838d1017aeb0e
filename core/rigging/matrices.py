"""Stacks of 4x4 matrices, which may scale and mirror as a rig's do. The frames are innermost."""

import numpy as np

from ..arrays import Floats
from ..motion.clip import Clip
from ..motion.rotations import cross, dot, inverse, product, rotate, stacked, unit

_EVEN = 1e-5  # Share within which a scale is even: a float's rounding.


def rotation_of(matrices: Floats) -> Floats:
    """Without scale, shear or mirroring. A bone keeps its direction, Y, exactly."""
    y = unit(matrices[..., :3, 1])
    x = unit(cross(y, matrices[..., :3, 2]))
    return stacked(x, y, cross(x, y))


def compose(linear: Floats, position: Floats) -> Floats:
    matrices = np.zeros((*np.broadcast(linear[..., 0], position).shape[:-1], 4, 4), order="F")
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, position, 1
    return matrices


def rigid(matrices: Floats) -> Floats:
    return compose(rotation_of(matrices), matrices[..., :3, 3])


def invert_linear(matrices: Floats) -> Floats:
    """The inverse (..., 3, 3) of all but the translation."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    rows = stacked(cross(y, z), cross(z, x), cross(x, y))
    return inverse(rows) / dot(rows[..., 0], x)[..., None, None]


def even_scale(matrices: Floats) -> float | None:
    """The one size of all `matrices` (frames, 4, 4), unless they stretch, shear or mirror."""
    linear = matrices[:, :3, :3]
    size = float(np.sqrt(np.square(linear[0]).sum() / 3))
    squares = product(inverse(linear), linear) - size**2 * np.eye(3)
    x, y, z = linear[0]
    is_even = np.abs(squares).max() <= _EVEN * size**2 and dot(cross(x, y), z) > 0
    return size if is_even else None


def rotation_within(space: Floats, rotations: Floats) -> Floats:
    """The rotations that `space` (frames or 1, 4, 4) would turn into these."""
    return rotation_of(product(invert_linear(space), rotations))


def invert(matrices: Floats) -> Floats:
    linear = invert_linear(matrices)
    return compose(linear, -rotate(linear, matrices[..., :3, 3]))


def move(matrices: Floats, points: Floats) -> Floats:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]


def clip_of(matrices: Floats, fps: float) -> Clip:
    """`matrices` is (frames, joints, 4, 4)."""
    return Clip(fps, matrices[..., :3, 3].copy("F"), np.asfortranarray(rotation_of(matrices)))
