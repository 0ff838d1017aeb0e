"""Move each of a clip's own footfalls to the nearest sound foothold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact
from ..contacts.footholds import rest_feet, score_footholds
from ..errors import SurefootError, place
from ..kinematics.sole import Sole
from ..motion.rotations import about_z
from ..motion.signals import arc_length, interpolate
from ..terrain.terrain import Terrain
from .survey import MAX_STEP, SPACING, stations, survey

# Where a foot may go instead, in leg lengths to its right and ahead.
_MOVES = np.stack(np.meshgrid([0, -0.07, 0.07, -0.14, 0.14], np.arange(-24, 25) / 80, 0.0), -1)
_MOVE_COST = 60.0
_SOUND, _FAIR = 0.5, 2.0  # Costs. Any curve of the ground lies between the two.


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
            moved[index] = Contact.on(replace(hold, hurdle=hurdle), step.lands, step.lifts)
    return moved


def _levels(terrain: Terrain, places: Floats, size: float) -> tuple[Floats, Floats, Floats]:
    """Distances to each footfall and to each station of the line between them, and its levels."""
    # Midway between the feet, so that a foot over an edge does not lead the survey off it.
    padded = np.pad(places, [(1, 1), (0, 0)], "edge")
    line = (padded[:-2] + 2 * places + padded[2:]) / 4
    along, plan = arc_length(line), stations(line, SPACING * size)
    track = np.linspace(0, along[-1], len(plan))
    found = survey(terrain, plan, interpolate(track, along, line[:, 2]), size, upright=False)
    if found.obstacle:
        raise found.obstacle.refusal("Move the character")
    return along, track, found.levels


def sound_places(
    terrain: Terrain,
    sole: Sole,
    places: Floats,
    headings: Floats,
    size: float,
    reluctance: float = 0.0,
) -> Floats:
    """The nearest sound place (n, 3) for the sole to each of `places`.

    `reluctance` prices a change of level, by its square in leg lengths.
    """

    def costs(at: Floats, facing: Floats) -> tuple[Floats, Floats]:
        scores = score_footholds(terrain, sole, at, facing, size)
        within = np.abs(scores.height - at[:, 2]) < MAX_STEP * size
        climb = reluctance * ((scores.height - at[:, 2]) / size) ** 2
        return np.where(within, scores.cost + climb, np.inf), scores.height

    cost, heights = costs(places, headings)
    chosen, moves = np.column_stack([places[:, :2], heights]), _MOVES.reshape(-1, 3)
    for index in np.flatnonzero(cost > _SOUND):
        # Straight ahead or back nearly always serves. Sideways is tried only if it might do better.
        for some in (moves[moves[:, 0] == 0], moves):
            trials = places[index] + size * some @ about_z(headings[index]).T
            cost, heights = costs(trials, np.full(len(trials), headings[index]))
            best = (cost + _MOVE_COST * (some**2).sum(1)).argmin()
            if cost[best] < _FAIR:
                break
        if not np.isfinite(cost[best]):
            raise SurefootError(
                f"There is nowhere to put a foot near {place(places[index])}: the ground is too "
                "narrow, too steep or too broken. Move the character, or add a floor there."
            )
        chosen[index] = *trials[best, :2], heights[best]
    return chosen
