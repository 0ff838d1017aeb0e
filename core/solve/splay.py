"""A trailing knee turns outward, as a hurdler's does, where it would hit what is stepped over."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import stair_rise
from ..motion.character import LEFT
from ..motion.clip import Clip
from ..motion.rotations import UP, cross, dot, forward_of, unit
from ..motion.signals import envelope
from ..plan import MotionPlan
from ..terrain.ground import Ground

_TRIALS = np.radians(np.arange(0, 56, 5.0))  # As far as a hip turns out.
_KNEE_HIGH = 0.25  # Leg lengths. Nothing lower comes near a knee.
_ALONG_SHIN = np.linspace(0, 0.6, 5)  # Shares from the knee. The foot clears the rest.
_FLESH = 0.085  # Leg lengths round a shin's bone, with some air.
_ROUND = np.radians([-80, -40, 0, 40, 80])  # From straight down, towards the front.
_EASING = 0.09  # s over which the knee turns out, and back.


def needs_splay(plan: MotionPlan) -> bool:
    steps = pairwise(plan.footsteps)
    highest = max((max(b.hurdle, abs(stair_rise(a, b))) for a, b in steps), default=0.0)
    return highest > _KNEE_HIGH * plan.size


def splay(plan: MotionPlan, clip: Clip, side: int, ground: Ground) -> Floats:
    """The least smooth swivel (frames,) about the line from hip to ankle that clears the shin."""
    leg, outward = plan.character.legs[side], 1 if side == LEFT else -1
    hip, knee, ankle = (clip.positions[:, joint] for joint in (leg.thigh, leg.shin, leg.foot))
    aim = unit(ankle - hip)
    bend = knee - hip - dot(knee - hip, aim)[:, None] * aim
    aside = outward * cross(bend, aim)
    ahead = forward_of(plan.heading)[:, None]
    flesh = _FLESH * plan.size * (np.sin(_ROUND)[:, None] * ahead - np.cos(_ROUND)[:, None] * UP)

    frames, needed, least = np.arange(len(clip)), np.zeros(len(clip)), np.full(len(clip), np.inf)
    for angle in _TRIALS:
        turned = knee[frames] + (np.cos(angle) - 1) * bend[frames] + np.sin(angle) * aside[frames]
        shin = turned[:, None] + _ALONG_SHIN[:, None] * (ankle[frames] - turned)[:, None]
        points = (shin[:, :, None] + flesh[frames, None]).reshape(len(frames), -1, 3)
        tops = ground[frames].height_under(points, turned[:, 2] + _FLESH * plan.size)
        depth = (tops - points[..., 2]).max(1)
        # Where no turn is enough, the one that does best is taken.
        better = frames[depth < least[frames]]
        needed[better], least[frames] = angle, np.minimum(least[frames], depth)
        if not len(frames := frames[depth > 0]):
            break
    return outward * envelope(needed, _EASING * clip.fps)
