"""Joints past what any person's can do, and legs that pass through each other."""

from functools import partial

import numpy as np

from ..arrays import Floats
from ..kinematics.foot import ankle_flexion
from ..motion.character import SIDES, Character
from ..motion.clip import Clip
from ..motion.pose import knee_flexion
from ..motion.rotations import length
from ..motion.signals import spells
from ..performance import Performance
from ..report import Problem

_SHUT_KNEE = np.radians(154)  # The heel meets the buttock.
_FOLDED_ANKLE = np.radians(55)  # Beyond a deep squat's 45 degrees.
_FURTHER = np.radians(8)  # Than the source's own.
_ONE_SHIN = 0.025  # Leg lengths. Shin bones this close are in each other, whatever the flesh.


def check_joints(
    character: Character, performance: Performance, size: float, source: Clip | None
) -> list[Problem]:
    """A stylised `source` may go further than people do, and then so may its result."""
    clip, problems = performance.clip, []

    def doubt(track: Floats, limit: float, message: str) -> None:
        for first, stop in spells(track > limit):
            worst = int(first + track[first:stop].argmax())
            problems.append(Problem(worst, message.format(np.degrees(track[worst]))))

    for side, leg, sole in zip(SIDES, character.legs, performance.soles, strict=True):
        for bend, limit, fault in (
            (partial(knee_flexion, leg=leg), _SHUT_KNEE, "knee folds shut, to {:.0f} degrees"),
            (
                partial(ankle_flexion, leg=leg, sole=sole),
                _FOLDED_ANKLE,
                "ankle folds {:.0f} degrees towards the shin",
            ),
        ):
            if (track := bend(clip)).max() > limit:
                own = bend(source).max() + _FURTHER if source else limit
                doubt(track, max(limit, own), f"The {side} {fault}")
    (knee, ankle), (other_knee, other_ankle) = (
        (clip.positions[:, leg.shin], clip.positions[:, leg.foot]) for leg in character.legs
    )
    apart = [
        length((1 - t) * (knee - other_knee) + t * (ankle - other_ankle))
        for t in (0, 0.33, 0.67, 1)
    ]
    doubt(-np.min(apart, 0), -_ONE_SHIN * size, "The legs pass through each other")
    return problems
