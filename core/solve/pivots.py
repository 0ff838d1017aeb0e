"""A planted foot that turns in the clip pivots as it does there, and does not skate."""

import numpy as np

from ..arrays import Floats
from ..contacts.footholds import score_footholds
from ..contacts.stances import Stances
from ..kinematics.foot import FootPose, FootTrack, flatness
from ..kinematics.sole import Sole
from ..motion.rotations import length, pick, rotate
from ..motion.signals import ease, smooth, spells
from ..plan import MotionPlan
from ..terrain.terrain import Terrain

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
    prints[:, :2] -= _means(prints[:, :2], foot, stances)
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


def pivoting(
    draft: MotionPlan, side: int, rolled: FootPose, ground: Floats, stances: Stances
) -> Floats:
    """How the footprint moves, (frames, 3), as its frame `ground` turns.

    It turns about the point of the sole that is stillest in the clip, of those that bear it when
    it is `rolled` within that frame.
    """
    foot, sole = draft.feet[side], draft.soles[side]
    turning = np.diff(draft.twists[side]).astype(bool) & stances.planted[1:] & stances.planted[:-1]
    at, reach = np.flatnonzero(turning) + 1, round(2 * _CALM * stances.fps)
    pose, around = foot.pose(), np.clip([at - 1 - reach, at + reach], 0, len(ground) - 1)
    speeds = length((pose[around[1]].outline(sole) - pose[around[0]].outline(sole))[..., :2])
    heights = rolled[at].outline(sole)[..., 2]
    bears = heights < heights.min(1, keepdims=True) + _BEARS * draft.size
    if sole.skin.vertices is not None:
        # On a vertex, the pivot can be seen to hold still.
        bears &= sole.skin.vertices | ~(bears & sole.skin.vertices).any(1, keepdims=True)
    stillest = sole.outline[np.where(bears, speeds, np.inf).argmin(1)]
    moves = np.zeros((len(ground), 3), order="F")
    moves[at] = rotate(pick(ground, at - 1) - pick(ground, at), stillest)
    moved = np.cumsum(moves, 0)
    return moved - _means(moved, foot, stances)


def _means(tracks: Floats, foot: FootTrack, stances: Stances) -> Floats:
    """Over each stance, weighted as its footprint was."""
    weights = flatness(foot.pitch)
    return np.array([stances.mean(track, weights) for track in tracks.T]).T
