"""From a draft to a performance: feet, then waist, then head, then legs."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.stances import Stances
from ..gait.toe_heel import Anchors
from ..goals.arms_in import tuck_arms
from ..kinematics.foot import FootPose
from ..kinematics.spine import lean, lean_for, steady_head
from ..kinematics.two_bone import KNEE_FOLLOWS, knee_axis, solve_leg
from ..motion.character import LEFT, RIGHT
from ..motion.clip import Clip
from ..motion.pose import limb_vectors
from ..motion.retime import mixed, remix, sampling
from ..motion.rotations import length, orthonormal
from ..performance import Performance
from ..plan import MotionPlan
from ..terrain.terrain import Terrain
from .feet import place_foot
from .pelvis import follow_feet
from .settling import settling, touching_up
from .splay import needs_splay, splay

_SETTLINGS, _SETTLED = 4, 0.004


def remap(draft: MotionPlan, terrain: Terrain, anchors: Anchors, fps: float) -> Performance:
    character, body = draft.character, draft.clip.copy()
    feet = [place_foot(draft, side, terrain, anchors) for side in (LEFT, RIGHT)]
    lean(character, body, draft.style.lean * lean_for(draft.incline), draft.heading)
    rise, poses = follow_feet(draft, body, feet)
    body.positions[..., 2] += rise[:, None]
    steady_head(character, body, draft.carried, draft.size, draft.style.head_steadiness)
    tuck_arms(character, body, draft.heading, terrain, draft.size)

    legs = _Legs(draft, body, [KNEE_FOLLOWS * foot.turned for foot in feet])
    if needs_splay(draft):
        plain = legs.reaching(poses)
        for side, swivel in enumerate(legs.swivels):
            swivel += splay(draft, plain, side, terrain)
    stances = [foot.stances for foot in feet]
    poses = _settled(legs, poses, stances, terrain)
    mix, root, heading = draft.mix, draft.root, draft.heading
    if fps != body.fps:
        frames = np.arange(int((len(body) - 1) * fps / body.fps + 1e-6) + 1) * body.fps / fps
        at = sampling(frames, len(body))
        mix, root, heading, *swivels = (at @ each for each in (mix, root, heading, *legs.swivels))
        if body.fps % fps:
            legs = _Legs(draft, remix(at, body, character.parents, fps), swivels)
            poses = [_resampled(at, pose) for pose in poses]
            _touch_up(legs, poses, stances, frames, terrain)
        else:
            whole = np.rint(frames).astype(int)
            legs = _Legs(draft, replace(body[whole], fps=fps), swivels)
            poses = [pose[whole] for pose in poses]
    clip = legs.reaching(poses)
    return Performance(
        clip, csr_array(mix), root, heading, draft.footsteps, draft.soles, notes=draft.notes
    )


class _Legs:
    """A body that waits for its legs. `swivels` turn each knee to the left."""

    def __init__(self, draft: MotionPlan, body: Clip, swivels: list[Floats]) -> None:
        self.draft, self.body, self.swivels = draft, body, swivels
        self._legs = list(zip(draft.character.legs, draft.soles, strict=True))
        some = draft.clip[:: 1 + len(draft.clip) // 500]
        self._hinges = [knee_axis(some, leg, sole) for leg, sole in self._legs]
        self.drags_soles = any(
            set(sole.skin.joints) - {leg.foot, leg.toe} for leg, sole in self._legs
        )

    def reaching(self, feet: list[FootPose]) -> Clip:
        clip = self.body.copy()
        clip.positions[..., 2] -= _overreach(self.draft, self.body, feet)[:, None]
        for side, (leg, sole) in enumerate(self._legs):
            solve_leg(clip, leg, sole, feet[side], self._hinges[side], self.swivels[side])
        return clip

    def soles(self, feet: list[FootPose]) -> list[Floats]:
        """The points of each sole's skin. They need the legs only if the shins drag them."""
        if not self.drags_soles:
            return [foot.outline(sole) for foot, sole in zip(feet, self.draft.soles, strict=True)]
        clip = self.reaching(feet)
        return [sole.skin.pose(clip) for sole in self.draft.soles]


def _settled(
    legs: _Legs, feet: list[FootPose], stances: list[Stances], terrain: Terrain
) -> list[FootPose]:
    draft = legs.draft
    # Skin that the shin drags moves again once the leg has been solved anew.
    for _ in range(_SETTLINGS if legs.drags_soles else 1):
        sides = zip(legs.soles(feet), draft.soles, stances, strict=True)
        offsets = [settling(*side, terrain, draft.size, draft.belt) for side in sides]
        feet = [replace(f, ankle=f.ankle + by) for f, by in zip(feet, offsets, strict=True)]
        if np.abs(offsets).max() < _SETTLED * draft.size:
            break
    return feet


def _touch_up(
    legs: _Legs, feet: list[FootPose], stances: list[Stances], frames: Floats, terrain: Terrain
) -> None:
    """Mend feet at fractional `frames`, where interpolation has left each sole a little off."""
    size, soles = legs.draft.size, legs.draft.soles
    for foot, points, sole, own in zip(feet, legs.soles(feet), soles, stances, strict=True):
        foot.ankle[:, 2] += touching_up(points, sole, own, frames, terrain, size)


def _resampled(at: csr_array, pose: FootPose) -> FootPose:
    return FootPose(mixed(at, pose.ankle), orthonormal(mixed(at, pose.rotation)), at @ pose.bend)


def _overreach(draft: MotionPlan, body: Clip, feet: list[FootPose]) -> Floats:
    """How far the waist must still come down for both legs to reach: seldom a millimetre."""
    drops = [np.zeros(len(body))]
    for leg, foot in zip(draft.character.legs, feet, strict=True):
        reach = 0.9995 * sum(length(limb) for limb in limb_vectors(body, leg))
        span = body.positions[:, leg.thigh] - foot.ankle
        drops.append(span[:, 2] - np.sqrt(np.maximum(reach**2 - length(span[:, :2]) ** 2, 0)))
    return np.max(drops, 0)
