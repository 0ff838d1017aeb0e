"""Hands hold rails and objects, and obey their markers."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from support.checks import assert_clean_climb
from support.interfaces import addon, by_api, by_command, by_operator, refusal
from support.playback import joint_tracks, skin_tracks

import surefoot
from surefoot import demo

pytestmark = pytest.mark.usefixtures(addon.__name__)
TOUCH = 0.012  # m


def add_rail(stairs, aside, height=0.95):
    """A round bar beside a flight."""
    points = stairs.route[1:-1]
    onward = np.gradient(points[:, :2], axis=0)
    right = onward[:, ::-1] * [1, -1] / np.linalg.norm(onward, axis=1)[:, None]
    level = np.linspace(points[0, 2], points[-1, 2], len(points)) + height
    rail = demo.add_path(np.column_stack([points[:, :2] + aside * right, level]), lift=0)
    rail.name, rail.data.bevel_depth = "Rail", 0.022
    return rail


def gaps(walker, side, thing):
    """From the skin of a hand to a thing, on each frame."""
    scene = bpy.context.scene
    (skin,) = [obj for obj in scene.objects if obj.find_armature() == walker]
    group = skin.vertex_groups[f"hand.{side}"].index
    own = [v.index for v in skin.data.vertices if any(g.group == group for g in v.groups)]
    faces = [face.vertices[:] for face in skin.data.polygons if set(face.vertices) <= set(own)]
    shown = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    tree = BVHTree.FromPolygons(
        [v.co for v in shown.vertices], [f.vertices for f in shown.polygons]
    )
    found = []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        (points,), back = skin_tracks(skin, [frame]), thing.matrix_world.inverted()
        near = [*points[own], *(points[list(face)].mean(0) for face in faces)]
        found.append(min(tree.find_nearest(back @ Vector(point))[3] for point in near))
    return np.array(found)


def on_the_flight(walker, stairs):
    hips = joint_tracks(walker, ["hips"])[:, 0, 2]
    return (hips > hips[0] + stairs.treads.min() - stairs.route[0, 2] + 0.1) & (
        hips < hips[0] + stairs.treads.max() - stairs.route[0, 2] - 0.1
    )


@pytest.mark.parametrize(
    ("rise", "turn", "aside"), [(0.17, 0, 0.7), (-0.17, 0, -0.6), (0.17, 9, -0.6)]
)
def test_the_nearer_hand_holds_a_rail_with_a_soft_elbow(walker, rise, turn, aside):
    stairs = demo.add_staircase(steps=9, rise=rise, turn=turn, width=1.5)
    rail, side = add_rail(stairs, aside), "LR"[aside > 0]
    report = surefoot.bake(walker, path=demo.add_path(stairs.route), rails=True)
    assert not report.problems
    away, flight = gaps(walker, side, rail), on_the_flight(walker, stairs)
    assert (away[flight] < TOUCH).mean() > 0.9
    assert min(away[0], away[-1]) > 0.2
    arm = joint_tracks(walker, [f"{name}.{side}" for name in ("upper_arm", "forearm", "hand")])
    upper, lower = np.diff(arm[flight], axis=1).swapaxes(0, 1)
    bends = np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(1))
    assert np.degrees(bends).min() > 20
    bpy.data.objects.remove(rail)
    assert_clean_climb(walker, stairs)


@pytest.mark.parametrize("bake", [by_api, by_operator, by_command])
def test_a_side_is_chosen_in_every_interface(walker, stairs, path, bake):
    add_rail(stairs, 0.5)
    name = add_rail(stairs, -0.55).name
    bake(walker, {"path": path, "rails": True, "rail_side": "left"})
    assert (gaps(bpy.data.objects["Walker"], "L", bpy.data.objects[name]) < TOUCH).sum() > 30


def test_the_report_says_that_there_is_no_rail(walker, path):
    assert "No rail is held" in " ".join(surefoot.bake(walker, path=path, rails=True).notes)


@pytest.fixture
def handle():
    """At a goal, where it rises from frame 120 to 150."""
    demo.add_floor()
    handle = demo.add_box((-0.05, -0.05, -0.03), (0.05, 0.05, 0), "Handle")
    for frame, height in ((120, 1.0), (150, 1.2)):
        handle.location = -0.25, 1.9, height
        handle.keyframe_insert("location", frame=frame)
    return handle


def test_a_hand_stays_on_what_moves(walker, handle):
    goal = demo.add_goal((0, 1.5, 0))
    surefoot.bake(walker, goal=goal, wait=4, hold=handle, hand="left", during=(110, 160))
    away = gaps(walker, "L", handle)
    assert away[109:160].max() < TOUCH
    assert min(away[0], away[-1]) > 0.1


def test_a_hold_out_of_reach_is_refused_with_frames_that_would_do(walker, handle):
    goal = demo.add_goal((0, 1.5, 0))
    message = refusal(surefoot.bake, walker, goal=goal, wait=4, hold=handle, during=(2, 10))
    assert '"Handle"' in message and "Hold it within frames" in message


def test_hand_markers_are_moved_and_deleted_like_footprints(walker):
    stairs = demo.add_staircase(steps=9)
    rail, options = add_rail(stairs, 0.55), {"path": demo.add_path(stairs.route), "rails": True}
    surefoot.plan(walker, **options)
    marker = surefoot.footprints(walker, hands=True)[1]
    marker.location += Vector((0, 0.29, 0.17)) * 0.3
    wanted = marker.location.copy()
    surefoot.bake(walker, **options)
    assert abs(marker.location.y - wanted.y) < 0.02
    held, markers = gaps(walker, "R", rail) < TOUCH, surefoot.footprints(walker, hands=True)
    bpy.data.objects.remove(markers[2])
    surefoot.bake(walker, **options)
    assert len(surefoot.footprints(walker, hands=True)) == len(markers) - 1
    assert (gaps(walker, "R", rail) < TOUCH).sum() < held.sum() - 15
