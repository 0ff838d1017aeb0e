"""How the trunk is carried: into a climb, into a corner, and under a head and a load kept level."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..kinematics.mass import GRAVITY
from ..kinematics.spine import lean, lean_for, move_head
from ..motion.character import Arm
from ..motion.clip import Clip
from ..motion.pose import turn
from ..motion.rotations import (
    UP,
    about,
    angle_of,
    cross,
    dot,
    forward_of,
    inverse,
    length,
    product,
    right_of,
    unit,
)
from ..motion.signals import ease, smooth
from ..plan import MotionPlan
from ..terrain.terrain import Terrain

_GROUND_LAG = 0.2  # s over which the trunk takes up a change of slope.
_HEAD_LAG = 0.22  # s over which the head rounds off the body's track.
_BALANCING = 0.2  # s. Quicker changes of speed belong to the steps, and call for no lean.
_INTO_A_START = 0.5  # Share of a lean into a change of speed that the trunk makes.
_STEEPEST_BANK = np.radians(20)  # That of a runner who corners as hard as presets allow.
_CARRYING = (0.35, 0.65)  # The sine of a forearm's slope: from carrying something, to hanging.


def incline_of(plan: MotionPlan) -> Floats:
    """How steeply the root climbs on each frame."""
    fps = plan.guide.fps
    moves = smooth(np.gradient(plan.root, axis=0), _GROUND_LAG * fps) * fps / plan.size
    return angle_of(moves[:, 2], np.hypot(length(moves[:, :2]), 0.1))


def carrying(plan: MotionPlan, arm: Arm) -> Floats:
    """From 0 on a frame where an arm hangs empty, to 1 where it is held out or holds something."""
    skin, guide = plan.character.skin, plan.guide
    is_laden = (
        skin is not None and skin.carried is not None and arm.hand in skin.owners()[skin.carried]
    )
    forearm = unit(guide.positions[:, arm.hand] - guide.positions[:, arm.forearm])
    slope = smooth(np.abs(forearm[:, 2]), _HEAD_LAG * guide.fps)
    return np.maximum(ease((_CARRYING[1] - slope) / np.ptp(_CARRYING)), is_laden)


@dataclass(frozen=True)
class Lean:
    """The trunk leans into the `incline` of each frame."""

    incline: Floats
    gain: float

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        lean(
            plan.character,
            body,
            self.gain * lean_for(self.incline) * (1 - plan.acting),
            plan.heading,
        )


@dataclass(frozen=True)
class LeanIn:
    """The body banks into a corner, and the trunk leans into a start and back from a stop."""

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        change = np.gradient(np.gradient(plan.root, axis=0), axis=0) * body.fps**2
        change = smooth(change * (1 - plan.acting)[:, None], _BALANCING * body.fps) / GRAVITY
        ahead, right = forward_of(plan.heading), right_of(plan.heading)
        bank, bow = (
            np.arctan(dot(change, way)).clip(-_STEEPEST_BANK, _STEEPEST_BANK)
            for way in (right, ahead)
        )
        lean(plan.character, body, _INTO_A_START * bow, plan.heading)
        turn(body, slice(None), about(bank[:, None] * ahead), plan.root)


@dataclass(frozen=True)
class SteadyHead:
    """The head rounds off the track that `carried` the body. The clip's own motion stays."""

    carried: Floats
    gain: float

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        offset = smooth(self.carried, _HEAD_LAG * body.fps) - self.carried
        move_head(plan.character, body, self.gain * offset, plan.size)


@dataclass(frozen=True)
class KeepLevel:
    """An arm that is held out, or that holds something, does not tip as the trunk leans."""

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        guide, right = plan.guide, right_of(plan.heading)
        for arm in plan.character.arms:
            if (carries := carrying(plan, arm)).any():
                tipped = product(
                    body.rotations[:, arm.upper], inverse(guide.rotations[:, arm.upper])
                )
                back = np.arcsin(dot(cross(tipped[..., 2], UP), right)) * carries
                joints, shoulder = plan.character.subtree(arm.upper), body.positions[:, arm.upper]
                turn(body, joints, about(back[:, None] * right), shoulder)
