"""Ways to spoil the `walker` and `stairs` fixtures, and what the message then has to say."""

import bpy


def _no_armature(walker, _stairs):
    bpy.data.batch_remove([walker, *walker.children])


def _no_animation(walker, _stairs):
    bpy.data.actions.remove(walker.animation_data.action)


def _no_walk(walker, stairs):
    _no_animation(walker, stairs)
    arm = walker.pose.bones["upper_arm.R"]
    for frame, pose in [(1, (1, 0, 0, 0)), (30, (0.8, 0.6, 0, 0)), (60, (1, 0, 0, 0))]:
        arm.rotation_quaternion = pose
        arm.keyframe_insert("rotation_quaternion", frame=frame)


def _no_ground(_walker, stairs):
    stairs.mesh.location.x = 20


def _high_riser(_walker, stairs):
    stairs.mesh.scale.z = 5


MISTAKES = {
    "no armature": (_no_armature, "no armature"),
    "no animation": (_no_animation, '"Walker" has no animation'),
    "no walk": (_no_walk, "no walk or run"),
    "no ground": (_no_ground, "no ground"),
    "high riser": (_high_riser, r'"Stairs".*0\.85 m riser'),
}
