"""The ground is what the viewport shows."""

import bpy
import numpy as np
import pytest

from surefoot import SurefootError, demo
from surefoot.bridge.ground import read_ground


def heights(*points, collection=None):
    return read_ground(collection).terrain.height(np.array(points, float), np.inf).tolist()


def collection_of(*objects, shown=True):
    collection = bpy.data.collections.new("Kit")
    for obj in objects:
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    if shown:
        bpy.context.scene.collection.children.link(collection)
    return collection


@pytest.fixture
def box():
    demo.add_floor()
    return demo.add_box((-1, -1, 0), (1, 1, 0.5))


def test_modifiers_count(box):
    box.modifiers.new("Array", "ARRAY").relative_offset_displace = (1, 0, 1)
    assert heights((0, 0), (2, 0), (4, 0)) == pytest.approx([0.5, 1, 0])


def test_each_instance_of_a_collection_stands_in_its_own_place(box):
    kit = collection_of(box, shown=False)
    for x in (3, 6):
        holder = demo.add_goal((x, 0, x / 10))
        holder.instance_type, holder.instance_collection = "COLLECTION", kit
    assert heights((0, 0), (3, 0), (6, 0)) == pytest.approx([0, 0.8, 1.1])
    assert set(read_ground().terrain.names) == {"Floor", "Goal", "Goal.001"}


def test_a_curve_with_a_surface_counts_once():
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, 0.3))
    disc = bpy.context.object
    disc.data.dimensions, disc.data.fill_mode = "2D", "BOTH"
    terrain = read_ground().terrain
    assert heights((0.1, 0.2)) == pytest.approx([0.3])
    assert len(terrain.triangles) == len(disc.to_mesh().loop_triangles)


def test_text_counts():
    bpy.ops.object.text_add()
    assert read_ground().terrain.names == ("Text",)


@pytest.mark.parametrize("how", ["eye", "monitor", "collection", "excluded", "cutter"])
def test_what_is_not_shown_is_not_ground(box, how):
    collection_of(box)
    layer = bpy.context.view_layer.layer_collection.children["Kit"]
    bpy.context.view_layer.update()
    box.hide_set(how == "eye")
    box.hide_viewport = how == "monitor"
    layer.hide_viewport, layer.exclude = how == "collection", how == "excluded"
    if how == "cutter":
        box.display_type, box.hide_render = "WIRE", True
    assert heights((0, 0)) == [0]


def test_a_background_scene_counts(scene, box):
    scene.background_set = bpy.data.scenes.new("Set")
    scene.background_set.collection.children.link(collection_of(box, shown=False))
    assert heights((0, 0)) == [0.5]


def test_characters_and_the_path_are_not_ground(walker, stairs, path):
    path.data.bevel_depth = 0.05
    assert read_ground(ignore=path).terrain.names == ("Stairs",)


def test_a_chosen_collection_is_all_the_ground(box):
    assert heights((0, 0), (5, 0), collection=collection_of(box)) == [0.5, -np.inf]


def test_an_empty_collection_is_named(box):
    with pytest.raises(SurefootError, match='"Kit" has no visible mesh'):
        read_ground(collection_of())


def test_vertices_that_are_not_numbers_are_refused(box):
    box.data.vertices[0].co.x = np.nan
    with pytest.raises(SurefootError, match='"Box" has vertices that are not numbers'):
        read_ground()


def test_far_from_the_origin_the_mesh_keeps_its_precision(box):
    box.location.z, box.scale.z = 4096, 0.0002
    assert heights((0, 0))[0] - 4096 == pytest.approx(1e-4, rel=1e-4)


def test_a_goal_is_the_middle_of_its_base_and_owns_its_children(box):
    box.location = (3, 4, 0.2)
    demo.add_box((0, 0, 0.5), (0.1, 0.1, 1), "Knob").parent = box
    scenery = read_ground()
    stop = scenery.stop_at(box)
    assert stop.position == pytest.approx((3, 4, 0.2))
    assert {scenery.terrain.names[part] for part in stop.parts} == {"Box", "Knob"}
