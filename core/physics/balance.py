"""Shift a plan's waist until its feet could carry it: the centre of pressure stays under them."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from ..arrays import Floats, Mask
from ..motion.rotations import dot, inverse, rotate
from ..motion.signals import smooth
from .supports import SEAT, Supports

GRAVITY = 9.81
_BLUR = 0.025  # s. Capture noise, differentiated twice, is no force that the feet must bear.
_SHRINK = 0.5  # The centre of pressure keeps to this share of each patch, about its middle.
_ROUNDS = 60
_PULL = 30.0
_STIFF, _SUPPLE = 0.12, 0.07  # s: the scales of the shift's acceleration and jerk.
_PINNED = 100.0  # s: the scale of its speed on a seat.
_BEARINGS = np.linspace(0, 2 * np.pi, 12, endpoint=False)


@dataclass(frozen=True)
class Inertia:
    """Each link's mass, and its centre (links, 3) and tensor (links, 3, 3) in its own frame."""

    masses: Floats
    centres: Floats
    tensors: Floats

    def link_centres(self, origins: Floats, frames: Floats) -> Floats:
        return origins + rotate(frames, self.centres)

    def centre(self, origins: Floats, frames: Floats) -> Floats:
        """The centre of mass, (frames, 3)."""
        return self.masses @ self.link_centres(origins, frames) / self.masses.sum()

    def momentum(self, origins: Floats, frames: Floats, fps: float) -> Floats:
        """Angular momentum about the centre of mass, for each kg, (frames, 3)."""
        arms = self.link_centres(origins, frames) - self.centre(origins, frames)[:, None]
        orbit = self.masses @ np.cross(arms, rate(arms, fps))
        spin = rotate(frames @ self.tensors @ inverse(frames), turning(frames, fps)).sum(1)
        return (orbit + spin) / self.masses.sum()


def rate(track: Floats, fps: float) -> Floats:
    return np.gradient(track, 1 / fps, axis=0, edge_order=2)


def turning(frames: Floats, fps: float) -> Floats:
    """Angular velocity in the world's axes."""
    spin = rate(frames, fps) @ inverse(frames)
    return (spin - inverse(spin))[..., [2, 0, 1], [1, 2, 0]] / 2


def balancing_shift(
    inertia: Inertia,
    origins: Floats,
    frames: Floats,
    supports: Supports,
    so_far: Floats,
    fps: float,
) -> Floats:
    """The least smooth shift of the centre of mass (frames, 2), of which `so_far` is made."""
    count, blur = len(origins), _BLUR * fps
    corners, floor = _patches(supports, supports.in_world(origins, frames))
    centre = inertia.centre(origins, frames)
    push = smooth(rate(rate(centre, fps), fps), blur)
    twist = smooth(rate(inertia.momentum(origins, frames, fps), fps), blur)
    weight = np.maximum(GRAVITY + push[:, 2:], 0.2 * GRAVITY)
    lever = (centre[:, 2:] - floor[:, None]) / weight
    pressure = centre[:, :2] - lever * push[:, :2] + twist[:, 1::-1] * [-1, 1] / weight

    speed, bend, jerk = (_differences(count, order) * fps**order for order in (1, 2, 3))
    response = eye_array(count, format="csr")[1:-1] - diags_array(lever[1:-1, 0]) @ bend
    unshifted, corners = pressure[1:-1] - response @ so_far, corners[1:-1]
    seated = diags_array(_PINNED * supports.load[1:, SEAT]) @ speed
    terms = (eye_array(count), _STIFF**2 * bend, _SUPPLE**3 * jerk, seated, _PULL**0.5 * response)
    stacked = vstack(terms)
    normal = stacked.T @ stacked
    bands = cholesky_banded([np.pad(normal.diagonal(k), (k, 0)) for k in (3, 2, 1, 0)])

    # The alternating direction method: fit a target, then move the target into the support.
    outline, resting = _outline(corners), supports.load[1:-1, SEAT, None] > 0.5
    shift, excess = so_far, np.zeros_like(unshifted)
    for _ in range(_ROUNDS):
        wanted = unshifted + response @ shift + excess
        allowed = _nearest(outline, wanted)
        allowed += resting * (wanted - allowed)
        excess = wanted - allowed
        shift = cho_solve_banded(
            (bands, False), _PULL * response.T @ (allowed - excess - unshifted)
        )
    return shift


def _differences(count: int, order: int) -> csr_array:
    matrix = eye_array(count, format="csr")
    for _ in range(order):
        matrix = matrix[1:] - matrix[:-1]
    return matrix


def _patches(supports: Supports, points: Floats) -> tuple[Floats, Floats]:
    """Points (frames, slots, 2) round where the pressure may centre, and its height."""
    own: Mask = supports.active[:, None] & (supports.bearers == np.arange(3)[:, None])
    middles = own @ points / np.maximum(own.sum(2, keepdims=True), 1)
    load = (supports.load + 1e-3) * own.any(2) + 1e-12
    middle = np.einsum("fb,fbx->fx", load / load.sum(1, keepdims=True), middles)
    patches = middles[:, supports.bearers]
    shrunk = patches + _SHRINK * (points - patches)
    # A bearer that is landing or lifting can take only a part of the weight.
    share = (load / load.max(1, keepdims=True))[:, supports.bearers] * supports.active
    return (middle[:, None] + share[..., None] * (shrunk - middle[:, None]))[..., :2], middle[:, 2]


def _outline(points: Floats) -> Floats:
    """The outermost of each frame's points, anticlockwise."""
    outermost = (points @ np.array([np.cos(_BEARINGS), np.sin(_BEARINGS)])).argmax(1)
    return np.take_along_axis(points, outermost[..., None], 1)


def _nearest(outline: Floats, points: Floats) -> Floats:
    edges, offsets = np.roll(outline, -1, 1) - outline, points[:, None] - outline
    along = np.clip(dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-12), 0, 1)
    away = offsets - along[..., None] * edges
    sides = edges[..., 0] * offsets[..., 1] - edges[..., 1] * offsets[..., 0]
    outside = (sides.min(1) < 0) | (sides.max(1) < 1e-9)
    return points - outside[:, None] * away[np.arange(len(points)), dot(away, away).argmin(1)]
