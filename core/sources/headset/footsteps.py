"""When each foot stands, and where: the estimator's beliefs, made into a possible gait."""

import numpy as np
from scipy.ndimage import convolve1d, maximum_filter1d, minimum_filter1d

from ...arrays import Floats, Mask
from ...contacts.contact import Contact
from ...contacts.detection import debounce
from ...contacts.footholds import rest_feet, sound_places
from ...kinematics.balance import ground_force, pressure_centre, weight_shares
from ...kinematics.foot import FootTrack
from ...kinematics.mass import GRAVITY
from ...kinematics.sole import Sole
from ...motion.character import ADULT_LEG
from ...motion.rotations import about_z, inverse, length, right_of, rotate
from ...motion.signals import spells
from ...terrain.terrain import Terrain
from .build import RATE
from .keypoints import HANDS, PELVIS, SEATED, Keypoints
from .leaning import leaning

# Metres are an adult's.
SWING = 7  # Frames: the shortest that the policy can make.
DRIFT = 0.24  # m by which a planted foot's estimate strays before it takes an extra step.
TWIST = 0.9  # rad, likewise.
FIDGET = 0.35  # Share of that drift under which a step is not worth taking.
BLUR = 0.05  # s: the estimate's noise is no force that the feet must bear.
WIDER = 0.035  # m by which each foot stands further out for a long stay.
RELUCTANCE = 200.0  # To put a foot on another level than the estimate's, as footholds price it.
LEVEL = 0.1  # m. Prints that differ less in height are on the same ground.
PACES = (0.3, 0.7)  # m/s up to which a body stands, and from which it walks.
SQUAT = 0.72  # m: the height of the pelvis under which nobody would take an extra step.
_WITHIN = np.array([0.012, 0.04, 0])  # m from a sole's middle, across and along, that bear well.
_FURTHEST = 0.12  # m by which a foot, or the hips, may be moved for the sake of balance.
_FLAILING = 8.0  # m/s² of the hands, over which they work the feet loose.
_LOOSE = 90.0  # m/s: that excess, summed over time, by which a foot has crept about 15 mm.
TOPPLING = 0.3  # s in which a standing body's lean grows by a factor of e.


def carried(pressure: Floats) -> Floats:
    """The way of a pendulum that stays up over this track. It reaches both ways in time."""
    response = np.exp(-np.abs(np.arange(-RATE, RATE + 1)) / (TOPPLING * RATE))
    return convolve1d(pressure, response / response.sum(), axis=0, mode="nearest")


class Gait:
    """Each foot's `prints` (frames, 2, 3) glide, until `footsteps` holds them still.

    `standing` is the belief that the feet alone bear the body, with no seat or desk.
    """

    def __init__(
        self, body: Keypoints, feet: list[FootTrack], soles: tuple[Sole, Sole], terrain: Terrain
    ) -> None:
        self._body, self._soles, self._size = body, soles, body.build.size
        self._terrain = terrain
        self.prints = np.stack([f.footprints(s) for f, s in zip(feet, soles, strict=True)], 1)
        self.headings = np.stack([foot.heading for foot in feet], 1)
        centre, self._seated = body.centre(), body.support[:, SEATED]
        self._force = ground_force(centre / self._size, RATE, BLUR)
        self.pressure = pressure_centre(centre, self._force, self.prints[..., 2].min(1))
        helped = maximum_filter1d(self._seated, round(RATE / 2)), leaning(body, terrain).max(1)
        self.standing = 1 - np.maximum(*helped)

    def footsteps(self) -> list[Contact]:
        terrain = self._terrain
        planted, rate, steps = self._planted(), self._body.build.rate, []
        self._add_steps(planted)
        places = self._places(planted)
        for side, sole in enumerate(self._soles):
            spans, leg = spells(planted[:, side]), self._size * ADULT_LEG
            headings = np.array([np.median(self.headings[a:b, side]) for a, b in spans])
            at = sound_places(
                terrain, sole, places[spans[:, 0], side], headings, leg, RELUCTANCE, True
            )
            holds = rest_feet(terrain, sole, side, at, headings, leg)
            steps += [
                h.held(a / rate, (b - 1) / rate) for h, (a, b) in zip(holds, spans, strict=True)
            ]
        return sorted(steps, key=lambda step: step.lands)

    def sway(self, prints: Floats, planted: Mask) -> Floats:
        """How the hips move under the fixed head, until the feet can push where they must."""
        shares, excess = self.excess(prints, planted)
        outside = (shares[..., None] * self._outside(excess[:, None], self.headings)).sum(1)
        outside *= self.standing[:, None]
        # With the head and the feet held, the centre makes half of a move of the hips.
        sway = -2 * carried(outside)
        return sway / np.maximum(length(sway) / (_FURTHEST * self._size), 1)[:, None]

    def _drift(self, side: int, start: int, frames: slice) -> Floats:
        """How far a print has strayed since `start`; 1 calls for a step."""
        moved = length(self.prints[frames, side, :2] - self.prints[start, side, :2])
        turned = self.headings[frames, side] - self.headings[start, side]
        return np.hypot(moved / (DRIFT * self._size), turned / TWIST)

    def _planted(self) -> Mask:
        """Only stances and swings that are long enough, and go somewhere."""
        belief, levels = self._body.support[:, :2], self.prints[..., 2] / self._size
        planted = belief > 0.5
        borne = ~planted.any(1) & (self._force[:, 2] > GRAVITY / 2) & (self._seated < 0.5)
        planted[borne, belief[borne].argmax(1)] = True
        # A headset tells nothing of a sitter's feet. They stay down until they have to move.
        settled = minimum_filter1d(self._seated, 2 * SWING + 1, origin=SWING) > 0.5
        planted[settled & (np.ptp(levels, axis=1) < LEVEL)] = True
        for side, (foot, other) in enumerate(zip(planted.T, planted.T[::-1], strict=True)):
            debounce(foot, RATE)
            for first, stop in spells(~foot):
                span = slice(first, stop + 1)
                idle = self._drift(side, max(first - 1, 0), span).max() < FIDGET
                foot[first:stop] = (
                    idle and np.ptp(levels[span, side]) < LEVEL and other[first:stop].all()
                )
            for first, stop in spells(~foot):
                missing = max(SWING - (stop - first), 0)
                longer = slice(max(first - missing // 2, 0), stop + (missing + 1) // 2)
                foot[longer] &= ~other[longer]
            debounce(foot, RATE)
            foot[belief[:, side].argmax()] |= not foot.any()
        return planted

    def _add_steps(self, planted: Mask) -> None:
        """In place: break each stance that drifts or works loose, while the other foot bears."""
        hips = self._body.points[:, PELVIS, 2] - self.prints[..., 2].min(1)
        squatting = (hips < SQUAT * self._size) & (self._seated < 0.9)
        burdens = np.cumsum(self.excess(self.prints, np.ones_like(planted))[0], 0)
        swings = convolve1d(self._body.points[:, HANDS], [1, -2, 1], 0, mode="nearest") * RATE**2
        flailing = (length(swings).mean(1) / self._size - _FLAILING).clip(0) * self.standing
        loose = np.cumsum(flailing) / (RATE * _LOOSE)
        waiting = [
            (first, stop, side) for side in (0, 1) for first, stop in spells(planted[:, side])
        ]
        while waiting:
            first, stop, side = waiting.pop(waiting.index(min(waiting)))
            drift = self._drift(side, first, slice(first, stop))
            drift = np.maximum(drift, loose[first:stop] - loose[first])
            starts = np.arange(first + SWING // 2, stop - 2 * SWING)
            if drift.max() < 1 or not len(starts):
                continue
            ends, lifted = starts + SWING + 2, np.cumsum(~planted[:, 1 - side] | squatting)
            free = lifted[ends + 1] == lifted[starts - 2]
            gain = np.minimum(drift[ends - first], 1.5) - np.minimum(drift[starts - first], 1) / 2
            burden = (burdens[ends, side] - burdens[starts, side]) / (ends - starts)
            late = np.maximum(starts - first - (drift >= 1).argmax(), 0) / RATE
            if free.any():
                best = np.where(free, gain - 2 * burden - 2 * late, -np.inf).argmax()
                planted[starts[best] : ends[best], side] = False
                waiting += [(first, starts[best], side), (ends[best], stop, side)]

    def _places(self, planted: Mask) -> Floats:
        """Each stance's print, where the body needs it. The head is known; the feet are not."""
        prints = self.prints.copy()
        stances = [(slice(*span), side) for side in (0, 1) for span in spells(planted[:, side])]
        for span, side in stances:
            # Where a foot stands matters most while it bears the body, and not a seat.
            middle = np.average(prints[span, side], 0, 1.05 - self._seated[span])
            middle[2] = np.median(prints[span, side, 2])
            stay = np.clip((span.stop - span.start) / RATE - 1, 0, 1) * WIDER * self._size
            out = (2 * side - 1) * right_of(np.median(self.headings[span, side]))
            prints[span, side] = middle + stay * out
        loads = self.excess(prints, planted)
        for span, side in stances:
            prints[span, side] += self.miss(side, span, *loads)
        return prints

    def miss(self, side: int, span: slice, shares: Floats, excess: Floats) -> Floats:
        """How far a foot should move, to bear the body over a `span` of frames."""
        weights = shares[span, side] ** 2 * self.standing[span]
        miss = weights @ excess[span] / (weights.sum() + 1)
        miss = self._outside(miss, self.headings[span, side].mean())
        return miss / np.maximum(length(miss) / (_FURTHEST * self._size), 1)

    def excess(self, prints: Floats, planted: Mask) -> tuple[Floats, Floats]:
        """How the feet share the weight, and how far the pressure is from where they bear."""
        shares = weight_shares(self.pressure, prints, 1.0 * planted)
        return shares, (self.pressure - (shares[..., None] * prints).sum(1)) * [1, 1, 0]

    def _outside(self, offsets: Floats, headings: Floats) -> Floats:
        """The part of each offset from a sole's middle that the sole cannot bear."""
        local = rotate(inverse(axes := about_z(headings)), offsets)
        return rotate(axes, local - local.clip(-_WITHIN * self._size, _WITHIN * self._size))
