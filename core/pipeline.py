"""A source makes a plan, and a performer performs it. Any source goes with any performer.

sources.route.follow_route    --+               +-- solve.solver.solve
sources.kept_timing.keep_timing +-> MotionPlan -+-- simulation.controller.performer.simulate
sources.headset.source.Headset -+               +-- simulation.policy.performer.Tracker
"""

from collections.abc import Callable
from dataclasses import replace

from .goals.stoop import Stoop
from .motion.character import Character
from .performance import Performance
from .plan import MotionPlan
from .request import Clips, Request
from .solve.solver import solve
from .sources.hands.contacts import with_hands
from .sources.route import follow_route
from .terrain.terrain import Terrain

Source = Callable[[Character, Clips, Terrain, Request], MotionPlan]
Performer = Callable[[MotionPlan, Terrain, float], Performance]
"""Its last argument is the result's frame rate."""


def perform(
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
    source: Source = follow_route,
    performer: Performer = solve,
) -> Performance:
    plan = make_plan(character, clips, terrain, request, source)
    performance = performer(plan, terrain, request.fps)
    return replace(performance, trace=plan.trace)


def make_plan(
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
    source: Source = follow_route,
) -> MotionPlan:
    """The source's plan, with the artist's own goals, the ceiling's say, and then the hands."""
    plan = source(character, clips, terrain, request)
    plan = replace(plan, goals=(*plan.goals, *request.goals, Stoop(request.style.gaze)))
    return with_hands(plan, terrain, request)
