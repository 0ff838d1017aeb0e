"""The processor's time for an update over an hour, and for a frame of playback in Blender."""

from time import process_time, thread_time

import bpy
import numpy as np
from methods import remapper_for
from walks import FLIGHTS, Subject

from surefoot import demo
from surefoot.bridge.live import switch
from surefoot.core.live.body import samples_of

_RATE, _BONES, _FRAMES = 50, 65, 600


def hour(subject: Subject) -> str:
    """The walk is played forward and backward in turn, so the remapper never runs out of stairs."""
    remapper, trackers = remapper_for(subject, FLIGHTS[2]), subject.trackers(_RATE)
    there = samples_of(trackers, np.zeros(len(trackers)))
    lap, seconds = there + there[::-1], np.empty(3600 * _RATE)
    for index in range(len(seconds)):
        sample, start = lap[index % len(lap)]._replace(time=index / _RATE), thread_time()
        remapper.update(sample)
        seconds[index] = thread_time() - start
    parts = 1e3 * np.quantile(seconds.reshape(6, -1), 0.99, axis=1)
    return "Update, 99th percentile of each ten minutes (ms): " + ", ".join(
        f"{p:.2f}" for p in parts
    )


def playback() -> str:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = 90
    armature = demo.add_character()
    demo.add_walk(armature, strides=_FRAMES // 99)
    _add_bones(armature)
    preview = switch.start(armature, path=demo.add_path(demo.add_staircase(steps=12).route))
    preview.record()
    start = process_time()
    for frame in range(scene.frame_start, scene.frame_end):
        scene.frame_set(frame + 1)
    rate = (scene.frame_end - scene.frame_start) / (process_time() - start)
    switch.stop()
    return (
        f"Playback of a skinned {_BONES}-bone rig, live and recording: {rate:.0f} frames a second"
    )


def _add_bones(armature: bpy.types.Object) -> None:
    """Keyed fingers, to make up a game character's count."""
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones, names = armature.data.edit_bones, []
    hands = [bone for bone in bones if "hand" in bone.name]
    for index in range(_BONES - len(bones)):
        finger, hand = bones.new(f"finger {index}"), hands[index % 2]
        finger.head, finger.tail, finger.parent = hand.tail, hand.tail + hand.vector / 2, hand
        names.append(finger.name)
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in names:
        for frame in (1, _FRAMES):
            armature.pose.bones[name].rotation_quaternion.x = frame / _FRAMES / 2
            armature.pose.bones[name].keyframe_insert("rotation_quaternion", frame=frame)
