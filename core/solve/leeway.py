"""The ways in which a finished pose can give, while all that rests on something stays there."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..contacts.contact import Effector, time_from
from ..kinematics.arm import arm_sides, elbow_axis, move_wrist
from ..kinematics.flesh import flesh_of
from ..kinematics.spine import bend_neck, bend_spine, lean
from ..kinematics.two_bone import bend_limb, knee_axis, pelvis_drop
from ..motion.clip import Clip
from ..motion.pose import turn
from ..motion.rotations import UP, about, forward_of, length, right_of, rotate, unit
from ..motion.signals import ease
from ..plan import MotionPlan

# For each freedom, in leg lengths or radians: what costs one unit, the least and the most. Then the
# seconds over which it changes. Limbs are cheaper and quicker than the trunk, as people's are.
_TRUNK = (
    (0.03, -0.14, 0.14, 0.3),  # The pelvis to the right,
    (0.03, -0.14, 0.14, 0.3),  # ahead,
    (0.02, 0.0, 0.2, 0.3),  # and down.
    (0.08, -0.6, 0.6, 0.3),  # The trunk bows,
    (0.06, -0.4, 0.4, 0.3),  # bends to the right,
    (0.15, -0.7, 0.7, 0.3),  # and twists to the left.
    (0.15, -0.3, 0.6, 0.25),  # The head nods.
)
_ARM = (
    (0.3, -1.3, 1.3, 0.2),  # The arm swings forward,
    (0.3, -0.9, 0.9, 0.2),  # to the left,
    (0.4, -1.2, 1.2, 0.2),  # and round the line to its wrist.
    (0.5, -0.2, 1.8, 0.2),  # The elbow bends.
    *[(0.2, -0.9, 0.9, 0.2)] * 3,  # The hand turns round each of the body's axes.
)
_LEG = (
    (0.06, -0.25, 0.25, 0.07),  # A swinging foot goes to the right,
    (0.05, -0.25, 0.25, 0.07),  # ahead,
    (0.02, 0.0, 0.2, 0.07),  # and up.
    (0.15, -0.7, 0.7, 0.2),  # The knee turns to the left.
)
_LETTING_GO = 0.12  # s after leaving a contact in which a hand or a foot comes free.
_RISING = 0.4  # s. The same, for the pelvis and a seat.


@dataclass(frozen=True)
class Leeway:
    """`free` (frames, effectors) is 0 on a contact, and 1 away from any.

    The `hinges` are the arms' and then the legs'.
    """

    plan: MotionPlan
    clip: Clip
    heading: Floats
    free: Floats
    hinges: list[Floats]

    @classmethod
    def of(cls, plan: MotionPlan, clip: Clip, heading: Floats) -> "Leeway":
        character, clock = plan.character, np.arange(len(clip)) / clip.fps
        free = [
            ease(time_from(plan.contacts, effector, clock) / fade)
            for effector, fade in zip(Effector, [_LETTING_GO] * 4 + [_RISING], strict=True)
        ]
        hinges = [elbow_axis(clip, arm, right_of(heading)) for arm in character.arms]
        hinges += [knee_axis(clip, *each) for each in zip(character.legs, plan.soles, strict=True)]
        return cls(plan, clip, heading, np.transpose(free), hinges)

    @property
    def freedoms(self) -> Floats:
        """The rows of the tables above, (freedoms, 4)."""
        return np.array([*_TRUNK, *_ARM * len(self.plan.character.arms), *_LEG * 2])

    def given(self, frames: Indices, amounts: Floats) -> Clip:
        """Some frames of the clip, each having given way by its `amounts` (frames, freedoms)."""
        character, size = self.plan.character, self.plan.size
        was, clip = self.clip[frames], self.clip[frames]
        heading, free = self.heading[frames], self.free[frames]
        right, ahead = right_of(heading), forward_of(heading)
        axes = np.stack([right, ahead, 0 * right + UP], -1)
        trunk, *limbs = np.split(
            amounts, np.cumsum([len(_TRUNK), *[len(_ARM)] * len(character.arms), len(_LEG)]), 1
        )
        shift = size * free[:, [Effector.SEAT]] * trunk[:, :3] * [1, 1, -1]
        clip.positions[:] += rotate(axes, shift)[:, None]
        lean(character, clip, trunk[:, 3], heading)
        bend_spine(character, clip, trunk[:, [4]] * ahead + trunk[:, [5]] * UP)
        bend_neck(character, clip, -trunk[:, [6]] * right)

        ankles = [
            was.positions[:, leg.foot] + size * free[:, [side]] * rotate(axes, own[:, :3])
            for side, (leg, own) in enumerate(zip(character.legs, limbs[-2:], strict=True))
        ]
        # No leg gets straighter than it was, so no knee snaps.
        drops = [
            pelvis_drop(clip.positions[:, leg.thigh], ankle, length(np.subtract(*ends)))
            for leg, ankle in zip(character.legs, ankles, strict=True)
            for ends in [was.positions[:, [leg.thigh, leg.foot]].swapaxes(0, 1)]
        ]
        clip.positions[..., 2] -= (np.max(drops, 0).clip(0) * free[:, Effector.SEAT])[:, None]
        for side, (leg, ankle) in enumerate(zip(character.legs, ankles, strict=True)):
            joints, foot = (leg.thigh, leg.shin, leg.foot), character.subtree(leg.foot)
            bend_limb(clip, joints, ankle, self.hinges[side - 2], limbs[side - 2][:, 3])
            moved = clip.positions[:, [leg.foot]] - was.positions[:, [leg.foot]]
            clip.positions[:, foot] = was.positions[:, foot] + moved

        for index, side in enumerate(arm_sides(character)):
            own = limbs[index].copy()
            is_free = free[:, [Effector.LEFT_PALM + side]]
            own[:, [0, 1, 3, 4, 5, 6]] *= is_free
            self._give_arm(clip, was, index, own, is_free, axes)
        return clip

    def _give_arm(
        self, clip: Clip, was: Clip, index: int, amounts: Floats, free: Floats, axes: Floats
    ) -> None:
        character, hinge = self.plan.character, self.hinges[index]
        arm = character.arms[index]
        shoulder, elbow, wrist = (clip.positions[:, j] for j in (arm.upper, arm.forearm, arm.hand))
        turned = clip.rotations[:, arm.hand]
        if (free < 1).any():
            held = was.positions[:, arm.hand]
            turned = np.where(free[..., None] < 1, was.rotations[:, arm.hand], turned)
            move_wrist(character, clip, arm, held + free * (wrist - held), turned, hinge)
        line = unit(wrist - shoulder)
        swing = rotate(axes[..., :2], amounts[:, :2]) + amounts[:, [2]] * line
        turn(clip, character.subtree(arm.upper), about(swing), shoulder.copy())
        bend = -amounts[:, [3]] * rotate(clip.rotations[:, arm.upper], hinge)
        turn(clip, character.subtree(arm.forearm), about(bend), elbow.copy())
        # A hand on a contact, or with a tray on it, does not turn with its arm.
        kept = (1 - free) if not self._is_laden(arm.hand) else 1.0
        change = rotate(axes, amounts[:, 4:]) - kept * (swing + bend)
        turn(clip, character.subtree(arm.hand), about(change), wrist.copy())

    def _is_laden(self, hand: int) -> bool:
        flesh = flesh_of(self.plan.character)
        return bool(flesh.carried[flesh.joints == hand].any())
