"""Each foot rolls over its footsteps without sliding, and swings between them as in the clip."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..contacts.stances import Stances
from ..kinematics.foot import FootPose, FootTrack
from ..kinematics.joint_limits import TOES_BEND
from ..kinematics.sole import Sole
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import about_x, about_y, on_slope, product, rotate, unit, wrapped
from ..motion.signals import ease, smooth
from ..plan import MotionPlan
from ..terrain.ground import Ground
from .pivots import pivoting
from .swing import swing_path

_FLAT = np.radians(3)  # A planted foot tilted less than this is capture noise.
_TILTED_FLOOR = np.radians(9)  # The most that a whole stance is tipped by a bad capture.
_PUSHING_OFF = np.radians(18)  # From this pitch, the ball may leave the ground.
_LET_GO = 0.12  # s in which a lifted foot takes up the clip's own turn and toes.


@dataclass(frozen=True)
class PlacedFoot:
    """A foot's `pose`, and its `pitch` from the ground, which it rolls round `pivot` (frames, 3).

    `pivot` is in the sole's frame. Where `toes_bend`, the toes stay put as the heel rises.
    `turned` is how far the foot's heading is from the one that the plan's leg has.
    """

    pose: FootPose
    pitch: Floats
    pivot: Floats
    toes_bend: Mask
    turned: Floats
    stances: Stances


def place_feet(plan: MotionPlan, under: Ground) -> list[PlacedFoot]:
    stances = [plan.stances(side) for side in (LEFT, RIGHT)]
    return [_place(plan, side, stances, under) for side in (LEFT, RIGHT)]


def _place(plan: MotionPlan, side: int, both: list[Stances], under: Ground) -> PlacedFoot:
    guide, sole, stances = plan.feet[side], plan.soles[side], both[side]
    free, pitch = ease(stances.aloft / _LET_GO), _levelled(guide, stances)
    flattened = pitch * ease(np.abs(pitch) / _FLAT)
    pitch = flattened + free * (pitch - flattened)
    position, planned, normal = stances.pose
    planned = guide.heading + wrapped(planned + plan.twists[side] - guide.heading)
    heading = stances.bridge(planned) + free * (guide.heading - stances.bridge(guide.heading))
    normal = unit(stances.bridge(normal))
    ground = on_slope(heading, normal)
    pitched = about_x(pitch)
    rotation = product(product(ground, about_y(free * guide.bank)), pitched)

    edge = stances.held("edge")
    pivot, toes_bend = sole.pivot(edge)
    tiptoe = _tiptoe(guide, sole, stances, pitch, plan) * toes_bend * (edge >= sole.tip)
    pressed = np.maximum(-pitch - tiptoe, 0) * toes_bend
    own = np.clip(guide.bend, 0, TOES_BEND)
    bend = (carried := stances.bridge(pressed)) + free * (own - carried)

    toes = sole.ball - [0, sole.tip, 0]
    rolled = sole.rolled_ankle(pitch, edge) + rotate(about_x(-tiptoe), toes) - toes
    # A rounded heel or toe bears on another point at each angle.
    within = FootPose(rolled, pitched, bend)
    rolled[:, 2] -= within.lowest(sole) * (edge >= sole.tip)
    ankle = position + rotate(ground, rolled)
    if plan.twists[side].any():
        ankle += pivoting(plan, side, within, ground, stances)
    pose = swing_path(FootPose(ankle, rotation, bend), plan, side, both, under)
    turned = wrapped(heading - guide.heading)
    return PlacedFoot(pose, pitch, stances.bridge(pivot), toes_bend, turned, stances)


def _levelled(guide: FootTrack, stances: Stances) -> Floats:
    """The clip's pitch, less the few degrees by which each of its stances misses lying flat."""
    pitch = smooth(guide.pitch, 0.012 * stances.fps)
    rolling = np.abs(np.gradient(smooth(pitch, 0.04 * stances.fps)))
    usual = stances.mean(pitch, np.square(np.square(1 / (rolling * stances.fps + 0.1))))
    return pitch - stances.bridge(usual * (1 - ease(np.abs(usual) / _TILTED_FLOOR - 1)))


def _tiptoe(
    guide: FootTrack, sole: Sole, stances: Stances, pitch: Floats, plan: MotionPlan
) -> Floats:
    """How far the toes themselves roll onto their tips: as far as lifts the ball in the clip."""
    heights = guide.footprints(sole)[:, 2]
    floors = stances.mean(heights, 1 / (1 + (pitch / _FLAT) ** 2))
    lifted = smooth(heights - floors, 0.015 * plan.guide.fps) * plan.fidelity
    lifted *= 1 - stances.unevenness(plan.size)
    own = np.arcsin(np.clip(lifted / max(sole.tip - sole.ball[1], 1e-6), 0, 0.8))
    own *= ease(-pitch / _PUSHING_OFF - 1)
    return np.clip(np.maximum(own, -pitch - TOES_BEND), 0, np.maximum(-pitch, 0))
