"""Blender's rotation modes, for all frames at once.

A mode is "QUATERNION" (w, x, y, z), "AXIS_ANGLE" (angle, x, y, z) or an Euler order like "XZY".
"""

import numpy as np

from ..arrays import Floats, Mask
from ..motion.rotations import about, angle_of, dot, unit, wrapped

_EVEN_ORDERS = ("XYZ", "YZX", "ZXY")
_TURN = 2 * np.pi
_JUMP = np.pi / 2  # No joint turns this far in a frame; only its numbers do.
_NO_TURN = 1e-9


def to_matrices(values: Floats, mode: str) -> Floats:
    """(frames, 3, 3) from a rotation channel's values, (frames, 3 or 4)."""
    if mode == "QUATERNION":
        return _from_quaternions(values)
    if mode == "AXIS_ANGLE":
        return about(values[:, :1] * unit(values[:, 1:]))
    axes, sign = _euler_axes(mode)
    angles = sign * values.T[axes]
    (ca, cb, cc), (sa, sb, sc) = np.cos(angles), np.sin(angles)
    matrices = np.array(
        [
            [cb * cc, sa * sb * cc - ca * sc, ca * sb * cc + sa * sc],
            [cb * sc, sa * sb * sc + ca * cc, ca * sb * sc - sa * cc],
            [-sb, sa * cb, ca * cb],
        ]
    )
    back = np.argsort(axes)
    return matrices[back[:, None], back].transpose(2, 0, 1)


def from_matrices(matrices: Floats, mode: str, near: Floats) -> Floats:
    """A channel's values, with no jump from frame to frame, that start close to `near`."""
    if mode == "QUATERNION":
        return _agree(_to_quaternions(matrices), near)[0]
    if mode == "AXIS_ANGLE":
        quaternions = _to_quaternions(matrices)
        sine = np.linalg.norm(quaternions[:, 1:], axis=1)
        axes = np.where(sine[:, None] > _NO_TURN, unit(quaternions[:, 1:]), unit(near[1:]))
        axes, reversed_ = _agree(axes, near[1:])
        angles = 2 * angle_of(sine, quaternions[:, 0]) * np.where(reversed_, -1, 1)
        return np.hstack([_unwind(angles[:, None], near[:1]), axes])
    return _to_eulers(matrices, mode, near)


def jumps(values: Floats, mode: str) -> Mask:
    """The steps from one row to the next at which the numbers flip or wrap."""
    if mode == "QUATERNION":
        return dot(values[1:], values[:-1]) < 0
    return np.abs(np.diff(values, axis=0)).max(1) > _JUMP


def mended(values: Floats, mode: str) -> Floats:
    """The same rotations with no jumps."""
    return from_matrices(to_matrices(values, mode), mode, values[0])


def _from_quaternions(quaternions: Floats) -> Floats:
    w, x, y, z = np.sqrt(2) * unit(quaternions).T
    return np.array(
        [
            [1 - y * y - z * z, x * y - w * z, x * z + w * y],
            [x * y + w * z, 1 - x * x - z * z, y * z - w * x],
            [x * z - w * y, y * z + w * x, 1 - x * x - y * y],
        ]
    ).transpose(2, 0, 1)


def _to_quaternions(matrices: Floats) -> Floats:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrices.transpose(1, 2, 0)
    # Every row is a multiple of the quaternion, and the longest has the most digits.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    return unit(rows[rows.diagonal().argmax(1), :, np.arange(len(matrices))])


def _to_eulers(matrices: Floats, order: str, near: Floats) -> Floats:
    axes, sign = _euler_axes(order)
    m = matrices.transpose(1, 2, 0)[np.ix_(axes, axes)]
    first = angle_of(m[2, 1], m[2, 2])
    middle = angle_of(-m[2, 0], np.hypot(m[0, 0], m[1, 0]))
    # The last angle is whatever the first leaves over, which stays exact in gimbal lock.
    sine, cosine = np.sin(first), np.cos(first)
    last = angle_of(sine * m[0, 2] - cosine * m[0, 1], cosine * m[1, 1] - sine * m[1, 2])
    back = np.argsort(axes)
    one = sign * np.array([first, middle, last])[back].T
    other = sign * np.array([first + np.pi, np.pi - middle, last + np.pi])[back].T
    before = np.vstack([near, one[:-1]])
    swapped = np.cumsum(_gap(other, before) < _gap(one, before)) % 2 == 1
    return _unwind(np.where(swapped[:, None], other, one), near)


def _euler_axes(order: str) -> tuple[list[int], int]:
    return ["XYZ".index(axis) for axis in order], 1 if order in _EVEN_ORDERS else -1


def _gap(angles: Floats, others: Floats) -> Floats:
    return np.abs(wrapped(angles - others)).sum(1)


def _unwind(angles: Floats, near: Floats) -> Floats:
    steps = np.diff(angles, axis=0, prepend=near[None])
    return angles - _TURN * np.cumsum(np.rint(steps / _TURN), 0)


def _agree(vectors: Floats, near: Floats) -> tuple[Floats, Mask]:
    """Vectors reversed where needed so that each points the way of the last, and which were."""
    opposed = dot(vectors, np.vstack([near, vectors[:-1]])) < 0
    reversed_ = np.cumsum(opposed) % 2 == 1
    return np.where(reversed_[:, None], -vectors, vectors), reversed_
