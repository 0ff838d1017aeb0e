"""Hands come to rest on the thighs or on the armrests, and elbows keep out of the furniture."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Mask
from ...contacts.contact import Effector
from ...kinematics.arm import arm_length, elbow_axis, reach
from ...kinematics.flesh import BARE_THIGH
from ...kinematics.hand import PALM_DEPTH, hand_of
from ...motion.character import LEFT, Arm, Leg
from ...motion.clip import Clip
from ...motion.pose import pelvis
from ...motion.rotations import (
    UP,
    basis,
    between,
    dot,
    heading_of,
    length,
    orthonormal,
    rotate,
    unit,
)
from ...motion.signals import ease, smooth
from ...planning.seats.seat import Seat
from ...planning.seats.sitter import Sitter
from .timing import Phases

_RIGHT, _AHEAD = np.eye(3)[:2]
_SPREADS = np.radians([30.0, 10, 50, 70, 95])  # Of the elbow, from straight back; the best first.
_ALONG = np.linspace(0.15, 0.75, 12)  # Shares of the thigh at which the wrist may lie.
_EASY_REACH = 0.84  # Share of the arm's length.
_REACHES = (0.38, 0.05)  # The progress at which each hand sets out: the right one pushes.
_REACHING = 0.45  # The progress that either takes.
_IN_LAP = (0.15, 1.3)  # A hand there: its share of the thigh, and how far its fingers point inward.
_ON_THE_ARM = (0.62, 0.3)  # The progress at which each hand makes for an armrest.
_TO_THE_ARM = (0.38, 0.28)  # The progress that this takes.
_FINGERS_IN, _FINGERS_DOWN = 0.12, 0.15
# In leg lengths.

_ON_THIGH = 0.2  # The artist's hand goes with the thigh when it is this near to it.
_RAISES = (0.0, 0.03, 0.06, 0.12)


Palm = tuple[int, Mask, Floats, float, Floats]
"""An effector, the frames on which it rests, and its position, heading and normal."""


@dataclass(frozen=True)
class _Hold:
    """Where the `wrist` goes, the hand's `rotation`, and the `pole` that the elbow points to.

    `dislike` is the depth in the furniture, in leg lengths, that is worth bearing to avoid it.
    """

    wrist: Floats
    rotation: Floats
    pole: Floats
    dislike: float


def rest_hands(
    seat: Seat, clip: Clip, phases: Phases, lap: Floats, own: Clip | None, own_share: Floats
) -> Iterator[Palm]:
    """Pose the arms in place, and give each palm that comes to lie still on an armrest.

    Each is drawn to the `lap` by a share, (2, frames). The artist's `own` hands are kept to.
    """
    body = seat.body
    judged, middle = phases.telling[::2], pelvis(body.character, body.standing)[0, 0]
    for index, arm in enumerate(body.character.arms):
        side = int(body.standing.positions[0, arm.upper, 0] > middle)
        share = np.maximum(ease((phases.progress - _REACHES[side]) / _REACHING), own_share)
        holds = (
            _own_holds(body, clip, phases, own, arm, side)
            if own
            else _holds(seat, clip, phases, index, side, lap[side])
        )
        best, least = None, np.inf
        for hold in holds:
            if hold.dislike >= least:
                continue
            trial = clip[judged]
            some = _Hold(hold.wrist[judged], hold.rotation[judged], hold.pole[judged], 0)
            _reach(body, trial, arm, some, share[judged])
            depth = seat.furniture.inside(body.arms[index].pose(trial)).max(initial=0.0) / body.size
            if depth + hold.dislike < least:
                best, least = hold, depth + hold.dislike
        if best:
            _reach(body, clip, arm, best, share)
        if not own:
            yield from _on_armrest(seat, clip, side, phases)


def _holds(
    seat: Seat, clip: Clip, phases: Phases, index: int, side: int, lap: Floats
) -> Iterator[_Hold]:
    body, size, out = seat.body, seat.body.size, (2 * side - 1) * _RIGHT
    arm, leg = body.character.arms[index], body.character.legs[side]
    hand = hand_of(body.character, side).mount
    hip, knee = clip.positions[:, leg.thigh], clip.positions[:, leg.shin]
    thigh = basis(_RIGHT, knee - hip)
    top = hip + thigh[..., 2] * (_thigh_radius(body, leg) + PALM_DEPTH * size) + 0.02 * size * out
    along = _ALONG + lap[:, None] * (_IN_LAP[0] - _ALONG)
    wrist = _within_reach(clip, arm, top[:, None] + along[..., None] * (knee - hip)[:, None])
    inward = _FINGERS_IN + lap[:, None] * _IN_LAP[1]
    fingers = thigh[..., 1] - inward * out - _FINGERS_DOWN * thigh[..., 2]
    places = [(wrist, fingers, 0.012)]
    if (rest := seat.furniture.armrests[side]) is not None:
        # The hand rises before it moves out, so that it comes down on the armrest from above.
        share = (phases.progress[:, None] - _ON_THE_ARM[side]) / _TO_THE_ARM[side]
        across, up = ease((share - 0.25) / 0.75), ease(share / 0.6)
        along = rest + np.outer(np.linspace(-0.15, 0.03 - 0.1 * (side == LEFT), 7) * size, _AHEAD)
        along[:, 2] = np.maximum(seat.furniture.relief.top(along), rest[2] - 0.03 * size)
        on_rest = _within_reach(clip, arm, along[None] + PALM_DEPTH * size * UP)
        on_rest = on_rest[phases.progress == phases.progress.max()].mean(0)
        for raised in _RAISES[:2]:
            way = (on_rest + raised * size * UP - wrist) * np.hstack([across, across, up])
            places.append((wrist + way, fingers + across * (_AHEAD - fingers), raised / 6))
    for at, pointing, dislike in sorted(places, key=lambda place: place[2]):
        for rank, spread in enumerate(_SPREADS):
            pole = np.sin(spread) * out - np.cos(spread) * unit(_AHEAD + 0.5 * UP)
            rotation = basis(_RIGHT, pointing) @ hand
            yield _Hold(at, rotation, np.tile(pole, (len(clip), 1)), dislike + 0.001 * rank)


def _own_holds(
    body: Sitter, clip: Clip, phases: Phases, own: Clip, arm: Arm, side: int
) -> Iterator[_Hold]:
    """A hand that the artist laid on a thigh stays on it, however that thigh now slopes."""
    leg, out = body.character.legs[side], (2 * side - 1) * _RIGHT
    was, now = (each.positions[:, leg.shin] - each.positions[:, leg.thigh] for each in (own, clip))
    offset = own.positions[:, arm.hand] - own.positions[:, leg.thigh]
    along = np.clip(dot(offset, was) / dot(was, was), 0, 1)
    near = ease(2 - length(offset - along[:, None] * was) / (_ON_THIGH * body.size))
    sloped = between(unit(was), unit(now))
    sliding = (_ALONG[-1] - along).clip(0) * phases.lean
    carried = clip.positions[:, leg.thigh] + rotate(sloped, offset) + sliding[:, None] * now
    hand = clip.rotations[:, arm.hand]
    hand = orthonormal(hand + near[:, None, None] * (sloped @ own.rotations[:, arm.hand] - hand))
    shoulder, elbow, wrist = (
        clip.positions[:, j].copy() for j in (arm.upper, arm.forearm, arm.hand)
    )
    pole = unit(elbow - (shoulder + wrist) / 2)
    wrist += near[:, None] * (carried - wrist)
    for raised in _RAISES:
        for wider in (0.0, -0.5, 0.5, 1.5):
            lifted, dislike = wrist + raised * body.size * UP, raised / 4 + abs(wider) / 100
            yield _Hold(lifted, hand, pole + wider * out, dislike)


def _within_reach(clip: Clip, arm: Arm, choices: Floats) -> Floats:
    """Of a row of `choices` (frames, n, 3), about the last that leaves the elbow easily bent."""
    strain = length(choices - clip.positions[:, arm.upper, None]) / arm_length(clip, arm)[:, None]
    misfit = ((strain - _EASY_REACH).clip(0) / 0.06) ** 2 - np.linspace(0, 4, choices.shape[1])
    weights = np.exp(misfit.min(1, keepdims=True) - misfit)
    weights = smooth(weights / weights.sum(1, keepdims=True), 0.1 * clip.fps)
    return (weights[..., None] * choices).sum(1)


def _reach(body: Sitter, clip: Clip, arm: Arm, hold: _Hold, share: Floats) -> None:
    hinge = elbow_axis(body.standing, arm, _RIGHT)
    reach(body.character, clip, arm, hold.wrist, hold.rotation, share, hinge, hold.pole)


def _on_armrest(seat: Seat, clip: Clip, side: int, phases: Phases) -> Iterator[Palm]:
    """The palm where it lies once the sitter has settled, if that is on an armrest.

    The right one is there before the seat takes the weight, and until it has given it up.
    """
    hand, settled = hand_of(seat.body.character, side), phases.progress == 1
    if (rest := seat.furniture.armrests[side]) is None or not settled.any():
        return
    frame = np.flatnonzero(settled)[settled.sum() // 2]
    rotation = clip.rotations[frame, hand.arm.hand] @ hand.mount.T
    palm = clip.positions[frame, hand.arm.hand] - rotation @ hand.to_wrist
    if length((palm - rest)[::2]) < _ON_THIGH / 2 * seat.body.size and rotation[2, 2] > 0:
        heading = float(heading_of(between(rotation[:, 2], UP) @ rotation[:, 1]))
        bears = phases.progress >= _ON_THE_ARM[side] + _TO_THE_ARM[side] - 1e-9
        yield Effector.LEFT_PALM + side, bears, palm, heading, rotation[:, 2]


def _thigh_radius(body: Sitter, leg: Leg) -> float:
    """How far the front of the thigh stands out from the bone, half-way down."""
    hip, knee = body.standing.positions[0, [leg.thigh, leg.shin]]
    points = body.skin.pose(body.standing)[0, body.skin.owners() == leg.thigh]
    _, along, front = ((points - hip) @ basis(_RIGHT, knee - hip)).T
    middle = np.abs(along / length(knee - hip) - 0.6) < 0.2
    return float(front[middle].max()) if middle.any() else BARE_THIGH * body.size
