"""The motion that the policy is asked to follow: a sketch, planted on the scene and posed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Indices
from ..motion.rotations import inverse, rotate
from ..motion.signals import smooth
from ..physics.body import Body
from ..physics.posing import link_poses
from ..terrain.terrain import Terrain
from .fitting import FRAME_LINKS, POINT_LINKS, fit, hinge_axes, hinge_links, turn_between
from .heights import FRAMES_A_TILE, Tiles
from .layout import KINDS, LIMBS, columns_of, spread
from .planting import plant
from .sketch import CHEST, FEET, HANDS, HEAD, PELVIS, RATE, SEATED, Sketch

LIMB_ENDS = [*range(FEET.start, FEET.stop), *range(HANDS.start, HANDS.stop)]
LIMB_BASES = [PELVIS, PELVIS, CHEST, CHEST]
_REACH_DAMPING = 0.07  # m. Keeps a straight limb from flailing after a point out of its reach.
_SEAT_RANGE = 0.15  # m by which the pelvis may be moved up or down onto a seat.


@dataclass(frozen=True)
class Reference:
    """A row for each frame, scaled to an adult's size and pace. Several may lie end to end.

    `points` are the links of a sketch's points, then the centre of mass; `frames` its frames.
    `devices` (frames, 3, 3) holds the head's and hands' true places, which a pose may not reach.
    `reach` (frames, 4, 4, 3) turns a small move of each of `LIMB_ENDS` into turns of its hinges.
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
    sketch = _seated(body, plant(sketch, body.soles, terrain), terrain)
    qpos = fit(body, sketch)
    toes = 7 + np.flatnonzero(KINDS[columns_of(body)] == "toe")
    if len(toes):
        heel_up = np.arctan2(-sketch.frames[:, FEET, 2, 1], sketch.frames[:, FEET, 2, 2])
        down = smooth(maximum_filter1d(sketch.support[:, :2], 5, axis=0), 1.0)
        qpos[:, toes] = heel_up.clip(0, 1.2) * down
    return sketch, qpos


def make_reference(body: Body, sketch: Sketch, qpos: Floats, terrain: Terrain) -> Reference:
    size, count, columns = sketch.build.size, len(qpos), columns_of(body)
    origins, rotations = link_poses(body, qpos)
    centres = origins + rotate(rotations, np.array([link.shape.mean(0) for link in body.links]))
    masses = np.array([link.mass for link in body.links]) / body.mass
    points = origins[:, [body.index(name) for name in POINT_LINKS]]
    points = np.hstack([points, (masses @ centres)[:, None]]) / size
    frames = rotations[:, [body.index(name) for name in FRAME_LINKS]]
    angles = spread(qpos[:, 7:], columns)

    axes = spread(hinge_axes(body, qpos, rotations), columns)[:, LIMBS]
    pivots = spread(origins[:, hinge_links(body)], columns)[:, LIMBS] / size
    jacobian = np.cross(axes, points[:, LIMB_ENDS, None] - pivots)
    reach = jacobian @ np.linalg.inv(inverse(jacobian) @ jacobian + _REACH_DAMPING**2 * np.eye(3))

    build = sketch.build
    foot = np.mean([sole.half_length for sole in body.soles]) / size
    shape = [5 * (build.trunk - 0.55), 5 * (build.arm - 0.5), 20 * (foot - 0.12), "toe" in KINDS[columns]]
    single = {
        "angles": angles,
        "speeds": np.gradient(angles, axis=0) * RATE,
        "points": points,
        "velocities": np.gradient(points, axis=0) * RATE,
        "frames": frames,
        "devices": sketch.points[:, [HEAD, *LIMB_ENDS[2:]]] / size,
        "support": smooth(sketch.support, 0.8),
        "floor": _floor(sketch, terrain) / size,
        "reach": reach,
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


def _floor(sketch: Sketch, terrain: Terrain) -> Floats:
    """The level from which heights are told: the ground under the lower foot."""
    feet = sketch.points[:, FEET]
    ground = terrain.height(feet, feet[..., 2] + 0.1 * sketch.build.size)
    return smooth(np.maximum(ground, feet[..., 2] - sketch.build.size).min(1), 2.0)


def _seated(body: Body, sketch: Sketch, terrain: Terrain) -> Sketch:
    """With the pelvis kept out of a seat, and let down onto it when it bears the weight."""
    points, support = sketch.points.copy(), sketch.support.copy()
    skin = points[:, [PELVIS]] + body.links[0].shape @ inverse(sketch.frames[:, PELVIS])
    reach = _SEAT_RANGE * sketch.build.size
    gap = (skin[..., 2] - terrain.height(skin, points[:, PELVIS, 2:] + reach / 3)).min(1)
    support[:, SEATED] *= gap < reach
    drop = np.where(gap < 0, gap, gap.clip(max=reach) * support[:, SEATED])
    points[:, PELVIS, 2] -= smooth(drop, 1.5)
    support[:, SEATED] = np.maximum(support[:, SEATED], gap < 0)
    return replace(sketch, points=points, support=support)
