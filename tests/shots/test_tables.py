"""A seat at a table is stepped in to, slid onto, or pulled out and drawn in."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from support.boxes import BRUSH, FLESH, depths
from support.checks import file_state
from support.interfaces import addon, by_api, by_command, by_operator, refusal, run_batch, save
from support.playback import joint_tracks

import surefoot
from surefoot import demo

pytestmark = pytest.mark.usefixtures(addon.__name__)
FRONT = 2.23  # The chair's front edge. It faces +Y.
TOP = 0.75


@pytest.fixture
def chair():
    demo.add_floor()
    return demo.add_chair((0.5, 2, 0), facing=0)


def add_table(gap):
    return demo.add_box((-0.4, FRONT + gap, TOP - 0.04), (1.4, FRONT + gap + 0.8, TOP), "Table")


def places(thing):
    scene, found = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        found.append(thing.matrix_world.translation[:])
    return np.array(found)


def assert_sits_at(walker, seat, table):
    """Gives the middle one of the frames on which it sits, facing the table."""
    in_seat, in_table = depths(walker, [seat, table]).max(1)
    assert in_seat < FLESH and in_table < BRUSH
    left, right = joint_tracks(walker, ["thigh.L", "thigh.R"]).swapaxes(0, 1)
    seated = np.flatnonzero((left[:, 2] < 0.6) & ((right - left)[:, 0] > 0.175))
    assert len(seated) > 30
    return bpy.context.scene.frame_start + seated[len(seated) // 2]


@pytest.mark.parametrize("gap", [0.55, 0.1])
def test_where_there_is_room_the_chair_stays(walker, chair, gap):
    table = add_table(gap)
    report = surefoot.bake(walker, sit=chair, goal=demo.add_goal((-1, 0.5, 0)))
    assert not report.problems
    assert_sits_at(walker, chair, table)
    assert not chair.animation_data


def test_a_bench_is_slid_onto_from_its_end(walker):
    demo.add_floor()
    bench, table = demo.add_box((-0.2, 1.85, 0.4), (1.2, FRONT, 0.45), "Bench"), add_table(0.05)
    for x in (-0.1, 1.05):
        demo.add_box((x, 1.9, 0), (x + 0.05, 2.15, 0.4), "Leg").parent = bench
    assert not surefoot.bake(walker, sit=bench, move_chairs=True).problems
    assert_sits_at(walker, bench, table)
    assert not bench.animation_data


def test_a_chair_is_pulled_out_drawn_in_and_put_back(walker, chair):
    table, goal = add_table(-0.3), demo.add_goal((-1, 0.5, 0))
    report = surefoot.bake(walker, sit=chair, goal=goal, move_chairs=True, wait=3)
    assert not report.problems
    frame, along = assert_sits_at(walker, chair, table), places(chair)[:, 1]
    assert along[[0, -1]] == pytest.approx(2, abs=1e-3)
    assert along.min() < 1.5 < 1.7 < along[frame]
    knee, hand = joint_tracks(walker, ["shin.L", "hand.L"], [frame])[0]
    assert knee[1] > FRONT - 0.3 and knee[2] < TOP
    assert hand[1] > FRONT - 0.3 and TOP < hand[2] < TOP + 0.08
    # Whenever the chair moves, the character is on it or has a hand on its back.
    hips, *hands = joint_tracks(walker, ["hips", "hand.L", "hand.R"]).swapaxes(0, 1)
    backs = places(chair) + np.array([0, -0.2, 0.91])
    holds = np.linalg.norm(hands - backs, axis=2).min(0) < 0.25
    assert (holds | (hips[:, 2] < 0.7))[1:][np.abs(np.diff(along)) > 1e-4].all()


@pytest.mark.parametrize("bake", [by_api, by_operator, by_command])
def test_a_new_bake_starts_from_where_the_chair_first_stood(walker, chair, bake):
    add_table(-0.3)
    surefoot.bake(walker, sit=chair, move_chairs=True)
    first, actions = places(chair), len(bpy.data.actions)
    assert np.ptp(first[:, 1]) > 0.3
    bake(walker, {"sit": chair, "move_chairs": True})
    assert places(bpy.data.objects["Chair"]) == pytest.approx(first, abs=1e-4)
    assert len(bpy.data.actions) == actions


@pytest.mark.parametrize("last", [200, 450, 750])
def test_a_lock_may_end_anywhere_in_the_routine(walker, chair, last):
    table, goal = add_table(-0.3), demo.add_goal((-1, 0.5, 0))
    surefoot.bake(walker, sit=chair, goal=goal, move_chairs=True)
    before, moves = joint_tracks(walker, frames=range(1, last)), places(chair)
    goal.location.x = -2.5
    # Without this the new bake would retrace the old one, and the lock would have nothing to do.
    report = surefoot.bake(
        walker, sit=chair, goal=goal, move_chairs=True, speed=1.1, lock=[(1, last)]
    )
    assert not report.problems
    assert joint_tracks(walker, frames=range(1, last)) == pytest.approx(before, abs=1e-4)
    assert places(chair)[:last] == pytest.approx(moves[:last], abs=0.005)
    assert_sits_at(walker, chair, table)


def test_a_chair_under_a_beam_is_pulled_out_stooping(walker, chair):
    add_table(-0.3)
    beam = demo.add_box((-2, 1.6, 1.5), (3, 1.9, 1.7), "Beam")
    assert not surefoot.bake(walker, sit=chair, move_chairs=True).problems
    assert places(chair)[:, 1].min() < 1.5
    assert depths(walker, [beam]).max() < BRUSH


def test_a_job_file_moves_a_chair(walker, chair):
    add_table(-0.3)
    save("in.blend")
    job = '[[bake]]\ninput = "in.blend"\noutput = "out.blend"\nsit = "Chair"\nmove_chairs = true\n'
    Path("jobs.toml").write_text(job)
    run_batch("results")
    bpy.ops.wm.open_mainfile(filepath=str(Path("out.blend").absolute()))
    assert np.ptp(places(bpy.data.objects["Chair"])[:, 1]) > 0.3


def test_a_bake_that_leaves_the_chair_alone_takes_its_keys_off(walker, chair):
    add_table(-0.3)
    before = file_state()[1][-2:]
    surefoot.bake(walker, sit=chair, move_chairs=True)
    surefoot.bake(walker, goal=demo.add_goal((-1, 0.5, 0)))
    assert file_state()[1][-3:-1] == before
    assert places(chair) == pytest.approx(np.tile([0.5, 2, 0], (len(places(chair)), 1)))


def test_a_chair_that_must_be_moved_is_refused_by_name(walker, chair):
    add_table(-0.3)
    message = refusal(surefoot.bake, walker, sit=chair)
    assert '"Chair"' in message and '"Table"' in message and "--move-chairs" in message
    demo.add_box((0, 1.5, 0), (1, 1.65, 2), "Cupboard")
    assert '"Cupboard" is in the way' in refusal(surefoot.bake, walker, sit=chair, move_chairs=True)
