"""Samples in the walker's own terms, wherever they stand in the room, and with gaps bridged."""

from dataclasses import dataclass
from math import asin, atan2, cos, remainder, sin, tau
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import about_z, orthonormal
from ..remapping.toe_heel import State
from .filters import clamp, ramp, share
from .gait import FootGait
from .samples import Pose
from .walker import Walker

BLEND_BACK = 0.35  # s
_FACING_LAG, _FLOOR_LAG, _STEP_LAG = 0.4, 0.12, 0.6  # s
_MOST_TWIST = 0.35  # Radians by which the waist may turn from the way that it is going.
_LEAP = 0.25, 9.0  # No foot goes further than this many leg lengths, and so many more a second.
_SHORTEST_STEP = 0.25  # leg lengths
_NO_EDGE = np.array(np.inf)


class FootShape(NamedTuple):
    """A foot's angles, with `yaw` from its usual heading, and its sole's height over the floor."""

    pitch: float
    bank: float
    yaw: float
    clearance: float


@dataclass(frozen=True)
class Reading:
    """The waist is `sway` right of the feet's middle and `lead` ahead of it, `height` over the floor.

    It has `advanced` since the last sample, and a real step is `step` long. `neck` runs from it to
    the head. That and the `rotations` (2, 3, 3) of both are as if the walker faced +Y.
    """

    feet: tuple[FootShape, FootShape]
    sway: float
    lead: float
    height: float
    advanced: float
    step: float
    neck: Floats
    rotations: Floats


class Reader:
    """Follows the walker's facing, the floor and each foot's `gaits`.

    `apart` is how far the left foot is ahead of the right.
    """

    def __init__(self, walker: Walker, poses: list[Pose]) -> None:
        self._walker, self.gaits = walker, (FootGait(walker), FootGait(walker))
        self._step = (walker.habit(LEFT)[0] + walker.habit(RIGHT)[0]) / 2
        self._landed_step, self._twist, self.apart = self._step, 0.0, 0.0
        self._shape: Floats = np.empty(0)
        self._jump, self._blending = self._shape, 0.0
        self._find(poses)

    def read(self, poses: list[Pose], dt: float, resumed: bool) -> Reading:
        """`poses` are both feet's, the waist's and the head's. If `resumed`, some were missed."""
        places = np.array([pose.position for pose in poses[:3]])
        leap = (_LEAP[0] + _LEAP[1] * dt) * self._walker.size
        resumed = resumed or np.abs(places - self._places).max() > leap
        if resumed:
            self._find(poses)
        yaw = _yaw(poses[2].rotation)
        twist = remainder(yaw - self._facing, tau) * (1 - share(dt, _FACING_LAG))
        self._twist = clamp(twist, -_MOST_TWIST, _MOST_TWIST)
        self._facing = yaw - self._twist
        own = about_z(self._facing)

        feet = [self._foot(side, poses[side]) for side in (LEFT, RIGHT)]
        prints = np.array([feet[LEFT][0], feet[RIGHT][0], places[2]])
        moves = ((prints - self._prints) @ own[:, 1] + self._walker.belt * dt).tolist()
        self._places, self._prints = places, prints
        left, right, waist = prints @ own
        self.apart = float(left[1] - right[1])
        shapes = [shape for _, shape in feet]
        if not resumed:
            self._follow_gait(dt, moves, shapes)

        middle, neck = waist - (left + right) / 2, (poses[3].position - places[2]) @ own
        body = [*shapes[LEFT], *shapes[RIGHT], *middle[:2], waist[2] - sum(self._floors) / 2, *neck]
        turns = own.T @ [poses[2].rotation, poses[3].rotation]
        shape = self._bridged(np.append(body, turns), dt, resumed)
        rotations = shape[14:].reshape(2, 3, 3)
        numbers = shape[:11].tolist()
        return Reading(
            feet=(FootShape(*numbers[:4]), FootShape(*numbers[4:8])),
            sway=numbers[8],
            lead=numbers[9],
            height=numbers[10],
            advanced=moves[2],
            step=self._step,
            neck=shape[11:14],
            rotations=orthonormal(rotations) if self._blending else rotations,
        )

    def _find(self, poses: list[Pose]) -> None:
        """Take the walker as they are now, without asking how they got there."""
        self._facing, self._floors = _yaw(poses[2].rotation) - self._twist, [0.0, 0.0]
        self._places = np.array([pose.position for pose in poses[:3]])
        prints = [self._foot(side, poses[side])[0] for side in (LEFT, RIGHT)]
        self._prints = np.array([*prints, poses[2].position])
        self._floors = [float(self._prints[:2, 2].min())] * 2

    def _foot(self, side: int, pose: Pose) -> tuple[Floats, FootShape]:
        """Where the sole's middle would lie if the foot were rolled flat, and the foot's shape."""
        sole, (across, along, up) = self._walker.soles[side], pose.rotation[2].tolist()
        pitch, heading = atan2(along, up), _yaw(pose.rotation)
        x, y, z = sole.rolled_ankle(np.array(pitch), _NO_EDGE).tolist()
        c, s = cos(heading), sin(heading)
        footprint = pose.position - (c * x - s * y, s * x + c * y, z)
        middle = pose.position[2] - pose.rotation[2] @ sole.ankle
        lowest = float(middle) + min(along * sole.heel, along * sole.tip)
        yaw = remainder(heading - self._facing - self._walker.habit(side)[2], tau)
        bank = -asin(clamp(across, -1, 1))
        return footprint, FootShape(pitch, bank, yaw, max(lowest - max(self._floors), 0.0))

    def _follow_gait(self, dt: float, moves: list[float], shapes: list[FootShape]) -> None:
        for side, gait in enumerate(self.gaits):
            swung = gait.state == State.LIFT
            gait.update(dt, moves[side], shapes[side].clearance, shapes[side].pitch)
            if gait.state == State.CONTACT:
                level = float(self._prints[side, 2])
                self._floors[side] += share(dt, _FLOOR_LAG) * (level - self._floors[side])
                if swung and abs(self.apart) > _SHORTEST_STEP * self._walker.size:
                    self._landed_step = abs(self.apart)
        self._step += share(dt, _STEP_LAG) * (self._landed_step - self._step)

    def _bridged(self, shape: Floats, dt: float, resumed: bool) -> Floats:
        """After a gap, start from the shape that was held, and ease into the true one."""
        if resumed and len(self._shape):
            self._jump, self._blending = self._shape - shape, BLEND_BACK
        elif self._blending:
            self._blending = max(self._blending - dt, 0.0)
        if self._blending:
            shape = shape + ramp(self._blending / BLEND_BACK) * self._jump
        self._shape = shape
        return shape


def _yaw(rotation: Floats) -> float:
    """From the axis across, which stays level as a foot points down or a body bows."""
    return atan2(rotation[1, 0], rotation[0, 0])
