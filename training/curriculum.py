"""Which lessons the policy is set from each take."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.arrays import Floats
from ..core.simulation.policy.live import lead_for
from ..core.sources.headset.build import RATE
from ..core.sources.headset.estimator import estimate
from ..core.sources.headset.keypoints import SEATED
from .bakes import BAKED
from .desks import among_desks
from .furniture import cluttered, in_office_chair, obstructed
from .lessons import Lesson, foreseen, make_lesson
from .players import playful
from .scenery import terrain_of
from .takes import Demonstration, furnish
from .variations import redirected, restless, retimed

_VARIATIONS = 2
_LONGEST = round(20 * RATE)  # Frames of a long take that one lesson holds.
# Shares of the variations that can be so.
_OBSTRUCTED, _MOVING_CHAIR, _HEADSET_ONLY = 0.15, 0.6, 0.2
_SHORT_DELAY, _DELAYS = 3, (6, 12, 30, 30, 30)  # Frames. The shortest has the most to teach.
_FURTHEST = {"tilt": 0.4, "swivel": 0.8}  # rad


def lessons_of(
    take: Demonstration,
    estimator: Mapping[str, Floats],
    random: np.random.Generator,
    forecaster: Mapping[str, Floats] | None = None,
    *,
    shaken: bool = True,
    hands: bool = True,
) -> list[Lesson]:
    """The take as it was captured, and variations with the estimator's mistakes in them.

    With a `forecaster`, there are as many again that are tracked with a delay.
    `shaken` and `hands` may be turned off for an ablation, which changes nothing else.
    """
    takes = [take if take.boxes else furnish(take, random)]
    for _ in range(_VARIATIONS):
        varied = _varied(take, random)
        takes.append(estimated(varied, estimator, random.random() > _HEADSET_ONLY and hands))
    shaker = np.random.default_rng(random.integers(2**32))
    lessons = [make_lesson(_excerpt(each, random), shaker if shaken else None) for each in takes]
    for delay in (_SHORT_DELAY, _SHORT_DELAY, random.choice(_DELAYS)) if forecaster else ():
        refer = partial(
            foreseen, forecaster or {}, lead_for(delay), random.random() > _HEADSET_ONLY / 2
        )
        lessons.append(make_lesson(_excerpt(_varied(take, random), random), shaker, refer))
    return lessons


def estimated(take: Demonstration, estimator: Mapping[str, Floats], hands: bool) -> Demonstration:
    """As the estimator reads it from the headset, and from the controllers if `hands`."""
    sensors, build = take.keypoints.sensors(hands=hands), take.keypoints.build
    return replace(take, keypoints=estimate(estimator, sensors, build, terrain_of(take.boxes)))


def _varied(take: Demonstration, random: np.random.Generator) -> Demonstration:
    take = take if take.boxes else playful(redirected(furnish(take, random), random), random)
    on_a_chair = take.name.endswith(BAKED) and take.keypoints.support[:, SEATED].any()
    if on_a_chair and len(take.boxes) > 1 and random.random() < _MOVING_CHAIR:
        mobility = str(random.choice(list(_FURTHEST)))
        take = in_office_chair(take, mobility, random.uniform(0.3, 1) * _FURTHEST[mobility])
    elif not take.boxes and random.random() < _OBSTRUCTED:
        take = obstructed(take, random)
    take = cluttered(retimed(take, random.uniform(0.85, 1.15)), random, 2)
    return among_desks(replace(take, keypoints=restless(take.keypoints, random)), random)


def _excerpt(take: Demonstration, random: np.random.Generator) -> Demonstration:
    first = random.integers(max(len(take.keypoints) - _LONGEST, 0) + 1)
    return replace(take, keypoints=take.keypoints[first : first + _LONGEST])
