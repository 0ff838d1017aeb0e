"""Find the stretch of a route on which each stride is like the last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold, stair_rise
from ..errors import SurefootError
from ..motion.character import LEFT
from ..motion.rotations import UP, about_z, rotate
from ..terrain.terrain import Terrain
from .lap import Lap

_LEAST_STEPS = 4  # Two strides, so that one of each foot has been seen to repeat.
# By how much one foot's steps may differ. Lengths are in legs.
_ALIKE = {
    "across": 0.07,
    "along": 0.1,
    "rise": 0.035,
    "riser": 0.012,
    "hurdle": 0.012,
    "turn": np.radians(4),
    "running": 0.05,
    "tempo": 0.03,
}
_LEVEL = 0.02  # Leg lengths a stride, under which a stretch does not climb.
_A_CLIMB = 0.3  # Leg lengths, up and down in all. More than a kerb: the loop was meant to be of it.
_STRAIGHT = np.radians(0.5)  # A stride. Less comes of where the feet happened to land.
_EDGE = 0.03  # Leg lengths by which the ground jumps at a riser.
_LOOKS = 4000  # At the ground along each stride: one in 0.2 mm on stairs.


@dataclass(frozen=True)
class Steady:
    """A `left` foothold, the `right` one after it, and the `lap` by which both repeat."""

    left: Foothold
    right: Foothold
    lap: Lap

    def footholds(self, before: int, after: int) -> list[Foothold]:
        """From a right foot so many laps `before`, to a left foot so many `after`."""
        pair = self.left, self.right
        laps = range(-before - 1, after + 1)
        return [self.lap.foothold(hold, count) for count in laps for hold in pair][1:-1]


def find_steady(footholds: Sequence[Foothold], terrain: Terrain, size: float) -> Steady:
    """The longest steady climb or descent. Only a route that has none at all gives a level one."""
    heights = np.array([hold.position[2] for hold in footholds]) / size
    stretches = list(_stretches(footholds, size))
    climbs = [s for s in stretches if abs(heights[s[-1]] - heights[s[0]]) > _LEVEL * len(s) / 2]
    if np.ptp(heights) > _A_CLIMB and not climbs:
        raise SurefootError(
            "The route has no steady stretch for a loop: it changes level, but never by two "
            "strides that are alike. Give it more even steps or a longer slope, or keep it level."
        )
    if not stretches:
        raise SurefootError(
            "The route has no steady stretch for a loop: no two strides in a row are alike. "
            "Give it a longer, straighter path, with no stop on it."
        )
    own = [footholds[at] for at in max(climbs or stretches, key=len)]
    lefts = [at for at in range(1, len(own) - 2) if own[at].side == LEFT]
    at = min(lefts, key=lambda at: abs(2 * at + 2 - len(own)))
    left, right = (replace(hold, pin="", nudge=0.0) for hold in own[at : at + 2])
    lap = _mean_lap(own[1:-1] if len(own) > _LEAST_STEPS + 1 else own, left, right)
    return Steady(left, right, _by_risers(lap, terrain, size))


def _stretches(footholds: Sequence[Foothold], size: float) -> Iterator[range]:
    steps = np.array([_step(*pair, size) for pair in pairwise(footholds)]) / list(_ALIKE.values())
    first = 0
    while first + _LEAST_STEPS <= len(steps):
        later = steps[first:]
        is_like = (np.abs(later - later[np.arange(len(later)) % 2]) <= 1).all(1)
        count = int(np.append(is_like, False).argmin())
        if count >= _LEAST_STEPS:
            yield range(first, first + count + 1)
        first += max(count - _LEAST_STEPS + 1, 1)


def _step(last: Foothold, hold: Foothold, size: float) -> list[float]:
    """What `_ALIKE` lists. A step to or from a stand is like no other."""
    if last.pause or hold.pause or np.isinf(hold.tempo):
        return [np.nan] * len(_ALIKE)
    move = about_z(-last.facing) @ (hold.position - last.position)
    lengths = np.array([*move, stair_rise(last, hold), hold.hurdle]) / size
    return [*lengths, hold.facing - last.facing, hold.running, hold.tempo]


def _mean_lap(own: Sequence[Foothold], left: Foothold, right: Foothold) -> Lap:
    """Of the point between two feet."""
    facing = np.unwrap([hold.facing for hold in own])
    places = np.array([hold.position for hold in own])
    turn = float(np.mean(facing[2:] - facing[:-2]))
    turn *= abs(turn) > _STRAIGHT
    # Each foot's strides, turned back to the middle one's own direction.
    laps = (np.arange(len(own) - 2) - int(np.abs(places - left.position).sum(1).argmin())) / 2
    strides = rotate(about_z(-laps * turn), places[2:] - places[:-2])
    travel = (strides[::2].mean(0) + strides[1::2].mean(0)) / 2
    return Lap((left.position + right.position) / 2, about_z(turn / 4) @ travel, turn)


def _by_risers(lap: Lap, terrain: Terrain, size: float) -> Lap:
    """Feet land anywhere on a tread, but a loop of stairs must go exactly so many treads."""
    laps: Floats = np.linspace(-1, 1, 2 * _LOOKS + 1)
    line = lap.path(laps)
    heights = terrain.near(line, size).height(line, (line + size / 2 * UP)[:, 2])
    heights = np.maximum.accumulate(np.sign(lap.travel[2]) * np.nan_to_num(heights, neginf=np.nan))
    edges = laps[1:][np.diff(heights) > _EDGE * size]
    spans = (edges[:, None] - edges).ravel()
    spans = spans[np.abs(spans - 1) < 0.15]
    return lap.stretched(float(np.median(spans))) if len(spans) else lap
