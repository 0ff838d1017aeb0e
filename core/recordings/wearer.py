"""From a wearer's devices to a character's joints."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt, median_filter
from scipy.spatial.transform import Rotation, Slerp

from ..arrays import Floats, Mask
from ..errors import SurefootError
from ..motion.character import SIDES
from ..motion.rotations import UP, inverse, orthonormal, rotate
from ..motion.signals import ease, interpolate, smooth, spells
from ..sources.headset.build import Build
from ..sources.headset.sensors import Sensors
from . import mending
from .grip import FLICK, to_wrist
from .recording import HEADSET_HEIGHTS, STANDING, TO_HEAD, TO_WRIST, Device, Recording, level_axes

_HEAD_JOINT = 0.89  # Its height, as a share of a person's.
_NECK = 0.1  # Down to the shoulders, in heights of that joint.
_ARM = 0.365  # From there to a wrist, likewise.
_HANGING = np.array([0.17, 0.02, -0.45])  # From that joint to a right wrist at rest, likewise.
SLUMP = 1.01  # How much taller people are than they stand in a headset.
_USUAL_WEARER = 1.7  # m
_FINE = 4  # Samples a frame, at which uneven timestamps are evened out.
_DENSE = 1 / 55  # s between samples, at which a few may be overruled with no harm to the motion.
_SETTLING = 0.25  # s over which motion slows into a gap, and gathers speed out of it.
_LOWERING = 0.8  # s in which a hand with no controller comes to hang.
_LONGEST = 3600.0  # s
_LONGEST_GAP = 60.0  # s. More than this is another take, or a wrong timestamp.
_MOST_LISTED = 3  # Spells in a note.


def wear(
    recording: Recording, fps: float, build: Build | None, wearer_height: float | None = None
) -> Sensors:
    """Even tracks at the joints of a character of this `build`.

    The wearer's height, unless given, is told from how high the headset mostly is.
    With no `build`, the tracks keep the wearer's size.
    """
    times = _fine_times(recording.headset, fps)
    recording = _grounded(recording, wearer_height)
    headset, controllers, notes = _worn(recording, times)
    absent = mending.gaps(headset, times)
    rate = fps * _FINE
    head = _settled(_joint(headset, TO_HEAD, times), absent, rate)
    turns = Slerp(headset.times, Rotation.from_matrix(headset.rotations))
    gaze = _settled(turns(times.clip(*headset.times[[0, -1]])).as_matrix(), absent, rate)
    standing = float(np.quantile(head[~absent, 2], STANDING)) * SLUMP
    standing = _HEAD_JOINT * wearer_height if wearer_height else standing

    wrists = []
    for side, sign, controller in zip(SIDES, (-1, 1), controllers, strict=False):
        lost = mending.gaps(controller, times)
        if (lost & ~absent).sum() > mending.SHORTEST_GAP * rate:
            notes.append(
                f"The {side} controller was lost or put down {_when(lost & ~absent, rate)}. "
                "That hand goes with the body meanwhile."
            )
        hanging = standing * _HANGING * [sign, 1, 1]
        wrists.append(_wrist(controller, times, lost | absent, head, gaze, hanging))

    head, gaze, *wrists = (smooth(track, 0.4 * _FINE)[::_FINE] for track in (head, gaze, *wrists))
    hands, remarks = np.stack(wrists, 1) if wrists else None, (*recording.notes, *notes)
    sensors = Sensors(fps, head, orthonormal(gaze), hands, remarks, recording.doubt)
    return sized(sensors, standing, build) if build else sensors


def _fine_times(headset: Device, fps: float) -> Floats:
    times = headset.times - headset.times[0]
    if (pauses := np.diff(times)).max() > _LONGEST_GAP:
        raise SurefootError(
            f"The recording has a gap of {pauses.max():,.0f} s, {times[pauses.argmax()]:.1f} s "
            "from its start. Give each take a file of its own, or correct the timestamps there."
        )
    if not 1 / fps <= times[-1] <= _LONGEST:
        raise SurefootError(
            f"The recording lasts {times[-1]:.3g} s. Give one of two frames to an hour, "
            "and check its timestamps."
        )
    return headset.times[0] + np.arange(int(times[-1] * fps) * _FINE + 1) / (fps * _FINE)


def _grounded(recording: Recording, wearer_height: float | None) -> Recording:
    """With the floor at zero. OpenXR's and WebXR's "local" spaces have the eyes there."""
    height = mending.standing_height(recording.headset)
    if HEADSET_HEIGHTS[0] <= height <= HEADSET_HEIGHTS[1]:
        return recording
    tall = wearer_height or _USUAL_WEARER
    lift = (_HEAD_JOINT * tall / SLUMP - TO_HEAD[2] - height) * UP
    headset, *hands = (
        replace(device, positions=device.positions + lift)
        for device in (recording.headset, *recording.hands)
    )
    note = (
        "The recording's origin is not on the floor. "
        f"The wearer was taken to be standing, and {tall:.2f} m tall."
    )
    return replace(recording, headset=headset, hands=tuple(hands), notes=(*recording.notes, note))


def _worn(recording: Recording, times: Floats) -> tuple[Device, list[Device], list[str]]:
    """The headset and the controllers, with only the samples that show the wearer, and notes."""
    notes, rate = [], 1 / (times[1] - times[0])
    headset = _steadied(mending.without_glitches(recording.headset))
    missing = mending.gaps(headset, times)
    if missing.any():
        notes.append(f"The headset was lost {_when(missing, rate)}. The gap was bridged.")
    off = mending.taken_off(headset, recording.hands)
    if off.any():
        lying = np.interp(times, headset.times, off) > 0.5
        notes.append(f"The headset was not being worn {_when(lying, rate)}. The character waits.")
    headset = mending.without_desks(headset, off)
    if headset.moves:
        (headset, *hands), leaps = mending.without_leaps([headset, *recording.hands])
    if not headset.moves or mending.gaps(headset, times).all():
        raise SurefootError(
            "The recording's headset lies still or leaps about throughout, so no one is wearing "
            "it. Record it again."
        )
    if len(leaps):
        more = f" and {len(leaps) - 1} more times" * (len(leaps) > 1)
        notes.append(
            f"The headset leaps at {leaps[0] - times[0]:.1f} s{more}, as when a room is recentred. "
            "The character carries on from where it is."
        )
    standing = mending.standing_height(headset)
    # A seated wearer's arms are no shorter.
    reach = max(standing, _HEAD_JOINT * _USUAL_WEARER)
    return headset, [_steadied(mending.held(hand, headset, reach)) for hand in hands], notes


def _steadied(device: Device) -> Device:
    """A device that loses sight of its beacons can leap for a sample or two."""
    if not device.moves or device.step > _DENSE:
        return device
    return replace(device, positions=median_filter(device.positions, (7, 1), mode="mirror"))


def _joint(device: Device, offset: Floats, times: Floats) -> Floats:
    positions = device.positions
    if device.rotations is not None:
        positions = positions + device.rotations @ offset
    return interpolate(times, device.times, positions)


def _to_wrist(controller: Device, times: Floats, lost: Mask) -> Floats:
    if controller.rotations is None or (~lost).sum() < 3:
        return TO_WRIST
    step, poses = times[1] - times[0], np.dstack([controller.rotations, controller.positions])
    poses = smooth(interpolate(times, controller.times, poses), FLICK / step)
    sped = np.diff(poses, 2, axis=0)[~lost[1:-1]].reshape(-1, 4) / step**2
    return to_wrist(sped.T @ sped / (~lost).sum())


def _wrist(
    controller: Device, times: Floats, lost: Mask, head: Floats, gaze: Floats, hanging: Floats
) -> Floats:
    """While it is `lost`, it keeps its place beside the head, and in time comes to hang."""
    offset = _to_wrist(controller, times, lost)
    if not lost.any():
        return _joint(controller, offset, times)
    rate = 1 / (times[1] - times[0])
    axes = level_axes(smooth(gaze, _SETTLING * rate))
    if lost.all():
        return head + axes @ hanging
    local = rotate(inverse(axes), _joint(controller, offset, times) - head)
    local = interpolate(times, times[~lost], local[~lost])
    lowered = ease((distance_transform_edt(lost) / rate - _SETTLING) / _LOWERING)[:, None]
    return head + rotate(axes, local + lowered * (hanging - local))


def _settled(track: Floats, absent: Mask, rate: float) -> Floats:
    """With no sudden stop or start where the `absent` samples were filled in."""
    if not absent.any():
        return track
    near = 1 - ease(distance_transform_edt(~absent) / rate / (2 * _SETTLING))
    return track + (near * (smooth(track, _SETTLING * rate) - track).T).T


def sized(sensors: Sensors, standing: float, build: Build) -> Sensors:
    scale, hands = build.stature * build.size / standing, sensors.hands
    if hands is not None:
        # A straight arm stays straight, on a character with longer or shorter arms for its height.
        shoulders = (sensors.head - _NECK * standing * UP)[:, None]
        hands = scale * (shoulders + (hands - shoulders) * build.arm / build.stature / _ARM)
    return replace(sensors, head=scale * sensors.head, hands=hands)


def _when(mask: Mask, rate: float) -> str:
    """The spells of a mask, in seconds from the recording's start."""
    if mask.all():
        return "throughout"
    spans = [f"{first:.1f} to {stop:.1f} s" for first, stop in spells(mask) / rate]
    more = f" and {len(spans) - _MOST_LISTED} more times" * (len(spans) > _MOST_LISTED)
    return f"from {', '.join(spans[:_MOST_LISTED])}{more}"
