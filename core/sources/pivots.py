"""A planted foot that turns in the clip turns as it does there, as far as it has the room."""

import numpy as np

from ..arrays import Floats
from ..contacts.footholds import score_footholds
from ..contacts.stances import Stances
from ..kinematics.foot import FootTrack, flatness
from ..kinematics.sole import Sole
from ..motion.signals import ease, smooth, spells
from ..terrain.terrain import Terrain

_NOISE = np.radians(14)  # A planted foot that wanders by less is capture noise.
_PIVOT = np.radians(24)  # From this much, it is wholly a pivot.
_FLIP = 20.0  # rad/s against the hips. No foot turns so fast, but a capture that loses it does.
_CALM = 0.02  # s over which the noise in its heading is smoothed.
_LOOK = np.radians(10)  # Between the headings at which a pivoting foot must find room.
_CRAMPED = 8.0  # The cost, over its footstep's, at which a foot meets a riser or leaves its tread.


def twists(
    foot: FootTrack, stances: Stances, sole: Sole, facing: Floats, terrain: Terrain, size: float
) -> tuple[Floats, Floats]:
    """How far a planted foot is turned from its footstep's heading, and how much further it
    would be if it had the room, (frames,). `facing` is the hips' heading.
    """
    own, wanted = smooth(foot.heading, _CALM * stances.fps), np.zeros(len(foot.heading))
    flips = np.abs(np.diff(foot.heading - facing, append=np.nan)) * stances.fps > _FLIP
    headings, pivots = stances.held("heading"), []
    for frames in (np.arange(*spell) for spell in spells(stances.planted)):
        turned = own[frames] - headings[frames]
        if (span := turned.max() - turned.min()) > _NOISE and not flips[frames[:-1]].any():
            wanted[frames] = turned * ease((span - _NOISE) / (_PIVOT - _NOISE))
            pivots.append(frames)
    twist = wanted.copy()
    if not pivots:
        return twist, wanted - twist

    prints = foot.footprints(sole)
    prints -= stances.mean(prints, flatness(foot.pitch))
    places = stances.held("position") + prints * [1, 1, 0]
    looks = [at[np.unique(np.rint(wanted[at] / _LOOK), return_index=True)[1]] for at in pivots]
    every, costs = np.concatenate(looks), np.zeros(len(own))
    costs[every] = score_footholds(
        terrain, sole, places[every], (headings + wanted)[every], size
    ).cost
    for frames, seen in zip(pivots, looks, strict=True):
        turned, cost = wanted[seen], costs[seen]
        cramped = turned[cost > cost[np.abs(turned).argmin()] + _CRAMPED]
        least = cramped[cramped < 0].max(initial=-np.inf) + _LOOK
        most = cramped[cramped > 0].min(initial=np.inf) - _LOOK
        twist[frames] = wanted[frames].clip(min(least, 0), max(most, 0))
    return twist, wanted - twist
