"""Every swing that a foot may be asked for, planned ahead so that no update probes the scene."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..contacts.clearance import OVER_EDGES, UNDERFOOT, swing_margin, unevenness
from ..contacts.contact import Foothold
from ..contacts.footholds import ROWS
from ..kinematics.sole import Sole
from ..motion.banded import Spline
from ..motion.rotations import length, on_slope, unit, wrapped
from ..motion.signals import ease
from ..terrain.terrain import Terrain

TIPS = np.array([0.0, 0.3, 0.6])
"""Sines of the pitches, toes down, for which a swing's height is planned."""

_PHASES = np.linspace(0, 1, 33)  # More than the samples in a swing.
_FROM_GROUND = np.minimum(_PHASES, 1 - _PHASES)
_SLACK = 14.0  # Phases in which a change to the arc dies out.
_BATCH = 64  # Swings at once, which bounds the memory.
# How far the foot hangs back in mid-swing, or hurries ahead, in shares of the swing's length.
_DELAYS = np.array([0.04, -0.1, 0.12, -0.2, 0.2, 0.3])
_WIDER = 1.3  # Times a bake's clearance, since the real foot's angles are not known yet.
_LEAVING = 0.13  # Leg lengths of clearance gained over a whole swing's time, from either end.


def plan_swings(
    holds: Sequence[Foothold], sole: Sole, terrain: Terrain, size: float
) -> dict[tuple[int, int], Floats]:
    """A table for each pair of stations that are one or two apart, in either direction.

    A row for each phase holds the footprint's frame (9), its place in plan (2), and its height for
    each of `TIPS`: the further the toes point down, the sooner the heel is clear of an edge.
    """
    pairs = [(a, b) for a in range(len(holds)) for b in (a + 1, a + 2) if b < len(holds)]
    swings = {}
    for first in range(0, len(pairs), _BATCH):
        batch = pairs[first : first + _BATCH]
        tables = _Batch(holds, batch, sole, terrain, size).tables()
        for (a, b), table in zip(batch, tables, strict=True):
            swings[a, b], swings[b, a] = table, table[::-1]
    return swings


class _Batch:
    """Several swings at once. Arrays are (swings, phases, ...)."""

    def __init__(
        self,
        holds: Sequence[Foothold],
        pairs: list[tuple[int, int]],
        sole: Sole,
        terrain: Terrain,
        size: float,
    ) -> None:
        def ends(name: str) -> tuple[Floats, Floats]:
            values = np.array([[getattr(holds[at], name) for at in pair] for pair in pairs])
            return values[:, :1], values[:, 1:] - values[:, :1]

        self._sole, self._terrain, self._size = sole, terrain, size
        self._start, self._stride = ends("position")
        (heading, turn), (normal, tilt) = ends("heading"), ends("normal")
        normals = unit(normal + ease(_PHASES)[:, None] * tilt)
        self._frames = on_slope(heading + ease(_PHASES) * wrapped(turn), normals)
        hurdle = np.array([[max(hold.hurdle for hold in holds[a + 1 : b + 1])] for a, b in pairs])
        rise = self._stride[..., 2]
        self._ceiling = self._start[..., 2] + np.maximum(rise, 0) + hurdle + UNDERFOOT * size
        margin = _WIDER * swing_margin(unevenness(np.abs(rise) + hurdle, size), _PHASES)
        self._margin = size * margin * np.tanh(_LEAVING * _FROM_GROUND / margin)
        # Each swing stands still for a row before and after, so that it starts and ends at rest.
        resting = np.tile(np.pad(_FROM_GROUND == 0, 1, constant_values=True), len(pairs))
        self._spline = Spline(resting, np.full(len(resting), _SLACK))

    def tables(self) -> Floats:
        """The forward timing is chosen together with the height: the least strain wins."""
        paths = [self._path(delay) for delay in _DELAYS]
        grounds = [self._ground(path) for path in paths]
        strains = []
        for path, ground in zip(paths, grounds, strict=True):
            trial = np.dstack([path[..., :2], self._height(path, ground, TIPS[1])])
            trial = np.pad(trial, [(0, 0), (1, 1), (0, 0)], "edge")
            strains.append((np.diff(trial, 2, axis=1) ** 2).sum((1, 2)))
        best = np.argmin(strains, 0), np.arange(len(self._start))
        path, ground = np.array(paths)[best], np.array(grounds)[best]
        heights = [self._height(path, ground, tip) for tip in TIPS]
        return np.dstack([self._frames.reshape(*path.shape[:2], 9), path[..., :2], *heights])

    def _path(self, delay: float) -> Floats:
        onward = ease(_PHASES) - delay * (4 * _PHASES * (1 - _PHASES)) ** 2
        return self._start + np.column_stack([onward, onward, ease(_PHASES)]) * self._stride

    def _ground(self, path: Floats) -> Floats:
        """How far the ground stands above each row of the flat sole."""
        # The sole is longer in the air, to round each nosing and to span the gap between phases.
        beside = self._size * np.minimum(_WIDER * OVER_EDGES, 0.6 * _LEAVING * _FROM_GROUND)
        travel = length(np.gradient(path[..., :2], axis=1))
        reach = self._sole.half_length + beside + travel / 2
        along = reach[..., None, None] * self._frames[..., None, :, 1]
        rows = path[..., None, :] + np.linspace(-1, 1, ROWS)[:, None] * along
        across = self._sole.half_width * self._frames[..., None, :, 0]
        points = np.array([rows - across, rows, rows + across])
        return (self._terrain.height(points, self._ceiling[..., None]) - points[..., 2]).max(0)

    def _height(self, path: Floats, ground: Floats, tip: float) -> Floats:
        rows = np.linspace(-1, 1, ROWS) * self._sole.half_length
        # An edge may lie anywhere short of the next row, so each row rises only as that one does.
        raised = tip * np.maximum(
            min(self._sole.ball[1], self._sole.tip) - rows - np.diff(rows)[0], 0
        )
        needed = np.pad((ground - raised).max(-1) + self._margin, [(0, 0), (1, 1)])
        lift = self._spline.above(needed.ravel()).reshape(needed.shape)[:, 1:-1]
        return path[..., 2] + lift * (_FROM_GROUND > 0)
