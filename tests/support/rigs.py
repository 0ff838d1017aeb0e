"""Rebuild the demo's character in the many ways that rigs arrive, without changing its walk."""

from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Matrix
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from surefoot.bridge.animation import read_source, write_result
from surefoot.bridge.animation.actions import all_curves
from surefoot.bridge.rig import read_rig
from surefoot.core.performance import Performance

ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def scene_frames():
    return range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)


def curves_of(armature, ending=""):
    curves = all_curves(armature.animation_data.action)
    return [curve for curve in curves if curve.data_path.endswith(ending)]


def key_values(curve):
    return np.array([key.co[1] for key in curve.keyframe_points])


def key(owner, name, values):
    """Key one property from a dictionary of values by frame."""
    for frame, value in values.items():
        if name.startswith("["):
            owner[name[2:-2]] = value
        else:
            setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def play_matrices(armature, names, frames):
    """World matrices as Blender plays them, (frames, bones, 4, 4)."""
    played = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        played.append([armature.matrix_world @ armature.pose.bones[name].matrix for name in names])
    return np.array(played)


@contextmanager
def editing(armature):
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    yield armature.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


def add_skeleton(bones):
    """An armature from rows of name, parent, head and tail."""
    armature = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(armature)
    with editing(armature) as made:
        for name, parent, head, tail in bones:
            bone = made.new(name)
            bone.head, bone.tail, bone.parent = head, tail, made.get(parent or "")
    return armature


@contextmanager
def rekeyed(armature):
    """Key the walk afresh after the rig is changed, so that the skin moves as it did.

    Yields each bone's deformation of the world, by frame. These may be changed too.
    """
    moves = []
    for frame in scene_frames():
        bpy.context.scene.frame_set(frame)
        world = armature.matrix_world
        moves.append(
            {
                bone.name: world @ bone.matrix @ (world @ bone.bone.matrix_local).inverted()
                for bone in armature.pose.bones
            }
        )
    bpy.data.actions.remove(armature.animation_data.action)
    yield moves
    bpy.context.view_layer.update()
    world = armature.matrix_world.copy()
    for frame, move in zip(scene_frames(), moves, strict=True):
        _key_pose(armature, {name: world.inverted() @ m @ world for name, m in move.items()}, frame)
    armature.animation_data.action.name = "Walk"
    bpy.context.scene.frame_set(scene_frames()[0])


def _key_pose(armature, moves, frame):
    posed = {}
    for bone in sorted(armature.data.bones, key=lambda bone: len(bone.parent_recursive)):
        parent = bone.parent
        if bone.name not in moves:
            moves[bone.name] = moves[parent.name] if parent else Matrix()
        posed[bone.name] = moves[bone.name] @ bone.matrix_local
        above = {}
        if parent:
            above = {
                "parent_matrix": posed[parent.name],
                "parent_matrix_local": parent.matrix_local,
            }
        owner = armature.pose.bones[bone.name]
        owner.matrix_basis = bone.convert_local_to_pose(
            posed[bone.name], bone.matrix_local, invert=True, **above
        )
        owner.scale = (1, 1, 1)
        for name in ("location", ROTATIONS.get(owner.rotation_mode, "rotation_euler")):
            owner.keyframe_insert(name, frame=frame)


def push_down(armature, start=None):
    """Move the active action into an NLA strip."""
    animation = armature.animation_data
    action, slot = animation.action, getattr(animation, "action_slot", None)
    start = int(action.frame_range[0]) if start is None else start
    strip = animation.nla_tracks.new().strips.new(action.name, start, action)
    if slot:
        strip.action_slot = slot
    animation.action = None
    return strip


def detour(character, clip, mix=None):
    """A performance far from the clip: it climbs, turns past 180 degrees and bends every joint."""
    share = np.linspace(0, 1, len(clip))
    heading, root = 4 * share, np.outer(share, [1, 3, 2])
    knees = {leg.shin: leg for leg in character.legs}
    bent = {*character.spine, character.head}
    bent |= {joint for leg in character.legs for joint in (leg.thigh, leg.foot, leg.toe)}
    result, turns = clip.copy(), {-1: Rotation.from_rotvec(np.outer(heading, [0, 0, 1]))}
    for joint, parent in enumerate(character.parents):
        at, turn = clip.positions[:, joint], np.zeros((len(clip), 3))
        if joint in bent:
            turn = np.outer(np.sin(5 * share + joint), [0.12, 0.05, 0.04])
        if leg := knees.get(joint):
            hinge = np.cross(at - clip.positions[:, parent], clip.positions[:, leg.foot] - at)
            turn = 0.4 * share[:, None] * hinge / np.linalg.norm(hinge, axis=1, keepdims=True)
        turns[joint] = turns[parent] * Rotation.from_rotvec(turn)
        result.rotations[:, joint] = turns[joint].as_matrix() @ clip.rotations[:, joint]
        if parent < 0:
            result.positions[:, joint] = root + at * [0, 0, 1]
        else:
            offset = turns[parent].apply(at - clip.positions[:, parent])
            result.positions[:, joint] = result.positions[:, parent] + offset
    mix = np.eye(len(clip)) if mix is None else mix
    return Performance(result, csr_array(mix), root, heading, (), ())


def write_detour(armature, **reading):
    """Write a detour from frame 1. Returns it, and the joints' matrices as they then play."""
    rig = read_rig(armature)
    source = read_source(rig, **reading)
    performance = detour(rig.character, source.clip)
    write_result(rig, source, performance, 1)
    frames = range(1, len(source.clip) + 1)
    return performance, play_matrices(armature, rig.character.joints, frames)


def worst_miss(clip, played):
    """The furthest that any joint plays from its place in a clip, in metres."""
    metres = played[..., :3, 3] * bpy.context.scene.unit_settings.scale_length
    return np.linalg.norm(metres - clip.positions, axis=-1).max()
