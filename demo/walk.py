"""A flat walk as an action."""

import bpy
import numpy as np
from bpy.types import Action, Object
from scipy.spatial.transform import Rotation

from ..bridge.scene import frame_rate
from .gait import STRIDE, stride_poses
from .skeleton import BONES

_STRIDE_SECONDS = 1.1


def add_walk(armature: Object, *, strides: int = 3, travel: bool = True) -> Action:
    """Key a walk on a character from `add_character`, and fit the scene's range to it.

    It travels along +Y on the hips, or with `travel` off stays in place. The last pose repeats
    the first.
    """
    scene = bpy.context.scene
    per_stride = round(_STRIDE_SECONDS * frame_rate(scene))
    phase = np.arange(strides * per_stride + 1) / per_stride
    frames = range(scene.frame_start, scene.frame_start + len(phase))
    hips, turns = stride_poses(phase)
    hips[:, 1] += travel * STRIDE * phase

    action = armature.animation_data_create().action = bpy.data.actions.new("Walk")
    for name, turn in turns.items():
        if (bone := armature.pose.bones.get(name)) is None:
            continue
        rest = Rotation.from_matrix(np.array(bone.bone.matrix_local.to_3x3()))
        parent = turns.get(str(BONES[name].parent), Rotation.identity())
        local = rest.inv() * parent.inv() * turn * rest
        channels = {"rotation_quaternion": np.roll(local.as_quat(canonical=True), 1, axis=1)}
        if name == "hips":
            channels["location"] = rest.inv().apply(hips - BONES[name].head)
        for channel, values in channels.items():
            for frame, value in zip(frames, values, strict=True):
                setattr(bone, channel, value)
                bone.keyframe_insert(channel, frame=frame, group=name)
    scene.frame_end = frames[-1]
    scene.frame_set(frames[0])
    return action
