"""A clip and a scene go in; a performance comes out."""

from dataclasses import replace

from .gait.toe_heel import Anchors, default_anchors
from .gait.walk import analyse_walk
from .motion.character import HIPS, Character
from .motion.clip import Clip
from .motion.pose import leg_length
from .performance import Performance
from .planning.journey import plan_journey
from .request import Request
from .solve.solver import remap
from .sources.kept_timing import keep_timing
from .sources.locomotion import pace
from .sources.sitting.sit import sit
from .terrain.terrain import Terrain


def perform(
    character: Character,
    source: Clip,
    terrain: Terrain,
    request: Request,
    anchors: Anchors | None = None,
) -> Performance:
    anchors, reach = anchors or default_anchors(), 2 * leg_length(character, source)
    if request.live:
        from .live.stream import perform_live

        return perform_live(character, source, terrain, request, anchors)
    if request.keep_timing:
        terrain = terrain.near(source.positions[:, HIPS], reach)
        draft = keep_timing(character, source, terrain, request)
        return remap(draft, terrain, anchors, request.fps)

    walk = replace(analyse_walk(character, source), style=request.style)
    journey = plan_journey(walk, terrain, request)
    draft = pace(walk, journey.footholds)
    terrain = terrain.near(draft.root, reach)
    performance = remap(draft, terrain, anchors, request.fps)
    for visit in journey.visits:
        if visit.seat:
            start, rises = draft.footsteps[visit.arrives].lands, visit is not journey.visits[-1]
            performance = sit(
                walk, performance, visit.seat, start, visit.wait, rises, request.sitting
            )
    return replace(performance, notes=tuple(journey.notes))
