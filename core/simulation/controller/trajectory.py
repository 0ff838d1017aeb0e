"""What the controller follows: a motion fitted to the body, balanced, and sampled for each tick."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from ...arrays import Floats, Indices, Mask
from ...contacts.stances import Stances
from ...kinematics.mass import OVER_THE_FEET
from ...motion.clip import Clip
from ...motion.rotations import UP, inverse, orthonormal, rotate, turn_between, unit
from ...motion.signals import smooth
from ...performance import Performance
from ...terrain.ground import Ground
from ..humanoid import Humanoid
from ..posing import link_poses, to_clip, to_qpos, velocities, with_waist_moved
from .balance import BLUR, balancing_shift
from .seating import over_seat, settle_on_seats
from .supports import Patches, find_patches

_LEGS = ("thigh", "foot", "toe")  # A knee keeps its limits, so that it never bends backward.
_SPARE = np.radians(8)  # Of a leg's hinge, beyond the furthest that the motion bends it.
_HEAD_START = 0.01  # Leg lengths. A blurred foot moves before it lifts, so it has to lift sooner.


@dataclass(frozen=True)
class Trajectory:
    """Tracks with a row for each of `rate` ticks a second; `frame` is the `motion`'s nearest.

    `origins` and `frames` are the links' poses. `twists` (ticks, links, 6) are their linear and
    angular velocities, and `accelerations` the rates of those. `centre` (ticks, 3, 3) holds the
    position, velocity and acceleration of the centre of mass.
    """

    motion: Performance
    rate: float
    frame: Indices
    qpos: Floats
    qvel: Floats
    qacc: Floats
    origins: Floats
    frames: Floats
    twists: Floats
    accelerations: Floats
    centre: Floats
    patches: Patches


def limbered(body: Humanoid, motion: Clip) -> Humanoid:
    """A trunk or an arm can stop short of its pose, but a leg has to reach its footstep."""
    angles, links = iter(to_qpos(body, motion)[:, 7:].T), []
    for link in body.links:
        hinges = [
            replace(
                hinge, low=min(hinge.low, a.min() - _SPARE), high=max(hinge.high, a.max() + _SPARE)
            )
            if hinge.kind in _LEGS
            else hinge
            for hinge, a in zip(link.part.hinges, angles, strict=False)
        ]
        links.append(replace(link, part=replace(link.part, hinges=tuple(hinges))))
    return replace(body, links=tuple(links))


def make_trajectory(
    body: Humanoid, model: mujoco.MjModel, motion: Performance, ground: Ground, rate: float
) -> Trajectory:
    fps = motion.clip.fps
    qpos, patches = _balanced(body, model, motion, ground)
    clock = np.arange(int(np.ceil((len(qpos) - 1) / fps * rate)) + 2) / rate
    frame = np.minimum(np.round(clock * fps).astype(int), len(qpos) - 1)
    qpos = CubicSpline(np.arange(len(qpos)) / fps, qpos, bc_type="natural")(clock)
    qpos[:, 3:7] = unit(qpos[:, 3:7])
    origins, frames = link_poses(body, qpos)
    twists, qvel = np.dstack([_rate(origins, rate), _spins(frames, rate)]), velocities(qpos, rate)
    centre = _centres(model, origins, frames)[1]
    speed = _rate(centre, rate)
    hinges, links = (qpos, qvel, _rate(qvel, rate)), (origins, frames, twists, _rate(twists, rate))
    mass = np.stack([centre, speed, _rate(speed, rate)], 1)
    return Trajectory(motion, rate, frame, *hinges, *links, mass, patches)


def _calmed(body: Humanoid, motion: Performance) -> Clip:
    """The motion as the body can make it: within its limits, and smooth."""
    qpos, fps = to_qpos(body, motion.clip), motion.clip.fps
    qpos[:, 7:] = qpos[:, 7:].clip(*body.ranges)
    clip = to_clip(body, smooth(qpos, BLUR * fps), fps)
    for side, leg in enumerate(body.character.legs):
        joints = body.character.subtree(leg.shin)
        aloft = ~Stances.of(motion.footsteps, side, len(clip), fps).planted[:, None, None]
        raised = motion.clip.positions[:, joints] + _HEAD_START * body.size * aloft * UP
        clip.positions[:, joints] = smooth(raised, BLUR * fps)
        clip.rotations[:, joints] = orthonormal(
            smooth(motion.clip.rotations[:, joints], BLUR * fps)
        )
    return clip


def _balanced(
    body: Humanoid, model: mujoco.MjModel, motion: Performance, ground: Ground
) -> tuple[Floats, Patches]:
    clip, fps = _calmed(body, motion), motion.clip.fps
    if motion.sittings:
        clip = settle_on_seats(body, motion, clip, ground)
    moved = np.zeros((len(clip), 3))
    poses = link_poses(body, qpos := with_waist_moved(body, clip, moved))
    planned, patches = _centres(model, *poses)[1], find_patches(body, motion, *poses, ground)
    for _ in range(3):  # The legs bend as the waist moves, which moves the centre again.
        centre, torque = _centres(model, *poses)[1], _torque(model, *poses, fps)
        so_far = (centre - planned)[:, :2]
        shift = balancing_shift(centre, torque, patches.in_world(*poses), patches, so_far, fps)
        moved[:, :2] = smooth(moved[:, :2] + (shift - so_far) / OVER_THE_FEET, BLUR * fps)
        poses = link_poses(body, qpos := with_waist_moved(body, clip, moved))
        if motion.sittings:
            moved[:, 2] -= over_seat(body, motion, poses, ground)
            poses = link_poses(body, qpos := with_waist_moved(body, clip, moved))
    return qpos, find_patches(body, motion, *poses, ground) if motion.sittings else patches


def _rate(track: Floats, fps: float) -> Floats:
    return np.gradient(track, 1 / fps, axis=0, edge_order=2)


def _spins(frames: Floats, fps: float) -> Floats:
    """Angular velocities, in the world's axes."""
    return turn_between(frames, _rate(frames, fps))


def _links(model: mujoco.MjModel) -> Mask:
    """Which of a model's bodies are the character's."""
    return model.body_rootid == 1


def _centres(model: mujoco.MjModel, origins: Floats, frames: Floats) -> tuple[Floats, Floats]:
    """Each link's centre of mass, and the whole body's."""
    links = _links(model)
    own = origins + rotate(frames, model.body_ipos[links])
    return own, model.body_mass[links] @ own / model.body_subtreemass[1]


def _torque(model: mujoco.MjModel, origins: Floats, frames: Floats, fps: float) -> Floats:
    """The rate of change of angular momentum about the centre of mass, for each kg."""
    (own, centre), links = _centres(model, origins, frames), _links(model)
    orbit = model.body_mass[links] @ np.cross(
        own - centre[:, None], _rate(own - centre[:, None], fps)
    )
    axes = frames @ Rotation.from_quat(np.roll(model.body_iquat[links], -1, 1)).as_matrix()
    spin = rotate(axes, model.body_inertia[links] * rotate(inverse(axes), _spins(frames, fps))).sum(
        1
    )
    return smooth(_rate(orbit + spin, fps), BLUR * fps) / model.body_subtreemass[1]
