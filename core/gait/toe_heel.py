"""The stair paper's toe-heel model: which end of the foot leads, by state and by incline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices
from ..contacts.contact import Contact, stair_incline
from ..kinematics.foot import FootTrack
from ..motion.signals import interpolate, smooth
from ..presets import read_preset

_STABILISE = 0.035  # s: the paper's filter on the weights.
_SETTLE = 0.25  # Share of a stance in which the foot comes flat.
_PEEL = 0.45  # Share of a stance in which the heel rises.
_LONGEST_STANCE = 1.1  # s. In a longer one the foot stands, and rolls no more slowly.


class State(IntEnum):
    """Lift is in the air, Contact from landing until the heel rises, Release until toe-off."""

    LIFT = 0
    CONTACT = 1
    RELEASE = 2


@dataclass(frozen=True)
class Anchors:
    """`toe` and `heel` weights (states, anchors) at rising `inclines`, in radians."""

    inclines: Floats
    toe: Floats
    heel: Floats

    def weights(self, state: State, incline: float) -> tuple[float, float]:
        """The toe's weight and the heel's."""
        toe, heel = (np.interp(incline, self.inclines, w[state]) for w in (self.toe, self.heel))
        return float(toe), float(heel)


@cache
def default_anchors() -> Anchors:
    table = read_preset("anchors")
    toe, heel = ([table[state.name.lower()][end] for state in State] for end in ("toe", "heel"))
    return Anchors(np.radians(table["incline"]), np.array(toe), np.array(heel))


def weighted_pitch(pitch: Floats, toe: Floats, heel: Floats) -> Floats:
    """The clip's own roll and the tip onto the toes, each by its weight."""
    return heel * pitch - np.arcsin(np.clip(toe, -1, 1))


def on_stairs(
    foot: FootTrack, footsteps: Sequence[Contact], side: int, fps: float, roll: float
) -> FootTrack:
    """A foot's roll on the flat, as it is on these footsteps. `roll` scales the toe weights."""
    toe, heel = _weight_tracks(footsteps, side, default_anchors(), len(foot.pitch), fps)
    pitch = weighted_pitch(foot.pitch, roll * toe, heel)
    return replace(foot, pitch=pitch, bank=heel * foot.bank, bend=heel * foot.bend)


def _weight_tracks(
    footsteps: Sequence[Contact], side: int, anchors: Anchors, frames: int, fps: float
) -> tuple[Floats, Floats]:
    """One foot's toe and heel weights for each frame.

    They depend only on the state and the incline, so the correction is periodic and adds no height.
    """
    inclines = [stair_incline(a, b) for a, b in pairwise(footsteps)]
    inclines = [*inclines[:1], *inclines, *inclines[-1:]] or [0.0, 0.0]
    knots, lifted = [(-np.inf, 0.0, 1.0)], None
    for index, step in enumerate(footsteps):
        if step.side != side:
            continue
        arriving, leaving = inclines[index], inclines[index + 1]
        if lifted is not None:
            swing = (inclines[index - 1] + arriving) / 2
            knots.append(((lifted + step.lands) / 2, *anchors.weights(State.LIFT, swing)))
        contact = anchors.weights(State.CONTACT, arriving)
        release = anchors.weights(State.RELEASE, leaving)
        stance, lifted = min(step.lifts - step.lands, _LONGEST_STANCE), step.lifts
        knots += [
            (step.lands, *contact),
            (step.lands + _SETTLE * stance, 0.0, contact[1]),
            (step.lifts - _PEEL * stance, 0.0, release[1]),
            (step.lifts, *release),
        ]
    table = np.array(knots[1:] or knots)
    tracks = interpolate(np.arange(frames) / fps, table[:, 0], table[:, 1:])
    toe, heel = smooth(tracks, _STABILISE * fps).T
    return toe, heel


def states(footsteps: Sequence[Contact], frames: int, fps: float) -> Indices:
    """Each foot's `State` on each frame, (frames, 2)."""
    clock, found = np.arange(frames) / fps, np.full((frames, 2), State.LIFT)
    for step in footsteps:
        peels = step.lifts - _PEEL * min(step.lifts - step.lands, _LONGEST_STANCE)
        lands, releases, lifts = np.searchsorted(clock, [step.lands, peels, step.lifts])
        found[lands:releases, step.side] = State.CONTACT
        found[releases:lifts, step.side] = State.RELEASE
    return found
