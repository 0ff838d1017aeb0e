"""What the controller follows: a plan, fitted to the body, balanced, and sampled for each tick."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from ..arrays import Floats, Indices
from ..contacts.stances import Stances
from ..motion.clip import Clip
from ..motion.rotations import UP, inverse, orthonormal, rotate, unit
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
# Leg lengths by which swings are raised. The blur sets a foot moving before it lifts, and keeps it
# moving after it lands, so it has to leave the ground sooner and come down later.
_CLEARANCE = 0.01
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


def _calmed(body: Body, plan: Performance) -> Clip:
    """The plan as the body can make it: within its limits above the hips, and smooth."""
    fps = plan.clip.fps
    qpos = to_qpos(body, plan.clip)
    upper = slice(7, 7 + [hinge.name for hinge in body.hinges].index("left_thigh_x"))
    ranges = np.array([(hinge.low, hinge.high) for hinge in body.hinges])[: upper.stop - 7]
    qpos[:, upper] = np.clip(qpos[:, upper], *ranges.T)
    calm = smooth(qpos, _BLUR * fps)
    calm[:, 3:7] = unit(calm[:, 3:7])
    clip = to_clip(body, calm, fps)
    for side, leg in enumerate(body.character.legs):
        joints, blur = body.character.subtree(leg.shin), _FOOT_BLUR * fps
        aloft = np.where(Stances.of(plan.footsteps, side, len(clip), fps).planted, 0, _CLEARANCE)
        raised = plan.clip.positions[:, joints] + body.size * aloft[:, None, None] * UP
        clip.positions[:, joints] = smooth(raised, blur)
        clip.rotations[:, joints] = orthonormal(smooth(plan.clip.rotations[:, joints], blur))
    return clip


def _balanced(
    body: Body, inertia: Inertia, plan: Performance, terrain: Terrain
) -> tuple[Floats, Supports]:
    clip, fps = _calmed(body, plan), plan.clip.fps
    if plan.sittings:
        clip = settle_on_seats(body, plan, clip, terrain)

    moved = np.zeros((len(clip), 3))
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
