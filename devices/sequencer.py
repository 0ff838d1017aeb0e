"""Packets, which come late, twice or never, as one frame after another on a steady clock."""

from collections.abc import Sequence
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from ..core.live.samples import Pose
from ..core.motion.rotations import orthonormal
from .vmc import Frame, Sighting

LOST_AFTER = 0.25  # s without word of a device.
_FURTHEST_AHEAD = 1.0  # s by which a sender's clock may gain on ours.
_STRAYS = 10  # Packets in a row at impossible times, which mean that the sender started again.
_USUAL_STEP = 1 / 60  # s between packets that tell no time.
_LONGEST_STEP = 0.025  # s. A longer gap is filled in, or a foot would cut corners across it.
_MOST_DEVICES = 64  # As many as OpenVR can track.


class Moment(NamedTuple):
    """Every device that is being tracked, by serial, at `time` seconds on the listener's clock."""

    time: float
    devices: dict[str, Sighting]


class Sequencer:
    """A sender's own times are used if it gives them, so the network's jitter never shows."""

    def __init__(self) -> None:
        self._time, self._offset, self._strays = -inf, inf, 0
        self._latest: dict[str, tuple[float, Sighting]] = {}

    def moments(self, frames: Sequence[Frame], now: float) -> list[Moment]:
        """Of the `frames` that have come since the last call. Their times always rise."""
        timed = sorted(
            (f.time, n) for n, f in enumerate(frames) if f.time is not None and f.devices
        )
        # Of a sender that has just begun, it is the newest packet that comes from now.
        newest = timed[-1][0] if timed else 0.0
        stamped = [(self._our_time(time, newest, now), frames[n]) for time, n in timed]
        untimed = _joined([frame for frame in frames if frame.time is None and frame.devices])
        step = min(_USUAL_STEP, (now - self._time) / max(len(untimed), 1))
        stamped += [(now - step * back, f) for back, f in enumerate(untimed[::-1])][::-1]

        moments: list[Moment] = []
        for time, frame in sorted(stamped, key=lambda pair: pair[0]):
            if time < self._time or time == -inf:
                continue
            before = {serial: sighting for serial, (_, sighting) in self._latest.items()}
            devices = self._update(time, frame)
            if time > self._time:
                moments += _leading_to(Moment(time, devices), Moment(self._time, before))
            elif moments:  # One frame came in several packets.
                moments[-1] = Moment(time, devices)
            self._time = time
        return moments

    def _our_time(self, time: float, newest: float, now: float) -> float:
        """A sender's time on our clock, or minus infinity if it is past or impossible."""
        if self._offset == inf:
            self._offset = now - newest
        if self._time <= time + self._offset < now + _FURTHEST_AHEAD:
            self._strays = 0
            return time + self._offset
        self._strays += 1
        if self._strays > _STRAYS and now - self._time > _STRAYS * _USUAL_STEP / 2:
            self._offset, self._strays = now - newest, 0
        return -inf

    def _update(self, time: float, frame: Frame) -> dict[str, Sighting]:
        latest = {s: seen for s, seen in self._latest.items() if time - seen[0] < LOST_AFTER}
        for serial, sighting in frame.devices.items():
            if serial in latest or len(latest) < _MOST_DEVICES:
                latest[serial] = time, sighting
        self._latest = latest
        return {serial: sighting for serial, (_, sighting) in latest.items()}


def _leading_to(moment: Moment, before: Moment) -> list[Moment]:
    """`moment`, after any that make up for packets lost since `before`. That adds no delay."""
    gap = moment.time - before.time
    count = ceil(gap / _LONGEST_STEP) if gap < LOST_AFTER else 1
    filled = []
    for share in np.arange(1, count) / count:
        devices = {}
        for serial in moment.devices.keys() & before.devices.keys():
            (kind, start), (_, end) = before.devices[serial], moment.devices[serial]
            place, turn = (a + share * (b - a) for a, b in zip(start, end, strict=True))
            devices[serial] = Sighting(kind, Pose(place, orthonormal(turn)))
        filled.append(Moment(before.time + float(share) * gap, devices))
    return [*filled, moment]


def _joined(frames: list[Frame]) -> list[Frame]:
    """Some senders give each device a packet. A frame ends where a device comes again."""
    joined: list[Frame] = []
    for frame in frames:
        if joined and not joined[-1].devices.keys() & frame.devices.keys():
            joined[-1] = Frame(None, {**joined[-1].devices, **frame.devices})
        else:
            joined.append(frame)
    return joined
