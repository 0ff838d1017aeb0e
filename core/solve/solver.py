"""The kinematic performer: goals, then feet, the pelvis, hands, and the legs between."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.stances import Stances
from ..kinematics.flight import flight_offset
from ..kinematics.foot import FootPose
from ..kinematics.joint_limits import REACH
from ..kinematics.mass import OVER_THE_FEET, centre_of_mass
from ..kinematics.two_bone import KNEE_FOLLOWS, knee_axis, limb_span, pelvis_drop, solve_leg
from ..motion.character import HIPS
from ..motion.clip import Clip
from ..motion.retime import mixed, remix, sampling
from ..motion.rotations import UP, orthonormal
from ..motion.signals import smooth
from ..performance import Performance
from ..plan import MotionPlan
from ..terrain.ground import Ground
from ..terrain.scene import Scene
from ..terrain.terrain import Terrain
from .clearing import keep_clear
from .feet import place_feet
from .hands import place_hands
from .pelvis import follow_feet
from .settling import back_on_its_surface, settling, touching_up
from .splay import needs_splay, splay

_LETTING_GO = 0.02  # s in which the ground's push fades, so that the head is not jerked.
_SETTLINGS = 4  # Passes at most, for a sole that the shin drags.
_SETTLED = 0.004  # Leg lengths. A pass that moves no sole further is the last.


def solve(plan: MotionPlan, terrain: Terrain, fps: float) -> Performance:
    scene = Scene(terrain, plan.surfaces).along(
        plan.guide.positions[:, HIPS], plan.guide.fps, 2 * plan.size
    )
    character, body = plan.character, plan.granted(scene.still)
    ground = Ground(scene, np.arange(len(body)) / body.fps)
    feet = place_feet(plan, ground)
    rise, poses = follow_feet(plan, body, feet)
    body.positions[..., 2] += rise[:, None]
    place_hands(plan, body)

    legs = _Legs(plan, body, [KNEE_FOLLOWS * foot.turned for foot in feet])
    if needs_splay(plan):
        plain = legs.reaching(poses)
        for side, swivel in enumerate(legs.swivels):
            swivel += splay(plan, plain, side, ground)
    if plan.flying.any():
        _keep_flights(legs, poses, rise)
    stances = [foot.stances for foot in feet]
    poses = _settled(legs, poses, stances, ground)
    mix, root, heading = plan.mix, plan.root, plan.heading
    if fps != body.fps:
        frames = np.arange(int((len(body) - 1) * fps / body.fps + 1e-6) + 1) * body.fps / fps
        at = sampling(frames, len(body))
        mix, root, heading, *swivels = (at @ each for each in (mix, root, heading, *legs.swivels))
        if body.fps % fps:
            legs = _Legs(plan, remix(at, body, character.parents, fps), swivels)
            poses = [_resampled(at, pose) for pose in poses]
            _touch_up(legs, poses, stances, frames, Ground(scene, frames / body.fps))
        else:
            whole = np.rint(frames).astype(int)
            legs = _Legs(plan, replace(body[whole], fps=fps), swivels)
            poses = [pose[whole] for pose in poses]
    clip = keep_clear(plan, legs.reaching(poses), root, heading, scene)
    kept = plan.contacts, plan.soles, plan.notes, plan.surfaces
    return Performance(clip, csr_array(mix), root, heading, *kept)


class _Legs:
    """A body that waits for its legs. `swivels` turn each knee to the left."""

    def __init__(self, plan: MotionPlan, body: Clip, swivels: list[Floats]) -> None:
        self.plan, self.body, self.swivels = plan, body, swivels
        self._legs = list(zip(plan.character.legs, plan.soles, strict=True))
        some = plan.guide[:: 1 + len(plan.guide) // 500]
        self._hinges = [knee_axis(some, leg, sole) for leg, sole in self._legs]
        self.drags_soles = any(
            set(sole.skin.joints) - {leg.foot, leg.toe} for leg, sole in self._legs
        )

    def reaching(self, feet: list[FootPose]) -> Clip:
        clip = self.body.copy()
        clip.positions[..., 2] -= _overreach(self.plan, self.body, feet)[:, None]
        for side, (leg, sole) in enumerate(self._legs):
            solve_leg(clip, leg, sole, feet[side], self._hinges[side], self.swivels[side])
        return clip

    def soles(self, feet: list[FootPose]) -> list[Floats]:
        """The points of each sole's skin. They need the legs only if the shins drag them."""
        if not self.drags_soles:
            return [foot.outline(sole) for foot, sole in zip(feet, self.plan.soles, strict=True)]
        clip = self.reaching(feet)
        return [sole.skin.pose(clip) for sole in self.plan.soles]


def _keep_flights(legs: _Legs, feet: list[FootPose], rise: Floats) -> None:
    """Move the body, in place, against what the solved legs would do to its centre in the air."""
    plan, body = legs.plan, legs.body
    wanted = centre_of_mass(plan.character, body) - np.outer(rise, UP)
    solved = centre_of_mass(plan.character, legs.reaching(feet))
    # A shot may open or close in the air, and then nothing says where that flight belongs.
    flying = plan.flying & np.logical_or.accumulate(~plan.flying)
    flying &= np.logical_or.accumulate(~plan.flying[::-1])[::-1]
    offset = smooth(flight_offset(solved, wanted, flying, body.fps), _LETTING_GO * body.fps)
    body.positions[..., 2] += offset[:, 2:] / OVER_THE_FEET


def _settled(
    legs: _Legs, feet: list[FootPose], stances: list[Stances], ground: Ground
) -> list[FootPose]:
    plan = legs.plan
    # Skin that the shin drags moves again once the leg has been solved anew.
    for _ in range(_SETTLINGS if legs.drags_soles else 1):
        sides = zip(legs.soles(feet), plan.soles, stances, strict=True)
        offsets = [settling(*side, ground, plan.size) for side in sides]
        feet = [replace(f, ankle=f.ankle + by) for f, by in zip(feet, offsets, strict=True)]
        if np.abs(offsets).max() < _SETTLED * plan.size:
            break
    return feet


def _touch_up(
    legs: _Legs, feet: list[FootPose], stances: list[Stances], frames: Floats, ground: Ground
) -> None:
    """Mend feet at fractional `frames`, where interpolation has left each sole a little off."""
    size, soles = legs.plan.size, legs.plan.soles
    for foot, own in zip(feet, stances, strict=True):
        foot.ankle[:] += back_on_its_surface(own, frames)
    for foot, points, sole, own in zip(feet, legs.soles(feet), soles, stances, strict=True):
        foot.ankle[:, 2] += touching_up(points, sole, own, frames, ground, size)


def _resampled(at: csr_array, pose: FootPose) -> FootPose:
    return FootPose(mixed(at, pose.ankle), orthonormal(mixed(at, pose.rotation)), at @ pose.bend)


def _overreach(plan: MotionPlan, body: Clip, feet: list[FootPose]) -> Floats:
    """How far the pelvis must still come down for both legs to reach: seldom a millimetre."""
    drops = [
        pelvis_drop(body.positions[:, leg.thigh], foot.ankle, REACH * limb_span(body, leg, 0.0))
        for leg, foot in zip(plan.character.legs, feet, strict=True)
    ]
    return np.max(drops, 0).clip(0)
