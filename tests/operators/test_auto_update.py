"""What Auto Update keeps is never stale: after each kind of edit it gives a fresh bake's result."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon  # noqa: F401
from support.updates import footprint, played

import surefoot
from surefoot import demo
from surefoot.bridge.animation.actions import all_curves

pytestmark = pytest.mark.usefixtures("addon")


def footprint_along_the_route(walker, _stairs):
    surefoot.footprints(walker)[2].location.y += 0.07


def stance(walker, _stairs):
    walker.surefoot.stance_width = 1.5


def deleted_footprint(walker, _stairs):
    bpy.data.objects.remove(surefoot.footprints(walker)[1])


def moved_ground(_walker, stairs):
    stairs.location.y += 0.13


def reshaped_ground(_walker, stairs):
    for vertex in stairs.data.vertices:
        vertex.co.z *= 1.1


def modifier(_walker, stairs):
    stairs.modifiers.new("Thicker", "DISPLACE").direction = "Z"
    stairs.modifiers["Thicker"].strength = 0.05


def new_object(_walker, _stairs):
    demo.add_box((-1, 0.8, 0), (1, 1.6, 0.08))


def hidden_object(_walker, _stairs):
    bpy.data.objects["Mat"].hide_set(True)


def deleted_object(_walker, _stairs):
    bpy.data.objects.remove(bpy.data.objects["Mat"])


def path_point(walker, _stairs):
    walker.surefoot.path.data.splines[0].points[-1].co.y -= 0.5


def setting(walker, _stairs):
    walker.surefoot.speed = 1.2


def frame_rate(_walker, _stairs):
    bpy.context.scene.render.fps = 24


def idle(walker, _stairs):
    walker.surefoot.idle = bpy.data.actions["Stand"]


def scale(walker, _stairs):
    walker.scale *= 1.1


def cutter(_walker, _stairs):
    bpy.data.objects["Mat"].display_type, bpy.data.objects["Mat"].hide_render = "WIRE", True


def unit_scale(_walker, _stairs):
    bpy.context.scene.unit_settings.scale_length = 0.9


def then_a_footprint(change):
    """For what does not itself set an update off."""

    def edit(walker, stairs):
        change(walker)
        footprint(walker, stairs)

    edit.__name__ = change.__name__
    return edit


@then_a_footprint
def skin(walker):
    for vertex in walker.children[0].data.vertices:
        vertex.co.z -= 0.02 * (vertex.co.z < 0.03)
    walker.children[0].data.update()


@then_a_footprint
def walk(_walker):
    (source,) = (action for action in bpy.data.actions if action.name.endswith("Action"))
    for curve in all_curves(source):
        for point in curve.keyframe_points:
            point.co.y *= 0.9 if curve.data_path.endswith("location") else 1


@then_a_footprint
def constraint(walker):
    walker.pose.bones["shin.L"].constraints[0].pole_angle += 0.2


EDITS = [
    *(footprint, deleted_footprint, moved_ground, reshaped_ground, modifier, new_object),
    *(footprint_along_the_route, stance, idle, cutter, unit_scale),
    *(
        hidden_object,
        deleted_object,
        path_point,
        setting,
        frame_rate,
        scale,
        skin,
        walk,
        constraint,
    ),
]


def assert_followed(walker, edit):
    before = played(walker)
    edit()
    assert bpy.ops.surefoot.update() == {"FINISHED"}
    assert not walker.surefoot.report.error
    updated = played(walker)
    assert updated.shape != before.shape or np.abs(updated - before).max() > 0.002
    surefoot.bake(walker, **walker.surefoot.keywords())
    assert updated == pytest.approx(played(walker), abs=0.001)


@pytest.mark.parametrize("edit", EDITS)
def test_an_update_gives_what_a_fresh_bake_does(shot, edit):
    assert_followed(shot[0], lambda: edit(*shot))


def test_it_follows_what_joins_the_ground(shot):
    ground = shot[0].surefoot.ground = bpy.data.collections.new("Ground")
    ground.objects.link(shot[1])
    bpy.ops.surefoot.update()
    assert_followed(shot[0], lambda: ground.objects.link(bpy.data.objects["Mat"]))


@pytest.mark.parametrize(
    "edit",
    [
        lambda empty: setattr(empty.instance_collection.objects[0], "location", (0, 0, 0.04)),
        lambda empty: setattr(empty.instance_collection, "instance_offset", (0, 0, -0.04)),
        lambda empty: setattr(empty, "instance_type", "NONE"),
    ],
    ids=["part", "offset", "off"],
)
def test_it_follows_an_instanced_collection(shot, edit):
    mat, kit = bpy.data.objects["Mat"], bpy.data.collections.new("Kit")
    kit.objects.link(mat)
    bpy.context.scene.collection.objects.unlink(mat)
    empty = demo.add_goal((0, 0, 0))
    empty.instance_type, empty.instance_collection = "COLLECTION", kit
    bpy.ops.surefoot.update()
    assert_followed(shot[0], lambda: edit(empty))


@pytest.mark.parametrize(
    "edit",
    [
        lambda curve: setattr(curve.modifiers[0], "strength", 0.05),
        lambda curve: setattr(curve.group, "mute", True),
    ],
    ids=["modifier", "group"],
)
def test_it_sees_any_change_to_a_walk_that_is_not_playing(shot, edit):
    (source,) = (action for action in bpy.data.actions if action.name.endswith("Action"))
    curve = next(c for c in all_curves(source) if '"hips"' in c.data_path and c.array_index == 1)
    curve.modifiers.new("NOISE").strength = 0
    curve.group = curve.group or source.groups.new("hips")  # Before slots, it has none.
    footprint(*shot)
    bpy.ops.surefoot.update()
    assert_followed(shot[0], lambda: (edit(curve), footprint(*shot)))


def test_it_sees_a_switch_in_a_walk_that_is_not_playing(shot):
    walker = shot[0]
    surefoot.show_source(walker)
    walker.pose.bones["foot.L"].constraints[0].keyframe_insert("influence", frame=1)
    switch = all_curves(walker.animation_data.action)[-1].keyframe_points[0]
    for _ in range(2):
        footprint(*shot)
        bpy.ops.surefoot.update()
    assert_followed(walker, lambda: (setattr(switch.co, "y", 0), footprint(*shot)))
