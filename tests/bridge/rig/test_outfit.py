"""A character is all that moves with it, and what it carries is told from its body."""

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree
from support import outfits
from support.checks import file_state
from support.outfits import ATTACHMENTS, CLOG, by_child_of, by_parent, by_weights, wear
from support.playback import skin_tracks
from support.rigs import editing, key

import surefoot
from surefoot import demo
from surefoot.bridge.shot import read_shot
from surefoot.options import Options

FRAME = 12
TRAY = "hand.R", (-0.1, 0.05, 0.78), (0.35, 0.4, 0.8)
THINGS = {
    "tray": TRAY,
    "sword": ("hand.L", (-0.255, -0.1, 0.79), (-0.235, 0.9, 0.81)),
    "pouch": ("hips", (-0.06, -0.21, 0.88), (0.06, -0.12, 1.0)),
    "rucksack": ("chest", (-0.15, -0.35, 1.1), (0.15, -0.1, 1.5)),
}


def named(each):
    return each.__name__


@pytest.fixture(autouse=True)
def floor():
    return demo.add_box((-3, -3, -1), (3, 9, 0), "Floor")


def shot_of(walker, **options):
    return read_shot(walker, Options(keep_timing=True, **options))


def posed(shot):
    return shot.rig.character.skin.pose(shot.brief.clips.source.clip)[FRAME - 1]


@pytest.mark.parametrize("attach", ATTACHMENTS, ids=named)
def test_a_tray_is_carried_skin_and_no_scenery_however_it_is_attached(walker, attach):
    tray = wear(walker, attach, *TRAY)
    bpy.context.scene.frame_set(30)
    before = file_state()
    shot = shot_of(walker)
    assert file_state() == before
    assert shot.brief.scene.terrain.names == ("Floor",)
    skin = shot.rig.character.skin
    own = skin.meshes == skin.names.index(tray.name)
    assert (skin.carried == own).all()
    (corners,) = skin_tracks(tray, [FRAME])
    assert KDTree(posed(shot)[own]).query(corners)[0].max() < 0.021  # The tray's thickness.


@pytest.mark.parametrize("attach", ATTACHMENTS, ids=named)
def test_clogs_stand_on_the_floor_however_they_are_attached(walker, floor, attach):
    clogs = outfits.add_clogs(walker, attach)
    floor.location.z = -CLOG
    report = surefoot.bake(walker, goal=demo.add_goal((0, 1.5, -CLOG)))
    frames = range(1, report.frame_end, 2)
    lowest = np.hstack([skin_tracks(clog, frames)[..., 2] for clog in clogs]).min(1)
    assert np.abs(lowest + CLOG).max() < 0.004
    assert not report.problems


def test_an_instanced_collection_and_a_curve_can_be_carried(walker):
    kit, lamp = bpy.data.collections.new("Kit"), demo.add_box((0, 0.5, 1), (0.1, 0.6, 1.1), "Lamp")
    bpy.context.scene.collection.objects.unlink(lamp)
    kit.objects.link(lamp)
    holder, whip = demo.add_goal((0, 0, 0)), demo.add_path([(-0.25, 0, 0.8), (-0.25, 1.0, 0.8)])
    holder.instance_type, holder.instance_collection = "COLLECTION", kit
    whip.data.bevel_depth = 0.01
    by_child_of(walker, holder, "hand.R")
    by_child_of(walker, whip, "hand.L")
    character = shot_of(walker).rig.character
    points, skin = character.skin.pose(character.rest)[0], character.skin
    for thing, reach in ((holder, 0.6), (whip, 1.0)):
        own = skin.carried & (skin.meshes == skin.names.index(thing.name))
        assert points[own, 1].max() == pytest.approx(reach, abs=0.02)


def test_a_prop_is_held_as_the_walk_holds_it_and_not_as_it_is_bound(walker):
    slot = outfits.add_copy(walker, "hand.L", "hand.L")
    sword = wear(walker, by_parent, slot.name, *THINGS["sword"][1:])
    key(slot, "rotation_quaternion", {1: (0.7, 0.7, 0, 0)})
    (corners,) = skin_tracks(sword, [FRAME])
    assert KDTree(posed(shot_of(walker))).query(corners)[0].max() < 0.03


def test_a_prop_that_has_been_let_go_is_scenery(walker):
    wear(walker, by_child_of, *TRAY, "Tray").constraints[0].influence = 0
    shot = shot_of(walker)
    assert "Tray" in shot.brief.scene.terrain.names
    assert "Tray" not in shot.rig.character.skin.names


def test_a_shadow_on_the_root_is_no_sole(walker):
    wear(walker, by_weights, "root", (-0.4, -0.4, -0.002), (0.4, 0.4, 0))
    character = shot_of(walker).rig.character
    assert np.abs(character.skin.pose(character.rest)[0, :, 0]).max() < 0.3


def test_a_retargeted_character_is_neither_skin_nor_in_the_way(walker):
    other = demo.add_character("Other")
    other.location.x = 2
    for bone in other.pose.bones:
        outfits.constrain(bone, "COPY_ROTATION", walker, bone.name)
    shot = shot_of(walker)
    assert (shot.rig.character.skin.names, shot.brief.scene.terrain.names) == (
        ("Walker Skin",),
        ("Floor",),
    )


def test_a_skin_on_envelopes_is_read(walker):
    skin = walker.children[0]
    skin.vertex_groups.clear()
    skin.modifiers[0].use_bone_envelopes = True
    walker.data.bones["root"].use_deform = False
    character = shot_of(walker).rig.character
    lowest = character.skin.pose(character.rest)[0, :, 2] < 0.01
    feet = {joint for leg in character.legs for joint in (leg.foot, leg.toe)}
    assert set(character.skin.owners()[lowest]) == feet


@pytest.mark.parametrize("sit", [False, True], ids=["outline", "dense"])
@pytest.mark.parametrize("thing", THINGS)
def test_a_thing_in_the_bodys_own_mesh_is_told_from_the_body(walker, floor, thing, sit):
    bone, low, high = THINGS[thing]
    skin = walker.children[0]
    outfits.join(skin, [wear(walker, by_weights, bone, low, high)])
    outfits.split_every_edge(skin)
    character = read_shot(walker, Options(sit=floor if sit else None)).rig.character
    points, carried = character.skin.pose(character.rest)[0], character.skin.carried
    assert points[carried].min(0) == pytest.approx(low, abs=0.021)
    assert points[carried].max(0) == pytest.approx(high, abs=0.021)
    assert len(character.skin.flesh.coordinates) == (~carried).sum()


def test_rigid_limbs_and_a_helmet_are_the_body(walker):
    bpy.data.objects.remove(walker.children[0])
    for bone in walker.data.bones[1:]:
        ends = np.array([bone.head_local, bone.tail_local])
        wear(walker, by_parent, bone.name, ends.min(0) - 0.02, ends.max(0) + 0.02, bone.name)
    wear(walker, by_parent, "head", (-0.15, -0.15, 1.65), (0.15, 0.15, 1.9), "Helmet")
    assert not shot_of(walker).rig.character.skin.carried.any()


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize(
    "dress", [outfits.add_robe, outfits.add_closed_robe, outfits.add_flares], ids=named
)
def test_a_hem_is_no_sole(walker, dress, is_joined):
    def footprint():
        character = shot_of(walker).rig.character
        own = np.isin(character.skin.owners(), character.subtree(character.legs[0].foot))
        plan = character.skin.pose(character.rest)[0, own, :2]
        return np.array([plan.min(0), plan.max(0)])

    skin, bare = walker.children[0], footprint()
    clothes = dress(walker)
    if is_joined:
        outfits.join(skin, clothes)
    assert footprint() == pytest.approx(bare, abs=0.016)
    assert shot_of(walker).rig.character.skin.carried.any()


def test_every_bake_has_an_outline_of_the_whole_body(walker):
    with editing(walker) as bones:
        bones["head"].length = 3
    shot = shot_of(walker)
    points, (vertices,) = posed(shot), skin_tracks(walker.children[0], [FRAME])
    directions = np.random.default_rng(0).normal(size=(3, 300))
    directions /= np.linalg.norm(directions, axis=0)
    assert ((vertices @ directions).max(0) - (points @ directions).max(0)).max() < 0.015
    assert KDTree(points).query(vertices)[0].max() < 0.13
    assert (points[:, 2] > 0.4).sum() < 700
