"""The motion that the policy is asked to follow: a sketch, planted on the scene and posed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..arrays import Floats, Indices
from ..motion.character import SIDES
from ..motion.rotations import UP, about_z, dot, heading_of, inverse, rotate
from ..motion.signals import smooth, spells
from ..physics.body import Body
from ..physics.posing import link_poses
from ..terrain.terrain import Terrain
from .balance import pressure_centre, swayed, weight_shares
from .fitting import FRAME_LINKS, POINT_LINKS, fit, hinge_axes, hinge_links, turn_between
from .heights import FRAMES_A_TILE, Tiles
from .layout import ARMS, KINDS, LEGS, columns_of, spread
from .planting import plant
from .sketch import FEET, HANDS, HEAD, PELVIS, RATE, SEATED, Sketch

DEVICES = [HEAD, *range(HANDS.start, HANDS.stop)]
_REACH_DAMPING = 0.07  # m. Keeps a straight limb from flailing after a point out of its reach.
_BEARING = (-0.08, 0.065)  # m from the middle of a sole to under its heel and its ball.
_TOE_ROOM = 0.045  # m
_BRUSHING = 0.03  # m over a seat, within which the pose must not pull the pelvis any lower.
_FURTHEST_GLIDE = 0.1  # m. A sitter who moves further has shifted along the seat.
_SEAT_RANGE = 0.15  # m by which the pelvis may be moved up or down onto a seat.


@dataclass(frozen=True)
class Reference:
    """A row for each frame, scaled to an adult's size and pace. Several may lie end to end.

    `points` are the links of a sketch's points, then the centre of mass; `frames` its frames.
    `devices` (frames, 3, 3) holds the head's and hands' true places, which a pose may not reach.
    `reach` (frames, 2, 4, 3) turns a small move of each wrist into turns of `ARMS`, and `stride`
    (frames, 2, 7, 6) a move and a turn of each foot, in the pelvis's level frame, into `LEGS`'.
    `load` is the torque at each hinge, for a kg of the body, that bears the ground's push.
    `span` holds the first and last row of the frame's own motion, and `tile` its place in `tiles`.
    """

    angles: Floats
    speeds: Floats
    points: Floats
    velocities: Floats
    frames: Floats
    devices: Floats
    support: Floats
    floor: Floats
    reach: Floats
    stride: Floats
    load: Floats
    build: Floats
    span: Indices
    tile: Indices
    tiles: Tiles

    def __len__(self) -> int:
        return len(self.angles)

    def ahead(self, rows: Indices, frames: Indices) -> Indices:
        """The rows (n, k) that lie `frames` (k,) after each of `rows`, within the same motion."""
        span = self.span[rows]
        return np.clip(rows[:, None] + frames, span[:, :1], span[:, 1:])

    @classmethod
    def join(cls, parts: Sequence["Reference"]) -> "Reference":
        rows = np.cumsum([0, *map(len, parts)])
        tiles = np.cumsum([0, *(len(part.tiles.corners) for part in parts)])
        moved = [
            replace(part, span=part.span + row, tile=part.tile + tile)
            for part, row, tile in zip(parts, rows, tiles, strict=False)
        ]
        names = [field.name for field in fields(cls) if field.name != "tiles"]
        columns = {name: np.concatenate([getattr(part, name) for part in moved]) for name in names}
        return cls(**columns, tiles=Tiles.join([part.tiles for part in parts]))


def pose_on(body: Body, sketch: Sketch, terrain: Terrain) -> tuple[Sketch, Floats]:
    """The sketch with its feet and seat on the scene, and the body's `qpos` for each frame."""
    sketch = _seated(body, swayed(plant(sketch, body.soles, terrain)), terrain)
    qpos = fit(body, sketch)
    toes = 7 + np.flatnonzero(KINDS[columns_of(body)] == "toe")
    if len(toes):
        qpos[:, toes] = _toe_bends(body, sketch, terrain)
    return sketch, qpos


def make_reference(body: Body, sketch: Sketch, qpos: Floats, terrain: Terrain) -> Reference:
    size, count, columns = sketch.build.size, len(qpos), columns_of(body)
    origins, rotations = link_poses(body, qpos)
    middles = [(link.shape.min(0) + link.shape.max(0)) / 2 for link in body.links]
    centres = origins + rotate(rotations, np.array(middles))
    masses = np.array([link.mass for link in body.links]) / body.mass
    points = origins[:, [body.index(name) for name in POINT_LINKS]]
    points = np.hstack([points, (masses @ centres)[:, None]]) / size
    frames = rotations[:, [body.index(name) for name in FRAME_LINKS]]
    angles = spread(qpos[:, 7:], columns)

    axes = spread(hinge_axes(body, qpos, rotations), columns)
    pivots = spread(origins[:, hinge_links(body)], columns) / size
    floor = _floor(sketch, terrain) / size
    reach = _inverted(np.cross(axes[:, ARMS], points[:, HANDS, None] - pivots[:, ARMS]))
    level = level_frames(frames[:, PELVIS])[:, None]
    moves = np.cross(axes[:, LEGS], points[:, FEET, None] - pivots[:, LEGS])
    stride = _inverted(np.concatenate([moves @ level, axes[:, LEGS] @ level], -1))

    build = sketch.build.humanised()
    foot = sum(sole.half_length for sole in body.soles) / 2 / size
    shape: list[float] = [
        5 * (build.trunk - 0.55),
        5 * (build.arm - 0.5),
        20 * (foot - 0.12),
        float("toe" in KINDS[columns]),
    ]
    single = {
        "angles": angles,
        "speeds": np.gradient(angles, axis=0) * RATE,
        "points": points,
        "velocities": np.gradient(points, axis=0) * RATE,
        "frames": frames,
        "devices": sketch.points[:, DEVICES] / size,
        "support": smooth(sketch.support, 0.8),
        "floor": floor,
        "load": _load(sketch, points[:, -1], floor, axes, pivots),
        "reach": reach,
        "stride": stride,
        "build": np.tile(shape, (count, 1)),
    }
    return Reference(
        **{name: value.astype(np.float32) for name, value in single.items()},
        span=np.tile([0, count - 1], (count, 1)),
        tile=np.arange(count) // FRAMES_A_TILE,
        tiles=Tiles.along(qpos[:, :3], terrain, size),
    )


def velocities_of(body: Body, qpos: Floats, rate: float) -> Floats:
    """MuJoCo's `qvel` for each frame."""
    root = link_poses(body, qpos)[1][:, 0]
    spin = rotate(inverse(root[:-1]), turn_between(root[:-1], root[1:]))
    moves = np.gradient(qpos, axis=0)
    return rate * np.hstack([moves[:, :3], np.vstack([spin, spin[-1:]]), moves[:, 7:]])


def level_frames(pelvis: Floats) -> Floats:
    """The upright frames that face as these do."""
    return about_z(heading_of(pelvis[..., 0]) + np.pi / 2).astype(pelvis.dtype)


def _inverted(jacobians: Floats) -> Floats:
    """The damped inverse of each (hinges, coordinates) table of how hinges move a limb's end."""
    damping = _REACH_DAMPING**2 * np.eye(jacobians.shape[-1])
    return jacobians @ np.linalg.inv(inverse(jacobians) @ jacobians + damping)


def _toe_bends(body: Body, sketch: Sketch, terrain: Terrain) -> Floats:
    """Toes lie flat as the heel rises, and stay bent until they have room to straighten."""
    size, frames = sketch.build.size, sketch.frames[:, FEET]
    under_ball = np.array([sole.ball * [1, 1, 0] for sole in body.soles])
    balls = sketch.points[:, FEET] + rotate(frames, under_ball)
    room = balls[..., 2] - terrain.height(balls, balls[..., 2] + 0.1 * size) - _TOE_ROOM * size
    lengths = [max(sole.half_length - sole.ball[1], _TOE_ROOM * size) for sole in body.soles]
    heel_up = np.arctan2(-frames[..., 2, 1], frames[..., 2, 2])
    return smooth((heel_up - np.arcsin((room / lengths).clip(0, 1))).clip(0, 1.2), 0.8)


def _load(sketch: Sketch, centre: Floats, floor: Floats, axes: Floats, pivots: Floats) -> Floats:
    """Each planted foot pushes toward the centre of mass, from as near the pressure as it can."""
    pressure, push = pressure_centre(centre, floor)
    feet, along = sketch.points[:, FEET] / sketch.build.size, sketch.frames[:, FEET, :, 1]
    shares = smooth(weight_shares(pressure, feet, sketch.support[:, :2]), 0.7)
    # A foot that rolls bears on its lower end.
    ahead = dot(pressure[:, None] - feet, along * [1, 1, 0]) - along[..., 2]
    contacts = feet + ahead.clip(*_BEARING)[..., None] * along
    lines = centre[:, None] - contacts
    borne = shares * push[:, 2:] * (1 - 0.85 * sketch.support[:, [SEATED]])
    forces = lines * (borne / lines[..., 2].clip(0.3))[..., None]
    moments = np.cross(contacts[:, :, None] - pivots[:, LEGS], forces[:, :, None])
    load = np.zeros(axes.shape[:2])
    load[:, LEGS] = -dot(axes[:, LEGS], moments)
    return smooth(load, 0.7)


def _floor(sketch: Sketch, terrain: Terrain) -> Floats:
    """The level from which heights are told: the ground under the lower foot."""
    feet = sketch.points[:, FEET]
    ground = terrain.height(feet, feet[..., 2] + 0.1 * sketch.build.size)
    return smooth(np.maximum(ground, feet[..., 2] - sketch.build.size).min(1), 2.0)


def _seated(body: Body, sketch: Sketch, terrain: Terrain) -> Sketch:
    """With the pelvis kept out of a seat, and let down onto it when it bears the weight."""
    points, support = sketch.points.copy(), sketch.support.copy()
    points[:, PELVIS, :2] -= _glide(points[:, PELVIS, :2], support[:, SEATED], sketch.build.size)
    skin = points[:, [PELVIS]] + body.links[0].shape @ inverse(sketch.frames[:, PELVIS])
    skin = np.hstack([skin, _under_the_thighs(body, points, sketch.frames[:, PELVIS])])
    reach = _SEAT_RANGE * sketch.build.size
    gap = (skin[..., 2] - terrain.height(skin, points[:, PELVIS, 2:] + reach / 3)).min(1)
    support[:, SEATED] *= gap < reach
    drop = np.where(gap < 0, gap, gap.clip(max=reach) * support[:, SEATED])
    points[:, PELVIS, 2] -= smooth(drop, 1.5)
    support[:, SEATED] = np.maximum(support[:, SEATED], gap < _BRUSHING * sketch.build.size)
    return replace(sketch, points=points, support=support)


def _glide(hips: Floats, seated: Floats, size: float) -> Floats:
    """How far the estimate strays from the one place where each sit rests."""
    glide = np.zeros_like(hips)
    for first, stop in spells(seated > 0.5):
        glide[first:stop] = hips[first:stop] - np.median(hips[first:stop], 0)
    return smooth(glide.clip(-_FURTHEST_GLIDE * size, _FURTHEST_GLIDE * size), 4.0)


def _under_the_thighs(body: Body, points: Floats, pelvis: Floats) -> Floats:
    """Just under the hip joints, where a sitter who leans forward bears."""
    thighs = [body.links[body.index(f"{side}_thigh")] for side in SIDES]
    hips = points[:, [PELVIS]] + np.array([thigh.origin for thigh in thighs]) @ inverse(pelvis)
    return hips + np.array([thigh.shape[:, 1].min() * UP for thigh in thighs])
