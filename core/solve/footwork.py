"""The feet, and the pelvis over them: most of a solve, and all of it local in time."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.stances import Stances
from ..kinematics.flight import flight_offset
from ..kinematics.mass import OVER_THE_FEET, centre_of_mass
from ..kinematics.two_bone import KNEE_FOLLOWS
from ..motion.signals import smooth
from ..terrain.ground import Ground
from .feet import place_feet
from .legs import Footwork, Legs
from .pelvis import follow_feet
from .settling import settling
from .splay import splay

_LETTING_GO = 0.02  # s in which the ground's push fades, so that the head is not jerked.
_SETTLINGS = 4  # Passes at most, for a sole that the shin drags.
_SETTLED = 0.004  # Leg lengths. A pass that moves no sole further is the last.


def footwork(legs: Legs, ground: Ground) -> Footwork:
    plan = legs.plan
    placed = place_feet(plan, ground)
    rise, feet = follow_feet(plan, legs.body, placed)
    work = Footwork(rise, feet, [KNEE_FOLLOWS * foot.turned for foot in placed])
    if legs.splays:
        plain = legs.reaching(work)
        for side, swivel in enumerate(work.swivels):
            swivel += splay(plan, plain, side, ground)
    if plan.flying.any():
        work = replace(work, rise=rise + _keeping_flights(legs, work))
    return _settled(legs, work, [foot.stances for foot in placed], ground)


def _keeping_flights(legs: Legs, work: Footwork) -> Floats:
    """The body's rise against what the solved legs would do to its centre in the air."""
    plan, fps = legs.plan, legs.body.fps
    wanted = centre_of_mass(plan.character, legs.body)
    solved = centre_of_mass(plan.character, legs.reaching(work))
    # A shot may open or close in the air, and then nothing says where that flight belongs.
    flying = plan.flying & np.logical_or.accumulate(~plan.flying)
    flying &= np.logical_or.accumulate(~plan.flying[::-1])[::-1]
    offset = smooth(flight_offset(solved, wanted, flying, fps), _LETTING_GO * fps)
    return offset[:, 2] / OVER_THE_FEET


def _settled(legs: Legs, work: Footwork, stances: list[Stances], ground: Ground) -> Footwork:
    plan = legs.plan
    # Skin that the shin drags moves again once the leg has been solved anew.
    for _ in range(_SETTLINGS if legs.drags_soles else 1):
        sides = zip(legs.soles(work), plan.soles, stances, strict=True)
        offsets = [settling(*side, ground, plan.size) for side in sides]
        moves = zip(work.feet, offsets, strict=True)
        work = replace(work, feet=[replace(foot, ankle=foot.ankle + by) for foot, by in moves])
        if np.abs(offsets).max() < _SETTLED * plan.size:
            break
    return work
