"""A clip and a scene go in; a performance comes out."""

from .gait.walk import analyse_walk
from .motion.character import HIPS, Character
from .motion.clip import Clip
from .motion.pose import leg_length
from .performance import Performance
from .planning.journey import plan_journey
from .remapping.pacing import pace
from .remapping.remap import remap
from .remapping.timed import keep_timing
from .remapping.toe_heel import Anchors, default_anchors
from .request import Request
from .terrain.terrain import Terrain


def perform(
    character: Character,
    source: Clip,
    terrain: Terrain,
    request: Request,
    anchors: Anchors | None = None,
) -> Performance:
    reach = 2 * leg_length(character, source)
    if request.keep_timing:
        draft = keep_timing(character, source, terrain.near(source.positions[:, HIPS], reach))
    else:
        walk = analyse_walk(character, source)
        draft = pace(walk, plan_journey(walk, terrain, request))
    return remap(draft, terrain.near(draft.root, reach), anchors or default_anchors(), request.fps)
