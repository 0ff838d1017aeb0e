"""Vectors (..., 3) and rotation matrices (..., 3, 3).

A body's or a sole's frame has X to the right, Y forward and Z up. Heading turns anticlockwise
from +Y, and a positive pitch lifts the toes.
"""

import numpy as np

from ..arrays import Floats

UP = np.array([0.0, 0.0, 1.0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def inverse(rotations: Floats) -> Floats:
    return np.ascontiguousarray(rotations.swapaxes(-1, -2))


def _about_axis(axis: int, angle: Floats | float) -> Floats:
    i, j = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(angle), np.sin(angle)
    matrix = np.zeros((*np.shape(angle), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., i, i] = matrix[..., j, j] = cos
    matrix[..., j, i], matrix[..., i, j] = sin, -sin
    return matrix


def about_x(angle: Floats | float) -> Floats:
    return _about_axis(0, angle)


def about_y(angle: Floats | float) -> Floats:
    return _about_axis(1, angle)


def about_z(angle: Floats | float) -> Floats:
    return _about_axis(2, angle)


def _cross_matrix(vectors: Floats) -> Floats:
    matrix = np.zeros((*vectors.shape, 3))
    for axis in range(3):
        i, j = (axis + 1) % 3, (axis + 2) % 3
        matrix[..., j, i], matrix[..., i, j] = vectors[..., axis], -vectors[..., axis]
    return matrix


def about(turn: Floats) -> Floats:
    """The rotation round `turn`, by its length in radians."""
    angle = length(turn)[..., None, None]
    cross = _cross_matrix(unit(turn))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def between(a: Floats, b: Floats) -> Floats:
    """The least rotation that takes unit vector `a` to `b`. They must not be opposite."""
    cross = _cross_matrix(np.cross(a, b))
    return np.eye(3) + cross + cross @ cross / np.maximum(1 + dot(a, b), 1e-9)[..., None, None]


def basis(x: Floats, y: Floats) -> Floats:
    """The frame whose Y axis lies along `y`, with its X axis as near to `x` as can be."""
    y = unit(y)
    x = unit(x - dot(x, y)[..., None] * y)
    return np.stack([x, y, np.cross(x, y)], -1)


def orthonormal(matrices: Floats) -> Floats:
    """Rotations near to blends of rotations. Each bone keeps its blended direction, Y."""
    x, y, z = np.moveaxis(matrices, -1, 0)
    # X and Z have an equal say, so that a bone's roll makes no difference.
    return basis(x + np.cross(unit(y), z), y)


def angle_of(sine: Floats, cosine: Floats) -> Floats:
    """`arctan2`, the same to the bit on every run, as a simulation needs.

    On strided arrays numpy picks its routine by where they happen to lie in memory.
    """
    return np.arctan2(np.array(sine), np.array(cosine))


def heading_of(forward: Floats) -> Floats:
    return angle_of(-forward[..., 0], forward[..., 1])


def forward_of(heading: Floats | float) -> Floats:
    return np.stack([-np.sin(heading), np.cos(heading), np.zeros_like(heading)], -1)


def right_of(heading: Floats | float) -> Floats:
    return forward_of(heading - np.pi / 2)


def wrapped(angle: Floats) -> Floats:
    """The same angle, within half a turn of zero."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def on_slope(heading: Floats | float, normal: Floats) -> Floats:
    """The frame that lies on a slope, and faces `heading` as seen from above."""
    forward = forward_of(heading)
    forward[..., 2] = -dot(forward, normal) / normal[..., 2]
    return basis(np.cross(forward, normal), forward)
