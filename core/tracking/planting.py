"""Turn a sketch's gliding feet into footsteps that hold still on the scene."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Mask
from ..gait.sole import Sole
from ..motion.rotations import (
    UP,
    about_x,
    about_z,
    heading_of,
    inverse,
    length,
    on_slope,
    orthonormal,
    rotate,
    unit,
)
from ..motion.signals import ease, interpolate, smooth, spells
from ..terrain.terrain import Terrain
from .balance import pressure_centre, weight_shares
from .sketch import FEET, RATE, SEATED, Sketch

# Metres and radians at an adult's size, and frames.
_SHORTEST_STANCE, _SHORTEST_SWING = 3, 6
_EXTRA_STEP = 10  # The swing that is added where a planted foot drifts too far.
_DRIFT, _TWIST = 0.2, 0.8
_FLAT = 0.08  # A planted foot that pitches less than this lies flat.
_SEARCH = np.linspace(-0.27, 0.27, 19)
_STRAY, _MISJUDGED = 0.13, 0.06  # Equally bad: moving a foot this far, and changing its level.
_OUT_OF_REACH = 0.22
_CLEARANCE = 0.035
# The centre of mass, as a mix of a sketch's points.
_MASSES = np.array([0.38, 0.1, 0.03, 0.03, 0.085, 0.085, 0.1, 0.1, 0.028, 0.028, 0.017, 0.017])
_MARGINS, _FURTHEST = np.array([0.01, 0.025, 0]), 0.14  # Across and along a sole; a foot's move.


def plant(sketch: Sketch, soles: tuple[Sole, Sole], terrain: Terrain) -> Sketch:
    points, frames, support = sketch.points.copy(), sketch.frames.copy(), sketch.support.copy()
    size, believed = sketch.build.size, _tidied(sketch.support[:, :2])
    feet = [
        _Foot(sole, points[:, FEET][:, side], frames[:, FEET][:, side], size)
        for side, sole in enumerate(soles)
    ]
    _add_steps(feet, believed)
    _stand_under(sketch, feet, believed)
    for side, foot in enumerate(feet):
        support[:, side] = foot.settle(believed[:, side], terrain)
    return replace(sketch, points=points, frames=frames, support=support)


class _Foot:
    """One foot's `middle` (frames, 3) and `frame` (frames, 3, 3), which `settle` changes."""

    def __init__(self, sole: Sole, middle: Floats, frame: Floats, size: float) -> None:
        self.sole, self.middle, self.frame, self.size = sole, middle, frame, size
        self.heading = np.unwrap(heading_of(frame[:, :, 0])) + np.pi / 2
        pitch = np.arctan2(frame[:, 2, 1], frame[:, 2, 2])
        self.pitch = pitch * ease(np.abs(pitch) / _FLAT - 1)
        self.prints = middle - rotate(about_z(self.heading), self._rolled(pitch))
        along = np.linspace(-1, 1, 7) * (sole.half_length + 0.015 * size)
        self.outline = np.array([[x * sole.half_width, y, 0] for x in (-1, 1) for y in along])

    def drift(self, first: int, stop: int) -> Floats:
        """How far the footprint strays after `first`; 1 calls for a step."""
        moved = length(self.prints[first:stop, :2] - self.prints[first, :2]) / (_DRIFT * self.size)
        return np.hypot(moved, (self.heading[first:stop] - self.heading[first]) / _TWIST)

    def settle(self, planted: Mask, terrain: Terrain) -> Mask:
        """Hold the foot still in each stance, and carry it clear between. Returns the stances."""
        middle, frame, planted = self.middle.copy(), self.frame.copy(), planted.copy()
        for span in (slice(*span) for span in spells(planted)):
            wanted = np.median(self.prints[span], 0)
            place, ground = self._foothold(wanted, float(np.median(self.heading[span])), terrain)
            planted[span] = abs(place[2] - wanted[2]) < _OUT_OF_REACH * self.size
            middle[span] = place + self._rolled(self.pitch[span]) @ ground.T
            frame[span] = ground @ about_x(self.pitch[span])
        known = np.flatnonzero(planted)
        if len(known):
            times = np.arange(len(planted), dtype=float)
            for lifts, lands in pairwise(known):
                times[lifts:lands] = lifts + (lands - lifts) * ease(
                    np.arange(lands - lifts) / (lands - lifts)
                )
            self.middle += interpolate(times, known, (middle - self.middle)[known])
            turns = interpolate(times, known, (frame @ inverse(self.frame))[known])
            self.frame[:] = orthonormal(turns) @ self.frame
        self._clear(planted, terrain)
        return planted

    def _rolled(self, pitch: Floats) -> Floats:
        """The sole's middle, seen from the footprint."""
        ankle = self.sole.rolled_ankle(pitch, np.full(len(pitch), np.inf))
        return ankle - about_x(pitch) @ self.sole.ankle

    def _foothold(self, wanted: Floats, heading: float, terrain: Terrain) -> tuple[Floats, Floats]:
        """The best footprint near the one `wanted`: its middle and its frame."""
        outline = self.outline @ about_z(heading).T
        plane = np.column_stack([outline[:, :2], np.ones(len(outline))])
        for search in (np.zeros(1), _SEARCH * self.size):
            shifts = np.stack(np.meshgrid(search, search, [0.0]), -1).reshape(-1, 3)
            heights = terrain.height(
                wanted + shifts[:, None] + outline, wanted[2] + 0.5 * self.size
            )
            heights = np.maximum(heights, wanted[2] - self.size)
            fits = heights @ np.linalg.pinv(plane).T
            even = np.abs(fits @ plane.T - heights).max(1) < 0.006 * self.size
            levels = np.where(even, fits[:, 2], heights.max(1))
            borne = even[:, None] | (heights > levels[:, None] - 0.025 * self.size)
            lopsided = np.abs(borne @ self.outline[:, :2]).sum(1) / borne.sum(1).clip(1)
            costs = (
                (length(shifts) / (_STRAY * self.size)) ** 2
                + np.abs(levels - wanted[2]) / (_MISJUDGED * self.size)
                + 4 * (1 - borne.mean(1))
                + lopsided / (0.03 * self.size)
            )
            best = costs.argmin()
            if costs[best] < 0.8:
                break
        normal = unit(np.append(-fits[best, :2], 1)) if even[best] else UP
        return np.append((wanted + shifts[best])[:2], levels[best]), on_slope(heading, normal)

    def _clear(self, planted: Mask, terrain: Terrain) -> None:
        """Lift each swing over what lies under it."""
        points = self.middle[:, None] + self.outline @ inverse(self.frame)
        if self.sole.toes_bend:  # The toes trail as the foot leaves the ground.
            points = points[:, self.outline[:, 1] < self.sole.ball[1] + 0.03 * self.size]
        ground = terrain.height(points, self.middle[:, 2:] + 0.5 * self.size)
        sunk = (ground - points[..., 2]).max(1)
        for first, stop in spells(~planted):
            frames = np.arange(first, stop)
            since = np.where(first > 0, frames - first + 1, RATE)
            until = np.where(stop < len(planted), stop - frames, RATE)
            aloft = ease(np.minimum(since, until) / 4)
            needed = np.maximum(sunk[first:stop] + _CLEARANCE * self.size * aloft, 0)
            lift = smooth(np.pad(maximum_filter1d(needed, 3), 3, "edge"), 1.0)[3:-3]
            self.middle[first:stop, 2] += lift * ease(np.minimum(since, until) / 3)


def _stand_under(sketch: Sketch, feet: list[_Foot], planted: Mask) -> None:
    """In place: move each footprint to where the body needs it. The head is known; feet are not."""
    size, stances = sketch.build.size, [spells(column) for column in planted.T]
    prints = np.stack([foot.prints for foot in feet], 1)
    pressure = pressure_centre(_MASSES @ sketch.points, prints[..., 2].min(1), size)[0]
    for side, spans in enumerate(stances):
        for first, stop in spans:
            prints[first:stop, side] = np.median(prints[first:stop, side], 0)
    shares = weight_shares(pressure, prints, planted.astype(float))
    excess = pressure - (shares[..., None] * prints).sum(1)
    standing = 1 - maximum_filter1d(sketch.support[:, SEATED], round(RATE))
    for side, (foot, spans) in enumerate(zip(feet, stances, strict=True)):
        for span in (slice(*span) for span in spans):
            weights = shares[span, side] ** 2 * standing[span]
            axes = about_z(float(np.median(foot.heading[span])))
            miss = weights @ excess[span] / (weights.sum() + 1) * [1, 1, 0] @ axes
            miss -= miss.clip(-_MARGINS * size, _MARGINS * size)
            foot.prints[span] += axes @ miss.clip(-_FURTHEST * size, _FURTHEST * size)


def _tidied(belief: Floats) -> Mask:
    """Stances and swings that are long enough to be taken."""
    planted = belief > 0.5
    for foot in planted.T:
        for first, stop in spells(~foot):
            foot[first:stop] = stop - first <= _SHORTEST_SWING // 2
        for first, stop in spells(~foot):
            missing = max(_SHORTEST_SWING - (stop - first), 0)
            foot[max(first - missing // 2, 0) : stop + (missing + 1) // 2] = False
        for first, stop in spells(foot):
            foot[first:stop] = stop - first >= _SHORTEST_STANCE or first == 0 or stop == len(foot)
    return planted


def _add_steps(feet: list[_Foot], planted: Mask) -> None:
    """In place: break each stance that drifts, where it moves most while the other foot is down."""
    stances = [(side, *span) for side in range(2) for span in spells(planted[:, side])]
    while stances:
        side, first, stop = stances.pop(0)
        foot, margin = feet[side], _SHORTEST_SWING
        drift = foot.drift(first, stop)
        starts = np.arange(first + margin, stop - margin - _EXTRA_STEP)
        if drift.max() < 1 or not len(starts):
            continue
        lifted = np.cumsum(~planted[:, 1 - side])
        free = lifted[starts + _EXTRA_STEP + 2] == lifted[starts - 3]
        gain = drift[starts - first + _EXTRA_STEP] - drift[starts - first]
        late = np.maximum(starts - first - (drift >= 1).argmax(), 0) / RATE
        if free.any():
            start = starts[np.where(free, gain - late, -np.inf).argmax()]
            planted[start : start + _EXTRA_STEP, side] = False
            stances += [(side, first, start), (side, start + _EXTRA_STEP, stop)]
