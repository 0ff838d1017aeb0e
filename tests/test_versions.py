"""Paths that differ between versions of Blender. CI runs these on the manifest's oldest too."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from support.interfaces import addon, press  # noqa: F401

import surefoot
from surefoot import demo
from surefoot.bridge.files import save_file

pytestmark = pytest.mark.usefixtures("addon")


def places(obj, frames):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(np.array(obj.matrix_world))
    return np.array(found)


def test_import_vr_recording_keys_its_empties(tmp_path):
    wearer, seconds = demo.add_character(), np.arange(0, 2.01, 0.02)
    rows = [
        (time, 0.2 * time, 1.65, 0, 0, 0, 0, 1, *(-0.3, 1.1, -0.3), *(0.3, 1.1 + time / 9, -0.3))
        for time in seconds
    ]
    titles = ["time", *(f"head_{part}" for part in ("x", "y", "z", "qx", "qy", "qz", "qw"))]
    titles += [f"{hand}_{axis}" for hand in ("left", "right") for axis in "xyz"]
    np.savetxt(tmp_path / "take.csv", rows, delimiter=",", header=",".join(titles), comments="")
    press(bpy.ops.surefoot.import_recording, filepath="take.csv", axes="openxr")
    first, last = places(wearer.surefoot_track.head, [1, 61])[:, :3, 3]
    assert np.linalg.norm(last - first) == pytest.approx(0.4, abs=0.05)


def test_a_marked_chair_is_keyed(scene):
    demo.add_floor()
    wearer, chair, headset = (
        demo.add_character(),
        demo.add_chair((2, 0, 0)),
        demo.add_goal((0,) * 3),
    )
    headset.location, scene.frame_end = wearer.data.bones["head"].head_local, 15
    chair["surefoot_mobility"], (rest,) = "swivel", places(chair, [1])
    surefoot.track(wearer, head=headset, tries=2)
    chair.location.x = 9  # Keys that play will put it back.
    assert places(chair, [2, 15]) == pytest.approx(np.array([rest, rest]), abs=1e-3)


@pytest.mark.parametrize("name", ["out.fbx", "out.glb"])
def test_an_export_leaves_the_panels_settings_as_they_were(walker, name):
    """Before Blender 5 they are among the custom properties, which an export sets aside."""
    walker.surefoot.speed = 0.75
    save_file(Path(name), walker)
    assert walker.surefoot.speed == 0.75
    assert b"surefoot" not in Path(name).read_bytes().replace(b".surefoot-", b"")
