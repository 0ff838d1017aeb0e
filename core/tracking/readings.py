"""Other ways to read the same sensors, for the spots where the first cannot be followed.

0 is the estimator's own. 1 tells the legs from the headset alone. 2 and 3 follow a calmer head.
4 and 5 take the wearer to be looking over a shoulder.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..motion.rotations import orthonormal
from ..motion.signals import smooth
from ..terrain.terrain import Terrain
from .estimator import estimate
from .sensors import Sensors
from .sketch import POINTS, RATE, SHOULDERS, Build, Sketch

# For readings 2 and 3: seconds of blur, and the lowest that the head goes, in standing heights.
_CALM = {2: (0.07, 0.55), 3: (0.3, 0.75)}
_TURNED = {4: 0.7, 5: -0.7}  # rad from the gaze to the way that the body faces.
_ARMS = slice(SHOULDERS.start, POINTS)


def read(
    reading: int, estimator: Mapping[str, Floats], sensors: Sensors, build: Build, terrain: Terrain
) -> Sketch:
    if reading in _TURNED:
        return estimate(estimator, sensors, build, terrain, _TURNED[reading])
    if reading in _CALM:
        sensors = _calmed(sensors, build, terrain, *_CALM[reading])
    if reading != 1 or sensors.hands is None:
        return estimate(estimator, sensors, build, terrain)
    sketch = estimate(estimator, replace(sensors, hands=None), build, terrain)
    # The arms still come from the full reading: they have to reach the controllers.
    sketch.points[:, _ARMS] = estimate(estimator, sensors, build, terrain).points[:, _ARMS]
    return sketch


def _calmed(
    sensors: Sensors, build: Build, terrain: Terrain, seconds: float, lowest: float
) -> Sensors:
    head, blur = sensors.head.copy(), seconds * RATE
    # A seat is too near under the head to count as the floor.
    floor = terrain.height(head, head[:, 2] - (lowest - 0.1) * build.stature * build.size)
    floor = np.where(np.isfinite(floor), floor, terrain.height(head, head[:, 2]))
    head[:, 2] = np.maximum(head[:, 2], floor + lowest * build.stature * build.size)
    head = smooth(head, blur)
    hands = None
    if sensors.hands is not None:
        hands = head[:, None] + smooth(sensors.hands - sensors.head[:, None], blur / 2)
    return Sensors(sensors.fps, head, orthonormal(smooth(sensors.gaze, 2 * blur)), hands)
