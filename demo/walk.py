"""A flat walk, a run and an idle as actions."""

import bpy
import numpy as np
from bpy.types import Action, Object
from scipy.spatial.transform import Rotation

from ..bridge.scene import frame_rate
from ..core.arrays import Floats
from .gait import RUN, WALK, GaitTables, idle_poses, stride_poses
from .skeleton import BONES

_IDLE_SECONDS = 4


def add_walk(armature: Object, *, strides: int = 3, travel: bool = True) -> Action:
    """Key a walk on a character from `add_character`, and fit the scene's range to it.

    It travels along +Y on the hips, or with `travel` off stays in place. The last pose repeats
    the first.
    """
    scene = bpy.context.scene
    armature.animation_data_create().action = None
    action = _key(armature, "Walk", *_strides(WALK, strides, travel))
    scene.frame_end = int(action.frame_range[1])
    scene.frame_set(scene.frame_start)
    return action


def add_run(armature: Object, *, strides: int = 2, travel: bool = True) -> Action:
    """As `add_walk`, but a character that plays an action goes on playing it."""
    return _key(armature, "Run", *_strides(RUN, strides, travel))


def add_idle(armature: Object) -> Action:
    """An action of standing at ease, added as `add_run` adds a run."""
    frames = round(_IDLE_SECONDS * frame_rate(bpy.context.scene))
    return _key(armature, "Idle", *idle_poses(np.arange(frames + 1) / frames))


def _strides(gait: GaitTables, strides: int, travel: bool) -> tuple[Floats, dict[str, Rotation]]:
    per_stride = round(gait.seconds * frame_rate(bpy.context.scene))
    phase = np.arange(strides * per_stride + 1) / per_stride
    hips, turns = stride_poses(phase, gait)
    hips[:, 1] += travel * gait.stride * phase
    return hips, turns


def _key(armature: Object, title: str, hips: Floats, turns: dict[str, Rotation]) -> Action:
    scene, animation = bpy.context.scene, armature.animation_data_create()
    frames, playing = range(scene.frame_start, scene.frame_start + len(hips)), animation.action
    action = animation.action = bpy.data.actions.new(title)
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
    if playing:
        action.use_fake_user, animation.action = True, playing
        scene.frame_set(scene.frame_current)
    return action
