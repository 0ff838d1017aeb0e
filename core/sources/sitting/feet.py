"""A sitter's feet: eased out over the floor, or from tiptoe onto a rung, or hanging."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from ...arrays import Floats, Mask
from ...kinematics.foot import FootTrack
from ...motion.character import LEFT, RIGHT
from ...motion.clip import Clip
from ...motion.pose import limb_vectors, pelvis
from ...motion.rotations import about_z, length, rotate
from ...motion.signals import ease, envelope, window
from ...planning.seats.posture import floor_feet
from ...planning.seats.seat import Seat
from .timing import Phases, Timeline

_HEEL_RISES = np.radians(np.linspace(0, 50, 26))
_REACH, _REACH_ALOFT = 0.99, 0.96  # Shares of the leg's length.
_LEAVES, _TRAVEL = (0.5, 0.64), 0.3  # Progress at which each foot lifts, and that its move takes.
_THIGH_DIP, _SHIN_AHEAD, _TOES_DOWN = np.radians([6.0, 4.0, 18.0])
_KICK, _KICK_PERIOD = np.radians(5), 2.3  # Hanging shins swing idly, by turns.
_ARC = 0.04  # Leg lengths by which a foot clears things.
_EASED_OUT = np.array([[0.07, 0.13, 0], [0.09, 0.03, 0]])  # Leg lengths, the best first.
_EASING_OUT = 0.5  # s
_WORTH_EASING = 1.5  # s for which it must then be left there.
_HEEL_LEVEL = 0.5  # Leg lengths under the seat.


def easing_out(
    seat: Seat, place: Floats, timeline: Timeline, phases: Phases
) -> Iterator[tuple[Floats, Floats]]:
    """Once seated, the right foot goes further out from its place, and is drawn back in to rise.

    Gives how far it has gone, from 0 to 1, and where to, for each way that has room.
    """
    size, sole = seat.body.size, seat.body.soles[RIGHT]
    first = timeline.down.seconds + _EASING_OUT / 2
    last = first + timeline.stay - _EASING_OUT if timeline.up else np.inf
    for rest in place + size * _EASED_OUT if last - first > _WORTH_EASING else ():
        ahead = rest + np.outer(np.linspace(-1, 1.3, 8), [0, sole.half_length, 0])
        if np.abs(seat.furniture.relief.top(ahead) - rest[2]).max() < 0.002 * size:
            yield window(phases.clock, first, last, _EASING_OUT), rest


def moved_foot(foot: FootTrack, way: Floats, gone: Floats, size: float) -> FootTrack:
    lift = np.outer(_ARC / 2 * size * np.sin(np.pi * gone), [0, 0, 1])
    return replace(foot, ankle=foot.ankle + gone[:, None] * way + lift)


def resting_feet(seat: Seat, trunk: Clip, hips: Floats, clock: Floats) -> list[FootTrack]:
    """On the rung if there is one, else hanging from a pelvis at `hips` (frames, 3)."""
    body, rung = seat.body, seat.furniture.rung
    feet = floor_feet(body, np.zeros((2, 3)) if rung is None else rung, np.zeros(2), len(hips))
    if rung is not None:
        return feet
    for side, leg in enumerate(body.character.legs):
        thigh, shin = (length(limb) for limb in limb_vectors(trunk, leg))
        swing = _SHIN_AHEAD + _KICK * np.sin(2 * np.pi * clock / _KICK_PERIOD + np.pi * side)
        ahead = thigh * np.cos(_THIGH_DIP) + shin * np.sin(swing)
        down = thigh * np.sin(_THIGH_DIP) + shin * np.cos(swing)
        ankle = _hip(seat, trunk, hips, side) + np.column_stack([0 * down, ahead, -down])
        # The heel hangs clear of a solid front.
        sole = body.soles[side]
        front = seat.furniture.depths(np.array([0, 0, -_HEEL_LEVEL * body.size]))[1]
        least = front + sole.ankle[1] + sole.half_length + _ARC * body.size
        soft = _ARC * body.size / 4
        ankle[:, 1] = soft * np.logaddexp(ankle[:, 1] / soft, least / soft)
        feet[side] = replace(feet[side], ankle=ankle, pitch=swing - _TOES_DOWN)
    return feet


def mounting_feet(
    seat: Seat, trunk: Clip, hips: Floats, standing: Sequence[FootTrack], phases: Phases
) -> tuple[list[FootTrack], list[Floats]]:
    """Each foot, and how far it has gone from the floor (0) to its rest (1)."""
    rests, feet, shares = resting_feet(seat, trunk, hips, phases.clock), [], []
    for side in (LEFT, RIGHT):
        leg = seat.body.character.legs[side]
        hip = _hip(seat, trunk, hips, side)
        reach = length(np.array(limb_vectors(trunk, leg))).sum(0)
        foot, stranded = _on_tiptoe(seat, side, standing[side], hip, reach, phases)
        leaves = min(_LEAVES[side], phases.progress[stranded].min(initial=1.0) - 0.02)
        share = np.clip((phases.progress - max(leaves, 0.1)) / _TRAVEL, 0, 1)
        moved = _between(foot, rests[side], share, seat.body.size)
        span = moved.ankle - hip
        slack = np.maximum(1 - _REACH_ALOFT * reach / length(span), 0) * ease(share / 0.3)
        feet.append(replace(moved, ankle=moved.ankle - slack[:, None] * span))
        shares.append(share)
    return feet, shares


def _hip(seat: Seat, trunk: Clip, hips: Floats, side: int) -> Floats:
    character = seat.body.character
    return hips + trunk.positions[:, character.legs[side].thigh] - pelvis(character, trunk)


def _on_tiptoe(
    seat: Seat, side: int, foot: FootTrack, hip: Floats, reach: Floats, phases: Phases
) -> tuple[FootTrack, Mask]:
    """The heel raised as far as the leg needs, and the frames on which that is not enough."""
    sole, ground = seat.body.soles[side], about_z(foot.heading)

    def shift(rise: Floats) -> Floats:
        return sole.rolled_ankle(-rise, np.full(len(rise), np.inf)) - sole.ankle

    ankles = foot.ankle[:, None] + rotate(ground[:, None], shift(_HEEL_RISES))
    short = length(ankles - hip[:, None]) > _REACH * reach[:, None]
    begun = ease(phases.progress / 0.2)
    needed = _HEEL_RISES[np.minimum(short.sum(1), len(_HEEL_RISES) - 1)]
    rise = envelope(needed, 0.07 * phases.fps) * begun
    raised = replace(
        foot,
        ankle=foot.ankle + rotate(ground, shift(rise)),
        pitch=foot.pitch - rise,
        bend=foot.bend + rise * sole.toes_bend,
    )
    return raised, short.all(1) & (begun == 1)


def _between(start: FootTrack, end: FootTrack, share: Floats, size: float) -> FootTrack:
    """Up first and across after, so that the foot neither scuffs the floor nor catches the rung."""
    up, across = ease(share / 0.7), ease((share - 0.3) / 0.65)
    angles = {
        field.name: getattr(start, field.name) * (1 - across) + getattr(end, field.name) * across
        for field in fields(start)[1:]
    }
    ankle = start.ankle + (end.ankle - start.ankle) * np.column_stack([across, across, up])
    ankle += np.outer(_ARC * size * np.sin(np.pi * ease(share)), [0, 0, 1])
    return FootTrack(ankle, **angles)
