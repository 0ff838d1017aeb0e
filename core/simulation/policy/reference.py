"""The motion that the policy is asked to follow. Each row holds all that it sees on that frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Indices
from ...contacts.contact import Effector
from ...kinematics.balance import ground_force, pressure_centre, weight_shares
from ...kinematics.foot import read_feet
from ...motion.rotations import about_z, cross, dot, heading_of, inverse
from ...motion.signals import blur
from ...plan import MotionPlan
from ...solve.solver import solve
from ...sources.headset.build import RATE, Build
from ...sources.headset.footsteps import BLUR
from ...sources.headset.guide import Follow
from ...sources.headset.keypoints import DEVICES, FEET, HANDS, HEAD, PELVIS, SEATED, Keypoints
from ...sources.headset.leaning import leaning
from ...terrain.terrain import Terrain
from ..humanoid import Humanoid
from .fitting import Fitted, Fitter
from .heights import FRAMES_A_TILE, Tiles
from .layout import ARMS, LAG, LEGS, STIFFNESS, columns_of, spread

WINDOW = np.array([-30, -12, 0, 5, 14, 30])  # Frames from now: a second of the sensors either way.
PREVIEW = np.array([1, 4, 8, 14])  # And half a second of the reference.
_MIDWAY = 0.7 / RATE  # s into a frame at which its held target should be met.
_ARM_INERTIA = 7e-4  # s²: an arm's over its servo's stiffness. Without it, quick swings overshoot.
_REACH_DAMPING = 0.07  # m. Keeps a straight limb from flailing after a point out of its reach.
_HEEL_TO_BALL = (-0.08, 0.065)  # m from the middle of a sole.
_THROUGH_THE_SEAT = 0.85  # Share of a sitter's weight.


@dataclass(frozen=True)
class Reference:
    """A row for each frame, scaled to an adult's size and pace. Several may lie end to end.

    `points` and `frames` are as `Fitted` has them, and `targets` are the servos' for that motion.
    `devices` (frames, 3, 3) holds the head's and hands' true places, which a pose may not reach.
    `reach` (frames, 2, 4, 3) turns a small move of each wrist into turns of `ARMS`, and `stride`
    (frames, 2, 7, 6) a move and a turn of each foot, in the pelvis's level frame, into `LEGS`'.
    `window` and `gazes` are the devices over the `WINDOW`. Over the `PREVIEW`, `moves` are changes
    of the centre's velocity and then of its place and the feet's, `headings` the pelvis's frames,
    and `support` follows the frame's own. `tile` is the frame's place in `tiles`.
    """

    angles: Floats
    speeds: Floats
    targets: Floats
    points: Floats
    velocities: Floats
    frames: Floats
    devices: Floats
    floor: Floats
    reach: Floats
    stride: Floats
    build: Floats
    window: Floats
    gazes: Floats
    moves: Floats
    headings: Floats
    support: Floats
    tile: Indices
    tiles: Tiles

    def __len__(self) -> int:
        return len(self.angles)

    def __getitem__(self, rows: Indices | slice) -> "Reference":
        return replace(self, **{name: v[rows] for name, v in vars(self).items() if name != "tiles"})

    @classmethod
    def join(cls, parts: Sequence["Reference"]) -> "Reference":
        tiles = {id(part.tiles): part.tiles for part in parts}  # Rows of one take share theirs.
        counts = np.cumsum([0, *(len(each.corners) for each in tiles.values())])
        firsts = dict(zip(tiles, counts, strict=False))
        moved = [vars(replace(part, tile=part.tile + firsts[id(part.tiles)])) for part in parts]
        columns = {
            name: np.concatenate([m[name] for m in moved]) for name in moved[0] if name != "tiles"
        }
        return cls(**columns, tiles=Tiles.join(list(tiles.values())))


def reference_of(body: Humanoid, plan: MotionPlan, terrain: Terrain) -> tuple[Reference, Floats]:
    """The solver's motion, drawn to any sensors that the plan follows. Also gives its `qpos`."""
    rate = Build.of(plan.character, plan.soles).rate
    clip = solve(plan, terrain, rate).clip
    track = Keypoints.of(plan.character, plan.soles, clip)
    for sensors in (
        goal.sensors.resampled(rate) for goal in plan.goals if isinstance(goal, Follow)
    ):
        track.points[:, HEAD] = sensors.head
        track.points[:, HANDS] = track.points[:, HANDS] if sensors.hands is None else sensors.hands
    rows = np.arange(len(track))
    for column, effector in enumerate((Effector.LEFT_SOLE, Effector.RIGHT_SOLE, Effector.SEAT)):
        resting = plan.resting_on(effector)[(rows * plan.guide.fps / rate).astype(int)]
        track.support[:, column] = blur(1.0 * resting, 1.5 if column == SEATED else 0.8).clip(0, 1)
    bends = np.column_stack([foot.bend for foot in read_feet(plan.character, plan.soles, clip)])
    fitted = Fitter(body, terrain).fit(track, bends)
    tiles = Tiles.along(track.points[:, PELVIS], terrain, track.build.size)
    return make_reference(
        body, fitted, track, rows, terrain, tiles, rows // FRAMES_A_TILE
    ), fitted.qpos


def make_reference(
    body: Humanoid,
    fitted: Fitted,
    track: Keypoints,
    rows: Indices,
    terrain: Terrain,
    tiles: Tiles,
    tile: Indices,
) -> Reference:
    """`fitted` holds these consecutive `rows` of a `track`, which tells of the past and future."""
    size, count, columns, build = (
        track.build.size,
        len(rows),
        columns_of(body),
        track.build.humanised(),
    )
    points, angles = fitted.points / size, spread(fitted.qpos[:, 7:], columns)
    axes, pivots = spread(fitted.axes, columns), spread(fitted.pivots, columns) / size
    level = level_frames(fitted.frames[:, PELVIS])[:, None]
    feet = cross(axes[:, LEGS], points[:, FEET, None] - pivots[:, LEGS])

    soles = track.points[:, FEET]
    ground = terrain.height(soles, soles[..., 2] + 0.1 * size)
    floor = blur(np.maximum(ground, soles[..., 2] - size).min(1), 2.0) / size
    steered = np.hstack([track.centre()[:, None], track.ankles(body.soles)]) / size
    contacts, forces = (each[rows, :, None] for each in _pushes(track, steered[:, 0], floor))
    load = np.zeros_like(angles)
    load[:, LEGS] = -dot(axes[:, LEGS], cross(contacts - pivots[:, LEGS], forces))
    following = np.minimum(np.arange(count) + 1, count - 1)
    ahead = (_MIDWAY + LAG) * RATE * (angles[following] - angles)
    sped = angles[following] - 2 * angles + angles[np.maximum(np.arange(count) - 1, 0)]
    ahead[1:-1, ARMS] += _ARM_INERTIA * RATE**2 * sped[1:-1, ARMS]

    window, preview = (np.clip(rows[:, None] + at, 0, len(track) - 1) for at in (WINDOW, PREVIEW))
    devices, velocity = track.points[:, DEVICES] / size, np.gradient(steered[:, 0], axis=0) * RATE
    later = (steered[preview[:, 1:]] - steered[rows, None]).reshape(count, -1, 3)
    foot, toed = sum(s.half_length for s in body.soles) / 2 / size, len(body.foot_links(0)) - 1
    shape = [5 * (build.trunk - 0.55), 5 * (build.arm - 0.5), 20 * (foot - 0.12), toed]
    # An arm that bears the body must not give way as its shoulder comes down.
    free = 1 - leaning(track, terrain)[rows, :, None, None]
    single = {
        "angles": angles,
        "speeds": np.gradient(angles, axis=0) * RATE,
        "targets": angles + ahead + (load + load[following]) / 2 / STIFFNESS,
        "points": points,
        "velocities": np.gradient(points, axis=0) * RATE,
        "frames": fitted.frames,
        "devices": devices[rows],
        "floor": floor[rows],
        "reach": free * _inverted(cross(axes[:, ARMS], points[:, HANDS, None] - pivots[:, ARMS])),
        "stride": _inverted(np.concatenate([feet @ level, axes[:, LEGS] @ level], -1)),
        "build": np.tile(shape, (count, 1)),
        "window": devices[window],
        "gazes": track.frames[window, HEAD, :, 1],
        "moves": np.hstack([3 * (velocity[preview] - velocity[rows, None]), 2 * later]),
        "headings": track.frames[preview[:, 2:], PELVIS],
        "support": track.support[np.column_stack([rows, preview[:, 1:]])],
    }
    singles = {name: np.ascontiguousarray(value, np.float32) for name, value in single.items()}
    return Reference(**singles, tile=tile, tiles=tiles)


def level_frames(pelvis: Floats) -> Floats:
    """The upright frames that face as these do."""
    return about_z(heading_of(pelvis[..., 0]) + np.pi / 2).astype(pelvis.dtype)


def _inverted(jacobians: Floats) -> Floats:
    """The damped inverse of each (hinges, coordinates) table of how hinges move a limb's end."""
    damping = _REACH_DAMPING**2 * np.eye(jacobians.shape[-1])
    return jacobians @ np.linalg.inv(inverse(jacobians) @ jacobians + damping)


def _pushes(track: Keypoints, centre: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """Each planted foot pushes toward the centre of mass, from as near the pressure as it can."""
    force = ground_force(centre, RATE, BLUR)
    pressure = pressure_centre(centre, force, floor)
    feet, along = track.points[:, FEET] / track.build.size, track.frames[:, FEET, :, 1]
    shares = blur(weight_shares(pressure, feet, 1.0 * (track.support[:, :2] > 0.5)), 1.0)
    # A foot that rolls bears on its lower end.
    ahead = blur(dot(pressure[:, None] - feet, along * [1, 1, 0]) - along[..., 2], 0.7)
    contacts = feet + ahead.clip(*_HEEL_TO_BALL)[..., None] * along
    lines = centre[:, None] - contacts
    borne = shares * force[:, 2:] * (1 - _THROUGH_THE_SEAT * track.support[:, [SEATED]])
    return contacts, lines * (borne / lines[..., 2].clip(0.3))[..., None]
