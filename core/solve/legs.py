"""A body that waits for its legs, and the legs between it and the feet."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..kinematics.foot import FootPose
from ..kinematics.joint_limits import REACH
from ..kinematics.two_bone import knee_axis, limb_span, pelvis_drop, solve_leg
from ..motion.clip import Clip
from ..plan import MotionPlan
from .splay import needs_splay


@dataclass(frozen=True)
class Footwork:
    """On each frame: the body's `rise`, both `feet`, and the knees' `swivels` to the left."""

    rise: Floats
    feet: list[FootPose]
    swivels: list[Floats]

    @property
    def tracks(self) -> list[Floats]:
        poses = (track for foot in self.feet for track in (foot.ankle, foot.rotation, foot.bend))
        return [self.rise, *poses, *self.swivels]


@dataclass(frozen=True)
class Legs:
    """`body` is the plan's, with its goals granted. Each knee bends round one of `hinges`, and
    `splays` if any step is high enough to call for it. Both are of the whole shot."""

    plan: MotionPlan
    body: Clip
    hinges: list[Floats]
    splays: bool

    @classmethod
    def of(cls, plan: MotionPlan, body: Clip) -> "Legs":
        some = plan.guide[:: 1 + len(plan.guide) // 500]
        sides = zip(plan.character.legs, plan.soles, strict=True)
        hinges = [knee_axis(some, leg, sole) for leg, sole in sides]
        return cls(plan, body, hinges, needs_splay(plan))

    @property
    def drags_soles(self) -> bool:
        sides = zip(self.plan.character.legs, self.plan.soles, strict=True)
        return any(set(sole.skin.joints) - {leg.foot, leg.toe} for leg, sole in sides)

    def reaching(self, work: Footwork) -> Clip:
        clip, legs = self.body.copy(), self.plan.character.legs
        clip.positions[..., 2] += (work.rise - self._overreach(work))[:, None]
        for side in zip(legs, self.plan.soles, work.feet, self.hinges, work.swivels, strict=True):
            solve_leg(clip, *side)
        return clip

    def soles(self, work: Footwork) -> list[Floats]:
        """The points of each sole's skin. They need the legs only if the shins drag them."""
        soles = self.plan.soles
        if not self.drags_soles:
            return [foot.outline(sole) for foot, sole in zip(work.feet, soles, strict=True)]
        clip = self.reaching(work)
        return [sole.skin.pose(clip) for sole in soles]

    def _overreach(self, work: Footwork) -> Floats:
        """How far the pelvis must still come down for both legs to reach: seldom a millimetre."""
        body = self.body
        drops = [
            pelvis_drop(body.positions[:, leg.thigh], foot.ankle, REACH * limb_span(body, leg, 0.0))
            for leg, foot in zip(self.plan.character.legs, work.feet, strict=True)
        ]
        return (np.max(drops, 0) + work.rise).clip(0)
