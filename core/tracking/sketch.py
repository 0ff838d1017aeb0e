"""A body's motion in terms that fit every rig: a few landmarks, and what bears the weight."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError
from ..kinematics.sole import Sole, measure_soles
from ..motion.character import ADULT_LEG, Character
from ..motion.pose import leg_length, pelvis
from ..motion.rotations import UP, length, unit
from .sensors import Sensors

RATE = 30.0
"""Frames a second for an adult. Other sizes keep time as pendulums do."""

# Rows of `Sketch.points`. Pairs are left, then right. A foot's point is the middle of its sole.
PELVIS, HEAD = 0, 1
FEET, KNEES, SHOULDERS, ELBOWS, HANDS = (slice(first, first + 2) for first in range(2, 12, 2))
POINTS = 12
UPPER_BODY = [HEAD, *range(SHOULDERS.start, POINTS)]
# Rows of `Sketch.frames`: the pelvis, the head and the feet as above, then the chest.
CHEST = 4
FRAMES = 5
_HUMAN = ([0.42, 0.33, 0.4], [0.8, 0.68, 0.66])  # The least and most trunk, shoulders and arm.
_BALL_AHEAD = 0.25  # Of the way from a sole's middle to its tip.
SEATED = 2  # The column of `Sketch.support` that follows the two feet.


def rate_for(size: float) -> float:
    """Frames a second. All adults keep `RATE`, so that their steps fall on a scene's frames."""
    return RATE if abs(size - 1) < 0.1 else RATE / size**0.5


@dataclass(frozen=True)
class Build:
    """`size` is 1 for an adult's legs. The rest are metres at that size.

    `stature` is the head joint's height when standing; `trunk` and `shoulders` are the distances
    of that joint and of the shoulders' middle from the pelvis.
    """

    size: float
    stature: float
    trunk: float
    shoulders: float
    arm: float

    @classmethod
    def of(cls, character: Character, soles: tuple[Sole, Sole]) -> "Build":
        rest, size = character.rest.positions[0], leg_length(character, character.rest) / ADULT_LEG
        hips = pelvis(character, character.rest)[0]
        arms = rest[[[arm.upper, arm.forearm, arm.hand] for arm in character.arms]]
        trunk = float(length(rest[character.head] - hips)) / size
        return cls(
            size=size,
            stature=ADULT_LEG + trunk + float(np.mean([sole.ankle[2] for sole in soles])) / size,
            trunk=trunk,
            shoulders=float(length(arms[:, 0].mean(0) - hips)) / size,
            arm=float(length(np.diff(arms, axis=1)).sum()) / 2 / size,
        )

    def humanised(self) -> "Build":
        """The nearest build among those that the networks were trained on."""
        trunk, shoulders, arm = np.clip([self.trunk, self.shoulders, self.arm], *_HUMAN)
        return Build(self.size, self.stature - self.trunk + trunk, trunk, shoulders, arm)

    @property
    def rate(self) -> float:
        return rate_for(self.size)


def measure(character: Character) -> tuple[tuple[Sole, Sole], Build]:
    """What tracking needs to know of a character, from its rest pose."""
    if character.head is None or len(character.arms) < 2:
        raise SurefootError(
            f'"{character.name}" needs a head and two arms to be tracked. Correct the bone mapping.'
        )
    rest = character.rest
    if unit(rest.positions[0, character.head] - pelvis(character, rest)[0]) @ UP < 0.8:
        raise SurefootError(
            f'"{character.name}" does not stand upright at rest. Give it a standing rest pose.'
        )
    left, right = measure_soles(character, rest)
    soles = left, right
    if left.ball[1] < _BALL_AHEAD * left.half_length:
        # The policy stands on the foot behind the toes, and this one would leave it only a heel.
        soles = replace(left, toes_bend=False), replace(right, toes_bend=False)
    return soles, Build.of(character, soles)


@dataclass(frozen=True)
class Sketch:
    """`points` (frames, 12, 3) and `frames` (frames, 5, 3, 3), in the world, at the build's rate.

    `support` (frames, 3) is the belief, from 0 to 1, that each foot is planted and the body seated.
    """

    build: Build
    points: Floats
    frames: Floats
    support: Floats

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, frames: slice) -> "Sketch":
        return Sketch(self.build, self.points[frames], self.frames[frames], self.support[frames])

    def sensors(self, *, hands: bool = True) -> Sensors:
        """What a headset, and controllers if `hands`, would have recorded."""
        held = self.points[:, HANDS] if hands else None
        return Sensors(self.build.rate, self.points[:, HEAD], self.frames[:, HEAD], held)
