"""Vectors (..., 3) and rotation matrices (..., 3, 3).

A body's or a sole's frame has X to the right, Y forward and Z up. Heading turns anticlockwise
from +Y, and a positive pitch lifts the toes.

Stacks are made in Fortran order, with the frames innermost, so that each entry is one contiguous
track. Arithmetic on whole tracks is several times faster than on many tiny vectors. Any order is
accepted.
"""

from collections.abc import Callable
from inspect import unwrap

import numpy as np

from ..arrays import Floats, Indices

UP = np.array([0.0, 0.0, 1.0])

# Asking each argument whether it overrides numpy takes a quarter of the time of a short product.
_einsum: Callable[..., Floats] = unwrap(np.einsum)


def stacked(*parts: Floats) -> Floats:
    """Arrays of one shape, side by side along a new last axis."""
    return np.array([part.T for part in parts]).T


def pick(stack: Floats, frames: Indices) -> Floats:
    """`stack[frames]`, with the frames innermost."""
    return stack.T.take(frames, -1).T


def dot(a: Floats, b: Floats) -> Floats:
    return _einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return stacked(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return _einsum("...ij,...j->...i", rotations, vectors, order="F")


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`."""
    return _einsum("...ij,...jk->...ik", left, right, order="F")


def place_points(coordinates: Floats, vectors: Floats) -> Floats:
    """Points (frames, n, 3), each a sum of `vectors` (..., 3, frames) by `coordinates` (n, ...)."""
    points = coordinates @ vectors.reshape(coordinates.shape[1], -1)
    return points.reshape(len(points), 3, -1).transpose(2, 0, 1)


def inverse(rotations: Floats) -> Floats:
    return rotations.swapaxes(-1, -2)


def _about_axis(axis: int, angle: Floats | float) -> Floats:
    i, j = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(angle), np.sin(angle)
    matrix = np.zeros((*cos.shape, 3, 3), order="F")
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


def about(turn: Floats) -> Floats:
    """The rotation round `turn`, by its length in radians."""
    angle, axis = length(turn), unit(turn)
    cosine = np.cos(angle)
    return _rodrigues(axis, cosine, np.sin(angle)[..., None] * axis, 1 - cosine)


def turn_of(rotations: Floats) -> Floats:
    """What `about` makes them from: the axis, as long as the angle. That must be under 180."""
    skew = rotations - inverse(rotations)
    axis = stacked(skew[..., 2, 1], skew[..., 0, 2], skew[..., 1, 0]) / 2
    angle = np.arctan2(length(axis), (_einsum("...ii", rotations) - 1) / 2)
    return axis / np.maximum(np.sinc(angle / np.pi), 1e-9)[..., None]


def between(a: Floats, b: Floats) -> Floats:
    """The least rotation that takes unit vector `a` to `b`. They must not be opposite."""
    axis, cosine = cross(a, b), dot(a, b)
    return _rodrigues(axis, cosine, axis, 1 / np.maximum(1 + cosine, 1e-9))


def turn_between(start: Floats, end: Floats) -> Floats:
    """The world axis from one rotation to another, as long as the sine of the angle."""
    turn = end @ inverse(start)
    return (turn[..., [2, 0, 1], [1, 2, 0]] - turn[..., [1, 2, 0], [2, 0, 1]]) / 2


def _rodrigues(axis: Floats, cosine: Floats, skew: Floats, outer: Floats) -> Floats:
    matrix = _einsum("...i,...j->...ij", axis * outer[..., None], axis, order="F")
    for k, i, j in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        matrix[..., k, k] += cosine
        matrix[..., j, i] += skew[..., k]
        matrix[..., i, j] -= skew[..., k]
    return matrix


def basis(x: Floats, y: Floats) -> Floats:
    """The frame whose Y axis lies along `y`, with its X axis as near to `x` as can be."""
    y = unit(y)
    x = unit(x - dot(x, y)[..., None] * y)
    return stacked(*np.broadcast_arrays(x, y), cross(x, y))


def orthonormal(matrices: Floats) -> Floats:
    """Rotations near to blends of rotations. Each bone keeps its blended direction, Y."""
    x, y, z = (matrices[..., axis] for axis in range(3))
    # X and Z have an equal say, so that a bone's roll makes no difference.
    return basis(x + cross(unit(y), z), y)


def angle_of(sine: Floats, cosine: Floats) -> Floats:
    """`arctan2`, the same to the bit on every run, as a simulation needs.

    On strided arrays numpy picks its routine by where they happen to lie in memory.
    """
    return np.arctan2(np.array(sine), np.array(cosine))


def heading_of(forward: Floats) -> Floats:
    return angle_of(-forward[..., 0], forward[..., 1])


def forward_of(heading: Floats | float) -> Floats:
    return stacked(-np.sin(heading), np.cos(heading), np.zeros(np.shape(heading)))


def right_of(heading: Floats | float) -> Floats:
    return forward_of(heading - np.pi / 2)


def wrapped(angle: Floats | float) -> Floats:
    """The same angle, within half a turn of zero."""
    return angle - 2 * np.pi * np.rint(angle / (2 * np.pi))


def on_slope(heading: Floats | float, normal: Floats) -> Floats:
    """The frame that lies on a slope, and faces `heading` as seen from above."""
    forward = forward_of(heading)
    forward[..., 2] = -dot(forward, normal) / normal[..., 2]
    return basis(cross(forward, normal), forward)


def oriented(heading: Floats | float, bank: Floats | float, pitch: Floats | float) -> Floats:
    return product(product(about_z(heading), about_y(bank)), about_x(pitch))
