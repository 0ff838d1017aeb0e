"""Every foothold of a shot, from the request."""

from dataclasses import replace

from ..errors import SurefootError
from ..gait.footstep import Foothold
from ..gait.walk import Walk
from ..motion.signals import arc_length
from ..request import Request
from ..terrain.terrain import Terrain
from .ahead import SHORTEST_WALK, drawn_line, line_ahead
from .footsteps import plan_footholds
from .navigation import find_way
from .route import lay_route

_LAST_STAND = 0.7  # s


def plan_journey(walk: Walk, terrain: Terrain, request: Request) -> list[Foothold]:
    if request.path and request.stops:
        raise SurefootError("A bake follows either a path or a goal. Clear one of them.")
    if request.stops:
        line = find_way(terrain, walk.origin, request.stops[0], walk.size)
        level = line[0, 2]
        if arc_length(line)[-1] < SHORTEST_WALK * walk.size:
            raise SurefootError(
                f'"{request.stops[0].name}" is less than a step from the character. Move it.'
            )
    elif request.path:
        line, level = drawn_line(walk, request.path)
    else:
        line, level = line_ahead(walk, terrain), walk.origin[2]
    terrain = terrain.near(line, 2 * walk.size)
    route = lay_route(terrain, line, level, walk.size)
    stops = bool(request.stops)
    footholds = plan_footholds(walk, route, terrain, request.treads_per_step, stops=stops)
    if stops:
        footholds[-1] = replace(footholds[-1], pause=_LAST_STAND)
    return footholds
