"""Each foot rolls over its footsteps without sliding, and swings between them as in the clip."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..contacts.stances import Stances
from ..gait.toe_heel import Anchors, weight_tracks, weighted_pitch
from ..kinematics.foot import FootPose, FootTrack
from ..kinematics.sole import Sole
from ..motion.rotations import UP, about_x, about_y, dot, on_slope, product, rotate, unit, wrapped
from ..motion.signals import ease, smooth
from ..plan import MotionPlan
from ..terrain.terrain import Terrain
from .pivots import pivoting
from .swing import swing_path

STEEPEST_ROLL = np.radians(62)  # How far the toes bend.
_FLAT = np.radians(3)  # A planted foot tilted less than this is capture noise.
_TILTED_FLOOR = np.radians(9)
_PUSHING_OFF = np.radians(18)
_LET_GO = 0.12  # s in which a lifted foot takes up the clip's own turn and toes.


@dataclass(frozen=True)
class PlacedFoot:
    """A foot's `pose`, and its `pitch` from the ground, which it rolls round `pivot` (frames, 3).

    `pivot` is in the sole's frame. Where `toes_bend`, the toes stay put as the heel rises.
    `turned` is how far the foot's heading is from the one that the draft's leg has.
    """

    pose: FootPose
    pitch: Floats
    pivot: Floats
    toes_bend: Mask
    turned: Floats
    stances: Stances


def place_foot(draft: MotionPlan, side: int, terrain: Terrain, anchors: Anchors) -> PlacedFoot:
    guide, sole, fps = draft.feet[side], draft.soles[side], draft.clip.fps
    frames = len(draft.clip)
    stances = Stances.of(draft.footsteps, side, frames, fps)
    free = ease(stances.aloft / _LET_GO)

    toe, heel = weight_tracks(draft.footsteps, side, anchors, frames, fps)
    pitch = weighted_pitch(_levelled(guide, stances), draft.style.roll * toe, heel)
    flattened = pitch * ease(np.abs(pitch) / _FLAT)
    pitch = flattened + free * (pitch - flattened)

    planned = stances.held("heading") + draft.twists[side]
    heading = stances.bridge(planned) + free * (guide.heading - stances.bridge(guide.heading))
    normal = unit(stances.bridge(stances.held("normal")))
    ground = on_slope(heading, normal)
    pitched = about_x(pitch)
    rotation = product(product(ground, about_y(free * heel * guide.bank)), pitched)

    edge = stances.held("edge")
    pivot, toes_bend = sole.pivot(edge)
    tiptoe = _tiptoe(guide, sole, stances, pitch, draft) * toes_bend * (edge >= sole.tip)
    pressed = np.maximum(-pitch - tiptoe, 0) * toes_bend
    own = np.clip(guide.bend, 0, STEEPEST_ROLL) * heel
    bend = (carried := stances.bridge(pressed)) + free * (own - carried)

    toes = sole.ball - [0, sole.tip, 0]
    rolled = sole.rolled_ankle(pitch, edge) + rotate(about_x(-tiptoe), toes) - toes
    # A rounded heel or toe bears on another point at each angle.
    within = FootPose(rolled, pitched, bend)
    rolled[:, 2] -= within.lowest(sole) * (edge >= sole.tip)
    ankle = stances.held("position") + rotate(ground, rolled)
    if draft.twists[side].any():
        ankle += pivoting(draft, side, within, ground, stances)
    if draft.belt.any():
        middles = (stances.held("lands") + stances.held("lifts")) / 2
        belt = draft.belt - (dot(normal, draft.belt) / normal[:, 2])[:, None] * UP
        ankle += (np.arange(frames) / fps - middles)[:, None] * belt
    pose = swing_path(FootPose(ankle, rotation, bend), guide, stances, sole, terrain, draft)
    turned = wrapped(heading - guide.heading)
    return PlacedFoot(pose, pitch, stances.bridge(pivot), toes_bend, turned, stances)


def _levelled(guide: FootTrack, stances: Stances) -> Floats:
    """The clip's pitch, less the few degrees by which each of its stances misses lying flat."""
    pitch = smooth(guide.pitch, 0.012 * stances.fps)
    rolling = np.abs(np.gradient(smooth(pitch, 0.04 * stances.fps)))
    usual = stances.mean(pitch, np.square(np.square(1 / (rolling * stances.fps + 0.1))))
    return pitch - stances.bridge(usual * (1 - ease(np.abs(usual) / _TILTED_FLOOR - 1)))


def _tiptoe(
    guide: FootTrack, sole: Sole, stances: Stances, pitch: Floats, draft: MotionPlan
) -> Floats:
    """How far the toes themselves roll onto their tips: as far as lifts the ball in the clip."""
    heights = guide.footprints(sole)[:, 2]
    floors = stances.mean(heights, 1 / (1 + (pitch / _FLAT) ** 2))
    lifted = smooth(heights - floors, 0.015 * draft.clip.fps) * draft.likeness
    own = np.arcsin(np.clip(lifted / max(sole.tip - sole.ball[1], 1e-6), 0, 0.8))
    own *= ease(-pitch / _PUSHING_OFF - 1)
    return np.clip(np.maximum(own, -pitch - STEEPEST_ROLL), 0, np.maximum(-pitch, 0))
