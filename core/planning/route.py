"""A line over the ground, with the level that a walker is on at each point of it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..motion.rotations import heading_of, unit
from ..motion.signals import smooth
from ..terrain.terrain import Terrain
from .room import sidestep
from .survey import SPACING, stations, survey

_CORNER = 0.2  # Leg lengths over which a corner is rounded.
_RUNNERS_CORNER = 0.6  # The same in a run, where there is room.
_OVERRUN = 0.8  # Leg lengths: half of a long step.


@dataclass(frozen=True)
class Route:
    """Stations `spacing` apart: `points` (n, 3) on the ground, and `headings` (n,).

    The walk runs from station `start` to `end`. A little more lies beyond each, where there is
    ground, for the foot that trails or leads.
    """

    points: Floats
    headings: Floats
    spacing: float
    start: int
    end: int


def lay_route(
    terrain: Terrain, line: Floats, level: float, size: float, runs: bool = False
) -> Route:
    """Follow `line` (n, 2 or 3) in plan, from ground no more than a step above `level`."""
    spacing = SPACING * size
    for corner in (_RUNNERS_CORNER, _CORNER)[not runs :]:
        plan = stations(smooth(stations(line, spacing), corner / SPACING), spacing)
        if not (found := survey(terrain, plan, level, size)).obstacle:
            break
    if found.obstacle:
        raise found.obstacle.refusal()
    points = np.column_stack([plan, found.levels])
    shift = sidestep(terrain, points, size)
    if shift.any():
        plan = stations(plan + shift, spacing)
        found = survey(terrain, plan, level, size)
        points = points if found.obstacle else np.column_stack([plan, found.levels])
    before = _overrun(terrain, points[1], points[0], size)
    after = _overrun(terrain, points[-2], points[-1], size)
    whole = np.concatenate([before[::-1], points, after])
    headings = np.unwrap(heading_of(np.gradient(whole, axis=0)))
    return Route(whole, headings, spacing, len(before), len(before) + len(points) - 1)


def _overrun(terrain: Terrain, inner: Floats, end: Floats, size: float) -> Floats:
    steps = np.arange(round(_OVERRUN / SPACING))[:, None] * SPACING * size
    plan = end[:2] + steps * unit((end - inner)[:2])
    levels = survey(terrain, plan, end[2], size).levels
    return np.column_stack([plan[: len(levels)], levels])[1:]
