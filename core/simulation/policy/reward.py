"""How well a body follows its reference. It rewards training, and picks among rollouts."""

import numpy as np

from ...arrays import Floats, Mask
from ...motion.rotations import cross, length, turn_between
from ...sources.headset.keypoints import DEVICES, FEET, HEAD, KNEES, PELVIS
from .batch import Sensed
from .reference import Reference

_PLANTED = 0.95  # The reference's support, from a frame or two after a foot lands.
_LOST = 0.4  # m by which the head or the pelvis may stray from the reference.
_SOLE = np.array([[0, y, -0.065] for y in (-0.06, 0.03, 0.12, 0.18)])  # m from the ankle.


def device_errors(reference: Reference, state: Sensed) -> Floats:
    """Metres from the head and each hand to its sensor, (n, 3)."""
    return length(reference.devices - state.points[:, DEVICES])


def is_lost(reference: Reference, state: Sensed, slack: float = 1.0) -> Mask:
    astray = length(reference.points[:, : HEAD + 1] - state.points[:, : HEAD + 1])
    return ~(astray.max(1) < slack * _LOST)


def skating(reference: Reference, state: Sensed) -> Floats:
    """The speed of the stillest point of each sole that is or should be down, over both feet."""
    down = (length(state.forces[:, :2]) > 0) | (reference.support[:, 0, :2] > _PLANTED)
    levers = _SOLE @ state.frames[:, FEET].swapaxes(2, 3)
    moves = state.velocities[:, FEET, None] + cross(state.spins[:, FEET, None], levers)
    return (length(moves[..., :2]).min(2) * down).sum(1)


def imitation(reference: Reference, state: Sensed) -> Floats:
    """From 0 to 1. Each term falls by a factor of e over the error that it is divided by."""
    devices = device_errors(reference, state)
    places = length(reference.points - state.points)
    turns = length(turn_between(state.frames, reference.frames))
    velocities = length(reference.velocities - state.velocities)
    skated = skating(reference, state)
    terms = [
        (0.24, devices[:, 0] / 0.06),
        (0.06, devices[:, 1:].mean(1) / 0.06),
        (0.12, places[:, FEET].mean(1) / 0.09),
        (0.06, (places[:, PELVIS] + places[:, KNEES].mean(1)) / 0.2),
        (0.1, turns.mean(1) / 0.2),
        (0.08, np.abs(reference.angles - state.angles).mean(1) / 0.12),
        (0.04, np.abs(reference.speeds - state.speeds).mean(1) / 1.0),
        (0.1, velocities.mean(1) / 0.35),
        (0.1, skated / 0.1),
        (0.1, skated / 0.4),
    ]
    return np.sum([weight * np.exp(-error) for weight, error in terms], 0)
