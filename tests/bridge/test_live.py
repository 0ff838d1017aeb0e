"""The live bake, the Live toggle and Record."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix
from support import outfits
from support.checks import assert_clean_climb, file_state
from support.playback import play, skin_tracks

import surefoot
from surefoot import SurefootError, demo
from surefoot.bridge.live import preview, switch
from surefoot.core import limits

BONES = ("foot.L", "foot.R", "hips", "head")


@pytest.fixture(autouse=True)
def addon(scene):
    surefoot.register()
    yield
    surefoot.unregister()


@pytest.fixture
def tick(monkeypatch):
    """Moves the wall's clock on by a fiftieth of a second, and lets Blender see what changed."""
    now = [0.0]
    monkeypatch.setattr(preview, "perf_counter", lambda: now[0])

    def advance():
        now[0] += 0.02
        bpy.context.view_layer.update()

    return advance


def handlers():
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return [list(each) for each in lists if isinstance(each, list)]


def joints(armature):
    posed = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([posed.matrix_world @ bone.head for bone in posed.pose.bones])


def highest(armature):
    return joints(armature)[:, 2].max()


def loop(scene, count):
    """Play as the timeline does, round and round."""
    for _ in range(count):
        ended = scene.frame_current >= scene.frame_end
        scene.frame_set(scene.frame_start if ended else scene.frame_current + 1)
        yield


def turn_on(armature, path):
    armature.surefoot.path = path
    assert bpy.ops.surefoot.live() == {"FINISHED"}
    return switch.running().puppet


def captured(scene, armature, read):
    """What `read` gives at 50 Hz of a long flat walk. The rig is then left with no animation."""
    scene.render.fps = 50
    demo.add_walk(armature, strides=7)
    frames = [read() for _ in loop(scene, scene.frame_end - 1)]
    scene.frame_set(1)
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    return frames


@pytest.mark.parametrize(
    "flight", [{"rise": -0.18}, {"turn": 12, "run": 0.33}], ids=["down", "curved"]
)
def test_a_live_bake_takes_each_tread_once(walker, flight):
    stairs = demo.add_staircase(steps=5, lead=1.6, landing=1.2, **flight)
    surefoot.bake(walker, path=demo.add_path(stairs.route), live=True)
    assert_clean_climb(walker, stairs)


def test_a_live_bake_of_too_many_samples_is_refused(walker, path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SAMPLES", 300)
    with pytest.raises(SurefootError, match=r"This walk would take .* the limit"):
        surefoot.bake(walker, path=path, live=True)


def test_a_live_bake_stands_at_its_goal(walker, stairs):
    surefoot.bake(walker, goal=demo.add_goal(stairs.route[-1]), live=True)
    result = assert_clean_climb(walker, stairs)
    assert result.end == pytest.approx(stairs.route[-1], abs=0.15)
    assert np.abs(result.skin[-1] - result.skin[-2]).max() < 0.004


@pytest.mark.parametrize("travel", [True, False], ids=["travelling", "on the spot"])
def test_record_keys_what_live_shows_as_the_timeline_loops(scene, stairs, path, travel):
    armature = demo.add_character()
    source = demo.add_walk(armature, strides=2, travel=travel)
    puppet = turn_on(armature, path)
    bpy.ops.surefoot.live_record()
    shown = [joints(puppet)] + [joints(puppet) for _ in loop(scene, 230)]
    assert armature.animation_data.action == source and highest(armature) < 1.7
    bpy.ops.surefoot.live_record()

    assert switch.running() is None and source.use_fake_user
    scene.frame_set(1)
    keyed = [joints(armature)] + [joints(armature) for _ in loop(scene, 230)]
    deforming = [bone.name != "root" for bone in armature.pose.bones]
    assert np.array(keyed)[:, deforming] == pytest.approx(np.array(shown)[:, deforming], abs=1e-3)
    result = play(armature)
    assert result.sink < 0.005 and result.slide < 0.01
    assert result.heights_between(0, stairs.route[-1, 2]) == pytest.approx(stairs.treads, abs=0.005)


def test_the_copy_of_the_skin_follows_the_result(scene, walker, stairs, path):
    (skin,) = turn_on(walker, path).children
    list(loop(scene, 190))
    mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    lowest = min((mesh.matrix_world @ vertex.co).z for vertex in mesh.data.vertices)
    assert lowest == pytest.approx(stairs.route[-1, 2], abs=0.005)


@pytest.mark.parametrize("to_goal", [True, False], ids=["goal", "straight on"])
def test_live_needs_no_path(scene, walker, stairs, to_goal):
    goal = demo.add_goal(stairs.route[-1]) if to_goal else None
    puppet = switch.start(walker, goal=goal).puppet
    climbed = max(highest(puppet) for _ in loop(scene, 240)) - highest(walker)
    assert climbed == pytest.approx(stairs.route[-1, 2], abs=0.1)


def test_a_rewind_starts_the_route_again(scene, walker, path):
    puppet = turn_on(walker, path)
    start = joints(puppet)
    list(loop(scene, 100))
    assert np.abs(joints(puppet) - start).max() > 1
    scene.frame_set(1)
    assert joints(puppet) == pytest.approx(start, abs=1e-4)


def test_live_follows_a_rig_that_another_addon_poses(scene, stairs, path, tick):
    armature = demo.add_character()
    poses = captured(scene, armature, lambda: [b.matrix_basis.copy() for b in armature.pose.bones])
    scene.render.fps = 30
    turn_on(armature, path)
    bpy.ops.surefoot.live_record()
    for pose in poses:
        for bone, basis in zip(armature.pose.bones, pose, strict=True):
            bone.matrix_basis = basis
        tick()
    action = switch.stop()
    assert action.frame_range[1] == pytest.approx(len(poses) * 30 / 50, abs=2)
    result = play(armature)
    assert result.sink < 0.005
    assert result.heights_between(0, stairs.route[-1, 2]) == pytest.approx(stairs.treads, abs=0.005)


def test_live_follows_four_trackers_however_they_are_strapped_on(scene, stairs, path, tick):
    armature, random = demo.add_character(), np.random.default_rng(0)
    straps = [
        Matrix.LocRotScale(random.normal(0, 0.015, 3), Euler(random.normal(size=3)), None)
        for _ in BONES
    ]

    def read():
        # A shorter person, somewhere else in the room.
        room = Matrix.LocRotScale((3, 1, 0), Euler((0, 0, 2)), (0.9,) * 3)
        return [
            room @ armature.pose.bones[b].matrix @ s for b, s in zip(BONES, straps, strict=True)
        ]

    bpy.context.view_layer.update()
    standing, walking = read(), captured(scene, armature, read)
    trackers = [demo.add_goal((0, 0, 0)) for _ in BONES]
    for index, matrices in enumerate([standing, *walking]):
        for tracker, matrix in zip(trackers, matrices, strict=True):
            tracker.matrix_world = matrix
        tick()
        if not index:
            switch.start(armature, trackers, path=path).record()
    switch.stop()
    result = play(armature)
    assert result.sink < 0.005
    assert result.heights_between(0, stairs.route[-1, 2]) == pytest.approx(stairs.treads, abs=0.005)


def test_turning_live_off_leaves_nothing_behind(scene, walker, path):
    before = file_state(), handlers()
    turn_on(walker, path)
    assert file_state() != before[0] and handlers() != before[1]
    bpy.ops.surefoot.live()
    assert (file_state(), handlers()) == before


@pytest.mark.parametrize("event", ["undo", "undo after turning off", "save", "load", "autosave"])
def test_undoing_saving_or_loading_leaves_nothing_behind(walker, path, tmp_path, event):
    file, before = str(tmp_path / "shot.blend"), (file_state()[0], handlers())
    bpy.ops.wm.save_as_mainfile(filepath=file)
    turn_on(walker, path)
    if event.startswith("undo"):
        for message in ("One", "Two", "Three"):
            bpy.ops.ed.undo_push(message=message)
        if event != "undo":
            bpy.ops.surefoot.live()
        bpy.ops.ed.undo()
    elif event == "save":
        bpy.ops.wm.save_as_mainfile(filepath=file)
    else:
        if event == "autosave":
            file = str(tmp_path / "autosave.blend")
            bpy.data.libraries.write(file, {bpy.context.scene})
        bpy.ops.wm.open_mainfile(filepath=file)
    assert switch.running() is None
    assert (file_state()[0], handlers()) == before


def test_deleting_the_character_turns_live_off(scene, walker, path):
    before = handlers()
    turn_on(walker, path)
    bpy.data.objects.remove(walker)
    scene.frame_set(2)
    assert switch.running() is None and handlers() == before


def test_bad_input_is_refused_and_changes_nothing(walker, path):
    piled = [demo.add_goal((0, 0, 0)) for _ in BONES]
    before = file_state(), handlers()
    with pytest.raises(SurefootError, match="all four"):
        switch.start(walker, piled[:3], path=path)
    with pytest.raises(SurefootError, match="standing"):
        switch.start(walker, piled, path=path)
    assert (file_state(), handlers()) == before
    surefoot.bake(walker, path=path)
    with pytest.raises(SurefootError, match="baked result"):
        switch.start(walker, path=path)


@pytest.mark.parametrize("attach", outfits.ATTACHMENTS[:8])
def test_the_puppet_wears_what_the_character_wears(scene, walker, stairs, path, attach):
    outfits.wear(walker, attach, "head", (-0.1, -0.1, 1.75), (0.1, 0.1, 1.9), "Hat")
    before = file_state()[0]
    puppet = switch.start(walker, path=path).puppet
    for _ in loop(scene, 100):
        pass
    ((*corners,),) = skin_tracks(bpy.data.objects["Hat Live"], [scene.frame_current])
    assert np.linalg.norm(np.mean(corners, 0) - joints(puppet)[5]) == pytest.approx(0.255, abs=0.01)
    assert highest(puppet) > highest(walker) + 0.2
    switch.stop()
    assert file_state()[0] == before
