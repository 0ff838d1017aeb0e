"""The lanes beside a line in which a body can walk."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ...arrays import Floats, Indices, Mask
from ...kinematics.joint_limits import max_step
from ...motion.rotations import UP, dot, unit
from ...motion.signals import arc_length, interpolate, smooth
from ...terrain.terrain import Terrain
from .tracks import Cylinder
from .traffic import Passage

# In leg lengths.
STATION = 0.4  # Between stations: about half a step.
LANE = 0.12  # Between lanes, so that a change of one is a turn of 17 degrees.
_FINE = 0.1  # Between the points of a line that is handed on.
_SWERVE = 0.4  # Over which a change of lane is rounded.
_RISER = 0.27  # The most that a lane may lie over or under the line: one high step.
_STAIRS = 0.08  # A change of level from one station to the next that is no level ground.

_FOOT_LANES = 2  # Lanes on each side that must have ground too.
_WALL_HEIGHTS = np.array([0.45, 0.8])  # Shares of a body's height at which walls are felt for.
_LEAST_PROGRESS = 0.3  # Share of a station that a lane inside a bend must still advance.


@dataclass(frozen=True)
class Lattice:
    """A `passage` whose stations are so far `along` a `line`, and `lanes` to the right of it.

    Each station and lane has its place in `points`, and may be `free` to walk in. Some stations are
    on or beside `stairs`.
    """

    line: Floats
    along: Floats
    passage: Passage
    lanes: Floats
    points: Floats
    free: Mask
    stairs: Mask
    size: float

    @classmethod
    def along_line(
        cls,
        terrain: Terrain,
        line: Floats,
        walked: Passage,
        body: Cylinder,
        size: float,
        lanes: int,
    ) -> "Lattice":
        """With so many `lanes` on each side. Its levels and times are those that were `walked`."""
        arc = arc_length(line)
        along = np.linspace(0, arc[-1], max(round(arc[-1] / (STATION * size)), 1) + 1)
        centres, ahead = interpolate(along, arc, line), _ahead(line, along, size)
        progress = _progress(walked.points, line, size)
        centres[:, 2] = np.interp(along, progress, walked.points[:, 2])
        times = np.interp(along, progress, walked.times)
        times[[0, -1]] = walked.times[[0, -1]]
        speeds = np.gradient(along) / np.maximum(np.gradient(times), 1e-3)
        speeds[[0, -1]] = 0

        offsets = np.arange(-lanes - _FOOT_LANES, lanes + _FOOT_LANES + 1) * LANE * size
        points = centres[:, None] + offsets[:, None] * _right(ahead)[:, None]
        near = terrain.near(points.reshape(-1, 3), size)
        levels = near.height(points, points[..., 2] + max_step(size))
        middle = len(offsets) // 2
        # The line itself may pass over a crack, or something low.
        is_odd = np.abs(levels[:, middle] - centres[:, 2]) > _RISER * size
        centres[:, 2] = levels[:, middle] = np.where(is_odd, centres[:, 2], levels[:, middle])
        free = np.abs(levels - centres[:, 2:]) < _RISER * size
        points[..., 2] = np.where(free, levels, centres[:, 2:])
        kept = slice(_FOOT_LANES, -_FOOT_LANES)
        free, points = minimum_filter1d(free, 2 * _FOOT_LANES + 1, 1)[:, kept], points[:, kept]
        forward = dot(np.gradient(points[..., :2], axis=0), ahead[:, None])
        free &= forward > _LEAST_PROGRESS * along[1]
        free[free] = ~_by_a_wall(near, points[free], body)
        free[:, lanes] = True

        rises = np.abs(np.diff(centres[:, 2], prepend=centres[0, 2]))
        stairs = maximum_filter1d(rises > _STAIRS * size, 3)
        passage = Passage(centres, times, ahead, body.reach(speeds), np.ones(len(along)))
        return cls(line, along, passage, offsets[kept], points, free, stairs, size)

    @property
    def middles(self) -> Floats:
        """How far to the right the middle of the way is, on stairs or between walls; else NaN."""
        half = len(self.lanes) // 2
        left, right = (
            np.cumprod(side, 1).sum(1) - 1 for side in (self.free[:, half::-1], self.free[:, half:])
        )
        is_narrow = np.where(self.stairs, np.minimum(left, right), np.maximum(left, right)) < half
        return np.where(is_narrow, (right - left) * LANE * self.size / 2, np.nan)

    def bent(self, lanes: Indices, first: int, last: int) -> Floats:
        """The line between two stations, through the lane that is given for each station."""
        stations = np.arange(first, last + 1)
        start, end = self.along[[first, last]].tolist()
        along = np.linspace(start, end, max(round((end - start) / (_FINE * self.size)), 2) + 1)
        offsets = np.interp(along, self.along[stations], self.lanes[lanes[stations]])
        right = _right(_ahead(self.line, along, self.size))
        line = interpolate(along, arc_length(self.line), self.line)
        # Rounding alone would take the top off each swerve.
        rounded = smooth(offsets, _SWERVE / _FINE)
        line += (rounded + smooth(offsets - rounded, _SWERVE / _FINE))[:, None] * right
        levels = self.points[stations, lanes[stations], 2]
        line[:, 2] = np.interp(along, self.along[stations], levels)
        return line


def _ahead(line: Floats, along: Floats, size: float) -> Floats:
    """In plan, over about a step each way, so that the lanes fan out round a corner."""
    before, after = (interpolate(along + way * size, arc_length(line), line) for way in (-0.7, 0.7))
    return unit((after - before)[:, :2])


def _right(ahead: Floats) -> Floats:
    return np.column_stack([ahead[:, 1], -ahead[:, 0], np.zeros(len(ahead))])


def _progress(points: Floats, line: Floats, size: float) -> Floats:
    """How far along a line each of some points is, that follow it loosely."""
    arc, own = arc_length(line), arc_length(points)
    tried = (own * arc[-1] / max(own[-1], 1e-9))[:, None] + np.linspace(-1.5, 1.5, 41) * size
    places = interpolate(tried.ravel(), arc, line[:, :2]).reshape(*tried.shape, 2)
    nearest = np.square(places - points[:, None, :2]).sum(-1).argmin(1)
    along = np.maximum.accumulate(tried[np.arange(len(points)), nearest].clip(0, arc[-1]))
    return along + 1e-6 * np.arange(len(along))


def _by_a_wall(terrain: Terrain, points: Floats, body: Cylinder) -> Mask:
    centres = (points[:, None] + _WALL_HEIGHTS[:, None] * body.height * UP).reshape(-1, 3)
    touched = terrain.within(centres, np.full(len(centres), body.radius))[0]
    return np.bincount(touched // len(_WALL_HEIGHTS), minlength=len(points)) > 0
