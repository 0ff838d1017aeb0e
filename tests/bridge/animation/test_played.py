"""What is read is what Blender plays, whatever the current frame shows."""

import bpy
import numpy as np
import pytest
from support import outfits
from support.control_rigs import add_leg_ik
from support.playback import skin_tracks
from support.rigs import key, play_matrices, worst_miss

import surefoot
from surefoot import demo
from surefoot.bridge.animation import read_source
from surefoot.bridge.rig import read_rig

LAST = 33


def delta_location(walker):
    key(walker, "delta_location", {1: (0, 0, 0), LAST: (0.2, 0.4, 0)})


def delta_rotation(walker):
    key(walker, "delta_rotation_euler", {1: (0, 0, 0), LAST: (0, 0, 0.3)})


def delta_scale(walker):
    key(walker, "delta_scale", {1: (1, 1, 1), LAST: (1.02, 1.02, 1.02)})


def _switched(owner, kind, setting, values):
    target = demo.add_goal((0.1, 0.1, 0))
    target.rotation_euler.z = 0.2
    constraint = outfits.constrain(owner, kind, target)
    if kind == "COPY_ROTATION":
        constraint.mix_mode = "BEFORE"
    key(constraint, setting, values)


def object_constraint_enabled(walker):
    _switched(walker, "COPY_LOCATION", "enabled", {1: False, 3: True})


def object_constraint_unmuted(walker):
    _switched(walker, "COPY_LOCATION", "mute", {1: True, 3: False})


def object_constraint_faded_in(walker):
    _switched(walker, "COPY_LOCATION", "influence", {1: 0, LAST: 1})


def bone_constraint_enabled(walker):
    _switched(walker.pose.bones["chest"], "COPY_ROTATION", "enabled", {1: False, 10: True})


def bone_constraint_faded_in(walker):
    _switched(walker.pose.bones["chest"], "COPY_ROTATION", "influence", {1: 0, LAST: 1})


@pytest.mark.parametrize(
    "change",
    [
        *(delta_location, delta_rotation, delta_scale),
        *(object_constraint_enabled, object_constraint_unmuted, object_constraint_faded_in),
        *(bone_constraint_enabled, bone_constraint_faded_in),
    ],
)
def test_what_is_keyed_to_come_on_later_is_read_and_the_result_plays_as_solved(
    scene, walker, change
):
    demo.add_floor()
    change(walker)
    scene.frame_set(1)
    rig = read_rig(walker)
    source = read_source(rig, keep_timing=True)
    assert (
        worst_miss(source.clip, play_matrices(walker, rig.character.joints, source.frames)) < 1e-4
    )
    for options in ({"keep_timing": True}, {"goal": demo.add_goal((0, 2, 0))}):
        scene.frame_set(1)
        assert not [
            each for each in surefoot.bake(walker, **options).problems if "plays" in each.message
        ]


def test_a_pole_that_hangs_from_the_rig_goes_with_the_walk_that_is_read(scene):
    walker = add_leg_ik(demo.add_character())
    pole = demo.add_goal((-0.09, 0.7, 0.5))
    outfits.at_rest(walker, lambda: outfits.by_parent(walker, pole, "hips"))
    pole.matrix_parent_inverse.translation.z -= 0.7
    walker.pose.bones["shin.L"].constraints[0].pole_target = pole
    walk, joints = walker.animation_data.action, read_rig(walker).character.joints
    played = play_matrices(walker, joints, range(1, LAST + 1))
    key(walker.pose.bones["root"], "location", {1: (0, 0, 0)})
    walker.animation_data.action = None
    key(walker.pose.bones["root"], "location", {1: (5, 0, 0)})
    source = read_source(read_rig(walker), action=walk, keep_timing=True)
    assert worst_miss(source.clip, played) < 1e-4


def test_a_walk_that_switches_rotation_modes_is_refused_by_name(scene, walker):
    key(walker.pose.bones["foot.R"], "rotation_mode", {9: "XYZ", 1: "QUATERNION"})
    with pytest.raises(surefoot.SurefootError, match=r'rotation mode of "foot.R"'):
        read_source(read_rig(walker))


def lowest(walker, report):
    return skin_tracks(walker.children[0], range(1, report.frame_end, 2))[..., 2].min(1)


@pytest.mark.parametrize("inherit", ["NONE", "AVERAGE", "ALIGNED", "FIX_SHEAR"])
def test_soles_are_measured_with_the_scale_that_they_inherit(walker, inherit):
    demo.add_floor()
    for side in "LR":
        walker.data.bones[f"foot.{side}"].inherit_scale = inherit
        walker.pose.bones[f"thigh.{side}"].scale = 3 * [1.2]
    report = surefoot.bake(walker, goal=demo.add_goal((0, 2, 0)))
    assert np.abs(lowest(walker, report)).max() < 0.003
    assert not report.problems


@pytest.mark.parametrize("owner", ["", "root", "foot.L"])
@pytest.mark.parametrize("shown", [0.0001, 0.7])
def test_a_named_walk_has_its_own_scales(scene, walker, owner, shown):
    demo.add_floor()
    scaled, walk = walker.pose.bones.get(owner, walker), walker.animation_data.action
    key(scaled, "scale", {1: 3 * [1.2]})
    walker.animation_data.action = bpy.data.actions.new("Shrink")
    key(scaled, "scale", {1: 3 * [shown]})
    scene.frame_set(1)
    report = surefoot.bake(walker, action=walk, goal=demo.add_goal((0, 2, 0)))
    assert np.abs(lowest(walker, report)).max() < 0.003
    assert not report.problems
