"""How well a body follows its reference. It rewards training, and picks among rollouts."""

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import length
from .fitting import turn_between
from .reference import DEVICES, Reference
from .simulation import State
from .sketch import FEET, HEAD, KNEES, PELVIS

TOUCH = 0.02  # Body weights.
_PLANTED = 0.95  # The reference's support, from a frame or two after a foot lands.
_LOST = 0.4  # m by which the head or the pelvis may stray from the reference.
_SOLE = np.array([[0, y, -0.065] for y in (-0.06, 0.03, 0.12, 0.18)])  # From the ankle.


def device_errors(reference: Reference, rows: Indices, state: State) -> Floats:
    """Metres from the head and each hand to its sensor, (n, 3)."""
    return length(reference.devices[rows] - state.points[:, DEVICES])


def is_lost(reference: Reference, rows: Indices, state: State, slack: float = 1.0) -> Mask:
    astray = length(reference.points[rows, : HEAD + 1] - state.points[:, : HEAD + 1])
    return ~(astray.max(1) < slack * _LOST)


def skating(reference: Reference, rows: Indices, state: State) -> Floats:
    """The speed of the stillest point of each sole that is or should be down, over both feet."""
    down = (length(state.forces[:, :2]) > 0) | (reference.support[rows, :2] > _PLANTED)
    levers = _SOLE @ state.frames[:, FEET].swapaxes(2, 3)
    moves = state.velocities[:, FEET, None] + np.cross(state.spins[:, FEET, None], levers)
    return (length(moves[..., :2]).min(2) * down).sum(1)


def imitation(reference: Reference, rows: Indices, state: State) -> Floats:
    """From 0 to 1. Each term falls by a factor of e over the error that it is divided by."""
    devices = device_errors(reference, rows, state)
    places = length(reference.points[rows] - state.points)
    turns = length(turn_between(state.frames, reference.frames[rows]))
    velocities = length(reference.velocities[rows] - state.velocities)
    skated = skating(reference, rows, state)
    terms = [
        (0.24, devices[:, 0] / 0.06),
        (0.06, devices[:, 1:].mean(1) / 0.06),
        (0.12, places[:, FEET].mean(1) / 0.09),
        (0.06, (places[:, PELVIS] + places[:, KNEES].mean(1)) / 0.2),
        (0.1, turns.mean(1) / 0.2),
        (0.08, np.abs(reference.angles[rows] - state.angles).mean(1) / 0.12),
        (0.04, np.abs(reference.speeds[rows] - state.speeds).mean(1) / 1.0),
        (0.1, velocities.mean(1) / 0.35),
        (0.1, skated / 0.1),
        (0.1, skated / 0.4),
    ]
    return np.sum([weight * np.exp(-error) for weight, error in terms], 0)
