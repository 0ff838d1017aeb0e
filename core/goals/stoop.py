"""The body gets under whatever is overhead, in good time, and first looks at it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Indices
from ..contacts.contact import Effector, time_from
from ..kinematics.flesh import Part, flesh_of
from ..kinematics.stoop import DEPTHS, stoop
from ..motion.banded import Spline
from ..motion.character import Skin, tempo_of
from ..motion.clip import Clip
from ..motion.rotations import dot, length, right_of
from ..motion.signals import ease, smooth, spells
from ..plan import MotionPlan
from ..presets import read_preset
from ..terrain.terrain import Terrain
from ..terrain.walls import ceilings
from .look_at import LookAt

_LOOKS = 15  # A second.
_OVER_HEAD = 0.04  # Leg lengths that people leave, and a third more for each of depth.
_WAIST = 0.58  # Share of the body's height under which nothing counts as a ceiling.
_STEADY = 0.5  # s: a step, over which a stoop does not bob.
_GLANCE = (2.0, 1.2)  # s before the head is under a thing, between which one looks at it.
_RISING = 0.4  # s off a seat after which the hips are free.


@dataclass(frozen=True)
class Stoop:
    gaze: float

    def bend(self, plan: MotionPlan, body: Clip, terrain: Terrain) -> None:
        character, size, flesh = plan.character, plan.size, flesh_of(plan.character)
        every, upper = max(round(body.fps / _LOOKS), 1), flesh.parts <= Part.HEAD
        centres = flesh.centres(body[::every])[:, upper]
        reach = flesh.radii[upper, None] + 2 * _OVER_HEAD * size
        low, high = (centres - reach).min(1), (centres + reach).max(1)
        ground = plan.root[::every, 2]
        low[:, 2] = waist = ground + _WAIST * (high[:, 2] - ground).max()
        high[:, 2] = np.maximum(high[:, 2], waist)
        if not len(terrain.boxed(low, high)):
            return
        clock = np.arange(len(body)) / body.fps
        moves = smooth(np.gradient(plan.root[:, :2], axis=0), _STEADY * body.fps) * body.fps
        aside = dot(moves, right_of(plan.heading)[:, :2])
        tracks = (
            aside**2 / (length(moves) ** 2 + (0.1 * size) ** 2),
            ease(time_from(plan.contacts, Effector.SEAT, clock) / _RISING),
        )
        frames = np.arange(0, len(body), every)
        need, things = _least_depths(plan, body, terrain, frames, waist, tracks)
        if not need.any():
            return
        need = maximum_filter1d(need, round(_STEADY * _LOOKS) | 1)
        need = np.interp(np.arange(len(body)), frames, need)
        slack = read_preset("moves")["duck"]["down"] / 2.5 * tempo_of(size) * body.fps
        depth = Spline(np.zeros(len(body), bool), np.full(len(body), slack)).above(need)
        for first, _ in spells(np.isfinite(things[:, 0])) if self.gaze else ():
            span = tuple(clock[frames[first]] - _GLANCE)
            if np.interp(span[0], clock, depth) < DEPTHS[2]:
                LookAt(np.zeros(1), things[[first]], min(self.gaze, 1), span).bend(
                    plan, body, terrain
                )
        stoop(character, body, depth.clip(0, 1), plan.heading, size, *tracks)


def _least_depths(
    plan: MotionPlan,
    body: Clip,
    terrain: Terrain,
    frames: Indices,
    waist: Floats,
    tracks: tuple[Floats, Floats],
) -> tuple[Floats, Floats]:
    """On each of some frames, the depth from which all deeper ones clear; and what is in the way.

    A bow takes the head forward, so a slight one may meet a lintel that is not yet overhead.
    """
    flesh, size = flesh_of(plan.character), plan.size
    skin = Skin(np.concatenate(flesh.coordinates[flesh.parts <= Part.HEAD]))
    standing = skin.pose(body[frames[:: 1 + len(frames) // 20]])[..., 2]
    skin = skin[(standing - waist[:: 1 + len(frames) // 20, None]).max(0) > 0]
    at, depths = np.tile(frames, len(DEPTHS)), np.repeat(DEPTHS, len(frames))
    trials, floor = body[at], np.tile(waist, len(DEPTHS))[:, None]
    stoop(plan.character, trials, depths, plan.heading[at], size, *(each[at] for each in tracks))
    points = skin.pose(trials)
    probes = points.copy()
    probes[..., 2] = floor
    over = ceilings(terrain, probes.reshape(-1, 3), (points[..., 2] - floor).max() + size / 4, size)
    over = over.reshape(points.shape[:2])
    # What reaches down to the waist is a wall, and no stoop gets under it.
    over[over < floor + 2 * _OVER_HEAD * size] = np.inf
    lacks = points[..., 2] + (_OVER_HEAD * size * (1 + depths / 3))[:, None] - over
    worst = lacks.max(1).reshape(len(DEPTHS), -1).clip(-size / 10)
    last = len(DEPTHS) - 1 - (worst > 0)[::-1].argmax(0)
    each, deeper = np.arange(len(frames)), np.minimum(last + 1, len(DEPTHS) - 1)
    share = worst[last, each] / np.maximum(worst[last, each] - worst[deeper, each], 1e-9)
    need = np.interp(last + share, range(len(DEPTHS)), DEPTHS)
    # Nobody ducks for what they will not meet upright, or cannot get under.
    meets = (worst[0] > 0) & (worst[-1] < 2 * _OVER_HEAD * size)
    near = maximum_filter1d(meets, 2 * _LOOKS + 1) & (worst > 0).any(0)
    hit = lacks[: len(frames)].argmax(1)
    things = np.column_stack([points[each, hit, :2], over[each, hit]])
    return np.where(near, need, 0), np.where(meets[:, None], things, np.nan)
