"""Auto Update redoes only what an edit touched."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon  # noqa: F401
from support.updates import footprint, played

import surefoot
from surefoot import demo
from surefoot.bridge import keeping
from surefoot.bridge.animation.playback import Player
from surefoot.core.planning import navigation
from surefoot.core.solve import mending

pytestmark = pytest.mark.usefixtures("addon")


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
