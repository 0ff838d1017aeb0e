"""Shift a plan's waist until its feet could carry it: the centre of pressure stays under them."""

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from ...arrays import Floats, Mask
from ...kinematics.balance import ground_force, pressure_centre
from ...motion.rotations import dot, forward_of
from .supports import SEAT, Patches

BLUR = 0.02  # s. Noise in a capture is no force that the feet must bear, or the joints follow.
_SHRINK = 0.5  # The centre of pressure keeps to this share of each patch, about its middle.
_SLOWEST = 0.12  # s: the scale of the shift's acceleration.
_SMOOTHEST = 0.07  # s: the scale of its jerk.
_SEATED = 100.0  # s: the scale of its speed on a seat, where it must not slide.
_PENALTY = 30.0  # Of the alternating direction method, which then settles in twice as many rounds.


def balancing_shift(
    centre: Floats, torque: Floats, points: Floats, patches: Patches, so_far: Floats, fps: float
) -> Floats:
    """The least smooth shift (frames, 2) of a `centre` of mass, of which `so_far` is made.

    `torque` is about it, for each kg, and `points` are those of the `patches`, in the world.
    """
    count, force = len(centre), ground_force(centre, fps, BLUR)
    corners, floor = _allowed(patches, points)
    pressure = pressure_centre(centre, force, floor, torque)[:, :2]

    speed, bend, jerk = (_differences(count, order) * fps**order for order in (1, 2, 3))
    lever = (centre[:, 2] - floor) / force[:, 2]
    response = eye_array(count, format="csr")[1:-1] - diags_array(lever[1:-1]) @ bend
    unshifted = pressure[1:-1] - response @ so_far
    seated = diags_array(_SEATED * patches.load[1:, SEAT]) @ speed
    smoothness = _SLOWEST**2 * bend, _SMOOTHEST**3 * jerk
    stacked = vstack([eye_array(count), *smoothness, seated, _PENALTY**0.5 * response])
    normal = stacked.T @ stacked
    bands = cholesky_banded([np.pad(normal.diagonal(k), (k, 0)) for k in (3, 2, 1, 0)])

    # Fit a target, then move the target into the support.
    outline, resting = _outline(corners[1:-1]), patches.load[1:-1, SEAT, None] > 0.5
    shift, excess = so_far, np.zeros_like(unshifted)
    for _ in range(round(2 * _PENALTY)):
        wanted = unshifted + response @ shift + excess
        allowed = np.where(resting, wanted, _nearest(outline, wanted))
        excess = wanted - allowed
        pull = _PENALTY * response.T @ (allowed - excess - unshifted)
        shift = cho_solve_banded((bands, False), pull)
    return shift


def _differences(count: int, order: int) -> csr_array:
    matrix = eye_array(count, format="csr")
    for _ in range(order):
        matrix = matrix[1:] - matrix[:-1]
    return matrix


def _allowed(patches: Patches, points: Floats) -> tuple[Floats, Floats]:
    """Points (frames, slots, 2) round where the pressure may centre, and its height."""
    own: Mask = patches.active[:, None] & (patches.supports == np.arange(3)[:, None])
    middles = own @ points / np.maximum(own.sum(2, keepdims=True), 1)
    load = (patches.load + 1e-3) * own.any(2) + 1e-12
    middle = np.einsum("fb,fbx->fx", load / load.sum(1, keepdims=True), middles)
    shrunk = _SHRINK * points + (1 - _SHRINK) * middles[:, patches.supports]
    # A support that is landing or lifting can take only a part of the weight.
    share = (load / load.max(1, keepdims=True))[:, patches.supports] * patches.active
    return (middle[:, None] + share[..., None] * (shrunk - middle[:, None]))[..., :2], middle[:, 2]


def _outline(points: Floats) -> Floats:
    """The outermost of each frame's points, anticlockwise."""
    outermost = (points @ forward_of(np.arange(12) * np.pi / 6)[:, :2].T).argmax(1)
    return np.take_along_axis(points, outermost[..., None], 1)


def _nearest(outline: Floats, points: Floats) -> Floats:
    edges, offsets = np.roll(outline, -1, 1) - outline, points[:, None] - outline
    along = np.clip(dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-12), 0, 1)
    away = offsets - along[..., None] * edges
    sides = edges[..., 0] * offsets[..., 1] - edges[..., 1] * offsets[..., 0]
    outside = (sides.min(1) < 0) | (sides.max(1) < 1e-9)
    return points - outside[:, None] * away[np.arange(len(points)), dot(away, away).argmin(1)]
