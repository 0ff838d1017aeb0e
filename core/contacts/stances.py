"""Which footstep a foot is on, or between, on each frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import pick
from ..motion.signals import ease
from .contact import Contact


@dataclass(frozen=True)
class Stances:
    """One foot's `footsteps`, and for each frame the `last` and the `next` of them.

    While it is `planted` those are the same. In a swing, `lifted` and `landing` are the planted
    frames on either side, `phase` runs from 0 to 1, and `aloft` is the seconds to the nearer one.
    """

    footsteps: tuple[Contact, ...]
    fps: float
    planted: Mask
    last: Indices
    next: Indices
    lifted: Indices
    landing: Indices
    phase: Floats
    aloft: Floats

    @classmethod
    def of(cls, footsteps: Sequence[Contact], side: int, frames: int, fps: float) -> "Stances":
        """The foot must be planted on some frame."""
        own = tuple(step for step in footsteps if step.side == side)
        lands, lifts = np.array([(step.lands, step.lifts) for step in own]).T * fps
        frame = np.arange(frames)
        index = np.searchsorted(lands[1:] - 1e-6, frame, "right")
        planted = (frame >= lands[index] - 1e-6) & (frame <= lifts[index] + 1e-6)
        down = np.flatnonzero(planted)
        lifted = np.maximum.accumulate(np.where(planted, frame, down[0]))
        landing = np.minimum.accumulate(np.where(planted, frame, down[-1])[::-1])[::-1].copy()
        phase = np.clip((frame - lifted) / np.maximum(landing - lifted, 1), 0, 1)
        aloft = np.minimum(np.abs(frame - lifted), np.abs(landing - frame)) / fps
        return cls(own, fps, planted, index[lifted], index[landing], lifted, landing, phase, aloft)

    def bridge(self, track: Floats) -> Floats:
        """The track where the foot is planted, and eased from one stance to the next between."""
        before, after = pick(track, self.lifted).T, pick(track, self.landing).T
        return (before + self.eased * (after - before)).T

    def held(self, name: str) -> Floats:
        """For each frame, a field of the last footstep."""
        return pick(self.each(name), self.last)

    def mean(self, track: Floats, weights: Floats) -> Floats:
        """For each frame, a track's weighted mean over the last stance."""
        weights = weights * self.planted
        totals = np.bincount(self.last, weights * track), np.bincount(self.last, weights)
        return (totals[0] / np.maximum(totals[1], 1e-30))[self.last]

    def each(self, name: str) -> Floats:
        """A field of every footstep."""
        return np.array([getattr(step, name) for step in self.footsteps])

    def ceiling(self, size: float) -> Floats:
        """The height under which things are ground to this foot, and not a table or a seat."""
        level = self.each("position")[:, 2]
        hurdle = self.each("hurdle")[self.next] * ~self.planted
        return np.maximum(level[self.last], level[self.next]) + hurdle + 0.3 * size

    @cached_property
    def eased(self) -> Floats:
        return ease(self.phase)
