"""A character posed on keypoints, and the goal that keeps its head and wrists on the sensors."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats
from ...kinematics.arm import elbow_axis, move_wrist
from ...kinematics.foot import FootPose
from ...kinematics.sole import Sole
from ...kinematics.spine import bend_neck, bend_spine, move_head
from ...kinematics.standing import standing_pose
from ...kinematics.two_bone import bend_limb, solve_leg, swivel
from ...motion.character import Character
from ...motion.clip import Clip
from ...motion.pose import turn
from ...motion.retime import to_local, to_world
from ...motion.rotations import inverse, right_of
from ...plan import MotionPlan
from ...terrain.terrain import Terrain
from .keypoints import CHEST, ELBOWS, FEET, HANDS, HEAD, KNEES, PELVIS, Keypoints
from .sensors import Sensors


@dataclass(frozen=True)
class Follow:
    """Keep to the `sensors`, which are on the result's frames."""

    sensors: Sensors

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        character, paced = plan.character, self.sensors.resampled(body.fps)
        move_head(character, body, paced.head - body.positions[:, character.top], plan.size)
        for side, arm in enumerate(character.arms if paced.hands is not None else ()):
            hinge = elbow_axis(body, arm, right_of(plan.heading))
            wrist, rotation = np.asarray(paced.hands)[:, side], body.rotations[:, arm.hand].copy()
            move_wrist(character, body, arm, wrist, rotation, hinge)


def posed_on(character: Character, soles: tuple[Sole, Sole], body: Keypoints) -> Clip:
    standing, (points, frames) = (
        standing_pose(character, soles, character.rest),
        (body.points, body.frames),
    )
    clip = Clip(body.build.rate, standing.positions, standing.rotations)[np.zeros(len(body), int)]
    turn(clip, slice(None), frames[:, PELVIS], np.zeros(3), points[:, PELVIS])
    for bend, below, above in ((bend_spine, PELVIS, CHEST), (bend_neck, CHEST, HEAD)):
        bow = Rotation.from_matrix(frames[:, above] @ inverse(frames[:, below])).as_rotvec()
        bend(character, clip, bow)
    still, ankles = np.zeros(len(body)), body.ankles(soles)
    for side, (leg, sole) in enumerate(zip(character.legs, soles, strict=True)):
        foot = FootPose(ankles[:, side], frames[:, FEET][:, side], still)
        hinge = standing.rotations[0, leg.thigh, 0]
        solve_leg(clip, leg, sole, foot, hinge, still)
        # A knee that is nearly straight points the way of its foot.
        pole: Floats = points[:, KNEES][:, side] - foot.ankle
        pole += 0.1 * body.build.size * foot.rotation[..., 1]
        swivel(clip, (leg.thigh, leg.shin, leg.foot), hinge, pole, 1.0)
    for side, arm in enumerate(character.arms):
        along = standing.positions[0, arm.hand] - standing.positions[0, arm.upper]
        hinge = (
            np.cross(along, [0, -1, 0]) @ standing.rotations[0, arm.upper] / np.linalg.norm(along)
        )
        wrist, joints = points[:, HANDS][:, side], (arm.upper, arm.forearm, arm.hand)
        bend_limb(clip, joints, wrist, hinge, still)
        swivel(clip, joints, hinge, points[:, ELBOWS][:, side] - wrist, 1.0)
    # Hands stay in line with their forearms.
    local, hands = (
        to_local(clip, character.parents),
        [j for a in character.arms for j in character.subtree(a.hand)],
    )
    rest = to_local(standing, character.parents)
    local.positions[:, hands], local.rotations[:, hands] = (
        rest.positions[:, hands],
        rest.rotations[:, hands],
    )
    return to_world(local, character.parents)
