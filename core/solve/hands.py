"""Each palm goes to its contacts, and between them the arm is the guide's."""

import numpy as np

from ..contacts.contact import Effector
from ..kinematics.hand import Hand, elbow_axis, reach
from ..motion.clip import Clip
from ..motion.rotations import UP, about_z, between, orthonormal, product, right_of
from ..motion.signals import ease
from ..plan import MotionPlan

_REACHING = 0.5  # s in which a hand goes from the guide's to a contact, or back.


def place_hands(plan: MotionPlan, body: Clip) -> None:
    """In place."""
    for side, effector in enumerate((Effector.LEFT_PALM, Effector.RIGHT_PALM)):
        if not any(contact.effector == effector for contact in plan.contacts):
            continue
        hand, stances = Hand.of(plan.character, side, plan.size), plan.stances(effector)
        position, heading, normal = stances.pose
        rotation = product(between(UP, normal), about_z(heading))
        wrist = hand.wrist(position, rotation)
        # A hand that is off its contacts keeps what it differed from the guide by, and lets it go.
        frames = np.arange(len(body))
        nearest = np.where(stances.phase < 0.5, stances.lifted, stances.landing)
        own, turned = body.positions[:, hand.arm.hand], body.rotations[:, hand.arm.hand]
        share = 1 - ease(np.abs(frames - nearest) / body.fps / _REACHING)
        offset = stances.bridge(wrist - own)
        change = stances.bridge(product(product(rotation, hand.mount), turned.swapaxes(1, 2)))
        reach(
            body,
            hand.arm,
            own + offset,
            product(orthonormal(change), turned),
            share,
            elbow_axis(body, hand.arm, right_of(plan.heading)),
        )
