"""Human limits, eased as far as a character that is not built like a human needs."""

from dataclasses import replace

import numpy as np

from ..motion.clip import Clip
from .body import TIPTOE, Body
from .posing import to_qpos

_LEG = ("thigh", "foot", "toe")  # A knee keeps its limits, so that it never bends backward.
_SPARE = np.radians(8)


def allowed_for(body: Body, motion: Clip) -> Body:
    """The body, with legs that bend as far as in `motion` and ankles as strong as feet are wide.

    A trunk or an arm can stop short of its pose, but a leg has to reach its footstep.
    """
    angles = iter(to_qpos(body, motion)[:, 7:].T)
    limits = iter(body.torque_limits / body.mass)
    links = []
    for link in body.links:
        hinges = []
        for hinge, angle, limit in zip(link.part.hinges, angles, limits, strict=False):
            low, high, strength = hinge.low, hinge.high, hinge.strength
            if link.part.kind in _LEG:
                low, high = min(low, angle.min() - _SPARE), max(high, angle.max() + _SPARE)
            if link.part.kind == "foot":
                strength *= max(TIPTOE * np.ptp(link.shape[:, 0]) / 2 / limit, 1)
            hinges.append(replace(hinge, low=low, high=high, strength=strength))
        links.append(replace(link, part=replace(link.part, hinges=tuple(hinges))))
    return replace(body, links=tuple(links))
