"""A bake with physics is what a body did, moved by its joints and by contact alone."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from support.checks import file_state
from support.playback import joint_tracks, play
from support.replays import replay

import surefoot
from surefoot import SurefootError, demo
from surefoot.bridge.rig import read_rig
from surefoot.bridge.shot import read_shot
from surefoot.core.kinematics.sole import measure_soles
from surefoot.core.simulation.controller import performer
from surefoot.core.simulation.controller.performer import Shove, simulate
from surefoot.core.simulation.humanoid import build_humanoid
from surefoot.core.simulation.posing import to_clip, to_qpos
from surefoot.core.solve.solver import solve
from surefoot.options import Options

SINK, SLIDE = 0.005, 0.015  # m


@pytest.fixture
def flat(walker):
    """The arguments of `simulate` for four metres of wide floor."""
    demo.add_floor()
    path = demo.add_path(np.array([(0, 0, 0), (0, 4.5, 0)]))
    bpy.context.view_layer.update()
    shot = read_shot(walker, Options(path=path))
    return shot.brief.plan(), shot.brief.scene.terrain, 30.0


def test_a_climb_is_replayed_by_its_torques_alone(walker, stairs, path, tmp_path):
    character = read_rig(walker).character
    report = surefoot.bake(walker, path=path, physics=True, export_sim=tmp_path)

    joints = (character.head, *(leg.foot for leg in character.legs))
    keyed = joint_tracks(walker, [character.joints[joint] for joint in joints])
    assert np.abs(replay(tmp_path, ["head", "left_foot", "right_foot"]) - keyed).max() < 1e-3
    result = play(walker)
    assert result.sink < SINK
    assert result.slide < SLIDE
    assert result.end[2] == pytest.approx(stairs.route[-1, 2], abs=SINK)
    figures = report.physics
    assert figures.mean_ground_force == pytest.approx(9.81 * figures.mass, rel=0.05)
    assert 0.5 < figures.peak_torques["left_shin_x"] / figures.mass < 4
    assert 0 < figures.mean_distance < 0.03


def test_a_chair_bears_the_body(walker, tmp_path):
    demo.add_floor()
    chair = demo.add_chair((0, 1.8, 0), height=0.45)
    surefoot.bake(walker, sit=chair, physics=True, export_sim=tmp_path)
    pelvis = replay(tmp_path, ["pelvis"])[-1, 0]
    assert np.abs(pelvis[:2] - (0, 1.8)).max() < 0.23
    assert 0.5 < pelvis[2] < 0.62


@pytest.mark.parametrize("owner", ["spine", "thigh.L"])
def test_the_rump_rests_on_the_seat_whichever_bone_carries_it(walker, owner):
    skin = walker.children[0]
    hips = skin.vertex_groups["hips"]
    for vertex in skin.data.vertices:
        weight = sum(each.weight for each in vertex.groups if each.group == hips.index)
        bone = owner if vertex.co.x < 0 else owner.replace(".L", ".R")
        skin.vertex_groups[bone].add([vertex.index], weight, "ADD")
    skin.vertex_groups.remove(hips)
    demo.add_floor()
    chair, goal = demo.add_chair((0, 1.5, 0), height=0.48), demo.add_goal((0, 0, 0))
    report = surefoot.bake(walker, sit=chair, goal=goal, physics=True)

    assert report.physics.retries == 0
    middle = joint_tracks(walker, ["thigh.L", "thigh.R"]).mean(1)
    seated = np.flatnonzero(middle[:, 2] < middle[:, 2].min() + 0.02)
    frame = int(np.median(seated))
    points = play(walker).skin[frame]
    rump = points[np.linalg.norm(points - middle[frame], axis=1) < 0.17]
    assert 0 < 0.48 - rump[:, 2].min() < 0.02


def test_the_same_input_gives_the_same_bits(flat):
    first, second = simulate(*flat), simulate(*flat)
    assert first.rollout.xml == second.rollout.xml
    assert np.array_equal(first.rollout.ctrl, second.rollout.ctrl)
    assert np.array_equal(first.clip.positions, second.clip.positions)


@pytest.mark.parametrize("way", [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
def test_a_shove_is_felt_and_recovered_from(flat, way):
    simulation = simulate(*flat, shoves=[Shove(0.6, 20.0 * np.array(way))])
    planned = solve(*flat).clip.positions[:, 0]
    astray = np.linalg.norm(simulation.clip.positions[:, 0] - planned, axis=1)
    assert simulation.figures.retries == 0
    assert astray.max() > 0.015
    assert astray[-1] < 0.05


def spoil_first_try(monkeypatch, spoil):
    careful = performer.careful

    def spoiled(plan, terrain, flat_from, speed):
        performance = careful(plan, terrain, flat_from, speed)
        if flat_from == np.inf:
            spoil(performance.clip)
        return performance

    monkeypatch.setattr(performer, "careful", spoiled)


def test_a_fall_is_retried_with_more_care(flat, monkeypatch):
    def float_in_the_air(clip):
        clip.positions[..., 2] += 0.5

    spoil_first_try(monkeypatch, float_in_the_air)
    figures = simulate(*flat).figures
    assert figures.retries == 1
    assert figures.care > 0
    assert "on flat feet" in figures.notes()[-1]


def test_a_late_fall_changes_only_the_steps_near_it(walker, tmp_path, monkeypatch):
    demo.add_floor()
    path = demo.add_path(np.array([(0, 0, 0), (0, 10, 0)]))
    bpy.context.view_layer.update()
    shot = read_shot(walker, Options(path=path))
    character = shot.rig.character

    def climb_into_the_air(clip):
        late = clip.positions[round(6 * clip.fps) :]
        late[..., 2] += np.arange(len(late))[:, None] / clip.fps

    unspoiled = simulate(shot.brief.plan(), shot.brief.scene.terrain, 30.0)
    spoil_first_try(monkeypatch, climb_into_the_air)
    simulation = simulate(shot.brief.plan(), shot.brief.scene.terrain, 30.0)
    assert simulation.figures.retries == 1
    assert simulation.figures.mean_distance < 0.03
    changes = np.abs(simulation.clip.positions - unspoiled.clip.positions).max((1, 2))
    assert changes[: 2 * 30].max() < 0.002 < changes[6 * 30 :].max()
    simulation.rollout.export(tmp_path)
    head = simulation.clip.positions[:, character.head]
    assert np.abs(replay(tmp_path, ["head"])[:, 0] - head).max() < 1e-3


def test_feet_that_do_not_bend_climb_too():
    walker = demo.add_character(toes=False)
    demo.add_walk(walker)
    stairs = demo.add_staircase(steps=6)
    surefoot.bake(walker, path=demo.add_path(stairs.route), physics=True)
    assert play(walker).end[2] == pytest.approx(stairs.route[-1, 2], abs=SINK)


@pytest.mark.parametrize("fps", [24, 25])
def test_kept_timing_keeps_its_frames(scene, fps):
    scene.render.fps, walker = fps, demo.add_character()
    demo.add_walk(walker, strides=2)
    demo.add_floor()
    demo.add_box((-1, 1.2, 0), (1, 9, 0.06))
    hips = joint_tracks(walker, ["hips"])[:, 0]
    report = surefoot.bake(walker, keep_timing=True, physics=True)
    assert (report.frame_start, report.frame_end) == (1, len(hips))
    assert np.abs(joint_tracks(walker, ["hips"])[:, 0] - hips)[:, :2].max() < 0.1
    result = play(walker)
    assert result.end[2] == pytest.approx(0.06, abs=SINK) and result.slide < SLIDE


def body_and_walk(**build):
    armature = demo.add_character(**build)
    demo.add_walk(armature)
    demo.add_floor()
    shot = read_shot(armature, Options())
    character = shot.rig.character
    return build_humanoid(
        character,
        measure_soles(character, shot.brief.clips.source.clip),
        shot.brief.clips.source.clip,
    ), shot.brief.clips.source.clip


@pytest.mark.parametrize(
    ("build", "links", "hinges"),
    [({}, 18, 33), ({"toes": False}, 16, 31), ({"skin": False}, 18, 33)],
)
def test_a_walk_survives_the_body(build, links, hinges):
    body, walk = body_and_walk(**build)
    assert (len(body.links), len(body.hinges)) == (links, hinges)
    back = to_clip(body, to_qpos(body, walk), walk.fps, walk)
    errors = np.linalg.norm(back.positions - walk.positions, axis=2)
    assert errors[:, [leg.foot for leg in body.character.legs]].max() < 1e-3
    assert errors.max() < 0.02


def test_a_fall_leaves_the_file_as_it_was(walker, path, monkeypatch):
    monkeypatch.setattr(performer.Controller, "torques", lambda *_: None)
    before = file_state()
    with pytest.raises(SurefootError, match="falls at frame"):
        surefoot.bake(walker, path=path, physics=True)
    assert file_state() == before


def test_progress_rises_and_can_cancel(walker, path):
    shares, before = [], file_state()

    def progress(share):
        shares.append(share)
        if share > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        surefoot.bake(walker, path=path, physics=True, progress=progress)
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert file_state() == before


def test_without_mujoco_only_physics_is_refused():
    script = """
import os, sys
sys.modules["mujoco"] = None
import surefoot
from surefoot import demo
import bpy
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
armature = demo.add_character()
demo.add_walk(armature)
path = demo.add_path(demo.add_staircase().route)
print("steps", surefoot.bake(armature, path=path).steps > 0)
try:
    surefoot.bake(armature, path=path, physics=True)
except surefoot.SurefootError as error:
    print(error, flush=True)
os._exit(0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "steps True" in done.stdout, done.stderr
    assert "needs MuJoCo" in done.stdout, done.stderr
