"""Helper and prop bones keep their place beside the limb that they follow in the source."""

import numpy as np
import pytest
from support import rig_messes
from support.outfits import add_copy, key_onto
from support.rigs import curves_of, key, key_values, play_matrices

import surefoot
from surefoot import demo


def worst_stray(walker, report, name, leader, offset=(0, 0, 0)):
    worlds = play_matrices(walker, [leader, name], range(1, report.frame_end + 1, 3))
    expected = np.eye(4)
    expected[:3, 3] = offset
    return np.abs(np.linalg.inv(worlds[:, 0]) @ worlds[:, 1] - expected).max()


@pytest.mark.parametrize(
    "mess", [None, rig_messes.travel_on_root, rig_messes.travel_on_object, rig_messes.hinged]
)
def test_targets_poles_and_props_stay_beside_their_limbs(walker, path, mess):
    if mess:
        mess(walker)
    helpers = [
        ("foot.L", "root", (0, 0, 0)),
        ("thigh.R", "", (0, 0.4, 0.5)),
        ("hand.R", "hips", (0.05, 0.1, 0)),
        ("hand.L", "copy of hand.R", (0, 0, 0)),
    ]
    for leader, parent, offset in helpers:
        key_onto(walker, add_copy(walker, leader, parent).name, leader, offset)
    report = surefoot.bake(walker, path=path)
    for leader, _, offset in helpers:
        assert worst_stray(walker, report, f"copy of {leader}", leader, offset) < 0.005


def test_a_copied_leg_that_was_baked_to_keys_follows_the_real_one(walker):
    demo.add_floor()
    demo.add_box((-1, 0.8, 0), (1, 9, 0.12))
    chain = ["thigh.L", "shin.L", "foot.L"]
    for bone, parent in zip(chain, ["hips", *(f"copy of {bone}" for bone in chain)], strict=False):
        key_onto(walker, add_copy(walker, bone, parent).name, bone)
    report = surefoot.bake(walker, keep_timing=True)
    assert worst_stray(walker, report, "copy of foot.L", "foot.L") < 0.001


def test_a_bone_with_a_life_of_its_own_keeps_its_keys(walker):
    demo.add_floor()
    moth = add_copy(walker, "head", "root")
    key(moth, "location", {1: (0, 0, 0), 30: (0.3, 0, 0), 67: (-0.3, 0, 0)})
    (before,) = [c for c in curves_of(walker, 'head"].location') if c.array_index == 0]
    expected = [before.evaluate(frame) for frame in range(1, 68)]
    surefoot.bake(walker, keep_timing=True)
    assert key_values(curves_of(walker, 'head"].location')[0]) == pytest.approx(expected, abs=1e-6)
