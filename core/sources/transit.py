"""The sources for a route, and for kept timing, in a scene that moves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact
from ..errors import SurefootError
from ..gait.clip_set import ClipSet
from ..goals.look_at import LookAt
from ..kinematics.joint_limits import max_step
from ..kinematics.sole import Sole
from ..motion.character import Character
from ..plan import MotionPlan
from ..planning.ahead import drawn_line, line_ahead
from ..planning.journey import Journey, find_ways, walk_ways
from ..planning.schedule import Schedule
from ..planning.stepper import Stepper
from ..planning.transit.conveyors import find_conveyors
from ..planning.transit.footfalls import carried_footsteps
from ..planning.transit.itinerary import Transit
from ..planning.transit.paths import follow_path
from ..planning.transit.revolving import find_passages
from ..planning.transit.riding import Ride
from ..planning.transit.shuttles import find_shuttles
from ..planning.transit.trip import Mount, Trip
from ..planning.transit.walking import Pedestrian
from ..planning.turning import stand_at
from ..request import Clips, Request, Stop
from ..terrain.ground import bearer_of
from ..terrain.scene import Scene
from ..terrain.surface import Surface
from ..terrain.terrain import Terrain
from .carrying import off_the_stage
from .kept_timing import keep_timing
from .route import acts_of, stepper_of, varied, walk_journey

_GLANCE = np.array([0.9, 0.3])  # s before such a step, between which it is looked at.
_HEAD_SHARE = 0.55  # Of that look. The eyes give the rest.
_TEMPTING = 10.0  # Leg lengths from a way within which a ride may be the better one.


def follow_moving_route(
    surfaces: tuple[Surface, ...],
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
) -> MotionPlan:
    """`surfaces` move some of the terrain's objects from where they are as the shot opens."""
    clip_set = ClipSet.of(character, clips, request.style.stance_width)
    stepper = stepper_of(clip_set)
    trip = trip_by(transit_of(clip_set, stepper, clips, Scene(terrain, surfaces), request))
    timed = varied(stepper, trip.journey, request)
    scene = Scene(terrain, surfaces)
    return walk_mounted(clip_set, clips, trip.journey, trip.mounts, timed, scene, request)


def walk_mounted(
    clip_set: ClipSet,
    clips: Clips,
    journey: Journey,
    mounts: Sequence[Mount],
    timed: Schedule,
    scene: Scene,
    request: Request,
) -> MotionPlan:
    plan = walk_journey(clip_set, clips, journey, timed, request)
    glances = _glances(journey, mounts, timed.lands, request.style.gaze)
    return off_the_stage(replace(plan, goals=(*plan.goals, *glances)), mounts, timed.lands, scene)


def transit_of(
    clip_set: ClipSet, stepper: Stepper, clips: Clips, scene: Scene, request: Request
) -> Transit:
    """With the scene's rides found."""
    # What a hand is to hold is walked up to, and not waited for.
    held = {part for hold in request.holds for each in hold.moving for part in each.parts}
    scene = Scene(
        scene.terrain, tuple(each for each in scene.surfaces if held.isdisjoint(each.parts))
    )
    conveyors, shuttles = find_conveyors(scene, stepper.bulk), find_shuttles(scene, stepper.bulk)
    conveyed = frozenset(member for each in conveyors for member in each.members)
    shuttles = [each for each in shuttles if each.surface not in conveyed]
    acts = partial(acts_of, clip_set, clips, request=request)
    floors = frozenset(each.surface for each in shuttles)
    pedestrian = Pedestrian(stepper, scene, request, acts, clips.idle is not None, conveyed, floors)
    passages = list(find_passages(scene, stepper.bulk))
    pedestrian = replace(pedestrian, revolving=frozenset(each.door for each in passages))
    return Transit(pedestrian, shuttles, conveyors, passages)


def trip_by(transit: Transit) -> Trip:
    return _undisturbed(transit) or _travelled(transit)


def _glances(
    journey: Journey, mounts: Sequence[Mount], lands: Floats, gaze: float
) -> Iterator[LookAt]:
    """One looks down at each step from the floor onto something that moves, or back."""
    for at, (last, new) in enumerate(pairwise(mounts), 1):
        if (last.bearer is None) != (new.bearer is None):
            place, (early, late) = journey.footholds[at].position[None], lands[at] - _GLANCE
            yield LookAt(np.zeros(1), place, _HEAD_SHARE * gaze, (early, late))


def keep_timing_on(
    surfaces: tuple[Surface, ...],
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
) -> MotionPlan:
    """Kept timing, in which the body is carried on by whatever its last footfall is on."""
    scene, mounts = Scene(terrain, surfaces), list[Mount]()

    def place(
        footfalls: Sequence[Contact], soles: Sequence[Sole], _: Terrain, size: float
    ) -> list[Contact]:
        footsteps, mounts[:] = carried_footsteps(footfalls, soles, scene, size)
        return footsteps

    plan = keep_timing(character, clips, terrain, request, place)
    return off_the_stage(plan, mounts, np.array([step.lands for step in plan.footsteps]), scene)


def _undisturbed(transit: Transit) -> Trip | None:
    """The route as in a still scene, if nothing that moves has any bearing on it."""
    pedestrian = transit.pedestrian
    stepper, request, scene = pedestrian.stepper, pedestrian.request, pedestrian.scene
    if any(map(transit.bearer, request.stops)):
        return None
    try:
        terrain = scene.still
        ways, notes = find_ways(
            stepper, terrain, request, pedestrian.acts(terrain), None, pedestrian.find
        )
        walk = partial(pedestrian.steering, Mount(), ways[-1])
        journey = walk_ways(stepper, terrain, request, ways, pedestrian.stands, walk=walk)
        journey = replace(journey, notes=notes)
    except SurefootError:
        return None
    trip = Trip(stepper, stepper.origin[None], Mount(), request.start, journey)
    trip = replace(trip, mounts=[Mount()] * len(journey.footholds))
    near = scene.near(
        np.array([hold.position for hold in journey.footholds]), _TEMPTING * stepper.size
    )
    has_rides = any(each in pedestrian.conveyed | pedestrian.floors for each in near.movers)
    return trip if not (has_rides and request.stops) and pedestrian.is_free(trip) else None


def _travelled(transit: Transit) -> Trip:
    pedestrian = transit.pedestrian
    stepper, request, scene = pedestrian.stepper, pedestrian.request, pedestrian.scene
    line, start, notes = None, stepper.origin, list[str]()
    if request.path:
        line, level, notes = drawn_line(stepper, request.path, scene.terrain)
        start = np.append(line[0, :2], level)
    elif not request.stops:
        ahead = line_ahead(stepper, scene.terrain)
        line = np.column_stack([ahead, np.full(len(ahead), start[2])])
    bearer = bearer_of(scene, start, 0.0, max_step(stepper.size))
    trip = Trip(stepper, start[None], Mount(bearer=bearer), request.start, Journey([], [], notes))
    for conveyor in (each for each in transit.conveyors if bearer in each.members):
        feet = stand_at(stepper, scene.terrain, start, stepper.heading)
        feet[-1] = replace(feet[-1], pause=0.1)
        trip = Ride(pedestrian, conveyor).ridden(
            trip.with_footholds(feet, trip.aboard, trip.aboard)
        )
    if line is not None:
        end = Stop("", line[-1], wait=0 if request.stops else None, arrive=request.arrive)
        trip = follow_path(transit, trip, line, end)
    for stop in request.stops:
        trip = transit.to_stop(trip, stop, stop is request.stops[-1])
    return trip
