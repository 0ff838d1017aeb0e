"""Turn a sketch's gliding feet into footsteps that hold still on the scene."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..arrays import Floats, Mask
from ..kinematics.sole import Sole
from ..motion.character import ADULT_LEG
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
from .balance import GRAVITY, mass_centre, pressure_centre
from .sketch import FEET, PELVIS, RATE, SEATED, Sketch
from .stances import Footing, Stance, find_stances

# Metres and radians at an adult's size.
_FLAT = 0.08  # A planted foot that pitches less than this lies flat.
_SEARCH = np.linspace(-0.3, 0.3, 21)
_STRAY, _MISJUDGED = 0.14, 0.06  # Equally bad: moving a foot this far, and changing its level.
_OUT_OF_REACH = 0.22
_APART = np.array([0.11, 0.24])  # Across and along, between the middles of two soles.
_HALF_HIPS = 0.09
_CLEARANCE, _HURDLE, _FURNITURE = 0.045, 0.25, 0.8
_HEEL_RAISES = np.linspace(0, 0.8, 9)


def plant(sketch: Sketch, soles: tuple[Sole, Sole], terrain: Terrain) -> Sketch:
    planted = replace(
        sketch,
        points=sketch.points.copy(),
        frames=sketch.frames.copy(),
        support=sketch.support.copy(),
    )
    feet, size = [_Foot(sole, planted, side) for side, sole in enumerate(soles)], sketch.build.size
    prints, headings = (
        np.stack([getattr(f, name) for f in feet], 1) for name in ("prints", "heading")
    )
    pressure, push = pressure_centre(mass_centre(sketch), prints[..., 2].min(1), size)
    for stance in find_stances(
        sketch, Footing(prints, headings, pressure, push[:, 2] / GRAVITY, size)
    ):
        feet[stance.side].stand(stance, feet[1 - stance.side].last, terrain)
    for side, foot in enumerate(feet):
        foot.swing(terrain)
        planted.support[:, side] = foot.planted
    return planted


class _Foot:
    """Changes one foot of a sketch in place: first each stance, then the swings between."""

    def __init__(self, sole: Sole, sketch: Sketch, side: int) -> None:
        self.sole, self.size = sole, sketch.build.size
        self.middle, self.frame = (t[:, FEET.start + side] for t in (sketch.points, sketch.frames))
        self.estimate = self.middle.copy(), self.frame.copy()
        out = (2 * side - 1) * _HALF_HIPS * self.size
        self.hip = sketch.points[:, PELVIS] + out * sketch.frames[:, PELVIS, :, 0]
        self.heading = np.unwrap(heading_of(self.frame[:, :, 0])) + np.pi / 2
        pitch = np.arctan2(self.frame[:, 2, 1], self.frame[:, 2, 2])
        standing = 1 - smooth(maximum_filter1d(sketch.support[:, SEATED] * 1.0, 15), 3.0)
        self.pitch = pitch * ease(np.abs(pitch) / _FLAT - 1) * standing
        self.prints = self.middle - rotate(about_z(self.heading), self._rolled(pitch))
        along = np.linspace(-1, 1, 7) * (sole.half_length + 0.015 * self.size)
        self.outline = np.array([[x * sole.half_width, y, 0] for x in (-1, 1) for y in along])
        self.planted: Mask = np.zeros(len(sketch), bool)
        self.last: Floats = np.full(3, 1e6)

    def stand(self, stance: Stance, other: Floats, terrain: Terrain) -> None:
        """Hold still on the best foothold near the stance's, clear of the `other` foot's."""
        place, ground = self._foothold(stance, other, terrain)
        span = stance.frames
        if abs(place[2] - stance.place[2]) > _OUT_OF_REACH * self.size:
            return
        # The heel rises as far as it must for the leg to reach.
        pitches = np.minimum(self.pitch[span, None], -_HEEL_RAISES)
        pitches[:, 0] = self.pitch[span]
        ankles = place + self.sole.rolled_ankle(pitches, np.full(pitches.shape, np.inf)) @ ground.T
        short = np.maximum(length(ankles - self.hip[span, None]) / self.size - 1.02 * ADULT_LEG, 0)
        raised = pitches[np.arange(len(pitches)), (short + 0.03 * _HEEL_RAISES).argmin(1)]
        pitch = self.pitch[span] + smooth(np.pad(raised - self.pitch[span], 2, "edge"), 1.0)[2:-2]
        self.middle[span] = place + self._rolled(pitch) @ ground.T
        self.frame[span], self.planted[span], self.last = ground @ about_x(pitch), True, place

    def swing(self, terrain: Terrain) -> None:
        """Keep each swing's own arc, and ease it from one foothold to the next."""
        known, (middle, frame) = np.flatnonzero(self.planted), self.estimate
        if len(known):
            times = np.arange(len(middle), dtype=float)
            for lifts, lands in pairwise(known):
                if (frames := lands - lifts) > 1:
                    times[lifts:lands] = lifts + frames * ease(np.arange(frames) / frames)
            self.middle[:] = middle + interpolate(times, known, (self.middle - middle)[known])
            turns = interpolate(times, known, (self.frame @ inverse(frame))[known])
            self.frame[:] = orthonormal(turns) @ frame
        self._skirt(terrain)
        self._clear(terrain)

    def _rolled(self, pitch: Floats) -> Floats:
        """The sole's middle, seen from the footprint."""
        ankle = self.sole.rolled_ankle(pitch, np.full(len(pitch), np.inf))
        return ankle - about_x(pitch) @ self.sole.ankle

    def _foothold(self, stance: Stance, other: Floats, terrain: Terrain) -> tuple[Floats, Floats]:
        """A footprint's middle and its frame."""
        wanted, axes, size = stance.place, about_z(stance.heading), self.size
        outline, hips = self.outline @ axes.T, self.hip[stance.frames][::3]
        plane = np.column_stack([outline[:, :2], np.ones(len(outline))])
        for search in (np.zeros(1), _SEARCH * size):
            places = wanted + np.stack(np.meshgrid(search, search, [0.0]), -1).reshape(-1, 3)
            heights = terrain.height(places[:, None] + outline, wanted[2] + _FURNITURE * size)
            heights = np.maximum(heights, wanted[2] - size)
            fits = heights @ np.linalg.pinv(plane).T
            even = np.abs(fits @ plane.T - heights).max(1) < 0.006 * size
            places[:, 2] = np.where(even, fits[:, 2], heights.max(1))
            borne = even[:, None] | (heights > places[:, 2:] - 0.025 * size)
            lopsided = np.abs(borne @ self.outline[:, :2]).sum(1) / borne.sum(1).clip(1)
            apart = length(((places - other) @ axes)[:, :2] / (_APART * size))
            legs = length(places[:, None] + axes @ self.sole.ankle - hips[:: 1 + len(hips) // 12])
            costs = (
                (length((places - wanted)[:, :2]) / (_STRAY * size)) ** 2
                + np.abs(places[:, 2] - wanted[2]) / (_MISJUDGED * size)
                + 4 * (1 - borne.mean(1))
                + lopsided / (0.03 * size)
                + 4 * np.maximum(1 - apart, 0)
                + np.maximum(legs / size - 1.03 * ADULT_LEG, 0).mean(1) / 0.015
            )
            best = costs.argmin()
            if costs[best] < 0.7:
                break
        normal = unit(np.append(-fits[best, :2], 1)) if even[best] else UP
        return places[best], on_slope(stance.heading, normal)

    def _skirt(self, terrain: Terrain) -> None:
        """Steer each swing round what is too tall to step over."""
        search = _SEARCH[::2] * self.size
        shifts = np.stack(np.meshgrid(search, search, [0.0]), -1).reshape(-1, 3)
        outlines = self.middle[:, None] + self.outline[::3] * [1.5, 1.1, 1] @ inverse(self.frame)

        def blocked(points: Floats, level: Floats) -> Mask:
            tops = terrain.height(points, level + _FURNITURE * self.size)
            return (tops > level + _HURDLE * self.size).any(-1)

        detours = np.zeros_like(self.middle)
        for frame in np.flatnonzero(blocked(outlines, self.middle[:, 2:]) & ~self.planted):
            barred = blocked(outlines[frame] + shifts[:, None], self.middle[frame, 2:])
            costs = barred + length(shifts) + length(shifts - detours[frame - 1]) / 2
            detours[frame] = shifts[costs.argmin()]
        aloft = smooth(minimum_filter1d(1.0 - self.planted, 3), 0.7) * ~self.planted
        self.middle += 1.2 * smooth(detours, 1.2) * aloft[:, None]

    def _clear(self, terrain: Terrain) -> None:
        """Lift each swing over what lies under it, unless that is furniture."""
        points = self.middle[:, None] + self.outline @ inverse(self.frame)
        if self.sole.toes_bend:  # The toes trail as the foot leaves the ground.
            points = points[:, self.outline[:, 1] < self.sole.ball[1] + 0.03 * self.size]
        ground = terrain.height(points, self.middle[:, 2:] + _HURDLE * self.size)
        sunk = (ground - points[..., 2]).max(1)
        for first, stop in spells(~self.planted):
            frames = np.arange(first, stop)
            since = np.where(first > 0, frames - first + 1, RATE)
            aloft = np.minimum(since, np.where(stop < len(sunk), stop - frames, RATE))
            needed = np.maximum(sunk[first:stop] + _CLEARANCE * self.size * ease(aloft / 3), 0)
            lift = smooth(np.pad(maximum_filter1d(needed, 3), 3, "edge"), 1.0)[3:-3]
            self.middle[first:stop, 2] += lift * ease(aloft / 2)
