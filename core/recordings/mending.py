"""Find what the wearer did not do: leaps, and devices that were lost or put down.

Such samples are taken out. That leaves gaps, which `wearer` fills.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import about_z, length, rotate, unit
from ..motion.signals import spells, widened
from .recording import STANDING, TO_HEAD, Device, level_axes

SHORTEST_GAP = 0.25  # s. A straight line across less than this is as good as the motion.
_STILL = 0.002  # m. The quietest wearers measured move 3 mm in any second; a desk, under 1.
_RESTING = 1.2  # s for which a device must be that still, to be lying on something.
_PUT_DOWN = 0.2  # m under the wearer's head, at least, for a desk or a chair.
_HANGING = 0.8  # m from the eyes down to a hand, at the most.
_HANDLING = 4.0  # s that it can take to lift a headset off and put it down.
_SET_DOWN = 0.35  # m ahead of the eyes at which a person sets a thing down: a forearm and hand.
_WORN = 0.05  # m from its height before that, within which it is still on the head.
_UPRIGHT = 0.7  # The cosine of the tilt of a head that looks about.
_MARGIN = 0.4  # s either side of a fault, in which a device is already going astray.
_LEAP = 0.12  # m in no time. Recorded heads step 0.09 m at most, when tracking catches up.
_DARTING = 5.0  # m/s that a head can reach,
_DART = 0.1  # and the seconds for which it can keep that up.
_HURRYING = 2.0  # m/s that a wearer can keep up in a room.
_SNAP = 0.35  # Radians by which tracking may correct itself in no time.
_WHIRLING = 10.0  # rad/s that a head can turn.
_GLITCH = 2.0  # s within which a headset that leaps back was only lost.
_REACH = 0.7  # Of the headset's standing height. Beat Saber players reach 0.58.
_THAWING = 0.02  # m by which a headset jumps from where it was stuck.
_CATCHING_UP = 0.1  # m, likewise for a controller.


def gaps(device: Device, times: Floats) -> Mask:
    """The `times` at which a device has no samples."""
    if not device.moves:
        return np.ones(len(times), bool)
    longest = max(SHORTEST_GAP, 3 * device.step)
    stamps = np.concatenate([times[:1], device.times.clip(times[0], times[-1]), times[-1:]])
    return np.diff(stamps)[np.searchsorted(device.times, times)] > longest


def standing_height(headset: Device) -> float:
    """How high the headset mostly is, while someone wears it."""
    heights, resting = headset.positions[:, 2], _resting(headset)
    moving = heights[~resting] if (~resting).sum() * headset.step > _RESTING else heights
    return float(np.quantile(moving, STANDING))


def taken_off(headset: Device, hands: tuple[Device, ...]) -> Mask:
    """The samples in which the headset lies somewhere, or is on its way there or back."""
    assert headset.rotations is not None
    times, heights = headset.times, headset.positions[:, 2]
    level, resting = headset.rotations[:, 2, 2] > _UPRIGHT, _resting(headset)
    standing, off = standing_height(headset), np.zeros(len(times), bool)
    for first, stop in spells(resting):
        span = headset[np.arange(first, stop)]
        drops = [heights[first] - hand.at(span.times)[:, 2] for hand in hands if hand.moves]
        # A log that freezes shows a seated wearer just as still, with the hands well below.
        seated = drops and all(_PUT_DOWN < np.median(drop) < _HANGING for drop in drops)
        frozen = seated and not np.median(length(np.diff(span.positions, axis=0)))
        beside = drops and all(np.abs(drop).max() < _PUT_DOWN / 2 for drop in drops)
        low = heights[first] < standing - _PUT_DOWN
        if frozen or not (low or beside or not level[first]):
            continue
        off[first:stop] = True
        for outward in (np.arange(first)[::-1], np.arange(stop, len(times))):
            off[_handled(outward, times, heights, level & ~resting)] = True
    return off


def without_desks(headset: Device, off: Mask) -> Device:
    """Less the samples in which it is `off`, but for one that takes the wearer to where it lies."""
    assert headset.rotations is not None
    positions, rotations, kept = headset.positions.copy(), headset.rotations.copy(), ~off
    still, necks = _resting(headset), (positions + rotations @ TO_HEAD)[kept, 2]
    standing = np.quantile(necks, STANDING) - TO_HEAD[2] if len(necks) else 0.0
    for first, stop in spells(off):
        resting = first + np.flatnonzero(still[first:stop])
        for worn, lying in ((first - 1, resting[0]), (stop, resting[-1])):
            if 0 <= worn < len(off):
                way = (headset.positions[lying] - positions[worn]) * [1, 1, 0]
                positions[lying] = positions[worn] + unit(way) * (length(way) - _SET_DOWN).clip(0)
                # People stoop to take a headset off, and then straighten.
                if standing - positions[lying, 2] < _PUT_DOWN:
                    positions[lying, 2] = standing
                rotations[lying], kept[lying] = level_axes(rotations[[worn]])[0], True
    return Device(headset.times, positions, rotations)[kept]


def without_glitches(headset: Device) -> Device:
    """Less the samples in which it is frozen, or has leapt away to come back at once."""
    kept = np.ones(len(headset.times), bool)
    leaps, times = _leaps(headset), headset.times
    for away, back in pairwise(leaps):
        ends = headset[np.array([away - 1, back])]
        jump = length(headset.positions[away] - headset.positions[away - 1])
        returns = length(np.diff(ends.positions, axis=0))[0] < jump / 2
        if kept[away - 1] and times[back] - times[away] < _GLITCH and returns:
            kept[away:back] = False
    # The very first and last samples are often taken before tracking starts, or after it ends.
    kept[: leaps[times[leaps] < times[0] + SHORTEST_GAP].max(initial=0)] = False
    kept[leaps[times[leaps] > times[-1] - SHORTEST_GAP].min(initial=len(times)) :] = False
    for first, stop in _frozen(headset):
        if stop < len(times) and _jump(headset, stop) > _THAWING:
            kept[first + 1 : stop] = False
    return headset[kept]


def without_leaps(devices: list[Device]) -> tuple[list[Device], Floats]:
    """As if the room had never been recentred, nor the wearer teleported. The headset is first.

    Also returns the times of the leaps.
    """
    headset, leaps = devices[0], _leaps(devices[0])
    if not len(leaps):
        return devices, np.empty(0)
    assert headset.rotations is not None
    axes, places = level_axes(headset.rotations), headset.positions * [1, 1, 0]
    turns, shifts = [about_z(0.0)], [np.zeros(3)]
    for after in leaps:
        turn = turns[-1] @ axes[after - 1] @ axes[after].T
        shifts.append(turns[-1] @ places[after - 1] + shifts[-1] - turn @ places[after])
        turns.append(turn)
    moments, moved = headset.times[leaps], []
    for device in devices:
        piece = np.searchsorted(moments, device.times, side="right")
        turn, shift = np.array(turns)[piece], np.array(shifts)[piece]
        rotations = None if device.rotations is None else turn @ device.rotations
        whole = replace(
            device, positions=rotate(turn, device.positions) + shift, rotations=rotations
        )
        # The pose may differ either side too, and needs time to change.
        bounds = np.concatenate([[-np.inf], moments, [np.inf]])
        clear = np.minimum(device.times - bounds[piece], bounds[piece + 1] - device.times) > _MARGIN
        moved.append(whole[clear])
    return moved, moments


def held(hand: Device, headset: Device, standing: float) -> Device:
    """Less the samples in which a controller is out of the wearer's reach, or stuck."""
    if not hand.moves:
        return hand
    far = length(hand.positions - headset.at(hand.times)) > _REACH * standing
    far &= ~gaps(headset, hand.times)
    lost = widened(far, round(_MARGIN / hand.step))
    for first, stop in spells(_resting(hand)):
        lost[first:stop] |= far[first:stop].any()
    for first, stop in _frozen(hand):
        jumps = [_jump(hand, at) for at in (first, stop) if 0 < at < len(lost)]
        lost[first:stop] |= max(jumps, default=0) > _CATCHING_UP
    return hand[~lost]


def _resting(device: Device) -> Mask:
    reach = max(round(_RESTING / device.step / 2), 1)
    highest, lowest = (
        extreme(device.positions, 2 * reach + 1, axis=0, mode="nearest")
        for extreme in (maximum_filter1d, minimum_filter1d)
    )
    still = (highest - lowest).max(1) < _STILL
    still[:reach] = still[-reach:] = False
    return widened(still, reach)


def _frozen(device: Device) -> Indices:
    """The first and the stop of each long run of one and the same position."""
    runs = spells(~np.diff(device.positions, axis=0).any(1))
    return runs[np.diff(device.times[runs], axis=1)[:, 0] > SHORTEST_GAP] + [0, 1]


def _jump(device: Device, sample: int) -> float:
    return float(length(device.positions[sample] - device.positions[sample - 1]))


def _handled(outward: Indices, times: Floats, heights: Floats, level: Mask) -> Indices:
    """Of the samples that lead `outward` from a rest, those before the headset is on a head."""
    if not len(outward):
        return outward
    since = np.abs(times[outward] - times[outward[0]])
    outward, since = outward[since < 2 * _HANDLING], since[since < 2 * _HANDLING]
    usual = np.median(heights[outward[since >= since[-1] / 2]])
    worn = level[outward] & (np.abs(heights[outward] - usual) < _WORN)
    # On its way off, it passes through the height of the head. Only staying there counts.
    lasting = [first for first, stop in spells(worn) if since[stop - 1] - since[first] > _MARGIN]
    return outward[since < min(since[lasting[0]] + _MARGIN if lasting else np.inf, _HANDLING)]


def _leaps(headset: Device) -> Indices:
    """The samples that no one could have reached from the one before."""
    assert headset.rotations is not None
    steps = np.diff(headset.times)
    furthest = _LEAP + _DARTING * np.minimum(steps, _DART) + _HURRYING * steps
    cosines = ((headset.rotations[1:] * headset.rotations[:-1]).sum((1, 2)) - 1) / 2
    snapped = np.arccos(cosines.clip(-1, 1)) > _SNAP + _WHIRLING * steps
    return np.flatnonzero(snapped | (length(np.diff(headset.positions, axis=0)) > furthest)) + 1
