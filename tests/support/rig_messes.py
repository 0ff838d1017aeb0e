"""Changes to the `walker` fixture after which it looks, and walks, exactly as before."""

from itertools import cycle
from math import radians

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .rigs import curves_of, editing, key, push_down, rekeyed, scene_frames

MODES = ["XYZ", "QUATERNION", "ZXY", "AXIS_ANGLE", "YXZ", "XZY", "YZX", "ZYX"]


def _under_transform(walker, matrix):
    with rekeyed(walker):
        walker.data.transform(matrix.inverted())
        walker.children[0].data.transform(matrix.inverted())
        walker.matrix_world = matrix


def fbx_transform(walker):
    _under_transform(walker, Matrix.Rotation(radians(90), 4, "X") @ Matrix.Scale(0.01, 4))


def parented(walker):
    matrix = Matrix.LocRotScale((1, 2, 3), Matrix.Rotation(1, 3, "Y"), (2, 2, 2))
    _under_transform(walker, matrix)
    walker.parent = bpy.data.objects.new("Holder", None)
    bpy.context.scene.collection.objects.link(walker.parent)
    walker.parent.matrix_basis, walker.matrix_basis = matrix, Matrix()


def namespace(walker):
    names = {"thigh": "UpLeg", "shin": "Leg", "toe": "ToeBase", "upper_arm": "Arm"}
    for bone in walker.data.bones:
        part, _, side = bone.name.partition(".")
        side = {"L": "Left", "R": "Right", "": ""}[side]
        bone.name = f"mixamorig1:{side}{names.get(part, part.title())}"


def nameless(walker):
    for number, bone in enumerate(reversed(walker.data.bones[:])):
        bone.name = f'joint "{number}"'


def a_pose_and_rolls(walker):
    """The arms are bound 40 degrees out from the sides, and every bone has its own roll."""
    skin, rolls = walker.children[0], np.random.default_rng(0).uniform(-3, 3, 100)
    with rekeyed(walker) as moves, editing(walker) as bones:
        for side, angle in (("L", 40), ("R", -40)):
            upper = bones[f"upper_arm.{side}"]
            pivot = Matrix.Translation(upper.head)
            raised = pivot @ Matrix.Rotation(radians(angle), 4, "Y") @ pivot.inverted()
            arm = [upper, *upper.children_recursive]
            groups = {skin.vertex_groups[bone.name].index for bone in arm}
            for vertex in skin.data.vertices:
                if any(member.group in groups for member in vertex.groups):
                    vertex.co = raised @ vertex.co
            for bone in arm:
                bone.transform(raised)
                for move in moves:
                    move[bone.name] = move[bone.name] @ raised.inverted()
        for bone, roll in zip(bones, rolls, strict=False):
            bone.roll = roll


def mixed_modes(walker):
    with rekeyed(walker):
        for bone, mode in zip(walker.pose.bones, cycle(MODES)):
            bone.rotation_mode = mode


def connected(walker):
    """Even the hips are connected, so that only the root can move them."""
    with rekeyed(walker) as moves, editing(walker) as bones:
        bones["root"].tail = bones["hips"].head
        for bone in bones:
            bone.use_connect = bool(bone.parent) and (bone.parent.tail - bone.head).length < 1e-6
        for move in moves:
            move["root"] = Matrix.Translation(
                move["hips"] @ bones["hips"].head - bones["hips"].head
            )


def loose_feet(walker):
    with rekeyed(walker), editing(walker) as bones:
        for side in "LR":
            bones[f"foot.{side}"].parent = bones["root"]
            bones[f"foot.{side}"].use_local_location = False


def split_legs(walker):
    """Each thigh and shin is a chain of two bones."""
    with rekeyed(walker), editing(walker) as bones:
        for name in ("thigh.L", "thigh.R", "shin.L", "shin.R"):
            whole, half = bones[name], bones.new(name.replace(".", "_twist."))
            half.head, half.tail = whole.center, whole.tail
            whole.tail = half.head
            whole.children[0].parent, half.parent = half, whole


def hinged(walker):
    with rekeyed(walker), editing(walker) as bones:
        for name in ("head", "thigh.L", "thigh.R"):
            bones[name].use_inherit_rotation = False


def _travel(walker):
    """The walk's steady advance, by frame."""
    first, last = scene_frames()[0], scene_frames()[-1]
    ends = []
    for frame in (first, last):
        bpy.context.scene.frame_set(frame)
        ends.append(walker.pose.bones["hips"].head.copy())
    return {f: (ends[1] - ends[0]) * (f - first) / (last - first) for f in scene_frames()}


def travel_on_root(walker):
    travel = _travel(walker)
    with rekeyed(walker) as moves:
        for move, advance in zip(moves, travel.values(), strict=True):
            move["root"] = Matrix.Translation(advance)


def travel_on_object(walker):
    travel = _travel(walker)
    with rekeyed(walker) as moves:
        for move, advance in zip(moves, travel.values(), strict=True):
            back = Matrix.Translation(-Vector(advance))
            move.update({name: back @ m for name, m in move.items() if name != "root"})
    key(walker, "location", travel)


def only_a_strip(walker):
    push_down(walker)
    track = walker.animation_data.nla_tracks.new()
    track.strips.new("Empty", 1, bpy.data.actions.new("Empty"))


def starred_strip(walker):
    push_down(walker)
    walker.animation_data.nla_tracks[0].is_solo = True


def layered(walker):
    """An action that adds nothing is combined with the walk's strip."""
    push_down(walker)
    walker.animation_data.action_blend_type = "COMBINE"
    key(walker.pose.bones["root"], "rotation_quaternion", {1: (1, 0, 0, 0), 9: (1, 0, 0, 0)})


def several_slots(walker):
    """The action's first slot belongs to another object, and lasts longer."""
    animation, prop = walker.animation_data, bpy.data.objects.new("Prop", None)
    walk = [(curve.data_path, curve.array_index, curve) for curve in curves_of(walker)]
    key(prop, "location", {-50: (9, 0, 0), 400: (9, 9, 0)})
    action = prop.animation_data.action
    bag = action.layers[0].strips[0].channelbags.new(action.slots.new("OBJECT", "Someone"))
    for path, index, curve in walk:
        keys = bag.fcurves.new(path, index=index).keyframe_points
        for point in curve.keyframe_points:
            keys.insert(*point.co)
    animation.action, animation.action_slot = action, bag.slot


def flipped_keys(walker):
    """Every fifth quaternion has its sign flipped, as exporters leave them."""
    for curve in curves_of(walker, "rotation_quaternion"):
        for point in curve.keyframe_points[:][2::5]:
            point.co.y *= -1
        curve.update()


def rest_position(walker):
    walker.data.pose_position = "REST"


MESSES = [
    *(fbx_transform, parented, namespace, nameless, a_pose_and_rolls, mixed_modes, connected),
    *(loose_feet, split_legs, hinged, travel_on_root, travel_on_object, only_a_strip),
    *(starred_strip, layered, flipped_keys, rest_position),
    *[several_slots] * (bpy.app.version >= (4, 4)),
]
