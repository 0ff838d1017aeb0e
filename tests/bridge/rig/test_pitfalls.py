"""However a character is rigged and animated, it bakes as the clean one does."""

from functools import cache
from math import pi

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support import rig_messes
from support.checks import assert_clean_climb
from support.playback import joint_tracks, play, skin_tracks
from support.rigs import curves_of, editing, key_values, play_matrices, rekeyed, scene_frames

import surefoot
from surefoot import demo
from surefoot.bridge.animation.actions import all_curves
from surefoot.core.errors import SurefootError
from surefoot.core.request import WORK_RATE

SAME = 0.0015  # m
# Between two keys, Blender plays a bone a millimetre or two differently in each rotation mode,
# roll and hierarchy. With a key on every sample, the messy walk is exactly the clean one.
ON_KEYS = round(WORK_RATE)


def start(fps=ON_KEYS, travel=True):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = fps
    walker = demo.add_character()
    demo.add_walk(walker, strides=2, travel=travel)
    stairs = demo.add_staircase(steps=3, lead=1.6, landing=1.0)
    return walker, stairs, demo.add_path(stairs.route)


def baked_skin(walker, path, every=7):
    report = surefoot.bake(walker, path=path)
    return skin_tracks(walker.children[0], range(report.frame_start, report.frame_end + 1, every))


@cache
def clean():
    walker, _, path = start()
    return baked_skin(walker, path)


def assert_same(skin, expected, within=SAME):
    assert skin.shape == expected.shape
    assert np.linalg.norm(skin - expected, axis=-1).max() < within


@pytest.mark.parametrize("mess", rig_messes.MESSES, ids=lambda mess: mess.__name__)
def test_a_messy_rig_bakes_as_the_clean_one_and_again(mess):
    expected = clean()
    walker, _, path = start()
    mess(walker)
    modes = [bone.rotation_mode for bone in walker.pose.bones]
    assert_same(baked_skin(walker, path), expected)
    assert_same(baked_skin(walker, path), expected)
    assert [bone.rotation_mode for bone in walker.pose.bones] == modes


def test_constrained_twist_bones_still_follow_and_are_not_turned_twice():
    expected = clean()
    walker, _, path = start()
    with editing(walker) as bones:
        twist, foot = bones.new("shin_twist.L"), bones["foot.L"]
        twist.head, twist.tail, twist.roll, twist.parent = (
            foot.head,
            foot.tail,
            foot.roll,
            foot.parent,
        )
    copy = walker.pose.bones["shin_twist.L"].constraints.new("COPY_ROTATION")
    copy.target, copy.subtarget, copy.mix_mode = walker, "foot.L", "AFTER"
    copy.owner_space = copy.target_space = "LOCAL"
    assert_same(baked_skin(walker, path), expected)
    twist, foot = play_matrices(walker, ["shin_twist.L", "foot.L"], scene_frames()).swapaxes(0, 1)
    assert twist == pytest.approx(foot, abs=1e-4)


def link_walker(tmp_path):
    walker, _, _ = start()
    kit = bpy.data.collections.new("Kit")
    for obj in (walker, *walker.children):
        kit.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {kit})
    bpy.data.batch_remove([kit, walker, *walker.children, *bpy.data.actions])
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    return wanted.collections[0]


def test_a_library_override_bakes_and_keeps_its_result_when_saved(tmp_path):
    expected = clean()
    kit = link_walker(tmp_path)
    scene = bpy.context.scene
    own = kit.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if kit in scene.collection.children.values():
        scene.collection.children.unlink(kit)
    assert_same(baked_skin(own.objects["Walker"], bpy.data.objects["Path"]), expected)

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    walker = bpy.data.objects["Walker", None]
    assert_same(skin_tracks(walker.children[0], scene_frames()[::7]), expected)
    assert_same(baked_skin(walker, bpy.data.objects["Path"]), expected)
    assert sum(action.library is None for action in bpy.data.actions) == 1


def test_a_linked_rig_is_told_to_make_an_override(tmp_path):
    with pytest.raises(SurefootError, match=r'"Walker" is linked.*[Oo]verride'):
        surefoot.bake(link_walker(tmp_path).objects["Walker"])


@pytest.mark.parametrize(
    ("mess", "travel", "carrier"),
    [
        (None, True, "hips"),
        (rig_messes.travel_on_root, True, "root"),
        (rig_messes.travel_on_object, True, "object"),
        (None, False, "root"),
    ],
)
def test_the_travel_goes_back_where_the_clip_had_it(mess, travel, carrier):
    walker, stairs, path = start(travel=travel)
    if mess:
        mess(walker)
    surefoot.bake(walker, path=path)
    ends = []
    for frame in (scene_frames()[0], scene_frames()[-1]):
        bpy.context.scene.frame_set(frame)
        ends.append([walker.location.copy(), *(b.location.copy() for b in walker.pose.bones[:2])])
    moved = dict(zip(["object", "root", "hips"], np.diff(ends, axis=0)[0], strict=True))
    assert np.linalg.norm(moved.pop(carrier)) > 3
    assert np.abs(list(moved.values())).max() < 0.3
    if carrier != "hips":
        root = walker.matrix_world @ walker.pose.bones["root"].head
        assert root.z == pytest.approx(stairs.route[-1, 2], abs=0.05)


def baked_at(fps, base):
    """The same walk, in seconds, in a scene of another rate. Its keys fall between frames."""
    walker, _, path = start(30)
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = fps, base
    for curve in curves_of(walker):
        for point in curve.keyframe_points:
            point.co_ui.x = 1 + (point.co.x - 1) * fps / base / 30
        curve.update()
    return walker, surefoot.bake(walker, path=path)


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001), (120, 1)])
def test_the_frame_rate_does_not_change_the_motion(fps, base):
    walker, report = baked_at(fps, base)
    frames = np.arange(1, report.frame_end, max(1, fps // 24))
    result = joint_tracks(walker, frames=frames.tolist())
    walker, _ = baked_at(240, 1)
    assert_same(result, joint_tracks(walker, frames=1 + (frames - 1) * 240 * base / fps), 0.005)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "YXZ", "AXIS_ANGLE"])
@pytest.mark.parametrize("travel", [True, False])
def test_half_frames_stay_smooth_as_the_heading_passes_180_degrees(mode, travel):
    walker, stairs, _ = start(30, travel)
    with rekeyed(walker):
        for name in ("root", "hips"):
            walker.pose.bones[name].rotation_mode = mode
    bpy.data.objects.remove(stairs.mesh)
    demo.add_floor()
    turn = np.linspace(0, 1.5 * pi, 40)
    circle = 1.8 * np.column_stack([np.cos(turn) - 1, np.sin(turn), 0 * turn])
    surefoot.bake(walker, path=demo.add_path(circle))
    frames = np.array(scene_frames())
    whole = joint_tracks(walker, frames=frames.tolist())
    assert_same(joint_tracks(walker, frames=frames[:-1] + 0.5), (whole[1:] + whole[:-1]) / 2, 0.015)
    for curve in curves_of(walker, "rotation_quaternion") + curves_of(walker, "rotation_euler"):
        assert np.abs(np.diff(key_values(curve))).max(initial=0) < pi / 2


@pytest.mark.parametrize("back_to_source", [False, True])
def test_baking_twice_gives_one_result_though_some_bones_have_no_keys(back_to_source):
    walker, _, path = start(travel=False)
    walk = walker.animation_data.action
    for curve in all_curves(walk):
        if any(name in curve.data_path for name in ("toe", "spine", "neck", "head")):
            curve.keyframe_points.clear()
    walker.pose.bones["neck"].matrix_basis = Matrix.Rotation(0.2, 4, "X")
    first = baked_skin(walker, path)
    bpy.context.scene.frame_set(scene_frames()[-1] * 2 // 3)
    if back_to_source:
        walker.animation_data.action = walk
    assert_same(baked_skin(walker, path), first, 1e-5)
    assert len(bpy.data.actions) == 2


def follow_path(walker, stairs, climbing):
    """Carry an in-place cycle along the stairs at its own speed, for longer than its keys."""
    for curve in curves_of(walker):
        curve.modifiers.new("CYCLES")
    ends = stairs.route[[0, -1]] * [1, 1, climbing]
    curve = bpy.data.curves.new("Rail", "CURVE")
    curve.dimensions, points = "3D", curve.splines.new("POLY").points
    points.add(1)
    points.foreach_set("co", np.column_stack([ends, [1, 1]]).ravel())
    rail = bpy.data.objects.new("Rail", curve)
    bpy.context.scene.collection.objects.link(rail)
    follow = walker.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location = rail, True
    bpy.context.scene.frame_end = last = 1 + round(
        (ends[1, 1] - ends[0, 1]) / demo.gait.STRIDE * 33
    )
    for frame in range(1, last + 1):
        follow.offset_factor = (frame - 1) / (last - 1)
        follow.keyframe_insert("offset_factor", frame=frame)


@pytest.mark.parametrize("climbing", [False, True])
def test_a_cycle_on_a_follow_path_constraint_keeps_its_timing_up_the_stairs(climbing):
    walker, stairs, _ = start(30, travel=False)
    follow_path(walker, stairs, climbing)
    frames, before = scene_frames(), joint_tracks(walker, ["hips"])
    report = surefoot.bake(walker, keep_timing=True)
    assert (report.frame_start, report.frame_end) == (frames[0], frames[-1])
    assert_same(joint_tracks(walker, ["hips"])[..., :2], before[..., :2], 0.15)
    result = play(walker)
    assert result.sink < 0.002
    assert result.slide < 0.005
    assert result.end[2] == pytest.approx(stairs.route[-1, 2], abs=0.005)


def test_a_cycle_on_a_follow_path_constraint_can_be_given_a_new_route():
    walker, stairs, path = start(30, travel=False)
    follow_path(walker, stairs, climbing=False)
    bpy.context.scene.frame_end = surefoot.bake(walker, path=path, frames=(1, 67)).frame_end
    assert_clean_climb(walker, stairs)
