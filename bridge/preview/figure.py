"""The character as something to render."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.arrays import Floats
from ...core.motion.rotations import UP
from ..rig import Rig, outfit
from .framing import body_height

_CROWN = 0.1  # Body heights over the joints that any picture's margin holds.
_THICKNESS = 0.022  # Of a stick figure's limbs, in body heights.


def skins_of(armature: Object) -> list[Object]:
    return [obj for obj in outfit(armature) if obj.type == "MESH" and obj.visible_get()]


def play_limbs(rig: Rig, frames: Iterable[int]) -> Floats:
    """Both ends of each limb in turn, (frames, ends, 3), in the scene's units."""
    armature, parents = rig.armature, rig.character.parents
    bones = [armature.pose.bones[name] for name in rig.character.joints]
    ends, current = [], rig.scene.frame_current
    for frame in frames:
        rig.scene.frame_set(frame)
        limbs = [(bones[parents[joint]].head, bones[joint].head) for joint in range(1, len(bones))]
        limbs += [
            (bone.head, bone.tail) for joint, bone in enumerate(bones) if joint not in parents
        ]
        ends.append([armature.matrix_world @ end for limb in limbs for end in limb])
    rig.scene.frame_set(current)
    return np.array(ends)


def with_crown(rig: Rig, limbs: Floats, skins: list[Object]) -> Floats:
    """The limbs, and a point for a head or a hat that towers over them."""
    (now,) = play_limbs(rig, [rig.scene.frame_current])
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = (skin.evaluated_get(depsgraph) for skin in skins)
    tops = [(each.matrix_world @ Vector(corner)).z for each in shown for corner in each.bound_box]
    over = max(tops, default=0) - now[:, 2].max() - _CROWN * body_height(limbs)
    highest = limbs[np.arange(len(limbs)), limbs[..., 2].argmax(1)]
    return np.hstack([limbs, (highest + max(over, 0) * bool(tops) * UP)[:, None]])


def stick_figure(limbs: Floats, first_frame: int | None = None) -> Object:
    """A stand-in for a rig with no skin, in the first of these poses or playing them all."""
    curve = bpy.data.curves.new("Sticks", "CURVE")
    curve.dimensions, curve.use_fill_caps = "3D", True
    curve.bevel_depth = _THICKNESS * body_height(limbs)
    for _ in range(limbs.shape[1] // 2):
        curve.splines.new("POLY").points.add(1)
    points = [point for spline in curve.splines for point in spline.points]
    for at, ends in enumerate(limbs):
        for point, end in zip(points, ends, strict=True):
            point.co = (*end, 1.0)
            if first_frame is not None:
                point.keyframe_insert("co", frame=first_frame + at)
    return bpy.data.objects.new("Sticks", curve)


def frozen(skin: Object) -> Object:
    """A skin as it is on this frame."""
    shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    pose = bpy.data.objects.new("Pose", bpy.data.meshes.new_from_object(shown))
    pose.matrix_world = shown.matrix_world
    return pose
