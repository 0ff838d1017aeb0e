"""Beat Saber Open Replay, version 1."""

import struct

import numpy as np

from .recording import Device, MalformedError, Recording

_OPENING = struct.pack("<iBB", 0x442D3D69, 1, 0)
# The header in turn: a run of strings, then so many bytes of numbers.
_HEADER = ((13, 4), (3, 21))
_FRAMES_FOLLOW = 1
_FRAME = np.dtype([("time", "<f4"), ("fps", "<i4"), ("poses", "<f4", (3, 7))])


def read_bsor(content: bytes) -> Recording:
    if not content.startswith(_OPENING):
        raise MalformedError("is not a BSOR replay of version 1. Export it again.")
    at = len(_OPENING)
    try:
        for strings, numbers in _HEADER:
            for _ in range(strings):
                at += 4 + struct.unpack_from("<I", content, at)[0]
            at += numbers
        section, count = struct.unpack_from("<BI", content, at)
        if section != _FRAMES_FOLLOW:
            raise ValueError(section)
        frames = np.frombuffer(content, _FRAME, count, at + 5)
    except (struct.error, ValueError) as error:
        raise MalformedError("is cut short or damaged. Copy or export it again.") from error
    times, poses = frames["time"].astype(float), frames["poses"].astype(float).swapaxes(0, 1)
    headset, *hands = (Device.of(times, pose[:, :3], pose[:, 3:], "unity") for pose in poses)
    return Recording.of(headset, hands)
