"""A recording, or a character's animation, as the frames that its devices would have sent."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from time import perf_counter, sleep

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.live.body import Body
from ..core.live.samples import Pose
from ..core.live.trackers import STANDING
from ..core.motion.character import ADULT_LEG, Character
from ..core.motion.clip import Clip
from ..core.motion.rotations import UP, length, orthonormal
from ..core.motion.signals import ease
from ..core.recordings.mending import gaps
from ..core.recordings.recording import TO_HEAD, TRACKERS, Device, Recording, level_axes
from .feed import STANDING_TIME
from .vmc import Frame, Kind, Sighting, encode

_HOLD = 2 * STANDING_TIME  # s for which the first pose is sent, for a listener to calibrate on.
_SETTING_OFF = 0.5  # s from a character's stand to its first pose.
_KINDS: dict[str, Kind] = {"head": "headset", "left_hand": "controller", "right_hand": "controller"}


def frames_of(recording: Recording, loop_from: float | None = None) -> Iterator[Frame]:
    """A frame for each of the headset's samples. A device's serial is its role, such as "waist".

    With `loop_from`, in seconds from the start, the rest repeats for ever.
    """
    hands = dict(zip(("left_hand", "right_hand"), recording.hands, strict=False))
    devices = {"head": recording.headset, **hands, **recording.trackers}
    times, step = recording.headset.times, recording.headset.step
    samples = {serial: _nearest(device, times) for serial, device in devices.items()}
    for time in np.arange(0, _HOLD, step):
        yield Frame(time, _sightings(devices, samples, 0))
    start, rows = _HOLD + step, np.arange(len(times))
    for _ in count() if loop_from is not None else range(1):
        for row in rows:
            yield Frame(start + times[row] - times[rows[0]], _sightings(devices, samples, row))
        start += times[-1] - times[rows[0]] + step
        rows = np.flatnonzero(times >= times[0] + (loop_from or 0))


def send(frames: Iterable[Frame], post: Callable[[bytes], None]) -> None:
    """Each frame when it is due."""
    began = perf_counter()
    for frame in frames:
        sleep(max(began + (frame.time or 0) - perf_counter(), 0))
        post(encode(frame))


def performed(character: Character, clip: Clip) -> tuple[Recording, float]:
    """A headset and three trackers on a character of adult size, who stands and plays `clip`.

    Also returns the time at which the clip begins.
    """
    body = Body.moving(character, clip)
    moving, walker = body.trackers(clip), body.walker
    floor = moving.positions[:, :2, 2].min() - walker.soles[0].ankle[2]
    _, _, waist, head = moving.positions[0]
    axes = level_axes(moving.rotations[:1, 2])[0]
    ankles = waist * [1, 1, 0] + (floor + walker.soles[0].ankle[2]) * UP
    across, hips = axes[:, 0] * walker.hip_width / 2, ankles + STANDING * walker.size * UP
    stand = np.array([ankles - across, ankles + across, hips, hips + length(head - waist) * UP])

    steps = round(_SETTING_OFF * clip.fps)
    shares = ease(np.arange(steps) / steps)[:, None, None]
    positions = np.concatenate([stand + shares * (moving.positions[0] - stand), moving.positions])
    turning = orthonormal(axes + shares[..., None] * (moving.rotations[0] - axes))
    rotations = np.concatenate([turning, moving.rotations])
    positions = (positions - floor * UP) * ADULT_LEG / walker.size
    positions[:, 3] -= rotations[:, 3] @ TO_HEAD
    times = np.arange(len(positions)) / clip.fps
    *trackers, headset = (Device(times, positions[:, n], rotations[:, n]) for n in range(4))
    return Recording(headset, (), dict(zip(TRACKERS, trackers, strict=True))), times[steps]


def _nearest(device: Device, times: Floats) -> Indices:
    """The device's sample at or before each time, or -1 while it is lost."""
    rows = (np.searchsorted(device.times, times, side="right") - 1).clip(0)
    return np.where(gaps(device, times), -1, rows)


def _sightings(
    devices: Mapping[str, Device], samples: Mapping[str, Indices], row: int
) -> dict[str, Sighting]:
    seen = {}
    for serial, device in devices.items():
        if (sample := samples[serial][row]) >= 0:
            rotation = np.eye(3) if device.rotations is None else device.rotations[sample]
            pose = Pose(device.positions[sample], rotation)
            seen[serial] = Sighting(_KINDS.get(serial, "tracker"), pose)
    return seen
