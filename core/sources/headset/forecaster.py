"""Guess the body from the sensors so far, and half a second beyond them.

The network is the estimator's twin. It is shown the sensors coasting to a stop, and told from
which frame on they are made up.
"""

from collections.abc import Mapping

import numpy as np

from ...arrays import Floats
from ...motion.rotations import about, turn_between
from ...terrain.terrain import Terrain
from .build import RATE, Build
from .estimator import estimate
from .keypoints import Keypoints
from .sensors import Sensors

PAST = 48  # Frames of sensors that it reads.
FUTURE = 16  # Frames that it foresees: what the policy looks ahead, from the last sample.
_WALKING_ON = 15.0  # Frames over which the head's speed over the floor dies away.
_SWINGING_ON = 3.0  # Likewise for its rise and its turn, and for the hands beside it.


def coasted(sensors: Sensors, frames: int = FUTURE) -> Sensors:
    """With so many more `frames`."""
    before, ahead = max(len(sensors) - 2, 0), np.arange(1, frames + 1)[:, None]
    spans = np.array([_WALKING_ON, _SWINGING_ON]) * sensors.fps / RATE
    far, near = (span * (1 - np.exp(-ahead / span)) for span in spans)
    move = sensors.head[-1] - sensors.head[before]
    moves, hands = np.hstack([far, far, near]) * move, sensors.hands
    if hands is not None:
        swings = near[:, None] * (hands[-1] - hands[before] - move)
        hands = np.vstack([hands, hands[-1] + moves[:, None] + swings])
    gaze = about(near * turn_between(sensors.gaze[[before]], sensors.gaze[-1:])) @ sensors.gaze[-1]
    head = np.vstack([sensors.head, sensors.head[-1] + moves])
    return Sensors(sensors.fps, head, np.vstack([sensors.gaze, gaze]), hands)


def forecast(
    weights: Mapping[str, Floats], sensors: Sensors, build: Build, terrain: Terrain
) -> Keypoints:
    """For the last `PAST` frames of the `sensors` or fewer, and `FUTURE` more."""
    return estimate(weights, coasted(sensors[-PAST:]), build, terrain, unknown=FUTURE)
