"""A sit is on its frame, and what a change does not touch stays as it was."""

import re

import bpy
import numpy as np
import pytest
from support.interfaces import addon, by_api, by_command, by_operator, refusal
from support.playback import joint_tracks

import surefoot
from surefoot import Stop, demo

pytestmark = pytest.mark.usefixtures(addon.__name__)


@pytest.fixture
def chair():
    demo.add_floor()
    return demo.add_chair((0.5, 4, 0))


@pytest.mark.parametrize(("way", "frame"), [(by_api, 185), (by_operator, 200), (by_command, 215)])
def test_the_character_is_down_on_the_frame_asked_for(walker, chair, way, frame):
    way(walker, {"sit": chair, "seated": frame})
    heights = joint_tracks(bpy.data.objects["Walker"], ["hips"], [frame - 5, frame, frame + 30])
    before, then, after = heights[:, 0, 2]
    assert then == pytest.approx(after, abs=0.02)
    assert before > after + 0.03


def test_a_frame_that_is_too_soon_is_refused_with_one_that_works(walker, chair):
    message = refusal(by_api, walker, {"stops": [Stop(chair, sit=True, seated=60)]})
    assert "sat on at a natural pace on frame 60" in message
    surefoot.bake(walker, sit=chair, seated=int(re.findall(r"frame (\d+)", message)[1]))
    assert "no seat" in refusal(by_api, walker, {"goal": chair, "seated": 150})
    assert "two frames" in refusal(by_api, walker, {"sit": chair, "seated": 150, "arrive": 99})


@pytest.mark.parametrize("guide", ["path", "goal", None])
@pytest.mark.parametrize("by", [0.13, -0.4])
def test_moving_the_last_flight_leaves_the_first_half_alone(walker, guide, by):
    demo.add_staircase(steps=6, lead=2.3, landing=9, width=2)
    last = demo.add_staircase(steps=5, lead=0.01, landing=2.5, width=2).mesh

    def bake(start):
        last.location = 0, start, 1.02
        end = 0, start + 2, 1.87
        guides = {"path": demo.add_path([(0, 0, 0), end]), "goal": demo.add_goal(end)}
        report = surefoot.bake(walker, **({guide: guides[guide]} if guide else {}))
        return joint_tracks(walker, frames=range(1, report.frame_end + 1))

    before, after = bake(10), bake(10 + by)
    count = min(len(before), len(after))
    moved = np.linalg.norm(after[:count] - before[:count], axis=2).max(1)
    assert moved[: len(before) // 2].max() < 0.001
    assert moved[-1] > 0.05


@pytest.mark.parametrize("by", [0.03, -0.15, None])
def test_a_moved_or_deleted_footprint_changes_only_the_steps_round_it(walker, by):
    demo.add_box((-1, -1, -0.1), (1, 17, 0))
    path = demo.add_path([(0, 0, 0), (0, 16, 0)])
    surefoot.plan(walker, path=path)
    frames = range(1, surefoot.bake(walker, path=path).frame_end)
    before, footprint = joint_tracks(walker, frames=frames), surefoot.footprints(walker)[10]
    if by:
        footprint.location.y += by
    else:
        bpy.data.objects.remove(footprint)
    assert not surefoot.bake(walker, path=path).problems
    moved = np.linalg.norm(joint_tracks(walker, frames=frames) - before, axis=2).max(1)
    assert moved.max() > 0.02
    assert (moved > 0.001).sum() < len(frames) / 2
