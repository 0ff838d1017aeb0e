"""Spoiled bones and skins."""

from math import nan

from ..rigs import editing
from .shared import WORKS, gives, link, named


def collapse(bone, onto):
    with editing(named("Walker")) as bones:
        bones[bone].head = bones[onto].head


@gives("start at one point")
def thigh_of_no_length():
    collapse("shin.L", "thigh.L")


@gives(WORKS)
def spine_bone_of_no_length():
    collapse("chest", "spine")


@gives(WORKS)
def foot_of_no_length():
    collapse("toe.L", "foot.L")


@gives("no legs")
def one_leg():
    with editing(named("Walker")) as bones:
        for part in ("toe", "foot", "shin", "thigh"):
            bones.remove(bones[f"{part}.L"])


@gives("no legs")
def no_bones():
    with editing(named("Walker")) as bones:
        for bone in list(bones):
            bones.remove(bone)


@gives("scale of zero")
def flattened_rig():
    named("Walker").scale.x = 0


@gives("scale of zero")
def bone_of_no_scale():
    named("Walker").pose.bones["shin.R"].scale = (0, 0, 0)


@gives("not a number")
def rig_at_nan():
    named("Walker").location.x = nan


@gives("check the scene's scale")
def rig_the_size_of_a_mite():
    named("Walker").scale = (1e-4,) * 3


@gives("shorter than one step|its unit is unclear")
def rig_the_size_of_a_mountain():
    named("Walker").scale = (1e4,) * 3


@gives("no walk or run")
def rig_upside_down():
    named("Walker").rotation_euler.y = 3.14159


@gives("linked from another file")
def linked_rig():
    link(named("Walker"))


@gives(WORKS)
def hidden_rig():
    named("Walker").hide_viewport = True


@gives(WORKS)
def constraint_cycle():
    for one, other in (("hand.L", "hand.R"), ("hand.R", "hand.L")):
        copy = named("Walker").pose.bones[one].constraints.new("COPY_ROTATION")
        copy.target, copy.subtarget = named("Walker"), other


@gives(WORKS)
def empty_skin():
    named("Walker").children[0].data.clear_geometry()


@gives(WORKS)
def skin_without_weights():
    named("Walker").children[0].vertex_groups.clear()


@gives("vertices that are not numbers")
def skin_with_nan_vertices():
    for vertex in list(named("Walker").children[0].data.vertices)[::7]:
        vertex.co.z = nan


@gives(WORKS)
def skin_of_no_scale():
    named("Walker").children[0].scale = (0, 0, 0)
