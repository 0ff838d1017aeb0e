"""The mannequin's bones: 1.76 m tall, facing +Y, with its arms at its sides."""

from typing import NamedTuple

import bpy
from bpy.types import Object

Point = tuple[float, float, float]

SIDES = {"L": -1.0, "R": 1.0}
HEEL = -0.065  # m from the ankle to the back of the sole


class Bone(NamedTuple):
    parent: str | None
    head: Point
    tail: Point


def _side(side: str, sign: float) -> dict[str, Bone]:
    def chain(parent: str, names: list[str], points: list[Point]) -> dict[str, Bone]:
        names = [f"{name}.{side}" for name in names]
        joints = [(sign * x, y, z) for x, y, z in points]
        return dict(zip(names, map(Bone, [parent, *names], joints, joints[1:]), strict=True))

    leg = [(0.09, 0, 0.93), (0.09, 0.01, 0.5), (0.09, 0, 0.08)]
    foot = [(0.09, 0.135, 0.022), (0.09, 0.205, 0.022)]
    arm = [(0.03, 0, 1.43), (0.185, 0, 1.415), (0.225, -0.01, 1.13), (0.245, 0, 0.885)]
    return chain("hips", ["thigh", "shin", "foot", "toe"], leg + foot) | chain(
        "chest", ["shoulder", "upper_arm", "forearm", "hand"], [*arm, (0.245, 0.005, 0.73)]
    )


BONES = {
    "root": Bone(None, (0, 0, 0), (0, 0.3, 0)),
    "hips": Bone("root", (0, 0, 0.97), (0, 0, 1.08)),
    "spine": Bone("hips", (0, 0, 1.08), (0, 0, 1.24)),
    "chest": Bone("spine", (0, 0, 1.24), (0, -0.01, 1.48)),
    "neck": Bone("chest", (0, -0.01, 1.48), (0, 0.005, 1.57)),
    "head": Bone("neck", (0, 0.005, 1.57), (0, 0.005, 1.76)),
    **_side("L", SIDES["L"]),
    **_side("R", SIDES["R"]),
}


def add_armature(name: str, *, toes: bool, root: bool) -> Object:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.data.display_type = "STICK"
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for bone_name, (parent, head, tail) in BONES.items():
        if (root or bone_name != "root") and (toes or not bone_name.startswith("toe")):
            bone = bones.new(bone_name)
            bone.head, bone.tail, bone.parent = head, tail, bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature
