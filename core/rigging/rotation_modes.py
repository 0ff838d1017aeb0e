"""Blender's rotation modes, for all frames at once.

A mode is "QUATERNION" (w, x, y, z), "AXIS_ANGLE" (angle, x, y, z) or an Euler order like "XZY".
"""

from functools import cache

import numpy as np

from ..arrays import Floats, Mask
from ..motion.rotations import about, angle_of, dot, unit, wrapped

_EVEN_ORDERS = ("XYZ", "YZX", "ZXY")
_JUMP = np.pi / 2  # No joint turns this far in a frame; only its numbers do.
_CALM = 0.5  # No step under this in any of its numbers is a wrap, or flips a quaternion.
_FAR_FROM_HALF_A_TURN = 0.1  # Four times the square of a quaternion's W.
_NO_TURN = 1e-9  # A sine so small has no axis.


def to_matrices(values: Floats, mode: str) -> Floats:
    """(frames, 3, 3) from a rotation channel's values, (frames, 3 or 4)."""
    if mode == "QUATERNION":
        return _from_quaternions(values)
    if mode == "AXIS_ANGLE":
        return about(values[:, :1] * unit(values[:, 1:]))
    (i, j, k), sign = _euler_axes(mode)
    # Keys are single precision, in which sines are many times quicker.
    angles = values.T[[i, j, k]].astype(np.float32) * sign
    (ca, cb, cc), (sa, sb, sc) = np.cos(angles), np.sin(angles)
    m, sasb, casb = np.empty((len(values), 3, 3), order="F"), sa * sb, ca * sb
    m[:, i, i], m[:, i, j], m[:, i, k] = cb * cc, sasb * cc - ca * sc, casb * cc + sa * sc
    m[:, j, i], m[:, j, j], m[:, j, k] = cb * sc, sasb * sc + ca * cc, casb * sc - sa * cc
    m[:, k, i], m[:, k, j], m[:, k, k] = -sb, sa * cb, ca * cb
    return m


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
    return np.abs(values[1:] - values[:-1]).max(1) > _JUMP


def calm(tracks: Floats) -> list[bool]:
    """For each of many single numbers' tracks, whether it surely has no part in any `jumps`."""
    return (np.abs(tracks[:, 1:] - tracks[:, :-1]).max(1, initial=0) < _CALM).tolist()


def mended(values: Floats, mode: str) -> Floats:
    """The same rotations with no jumps."""
    return from_matrices(to_matrices(values, mode), mode, values[0])


def _from_quaternions(quaternions: Floats) -> Floats:
    w, x, y, z = np.sqrt(2) * unit(quaternions).T
    xx, yy, zz, xy, xz, yz, wx, wy, wz = (
        x * x,
        y * y,
        z * z,
        x * y,
        x * z,
        y * z,
        w * x,
        w * y,
        w * z,
    )
    columns = [
        [1 - yy - zz, xy + wz, xz - wy],
        [xy - wz, 1 - xx - zz, yz + wx],
        [xz + wy, yz - wx, 1 - xx - yy],
    ]
    return np.array(columns).T


def _to_quaternions(matrices: Floats) -> Floats:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrices.transpose(1, 2, 0)
    if (trace := 1 + xx + yy + zz).min(initial=1) > _FAR_FROM_HALF_A_TURN:
        return unit(np.array([trace, zy - yz, xz - zx, yx - xy]).T)
    # Every row is a multiple of the quaternion, and the longest has the most digits.
    rows = np.array(
        [
            [trace, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    return unit(rows[rows.diagonal().argmax(1), :, np.arange(len(matrices))])


def _to_eulers(matrices: Floats, order: str, near: Floats) -> Floats:
    (i, j, k), sign = _euler_axes(order)
    m, track = matrices.transpose(1, 2, 0), np.empty((3, 1 + len(matrices)))
    # The last angle is whatever the first leaves over, which stays exact in gimbal lock.
    sine, cosine = m[k, j], m[k, k] + _NO_TURN
    sines = np.array([sine, -m[k, i], sine * m[i, k] - cosine * m[i, j]])
    cosines = cosine, np.sqrt(sine * sine + cosine * cosine), cosine * m[j, j] - sine * m[j, k]
    track[:, 0], track[[i, j, k], 1:] = near, sign * np.arctan2(sines, np.array(cosines))
    if np.abs(track[:, 1:] - track[:, :-1]).max() < 1:
        return track[:, 1:].T
    # Each rotation has a second set of angles, which may be the nearer to the frame before.
    one, before = track[:, 1:].T, track[:, :-1].T
    other = np.pi + np.where(np.arange(3) == j, -one, one)
    swapped = np.cumsum(_gap(other, before) < _gap(one, before)) % 2 == 1
    return _unwind(np.where(swapped[:, None], other, one), near)


@cache
def _euler_axes(order: str) -> tuple[list[int], int]:
    return ["XYZ".index(axis) for axis in order], 1 if order in _EVEN_ORDERS else -1


def _gap(angles: Floats, others: Floats) -> Floats:
    return np.abs(wrapped(angles - others)).sum(1)


def _unwind(angles: Floats, near: Floats) -> Floats:
    return np.unwrap(np.vstack([near, angles]), axis=0)[1:]


def _agree(vectors: Floats, near: Floats) -> tuple[Floats, Mask]:
    """Vectors reversed where needed so that each points the way of the last, and which were."""
    opposed = dot(vectors, np.vstack([near, vectors[:-1]])) < 0
    reversed_ = np.cumsum(opposed) % 2 == 1
    return np.where(reversed_[:, None], -vectors, vectors), reversed_
