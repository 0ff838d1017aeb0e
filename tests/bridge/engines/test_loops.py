"""A loop's last frame is its first, one stride on."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.checks import SINK, SLIDE
from support.control_rigs import add_leg_ik
from support.interfaces import addon, by_api, by_command, by_operator, command, refusal, save
from support.playback import joint_tracks, play

import surefoot
from surefoot import demo

pytestmark = pytest.mark.usefixtures(addon.__name__)
BODY = ["hips", "head", *(f"{part}.{side}" for part in ("hand", "shin", "toe") for side in "LR")]
SEAM = 0.001  # m


def result_frames(armature):
    first, last = armature.animation_data.action.frame_range
    assert first % 1 == last % 1 == 0
    return range(int(first), int(last) + 1)


def assert_seamless(armature, turn=0.0):
    """Played twice over, the seam is a frame like any other. Returns the hips' travel."""
    once = joint_tracks(armature, BODY, result_frames(armature))
    again = (once - once[0, 0]) @ Rotation.from_euler("z", turn, True).as_matrix().T + once[-1, 0]
    assert np.linalg.norm(again[0] - once[-1], axis=1).max() < SEAM
    changes = np.linalg.norm(np.diff([*once, again[1]], 2, axis=0), axis=2)
    assert (changes[-1] <= changes[:-1].max(0)).all()
    assert np.ptp(once[:, -1] - once[:, 0], axis=0).max() > 0.2  # And the legs do move.
    return once[-1, 0] - once[0, 0]


@pytest.mark.parametrize(
    ("way", "rise", "fps"), [(by_api, 0.17, 24), (by_operator, -0.19, 30), (by_command, 0.15, 25)]
)
def test_a_loop_of_stairs_goes_two_treads_and_fits_them(scene, walker, way, rise, fps):
    scene.render.fps = fps
    stairs = demo.add_staircase(steps=7, rise=rise, run=0.283, lead=5)
    way(walker, {"path": demo.add_path(stairs.route), "loop": True})
    walker = bpy.data.objects["Walker"]
    assert assert_seamless(walker) == pytest.approx([0, 0.566, 2 * rise], abs=SEAM)
    played = play(walker, result_frames(walker))
    assert played.sink < SINK
    assert played.slide < SLIDE
    assert all(np.abs(stairs.treads - fall.height).min() < 0.005 for fall in played.footfalls)


@pytest.mark.parametrize("slope", [0, 12, -20])
def test_the_report_gives_the_travel_and_the_speed(walker, slope):
    loop = surefoot.bake(walker, loop=True, slope=slope).loop
    travel, seconds = assert_seamless(walker), (len(result_frames(walker)) - 1) / 30
    assert loop.travel == pytest.approx(travel, abs=1e-4)
    assert loop.rise == pytest.approx(loop.distance * np.tan(np.radians(slope)), abs=1e-4)
    assert loop.speed == pytest.approx(np.hypot(*travel[:2]) / seconds, abs=1e-3)


@pytest.mark.parametrize(("riser", "treads"), [(0.17, 4), (-0.17, 2)])
def test_a_run_loops(walker, riser, treads):
    surefoot.bake(walker, run=demo.add_run(walker), gait="run", loop=True, riser=riser)
    assert assert_seamless(walker) == pytest.approx([0, 0.3 * treads, riser * treads], abs=SEAM)
    assert len(result_frames(walker)) < 28


def test_a_loop_of_a_spiral_turns(walker):
    stairs = demo.add_staircase(steps=12, turn=15)
    report = surefoot.bake(walker, path=demo.add_path(stairs.route), loop=True)
    assert report.loop.turn == pytest.approx(30, abs=1)
    assert_seamless(walker, report.loop.turn)
    assert play(walker, result_frames(walker)).sink < SINK


def test_a_control_rig_loops():
    walker = add_leg_ik(demo.add_character())
    surefoot.bake(walker, loop=True, riser=0.16, tread=0.27)
    assert assert_seamless(walker) == pytest.approx([0, 0.54, 0.32], abs=SEAM)


def test_in_place_it_is_the_same_loop_less_an_even_travel(walker):
    travel = surefoot.bake(walker, loop=True, riser=0.17).loop.travel
    going = joint_tracks(walker, BODY, result_frames(walker))
    by_operator(walker, {"loop": True, "riser": 0.17, "in_place": True})
    assert assert_seamless(walker) == pytest.approx([0, 0, 0], abs=1e-4)
    moved = np.linspace(0, travel, len(going))[:, None]
    assert joint_tracks(walker, BODY, result_frames(walker)) + moved == pytest.approx(
        going, abs=1e-4
    )


def test_a_whole_route_can_be_in_place(walker, path):
    surefoot.bake(walker, path=path, in_place=True)
    hips = joint_tracks(walker, ["hips"], result_frames(walker))
    assert np.ptp(hips, axis=0).max() < 0.25


def test_the_report_lists_the_frames_on_which_feet_land(walker, path):
    save("in.blend")
    command("bake", "in.blend", "-o", "out.blend", "--path", "Path", "--report", "report.json")
    listed = json.loads(Path("report.json").read_text())["footfalls"]
    seen = [fall for fall in play(bpy.data.objects["Walker"]).footfalls if fall.frames.start]
    assert [each["side"] for each in listed[: len(seen)]] == [
        ("left", "right")[fall.side] for fall in seen
    ]
    frames = [1 + fall.frames.start for fall in seen]
    assert [each["frame"] for each in listed[: len(seen)]] == pytest.approx(frames, abs=1)
    assert len(listed) - 1 <= len(seen) > 6


@pytest.mark.parametrize("way", [by_api, by_operator])
def test_a_route_with_nothing_steady_is_refused(walker, way):
    stairs = demo.add_staircase(steps=3, lead=6)
    assert "changes level" in refusal(
        way, walker, {"path": demo.add_path(stairs.route), "loop": True}
    )
    short = demo.add_path([(0, 0, 0), (0, 1, 0)])
    assert "no two strides" in refusal(way, walker, {"path": short, "loop": True})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"loop": True, "keep_timing": True}, "kept timing"),
        ({"riser": 0.17}, "Turn on Loop"),
        ({"loop": True, "riser": 0.17, "slope": 5}, "not both"),
        ({"loop": True, "riser": 0.9}, "this character can step"),
    ],
)
def test_what_cannot_loop_is_refused(walker, options, cause):
    assert cause in refusal(by_api, walker, options)
