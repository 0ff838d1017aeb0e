"""Arms keep the artist's swing, and draw in only where it would take them through a wall."""

from dataclasses import dataclass

import numpy as np

from ..motion.clip import Clip
from ..motion.pose import pelvis, turn
from ..motion.rotations import about, dot, forward_of, length, right_of
from ..motion.signals import envelope
from ..plan import MotionPlan
from ..planning.room import FAR, wall_gaps
from ..terrain.terrain import Terrain

_LOOKS = 10  # A second.
_ARM_THICKNESS = 0.075  # Leg lengths.
_BAND = (-0.3, 0.6)  # Leg lengths over the hip joints: a hanging hand, and the shoulder.
_FINGERS = 0.6  # In lengths of the forearm.
_MOST_TUCK = np.radians(25)
_TUCKING = 0.2  # s


@dataclass(frozen=True)
class ArmsIn:
    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        _tuck(plan, body, terrain)


def _tuck(plan: MotionPlan, clip: Clip, terrain: Terrain) -> None:
    character, heading, size = plan.character, plan.heading, plan.size
    waist, right = pelvis(character, clip), right_of(heading)
    every = max(round(clip.fps / _LOOKS), 1)
    gaps = wall_gaps(terrain, waist[::every], heading[::every], _BAND, size) * size
    if gaps.min() >= FAR * size:
        return
    for arm in character.arms:
        shoulder, elbow, wrist = (clip.positions[:, j] for j in (arm.upper, arm.forearm, arm.hand))
        outward = np.sign(dot(shoulder - waist, right).mean())
        gap = np.repeat(gaps[int(outward > 0)], every)[: len(clip)]
        gap = np.where(gap < FAR * size, gap - _ARM_THICKNESS * size, np.inf)
        ends = np.stack([elbow, wrist + _FINGERS * (wrist - elbow)])
        beyond = outward * dot(ends - waist, right) - gap
        angle = np.clip(beyond / length(ends - shoulder), 0, _MOST_TUCK).max(0)
        angle = envelope(angle * (1 - plan.acting), _TUCKING * clip.fps) * (1 - plan.acting)
        tuck = about((outward * angle)[:, None] * forward_of(heading))
        turn(clip, character.subtree(arm.upper), tuck, shoulder)
