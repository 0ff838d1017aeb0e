"""The walk and scenery that other tests stand on, and the measure that judges them."""

import numpy as np
import pytest
from support.playback import joint_tracks, play

from surefoot import demo


def test_the_flat_walk_neither_sinks_nor_slides(walker):
    demo.add_floor()
    result = play(walker)
    assert result.sink < 0.001
    assert result.slide < 0.003
    assert [fall.side for fall in result.footfalls] == [0, 1, 0, 1, 0]


def test_the_knee_gives_in_stance_and_folds_in_swing(walker):
    hip, knee, ankle = joint_tracks(walker, ["thigh.R", "shin.R", "foot.R"])[:33].swapaxes(0, 1)
    thigh, shin = knee - hip, ankle - knee
    bend = np.degrees(np.arctan2(np.cross(thigh, shin)[:, 0], (thigh * shin).sum(1))) * -1
    assert 15 < bend[:13].max() < 25
    assert 55 < bend.max() < 70
    assert 0 < bend.min() < 10


def test_an_in_place_walk_ends_as_it_began_and_is_seen_to_slide():
    armature = demo.add_character()
    demo.add_walk(armature, strides=1, travel=False)
    demo.add_floor()
    result = play(armature)
    assert result.skin[-1] == pytest.approx(result.skin[0], abs=1e-5)
    assert result.slide > 0.5


def test_a_raised_floor_is_seen_as_sinking(walker):
    demo.add_floor(level=0.01)
    assert play(walker).sink == pytest.approx(0.01, abs=0.0005)
