"""What the controller follows: a plan, fitted to the body, balanced, and sampled for each tick."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from ..arrays import Floats, Indices
from ..motion.rotations import inverse, orthonormal, rotate, unit
from ..motion.signals import smooth
from ..performance import Performance
from ..terrain.terrain import Terrain
from .balance import Inertia, balancing_shift, rate, turning
from .body import Body
from .posing import link_poses, to_clip, to_qpos
from .seating import over_seat, settle_on_seats
from .supports import Supports, find_supports
from .waist import with_waist_moved

_BLUR, _FOOT_BLUR = 0.02, 0.018  # s. Noise in a capture would be followed with real torque.
_WAIST_CARRIES = 0.82  # Share of a shift of the waist that the centre of mass makes.
_PASSES = 3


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
    upper = slice(7, 7 + [hinge.name for hinge in body.hinges].index("left_thigh_x"))
    ranges = np.array([(hinge.low, hinge.high) for hinge in body.hinges])[: upper.stop - 7]
    qpos[:, upper] = np.clip(qpos[:, upper], *ranges.T)
    calm = smooth(qpos, _BLUR * fps)
    calm[:, 3:7] = unit(calm[:, 3:7])
    clip = to_clip(body, calm, fps)
    legs = [j for leg in body.character.legs for j in body.character.subtree(leg.thigh)[1:]]
    clip.positions[:, legs] = smooth(plan.clip.positions[:, legs], _FOOT_BLUR * fps)
    clip.rotations[:, legs] = orthonormal(smooth(plan.clip.rotations[:, legs], _FOOT_BLUR * fps))

    if plan.sittings:
        clip = settle_on_seats(body, plan, clip, terrain)

    moved = np.zeros((len(qpos), 3))
    poses = link_poses(body, qpos := with_waist_moved(body, clip, moved))
    planned, supports = inertia.centre(*poses), find_supports(body, plan, *poses, terrain)
    for _ in range(_PASSES):
        so_far = (inertia.centre(*poses) - planned)[:, :2]
        shift = balancing_shift(inertia, *poses, supports, so_far, fps)
        moved[:, :2] = smooth(moved[:, :2] + (shift - so_far) / _WAIST_CARRIES, _BLUR * fps)
        poses = link_poses(body, qpos := with_waist_moved(body, clip, moved))
        if plan.sittings:
            moved[:, 2] -= over_seat(body, plan, poses, terrain)
            poses = link_poses(body, qpos := with_waist_moved(body, clip, moved))
    return qpos, find_supports(body, plan, *poses, terrain) if plan.sittings else supports
