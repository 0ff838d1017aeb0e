"""A planted foot that turns in the clip pivots as it does there, and does not skate."""

import numpy as np

from ..arrays import Floats
from ..gait.foot import FootPose, FootTrack, flatness
from ..gait.sole import Sole
from ..motion.rotations import length, pick, rotate
from ..motion.signals import ease, smooth, spells
from ..planning.footholds import score_footholds
from ..terrain.terrain import Terrain
from .stance import Stances

# A foot that wanders by less than the first is capture noise. From the second, it is a pivot.
_NOISE, _PIVOT = np.radians([14, 24])
_FLIP = 20.0  # rad/s against the hips. No foot turns so fast, but a capture that loses it does.
_CALM = 0.02  # s
_LOOK = np.radians(10)  # Between the headings at which a pivoting foot must find room.
_CRAMPED = 8.0  # The cost, over its footstep's, at which a foot meets a riser or leaves its tread.
_BEARS = 0.004  # Leg lengths over the lowest point.


def twists(
    foot: FootTrack, stances: Stances, sole: Sole, facing: Floats, terrain: Terrain, size: float
) -> tuple[Floats, Floats]:
    """How far a planted foot is turned from its footstep's heading, and how much further it
    would be if it had the room, (frames,). `facing` is the hips' heading.
    """
    own, prints = smooth(foot.heading, _CALM * stances.fps), foot.footprints(sole)
    twist, wanted = np.zeros((2, len(own)))
    for frames in (slice(*spell) for spell in spells(stances.planted)):
        step = stances.footsteps[stances.last[frames.start]]
        turned = own[frames] - step.heading
        share = ease((np.ptp(turned) - _NOISE) / (_PIVOT - _NOISE))
        if (
            not share
            or np.abs(np.diff((foot.heading - facing)[frames])).max() * stances.fps > _FLIP
        ):
            continue
        wanted[frames] = turned = share * turned
        _, looks = np.unique(np.rint(turned / _LOOK), return_index=True)
        middle = np.average(prints[frames], 0, flatness(foot.pitch[frames]))
        places = step.position + (prints[frames][looks] - middle) * [1, 1, 0]
        cost = score_footholds(terrain, sole, places, step.heading + turned[looks], size).cost
        cramped = turned[looks][cost > cost[np.abs(turned[looks]).argmin()] + _CRAMPED]
        least = cramped[cramped < 0].max(initial=-np.inf) + _LOOK
        most = cramped[cramped > 0].min(initial=np.inf) - _LOOK
        twist[frames] = turned.clip(min(least, 0), max(most, 0))
    return twist, wanted - twist


def pivoting(
    foot: FootTrack, rolled: FootPose, ground: Floats, stances: Stances, sole: Sole, size: float
) -> Floats:
    """How the footprint moves, (frames, 3), as its frame `ground` turns.

    It turns about the point of the sole that is stillest in the clip, of those that bear it when
    it is `rolled` within that frame.
    """
    speeds = length(np.diff(foot.pose().outline(sole)[..., :2], axis=0))
    heights = rolled.outline(sole)[1:, :, 2]
    bears = heights < heights.min(1, keepdims=True) + _BEARS * size
    if sole.skin.vertices is not None:
        # On a vertex, the pivot can be seen to hold still.
        bears &= sole.skin.vertices | ~(bears & sole.skin.vertices).any(1, keepdims=True)
    stillest = np.where(bears, smooth(speeds, 2 * _CALM * stances.fps), np.inf).argmin(1)
    moves = np.zeros((len(ground), 3), order="F")
    moves[1:] = rotate(ground[:-1] - ground[1:], pick(sole.outline, stillest))
    moved = np.cumsum(moves * (stances.planted & np.roll(stances.planted, 1))[:, None], 0)
    return moved - np.array([stances.mean(axis, flatness(foot.pitch)) for axis in moved.T]).T
