"""Move each of a clip's own footfalls to the nearest sound foothold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact
from ..contacts.footholds import rest_feet, sound_places
from ..kinematics.sole import Sole
from ..motion.signals import arc_length, interpolate
from ..terrain.terrain import Terrain
from .survey import SPACING, stations, survey


def nearest_footsteps(
    footfalls: Sequence[Contact], soles: Sequence[Sole], terrain: Terrain, size: float
) -> list[Contact]:
    places = np.array([step.position for step in footfalls])
    along, track, levels = _levels(terrain, places, size)
    places[:, 2] = np.interp(along, track, levels)
    headings = np.array([step.heading for step in footfalls])

    moved = list(footfalls)
    for side, sole in enumerate(soles):
        own = np.flatnonzero([step.side == side for step in footfalls])
        at = sound_places(terrain, sole, places[own], headings[own], size)
        holds = rest_feet(terrain, sole, side, at, headings[own], size)
        for rank, (index, hold) in enumerate(zip(own, holds, strict=True)):
            last = max(rank - 1, 0)
            first, stop = np.searchsorted(track, along[[own[last], index]])
            ends = max(hold.position[2], holds[last].position[2])
            hurdle = max(levels[first:stop].max(initial=ends) - ends, 0.0)
            step = footfalls[index]
            moved[index] = replace(hold, hurdle=hurdle).held(step.lands, step.lifts)
    return moved


def _levels(terrain: Terrain, places: Floats, size: float) -> tuple[Floats, Floats, Floats]:
    """Distances to each footfall and to each station of the line between them, and its levels."""
    # Midway between the feet, so that a foot over an edge does not lead the survey off it.
    padded = np.pad(places, [(1, 1), (0, 0)], "edge")
    line = (padded[:-2] + 2 * places + padded[2:]) / 4
    along, plan = arc_length(line), stations(line, SPACING * size)
    track = np.linspace(0, along[-1], len(plan))
    found = survey(terrain, plan, interpolate(track, along, line[:, 2]), size)
    if found.obstacle:
        raise found.obstacle.refusal("Move the character")
    return along, track, found.levels
