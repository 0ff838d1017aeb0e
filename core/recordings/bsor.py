"""Beat Saber Open Replay, version 1."""

import struct
from collections.abc import Iterator

import numpy as np

from .clock import in_order
from .recording import Device, MalformedError, Recording

_OPENING = struct.pack("<iBB", 0x442D3D69, 1, 0)
_STRINGS = 16  # In the header, with the modifiers last.
_BEFORE_SCORE = 13  # Of those, before the score's number.
_NUMBERS = struct.Struct("<17xfBI")  # The speed of practice, the next section, and its frames.
_FRAMES_FOLLOW = 1  # The tag of the frames' section.
_FRAME = np.dtype([("time", "<f4"), ("fps", "<i4"), ("poses", "<f4", (3, 7))])
_SPEEDS = {"SS": 0.85, "FS": 1.2, "SF": 1.5, "BFS": 1.2, "BSF": 1.5}  # Of the song, by modifier.
_PRACTICE_SPEEDS = (0.1, 5.0)  # Outside these, as at 0, the song was not played in practice.
_LONGEST_NAME = 1000  # Characters


def read_bsor(content: bytes) -> Recording:
    if not content.startswith(_OPENING):
        raise MalformedError("is not a BSOR replay of version 1. Export it again.")
    for modifiers, at in _headers(content, len(_OPENING), 0):
        practice, section, count = _NUMBERS.unpack_from(content, at)
        at += _NUMBERS.size
        if section == _FRAMES_FOLLOW and at + count * _FRAME.itemsize <= len(content):
            return _recording(np.frombuffer(content, _FRAME, count, at), modifiers, practice)
    raise MalformedError("is cut short or damaged. Copy or export it again.")


def _headers(content: bytes, at: int, index: int) -> Iterator[tuple[str, int]]:
    """Each way to read the strings from number `index` on: the last one, and where it ends."""
    at += 4 * (index == _BEFORE_SCORE) + 4
    count = int.from_bytes(content[at - 4 : at], "little")
    for size in sorted({count, _bytes_in(content, at, count)}):
        if at + size + _NUMBERS.size > len(content):
            return
        if index == _STRINGS - 1:
            yield content[at : at + size].decode(errors="replace"), at + size
        else:
            yield from _headers(content, at + size, index + 1)


def _bytes_in(content: bytes, at: int, count: int) -> int:
    """Some versions of the mod give a name's length as C# counts it, in UTF-16 units."""
    if count > _LONGEST_NAME:
        return count
    units = content[at : at + 3 * count].decode(errors="ignore").encode("utf-16-le")[: 2 * count]
    return len(units.decode("utf-16-le", errors="ignore").encode())


def _recording(frames: np.ndarray, modifiers: str, practice: float) -> Recording:
    poses = frames["poses"].astype(float).swapaxes(0, 1)
    times, notes = in_order(frames["time"].astype(float), poses[0, :, :3])
    # Frames are stamped with the song's time, which is not the player's.
    speed = next((_SPEEDS[m] for m in map(str.strip, modifiers.split(",")) if m in _SPEEDS), 1.0)
    if _PRACTICE_SPEEDS[0] < practice < _PRACTICE_SPEEDS[1]:
        speed = practice
    if speed != 1:
        notes.append(f"The song ran at {speed:.0%} of its speed. The player's own pace was kept.")
    headset, *hands = (Device.of(times / speed, p[:, :3], p[:, 3:], "unity") for p in poses)
    return Recording.of(headset, hands, notes)
