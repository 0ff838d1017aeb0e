"""Where the ground must push for a motion to be possible, by the inverted pendulum."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import convolve1d, maximum_filter1d

from ..arrays import Floats
from ..motion.rotations import UP, about_z, dot, heading_of, length, rotate
from ..motion.signals import smooth
from .sketch import FEET, KNEES, PELVIS, RATE, SEATED, Sketch

GRAVITY = 9.81
_BLUR = 1.5  # Frames
_MASSES = np.array([0.38, 0.1, 0.03, 0.03, 0.085, 0.085, 0.1, 0.1, 0.028, 0.028, 0.017, 0.017])
_TOPPLING = 0.3  # s in which a standing body's lean grows by a factor of e.
_WITHIN_A_SOLE = np.array([0.015, 0.06, 0.0])  # m across and along, from its middle.
_FURTHEST_SWAY = 0.09  # m


def mass_centre(sketch: Sketch) -> Floats:
    return _MASSES @ sketch.points


def pressure_centre(centre: Floats, level: Floats, size: float = 1.0) -> tuple[Floats, Floats]:
    """For a `centre` of mass over ground at `level`: the point pushed at, and the push a kg."""
    moves = np.gradient(smooth(centre, _BLUR), axis=0)
    push = np.gradient(moves, axis=0) * RATE**2 / size + GRAVITY * UP
    push[:, 2] = push[:, 2].clip(0.3 * GRAVITY)
    return centre - push * ((centre[:, 2] - level) / push[:, 2])[:, None], push


def weight_shares(pressure: Floats, feet: Floats, planted: Floats) -> Floats:
    """How the feet (frames, 2, 3) share the weight, as a lever would. Zero for both in flight."""
    across = (feet[:, 1] - feet[:, 0])[:, :2]
    right = dot(pressure[:, :2] - feet[:, 0, :2], across) / np.maximum(dot(across, across), 1e-9)
    shares = np.column_stack([1 - right, right]).clip(0.02, 0.98) * planted
    return shares / np.maximum(shares.sum(1, keepdims=True), 1e-9)


def swayed(sketch: Sketch) -> Sketch:
    """With the hips moved under the fixed head, until the planted feet can push where they must."""
    size, feet, planted = sketch.build.size, sketch.points[:, FEET], sketch.support[:, :2]
    pressure = pressure_centre(mass_centre(sketch), feet[..., 2].min(1), size)[0]
    shares = weight_shares(pressure, feet, planted)
    axes = about_z(heading_of(sketch.frames[:, FEET, :, 0]) + np.pi / 2)
    offsets = rotate(axes.swapaxes(2, 3), (pressure - (shares[..., None] * feet).sum(1))[:, None])
    outside = rotate(axes, offsets - offsets.clip(-_WITHIN_A_SOLE * size, _WITHIN_A_SOLE * size))
    standing = 1 - maximum_filter1d(sketch.support[:, SEATED], round(RATE))
    excess = (shares[..., None] * outside).sum(1) * [1, 1, 0] * standing[:, None]
    # The pendulum's own response to a shift in pressure, which reaches both ways in time.
    response = np.exp(-np.abs(np.arange(-RATE, RATE + 1)) / (_TOPPLING * RATE))
    sway = -convolve1d(excess, response / response.sum(), axis=0, mode="nearest")
    sway /= _MASSES[PELVIS] + _MASSES[KNEES].sum()
    sway /= np.maximum(length(sway) / (_FURTHEST_SWAY * size), 1)[:, None]
    points = sketch.points.copy()
    points[:, PELVIS] += sway
    points[:, KNEES] += sway[:, None] / 2
    return replace(sketch, points=points)
