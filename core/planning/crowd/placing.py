"""Where a number of people can stand about, round one place."""

import numpy as np

from ...arrays import Floats
from ...errors import SurefootError, place
from ...kinematics.joint_limits import max_step
from ...motion.rotations import UP, forward_of, length
from ...request import Stop
from ...terrain.terrain import Terrain
from .tracks import Cylinder

_APART = 3.6  # Radii between two who stand about: well out of each other's reach.
_TRIES = 60  # Places that are tried for each person.
_SEARCHED = 8.0  # The area that they are tried in, over what the people would need.
_LEVEL = 0.05  # Leg lengths by which the floor under one person may vary.
_ROUND = forward_of(np.radians(np.arange(0, 360, 45.0)))
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def places_round(
    terrain: Terrain, entrance: Stop, count: int, size: float, taken: Floats, seed: int
) -> Floats:
    """(count, 3): on level floor in sight of the entrance, and clear of those `taken` (n, 3)."""
    body, centre = Cylinder.usual("", size), entrance.position.copy()
    apart, turn = _APART * body.radius, np.random.default_rng(seed).uniform(0, 2 * np.pi)
    tries = np.arange(_TRIES * (count + 2))
    radii = apart * np.sqrt(_SEARCHED * tries / (_TRIES * np.pi))
    points = centre + radii[:, None] * forward_of(turn + _GOLDEN_ANGLE * tries)
    terrain = terrain.near(points, size)
    centre[2] = terrain.height(centre[None], centre[2] + max_step(size))[0]
    if not np.isfinite(centre[2]):
        raise SurefootError(
            f'There is no ground under the entrance "{entrance.name}", at '
            f"{place(entrance.position)}. Move it onto a floor."
        )
    floors = terrain.height(points[:, None] + 1.5 * body.radius * _ROUND, centre[2] + size)
    points[:, 2] = centre[2]
    points = points[(np.abs(floors - centre[2]) < _LEVEL * size).all(1)]
    chest = body.height / 2 * UP
    points = points[terrain.crossings(0 * points + centre + chest, points + chest) < 0]
    walled = terrain.within(points + chest, np.full(len(points), 2 * body.radius))[0]
    points = np.delete(points, walled, 0)
    for other in taken:
        points = points[length(points - other) > apart]
    found: list[Floats] = []
    while len(points) and len(found) < count:
        found.append(points[0])
        points = points[length(points - points[0]) > apart]
    if len(found) < count:
        raise SurefootError(
            f'There is level floor for {len(found)} people round "{entrance.name}", and {count} '
            "are to start there. Lower the count, add entrances, or move this one into the open."
        )
    return np.reshape(found, (-1, 3))
