"""Trackers on the feet, the waist and the head, as a driver of the live remapper."""

from collections.abc import Sequence

import numpy as np

from ..core.errors import SurefootError
from ..core.live.remapper import LiveRemapper
from ..core.live.samples import Pose, Remapped, Sample
from ..core.live.trackers import Calibration
from ..core.live.walker import Walker
from ..core.motion.clip import Clip
from ..core.motion.rotations import length

_LEVEL = 0.06  # m by which two feet on the floor may differ in height, as their straps do.
_WIDEST = 0.5  # Of the waist's height, between feet that are side by side.


class StairDriver:
    """`trunk` is the character's length from waist to head."""

    roles = ("left_foot", "right_foot", "waist", "head")

    def __init__(self, remapper: LiveRemapper, walker: Walker, trunk: float) -> None:
        self._remapper, self._walker, self._trunk = remapper, walker, trunk

    def calibrate(self, poses: Sequence[Pose]) -> None:
        left, right, waist, _ = (pose.position for pose in poses)
        if abs(left[2] - right[2]) > _LEVEL or length(left - right) > _WIDEST * (waist - left)[2]:
            raise SurefootError("Put both feet on the floor, side by side.")
        self._calibration = Calibration.of(_clip(poses), self._walker, self._trunk)
        self._remapper.restart()

    def update(self, time: float, poses: Sequence[Pose | None]) -> Remapped | None:
        seen = [pose for pose in poses if pose]
        if len(seen) < len(poses):
            return self._remapper.update(Sample(time, None, None, None, None))
        joints = self._calibration.joints(_clip(seen))
        return self._remapper.update(
            Sample(time, *map(Pose, joints.positions[0], joints.rotations[0]))
        )


def _clip(poses: Sequence[Pose]) -> Clip:
    positions, rotations = zip(*poses, strict=True)
    return Clip(1.0, np.array([positions]), np.array([rotations]))
