"""Baking again keeps every edit, and follows what has been renamed or deleted."""

import bpy
import numpy as np
import pytest
from support import rig_messes
from support.checks import file_state
from support.playback import joint_tracks, skin_tracks
from support.rigs import curves_of, key, push_down

import surefoot
from surefoot import SurefootError, demo
from surefoot.bridge import tags
from surefoot.bridge.animation.actions import all_curves

THIN = 0.01


@pytest.fixture
def bake(walker):
    demo.add_floor()
    goal = demo.add_goal((0, 1.5, 0))
    return lambda **options: surefoot.bake(walker, **{"goal": goal} | options)


def as_released(walker):
    """Take from a baked file all that 0.1.0 did not store."""
    result = walker[tags.LAST_RESULT]
    result[tags.FINGERPRINT] = result[tags.FINGERPRINT].partition(":")[0]
    del result[tags.BONES]
    walker.pop(tags.MARKERS, None)


def as_baked(walker):
    pass


VERSIONS = pytest.mark.parametrize("version", [as_baked, as_released])


def pull_a_handle(action, curve):
    curve.keyframe_points[1].handle_right.y += 0.01


def lengthen_a_handle(action, curve):
    point = curve.keyframe_points[1]
    point.handle_right = point.co + 1.5 * (point.handle_right - point.co)


def flatten_a_tangent(action, curve):
    point = max(curve.keyframe_points[1:-1], key=lambda key: abs(key.handle_right.y - key.co.y))
    point.handle_left.y = point.handle_right.y = point.co.y


EDITS = {
    "handle": pull_a_handle,
    "longer handle": lengthen_a_handle,
    "flat tangent": flatten_a_tangent,
    "handle type": lambda _, curve: setattr(curve.keyframe_points[1], "handle_left_type", "FREE"),
    "key type": lambda _, curve: setattr(curve.keyframe_points[1], "type", "BREAKDOWN"),
    "modifier": lambda _, curve: curve.modifiers.new("NOISE"),
    "muted curve": lambda _, curve: setattr(curve, "mute", True),
    "locked curve": lambda _, curve: setattr(curve, "lock", True),
    "muted group": lambda _, curve: setattr(curve.group, "mute", True),
    "renamed group": lambda _, curve: setattr(curve.group, "name", "Mine"),
    "pose marker": lambda action, _: action.pose_markers.new("Look"),
    "frame range": lambda action, _: setattr(action, "use_frame_range", True),
    "property": lambda action, _: action.__setitem__("approved", True),
    "asset": lambda action, _: (action.asset_mark(), setattr(action, "use_fake_user", False)),
}


@VERSIONS
@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_result_is_kept_and_the_report_says_so(walker, bake, edit, version):
    bake(thin=THIN)
    version(walker)
    EDITS[edit](
        walker.animation_data.action, curves_of(walker, '"thigh.L"].rotation_quaternion')[1]
    )
    report = bake(thin=THIN)
    assert bpy.data.actions.keys() == ["Walk", "Walk Surefoot", report.action]
    assert bpy.data.actions["Walk Surefoot"].use_fake_user
    assert any('kept, as "Walk Surefoot"' in note for note in report.notes)


@VERSIONS
@pytest.mark.parametrize("thin", [None, THIN])
def test_a_result_that_was_only_looked_at_is_replaced(walker, bake, thin, version):
    bake(thin=thin, start=5000)
    version(walker)
    for curve in curves_of(walker):
        curve.select, curve.hide, curve.group.show_expanded = False, True, True
        curve.keyframe_points[0].select_control_point = False
    assert not bake(thin=thin).notes
    assert bpy.data.actions.keys() == ["Walk", "Walk Surefoot"]


def test_a_results_influence_is_kept(walker, bake):
    bake()
    walker.animation_data.action_influence = 0.5
    assert not bake().problems
    assert walker.animation_data.action_influence == 0.5


def settings_of(strip):
    names = "frame_start action_frame_start scale blend_in use_reverse blend_type extrapolation"
    return [getattr(strip, name) for name in names.split()]


def test_a_strip_keeps_its_settings_and_an_untrimmed_end_follows_the_result(walker, bake):
    bake(nla=True)
    (strip,) = walker.animation_data.nla_tracks[-1].strips
    strip.action_frame_start, strip.scale, strip.blend_in, strip.use_reverse = 20, 1.5, 4, True
    strip.frame_start_ui, strip.extrapolation = 100, "HOLD_FORWARD"
    before = settings_of(strip)
    report = bake(goal=demo.add_goal((0, 3, 0)))
    assert settings_of(strip) == before
    assert strip.action_frame_end == report.frame_end
    assert strip.frame_end == pytest.approx(100 + 1.5 * (report.frame_end - 20))
    assert not report.problems


def test_both_halves_of_a_split_strip_are_refilled(walker, bake):
    report = bake(nla=True)
    strips = walker.animation_data.nla_tracks[-1].strips
    strips[0].action_frame_end = 30
    second = strips.new("Rest", 200, strips[0].action)
    second.action_frame_start = 30
    start = second.frame_start
    bake()
    assert bpy.data.actions.keys() == ["Walk", "Walk Surefoot"]
    cuts = [(each.frame_start, each.action_frame_start, each.action_frame_end) for each in strips]
    assert cuts == [(1, 1, 30), (start, 30, report.frame_end)]
    assert {each.action.name for each in strips} == {"Walk Surefoot"}


def test_polish_on_a_bone_that_the_walk_leaves_alone_is_not_baked_in(scene, walker, bake):
    frames = range(1, bake(nla=True).frame_end, 5)
    key(walker.pose.bones["root"], "location", {1: (0, 0, 0), 40: (0.3, 0, 0.1)})
    before = joint_tracks(walker, frames=frames)
    scene.frame_set(40)
    assert not bake().problems
    assert np.abs(joint_tracks(walker, frames=frames) - before).max() < 1e-4


@VERSIONS
@pytest.mark.parametrize("mess", [as_baked, rig_messes.hinged])
def test_renamed_bones_are_followed_again_and_again(walker, bake, version, mess):
    mess(walker)
    frames = range(1, bake().frame_end, 7)
    version(walker)
    before, walk = skin_tracks(walker.children[0], frames), bpy.data.actions["Walk"]
    paths = [curve.data_path for curve in all_curves(walk)]
    for prefix in ("z:", 'a "b":'):
        for bone in walker.data.bones:
            bone.name = (
                prefix + bone.name if "arm" in bone.name or "hips" in bone.name else bone.name
            )
        for _ in range(2):
            assert not bake(bones={"hips": "hips"}).notes
            assert np.abs(skin_tracks(walker.children[0], frames) - before).max() < 1e-4
    assert bpy.data.actions.keys() == ["Walk", "Walk Surefoot"]
    assert [curve.data_path for curve in all_curves(walk)] == paths


def test_bones_that_were_renamed_while_the_walk_did_not_play_are_named(walker, bake):
    walk, walker.animation_data.action = walker.animation_data.action, None
    walker.data.bones["forearm.L"].name = "elbow.L"
    assert any('lacks: "forearm.L"' in note for note in bake(action=walk).notes)


def test_a_starred_track_can_be_renamed(walker, bake):
    rig_messes.starred_strip(walker)
    first = bake()
    walker.animation_data.nla_tracks[0].name = "Take 2"
    assert bake().summary() == first.summary()


def test_a_result_in_a_meta_strip_is_refilled(walker, bake):
    bake()
    push_down(walker).select = True
    area = bpy.context.window_manager.windows[0].screen.areas[0]
    area.type = "NLA_EDITOR"
    walker.select_set(True)
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area):
        bpy.ops.nla.meta_add()
    report = bake(goal=demo.add_goal((0, 3, 0)))
    assert joint_tracks(walker, ["hips"], [report.frame_end])[0, 0, 1] == pytest.approx(3, abs=0.2)


def markers():
    return sorted((marker.frame, marker.name) for marker in bpy.context.scene.timeline_markers)


@VERSIONS
def test_markers_follow_the_characters_name(walker, bake, version):
    if version is as_released and bpy.app.version < (4, 4):
        pytest.skip("Only a slot tells the name that 0.1.0 knew")
    bake(markers=True)
    version(walker)
    expected = [(frame, name.replace("Walker", "Hero")) for frame, name in markers()]
    walker.name = "Hero"
    bake(markers=True)
    assert markers() == expected


def test_a_duplicate_leaves_the_originals_markers_alone(walker, bake):
    bake(markers=True)
    before, twin = markers(), walker.copy()
    bpy.context.scene.collection.objects.link(twin)
    surefoot.bake(twin, keep_timing=True)
    assert markers() == before


def test_markers_that_were_moved_deleted_or_given_a_camera_stay_so(scene, bake):
    bake(markers=True)
    moved, deleted, cut = scene.timeline_markers[:3]
    moved.frame += 2
    cut.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.timeline_markers.remove(deleted)
    before, kept = markers(), sorted((each.frame, each.name) for each in (moved, cut))
    for _ in range(2):
        bake(markers=True)
        assert markers() == before
    bake()
    assert markers() == kept


@pytest.mark.parametrize("role", ["goal", "sit", "path"])
@pytest.mark.parametrize("is_unlinked", [True, False])
def test_a_deleted_guide_is_refused_and_nothing_changes(scene, bake, role, is_unlinked):
    guide = demo.add_path([(0, 0, 0), (0, 2, 0)])
    (scene.collection.objects.unlink if is_unlinked else bpy.data.objects.remove)(guide)
    before = file_state()
    with pytest.raises(SurefootError, match="has been deleted"):
        bake(**{role: guide})
    assert file_state() == before
