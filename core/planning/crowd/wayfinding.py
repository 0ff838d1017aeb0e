"""Find a crowd's ways: each only once, and with no search where the straight line is open."""

import zlib
from collections.abc import Hashable

import numpy as np

from ...arrays import Floats
from ...errors import SurefootError
from ...kinematics.joint_limits import max_step
from ...limits import check_distance
from ...motion.rotations import UP, heading_of, length, right_of
from ...request import Stop
from ...terrain.terrain import Terrain
from ..bulk import Bulk
from ..navigation import find_way

# In leg lengths.
_SPACING = 0.1  # Between probes along the line.
_ASIDE = np.linspace(-0.6, 0.6, 7)  # And across it. A search keeps about as far from things.
_RISER = 0.27  # The highest step that nobody would go round.
_LEVEL = 0.02  # Within which two heights are the same.


class Wayfinder:
    """As `find_way`. A member's route is planned several times, with the same ways in it."""

    def __init__(self) -> None:
        self._found: dict[Hashable, Floats | SurefootError] = {}

    def __call__(self, terrain: Terrain, start: Floats, goal: Stop, bulk: Bulk) -> Floats:
        ground = zlib.crc32(np.ascontiguousarray(terrain.vertices).data), len(terrain.triangles)
        key = ground, start.tobytes(), goal.name, goal.position.tobytes()
        if key not in self._found:
            try:
                line = _straight(terrain, start, goal, bulk)
                self._found[key] = find_way(terrain, start, goal, bulk) if line is None else line
            except SurefootError as refusal:
                self._found[key] = refusal
        if isinstance(found := self._found[key], SurefootError):
            raise found
        return found


def _straight(terrain: Terrain, start: Floats, goal: Stop, bulk: Bulk) -> Floats | None:
    """If it is well clear of everything, meets any stairs squarely, and only climbs or descends."""
    size, distance = bulk.size, float(length((goal.position - start)[:2]))
    check_distance(goal.name, distance, size)
    if goal.parts or distance < size:
        return None
    line = np.linspace(start, goal.position, int(distance / (_SPACING * size)) + 2)
    terrain, middle = terrain.near(line, size), len(_ASIDE) // 2
    probes = line[:, None] + size * _ASIDE[:, None] * right_of(heading_of(line[-1] - line[0]))
    levels = terrain.height(probes, line[:, 2].max() + max_step(size)) / size
    own = levels[:, middle]
    if not np.isfinite(levels).all() or np.abs(own - line[:, 2] / size)[[0, -1]].max() > _RISER:
        return None
    rises, padded = np.diff(own), np.pad(own, 1, "edge")[:, None]
    low, high = (pick(padded[:-2], padded[2:]) for pick in (np.minimum, np.maximum))
    if np.abs(rises).max() > _RISER or np.abs(rises).sum() > abs(rises.sum()) + _LEVEL:
        return None
    if ((levels < low - _LEVEL) | (levels > high + _LEVEL)).any():
        return None
    line[:, 2], radius = own * size, _ASIDE[-1] * size
    heights = np.linspace(radius + 2 * _RISER * size, bulk.height, 2)
    spheres = (line[::-2, None] + heights[:, None] * UP).reshape(-1, 3)
    return None if len(terrain.within(spheres, np.full(len(spheres), radius))[0]) else line
