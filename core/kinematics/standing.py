"""A character standing straight: the trunk at its mean, limbs straight, and soles flat."""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..motion.character import HIPS, Character
from ..motion.clip import Clip
from ..motion.pose import facing, pelvis, turn
from ..motion.retime import remix
from ..motion.rotations import UP, about_y, about_z, basis, forward_of, inverse, rotate, unit
from .sole import Sole

ARM_SPREAD = np.radians(45)  # From the sides: a shoulder's hinges are then far from locking.
_USUAL_BEND = 0.05  # Sine of the bend below which a limb's own plane is not trusted.


def standing_pose(character: Character, soles: tuple[Sole, Sole], motion: Clip) -> Clip:
    """One frame that faces +Y, with the middle of the hip joints at the origin."""
    motion = motion[:: 1 + len(motion) // 200].copy()
    turn(motion, slice(None), about_z(-facing(character, motion)), motion.positions[:, HIPS].copy())
    mean = csr_array(np.full((1, len(motion)), 1 / len(motion)))
    pose = remix(mean, motion, character.parents, motion.fps)
    for leg, sole in zip(character.legs, soles, strict=True):
        _straighten(character, pose, motion, (leg.thigh, leg.shin, leg.foot), -1, np.eye(3))
        pose.rotations[0, leg.foot] = sole.mount
        if leg.toe is not None:
            pose.positions[0, leg.toe] = pose.positions[0, leg.foot] + sole.ball - sole.ankle
            pose.rotations[0, leg.toe] = sole.toe_mount
    for arm, spread in zip(character.arms, (ARM_SPREAD, -ARM_SPREAD), strict=False):
        _straighten(character, pose, motion, (arm.upper, arm.forearm, arm.hand), 1, about_y(spread))
    pose.positions[:] -= pelvis(character, pose)
    return pose


def limb_frame(hinge: Floats, bone: Floats) -> Floats:
    """The frame of a link that runs along `bone`, down its own Z, and bends round X."""
    return basis(hinge, -bone)[..., [0, 2, 1]] * [1, -1, 1]


def _straighten(
    character: Character,
    pose: Clip,
    motion: Clip,
    joints: tuple[int, int, int],
    bends: int,
    frame: Floats,
) -> None:
    """Lay a limb down the Z of `frame`, with its hinge along X. It `bends` forward (1) or back."""
    root, middle, end = joints
    upper, lower = (
        unit(motion.positions[:, b] - motion.positions[:, a])
        for a, b in ((root, middle), (middle, end))
    )
    usual = np.cross(upper, forward_of(0.0) + 0.01 * UP)
    axes = bends * np.cross(upper, lower)
    axes = axes * np.linalg.norm(axes, axis=1, keepdims=True) ** 2 + _USUAL_BEND**2 * usual
    hinge = pose.rotations[0, root] @ rotate(inverse(motion.rotations[:, root]), axes).sum(0)
    for joint, below in ((root, middle), (middle, end)):
        here = pose.positions[0, joint].copy()
        change = frame @ limb_frame(hinge, pose.positions[0, below] - here).T
        turn(pose, character.subtree(joint), change, here)
        hinge = frame[:, 0]
