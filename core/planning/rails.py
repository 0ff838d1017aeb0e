"""Find a handrail by its shape: a top that runs beside the way, at the hand's height over it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..motion.character import LEFT, RIGHT
from ..motion.rotations import UP, length, right_of
from ..motion.signals import arc_length, smooth, spells, widened
from ..request import Rails
from ..terrain.terrain import Terrain

LOOKS = 0.05  # Leg lengths from one look for a rail to the next.

_HEIGHTS = (0.62, 1.75)  # Leg lengths over the way: from the fingertips to the chin.
_LANES = np.arange(0.1, 1.9, 0.008)  # Leg lengths aside. The thinnest rail is two of these wide.
_PALM_LANES = 12  # Across a rail, that a hand covers. A wider top is held by its near edge.
_NEAR_LANES = 24  # Within which a higher bar is the rail, and the lower one its panel.
_CROWN = 0.008  # Leg lengths under its top, within which a rail's middle is found.
_JUMP = 0.07  # Leg lengths from look to look, beyond the rail's own course, that end it.
_SHORTEST = 0.6  # Leg lengths: two treads.
_PITCH = 0.3  # Leg lengths over which steps are rounded off to their pitch line.
_SLOPED = 0.05  # Rise over run: the gentlest ramp that has rails.
_ONTO_THE_LEVEL = 0.9  # Leg lengths for which a rail is followed there, as round a landing.
_BESIDE = (0.85, 1.1), (0.33, 0.42)  # Leg lengths: by a rail's height, how far aside it is held.


@dataclass(frozen=True)
class Rail:
    """Beside the looks from `first` on, `points` (n, 3) on top of it, which are `aside` so far."""

    side: int
    first: int
    points: Floats
    aside: Floats

    @property
    def looks(self) -> slice:
        return slice(self.first, self.first + len(self.points))


def find_rails(
    terrain: Terrain, looks: Floats, headings: Floats, size: float, wanted: Rails
) -> list[Rail]:
    """Beside points (n, 3) on the ground, in order. Of two, it is the nearer and the longer."""
    if len(looks) * LOOKS < _SHORTEST:
        return []
    pitch = np.column_stack([looks[:, :2], smooth(looks[:, 2], _PITCH / LOOKS)])
    sloped = np.abs(np.gradient(pitch[:, 2])) > _SLOPED * LOOKS * size
    own = terrain if wanted.parts is None else terrain.of_objects(wanted.parts)
    # A rail that the artist names is held on the level too.
    if wanted.parts is None and not sloped.any():
        return []
    near = widened(sloped, round(_ONTO_THE_LEVEL / LOOKS)) | (wanted.parts is not None)
    found = []
    for side in (LEFT, RIGHT) if wanted.side is None else (wanted.side,):
        aside, tops = np.full((2, len(looks)), np.nan)
        outward = (2 * side - 1) * right_of(headings)
        aside[near], tops[near] = _ridges(own, pitch[near], outward[near], size)
        points = np.column_stack([(pitch + aside[:, None] * outward)[:, :2], tops])
        over, seen = points + _JUMP * size * UP, np.flatnonzero(np.isfinite(tops))
        behind = terrain.crossings(np.column_stack([pitch[seen, :2], over[seen, 2]]), over[seen])
        aside[seen[behind >= 0]] = np.nan
        jumps = np.hypot(np.diff(aside), np.diff(tops - pitch[:, 2]))
        for first, last in spells(jumps < _JUMP * size).tolist():
            span = slice(first, last + 1)
            climb = np.abs(np.diff([tops[span], pitch[span, 2]])).sum(1)
            follows = wanted.parts is not None or (sloped[span].any() and 2 * climb[0] > climb[1])
            is_long = min(arc_length(points[span])[-1] / size, (last - first) * LOOKS) > _SHORTEST
            if follows and is_long:
                found.append(Rail(side, first, smooth(points[span], 1.5), aside[span]))
    return _best(found, len(looks), size)


def towards_rails(
    terrain: Terrain, size: float, wanted: Rails, looks: Floats, headings: Floats
) -> Floats:
    """A route's `Wish`: to be within easy reach of each rail."""
    wish = np.full(len(looks), np.nan)
    for rail in find_rails(terrain, looks, headings, size, wanted):
        over = (rail.points[:, 2] - looks[rail.looks, 2]) / size
        beside = np.interp(over, *_BESIDE) * size
        wish[rail.looks] = (2 * rail.side - 1) * smooth(rail.aside - beside, _PITCH / LOOKS)
        # Towards its ends the way is free again, as for a winder.
        ends = round(_SHORTEST / LOOKS / 2)
        wish[rail.looks][:ends] = wish[rail.looks][-ends:] = np.nan
    return wish


def _ridges(terrain: Terrain, pitch: Floats, outward: Floats, size: float) -> Floats:
    """How far aside the nearest top at a hand's height is, and that height; else NaN."""
    probes = pitch[:, None] + size * _LANES[:, None] * outward[:, None]
    heights = terrain.height(probes, probes[..., 2] + _HEIGHTS[1] * size)
    heights[heights < probes[..., 2] + _HEIGHTS[0] * size] = -np.inf
    lanes = np.arange(len(_LANES))
    beyond = lanes - np.isfinite(heights).argmax(1)[:, None]
    highest = np.where(beyond < _NEAR_LANES, heights, -np.inf).max(1, keepdims=True)
    edge = (heights > highest - _JUMP / 2 * size).argmax(1)[:, None]
    heights[(lanes < edge) | (lanes >= edge + _PALM_LANES)] = -np.inf
    tops = heights.max(1)
    crown = heights > tops[:, None] - _CROWN * size
    aside = size * (crown @ _LANES) / np.maximum(crown.sum(1), 1)
    return np.where(np.isfinite(tops), np.array([aside, tops]), np.nan)


def _best(rails: list[Rail], count: int, size: float) -> list[Rail]:
    """One hand at a time. Between equals it is the right."""

    def merit(rail: Rail) -> float:
        covered = np.log(
            length(np.diff(rail.points, axis=0)).sum().clip(None, len(rail.points) * LOOKS * size)
        )
        return float(covered - rail.aside.mean() / size + 0.05 * rail.side)

    taken, chosen = np.zeros(count, bool), []
    for rail in sorted(rails, key=merit, reverse=True):
        if taken[rail.looks].mean() < 0.25:
            taken[rail.looks] = True
            chosen.append(rail)
    return sorted(chosen, key=lambda rail: rail.first)
