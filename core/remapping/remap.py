"""From a draft to a performance: feet, then waist, then head, then legs."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..gait.foot import FootPose
from ..motion.character import LEFT, RIGHT
from ..motion.clip import Clip
from ..motion.pose import limb_vectors
from ..motion.retime import blend, mixed, sampling
from ..motion.rotations import length, orthonormal
from ..performance import Performance
from ..terrain.terrain import Terrain
from .arms import tuck_arms
from .draft import Draft
from .feet import place_foot
from .legs import knee_axis, solve_leg
from .settle import settling
from .stance import Stances
from .toe_heel import Anchors
from .trunk import lean, lean_for, steady_head
from .waist import follow_feet

_SETTLINGS, _SETTLED = 4, 0.004


def remap(draft: Draft, terrain: Terrain, anchors: Anchors, fps: float) -> Performance:
    character, body = draft.character, draft.clip.copy()
    feet = [place_foot(draft, side, terrain, anchors) for side in (LEFT, RIGHT)]
    lean(character, body, draft.style.lean * lean_for(draft.incline), draft.heading)
    rise, poses = follow_feet(draft, body, feet)
    body.positions[..., 2] += rise[:, None]
    steady_head(character, body, draft.carried, draft.size, draft.style.head_steadiness)
    tuck_arms(character, body, draft.heading, terrain, draft.size)

    turned = [foot.turned for foot in feet]
    mix, root, heading = draft.mix, draft.root, draft.heading
    if fps != body.fps:
        frames = np.arange(int((len(body) - 1) * fps / body.fps + 1e-6) + 1) * body.fps / fps
        at = sampling(frames, len(body))
        body, poses = blend(at, body, fps), [_resampled(at, pose) for pose in poses]
        mix, root, heading, *turned = (at @ track for track in (mix, root, heading, *turned))
    clip = _with_legs(draft, body, poses, turned, terrain)
    return Performance(clip, csr_array(mix), root, heading, draft.footsteps, draft.soles)


def _resampled(at: csr_array, pose: FootPose) -> FootPose:
    return FootPose(at @ pose.ankle, orthonormal(mixed(at, pose.rotation)), at @ pose.bend)


def _with_legs(
    draft: Draft, body: Clip, feet: list[FootPose], turned: list[Floats], terrain: Terrain
) -> Clip:
    legs = list(zip(draft.character.legs, draft.soles, strict=True))
    hinges = [knee_axis(draft.clip, leg, sole) for leg, sole in legs]

    def solved() -> Clip:
        clip = body.copy()
        clip.positions[..., 2] -= _overreach(draft, body, feet)[:, None]
        for side, (leg, sole) in enumerate(legs):
            solve_leg(clip, leg, sole, feet[side], hinges[side], turned[side])
        return clip

    clip = solved()
    stances = [Stances.of(draft.footsteps, side, len(body), body.fps) for side in (LEFT, RIGHT)]
    # Skin that the shin drags moves again once the leg has been solved anew.
    dragged = any(sole.skin.coordinates[:, leg.shin, 3].any() for leg, sole in legs)
    for _ in range(_SETTLINGS if dragged else 1):
        offsets = [
            settling(clip, sole, own, terrain, draft.size, draft.belt)
            for sole, own in zip(draft.soles, stances, strict=True)
        ]
        feet[:] = (replace(f, ankle=f.ankle + by) for f, by in zip(feet, offsets, strict=True))
        clip = solved()
        if np.abs(offsets).max() < _SETTLED * draft.size:
            break
    return clip


def _overreach(draft: Draft, body: Clip, feet: list[FootPose]) -> Floats:
    """How far the waist must still come down for both legs to reach: seldom a millimetre."""
    drops = [np.zeros(len(body))]
    for leg, foot in zip(draft.character.legs, feet, strict=True):
        reach = 0.9995 * sum(length(limb) for limb in limb_vectors(body, leg))
        span = body.positions[:, leg.thigh] - foot.ankle
        drops.append(span[:, 2] - np.sqrt(np.maximum(reach**2 - length(span[:, :2]) ** 2, 0)))
    return np.max(drops, 0)
