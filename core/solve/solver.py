"""The kinematic performer: goals, then feet, the pelvis, hands, and the legs between."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..kinematics.foot import FootPose
from ..motion.character import HIPS
from ..motion.retime import mixed, remix, sampling
from ..motion.rotations import orthonormal
from ..performance import Performance
from ..plan import MotionPlan
from ..terrain.ground import Ground
from ..terrain.scene import Scene
from ..terrain.terrain import Terrain
from .clearing import keep_clear
from .hands import place_hands
from .legs import Footwork, Legs
from .mending import mended_footwork
from .settling import back_on_its_surface, touching_up


def solve(plan: MotionPlan, terrain: Terrain, fps: float) -> Performance:
    scene = Scene(terrain, plan.surfaces).along(
        plan.guide.positions[:, HIPS], plan.guide.fps, 2 * plan.size
    )
    body = plan.granted(scene.still)
    legs = Legs.of(plan, body)
    work = mended_footwork(legs, Ground(scene, np.arange(len(body)) / body.fps))
    body.positions[..., 2] += work.rise[:, None]
    work = replace(work, rise=0 * work.rise)
    place_hands(plan, body)

    mix, root, heading = plan.mix, plan.root, plan.heading
    if fps != body.fps:
        frames = np.arange(int((len(body) - 1) * fps / body.fps + 1e-6) + 1) * body.fps / fps
        at = sampling(frames, len(body))
        tracks = mix, root, heading, work.rise, *work.swivels
        mix, root, heading, rise, *swivels = (at @ each for each in tracks)
        if body.fps % fps:
            legs = replace(legs, body=remix(at, body, plan.character.parents, fps))
            work = Footwork(rise, [_resampled(at, foot) for foot in work.feet], swivels)
            _touch_up(legs, work, frames, Ground(scene, frames / body.fps))
        else:
            whole = np.rint(frames).astype(int)
            legs = replace(legs, body=replace(body[whole], fps=fps))
            work = Footwork(rise, [foot[whole] for foot in work.feet], swivels)
    clip = keep_clear(plan, legs.reaching(work), root, heading, scene)
    kept = plan.contacts, plan.soles, plan.notes, plan.surfaces
    return Performance(clip, csr_array(mix), root, heading, *kept)


def _touch_up(legs: Legs, work: Footwork, frames: Floats, ground: Ground) -> None:
    """Mend feet at fractional `frames`, where interpolation has left each sole a little off."""
    plan, stances = legs.plan, [legs.plan.stances(side) for side in range(len(work.feet))]
    for foot, own in zip(work.feet, stances, strict=True):
        foot.ankle[:] += back_on_its_surface(own, frames)
    sides = zip(work.feet, legs.soles(work), plan.soles, stances, strict=True)
    for foot, points, sole, own in sides:
        foot.ankle[:, 2] += touching_up(points, sole, own, frames, ground, plan.size)


def _resampled(at: csr_array, pose: FootPose) -> FootPose:
    return FootPose(mixed(at, pose.ankle), orthonormal(mixed(at, pose.rotation)), at @ pose.bend)
