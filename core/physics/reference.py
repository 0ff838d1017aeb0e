"""What the controller follows: a plan, fitted to the body, balanced, and sampled for each tick."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Indices
from ..motion.character import HIPS
from ..motion.clip import Clip
from ..motion.pose import limb_vectors
from ..motion.rotations import inverse, length, rotate, unit
from ..motion.signals import interpolate, smooth
from ..performance import Performance
from ..terrain.terrain import Terrain
from .balance import Inertia, balancing_shift, rate, turning
from .body import Body
from .posing import link_poses, to_clip, to_qpos
from .supports import SEAT, Supports, find_supports, seat_gaps

_BLUR = 0.02  # s, on all but the legs.
_WAIST_CARRIES = 0.82  # Share of a shift of the waist that the centre of mass makes.
_PASSES = 3
_LONGEST_LEG = 0.997  # Of its full length: a straight knee cannot be steered.
_ROUNDING = 0.06  # s over which the waist dips for a leg to reach.


@dataclass(frozen=True)
class Reference:
    """Tracks with a row for each of `rate` ticks a second; `frame` is the plan's nearest.

    `origins` and `frames` are the links' poses. `twists` (ticks, links, 6) are their linear and
    angular velocities, and `surges` the rates of those. `centre` (ticks, 3, 3) holds the position,
    velocity and acceleration of the centre of mass.
    """

    plan: Performance
    rate: float
    frame: Indices
    qpos: Floats
    qvel: Floats
    qacc: Floats
    origins: Floats
    frames: Floats
    twists: Floats
    surges: Floats
    centre: Floats
    supports: Supports

    def __len__(self) -> int:
        return len(self.qpos)


def make_reference(
    body: Body, inertia: Inertia, plan: Performance, terrain: Terrain, tick_rate: float
) -> Reference:
    fps = plan.clip.fps
    qpos, supports = _balanced(body, inertia, plan, terrain)
    clock = np.arange(int(np.ceil((len(qpos) - 1) / fps * tick_rate)) + 2) / tick_rate
    frame = np.minimum(np.round(clock * fps).astype(int), len(qpos) - 1)
    qpos = CubicSpline(np.arange(len(qpos)) / fps, qpos, bc_type="natural")(clock)
    qpos[:, 3:7] = unit(qpos[:, 3:7])
    origins, frames = link_poses(body, qpos)
    twists = np.concatenate([rate(origins, tick_rate), turning(frames, tick_rate)], -1)
    spin = rotate(inverse(frames[:, 0]), twists[:, 0, 3:])
    qvel = np.hstack([twists[:, 0, :3], spin, rate(qpos[:, 7:], tick_rate)])
    centre = inertia.centre(origins, frames)
    velocity = rate(centre, tick_rate)
    return Reference(
        plan=plan,
        rate=tick_rate,
        frame=frame,
        qpos=qpos,
        qvel=qvel,
        qacc=rate(qvel, tick_rate),
        origins=origins,
        frames=frames,
        twists=twists,
        surges=rate(twists, tick_rate),
        centre=np.stack([centre, velocity, rate(velocity, tick_rate)], 1),
        supports=supports,
    )


def _balanced(
    body: Body, inertia: Inertia, plan: Performance, terrain: Terrain
) -> tuple[Floats, Supports]:
    fps = plan.clip.fps
    qpos = to_qpos(body, plan.clip)
    calm = smooth(qpos, _BLUR * fps)
    calm[:, 3:7] = unit(calm[:, 3:7])
    clip = to_clip(body, calm, fps)
    legs = [j for leg in body.character.legs for j in body.character.subtree(leg.thigh)[1:]]
    clip.positions[:, legs] = plan.clip.positions[:, legs]
    clip.rotations[:, legs] = plan.clip.rotations[:, legs]

    moved = np.zeros((len(qpos), 3))
    qpos = _with_waist_moved(body, clip, moved)
    poses = link_poses(body, qpos)
    planned, supports = inertia.centre(*poses), find_supports(body, plan, *poses, terrain)
    for _ in range(_PASSES):
        so_far = (inertia.centre(*poses) - planned)[:, :2]
        shift = balancing_shift(inertia, *poses, supports, so_far, fps)
        moved[:, :2] = smooth(moved[:, :2] + (shift - so_far) / _WAIST_CARRIES, _BLUR * fps)
        poses = link_poses(body, qpos := _with_waist_moved(body, clip, moved))
        if plan.sittings:
            moved[:, 2] -= _over_seat(body, plan, poses, terrain, supports)
            poses = link_poses(body, qpos := _with_waist_moved(body, clip, moved))
    return qpos, find_supports(body, plan, *poses, terrain) if plan.sittings else supports


def _over_seat(
    body: Body, plan: Performance, poses: tuple[Floats, Floats], terrain: Terrain, supports: Supports
) -> Floats:
    """How far the rigid links are above the seat, where the plan rests the skin on it."""
    gaps = np.min([heights.min(1) for _, heights in seat_gaps(body, plan, *poses, terrain)], 0)
    seated = np.flatnonzero(np.isfinite(gaps))
    if not len(seated):
        return np.zeros(len(gaps))
    fps, frames = plan.clip.fps, np.arange(len(gaps))
    near = smooth(maximum_filter1d(supports.load[:, SEAT], round(fps)), 0.15 * fps)
    held = interpolate(frames, seated, np.clip(gaps[seated], -0.1 * body.size, 0.1 * body.size))
    return smooth(held, 0.05 * fps) * near


def _with_waist_moved(body: Body, clip: Clip, moved: Floats) -> Floats:
    """Joint angles with the feet in place, and the waist lowered wherever a leg could not reach."""
    character, clip = body.character, clip.copy()
    feet = [joint for leg in character.legs for joint in character.subtree(leg.shin)]
    trunk = np.setdiff1d(character.subtree(HIPS), feet)
    clip.positions[:, trunk] += moved[:, None]
    drop = np.zeros(len(clip))
    for leg in character.legs:
        clip.positions[:, leg.shin] += moved / 2
        reach = _LONGEST_LEG * sum(length(limb) for limb in limb_vectors(body.standing, leg))
        span = clip.positions[:, leg.thigh] - clip.positions[:, leg.foot]
        level = np.sqrt(np.maximum(reach**2 - length(span[:, :2]) ** 2, reach**2 / 4))
        drop = np.maximum(drop, span[:, 2] - level)
    width = _ROUNDING * clip.fps
    drop = smooth(maximum_filter1d(drop, 2 * round(1.5 * width) + 1), width)
    clip.positions[:, trunk, 2] -= drop[:, None]
    return to_qpos(body, clip)
