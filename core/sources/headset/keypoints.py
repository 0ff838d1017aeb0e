"""A body's motion in terms that fit every rig: a few landmarks, and what bears the weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Indices
from ...kinematics.mass import centre_of_limbs
from ...kinematics.sole import Sole
from ...motion.character import HIPS, Character
from ...motion.clip import Clip
from ...motion.pose import facing, pelvis
from ...motion.rotations import about_z, inverse, rotate
from .build import Build
from .sensors import Sensors

# Rows of `Keypoints.points`. Pairs are left, then right. A foot's point is the middle of its sole.
PELVIS, HEAD = range(2)
FEET, KNEES, SHOULDERS, ELBOWS, HANDS = (slice(first, first + 2) for first in range(2, 12, 2))
POINTS = HANDS.stop
UPPER_BODY = [HEAD, *range(SHOULDERS.start, POINTS)]
DEVICES = [HEAD, *range(HANDS.start, HANDS.stop)]
CHEST = FEET.stop  # The last row of `frames`, after the pelvis, the head and the feet.
FRAMES = CHEST + 1
SEATED = 2  # The column of `support` that follows the two feet.


@dataclass(frozen=True)
class Keypoints:
    """`points` (frames, 12, 3) and `frames` (frames, 5, 3, 3), in the world, at the build's rate.

    `support` (frames, 3) is the belief, from 0 to 1, that each foot is planted and the body seated.
    """

    build: Build
    points: Floats
    frames: Floats
    support: Floats

    @classmethod
    def of(cls, character: Character, soles: tuple[Sole, Sole], clip: Clip) -> "Keypoints":
        """With no support yet. The trunk's frames are upright where it is as at rest."""
        legs, arms, at, rest = character.legs, character.arms, clip.positions, character.rest
        ankles = [leg.foot for leg in legs]
        feet = clip.rotations[:, ankles] @ inverse(np.array([sole.mount for sole in soles]))
        limbs = [getattr(arm, part) for part in ("upper", "forearm", "hand") for arm in arms]
        points = at[:, [HIPS, character.head, *ankles, *(leg.shin for leg in legs), *limbs]]
        points[:, PELVIS] = pelvis(character, clip)
        points[:, FEET] -= rotate(feet, np.array([sole.ankle for sole in soles]))
        chest = max(j for j in (HIPS, *character.spine) if arms[0].hand in character.subtree(j))
        trunk = [HIPS, character.head, chest]
        turned = clip.rotations[:, trunk] @ inverse(rest.rotations[0, trunk])
        turned = turned @ about_z(facing(character, rest)[0])
        frames = np.hstack([turned[:, :2], feet, turned[:, 2:]])
        return cls(Build.of(character, soles), points, frames, np.zeros((len(clip), 3)))

    @classmethod
    def join(cls, parts: Sequence["Keypoints"]) -> "Keypoints":
        tracks = zip(*((part.points, part.frames, part.support) for part in parts), strict=True)
        return cls(parts[0].build, *map(np.concatenate, tracks))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, frames: slice | Indices) -> "Keypoints":
        return Keypoints(self.build, self.points[frames], self.frames[frames], self.support[frames])

    def sensors(self, *, hands: bool = True) -> Sensors:
        """What a headset, and controllers if `hands`, would have recorded."""
        held = self.points[:, HANDS] if hands else None
        return Sensors(self.build.rate, self.points[:, HEAD], self.frames[:, HEAD], held)

    def ankles(self, soles: tuple[Sole, Sole]) -> Floats:
        return self.points[:, FEET] + rotate(
            self.frames[:, FEET], np.array([s.ankle for s in soles])
        )

    def with_hips_moved(self, by: Floats) -> "Keypoints":
        points = self.points.copy()
        points[:, PELVIS] += by
        points[:, KNEES] += by[..., None, :] / 2
        return replace(self, points=points)

    def centre(self) -> Floats:
        """Of mass."""
        at = self.points
        legs = [at[:, [PELVIS, KNEES.start + side, FEET.start + side]] for side in range(2)]
        arms = [at[:, SHOULDERS.start + side :: 2] for side in range(2)]
        return centre_of_limbs(at[:, PELVIS], at[:, SHOULDERS].mean(1), legs, arms)
