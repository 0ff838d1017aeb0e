"""Each foot's next step: of many pairs, the one nearest to a forecast that the body can stand on.

A forecast that is unsure of a step glides, or moves the wrong foot. But the head's way tells where
the ground must push, and that tells between such guesses. Lengths are an adult's. Places are
complex numbers, with the body facing along the imaginary axis. Frame 0 is being decided.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices, Mask
from ...motion.rotations import wrapped
from ...motion.signals import ease
from .build import RATE
from .footsteps import LEVEL, SWING, TOPPLING

Places = NDArray[np.complexfloating]

# Frames.
HORIZON = 30
COMMITTED = 2  # Before it lands, from which a step is no longer steered.
SHORTEST_STANCE = 5
_NEVER = 2 * HORIZON
_LIFTS = (0, 1, 2, 4, 6, 9, 12, 15, 18, 22)
_SWINGS = (SWING + 1, 10, 13, 16, 18)
_STANCE = 8  # Of a new stance, that tell where its print is. After those the foot may go on.
_FLIGHT = 6  # For which a runner may have both feet in the air.
_CARING = 20.0  # Over which the future's say falls by a factor of e.
_PAIRS = 300  # Those nearest to the forecast, of which the balance is worked out.

# Prices. 1 is that of a foot that is a `_DRIFT` from its forecast on frame 0.
_LIFTED, _PLANTED = 0.55, 0.1  # A frame, against a sure forecast. A needless step is the riskier.
_WAVERING = 0.5  # A frame on which the last choice was otherwise. The policy reads ahead.
_GONE_ON = 0.2  # A frame beyond `_STANCE`: what a stance usually costs.
_STEP = 4.0  # So that a fidget is not worth one.
_DAWDLING = 0.5  # The square of the frames by which a swing is too long.
_FIRST_LEAN = 8.0  # Times the price on frame 0, when it is too late to lean ahead of need.
_IMPOSSIBLE = 1e3
# Metres that cost 1, and more by their square.
_DRIFT = 0.16  # Less than offline: a foot that is left behind now cannot be moved earlier.
_TWIST = 0.7  # rad, likewise.
_LEANING = 0.11  # Of the capture point, off its way on one frame.
_MOVED = 0.26  # Of a print, from its forecast for the sake of balance.
_OVERREACHED = 0.04  # Of a planted foot, beyond its leg's reach on one frame.
_HURRIED = 0.1  # Of a step, beyond its `_RANGE`.

_BEARING = (0.022, 0.075)  # m from a sole's middle, across and along, that the policy can push on.
_FURTHEST = 0.4  # m by which a print may be moved.
_RANGE = 0.0058  # m for each frame² of a swing. The policy falls short of a quicker step.
_STEERING = 0.18  # m more, once the foot is in the air.

_FRAMES = np.arange(HORIZON)
_CARE = np.exp(-_FRAMES / _CARING)
# How far a push that misses, on a row's frame, must be leant against on a column's.
_FALLING = np.tril(np.exp(-np.subtract.outer(_FRAMES, _FRAMES) / (TOPPLING * RATE)))
_FALLING /= TOPPLING * RATE


class Stride(NamedTuple):
    """A foot is in the air from the frame `lifts`, and on its new `place` from `lands`."""

    lifts: int
    lands: int
    place: complex


class FootAhead(NamedTuple):
    """A foot is `at` a place, level and heading, has `stood` for so many frames, and has `chosen`.

    The forecast has its `prints`, in the same three terms, and the `belief` that it is planted.
    """

    at: tuple[complex, float, float]
    stood: int
    chosen: Stride | None
    prints: tuple[Places, Floats, Floats]
    belief: Floats


class BodyAhead(NamedTuple):
    """On each frame a leg can `reach` so far from under the `hips`. The ground must push at the
    `pressure`, as far as the body is `standing`. No swing should last over `longest` frames."""

    hips: Places
    reach: Floats
    pressure: Places
    standing: Floats
    longest: float
    running: bool


class _Options(NamedTuple):
    """A row for each step that a foot might take, and a column for each frame."""

    lifts: Indices
    lands: Indices
    aims: Places
    ranges: Floats
    costs: Floats
    places: Places
    planted: Mask
    landed: Mask


def choose(body: BodyAhead, feet: list[FootAhead]) -> list[Stride | None]:
    """For the left foot and the right. None if it stays."""
    left, right = (_options(foot, body.longest) for foot in feet)
    pairs, costs = _pairs(left, right, body.running)
    weights = _CARE[: len(body.hips)] / _LEANING**2
    weights[0] *= _FIRST_LEAN
    moves = _moves(pairs, *_leans(body, pairs, [each.places for each in pairs]), weights)
    places = [o.places + move[:, None] * o.landed for o, move in zip(pairs, moves, strict=True)]
    costs += abs(_leans(body, pairs, places)[0]) ** 2 @ weights
    for options, move, at, foot in zip(pairs, moves, places, feet, strict=True):
        beyond = (abs(at - body.hips) - body.reach).clip(0) * options.planted
        costs += (beyond / _OVERREACHED) ** 2 @ _CARE[: len(weights)] + abs(move / _MOVED) ** 2
        costs += _haste(options.aims + move - foot.at[0], options.ranges)
    best = costs.argmin()
    return [
        Stride(int(o.lifts[best]), int(o.lands[best]), o.aims[best] + move[best])
        if o.lifts[best] < _NEVER
        else None
        for o, move in zip(pairs, moves, strict=True)
    ]


def _timings(foot: FootAhead) -> tuple[Indices, Indices]:
    """When it might lift and land. A step that has begun may land a frame sooner or later."""
    chosen = foot.chosen
    if chosen and chosen.lifts < 0:
        lands = chosen.lands + np.arange(-1, 2) * (chosen.lands > COMMITTED)
        return np.full(3, chosen.lifts), lands.clip(min(chosen.lifts + SWING, chosen.lands))
    lifts = np.repeat(_LIFTS, len(_SWINGS))
    steps = np.column_stack([lifts, lifts + np.tile(_SWINGS, len(_LIFTS))])
    steps = np.vstack([steps, chosen[:2]]) if chosen else steps
    rested = (steps[:, 0] >= SHORTEST_STANCE - foot.stood) & (steps[:, 0] < len(foot.belief) - 3)
    lifts, lands = np.vstack([steps[rested], [_NEVER, _NEVER + SWING]]).T
    return lifts, lands


def _options(foot: FootAhead, longest: float) -> _Options:
    (lifts, lands), belief, chosen = _timings(foot), foot.belief, foot.chosen
    frames, up, down = _FRAMES[: len(belief)], lifts[:, None], lands[:, None]
    landed, gone_on = frames >= down, frames > down + _STANCE
    planted, since = (frames < up) | landed, frames - np.minimum(down + 1, len(frames) - 2)
    stance = (since >= 0) * (since <= _STANCE) * (belief**2 + 0.05)
    aims = [stance @ track / stance.sum(1) for track in foot.prints]
    if chosen and chosen.lands <= COMMITTED:
        aims[0][:] = chosen.place

    begins, facing = np.maximum(up, 0) - 1, foot.prints[2][0]
    way = ease((frames - begins) / (down - begins))
    starts = *foot.at[:2], facing + wrapped(foot.at[2] - facing)
    places, levels, headings = (
        np.where(gone_on, track, start + way * (aim[:, None] - start))
        for track, start, aim in zip(foot.prints, starts, aims, strict=True)
    )
    drift = np.hypot(abs(places - foot.prints[0]) / _DRIFT, (headings - foot.prints[2]) / _TWIST)
    drift += planted * (abs(levels - foot.prints[1]) > LEVEL)
    # Beyond a drift, the forecast has likely moved the other foot, and by how much says little.
    each = np.where(drift < 1, drift**2, 2 * drift - 1) + _GONE_ON * gone_on
    each += np.where(planted, _PLANTED * (1 - belief), _LIFTED * belief)
    if chosen:
        each += _WAVERING * (planted != ((frames < chosen.lifts) | (frames >= chosen.lands)))

    swings, steps = lands - lifts, lifts < _NEVER
    ranges = _RANGE * swings**2 * (1 - ease(-lifts / swings)) + _STEERING * (lifts < 0)
    ranges[~steps | (lands <= COMMITTED)] = np.inf
    costs = each @ _CARE[frames] + _STEP * steps * np.exp(-lifts.clip(0) / _CARING)
    costs += _DAWDLING * (swings - longest).clip(0) ** 2 + _haste(aims[0] - foot.at[0], ranges)
    return _Options(lifts, lands, aims[0], ranges, costs, places, planted, landed)


def _haste(steps: Places, ranges: Floats) -> Floats:
    """Half the price. It is paid on the step as forecast, and again on that step as moved."""
    return ((abs(steps) - ranges).clip(0) / _HURRIED) ** 2 / 2


def _pairs(left: _Options, right: _Options, running: bool) -> tuple[list[_Options], Floats]:
    """The cheapest, row for row, and their costs."""
    lifts = np.maximum.outer(left.lifts, right.lifts)
    flight = (np.minimum.outer(left.lands, right.lands) + 1 - lifts) * (lifts < _NEVER)
    costs = np.add.outer(left.costs, right.costs)
    costs += _IMPOSSIBLE * (flight - _FLIGHT * running).clip(0)
    rows = np.unravel_index(np.argsort(costs, None)[:_PAIRS], costs.shape)
    both = zip((left, right), rows, strict=True)
    return [_Options._make(table[own] for table in options) for options, own in both], costs[rows]


def _leans(
    body: BodyAhead, pairs: list[_Options], places: list[Places]
) -> tuple[Places, list[Floats]]:
    """How far the capture point must leave its way for want of a foot to push on, and how the feet
    share the weight."""
    left, right = (each.planted for each in pairs)
    miss, across = body.pressure - places[0], places[1] - places[0]
    lever = (miss * across.conj()).real / ((across * across.conj()).real + 1e-6)
    share, borne = np.where(left & right, lever.clip(0, 1), right), body.standing * (left | right)
    miss -= share * across
    aside, along = _BEARING
    miss -= miss.real.clip(-aside, aside) + 1j * miss.imag.clip(-along, along)
    count = len(body.hips)
    return (miss * borne) @ _FALLING[:count, :count], [(1 - share) * borne, share * borne]


def _moves(pairs: list[_Options], leans: Places, shares: list[Floats], weights: Floats) -> Places:
    """Of each new print, (2, pairs), that leave the least lean: one step of Gauss and Newton's."""
    falling = _FALLING[: len(weights), : len(weights)]
    left, right = (
        (share * o.landed * (o.lands > COMMITTED)[:, None]) @ falling
        for share, o in zip(shares, pairs, strict=True)
    )
    own, shared = np.square([left, right]) @ weights + _MOVED**-2, (left * right) @ weights
    pulls = np.array([left * leans, right * leans]) @ weights
    moves = (own[::-1] * pulls - shared * pulls[::-1]) / (own.prod(0) - shared**2)
    return moves / np.maximum(abs(moves) / _FURTHEST, 1)
