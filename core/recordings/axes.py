"""Tell a table's axes from its wearer, who is upright, and mostly walks and reaches ahead.

No one sign is sure, so each gives evidence of about 1 at most, and they are added up.
"""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..motion.rotations import inverse, length, rotate, unit
from ..motion.signals import ease, smooth
from .recording import (
    AXES,
    STANDING,
    USUAL_HEIGHTS,
    Device,
    MalformedError,
    Recording,
    level_axes,
)

_SURE = 0.5  # Evidence by which a reading must lead every other.
_RATE = 15.0  # Hz at which the motion is looked at.
_WALKING = 0.35  # m/s. Swaying on the spot is slower.
_A_WALK = 1.0  # m
_A_REACH = 0.25  # m ahead of the face.
_HANGING = -0.65  # m over the eyes, of a hand that hangs.
_RAISED = -0.35  # m, of one that does not.
_A_STOOP = 0.12  # m under the standing height.
_ERECT = 0.85  # The cosine of the tilt of a head that looks ahead.
_FEW = 0.1  # Of the time. Less reaching than this counts for little.
_QUICK = 0.15  # s. Slower motion of the head comes from the whole body.
_A_NECK = 0.05  # m from the headset back to the neck, at the least.
_A_GLANCE = 0.02  # rad² s. With less nodding than this, the neck cannot be found.
_A_BOW = 2.0  # rad. People look down more than up, but that is weak evidence.
_LEVEL = 0.5  # The mean cosine of a head's tilt, at the least.
_APART = 0.15  # m between the hands, from left to right.


def choose_axes(readings: Mapping[str, Recording], named: str | None) -> tuple[str, str]:
    """The axes `named`, or else those of the reading most like a person; and any doubt of them."""
    ups = {name: _uprightness(recording) for name, recording in readings.items()}
    upright = [name for name in readings if ups[name] > max(ups.values()) - _SURE]
    aheads = {name: _forwardness(readings[name]) for name in upright}
    best, *others = sorted(upright, key=aheads.__getitem__, reverse=True)
    lead = aheads[best] - max((aheads[name] for name in others), default=0.0)
    one_way_up = len({tuple(AXES[name][2]) for name in upright}) == 1
    sure = one_way_up and lead > _SURE and _is_natural(readings[best])
    if named is None and not sure:
        raise MalformedError(f"does not show which axes it uses. Name them: {', '.join(AXES)}.")
    if named and ups[named] < ups[best] - 2 * _SURE:
        raise MalformedError(
            f"does not have an upright wearer in {named}'s axes. Name {' or '.join(upright)}."
        )
    if named is None:
        return best, f"The recording's axes were taken to be {best}'s. If they are not, name them."
    doubt = f"The recording's axes were named as {named}'s, but it moves as if in {best}'s."
    return named, doubt if sure and best != named else ""


def side_of(hand: Device, headset: Device) -> float:
    """Metres by which a controller is mostly to the wearer's right."""
    return float(np.median(_offsets(hand, headset)[:, 0]))


def _is_natural(recording: Recording) -> bool:
    """It is not only the best of the known axes, as a file in other axes would have one too."""
    assert recording.headset.rotations is not None
    return recording.headset.rotations[:, 2, 2].mean() > _LEVEL and _sides(recording) >= 0


def _uprightness(recording: Recording) -> float:
    """The head is level, at a person's height, and over the hands. It moves least up and down."""
    headset = recording.headset
    assert headset.rotations is not None
    height = np.quantile(headset.positions[:, 2], STANDING)
    spread = headset.positions.std(0)
    below = [-unit(_offsets(hand, headset))[:, 2].mean() for hand in recording.hands if hand.moves]
    return float(
        2 * headset.rotations[:, 2, 2].mean()
        + (USUAL_HEIGHTS[0] < height < USUAL_HEIGHTS[1])
        + 2 * np.mean(below or [0.0])
        - 0.5 * spread[2] / (length(spread) + 1e-9)
    )


def _forwardness(recording: Recording) -> float:
    headset = recording.headset
    count = min(len(headset.times), int(np.ptp(headset.times) * _RATE) + 2)
    head = headset[np.linspace(0, len(headset.times) - 1, count).astype(int)]
    assert head.rotations is not None
    bow = -head.rotations[:, 2, 1].mean() / _A_BOW
    signs = (_walk(head), _nod(head), _reach(recording))
    # Each sign points somewhere in plan. Only how much of it points ahead counts.
    return float(bow + _sides(recording) + sum(s[1] / max(length(s), 1) for s in signs))


def _walk(head: Device) -> Floats:
    assert head.rotations is not None
    steps = np.diff(smooth(head.positions, 0.4 * _RATE), axis=0)
    speeds = length(steps[:, :2]) / np.diff(head.times)
    local = rotate(inverse(level_axes(head.rotations[1:])), steps)
    return local[speeds > _WALKING, :2].sum(0) / _A_WALK


def _nod(head: Device) -> Floats:
    """A headset is ahead of the neck, so it dips with each quick glance down."""
    assert head.rotations is not None
    tracks = head.positions[:, 2], head.rotations[:, 2, :2]
    dips, tilts = (track - smooth(track, _QUICK * _RATE) for track in tracks)
    normal = tilts.T @ tilts + _A_GLANCE * _RATE * np.eye(2)
    return np.linalg.solve(normal, tilts.T @ dips) / _A_NECK


def _reach(recording: Recording) -> Floats:
    headset, pull, weight = recording.headset, np.zeros(2), 0.0
    assert headset.rotations is not None
    # Hands are behind the headset when they are at the chest, or the wearer stoops or reclines.
    stoop = np.quantile(headset.positions[:, 2], STANDING) - headset.positions[:, 2]
    erect = (stoop < _A_STOOP) & (headset.rotations[:, 2, 2] > _ERECT)
    for hand in filter(lambda hand: hand.moves, recording.hands):
        offsets = _offsets(hand, headset)
        raised = ease((offsets[:, 2] - _HANGING) / (_RAISED - _HANGING))
        held_out = ease(length(offsets[:, :2]) / _A_REACH - 1)
        reaching = raised * held_out * np.interp(hand.times, headset.times, erect)
        pull, weight = pull + reaching @ offsets[:, :2], weight + (reaching + _FEW).sum()
    return pull / max(weight, 1) / _A_REACH


def _sides(recording: Recording) -> float:
    """From -1, if each hand is on the other's side as in mirrored axes, to 1."""
    if not (recording.hands and all(hand.moves for hand in recording.hands)):
        return 0.0
    left, right = (side_of(hand, recording.headset) for hand in recording.hands)
    return float(np.clip((right - left) / _APART, -1, 1))


def _offsets(hand: Device, headset: Device) -> Floats:
    """From the headset: right, ahead and up."""
    head = headset[np.searchsorted(headset.times, hand.times).clip(max=len(headset.times) - 1)]
    assert head.rotations is not None
    return rotate(inverse(level_axes(head.rotations)), hand.positions - head.positions)
