"""What Auto Update keeps is never stale: after each kind of edit it gives a fresh bake's result."""

from unittest.mock import Mock

import bpy
import numpy as np
import pytest
from support.control_rigs import add_leg_ik
from support.interfaces import addon  # noqa: F401
from support.playback import joint_tracks

import surefoot
from surefoot import demo
from surefoot.bridge import keeping
from surefoot.bridge.animation.actions import all_curves
from surefoot.bridge.animation.playback import Player
from surefoot.core.planning import navigation
from surefoot.core.solve import mending
from surefoot.operators import work
from surefoot.operators.auto_update import SUREFOOT_OT_update

pytestmark = pytest.mark.usefixtures("addon")


def footprint(walker, _stairs):
    surefoot.footprints(walker)[-4].location.x += 0.04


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


@pytest.fixture
def shot(stairs, path):
    """A control rig, after enough updates that all is kept."""
    walker = demo.add_character()
    stand = demo.add_idle(walker)
    stand.name, stand.use_fake_user, walker.animation_data.action = "Stand", True, None
    add_leg_ik(walker)
    demo.add_box((-1, -0.5, 0), (1, 0.7, 0.03), "Mat")
    walker.surefoot.path, walker.surefoot.auto_update = path, True
    bpy.ops.surefoot.plan()
    for _ in range(2):
        walker.surefoot.speed += 0.01
        assert bpy.ops.surefoot.update() == {"FINISHED"}
    return walker, stairs.mesh


def played(walker):
    return joint_tracks(walker, frames=range(1, int(walker.animation_data.action.frame_range[1])))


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


def test_a_moved_footprint_leaves_a_later_sit_as_it_was(walker):
    demo.add_floor(reach=30)
    chair = demo.add_chair((1, 22, 0), facing=197)
    chair.scale.z = 1.1
    for target in (chair, demo.add_goal((-0.7, 25, 0))):
        stop = walker.surefoot.stops.add()
        stop.target, stop.sit = target, target == chair
    walker.surefoot.auto_update = True
    bpy.ops.surefoot.plan()
    bpy.ops.surefoot.update()
    before = played(walker)
    for _ in range(3):
        surefoot.footprints(walker)[8].location.x += 0.01
        assert bpy.ops.surefoot.update() == {"FINISHED"}
        assert np.abs(played(walker) - before)[len(before) // 2 :].max() < 0.001


def test_a_moved_footprint_reads_nothing_again_and_poses_part_of_the_shot(shot, monkeypatch):
    frames, perform = [], Player.performing

    def counted(self, channels, *others):
        frames.append(channels.length)
        return perform(self, channels, *others)

    demo.add_box((-1, 0, 0), (1, 25, 0.03))
    bpy.data.objects.remove(shot[1])
    shot[0].surefoot.path = demo.add_path([(0, 0, 0), (0, 20, 0)])
    bpy.ops.surefoot.update()
    count = len(played(shot[0]))
    for reader in ("read_bones", "read_source", "dressed", "read_ground"):
        monkeypatch.setattr(keeping, reader, lambda *_, **__: pytest.fail("Read"))
    monkeypatch.setattr(Player, "performing", counted)
    footprint(shot[0], None)
    assert bpy.ops.surefoot.update() == {"FINISHED"}
    assert 0 < max(frames) < 0.5 * count


@pytest.fixture
def long_shot():
    """Some 40 s along a path, up stairs and on to a goal. It has been baked once."""
    bpy.context.scene.render.fps = 24
    walker = demo.add_character()
    demo.add_walk(walker)
    stairs = demo.add_staircase(steps=6, width=3, lead=18, landing=18)
    demo.add_box((-0.02, -0.02, -0.1), (0.02, 0.02, -0.001), "Stone")
    goal = bpy.data.objects.new("Goal", None)
    bpy.context.scene.collection.objects.link(goal)
    goal.location = stairs.route[-1]
    walker.surefoot.stops.add().target, walker.surefoot.auto_update = goal, True
    walker.surefoot.path = demo.add_path([(0, 0, 0), (0, 15, 0)])
    bpy.ops.surefoot.plan()
    assert bpy.ops.surefoot.update() == {"FINISHED"}
    return walker


def sideways(walker):
    surefoot.footprints(walker)[20].location.x += 0.08


def onward(walker):
    surefoot.footprints(walker)[45].location.y += 0.05


def on_a_tread(walker):
    next(each for each in surefoot.footprints(walker) if each.location.z > 0.3).location.x -= 0.05


def first_and_last(walker):
    for index in (2, -4):
        surefoot.footprints(walker)[index].rotation_euler.z += 0.2


def stone_under_a_swing(walker):
    stone, steps = bpy.data.objects["Stone"], surefoot.footprints(walker)
    x, y, _ = (steps[10].location + steps[12].location) / 2
    stone.location = x + np.copysign(0.03, x), y, stone.location.z + 0.04


@pytest.mark.parametrize(
    "edit", [sideways, onward, on_a_tread, first_and_last, stone_under_a_swing]
)
def test_on_a_long_shot_only_the_feet_round_an_edit_are_solved_again(long_shot, edit, monkeypatch):
    walker, solved, footwork = long_shot, [], mending.footwork

    def counted(legs, ground):
        solved.append(len(legs.body) / legs.body.fps)
        return footwork(legs, ground)

    before = played(walker)
    with monkeypatch.context() as patched:
        patched.setattr(mending, "footwork", counted)
        patched.setattr(keeping, "read_source", lambda *_, **__: pytest.fail("Read"))
        if edit is not stone_under_a_swing:
            patched.setattr(navigation, "map_floors", lambda *_, **__: pytest.fail("Searched"))
        for _ in range(2):
            solved.clear()
            edit(walker)
            bpy.ops.surefoot.update()
            assert not walker.surefoot.report.error
            assert sum(solved) < 0.6 * len(before) / 24
    updated = played(walker)
    assert np.abs(updated - before).max() > 0.005
    surefoot.bake(walker, **walker.surefoot.keywords())
    assert updated == pytest.approx(played(walker), abs=0.001)


def test_from_the_timer_it_works_beside_the_window_and_stops_for_good_on_esc(shot, monkeypatch):
    """Blender invokes nothing without a window, so the operator's methods are lent to an object."""
    kinds = reversed(SUREFOOT_OT_update.__mro__[:3])
    methods = {name: each for kind in kinds for name, each in vars(kind).items() if callable(each)}
    operator = type("Update", (), methods | {"bl_label": "Update", "report": lambda *_: None})()
    context = Mock(screen=None)
    monkeypatch.setattr(work, "_INSTANT", 0)
    before = played(shot[0])
    footprint(*shot)
    bpy.context.view_layer.update()
    assert operator.invoke(context, None) == {"RUNNING_MODAL"}
    assert operator.modal(context, Mock(type="ESC")) == {"CANCELLED"}
    assert bpy.ops.surefoot.update() == {"CANCELLED"}
    assert (played(shot[0]) == before).all()

    footprint(*shot)
    bpy.context.view_layer.update()
    operator.invoke(context, None)
    assert work.Work.running.has_computed(within=120)
    monkeypatch.setattr(work, "_SLICE", 0.002)
    ticks = list(iter(lambda: operator.modal(context, Mock(type="TIMER")) == {"FINISHED"}, True))
    assert len(ticks) > 1
    assert np.abs(played(shot[0]) - before).max() > 0.05
    assert bpy.ops.surefoot.update() == {"CANCELLED"}
