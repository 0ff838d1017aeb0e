"""Each foot rolls over its footsteps without sliding, and swings between them as in the clip."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..gait.foot import FootPose, FootTrack
from ..motion.rotations import UP, about_x, about_y, dot, on_slope, rotate, unit, wrapped
from ..motion.signals import ease, smooth, spells
from ..terrain.terrain import Terrain
from .draft import Draft
from .stance import Stances
from .swing import swing_path
from .toe_heel import Anchors, weight_tracks, weighted_pitch

STEEPEST_ROLL = np.radians(62)  # How far the toes bend.
_FLAT = np.radians(5)  # A planted foot tilted less than this is capture noise.
_TILTED_FLOOR = np.radians(9)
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


def place_foot(draft: Draft, side: int, terrain: Terrain, anchors: Anchors) -> PlacedFoot:
    guide, sole, fps = draft.feet[side], draft.soles[side], draft.clip.fps
    frames = len(draft.clip)
    stances = Stances.of(draft.footsteps, side, frames, fps)
    free = ease(stances.aloft / _LET_GO)

    toe, heel = weight_tracks(draft.footsteps, side, anchors, frames, fps)
    pitch = weighted_pitch(_levelled(guide, stances, fps), toe, heel)
    flattened = np.maximum(pitch * ease(np.abs(pitch) / _FLAT), -STEEPEST_ROLL)
    pitch = flattened + free * (pitch - flattened)

    planned = np.unwrap(stances.each("heading"))[stances.last]
    heading = stances.bridge(planned) + free * (guide.heading - stances.bridge(guide.heading))
    normal = unit(stances.bridge(stances.each("normal")[stances.last]))
    ground = on_slope(heading, normal)
    rotation = ground @ about_y(free * heel * guide.bank) @ about_x(pitch)

    edge = stances.each("edge")[stances.last]
    pivot, toes_bend = sole.pivot(edge)
    pressed = np.maximum(-pitch, 0) * toes_bend
    own = np.clip(guide.bend, 0, STEEPEST_ROLL) * heel
    bend = stances.bridge(pressed) + free * (own - stances.bridge(pressed))

    ankle = stances.each("position")[stances.last] + rotate(ground, sole.rolled_ankle(pitch, edge))
    middles = (stances.each("lands") + stances.each("lifts"))[stances.last] / 2
    belt = draft.belt - (dot(normal, draft.belt) / normal[:, 2])[:, None] * UP
    ankle += (np.arange(frames) / fps - middles)[:, None] * belt
    pose = swing_path(FootPose(ankle, rotation, bend), guide, stances, sole, terrain, draft)
    turned = wrapped(heading - guide.heading)
    return PlacedFoot(pose, pitch, stances.bridge(pivot), toes_bend, turned, stances)


def _levelled(guide: FootTrack, stances: Stances, fps: float) -> Floats:
    """The clip's pitch, less the few degrees by which each of its stances misses lying flat."""
    pitch = smooth(guide.pitch, 0.012 * fps)
    rolling = np.abs(np.gradient(smooth(pitch, 0.04 * fps)))
    tilt = np.zeros(len(pitch))
    for first, stop in spells(stances.planted):
        calm = 1 / (rolling[first:stop] * fps + 0.1) ** 4
        usual = calm @ pitch[first:stop] / calm.sum()
        tilt[first:stop] = usual * (1 - ease(abs(usual) / _TILTED_FLOOR - 1))
    return pitch - stances.bridge(tilt)
