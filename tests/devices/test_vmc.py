"""Packets are read as the protocol's specification has them, and bad ones do no harm."""

import struct

import numpy as np
import pytest
from support.performers import standing

from surefoot.devices.vmc import Frame, decode, encode

HALF = 0.5**0.5
POSE = (1.0, 1.5, 2.0, 0.0, HALF, 0.0, HALF)  # In Unity, turned a quarter to the right.


def message(address, *values):
    def text(string):
        return string.encode() + bytes(4 - len(string.encode()) % 4)

    tags = "".join({str: "s", float: "f", int: "i"}[type(value)] for value in values)
    pairs = zip(tags, values, strict=True)
    data = [text(value) if tag == "s" else struct.pack(">" + tag, value) for tag, value in pairs]
    return text(address) + text("," + tags) + b"".join(data)


def bundle(*elements):
    return b"#bundle\0" + bytes(8) + b"".join(struct.pack(">i", len(e)) + e for e in elements)


def test_unitys_axes_become_blenders():
    kind, pose = decode(message("/VMC/Ext/Hmd/Pos", "顔", *POSE)).devices["顔"]
    assert kind == "headset" and pose.position == pytest.approx((1, 2, 1.5))
    assert pytest.approx(np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]), abs=1e-6) == pose.rotation.T


def test_devices_are_picked_out_of_all_that_a_performers_tool_sends():
    bones = bundle(message("/VMC/Ext/Bone/Pos", "Hips", *POSE))
    frame = decode(
        bundle(
            bones,
            bundle(message("/VMC/Ext/Con/Pos", "a", *POSE, "more", 1)),
            message("/VMC/Ext/Tra/Pos/Local", "b", *POSE),
            message("/VMC/Ext/Tra/Pos", "c", *POSE),
            message("/VMC/Ext/T", 12.5),
        )
    )
    assert frame.time == 12.5
    assert {s: seen.kind for s, seen in frame.devices.items()} == {
        "a": "controller",
        "c": "tracker",
    }


@pytest.mark.parametrize(
    "values",
    [
        (),
        ("a", *POSE[:6]),
        (7, *POSE),
        ("a", 1, *POSE[1:]),
        ("a", float("nan"), *POSE[1:]),
        ("a", 1e30, *POSE[1:]),
        ("a", 0.0, 0.0, 0.0, *POSE[3:]),
        ("a", *POSE[:3], 0.0, 0.0, 0.0, 0.0),
    ],
)
def test_a_malformed_device_costs_only_itself(values):
    bad, good = message("/VMC/Ext/Tra/Pos", *values), message("/VMC/Ext/Tra/Pos", "b", *POSE)
    assert list(decode(bundle(bad, message("/VMC/Ext/T", "noon"), good)).devices) == ["b"]


def test_bundles_that_loop_or_nest_without_end_are_passed_over():
    deep = b""
    for _ in range(3000):
        deep = bundle(deep)
    for packet in (deep, bundle() + struct.pack(">i", -4), b""):
        assert decode(packet) == (None, {})


def test_what_is_sent_comes_back_and_damage_never_raises():
    devices, random = standing(1.0), np.random.default_rng(0)
    packet = encode(Frame(3.25, devices))
    frame = decode(packet)
    assert frame.time == 3.25
    for serial, (kind, pose) in devices.items():
        assert frame.devices[serial].kind == kind
        assert np.vstack(frame.devices[serial].pose) == pytest.approx(np.vstack(pose), abs=1e-5)
    for _ in range(400):
        damaged = np.frombuffer(packet, np.uint8).copy()
        damaged[random.integers(len(packet), size=4)] = random.integers(256, size=4)
        for seen in decode(damaged[: random.integers(2 * len(packet))].tobytes()).devices.values():
            assert np.isfinite(np.vstack(seen.pose)).all()
