"""Rigged scenery is scenery, and other characters are in the way but never underfoot."""

import bpy
import numpy as np
import pytest
from support import outfits
from support.playback import joint_tracks
from support.rigs import add_skeleton

import surefoot
from surefoot import demo
from surefoot.bridge.shot import read_shot
from surefoot.options import Options


@pytest.fixture(autouse=True)
def floor():
    return demo.add_floor()


def standing(place):
    other = demo.add_character("Other")
    other.location = place
    return other


def lying(place):
    other = standing(np.add(place, (-0.9, 0, 0.1)))
    other.rotation_euler = (np.pi / 2, 0, np.pi / 2)
    return other


def tiny(place):
    other = standing(place)
    other.scale = 3 * [0.15]
    return other


def unnamed(place):
    other = standing(place)
    for number, bone in enumerate(other.data.bones):
        bone.name = f"Bone.{number:03}"
    return other


def instanced(place):
    other, extras = standing((0, 0, 0)), bpy.data.collections.new("Extras")
    for obj in (other, *other.children):
        bpy.context.scene.collection.objects.unlink(obj)
        extras.objects.link(obj)
    holder = demo.add_goal(place)
    holder.instance_type, holder.instance_collection = "COLLECTION", extras
    return holder


def touching_the_walker(place):
    other = standing(place)
    outfits.constrain(
        other.pose.bones["hand.L"], "COPY_ROTATION", bpy.data.objects["Walker"], "hand.R"
    )
    return other


@pytest.mark.parametrize("add", [standing, lying, tiny, unnamed, instanced, touching_the_walker])
def test_the_way_goes_round_another_character_and_never_over(walker, add):
    other, goal = add((0, 2, 0)), demo.add_goal((0, 4, 0))
    terrain = read_shot(walker, Options()).brief.scene.terrain
    assert terrain.names == ("Floor", other.name)
    grid = np.random.default_rng(0).uniform((-1, 1.5), (1, 2.5), (2000, 2))
    assert terrain.height(grid, np.inf).max() == 0
    report = surefoot.bake(walker, goal=goal)
    hips = joint_tracks(walker, ["hips"], range(1, report.frame_end + 1, 3))[:, 0]
    assert np.linalg.norm(hips[:, :2] - (0, 2), axis=1).min() > 0.35
    assert hips[:, 2].max() < 1
    assert hips[-1, :2] == pytest.approx((0, 4), abs=0.2)
    assert not report.problems


@pytest.mark.parametrize("part", [lambda other: other, lambda other: other.children[0]])
def test_another_character_can_be_the_goal(walker, part):
    report = surefoot.bake(walker, goal=part(standing((0, 3, 0))))
    ((hips,),) = joint_tracks(walker, ["hips"], [report.frame_end])
    assert 0.35 < np.linalg.norm(hips[:2] - (0, 3)) < 1.1


def test_a_spare_copy_on_the_same_spot_is_not_in_the_way(walker):
    standing((0, 0, 0))
    assert read_shot(walker, Options()).brief.scene.terrain.names == ("Floor",)


def test_one_who_takes_the_same_path_in_turn_is_not_in_the_way(walker):
    standing((3, 0, 0))
    path = demo.add_path([(3, 0, 0), (3, 3, 0)])
    assert not surefoot.bake(walker, path=path, start=60).problems


def test_a_rigged_platform_is_ground_as_it_is_posed(walker):
    rig = add_skeleton([("lift", None, (0, 2, 0), (0, 2, 1))])
    outfits.weigh(demo.add_box((-1, 1, 0), (1, 3, 0.1), "Platform"), rig, {"lift": 1})
    rig.pose.bones["lift"].location.y = 0.05
    terrain = read_shot(walker, Options()).brief.scene.terrain
    assert terrain.height(np.array([[0.0, 2.0]]), np.inf) == pytest.approx(0.15)


def test_the_deck_of_a_rigged_boat_that_carries_the_character_is_ground(walker, floor):
    boat = add_skeleton([("hull", None, (0, 0, 0), (0, 1, 0))])
    for obj in (floor, walker):
        outfits.by_child_of(boat, obj, "hull")
    assert read_shot(walker, Options()).brief.scene.terrain.names == ("Floor",)
