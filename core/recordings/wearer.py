"""From a wearer's devices to a character's joints."""

import numpy as np
from scipy.ndimage import median_filter

from ..arrays import Floats
from ..errors import SurefootError
from ..motion.rotations import UP, orthonormal
from ..motion.signals import interpolate, smooth
from ..tracking.sensors import Sensors
from ..tracking.sketch import Build
from .recording import Device, Recording

# Metres, in the device's frame: back to the top of the neck, and back to the wrist.
_TO_HEAD, _TO_WRIST = np.array([0.0, -0.12, -0.07]), np.array([0.0, -0.09, 0.0])
_HEAD_JOINT = 0.89  # Its height, as a share of a person's.
_NECK, _ARM = 0.1, 0.365  # Down to the shoulders, and on to a wrist, in heights of that joint.
_STANDING, _SLUMP = 0.85, 1.01  # The quantile of head heights taken as standing, and its shortfall.
_FINE = 4  # Samples a frame, at which uneven timestamps are evened out.
_LONGEST = 3600.0  # s


def wear(
    recording: Recording, fps: float, build: Build | None, wearer_height: float | None = None
) -> Sensors:
    """Even tracks at the joints of a character of this `build`.

    The wearer's height, unless given, is told from how high the headset mostly is.
    With no `build`, the tracks keep the wearer's size.
    """
    if wearer_height is not None and not 0.5 < wearer_height < 2.8:
        raise SurefootError(f"The wearer's height is {wearer_height:g}. Give it in metres.")
    headset = recording.headset
    seconds = headset.times[-1] - headset.times[0]
    if not 1 / fps <= seconds <= _LONGEST:
        raise SurefootError(
            f"The recording lasts {seconds:.3g} s. Give one of two frames to an hour, "
            "and check its timestamps."
        )
    times = headset.times[0] + np.arange(int(seconds * fps) * _FINE + 1) / (fps * _FINE)
    head = _evened(times, headset, _joint(headset, _TO_HEAD))
    assert headset.rotations is not None
    gaze = orthonormal(_evened(times, headset, headset.rotations))
    wrists = [_evened(times, hand, _joint(hand, _TO_WRIST)) for hand in recording.hands]

    standing = np.quantile(head[:, 2], _STANDING) * _SLUMP
    if wearer_height:
        standing = _HEAD_JOINT * wearer_height
    elif standing < 0.5:
        raise SurefootError(
            f"The headset stays within {standing:.2f} m of the floor. "
            "Record with the origin on the floor, not at the eyes."
        )
    hands = np.stack(wrists, 1) if wrists else None
    if build is None:
        return Sensors(fps, head, gaze, hands)
    scale = build.stature * build.size / standing
    if hands is not None:
        # A straight arm stays straight, on a character with longer or shorter arms for its height.
        shoulders = (head - _NECK * standing * UP)[:, None]
        hands = scale * (shoulders + (hands - shoulders) * build.arm / build.stature / _ARM)
    return Sensors(fps, scale * head, gaze, hands)


def _joint(device: Device, offset: Floats) -> Floats:
    # A device that loses sight of its beacons can leap for a sample or two.
    positions = (
        median_filter(device.positions, (7, 1), mode="mirror")
        if _is_dense(device)
        else device.positions
    )
    return positions if device.rotations is None else positions + device.rotations @ offset


def _is_dense(device: Device) -> bool:
    return bool(np.median(np.diff(device.times)) < 1 / 55)


def _evened(times: Floats, device: Device, track: Floats) -> Floats:
    return smooth(interpolate(times, device.times, track), 0.4 * _FINE)[::_FINE]
