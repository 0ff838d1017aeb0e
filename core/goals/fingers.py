"""Fingers open as a hand comes to something, close round it, and loosen to slide along it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..contacts.contact import Effector, time_from
from ..kinematics.hand import hand_of
from ..motion.character import LEFT, RIGHT
from ..motion.clip import Clip
from ..motion.rotations import length
from ..motion.signals import ease, smooth
from ..plan import MotionPlan
from ..terrain.terrain import Terrain

_OPENING = (0.2, 0.55)  # s from a contact between which the clip's own fingers give way.
_CLOSING = 0.2  # s after landing, and before letting go.
_LOOSE = 0.72  # Share of a grip that a sliding hand keeps.
_SLIDING = 0.1  # Leg lengths a second at which the grip is that loose.


@dataclass(frozen=True)
class CloseFingers:
    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        clock = np.arange(len(body)) / body.fps
        for side in (LEFT, RIGHT):
            effector = Effector.LEFT_PALM + side
            contacts = [each for each in plan.contacts if each.effector == effector]
            if not contacts or not (hand := hand_of(plan.character, side)).knuckles:
                continue
            curls, away = (
                np.zeros((len(body), len(hand.knuckles))),
                time_from(contacts, effector, clock),
            )
            for contact in contacts:
                frames = np.flatnonzero((clock >= contact.lands) & (clock <= contact.lifts))
                if contact.surface is None or contact.surface.parts or len(frames) < 2:
                    curls[frames] = hand.grasp(terrain, contact.position, contact.rotation)
                    continue
                palms, rotations = contact.at(clock[frames])
                speed = length(np.gradient(palms, axis=0)) * body.fps / plan.size
                firm, *later = (
                    hand.grasp(terrain, palms[at], rotations[at])
                    for at in (0, len(frames) // 2, -1)
                )
                loose = _LOOSE * np.min([firm, *later], 0)
                curls[frames] = firm + np.outer(ease(speed / _SLIDING), loose - firm)
            held = distance_transform_edt(away == 0) if away.any() else clock + len(body)
            curls = np.minimum(curls, smooth(curls, _CLOSING / 4 * body.fps))
            curls *= ease(held / (_CLOSING * body.fps))[:, None]
            hand.curl(body, curls, ease((_OPENING[1] - away) / np.ptp(_OPENING)))
