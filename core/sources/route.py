"""The source for a route: plan the footholds, lay the clips over them, and do each stop's act."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats
from ..gait.clip_set import ClipSet
from ..goals.ballistic import Ballistic
from ..goals.follow_through import FollowThrough
from ..goals.gaze import Gaze
from ..goals.posture import KeepLevel, Lean, LeanIn, SteadyHead, incline_of
from ..goals.shoulders import TurnShoulders
from ..motion.character import Character
from ..plan import Goal, MotionPlan, Trace
from ..planning.bulk import Bulk
from ..planning.journey import Act, Acts, Journey, plan_journey
from ..planning.schedule import Schedule, schedule
from ..planning.seats.seat import find_seat
from ..planning.seats.site import Site
from ..planning.seats.sitter import Sitter
from ..planning.stepper import Stepper
from ..recall import recalled
from ..request import Clips, Request, Stop
from ..style import Style
from ..terrain.terrain import Terrain
from .locomotion import locomotion
from .playing import Play
from .sitting.at_table import SitAtTable
from .sitting.sit import Sit
from .sitting.ways_in import WaysIn

_TEMPO_VARIATION = 0.025  # The most that a foot lands early or late, as a share of its step.


def follow_route(
    character: Character, clips: Clips, terrain: Terrain, request: Request
) -> MotionPlan:
    clip_set = ClipSet.of(character, clips, request.style.stance_width)
    stepper, acts = stepper_of(clip_set), acts_of(clip_set, clips, terrain, request)
    journey = plan_journey(stepper, terrain, request, acts, stands=clips.idle is not None)
    return walk_journey(clip_set, clips, journey, varied(stepper, journey, request), request)


def varied(stepper: Stepper, journey: Journey, request: Request) -> Schedule:
    """The journey's schedule, with each foot a little early or late."""
    timed = schedule(stepper, journey.footholds)
    # What one step gains the next gives back, so that every arrival is still on time.
    early = np.random.default_rng([request.seed, 1]).uniform(-1, 1, len(timed.lands))
    early *= (
        _TEMPO_VARIATION
        * request.style.variation
        * timed.seconds
        * [not hold.pause for hold in journey.footholds]
    )
    early[[0, 1, -1]] = 0
    return replace(timed, lands=timed.lands - early)


def walk_journey(
    clip_set: ClipSet, clips: Clips, journey: Journey, timed: Schedule, request: Request
) -> MotionPlan:
    style = request.style
    plan = locomotion(clip_set, journey, timed, request)
    turns = np.transpose([(hold.turned, hold.twist) for hold in journey.footholds])
    plan = replace(plan, goals=(*_goals(plan, style), TurnShoulders(timed.lands, *turns)))
    trace = Trace(journey.footholds, timed.lands, timed.seconds, journey.reached)
    plan = replace(plan, trace=trace)
    for visit in journey.visits:
        if isinstance(visit.act, Sit | Play):
            plan = visit.act.over(plan, float(timed.lands[visit.arrives]))
        elif isinstance(visit.act, SitAtTable):
            plan = visit.act.over(plan, timed.lands[[visit.arrives, *visit.later]])
    if clips.acting:
        plan = replace(plan, guide=clips.acting.over(plan.character, plan.guide))
    return plan


@recalled
def stepper_of(clips: ClipSet) -> Stepper:
    walk = clips.walk
    strides = clips.stride(False), clips.stride(True) if clips.run else None
    return Stepper(
        walk.soles,
        walk.size,
        clips.stance,
        *strides,
        walk.runs,
        walk.origin,
        walk.heading,
        walk.distance,
        Bulk.of(walk),
    )


def acts_of(clip_set: ClipSet, clips: Clips, terrain: Terrain, request: Request) -> Acts:
    return partial(_act, clip_set, clips, terrain, request)


def _act(
    clip_set: ClipSet,
    clips: Clips,
    terrain: Terrain,
    request: Request,
    stop: Stop,
    coming_from: Floats,
    goes_on: bool,
) -> Act | None:
    if stop.sit:
        body, sit_on = Sitter.of(clip_set), partial(Sit.on, clips, terrain, request, stop, goes_on)
        site = Site.at(body, terrain, stop, coming_from)
        ways = site and WaysIn(site, stepper_of(clip_set), terrain, sit_on)
        at_table = ways and ways.best(request.move_chairs)
        return at_table or sit_on(find_seat(body, terrain, stop, coming_from))
    if stop.play:
        return Play.at(stepper_of(clip_set), clip_set, clips, terrain, stop, coming_from)
    return None


def _goals(plan: MotionPlan, style: Style) -> tuple[Goal, ...]:
    return (
        Lean(incline_of(plan), style.lean),
        LeanIn(),
        SteadyHead(plan.root, style.head_steadiness),
        Gaze(style.gaze),
        FollowThrough(style.arm_swing),
        KeepLevel(),
        Ballistic(),
    )
