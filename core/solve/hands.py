"""Each palm goes to its contacts, and away from them the arm is the guide's."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Effector
from ..kinematics.arm import elbow_axis, lean_to_reach, reach
from ..kinematics.hand import Hand, hand_of
from ..kinematics.two_bone import swivel
from ..motion.character import LEFT, RIGHT, tempo_of
from ..motion.clip import Clip
from ..motion.rotations import UP, dot, forward_of, length, orthonormal, right_of, unit
from ..motion.signals import ease
from ..plan import MotionPlan

REACHING = 0.6  # s in which an adult's hand goes from the guide's to a contact, or back.
_ARC = 0.085  # Leg lengths by which it comes down onto the contact.
_FOREARM = 0.025  # Leg lengths by which it is thicker at the elbow than at the wrist.
_THE_ACTS = 0.08  # Leg lengths within which a hand is where its act put it.
_ELBOW = np.array([0.5, -0.45, -0.75])  # The way that it points: outward, ahead and up.


class _Track(NamedTuple):
    """The wrist's place and the hand's rotation, which the arm takes up by `share`."""

    hand: Hand
    side: int
    wrist: Floats
    rotation: Floats
    share: Floats


def place_hands(plan: MotionPlan, body: Clip) -> None:
    """In place."""
    used = {contact.effector - Effector.LEFT_PALM for contact in plan.contacts}
    if not (tracks := [_track(plan, body, side) for side in (LEFT, RIGHT) if side in used]):
        return
    wishes = [(each.hand.arm, each.wrist, each.share) for each in tracks]
    lean_to_reach(plan.character, body, plan.heading, wishes)
    right, ahead = right_of(plan.heading), forward_of(plan.heading)
    for hand, side, wrist, rotation, share in tracks:
        pole = _ELBOW[0] * (2 * side - 1) * right + _ELBOW[1] * ahead + _ELBOW[2] * UP
        # An act has its own reasons for where an elbow is.
        shoulder, elbow, own = body.positions[
            :, [hand.arm.upper, hand.arm.forearm, hand.arm.hand]
        ].swapaxes(0, 1)
        kept = plan.acting * ease(2 - length(wrist - own) / (_THE_ACTS * plan.size))
        pole += kept[:, None] * ((2 * elbow - shoulder - own) * 5 / plan.size - 0.9 * pole)
        hinge = elbow_axis(body, hand.arm, right)
        reach(plan.character, body, hand.arm, wrist, rotation, share, hinge, pole)
        _raise_elbow(plan, body, hand, rotation @ hand.mount[2], share * plan.acting, hinge)


def _raise_elbow(
    plan: MotionPlan, body: Clip, hand: Hand, normal: Floats, share: Floats, hinge: Floats
) -> None:
    """A sitter's forearm lies on what the palm does, and so the elbow cannot be under that."""
    joints = hand.arm.upper, hand.arm.forearm, hand.arm.hand
    for _ in range(3 * bool(share.any())):
        shoulder, elbow, wrist = body.positions[:, joints].swapaxes(0, 1)
        lack = (_FOREARM * plan.size - dot(elbow - wrist, normal)).clip(0)
        out = elbow - shoulder
        out -= dot(out, unit(wrist - shoulder))[:, None] * unit(wrist - shoulder)
        swivel(body, joints, hinge, out + 1.5 * lack[:, None] * normal, share)


def _track(plan: MotionPlan, body: Clip, side: int) -> _Track:
    hand, stances = hand_of(plan.character, side), plan.stances(Effector.LEFT_PALM + side)
    clock, reaching = np.arange(len(body)) / body.fps, REACHING * tempo_of(plan.size)
    palms, rotations = np.zeros((2, len(body), 3)), np.zeros((2, len(body), 3, 3))
    for end, which in enumerate((stances.last, stances.next)):
        for index, contact in enumerate(stances.contacts):
            if (own := which == index).any():
                palms[end, own], rotations[end, own] = contact.at(clock[own])
    # From one contact to another that is soon due, the hand goes straight.
    hops = (stances.landing - stances.lifted < 2 * reaching * body.fps) & (
        stances.last != stances.next
    )
    onward = np.where(hops, stances.eased, stances.phase > 0.5)
    palm = palms[0] + onward[:, None] * (palms[1] - palms[0])
    rotation = orthonormal(rotations[0] + onward[:, None, None] * (rotations[1] - rotations[0]))
    share = np.where(hops, 1, 1 - ease(stances.aloft / reaching))
    wrist, normal = hand.wrist(palm, rotation), rotation[..., 2]
    # A hand that starts under its contact gets over it first, and only then comes across.
    way = wrist - body.positions[:, hand.arm.hand]
    under = dot(way, normal).clip(0)
    arc = (under * (2 - share) + 4 * _ARC * plan.size) * (1 - share)
    arc += hops * _ARC * plan.size * np.sin(np.pi * stances.phase) ** 2
    behind = (1 - share) * ease(under / (_ARC * plan.size))
    across = way - dot(way, normal)[:, None] * normal
    wrist += arc[:, None] * normal - behind[:, None] * across
    return _Track(hand, side, wrist, rotation @ hand.mount, share)
