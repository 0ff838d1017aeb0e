"""A clean report vouches for the whole body, and a sound shot raises no alarm."""

import numpy as np
import pytest
from support.gait import swing
from support.rigs import key, scene_frames

import surefoot
from surefoot import demo


def problems(walker, **options):
    return [each.message for each in surefoot.bake(walker, **options).problems]


@pytest.mark.parametrize(
    ("low", "high", "part"),
    [
        ((-1, 1.4, 0.9), (1, 1.44, 3), "The head"),
        ((-1, 1.4, 0.8), (1, 1.44, 1.0), "The body"),
    ],
)
def test_what_a_kept_shot_passes_through_is_named_with_the_part(walker, low, high, part):
    demo.add_floor()
    demo.add_box(low, high, "Bar")
    assert f'{part} passes through "Bar"' in " ".join(problems(walker, keep_timing=True))


def test_a_thing_that_swings_into_the_way_is_seen_where_it_is_at_the_time(walker):
    demo.add_floor()
    gate = demo.add_box((-1, 1.3, 1.0), (1, 1.35, 1.3), "Gate")
    key(gate, "location", {1: (0, 0, 3), 25: (0, 0, 0)})
    walker.users_scene[0].frame_set(1)
    assert any('"Gate"' in each for each in problems(walker, keep_timing=True))
    key(gate, "location", {25: (0, 0, 3), 55: (0, 0, 3), 67: (0, 0, 0)})
    assert not problems(walker, keep_timing=True)


def test_a_knee_that_is_forced_shut_is_listed(walker):
    demo.add_staircase(steps=5, rise=0.2, run=0.25, lead=1.7, landing=6)
    walker.animation_data.action = demo.add_run(walker, strides=3)
    assert any("folds" in each for each in problems(walker, keep_timing=True))


def test_a_stylised_source_may_go_as_far_as_it_does(walker):
    demo.add_floor()
    for frame in scene_frames():
        if 20 <= frame <= 28:
            swing(walker, "shin.R", -2.8 * np.sin(np.pi * (frame - 19) / 10), frame)
    assert not [each for each in problems(walker, keep_timing=True) if "knee" in each]


@pytest.mark.parametrize("seed", range(10))
def test_a_sound_shot_raises_no_alarm(walker, seed):
    random = np.random.default_rng(seed)
    rise, run = random.uniform(0.12, 0.2) * (-1) ** seed, random.uniform(0.26, 0.34)
    stairs = demo.add_staircase(5, rise, run, turn=random.uniform(-12, 12), width=3, landing=3.5)
    chair = demo.add_chair(
        0.7 * stairs.route[-1] + 0.3 * stairs.route[-3] * (1, 1, 0) + (0, 0, 1.5 * rise),
        random.uniform(90, 270),
    )
    report = surefoot.bake(walker, sit=chair, speed=random.uniform(0.8, 1.2))
    assert not [each.message for each in report.problems if "on the tread" not in each.message]


def test_a_prop_counts(walker):
    demo.add_floor()
    pole = demo.add_box((0.24, -0.02, 0.8), (1.2, 0.02, 0.84), "Pole")
    pole.parent = walker
    pole.vertex_groups.new(name="hips").add(range(8), 1.0, "REPLACE")
    pole.modifiers.new("Armature", "ARMATURE").object = walker
    demo.add_box((0.8, 1.4, 0), (1.0, 1.6, 2), "Post")
    assert any('"Post"' in each for each in problems(walker, keep_timing=True))
