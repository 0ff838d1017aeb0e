"""One made-up session, written as each program would write it, must read back the same."""

import json
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surefoot import SurefootError
from surefoot.core.recordings.reading import read_recording
from surefoot.core.recordings.wearer import wear
from surefoot.core.tracking.sketch import Build

# Uneven timestamps. The wearer walks forward, turned 30 degrees left and looking 10 down.
TIMES = np.cumsum(np.random.default_rng(0).uniform(0.008, 0.02, 150))
YAW, PITCH = np.radians([30, -10])
GAZE = [-np.sin(YAW) * np.cos(PITCH), np.cos(YAW) * np.cos(PITCH), np.sin(PITCH)]
HEAD = np.column_stack([0.2 + 0 * TIMES, 0.5 * TIMES, 1.7 + 0 * TIMES])  # Right, forward, up.
PLACES = [HEAD, *(HEAD + Rotation.from_euler("z", YAW).apply([x, 0.3, -0.5]) for x in (-0.2, 0.2))]
# For each program: its coordinates of a point, and its quaternion of that gaze.
SPELLINGS = {
    "openxr": (lambda p: p[:, [0, 2, 1]] * [1, 1, -1], Rotation.from_euler("YX", [YAW, PITCH])),
    "unity": (lambda p: p[:, [0, 2, 1]], Rotation.from_euler("YX", [-YAW, -PITCH])),
    "unreal": (lambda p: p[:, [1, 0, 2]], Rotation.from_euler("ZY", [-YAW, -PITCH])),
    "blender": (lambda p: p, Rotation.from_euler("ZX", [YAW, PITCH])),
}
PARTS = ("x", "y", "z", "qx", "qy", "qz", "qw")


def poses(axes, scale=1.0):
    """(samples, 21): each device's position and quaternion."""
    spell, turn = SPELLINGS[axes]
    turns = np.tile(turn.as_quat(), (len(TIMES), 1))
    return np.hstack([part for place in PLACES for part in (scale * spell(place), turns)])


def table(axes="unity", scale=1.0, second=1.0, devices=("head", "left", "right")):
    titles = ["time", *(f"{device}_{part}" for device in devices for part in PARTS)]
    rows = np.column_stack([second * TIMES, poses(axes, scale)])[:, : len(titles)]
    return "\n".join(",".join(map(str, row)) for row in [titles, *rows.tolist()])


def aframe(names=("camera", "left", "right")):
    rotation = {"x": np.degrees(PITCH), "y": np.degrees(YAW), "z": 0}
    return {
        name: {
            "poses": [
                {
                    "position": dict(zip("xyz", at, strict=True)),
                    "rotation": rotation,
                    "timestamp": t,
                }
                for at, t in zip(SPELLINGS["openxr"][0](place), 1000 * TIMES, strict=True)
            ]
        }
        for name, place in zip(names, PLACES, strict=False)
    }


def bsor():
    """With the empty first frame that real replays have."""
    text = struct.pack("<i", 4) + b"text"
    header = struct.pack("<iBB", 0x442D3D69, 1, 0) + 13 * text + bytes(4) + 3 * text + bytes(21)
    rows = zip(TIMES, poses("unity"), strict=True)
    frames = [bytes(92), *(struct.pack("<fi21f", time, 90, *row) for time, row in rows)]
    return header + struct.pack("<Bi", 1, len(frames)) + b"".join(frames)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_recording(tmp_path / name, **options)

    return read


FILES = {
    "plain.json": json.dumps(aframe()),
    "nested.json": json.dumps({"recording": aframe(("camera", "leftHand", "rightHand"))}),
    "replay.BSOR": bsor(),
    **{f"{axes}.csv": table(axes) for axes in SPELLINGS},
    "centimetres and milliseconds.csv": table("unreal", scale=100, second=1000),
    "spreadsheet.csv": "\ufeffTake 1\r\n\r\n" + table().replace(",", ";").replace(".", ","),
    "other names.csv": table().replace("head_q", "HMD Rot ").replace("left_", "leftHand.", 3),
    "gaps.tsv": table().replace(",", "\t") + "\n9" + "\t" * 21 + "\n\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_as_the_same_session(read, name):
    recording = read(name, FILES[name])
    for device, place in zip([recording.headset, *recording.hands], PLACES, strict=True):
        assert device.times == pytest.approx(TIMES, abs=1e-5)
        assert device.positions == pytest.approx(place, abs=1e-5)
    assert recording.headset.rotations[5, :, 1] == pytest.approx(GAZE, abs=1e-5)
    assert np.linalg.det(recording.headset.rotations[5]) == pytest.approx(1)


def test_a_headset_alone_needs_its_axes_named(read):
    with pytest.raises(SurefootError, match="which axes"):
        read("head.csv", table(devices=["head"]))
    recording = read("head.csv", table(devices=["head"]), axes="unity")
    assert not recording.hands
    assert recording.headset.positions == pytest.approx(HEAD)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[1]", 'no "camera"'),
        ("a.json", '{"camera": {"poses": [{"position": 1, "rotation": 2}]}}', "number 1 of"),
        ("a.json", '{"camera": {"poses": []}}', "fewer than two poses"),
        ("a.json", json.dumps(aframe(("camera", "left"))), "only one controller"),
        ("a.bsor", b"PK\x03\x04", "not a BSOR"),
        ("a.csv", "1,2,3\n4,5,6", "no row of column names"),
        ("a.csv", table().replace("head_qw", "head_w"), 'no column "head_qw"'),
        ("a.csv", table() + "\nsoon", '"soon" for "time" on line 152'),
        ("a.csv", table(scale=5), "no known unit"),
        ("a.wav", "", "no known recording"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, name, content, cause):
    with pytest.raises(SurefootError, match=f"{name}.*{cause}"):
        read(name, content)


@pytest.mark.parametrize("name", ["plain.json", "replay.BSOR", "unity.csv"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, name):
    random, whole = np.random.default_rng(1), FILES[name]
    whole, refused = whole.encode() if isinstance(whole, str) else whole, 0
    for _ in range(40):
        damaged = bytearray(whole[: random.choice([len(whole), random.integers(1, len(whole))])])
        damaged[random.integers(min(len(damaged), 600))] = random.integers(256)
        try:
            assert np.isfinite(read(name, bytes(damaged)).headset.positions).all()
        except SurefootError:
            refused += 1
    assert refused


def test_worn_tracks_are_even_at_the_joints_and_at_the_characters_size(read):
    recording = read("a.csv", table())
    own, small = wear(recording, 30, None), wear(recording, 30, Build(0.5, 1.6, 0.65, 0.5, 0.58))
    assert len(own) == int(np.ptp(TIMES) * 30) + 1
    assert np.diff(own.head[3:-3, 1]) == pytest.approx(0.5 / 30, abs=1e-3)
    behind = (own.head[0] - HEAD[0]) @ GAZE
    assert -0.15 < behind < -0.08 and own.head[0, 2] < 1.68
    assert small.head[:, 2] == pytest.approx(0.8, abs=0.01)
    assert small.hands == pytest.approx(own.hands * small.head[0, 2] / own.head[0, 2], abs=0.005)


def test_a_tall_wearer_who_stays_low_is_not_stood_up(read):
    crouching = wear(read("a.csv", table()), 30, Build(1, 1.5, 0.6, 0.5, 0.5), wearer_height=2.3)
    assert crouching.head[:, 2].max() < 1.25
