"""A headset and two controllers, as a driver of the live tracker."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..core.errors import SurefootError
from ..core.live.samples import Pose
from ..core.motion.rotations import about_z
from ..core.recordings.grip import Grip
from ..core.recordings.recording import HEADSET_HEIGHTS, TO_HEAD, level_axes
from ..core.recordings.wearer import SLUMP, sized
from ..core.simulation.policy.live import Sample
from ..core.sources.headset.sensors import Sensors

if TYPE_CHECKING:
    from ..core.simulation.policy.live import LiveTracker, Tracked

_FASTEST = 6.0  # m/s at which a device that is found again is made to go there.


class HeadsetDriver:
    """The performer is put at `place`, on the floor, facing `heading`, at the character's size.

    `tracker` makes a fresh one for each calibration.
    """

    roles = ("head", "left_hand", "right_hand")

    def __init__(self, tracker: Callable[[], "LiveTracker"], place: Floats, heading: float) -> None:
        self._make, self._place, self._heading = tracker, place, heading
        self.tracker = tracker()

    def calibrate(self, poses: Sequence[Pose]) -> None:
        head = poses[0]
        if not HEADSET_HEIGHTS[0] <= head.position[2] <= HEADSET_HEIGHTS[1]:
            raise SurefootError("Stand up, and set the floor's height in your VR system.")
        self._joints, self._grips = np.zeros((len(poses), 3)), (Grip(), Grip())
        self._joints, self._gaze, self._time = self._seen(0.0, poses), head.rotation, -np.inf
        self._origin, self._standing = self._joints[0] * [1, 1, 0], SLUMP * self._joints[0, 2]
        self._turn = about_z(self._heading) @ level_axes(head.rotation[None])[0].T
        self.tracker = self._make()

    def update(self, time: float, poses: Sequence[Pose | None]) -> "Tracked | None":
        moves = self._seen(time, poses) - self._joints
        furthest = _FASTEST * min(time - self._time, 1)
        self._joints += moves.clip(-furthest, furthest)
        self._time, self._gaze = time, poses[0].rotation if poses[0] else self._gaze
        joints, gaze = (self._joints - self._origin) @ self._turn.T, self._turn @ self._gaze
        worn = Sensors(1.0, joints[:1], gaze[None], joints[None, 1:])
        head, *hands = sized(worn, self._standing, self.tracker.build).places()[0] + self._place
        return self.tracker.update(Sample(time, head, gaze, np.array(hands)))

    def _seen(self, time: float, poses: Sequence[Pose | None]) -> Floats:
        """The head and the wrists. A lost headset stays, and a lost controller goes with it."""
        head = poses[0].position + poses[0].rotation @ TO_HEAD if poses[0] else self._joints[0]
        joints = self._joints + head - self._joints[0]
        for row, (pose, grip) in enumerate(zip(poses[1:], self._grips, strict=True), 1):
            if pose:
                joints[row] = grip.wrist(time, pose.position, pose.rotation)
        return joints
