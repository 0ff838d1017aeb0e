"""A swing is the clip's own arc, plus the smoothest offset that clears the ground."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..contacts.clearance import LEAVING, OVER_EDGES, OVER_LEVEL, swing_margin
from ..contacts.stances import Stances
from ..gait.stride import OUTWARD
from ..kinematics.foot import FootPose
from ..kinematics.sole import Sole
from ..motion.banded import Spline
from ..motion.rotations import UP, about_z, cross, length, pick, right_of, rotate, unit
from ..motion.signals import ease, smooth
from ..plan import MotionPlan
from ..terrain.ground import Ground

_SLACK = (0.045, 0.11)  # s in which a change to the arc dies out: on the level, and on stairs.
_KINK = 0.012  # s over which the corners of an arc's keys are rounded off.
_STEPPING = 0.04  # Leg lengths that a foot must rise to be seen to step.
_ABREAST = 2.2  # Half lengths of the sole, ahead or behind, within which two feet are abreast.
# How far the foot may hang back in mid-swing, or hurry ahead, in shares of the swing's length.
_DELAYS = np.array([-0.24, -0.12, 0.0, 0.12, 0.24, 0.36])


def swing_path(
    planted: FootPose, plan: MotionPlan, side: int, both: list[Stances], ground: Ground
) -> FootPose:
    """Fill in the ankle's path between the frames on which `planted` is right."""
    stances, sole = both[side], plan.soles[side]
    uneven = stances.unevenness(plan.size)
    slack = np.interp(uneven, [0, 1], _SLACK) * plan.guide.fps
    spline = Spline(stances.planted, slack)
    arcs = smooth(plan.feet[side].ankle, _KINK * plan.guide.fps)
    path = _joined(slack, planted.ankle, arcs, stances)
    if (
        crowding := _crowding(path, plan, side, both[1 - side]) * ease(stances.aloft / 0.08)
    ).max() > 0:
        path += (OUTWARD[side] * spline.above(crowding))[:, None] * right_of(plan.heading)
    swing = _Swing(replace(planted, ankle=path), stances, uneven, sole, ground, plan)
    lift = spline.above(swing.shortfall(path, ~stances.planted))
    # Where the way is blocked, the forward timing is chosen together with the height.
    worst = np.zeros(len(lift))
    np.maximum.at(worst, stances.lifted, np.abs(lift))
    blocked = ~stances.planted & (worst[stances.lifted] > 2 * _STEPPING * plan.size)
    if blocked.any():
        back = (path[stances.lifted] - path[stances.landing]) * [1, 1, 0]
        back *= (blocked * (4 * stances.phase * (1 - stances.phase)) ** 2)[:, None]
        efforts = []
        for delay in _DELAYS:
            trial = path + delay * back
            trial[:, 2] += spline.above(swing.shortfall(trial, blocked, every=3))
            strain = np.pad(length(np.diff(trial, 2, axis=0)) ** 2, 1)
            efforts.append(np.bincount(stances.lifted, strain, len(lift)) + 1e-12)
        # A soft choice, so that a small change to the scene is a small change to the motion.
        weights = (np.min(efforts, 0) / efforts) ** 8
        path = path + (_DELAYS @ weights / weights.sum(0))[stances.lifted, None] * back
        lift = spline.above(swing.shortfall(path, ~stances.planted))
    path[:, 2] += lift
    return replace(planted, ankle=path)


def _crowding(ankle: Floats, plan: MotionPlan, side: int, other: Stances) -> Floats:
    """How far outward a foot must go to pass the standing one as widely as in the guide."""
    position, heading, _ = other.pose
    sole, back = plan.soles[1 - side], about_z(-plan.heading)
    gap = rotate(back, ankle - position - rotate(about_z(heading), sole.ankle))
    own = rotate(back, plan.feet[side].ankle - plan.feet[1 - side].ankle)
    wanted = np.minimum(OUTWARD[side] * own[:, 0], 2.2 * sole.half_width)
    abreast = ease(2 - 2 * np.abs(gap[:, 1]) / (_ABREAST * sole.half_length)) * other.planted
    return (wanted - OUTWARD[side] * gap[:, 0] - OVER_LEVEL * plan.size / 2) * abreast


def _joined(slack: Floats, planted: Floats, guide: Floats, stances: Stances) -> Floats:
    """The guide's arcs, moved so as to leave and meet each stance at its place and its speed."""
    offset = planted - guide
    speed = np.zeros((len(offset) + 1, 3), order="F")
    speed[1:-1] = (offset[1:] - offset[:-1]) * (stances.planted[1:] & stances.planted[:-1])[:, None]
    leaving, arriving = pick(speed, stances.lifted), pick(speed, stances.landing + 1)
    frame = np.arange(len(offset))
    since, until = np.maximum(frame - stances.lifted, 0), np.maximum(stances.landing - frame, 0)
    # Whatever speed the offset has at either end dies away, critically damped.
    onward = since * np.exp(-since / slack) * (1 - stances.eased)
    early = until * np.exp(-until / slack) * stances.eased
    return guide + stances.bridge(offset) + onward[:, None] * leaving - early[:, None] * arriving


class _Swing:
    """How far a foot is from clearing the ground, for trial paths of its ankle."""

    def __init__(
        self,
        pose: FootPose,
        stances: Stances,
        uneven: Floats,
        sole: Sole,
        ground: Ground,
        plan: MotionPlan,
    ) -> None:
        self._ground, self._ceiling = ground, stances.ceiling(plan.size)
        self._aloft = np.flatnonzero(~stances.planted)
        flying = pose[self._aloft]
        self._outline = replace(flying, ankle=0 * flying.ankle).outline(sole)
        middle = np.sin(np.pi * stances.phase) ** 2
        margin = swing_margin(uneven, stances.phase)
        # Where the clip's own arc has shrunk away, the foot must still be seen to step.
        margin = np.maximum(margin, _STEPPING * middle * (1 - plan.fidelity))
        extra = _STEPPING * middle * (plan.foot_lift - 1)
        margin = np.maximum(margin * min(plan.foot_lift, 1) + extra.clip(0), OVER_LEVEL)
        self._margin = plan.size * np.minimum(margin, LEAVING * stances.aloft)
        # The sole is a little longer in the air, so that it rounds each nosing.
        beside = plan.size * np.minimum(OVER_EDGES, 0.4 * LEAVING * stances.aloft)
        ahead = unit(cross(UP, flying.rotation[:, :, 0])) * beside[self._aloft, None]
        stretch = ahead.T[:2, None] * (sole.outline[:, 1, None] / sole.half_length)
        self._outline[..., :2] += stretch.T

    def shortfall(self, ankle: Floats, frames: Mask, every: int = 1) -> Floats:
        """How much higher the ankle must be on these frames; -inf on the others.

        A trial need not probe `every` point of the sole.
        """
        points = pick(self._outline[:, ::every], np.flatnonzero(frames[self._aloft]))
        points += pick(ankle, np.flatnonzero(frames))[:, None]
        ground = self._ground[np.flatnonzero(frames)].height_under(points, self._ceiling[frames])
        needed = np.full(len(ankle), -np.inf)
        needed[frames] = (ground - points[..., 2]).max(1) + self._margin[frames]
        return needed
