"""A character's skin points lie on its meshes as the viewport shows them."""

import bmesh
import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree
from support import rig_messes
from support.checks import file_state
from support.playback import skin_tracks

import surefoot
from surefoot import demo
from surefoot.bridge.animation import read_source
from surefoot.bridge.rig import belongs_to_character, read_rig

FRAME = 12


def posed_points(walker):
    rig = read_rig(walker)
    return rig.character.skin.pose(read_source(rig, keep_timing=True).clip)[FRAME - 1]


def on_feet(character):
    feet = [joint for leg in character.legs for joint in (leg.foot, leg.toe)]
    return character.skin.pose(character.rest)[0, np.isin(character.skin.owners(), feet)]


def subdivided(walker):
    walker.children[0].modifiers.new("Smooth", "SUBSURF").levels = 1
    walker.children[0].modifiers.move(1, 0)


def half_with_a_mirror(walker):
    skin, mesh = walker.children[0], bmesh.new()
    mesh.from_mesh(skin.data)
    bmesh.ops.delete(mesh, geom=[vertex for vertex in mesh.verts if vertex.co.x < -1e-4])
    mesh.to_mesh(skin.data)
    skin.modifiers.new("Mirror", "MIRROR")
    skin.modifiers.move(1, 0)


def thick_soles(walker):
    skin = walker.children[0]
    skin.shape_key_add()
    thick = skin.shape_key_add()
    thick.value = 1
    for point in thick.data:
        point.co.z -= 0.03 * (point.co.z < 0.01)


def enlarged(walker):
    walker.pose.bones["hips"].scale = (1.3, 1.3, 1.3)


@pytest.mark.parametrize(
    "change",
    [
        *(subdivided, half_with_a_mirror, thick_soles, enlarged),
        *(rig_messes.fbx_transform, rig_messes.split_legs),
    ],
    ids=lambda change: change.__name__,
)
def test_the_points_cover_the_skin_as_it_is_shown(walker, change):
    change(walker)
    before = file_state()
    points = posed_points(walker)
    assert file_state() == before
    assert walker.data.pose_position == "POSE"
    (vertices,) = skin_tracks(walker.children[0], [FRAME])
    gaps = KDTree(points).query(vertices)[0]
    assert gaps.max() < 0.08
    for side in (vertices[:, 0] < 0, vertices[:, 0] > 0):
        lowest = vertices[side, 2].argmin()
        assert gaps[side][lowest] < 0.015
    assert points[:, 2].min() == pytest.approx(vertices[:, 2].min(), abs=3e-4)


@pytest.mark.parametrize("size", [0.5, 1, 4])
def test_a_coarse_sole_is_covered_closely_at_any_size(size):
    walker = demo.add_character(skin=False)
    shoe = demo.add_box((0.04, -0.07, 0), (0.14, 0.2, 0.06), "Shoe")
    shoe.parent, shoe.modifiers.new("Armature", "ARMATURE").object = walker, walker
    shoe.vertex_groups.new(name="foot.R").add(range(8), 1, "REPLACE")
    walker.scale = 3 * [size]
    sole = np.random.default_rng(0).uniform((0.04, -0.07, 0), (0.14, 0.2, 0), (500, 3))
    points = on_feet(read_rig(walker).character) / size
    assert KDTree(points).query(sole)[0].max() < 0.016  # Less than a nosing reaches.
    assert points.min(0) == pytest.approx([0.04, -0.07, 0], abs=1e-5)


def test_a_dense_skin_is_thinned_but_keeps_its_soles_and_outline(walker):
    coarse = on_feet(read_rig(walker).character)
    dense = walker.children[0].modifiers.new("Dense", "SUBSURF")
    dense.subdivision_type, dense.levels, dense.use_limit_surface = "SIMPLE", 3, False
    character = read_rig(walker).character
    assert len(character.skin.coordinates) <= 9000
    assert on_feet(character).min(0) == pytest.approx(coarse.min(0), abs=1e-4)
    assert on_feet(character).max(0)[:2] == pytest.approx(coarse.max(0)[:2], abs=1e-4)
    assert character.skin.coordinates[..., 3].sum(1) == pytest.approx(1)


def test_a_mesh_parented_to_a_bone_is_skin_and_a_hidden_one_is_not(walker):
    boot = demo.add_box((0, 0, 0), (0.1, 0.2, 0.1), "Boot")
    boot.parent, boot.parent_type, boot.parent_bone = walker, "BONE", "foot.L"
    boot.location.z = 0.2
    points = posed_points(walker)
    (corners,) = skin_tracks(boot, [FRAME])
    assert KDTree(points).query(corners)[0].max() < 1e-4
    boot.hide_set(True)
    assert KDTree(posed_points(walker)).query(corners)[0].max() > 0.05


def test_a_bare_skeleton_has_no_skin():
    assert read_rig(demo.add_character(skin=False)).character.skin is None


def test_skins_props_and_widgets_belong_to_a_character_and_scenery_does_not(walker, stairs):
    prop, widget = (demo.add_box((0, 0, 0), (1, 1, 1), name) for name in ("Prop", "Widget"))
    prop.parent = bpy.data.objects.new("Grip", None)
    prop.parent.parent = walker
    walker.pose.bones["root"].custom_shape = widget
    skin = bpy.data.objects["Walker Skin"]
    skin.parent = None
    assert [belongs_to_character(obj) for obj in (skin, prop, widget)] == [True] * 3
    assert not belongs_to_character(stairs.mesh)


def test_a_heel_that_is_weighted_to_the_shin_stays_out_of_the_floor(walker):
    (skin,), groups = walker.children, walker.children[0].vertex_groups
    points = np.array([skin.matrix_world @ vertex.co for vertex in skin.data.vertices])
    is_low = (points[:, 2] < 0.01) & (points[:, 0] > 0)
    heel = np.flatnonzero(is_low & (points[:, 1] < points[is_low, 1].min() + 0.03)).tolist()
    groups["shin.R"].add(heel, 0.87, "REPLACE")
    groups["foot.R"].add(heel, 0.13, "REPLACE")
    demo.add_floor()
    report = surefoot.bake(walker, goal=demo.add_goal((0, 3, 0)))
    lowest = []
    for frame in range(1, report.frame_end):
        bpy.context.scene.frame_set(frame)
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        lowest.append(min((shown.matrix_world @ shown.data.vertices[at].co).z for at in heel))
    assert -0.001 < min(lowest) < 0.003
