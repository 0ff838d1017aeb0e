"""When each foot stands, and roughly where: the estimator's beliefs, made into a possible gait."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..arrays import Floats, Mask
from ..motion.rotations import about_z, length, right_of
from ..motion.signals import spells
from .balance import weight_shares
from .sketch import PELVIS, RATE, SEATED, Sketch

# Metres and radians at an adult's size, and frames.
_SHORTEST_STANCE, _SHORTEST_SWING = 3, 7
_EXTRA_STEP = 9  # The swing that is added where a planted foot drifts too far.
_SETTLING = 15  # After sitting down, in which feet may still shuffle clear of the seat.
_DRIFT, _TWIST = 0.24, 0.9
_FIDGET = 0.35  # Share of that drift under which a step is not worth taking.
_LEVEL = 0.1  # Prints that differ less in height are on the same ground.
_SQUAT = 0.72  # The height of the pelvis under which nobody would take an extra step.
_FALLING = 0.55  # Share of its weight under which the body may be in flight.
_MARGINS, _FURTHEST = np.array([0.01, 0.025, 0]), 0.14  # Across and along a sole; a foot's move.
_WIDER = 0.035  # By which each foot stands further out for a long stay.


@dataclass(frozen=True)
class Footing:
    """Where each foot's print would be on each frame: `prints` (frames, 2, 3) and `headings`.

    `pressure` (frames, 3) is where the ground must push, and `weight` how hard, in body weights.
    """

    prints: Floats
    headings: Floats
    pressure: Floats
    weight: Floats
    size: float

    def drift(self, side: int, start: int, frames: slice | int) -> Floats:
        """How far a print has strayed since `start`; 1 calls for a step."""
        moved = length(self.prints[frames, side, :2] - self.prints[start, side, :2])
        turned = self.headings[frames, side] - self.headings[start, side]
        return np.hypot(moved / (_DRIFT * self.size), turned / _TWIST)


@dataclass(frozen=True)
class Stance:
    side: int
    frames: slice
    place: Floats
    heading: float


def find_stances(sketch: Sketch, footing: Footing) -> list[Stance]:
    """In order of landing."""
    belief = sketch.support[:, :2]
    planted = belief > 0.5
    borne = ~planted.any(1) & (footing.weight > _FALLING) & (sketch.support[:, SEATED] < 0.5)
    planted[borne, belief[borne].argmax(1)] = True
    seated = sketch.support[:, SEATED]
    settled = minimum_filter1d(seated, _SETTLING, origin=(_SETTLING - 1) // 2)
    # A headset tells nothing of a sitter's feet. They stay down until they have to move.
    planted[(settled > 0.5) & (np.ptp(footing.prints[..., 2], axis=1) < _LEVEL * footing.size)] = (
        True
    )
    for side in range(2):
        _tidy(planted, side, footing)
    hips = sketch.points[:, PELVIS, 2] - footing.prints[..., 2].min(1)
    _add_steps(planted, footing, (hips < _SQUAT * footing.size) & (seated < 0.9))
    stances = [
        Stance(
            side,
            span,
            _middle(footing.prints[span, side], 1.05 - seated[span]),
            float(np.median(footing.headings[span, side])),
        )
        for side in range(2)
        for span in (slice(*span) for span in spells(planted[:, side]))
    ]
    _stand_under(stances, footing, 1 - maximum_filter1d(seated, round(RATE / 2)))
    return sorted(stances, key=lambda stance: stance.frames.start)


def _middle(prints: Floats, weights: Floats) -> Floats:
    """Where a foot stands matters most while it bears the body, and not a seat."""
    return np.append(np.average(prints[:, :2], 0, weights), np.median(prints[:, 2]))


def _tidy(planted: Mask, side: int, footing: Footing) -> None:
    """In place: leave only stances and swings that are long enough, and go somewhere."""
    foot, other, last = planted[:, side], planted[:, 1 - side], len(planted) - 1
    for first, stop in spells(~foot):
        idle = footing.drift(side, max(first - 1, 0), slice(first, stop + 1)).max() < _FIDGET
        level = np.ptp(footing.prints[first : stop + 1, side, 2]) < _LEVEL * footing.size
        foot[first:stop] = (idle and level and other[first:stop].all()) or stop - first < 3
    for first, stop in spells(~foot):
        missing = max(_SHORTEST_SWING - (stop - first), 0)
        longer = slice(max(first - missing // 2, 0), stop + (missing + 1) // 2)
        foot[longer] &= ~other[longer]
    for first, stop in spells(foot):
        foot[first:stop] = stop - first >= _SHORTEST_STANCE or first == 0 or stop > last


def _add_steps(planted: Mask, footing: Footing, squatting: Mask) -> None:
    """In place: break each stance that drifts, when the other foot is down and bears the body."""
    shares = weight_shares(footing.pressure, footing.prints, np.ones(planted.shape))
    burdens = np.cumsum(shares, 0)
    waiting = [(first, stop, side) for side in range(2) for first, stop in spells(planted[:, side])]
    while waiting:
        first, stop, side = waiting.pop(waiting.index(min(waiting)))
        drift = footing.drift(side, first, slice(first, stop))
        starts = np.arange(first + 4, stop - 4 - _EXTRA_STEP)
        if drift.max() < 1 or not len(starts):
            continue
        ends, lifted = starts + _EXTRA_STEP, np.cumsum(~planted[:, 1 - side] | squatting)
        free = lifted[ends + 1] == lifted[starts - 2]
        gain = np.minimum(drift[ends - first], 1.5) - np.minimum(drift[starts - first], 1) / 2
        burden = (burdens[ends, side] - burdens[starts, side]) / _EXTRA_STEP
        late = np.maximum(starts - first - (drift >= 1).argmax(), 0) / RATE
        if free.any():
            start = starts[np.where(free, gain - 2 * burden - 2 * late, -np.inf).argmax()]
            planted[start : start + _EXTRA_STEP, side] = False
            waiting += [(first, start, side), (start + _EXTRA_STEP, stop, side)]


def _stand_under(stances: list[Stance], footing: Footing, standing: Floats) -> None:
    """In place: move each stance to where the body needs it. The head is known; feet are not."""
    prints, planted, size = footing.prints.copy(), np.zeros(footing.headings.shape), footing.size
    for stance in stances:
        stay = np.clip((stance.frames.stop - stance.frames.start) / RATE - 1, 0, 1)
        stance.place[:] += (2 * stance.side - 1) * stay * _WIDER * size * right_of(stance.heading)
        prints[stance.frames, stance.side], planted[stance.frames, stance.side] = stance.place, 1
    shares = weight_shares(footing.pressure, prints, planted)
    excess = (footing.pressure - (shares[..., None] * prints).sum(1)) * [1, 1, 0]
    for stance in stances:
        weights = shares[stance.frames, stance.side] ** 2 * standing[stance.frames]
        axes = about_z(stance.heading)
        miss = weights @ excess[stance.frames] / (weights.sum() + 1) @ axes
        miss -= miss.clip(-_MARGINS * size, _MARGINS * size)
        stance.place[:] += axes @ miss.clip(-_FURTHEST * size, _FURTHEST * size)
