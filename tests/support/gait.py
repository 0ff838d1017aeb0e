"""What the demo character's joints do in playback."""

import numpy as np
from mathutils import Quaternion

from .playback import joint_tracks

LEGS = [[f"{bone}.{side}" for bone in ("thigh", "shin", "foot", "toe")] for side in "LR"]


def legs(armature):
    """Hip, knee, ankle and ball: (frames, side, joint, 3)."""
    return joint_tracks(armature, LEGS[0] + LEGS[1]).reshape(-1, 2, 4, 3)


def knee_bends(tracks):
    """Degrees, (frames, side)."""
    thigh, shin = tracks[:, :, 1] - tracks[:, :, 0], tracks[:, :, 2] - tracks[:, :, 1]
    across = np.linalg.norm(np.cross(thigh, shin), axis=-1)
    return np.degrees(np.arctan2(across, (thigh * shin).sum(-1)))


def foot_slopes(tracks):
    """Degrees by which the line from ankle to ball rises, (frames, side)."""
    foot = tracks[:, :, 3] - tracks[:, :, 2]
    return np.degrees(np.arcsin(foot[..., 2] / np.linalg.norm(foot, axis=-1)))


def assert_no_knee_pop(armature, fps=30):
    """Captured stair walking reaches 12,000 degrees a second squared."""
    assert np.abs(np.diff(knee_bends(legs(armature)), 2, axis=0)).max() * fps**2 < 15_000


def swing(armature, name, angle, frame):
    """Key a bone turned forward from its rest, about the character's own X axis."""
    bone = armature.pose.bones[name]
    rest = bone.bone.matrix_local.to_quaternion()
    bone.rotation_quaternion = rest.inverted() @ Quaternion((1, 0, 0), angle) @ rest
    bone.keyframe_insert("rotation_quaternion", frame=frame)
