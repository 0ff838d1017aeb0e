"""Locked frames stay as they are, and the rest joins them."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from support import rig_messes
from support.checks import SINK, SLIDE
from support.control_rigs import add_leg_ik
from support.gait import assert_no_knee_pop
from support.interfaces import addon, command, press, refusal, run_batch, save
from support.playback import joint_tracks, play
from support.rigs import curves_of

import surefoot
from surefoot import demo

pytestmark = pytest.mark.usefixtures(addon.__name__)
EXACT = 1e-4  # m
TREADS = 0.17 * np.arange(1, 5)


@pytest.fixture
def flight():
    """Stairs from 4 m on, that can be moved over a floor."""
    demo.add_floor()
    mesh = demo.add_staircase(steps=5, lead=0.01, landing=3.5, width=2).mesh
    mesh.location = 0, 4, 0.001
    return mesh


@pytest.fixture
def route(flight):
    return demo.add_path([(0, 0, 0), (0, 8, 0.85)])


def tracks(first, last):
    return joint_tracks(bpy.data.objects["Walker"], frames=range(first, last + 1))


def edit(armature, bone, frames, by):
    curves = curves_of(armature, f'["{bone}"].rotation_quaternion')
    for key in curves[1].keyframe_points:
        key.co.y += by * (key.co.x in frames)


def open_file(name):
    bpy.ops.wm.open_mainfile(filepath=str(Path(name).absolute()))


def again_by_api(walker, route, spans):
    return "\n".join(surefoot.bake(walker, path=route, lock=spans).notes)


def again_by_buttons(walker, route, spans):
    scene, walker.surefoot.path = bpy.context.scene, route
    scene.use_preview_range = True
    for first, last in spans:
        scene.frame_preview_end, scene.frame_preview_start = last, first
        press(bpy.ops.surefoot.lock_range)
    press(bpy.ops.surefoot.bake)
    return walker.surefoot.report.notes


def again_by_command(_walker, _route, spans):
    save("in.blend")
    locks = [f"--lock={first}-{last}" for first, last in spans]
    lines = command("bake", "in.blend", "-o", "out.blend", "--path", "Path", *locks)
    open_file("out.blend")
    return "\n".join(lines)


def again_by_job(_walker, _route, spans):
    save("in.blend")
    job = f'input = "in.blend"\noutput = "out.blend"\npath = "Path"\nlock = {[*map(list, spans)]}'
    Path("jobs.toml").write_text(f"[[bake]]\n{job}\nthumbnail = false")
    (outcome,) = run_batch("results")
    open_file("out.blend")
    return "\n".join(outcome.report["notes"])


def assert_joined(armature, last, roughest):
    """No slide, no pop, and one step on each tread of the stairs as they now stand."""
    played = play(armature, range(1, last + 1))
    assert played.slide < SLIDE
    assert played.sink < SINK
    assert played.heights_between(0, 0.85) == pytest.approx(TREADS, abs=0.005)
    assert np.abs(np.diff(tracks(1, last), 2, axis=0)).max() < 1.3 * roughest
    assert_no_knee_pop(armature)


@pytest.mark.parametrize(
    ("way", "ends", "by"),
    [
        (again_by_api, 61, 0.37),
        (again_by_buttons, 66, -0.5),
        (again_by_command, 72, 0.6),
        (again_by_job, 55, 0.2),
    ],
)
def test_locked_frames_stay_with_their_edits_as_the_stairs_move(
    walker, flight, route, way, ends, by
):
    last = surefoot.bake(walker, path=route).frame_end
    roughest = np.abs(np.diff(tracks(1, last), 2, axis=0)).max()
    edit(walker, "head", range(999), 0.15)
    spans = [(1, ends), (last - 20, last)]
    before = [tracks(*span) for span in spans]
    flight.location.y += by
    assert f"Frames 1-{ends}, {last - 20}-{last} are locked" in way(walker, route, spans)
    for span, old in zip(spans, before, strict=True):
        assert tracks(*span) == pytest.approx(old, abs=EXACT)
    walker = bpy.data.objects["Walker"]
    assert_joined(walker, last, roughest)
    assert surefoot.locks(walker) == spans
    assert sorted(m.frame for m in bpy.context.scene.timeline_markers) == [*spans[0], *spans[1]]


def test_a_lock_holds_until_it_is_lifted(walker, flight, route):
    surefoot.bake(walker, path=route)
    before = tracks(1, 100)
    surefoot.lock(walker, 1, 100)
    surefoot.unlock(walker, 61, 100)
    for speed in (1.2, 0.8):
        surefoot.bake(walker, path=route, speed=speed, thin=0.005)
        assert tracks(1, 60) == pytest.approx(before[:60], abs=EXACT)
        assert np.abs(tracks(100, 100) - before[-1]).max() > 0.05
    surefoot.bake(walker, path=route, speed=0.8, unlock=True)
    assert np.abs(tracks(1, 60) - before[:60]).max() > 0.1
    assert not surefoot.locks(walker)
    assert not bpy.context.scene.timeline_markers


def test_a_lock_alone_changes_nothing(walker, route):
    last = surefoot.bake(walker, path=route).frame_end
    before = tracks(1, last)
    assert surefoot.bake(walker, path=route, lock=(40, 90)).frame_end == last
    assert tracks(1, last) == pytest.approx(before, abs=0.001)


def test_the_report_says_when_the_scene_has_changed_under_a_lock(walker, flight, route):
    def complaints(**options):
        report = surefoot.bake(walker, path=route, **options)
        return [each for each in report.problems if "scene has changed" in each.message]

    surefoot.bake(walker, path=route)
    before = tracks(130, 170)
    assert not complaints(lock=(130, 170))
    flight.location.y += 0.1
    for _ in range(2):
        (problem,) = complaints()
        assert "130-170" in problem.message
    assert tracks(130, 170) == pytest.approx(before, abs=EXACT)


@pytest.mark.parametrize("has_record", [True, False])
def test_a_locked_sit_keeps_its_frames_and_the_way_to_it_gives(walker, flight, has_record):
    chair = demo.add_chair((0.3, 8, 0.851))
    last = surefoot.bake(walker, sit=chair).frame_end
    before = tracks(last - 70, last)
    if not has_record:  # As a result from 0.1.
        del walker.animation_data.action["surefoot_record"]
    flight.location.y -= 0.4
    report = surefoot.bake(walker, sit=chair, lock=(last - 70, last))
    assert tracks(last - 70, last) == pytest.approx(before, abs=EXACT)
    assert (report.problems, play(walker, range(1, last + 1)).slide < SLIDE) == ((), True)


def test_the_way_after_a_lock_can_lead_somewhere_else(walker):
    demo.add_floor()
    goal = demo.add_goal((0, 6, 0))
    surefoot.bake(walker, goal=goal)
    before, goal.location = tracks(1, 90), (-4, 3, 0)
    report = surefoot.bake(walker, goal=goal, lock=(1, 90))
    assert tracks(1, 90) == pytest.approx(before, abs=EXACT)
    played = play(walker, range(1, report.frame_end + 1))
    assert played.end == pytest.approx(goal.location, abs=0.15)
    assert played.slide < SLIDE


@pytest.mark.parametrize("kind", ["controls", "eulers", "kept timing"])
def test_other_rigs_and_bakes_keep_their_locks(kind):
    walker, options = demo.add_character(), {"keep_timing": kind == "kept timing"}
    if kind == "controls":
        add_leg_ik(walker)
    else:
        demo.add_walk(walker, strides=4)
    if kind == "eulers":
        rig_messes.mixed_modes(walker)
    demo.add_floor()
    kerb = demo.add_box((-2, 3.4, 0), (2, 6, 0.12))
    surefoot.bake(walker, **options)
    before = tracks(10, 45)
    kerb.location.y += 0.3
    report = surefoot.bake(walker, lock=(10, 45), **options)
    assert tracks(10, 45) == pytest.approx(before, abs=EXACT)
    played = play(walker, range(1, report.frame_end + 1))
    assert played.slide < SLIDE
    assert played.sink < SINK


def test_a_lock_that_cannot_be_kept_is_refused(walker, route):
    def refused(**options):
        return refusal(surefoot.bake, walker, path=route, **options)

    assert "no earlier result" in refused(lock=(1, 40))
    surefoot.bake(walker, path=route)
    assert "miss the result" in refused(lock=(900, 950))
    assert "first frame and a last" in refused(lock=(40, 10))
    assert "A loop cannot" in refused(lock=(1, 40), loop=True)
    route.data.splines[0].points[0].co.y = -8
    assert "too long for its time" in refused(lock=(100, 120))
    assert not surefoot.locks(walker)
