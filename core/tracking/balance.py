"""Where the ground must push for a motion to be possible, by the inverted pendulum."""

import numpy as np

from ..arrays import Floats
from ..motion.rotations import UP, dot
from ..motion.signals import smooth
from .sketch import RATE

GRAVITY = 9.81
_BLUR = 1.5  # Frames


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
