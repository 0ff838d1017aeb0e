"""Samples in the walker's own terms, wherever they stand in the room, and with gaps bridged."""

from dataclasses import dataclass
from math import asin, atan2, cos, dist, remainder, sin, tau
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..gait.toe_heel import State
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import about_z, orthonormal
from ..motion.signals import ease
from .gait import FootGait
from .scalars import clamp, share
from .walker import Walker

BLEND_BACK = 0.35  # s in which the pose eases back after a gap.
_FACING_LAG = 0.4  # s, on the way that the walker faces: it leaves out each step's twist.
_FLOOR_LAG = 0.12  # s in which a planted foot tells the floor's height.
_STEP_LAG = 0.6  # s, on the length of a step: about one step.
_MOST_TWIST = 0.35  # Radians by which the waist may turn from the way that it is going.
_LEAP = 0.25, 9.0  # No foot goes further than this many leg lengths, and so many more a second.
_SHORTEST_STEP = 0.25  # Leg lengths. A shorter one is a shuffle, and sets no length.

_WAIST, _HEAD = 2, 3
_Numbers = list[float]


class FootShape(NamedTuple):
    """A foot's angles, with `yaw` from its usual heading, and its sole's height over the floor."""

    pitch: float
    bank: float
    yaw: float
    clearance: float


@dataclass(frozen=True)
class Reading:
    """The waist is `sway` right of the feet's middle, `lead` ahead, and `height` over the floor.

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

    def __init__(self, walker: Walker, positions: Floats, rotations: Floats) -> None:
        self._walker, self.gaits = walker, (FootGait(walker), FootGait(walker))
        self._pivots = [sole.pivot(np.array(np.inf))[0] for sole in walker.soles]
        self._step = (walker.habit(LEFT)[0] + walker.habit(RIGHT)[0]) / 2
        self._landed_step, self._twist, self.apart = self._step, 0.0, 0.0
        self._shape: Floats = np.empty(0)
        self._jump, self._blending = self._shape, 0.0
        self._places: list[_Numbers] = []
        self._prints: list[_Numbers] = []
        self._facing, self._floors = 0.0, [0.0, 0.0]
        self._find(positions.tolist(), rotations.tolist())

    def read(self, positions: Floats, rotations: Floats, dt: float, resumed: bool) -> Reading:
        """Both feet's poses, the waist's and the head's. If `resumed`, some were missed."""
        places, axes = positions.tolist(), rotations.tolist()
        leap = (_LEAP[0] + _LEAP[1] * dt) * self._walker.size
        resumed = resumed or max(map(dist, places, self._places)) > leap
        if resumed:
            self._find(places, axes)
        yaw = _yaw(axes[_WAIST])
        twist = remainder(yaw - self._facing, tau) * (1 - share(dt, _FACING_LAG))
        self._twist = clamp(twist, -_MOST_TWIST, _MOST_TWIST)
        self._facing = yaw - self._twist
        own = about_z(self._facing)

        feet = [self._foot(side, places[side], axes[side]) for side in (LEFT, RIGHT)]
        shapes, before = [shape for _, shape in feet], self._prints
        self._places, self._prints = places, [feet[LEFT][0], feet[RIGHT][0], places[_WAIST]]
        points = before + self._prints + places[_HEAD:]
        *before, left, right, waist, head = np.dot(points, own).tolist()
        pairs = zip(before, (left, right, waist), strict=True)
        moves = [now[1] - then[1] + self._walker.belt * dt for then, now in pairs]
        self.apart = left[1] - right[1]
        if not resumed:
            self._follow_gait(dt, moves, shapes)

        middle = [waist[axis] - (left[axis] + right[axis]) / 2 for axis in (0, 1)]
        neck = [head[axis] - waist[axis] for axis in range(3)]
        body = [*shapes[LEFT], *shapes[RIGHT], *middle, waist[2] - sum(self._floors) / 2, *neck]
        shape = np.concatenate([body, (own.T @ rotations[_WAIST:]).ravel()])
        shape = self._bridged(shape, dt, resumed)
        turns, numbers = shape[14:].reshape(2, 3, 3), shape[:11].tolist()
        return Reading(
            feet=(FootShape(*numbers[:4]), FootShape(*numbers[4:8])),
            sway=numbers[8],
            lead=numbers[9],
            height=numbers[10],
            advanced=moves[_WAIST],
            step=self._step,
            neck=shape[11:14],
            rotations=orthonormal(turns) if self._blending else turns,
        )

    def _find(self, places: list[_Numbers], axes: list[list[_Numbers]]) -> None:
        """Take the walker as they are now, without asking how they got there."""
        self._facing = _yaw(axes[_WAIST]) - self._twist
        left, right = (self._foot(side, places[side], axes[side])[0] for side in (LEFT, RIGHT))
        self._places, self._prints = places, [left, right, places[_WAIST]]
        self._floors = [min(left[2], right[2])] * 2

    def _foot(self, side: int, ankle: _Numbers, axes: list[_Numbers]) -> tuple[_Numbers, FootShape]:
        """Where the sole's middle would lie if the foot were rolled flat, and the foot's shape."""
        sole, (across, along, up) = self._walker.soles[side], axes[2]
        pitch, heading = atan2(along, up), _yaw(axes)
        x, y, z = sole.rolled_about(pitch, self._pivots[side]).tolist()
        c, s = cos(heading), sin(heading)
        footprint = [ankle[0] - c * x + s * y, ankle[1] - s * x - c * y, ankle[2] - z]
        x, y, z = sole.ankle.tolist()
        toe_or_heel = min(along * sole.heel, along * sole.tip)
        lowest = ankle[2] - across * x - along * y - up * z + float(toe_or_heel)
        yaw = remainder(heading - self._facing - self._walker.habit(side)[2], tau)
        bank = -asin(clamp(across, -1, 1))
        return footprint, FootShape(pitch, bank, yaw, max(lowest - max(self._floors), 0.0))

    def _follow_gait(self, dt: float, moves: list[float], shapes: list[FootShape]) -> None:
        for side, gait in enumerate(self.gaits):
            swung = gait.state == State.LIFT
            gait.update(dt, moves[side], moves[_WAIST], shapes[side].clearance, shapes[side].pitch)
            if gait.state == State.CONTACT:
                level = self._prints[side][2]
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
            shape = shape + ease(self._blending / BLEND_BACK) * self._jump
        self._shape = shape
        return shape


def _yaw(rotation: list[_Numbers]) -> float:
    """From the axis across, which stays level as a foot points down or a body bows."""
    return atan2(rotation[1][0], rotation[0][0])
