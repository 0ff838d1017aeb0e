"""A planted foot that turns in the clip pivots as it does there, and does not skate."""

import numpy as np

from ..arrays import Floats
from ..contacts.stances import Stances
from ..kinematics.foot import FootPose, flatness
from ..motion.rotations import length, pick, rotate
from ..plan import MotionPlan

_CALM = 0.04  # s on either side over which the stillest point is judged.
_BEARS = 0.004  # Leg lengths over the lowest point.


def pivoting(
    plan: MotionPlan, side: int, rolled: FootPose, ground: Floats, stances: Stances
) -> Floats:
    """How the footprint moves, (frames, 3), as its frame `ground` turns.

    It turns about the point of the sole that is stillest in the clip, of those that bear it when
    it is `rolled` within that frame.
    """
    foot, sole = plan.feet[side], plan.soles[side]
    turning = np.diff(plan.twists[side]).astype(bool) & stances.planted[1:] & stances.planted[:-1]
    at, reach = np.flatnonzero(turning) + 1, round(_CALM * stances.fps)
    pose, around = foot.pose(), np.clip([at - 1 - reach, at + reach], 0, len(ground) - 1)
    speeds = length((pose[around[1]].outline(sole) - pose[around[0]].outline(sole))[..., :2])
    heights = rolled[at].outline(sole)[..., 2]
    bears = heights < heights.min(1, keepdims=True) + _BEARS * plan.size
    if sole.skin.vertices is not None:
        # On a vertex, the pivot can be seen to hold still.
        bears &= sole.skin.vertices | ~(bears & sole.skin.vertices).any(1, keepdims=True)
    stillest = sole.outline[np.where(bears, speeds, np.inf).argmin(1)]
    moves = np.zeros((len(ground), 3), order="F")
    moves[at] = rotate(pick(ground, at - 1) - pick(ground, at), stillest)
    moved = np.cumsum(moves, 0)
    return moved - stances.mean(moved, flatness(foot.pitch))
