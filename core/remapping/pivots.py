"""A planted foot that turns in the clip pivots on its toes or its heel, and does not skate."""

import numpy as np

from ..arrays import Floats
from ..gait.foot import FootTrack
from ..gait.sole import Sole
from ..motion.rotations import about_z, pick, rotate
from ..motion.signals import ease, smooth, spells
from ..planning.footholds import SOUND, score_footholds
from ..terrain.terrain import Terrain
from .stance import Stances

# A foot that wanders by less than the first is capture noise. From the second, it is a pivot.
_NOISE, _PIVOT = np.radians([14, 24])
_FLIP = 20.0  # rad/s. No foot turns this fast, but a capture that loses its markers does.
_CALM = 0.04  # s
_LOOKS = 5  # Headings at which a pivoting foot must find room.


def twists(foot: FootTrack, stances: Stances, sole: Sole, terrain: Terrain, size: float) -> Floats:
    """How far a planted foot is turned from its footstep's heading, (frames,)."""
    twist, own = np.zeros(len(foot.heading)), smooth(foot.heading, _CALM * stances.fps)
    for first, stop in spells(stances.planted):
        step = stances.footsteps[stances.last[first]]
        turned = own[first:stop] - step.heading
        share = ease((np.ptp(turned) - _NOISE) / (_PIVOT - _NOISE))
        if not share or np.abs(np.diff(foot.heading[first:stop])).max() * stances.fps > _FLIP:
            continue
        headings = step.heading + share * np.linspace(turned.min(), turned.max(), _LOOKS)
        toes = sole.turning_points[0]
        places = step.position + about_z(step.heading) @ toes - rotate(about_z(headings), toes)
        # On a tread, the heel would swing into the riser or the toes off the edge.
        if score_footholds(terrain, sole, places, headings, size).cost.max() < SOUND:
            twist[first:stop] = share * turned
    return twist


def pivoting(ground: Floats, pitch: Floats, stances: Stances, sole: Sole) -> Floats:
    """How the footprint moves, (frames, 3), as its frame `ground` turns about what bears on it."""
    bearing = pick(sole.turning_points, (pitch[1:] > 0).astype(int))
    moves = np.zeros((len(pitch), 3), order="F")
    moves[1:] = rotate(ground[:-1] - ground[1:], bearing)
    moved = np.cumsum(moves * (stances.planted & np.roll(stances.planted, 1))[:, None], 0)
    flatness = np.exp(-10 * np.abs(pitch))
    return moved - np.array([stances.mean(axis, flatness) for axis in moved.T]).T
