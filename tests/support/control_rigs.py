"""Rigs whose deforming bones are moved by constraints, each walking on the spot."""

from math import cos, pi, sin

import addon_utils
import bpy
from mathutils import Vector

from .rigs import editing, key

CYCLE = {frame: 2 * pi * (frame - 1) / 32 for frame in range(1, 34)}


def save_rigify_human(path):
    addon_utils.enable("rigify", default_set=True)
    try:
        bpy.ops.object.armature_basic_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    finally:
        addon_utils.disable("rigify", default_set=True)


def key_cycle(bone, name, pose, phase=0.0):
    if name == "rotation_euler":
        bone.rotation_mode = "XYZ"
    key(bone, name, {frame: pose(angle + phase) for frame, angle in CYCLE.items()})


def walk_rigify(rig, legs):
    """`legs` is "ik", "pole", "fk", or "switch" for IK that gives way to FK. It faces -Y."""
    bones = rig.pose.bones
    key_cycle(bones["torso"], "location", lambda t: (0.02 * sin(t), 0, -0.07 - 0.015 * cos(2 * t)))
    key_cycle(bones["chest"], "rotation_euler", lambda t: (0.05, 0, -0.1 * sin(t)))
    for side, phase, inward in (("L", 0, -0.35), ("R", pi, 0.35)):
        switches = bones[f"thigh_parent.{side}"]
        switches["IK_FK"], switches["pole_vector"] = float(legs == "fk"), legs == "pole"
        hand = bones[f"hand_ik.{side}"]
        key_cycle(hand, "location", lambda t, x=inward: (x, -0.15 * cos(t), -0.25), phase)
        if legs != "fk":
            foot, heel = bones[f"foot_ik.{side}"], bones[f"foot_heel_ik.{side}"]
            key_cycle(foot, "location", lambda t: (0, 0.28 * cos(t), 0.08 * max(0, sin(t))), phase)
            key_cycle(heel, "rotation_euler", lambda t: (0.3 * cos(t) ** 3, 0, 0), phase)
        if legs in ("fk", "switch"):
            thigh, shin = bones[f"thigh_fk.{side}"], bones[f"shin_fk.{side}"]
            key_cycle(thigh, "rotation_euler", lambda t: (0.4 * cos(t) - 0.2, 0, 0), phase)
            key_cycle(shin, "rotation_euler", lambda t: (0.4 + 0.35 * sin(t), 0, 0), phase)
        if legs == "switch":
            key(switches, '["IK_FK"]', {1: 0.0, 16: 0.0, 17: 1.0})
    return rig


def add_leg_ik(walker, reach=0.25):
    """A home-made rig on the `walker`: IK on the shins themselves, with targets and poles."""
    with editing(walker) as bones:
        for side in "LR":
            foot, knee = bones[f"foot.{side}"], bones[f"shin.{side}"].head
            target, pole = bones.new(f"target.{side}"), bones.new(f"pole.{side}")
            target.head, target.tail, target.roll = foot.head, foot.tail, foot.roll
            pole.head, pole.tail = knee + Vector((0, 0.7, 0)), knee + Vector((0, 0.8, 0))
            for bone in (target, pole):
                bone.parent, bone.use_deform, bone.use_local_location = bones["root"], False, False
    bones = walker.pose.bones
    key_cycle(bones["hips"], "location", lambda t: (0, -0.06 - 0.01 * cos(2 * t), 0))
    for side, phase in (("L", 0), ("R", pi)):
        ik = bones[f"shin.{side}"].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = walker, f"target.{side}", 2
        ik.pole_target, ik.pole_subtarget, ik.pole_angle = walker, f"pole.{side}", pi / 2
        level = bones[f"foot.{side}"].constraints.new("COPY_ROTATION")
        level.target, level.subtarget = walker, f"target.{side}"
        stride = lambda t: (0, -reach * cos(t), 0.08 * max(0, sin(t)))  # noqa: E731
        key_cycle(bones[f"target.{side}"], "location", stride, phase)
    return walker
