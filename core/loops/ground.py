"""Ground that goes on for as long as a loop needs: one lap's repeated, or built to measure."""

import numpy as np

from ..arrays import Floats, Indices
from ..motion.character import HIPS, Character
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length
from ..motion.rotations import about_z, unit
from ..request import Path
from ..terrain.terrain import Terrain
from .lap import Lap

_OVERLAP = 1e-4  # Laps, so that no probe falls between two copies.
_STEPS = 24  # Of a flight. A runner takes two at a time, and needs a few strides to settle.
_RAMP = 24.0  # Leg lengths, in which a runner settles too.
_LANDING = 6.0  # Leg lengths of floor at either end: a few strides.
_WIDTH = 4.0  # Leg lengths to either side, so that no edge bears on a step.


def repeated(terrain: Terrain, lap: Lap, laps: range, size: float) -> Terrain:
    """The slice of `terrain` that the lap from its start crosses, once for each of `laps`."""
    near = terrain.near(lap.path(np.array([0.0, 1.0])), size)
    corners, owners = near.vertices[near.triangles], near.owners
    for at, way in ((-0.5 - _OVERLAP, 1), (0.5 + _OVERLAP, -1)):
        onward = about_z((at - 0.5) * lap.turn) @ unit(lap.travel * [1, 1, 0])
        corners, kept = _ahead_of(corners, lap.path(at), way * onward)
        owners = owners[kept]
    vertices = np.concatenate([lap.moved(corners.reshape(-1, 3), count) for count in laps])
    triangles = np.arange(len(vertices)).reshape(-1, 3)
    return Terrain(vertices, triangles, np.tile(owners, len(laps)), terrain.names)


def _ahead_of(corners: Floats, point: Floats, normal: Floats) -> tuple[Floats, Indices]:
    """The parts of triangles (n, 3, 3) on one side of a plane, and which each is a part of."""
    order = np.argsort(-(corners - point) @ normal, 1)
    a, b, c = np.take_along_axis(corners, order[..., None], 1).swapaxes(0, 1)

    def towards(inner: Floats, outer: Floats) -> Floats:
        ahead, further = (inner - point) @ normal, (outer - point) @ normal
        share = np.clip(ahead / np.maximum(ahead - further, 1e-30), 0, 1)
        return inner + share[:, None] * (outer - inner)

    first = np.flatnonzero((a - point) @ normal > 0)
    second = np.flatnonzero(((b - point) @ normal > 0) & ((c - point) @ normal < 0))
    tips = np.stack([a, towards(a, b), towards(a, c)], 1)
    rests = np.stack([b, towards(b, c), towards(a, c)], 1)
    return np.concatenate([tips[first], rests[second]]), np.concatenate([first, second])


def course(
    character: Character, source: Clip, riser: float | None, tread: float, slope: float
) -> tuple[Terrain, Path]:
    """Stairs, or else a `slope`, between two landings ahead of a character; and the way over."""
    size = leg_length(character, source)
    profile = np.array([[0, 0], [_RAMP, _RAMP * np.tan(slope)]]) * size
    if riser:
        corner = np.arange(2 * _STEPS)
        profile = np.column_stack([corner // 2 * tread, (corner + 1) // 2 * riser])
    landing = np.array([_LANDING * size, 0])
    profile = np.vstack([-landing, profile, profile[-1] + landing]) + landing * 2 / 3
    local = np.array([[x, *point] for point in profile for x in np.array([-1, 1]) * _WIDTH * size])
    quads = 2 * np.arange(len(profile) - 1)[:, None, None] + [[0, 1, 3], [0, 3, 2]]
    ahead = about_z(np.pi / 2 * np.round(np.median(facing(character, source)) / (np.pi / 2)))
    start = source.positions[0, HIPS] * [1, 1, 0]
    way = np.array([[0, 0, 0], [0, *(profile[-1] - landing / 3)]])
    name = "The stairs" if riser else "The slope"
    terrain = Terrain.of(local @ ahead.T + start, quads.reshape(-1, 3), name)
    return terrain, Path(name, way @ ahead.T + start)
