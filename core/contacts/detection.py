"""When each foot is on the ground, in any motion: turns, stops, side-steps and runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy.ndimage import grey_opening, maximum_filter1d, median_filter

from ..arrays import Floats, Mask
from ..kinematics.foot import FootTrack, flatness
from ..kinematics.sole import Sole
from ..motion.rotations import length
from ..motion.signals import interpolate, smooth, spells
from ..terrain.terrain import Terrain
from .contact import Contact

_STILL = 0.22  # Leg lengths a second: a planted foot's greatest speed, in a capture's noise.
_STILL_SHARE = 0.3  # Of the body's speed, by which keyed feet slide besides.
_LOW = 0.09  # Leg lengths over the floor, within which capture floors are level.
_ON_THE_SCENE = 0.025  # Leg lengths from a surface within which a foot was posed on it.
_LEAP = 1.0  # Leg lengths a second, up or down, at which a low foot is only passing.
LONGEST_FLIGHT = 1.0  # s. A foot that stays up for longer stands on something.
_SHORTEST_STANCE = 0.06  # s: less than a sprinter's.
SHORTEST_SWING = 0.12  # s. A shorter lift is a bounce of the heel.
_TREADMILL = 0.3  # Leg lengths a second from which sliding feet are a walk on the spot.
_FAR_MORE = 1.3  # Times as often planted on a moving ground as on a still one, if it moves.
_FALLING = 5.0  # m/s^2
_RUNNING = 2.3  # Speed from which both feet may be in the air: a Froude number of a half.


@dataclass(frozen=True)
class Contacts:
    """The clip's own `footfalls`, in order of landing.

    `belt` is the velocity of the planted feet of a cycle that is played on the spot, else zero.
    """

    footfalls: list[Contact]
    belt: Floats


def find_contacts(
    feet: Sequence[FootTrack],
    soles: Sequence[Sole],
    waist: Floats,
    terrain: Terrain,
    fps: float,
    size: float,
    longest_flight: float = LONGEST_FLIGHT,
) -> Contacts:
    # (frames, feet, heel and toe, 3)
    ends = np.array([_heel_and_toe(*each) for each in zip(feet, soles, strict=True)])
    ends = ends.transpose(3, 0, 1, 2)
    velocities = np.gradient(smooth(ends[..., :2], 0.02 * fps), axis=0) * fps / size
    heights = ends[..., 2].min(2)
    # An opening follows a floor that rises or falls, and cuts off each jump.
    floor = grey_opening(heights.min(1), int(longest_flight * fps) + 1, mode="nearest")
    raised = (heights - floor[:, None]) / size
    over_scene = (ends[..., 2] - terrain.height(ends, ends[..., 2] + _LOW * size)).min(2) / size
    # A body that is not falling is borne by something, though its feet be captured a little high.
    falling = np.gradient(np.gradient(smooth(waist[:, 2], 0.05 * fps))) * fps**2 < -_FALLING
    borne = ~maximum_filter1d(falling, int(0.2 * fps) + 1)
    # A foot that leaves the ground in a leap, or drops to it, is low for a moment but not down.
    flying = (raised > _ON_THE_SCENE) & (np.abs(np.gradient(heights, axis=0)) * fps > _LEAP * size)
    raised -= (borne * np.minimum(raised.min(1), _LOW))[:, None]
    low = (raised < _LOW) & ~flying | (np.abs(over_scene) < _ON_THE_SCENE)

    travel = np.gradient(smooth(waist[:, :2], 0.1 * fps), axis=0) * fps / size

    def still_on(ground: Floats) -> Mask:
        speeds = length(velocities - ground[:, None, None]).min(2)
        return low & holds_still(speeds, length(travel - ground))

    # The ground stands still, unless the feet are far more often planted on one that moves.
    slip = _slip(velocities, ends[..., 2], raised, fps)
    slip *= still_on(slip).any(1).sum() > _FAR_MORE * still_on(0 * slip).any(1).sum()
    planted, pace = still_on(slip), length(travel - slip)
    for side in range(2):
        debounce(planted[:, side], fps)
        planted[raised[:, side].argmin(), side] |= not planted[:, side].any()
    _keep_a_foot_down(planted, (pace < _RUNNING) & (raised.min(1) < _LOW / 2), fps)

    belt = np.median(slip, 0)
    on_the_spot = length(belt) > max(_TREADMILL, 3 * float(np.median(length(travel))))
    belt = np.append(belt * size * on_the_spot, 0)
    falls = []
    for side, (foot, sole) in enumerate(zip(feet, soles, strict=True)):
        prints = foot.footprints(sole) - np.outer(np.arange(len(waist)) / fps, belt)
        for lands, lifts in (spells(planted[:, side]) - [0, 1]) / fps:
            step = footfall(foot, prints, side, (lands, lifts), fps)
            falls.append(replace(step, position=step.position + belt * (lands + lifts) / 2))
    return Contacts(sorted(falls, key=lambda step: (step.lands, step.lifts)), belt)


def holds_still(speeds: Floats, pace: Floats) -> Mask:
    """From the feet's `speeds` (frames, feet) and the body's `pace`, in leg lengths a second."""
    return speeds < (_STILL + _STILL_SHARE * np.minimum(pace, _RUNNING / 2))[:, None]


def debounce(touching: Mask, fps: float) -> None:
    """In place: close the gaps that are too short for a swing, then drop the shortest stances."""
    for mask, shortest in ((False, SHORTEST_SWING), (True, _SHORTEST_STANCE)):
        for first, stop in spells(touching == mask):
            if stop - first < shortest * fps and first > 0 and stop < len(touching):
                touching[first:stop] = not mask


def footfall(
    foot: FootTrack, prints: Floats, side: int, span: tuple[float, float], fps: float
) -> Contact:
    """The clip's own footstep between two times: its mean print, mostly from where it is flat."""
    first = min(max(ceil(span[0] * fps), 0), len(prints) - 1)
    frames = slice(first, max(int(span[1] * fps), first) + 1)
    weights = flatness(foot.pitch[frames])
    weights /= weights.sum()
    return Contact(side, weights @ prints[frames], float(weights @ foot.heading[frames]), *span)


def _heel_and_toe(foot: FootTrack, sole: Sole) -> Floats:
    pose, front = foot.pose(), sole.pivot(np.array(np.inf))[0] * [1, 1, 0]
    return np.array([pose.point(sole, at).T for at in (np.array([0, sole.heel, 0]), front)])


def _slip(velocities: Floats, heights: Floats, raised: Floats, fps: float) -> Floats:
    """How the ground seems to move under the clip: not at all, unless a cycle is carried along."""
    frames = np.arange(len(heights))
    lowest = velocities[frames, *np.divmod(heights.reshape(-1, 4).argmin(1), 2)]
    down = np.flatnonzero(raised.min(1) <= max(_LOW / 3, raised.min()))
    usual = [median_filter(axis, int(1.5 * fps) | 1, mode="reflect") for axis in lowest[down].T]
    return interpolate(frames, down, np.column_stack(usual))


def _keep_a_foot_down(planted: Mask, walking: Mask, fps: float) -> None:
    """Close the instants in which a walk seems to have neither foot on the ground, in place."""
    for first, stop in spells(~planted.any(1)):
        if stop - first <= 0.25 * fps and walking[first:stop].all():
            before = planted[first - 1] & (first > 0)
            after = planted[stop % len(planted)] & (stop < len(planted))
            middle = first if not first else stop if stop == len(planted) else (first + stop) // 2
            planted[first : middle + 1] |= before
            planted[max(middle - 1, 0) : stop] |= after
