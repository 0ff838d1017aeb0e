"""A button's work runs in a child process that has no Blender."""

import os
import time
from unittest.mock import Mock

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb, file_state
from support.control_rigs import add_leg_ik
from support.crowds import cast_of
from support.interfaces import addon  # noqa: F401
from support.playback import joint_tracks
from support.updates import footprint, played

import surefoot
from surefoot import SurefootError, api, crowds, demo, tracking
from surefoot.job import Job
from surefoot.operators.auto_update import SUREFOOT_OT_update
from surefoot.operators.work import Work
from surefoot.options import Options
from surefoot.track_options import TrackOptions

pytestmark = pytest.mark.usefixtures("addon")
PATIENCE = 120  # s


def finished(prepare):
    work = Work("Test", prepare)
    assert work.is_done(within=PATIENCE)
    return work.finish()


class Evaluated(str):
    """Arrives in the child as what its text means, since this module cannot be imported there."""

    def __reduce__(self):
        return eval, (str(self),)


def running(code):
    return lambda: Job(Evaluated(f"lambda progress: {code}"), lambda result: result)


def test_a_plan_and_a_bake_give_what_a_script_gets(walker, stairs, path):
    options = Options(path=path)
    assert finished(lambda: api.prepare_plan(walker, options)).steps == len(
        surefoot.footprints(walker)
    )
    surefoot.clear_plan(walker)
    report = finished(lambda: api.prepare_bake(walker, options))
    assert_clean_climb(walker, stairs)
    assert report.summary() == surefoot.bake(walker, path=path).summary()


def test_tracking_runs_there_too(scene):
    demo.add_floor()
    wearer, headset = demo.add_character(), demo.add_goal((0, 0, 0))
    headset.location, scene.frame_end = wearer.data.bones["head"].head_local, 15
    report = finished(lambda: tracking.prepare_track(wearer, TrackOptions(head=headset, tries=2)))
    assert tuple(bpy.data.actions[report.action].frame_range) == (1, 15)


def test_a_simulation_shows_progress_and_can_be_stopped_without_a_trace(walker):
    demo.add_floor()
    options = Options(goal=demo.add_goal((0, 6, 0)), physics=True)
    child, before = finished(running("__import__('os').getpid()")), file_state()
    work, deadline = Work("Test", lambda: api.prepare_bake(walker, options)), time.time() + PATIENCE
    while not work.share:
        assert not work.is_done(within=0.005) and time.time() < deadline
    Work.dismiss()
    assert (file_state(), Work.running) == (before, None)
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)


def test_a_control_rig_is_posed_in_slices_and_can_be_stopped_without_a_trace(
    stairs, path, monkeypatch
):
    walker, options = add_leg_ik(demo.add_character()), Options(path=path)
    monkeypatch.setattr("surefoot.operators.work._SLICE", 0)
    before, work = file_state(), Work("Bake", lambda: api.prepare_bake(walker, options))
    assert work.has_computed(within=PATIENCE)
    while work.share < 0.5:
        assert not work.is_done()
    assert work.status.startswith("Bake, posing the rig 5")
    Work.dismiss()
    assert file_state() == before

    work = Work("Bake", lambda: api.prepare_bake(walker, options))
    while not work.is_done():
        work.has_computed(within=1)
    frames = range(1, work.finish().frame_end)
    sliced = joint_tracks(walker, frames=frames)
    surefoot.bake(walker, path=path)
    assert sliced == pytest.approx(joint_tracks(walker, frames=frames), abs=1e-5)


def test_a_crowd_is_posed_and_thinned_in_slices_and_can_be_stopped(walker, monkeypatch):
    demo.add_floor()
    routes = [((x, 0, 0), (x, 3)) for x in (-2, 0, 2)]
    cast = {each: Options(**own, thin=0.005) for each, own in cast_of(walker, *routes).items()}
    monkeypatch.setattr("surefoot.operators.work._SLICE", 0)
    before, work = file_state(), Work("Bake", lambda: crowds.prepare_crowd(cast))
    assert work.has_computed(within=PATIENCE)
    shares = []
    while not work.is_done():
        shares.append(work.share)
    assert {int(3 * share) for share in shares} >= {0, 1, 2} and len(shares) > 30
    Work.dismiss()
    assert file_state() == before


def test_bad_input_comes_back_as_the_same_message(walker, stairs):
    goal = demo.add_goal((40, 0, 0))
    with pytest.raises(SurefootError) as here:
        surefoot.bake(walker, goal=goal)
    with pytest.raises(SurefootError) as there:
        finished(lambda: api.prepare_bake(walker, Options(goal=goal)))
    assert str(there.value) == str(here.value)


@pytest.mark.parametrize(
    ("code", "message"),
    [("__import__('os')._exit(3)", "crashed.*exit code 3"), ("__import__('bpy')", "A fault.*bpy")],
)
def test_a_crash_or_a_fault_is_reported_and_the_next_job_runs(code, message):
    with pytest.raises(SurefootError, match=message):
        finished(running(code))
    assert (finished(running("6 * 7")), Work.running) == (42, None)


def test_auto_update_works_beside_the_window_and_stops_for_good_on_esc(shot, monkeypatch):
    """Blender invokes nothing without a window, so the operator's methods are lent to an object."""
    kinds = reversed(SUREFOOT_OT_update.__mro__[:3])
    methods = {name: each for kind in kinds for name, each in vars(kind).items() if callable(each)}
    operator = type("Update", (), methods | {"bl_label": "Update", "report": lambda *_: None})()
    context = Mock(screen=None)
    monkeypatch.setattr("surefoot.operators.work._INSTANT", 0)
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
    assert Work.running.has_computed(within=120)
    monkeypatch.setattr("surefoot.operators.work._SLICE", 0.002)
    ticks = list(iter(lambda: operator.modal(context, Mock(type="TIMER")) == {"FINISHED"}, True))
    assert len(ticks) > 1
    assert np.abs(played(shot[0]) - before).max() > 0.05
    assert bpy.ops.surefoot.update() == {"CANCELLED"}
