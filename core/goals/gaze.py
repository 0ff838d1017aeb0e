"""The head looks where the feet are going: round each turn, and down at each change of level."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import stair_rise
from ..kinematics.spine import turn_to_look
from ..motion.clip import Clip
from ..motion.rotations import angle_of
from ..motion.signals import arc_length, ease, smooth
from ..plan import MotionPlan
from ..presets import read_preset
from ..terrain.terrain import Terrain

_AHEAD = 1.6  # Leg lengths: people watch the ground two or three steps on.
_EYES = 1.85  # Leg lengths over the ground.
_HEAD_SHARE = 0.38  # Of a look down. The eyes give the rest.
_NOTICED = 0.25  # Leg lengths that the ground must change by to take all of one's attention.
_WANDERING = 0.65  # Share of a look down that is given up between glances, in mid-flight.
_GLANCING = 0.22  # s over which the head goes to a look.


@dataclass(frozen=True)
class Gaze:
    gain: float

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        if not self.gain:
            return
        turning, frames = read_preset("moves")["turn"], np.arange(len(body))
        soon = np.interp(frames + turning["head_lead"] * body.fps, frames, plan.heading)
        most = np.radians(turning["head_ahead"])
        yaw = smooth((soon - plan.heading).clip(-most, most), _GLANCING / 3 * body.fps)
        pitch = smooth(_looking_down(plan), _GLANCING * body.fps)
        gain = self.gain * (1 - plan.acting)
        turn_to_look(plan.character, body, gain * yaw, -gain * pitch, plan.heading)


def _looking_down(plan: MotionPlan) -> Floats:
    along, level = arc_length(plan.root) / plan.size, plan.root[:, 2] / plan.size
    # How much there is to watch for, added up along the route.
    changes = np.zeros(len(level))
    for last, step in pairwise(plan.footsteps):
        before = int(np.clip((step.lands - _GLANCING) * plan.guide.fps, 0, len(level) - 1))
        changes[before] += (abs(stair_rise(last, step)) + step.hurdle) / plan.size
    seen = np.cumsum(changes)
    coming = np.interp(along + 1.3 * _AHEAD, along, seen) - np.interp(
        along + _AHEAD / 5, along, seen
    )
    drop = level + _EYES - np.interp(along + _AHEAD, along, level)
    # The ends of a flight are watched closely. Between them the eyes come and go.
    behind = np.interp(along + _AHEAD / 5, along, seen) - np.interp(along - _AHEAD, along, seen)
    beyond = np.interp(along + 2.4 * _AHEAD, along, seen) - np.interp(
        along + 1.3 * _AHEAD, along, seen
    )
    routine = ease(np.minimum(behind, beyond) / _NOTICED)
    attention = 1 - _WANDERING * routine * np.sin(np.pi * along / _AHEAD) ** 2
    return attention * _HEAD_SHARE * angle_of(drop, 0 * drop + _AHEAD) * ease(coming / _NOTICED)
