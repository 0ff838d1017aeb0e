"""Rigged scenery is scenery, and other characters are in the way but never underfoot."""

import bpy
import numpy as np
import pytest
from support import outfits
from support.crowds import cast_of, hips_apart, wall_with_door
from support.interfaces import refusal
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


@pytest.mark.parametrize("by", ["goal", "path"])
def test_one_who_moves_is_no_wall_and_is_given_way_to(walker, by):
    wall_with_door(3)
    cast = cast_of(walker, [(0, 6), (-2, -1)], [(1, 0), (2, 6)])
    hero, other = cast
    surefoot.bake(hero, **cast[hero])
    bpy.context.scene.frame_set(110)
    assert (hero.matrix_world @ hero.pose.bones["hips"].head).y == pytest.approx(3, abs=0.6)
    path = demo.add_path([(1, 0, 0), (0, 2, 0), (0, 4, 0), (2, 6, 0)])
    assert not surefoot.bake(other, **({"path": path} if by == "path" else cast[other])).problems
    assert hips_apart(cast)[-1, 1, :2] == pytest.approx((2, 6), abs=0.3)


def test_one_who_passes_far_off_changes_nothing(walker):
    cast = cast_of(walker, [(6, 6), (6, 0)], [(0, 0), (0, 5)])
    hero, other = cast
    alone = surefoot.bake(other, **cast[other])
    surefoot.bake(hero, **cast[hero])
    assert surefoot.bake(other, **cast[other]) == alone


def test_an_instance_that_is_carried_across_the_way_is_given_way_to(walker):
    holder = instanced((-3, 2.5, 0))
    for frame, x in ((1, -3), (160, 3)):
        holder.location.x = x
        holder.keyframe_insert("location", frame=frame)
    report = surefoot.bake(walker, goal=demo.add_goal((0, 5, 0)))
    for frame in range(1, report.frame_end, 3):
        ((hips,),) = joint_tracks(walker, ["hips"], [frame])
        bpy.context.scene.frame_set(frame)
        assert np.linalg.norm(hips[:2] - holder.location[:2]) > 0.55


def test_one_who_stops_in_the_doorway_is_named(walker):
    wall_with_door(3)
    cast = cast_of(walker, [(0, 4.5), (0, 3)], [(0, -3), (0, 6)])
    hero, other = cast
    surefoot.bake(hero, **cast[hero])
    assert refusal(surefoot.bake, other, **cast[other]).startswith('"B" cannot get past "A" at (')


def test_the_seat_that_another_has_been_baked_onto_is_taken(walker):
    chair = demo.add_chair((0, 3, 0))
    hero, other = cast_of(walker, [(0, 0), (0, 1)], [(2, 0), (0, 1)])
    surefoot.bake(hero, sit=chair)
    assert 'is taken by "A"' in refusal(surefoot.bake, other, sit=chair)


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
