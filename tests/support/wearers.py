"""A made-up wearer of a headset, and the files that programs would log of them."""

import json
import struct
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

PARTS = ("x", "y", "z", "qx", "qy", "qz", "qw")
# For each program: its coordinates of a point, and its quaternion of a yaw and a pitch.
SPELLINGS = {
    "openxr": (lambda p: p[:, [0, 2, 1]] * [1, 1, -1], lambda a: Rotation.from_euler("YX", a)),
    "unity": (lambda p: p[:, [0, 2, 1]], lambda a: Rotation.from_euler("YX", -a)),
    "unreal": (lambda p: p[:, [1, 0, 2]], lambda a: Rotation.from_euler("ZY", -a)),
    "blender": (lambda p: p, lambda a: Rotation.from_euler("ZX", a)),
}


@dataclass
class Session:
    """`places` (devices, samples, 3) are right, forward and up. `angles` are yaw and pitch."""

    times: np.ndarray
    places: np.ndarray
    angles: np.ndarray

    def __getitem__(self, rows):
        return Session(self.times[rows], self.places[:, rows], self.angles[rows])

    def during(self, start, end):
        return (self.times >= start) & (self.times < end)

    @property
    def gaze(self):
        return Rotation.from_euler("ZX", self.angles).apply([0, 1, 0])

    def poses(self, axes, scale=1.0):
        """(samples, 7 a device): position and quaternion."""
        spell, turn = SPELLINGS[axes]
        turns = turn(self.angles).as_quat()
        return np.hstack([part for at in self.places for part in (scale * spell(at), turns)])


def session(seconds=2.0, *, rate=90, speed=0.0, yaw=0.5, nod=0.05, hand=(0.2, 0.3, -0.5)):
    """Someone who sways, looks about and waves, at uneven times, and walks as they face."""
    count = round(seconds * rate)
    times = (np.arange(count) + np.random.default_rng(0).uniform(0, 0.3, count)) / rate
    angles = np.column_stack([yaw + 0.1 * np.sin(times), nod * np.sin(6 * times) - 0.1])
    facing = Rotation.from_euler("z", yaw)
    sway = np.column_stack([0.03 * np.sin(1.3 * times), speed * times, 0 * times])
    neck = facing.apply(sway) + np.array([0.2, 0.1, 1.6])
    head = neck + Rotation.from_euler("ZX", angles).apply([0, 0.12, 0.07])
    wave = np.outer(0.08 * np.sin(2 * times), [0, 0, 1])
    hands = [head + facing.apply(np.multiply(hand, [s, 1, 1])) + s * wave for s in (-1, 1)]
    return Session(times, np.array([head, *hands]), angles)


def table(take, axes="unity", *, scale=1.0, stamps=None, devices=("head", "left", "right")):
    titles = ["time", *(f"{device}_{part}" for device in devices for part in PARTS)]
    rows = take.poses(axes, scale)[:, : len(titles) - 1].round(6).tolist()
    stamps = take.times if stamps is None else stamps
    rows = [[stamp, *row] for stamp, row in zip(stamps, rows, strict=True)]
    return "\n".join(",".join(map(str, row)) for row in [titles, *rows])


def aframe(take, names=("camera", "left", "right"), **extras):
    """`extras` adds keys to the devices that it names."""

    def pose(time, at, angles):
        turn = {"x": angles[1], "y": angles[0], "z": 0}
        return {"position": dict(zip("xyz", at, strict=True)), "rotation": turn, "timestamp": time}

    devices = {}
    for name, places in zip(names, take.places, strict=False):
        columns = 1000 * take.times, SPELLINGS["openxr"][0](places), np.degrees(take.angles)
        devices[name] = {"poses": list(map(pose, *columns)), **extras.get(name, {})}
    return json.dumps(dict(sorted(devices.items())))


def bsor(take, *, name="Ann", in_bytes=True, modifiers="", practice=0.0):
    """With the empty first frame that real replays have. `name` is the player's and the song's."""

    def strings(*texts):
        sizes = [len(t.encode()) if in_bytes else len(t.encode("utf-16-le")) // 2 for t in texts]
        return b"".join(
            struct.pack("<i", n) + t.encode() for n, t in zip(sizes, texts, strict=True)
        )

    header = struct.pack("<iBB", 0x442D3D69, 1, 0) + strings(*"abcd", name, *"efghi", name, *"jk")
    header += bytes(4) + strings("Standard", "Origins", modifiers) + struct.pack("<17xf", practice)
    rows = zip(take.times, take.poses("unity"), strict=True)
    frames = [bytes(92), *(struct.pack("<fi21f", time, 90, *row) for time, row in rows)]
    return header + struct.pack("<Bi", 1, len(frames)) + b"".join(frames)
