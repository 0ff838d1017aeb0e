"""Movers that can be stood on, and that stop: lifts, ferries, vehicles."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...motion.rotations import forward_of, length
from ...motion.signals import spells
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ..bulk import Bulk

LOOKS = 10  # A second, at where things are.
SAME_POSE = 0.04  # Leg lengths within which a mover is where it was.

_AT_REST = 0.12  # Leg lengths a second: a moored boat still bobs.
_SHORTEST_HALT = 1.0  # s. Anything less is only the turn of a swing.
_PROBES = 15  # Along each side of a mover, for its floor.


@dataclass(frozen=True, eq=False)
class Shuttle:
    """One stands at its `middle`, in its own frame. It halts at each of `docks` at that time."""

    surface: Surface
    middle: Floats
    docks: list[float]


def clock_of(scene: Scene) -> Floats:
    """To beyond the last time at which anything is known to move."""
    return np.arange(
        0, max(each.times[-1] for each in scene.movers) + _SHORTEST_HALT * 2, 1 / LOOKS
    )


def halts(scene: Scene, surface: Surface, size: float) -> list[float]:
    """For each pose in which a mover rests, a time at which it does, in order."""
    clock, found = clock_of(scene), list[int]()
    corners = surface.to_world(scene.corners(surface)[None], clock)
    rests = length(np.diff(corners, axis=0)).max(1) * LOOKS < _AT_REST * size
    # What is still under way when it was last seen does not halt there.
    rests[clock[1:] > surface.times[-1]] = rests[max(clock.searchsorted(surface.times[-1]) - 2, 0)]
    for first, stop in spells(rests).tolist():
        middle = (first + stop) // 2
        is_new = (length(corners[found] - corners[middle]).max(1) > SAME_POSE * size).all()
        if is_new and stop - first >= _SHORTEST_HALT * LOOKS * bool(first):
            found.append(middle)
    return clock[found].tolist()


def floor_of(scene: Scene, surface: Surface, bulk: Bulk, least: float) -> Floats | None:
    """The middle of a mover's lowest floor that has headroom, and is `least` across both ways."""
    low, high = scene.corners(surface)[[0, -1]]
    if (high - low)[:2].min() < least:
        return None
    shares = (np.arange(_PROBES) + 0.5) / _PROBES
    probes = low[:2] + np.stack(np.meshgrid(shares, shares), -1).reshape(-1, 2) * (high - low)[:2]
    probe, height, _ = scene.movers[surface].surfaces(probes)
    order = np.lexsort([height, probe])
    probe, height = probe[order], height[order]
    has_room = np.append((np.diff(probe) > 0) | (np.diff(height) > bulk.lowest), True)[: len(probe)]
    probe, lowest = np.unique(probe[has_room], return_index=True)
    places = np.column_stack([probes[probe], height[has_room][lowest]])
    around = least / 2 * forward_of(np.arange(8) * np.pi / 4 + 0.1)
    rims = scene.movers[surface].height(places[:, None] + around, places[:, 2:] + least / 2)
    if not len(places := places[(rims > places[:, 2:] - least / 2).all(1)]):
        return None
    return places[length(places - np.median(places, 0)).argmin()]


def find_shuttles(scene: Scene, bulk: Bulk) -> list[Shuttle]:
    floors = ((each, floor_of(scene, each, bulk, 0.6 * bulk.size)) for each in scene.movers)
    return [
        Shuttle(surface, middle, docks)
        for surface, middle in floors
        if middle is not None and (docks := halts(scene, surface, bulk.size))
    ]
