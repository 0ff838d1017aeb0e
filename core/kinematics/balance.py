"""Where the ground must push, for a motion to be possible."""

import numpy as np

from ..arrays import Floats
from ..motion.rotations import UP, dot
from ..motion.signals import blur
from .mass import GRAVITY

_LIGHTEST = 0.25  # Share of its weight. The pressure of a body that is nearly in flight is nowhere.


def ground_force(centre: Floats, fps: float, noise: float) -> Floats:
    """The push in N/kg that moves a `centre` of mass so. `noise` is the seconds to blur it over."""
    moves = np.gradient(blur(centre, noise * fps), axis=0)
    force = np.gradient(moves, axis=0) * fps**2 + GRAVITY * UP
    force[:, 2] = force[:, 2].clip(_LIGHTEST * GRAVITY)
    return force


def pressure_centre(
    centre: Floats, force: Floats, level: Floats, torque: Floats | None = None
) -> Floats:
    """Where that `force` acts on ground at `level`, if it also gives the body a `torque` a kg."""
    point = centre - force * ((centre[:, 2] - level) / force[:, 2])[:, None]
    return point if torque is None else point + np.cross(UP, torque) / force[:, 2:]


def weight_shares(pressure: Floats, feet: Floats, planted: Floats) -> Floats:
    """How the feet (frames, 2, 3) share the weight, as a lever would. Zero for both in flight."""
    across = (feet[:, 1] - feet[:, 0])[:, :2]
    right = dot(pressure[:, :2] - feet[:, 0, :2], across) / np.maximum(dot(across, across), 1e-9)
    shares = np.column_stack([1 - right, right]).clip(0.02, 0.98) * planted
    return shares / np.maximum(shares.sum(1, keepdims=True), 1e-9)
