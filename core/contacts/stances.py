"""Which contact an effector is on, or between, on each frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import forward_of, heading_of, pick, rotate, stacked
from ..motion.signals import ease
from .clearance import UNDERFOOT, unevenness
from .contact import Contact, stair_rise


@dataclass(frozen=True)
class Stances:
    """One effector's `contacts`, and for each frame the `last` and the `next` of them.

    While it is `planted` those are the same. In a swing, `lifted` and `landing` are the planted
    frames on either side, `phase` runs from 0 to 1, and `aloft` is the seconds to the nearer one.
    """

    contacts: tuple[Contact, ...]
    fps: float
    planted: Mask
    last: Indices
    next: Indices
    lifted: Indices
    landing: Indices
    phase: Floats
    aloft: Floats

    @classmethod
    def of(cls, contacts: Sequence[Contact], effector: int, frames: int, fps: float) -> "Stances":
        """The effector must be planted on some frame."""
        own = tuple(each for each in contacts if each.effector == effector)
        lands, lifts = np.array([(each.lands, each.lifts) for each in own]).T * fps
        frame = np.arange(frames)
        index = np.searchsorted(lands[1:] - 1e-6, frame, "right")
        planted = (frame >= lands[index] - 1e-6) & (frame <= lifts[index] + 1e-6)
        down = np.flatnonzero(planted)
        lifted = np.maximum.accumulate(np.where(planted, frame, down[0]))
        landing = np.minimum.accumulate(np.where(planted, frame, down[-1])[::-1])[::-1].copy()
        phase = np.clip((frame - lifted) / np.maximum(landing - lifted, 1), 0, 1)
        aloft = np.minimum(np.abs(frame - lifted), np.abs(landing - frame)) / fps
        return cls(own, fps, planted, index[lifted], index[landing], lifted, landing, phase, aloft)

    @cached_property
    def pose(self) -> tuple[Floats, Floats, Floats]:
        """The last contact's position, heading and normal in the world, on each frame."""
        position, heading, normal = map(self.held, ("position", "heading", "normal"))
        for index, contact in enumerate(self.contacts):
            if contact.surface and len(frames := np.flatnonzero(self.last == index)):
                turns, shifts = contact.surface.at(frames / self.fps)
                position[frames] = rotate(turns, contact.position) + shifts
                heading[frames] = heading_of(rotate(turns, forward_of(contact.heading)))
                normal[frames] = rotate(turns, contact.normal)
        return position, heading, normal

    def relative(self, points: Floats) -> Floats:
        """A track (frames, n, 3), less the motion of the last contact's surface."""
        if not any(contact.surface for contact in self.contacts):
            return points
        drift = np.zeros_like(points)
        for index, contact in enumerate(self.contacts):
            if contact.surface and len(own := np.flatnonzero(self.last[:-1] == index)):
                times = own / self.fps, (own + 1) / self.fps
                drift[own + 1] = contact.surface.drift(points[own], *times)
        return points - drift.cumsum(0)

    def bridge(self, track: Floats) -> Floats:
        """The track where the effector is planted, and eased from stance to stance between."""
        before, after = pick(track, self.lifted).T, pick(track, self.landing).T
        return (before + self.eased * (after - before)).T

    def held(self, name: str) -> Floats:
        """For each frame, a field of the last contact."""
        return pick(self.each(name), self.last)

    def mean(self, track: Floats, weights: Floats) -> Floats:
        """For each frame, a track's weighted mean over the last stance."""
        if track.ndim > 1:
            return stacked(*(self.mean(axis, weights) for axis in track.T))
        weights = weights * self.planted
        totals = np.bincount(self.last, weights * track), np.bincount(self.last, weights)
        return (totals[0] / np.maximum(totals[1], 1e-30))[self.last]

    def each(self, name: str) -> Floats:
        """A field of every contact."""
        return np.array([getattr(contact, name) for contact in self.contacts])

    def unevenness(self, size: float) -> Floats:
        """On each frame, that of the foot's swing to its next contact."""
        risers = [0.0, *(abs(stair_rise(*pair)) for pair in pairwise(self.contacts))]
        return unevenness((risers + self.each("hurdle"))[self.next], size)

    def ceiling(self, size: float) -> Floats:
        """The height under which things are ground to this foot."""
        level, hurdle = self.pose[0][:, 2], self.each("hurdle")[self.next] * ~self.planted
        ceiling = np.maximum(level[self.lifted], level[self.landing]) + hurdle + UNDERFOOT * size
        for index, contact in enumerate(self.contacts):
            if contact.taken_by and (own := (self.last == index) & ~self.planted).any():
                place, times = contact.frozen(contact.lifts).position, own.nonzero()[0] / self.fps
                ceiling[own] = contact.taken_by.track(place, times)[:, 2] + UNDERFOOT * size
        return ceiling

    @cached_property
    def eased(self) -> Floats:
        return ease(self.phase)
