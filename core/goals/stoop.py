"""The body gets under whatever is overhead, in good time, and first looks at it."""

from dataclasses import dataclass
from functools import partial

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
from ..motion.signals import ease, smooth, spells, widened
from ..plan import MotionPlan
from ..presets import read_preset
from ..terrain.terrain import Terrain
from ..terrain.walls import ceilings
from .look_at import LookAt

_LOOKS = 15  # A second.
_OVER_HEAD = 0.04  # Leg lengths that people leave, and a third more for each of depth.
_WAIST = 0.55  # Share of the body's height under which nothing counts as a ceiling.
_STEADY = 0.5  # s: a step, over which a stoop does not bob.
_GLANCE = (2.0, 1.2)  # s before the head is under a thing, between which one looks at it.
_HOPELESS = 0.2  # Leg lengths that even the deepest stoop lacks, from which none is made.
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
        frames, skin = np.arange(0, len(body), every), _crown(plan, body, waist[0])
        lacks = partial(_lacks, plan, body, terrain, skin, tracks)
        upright, things = lacks(frames, waist, 0 * waist)
        # Nobody ducks for what they would not meet upright.
        if not (near := np.flatnonzero(widened(upright > 0, _LOOKS))).size:
            return
        tried = np.tile(near, len(DEPTHS))
        table = lacks(frames[tried], waist[tried], np.repeat(DEPTHS, len(near)))[0]
        need = np.zeros(len(frames))
        need[near] = _least_depths(table.reshape(len(DEPTHS), -1) / size)
        need = maximum_filter1d(need, round(_STEADY * _LOOKS) | 1)
        need = np.interp(np.arange(len(body)), frames, need)
        slack = read_preset("moves")["duck"]["down"] / 2.5 * tempo_of(size) * body.fps
        depth = Spline(np.zeros(len(body), bool), np.full(len(body), slack)).above(need)
        for first, _ in spells(upright > 0) if self.gaze else ():
            span = tuple(clock[frames[first]] - _GLANCE)
            if np.interp(span[0], clock, depth) < DEPTHS[2]:
                LookAt(np.zeros(1), things[[first]], min(self.gaze, 1), span).bend(
                    plan, body, terrain
                )
        stoop(character, body, depth.clip(0, 1), plan.heading, size, *tracks)


def _crown(plan: MotionPlan, body: Clip, waist: float) -> Skin:
    """The points of the head and the back that are uppermost in their patch at some depth."""
    flesh, depths = flesh_of(plan.character), DEPTHS[::4]
    poses, upper = body[np.zeros(len(depths), int)], flesh.coordinates[flesh.parts <= Part.HEAD]
    stoop(plan.character, poses, depths, plan.heading[[0] * len(depths)], plan.size)
    skin = Skin(np.concatenate(upper))
    heights = skin.pose(poses)[..., 2].reshape(len(depths), len(upper), -1)
    is_high = heights > np.quantile(heights, 0.7, axis=2, keepdims=True)
    return skin[(is_high.any(0) & (heights[0] > waist)).ravel()]


def _lacks(
    plan: MotionPlan,
    body: Clip,
    terrain: Terrain,
    skin: Skin,
    tracks: tuple[Floats, Floats],
    frames: Indices,
    waist: Floats,
    depths: Floats,
) -> tuple[Floats, Floats]:
    """The headroom that is lacking on some frames, each at a depth, and where."""
    poses, size, waist = body[frames], plan.size, waist[:, None]
    stoop(plan.character, poses, depths, plan.heading[frames], size, *(t[frames] for t in tracks))
    points = skin.pose(poses)
    wanted = points[..., 2] + (_OVER_HEAD * size * (1 + depths / 3))[:, None]
    points[..., 2] = waist
    over = ceilings(
        terrain, points.reshape(-1, 3), (wanted - waist).max(initial=0) + size / 10, size
    )
    # What reaches down to the waist is a wall, and no stoop gets under it.
    over = over.reshape(wanted.shape)
    points[..., 2] = np.where(over < waist + 2 * _OVER_HEAD * size, np.inf, over)
    worst = np.arange(len(frames)), (wanted - points[..., 2]).argmax(1)
    return np.maximum(wanted[worst] - points[worst][:, 2], -size / 10), points[worst]


def _least_depths(lacks: Floats) -> Floats:
    """From leg lengths (depths, frames), the depth from which all deeper ones clear, if any does.

    A bow takes the head forward, so a slight one may meet a lintel that is not yet overhead.
    """
    last, each = len(DEPTHS) - 1 - (lacks > 0)[::-1].argmax(0), np.arange(lacks.shape[1])
    deeper = lacks[np.minimum(last + 1, len(DEPTHS) - 1), each]
    share = lacks[last, each] / np.maximum(lacks[last, each] - deeper, 1e-9)
    is_ducked = (lacks > 0).any(0) & (lacks[-1] < _HOPELESS)
    return np.interp(last + share, range(len(DEPTHS)), DEPTHS) * is_ducked
