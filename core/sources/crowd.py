"""The source for a route among other people, and for each member of a crowd."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..arrays import Floats
from ..errors import named
from ..gait.clip_set import ClipSet
from ..motion.character import Character
from ..motion.rotations import heading_of, length
from ..motion.signals import arc_length, interpolate
from ..plan import MotionPlan
from ..planning.ahead import drawn_line
from ..planning.crowd.agent import Agent, agent_of
from ..planning.crowd.member import FIRST_STAND, Member, Travel
from ..planning.crowd.priorities import plan_in_turn
from ..planning.crowd.tracks import Trajectory
from ..planning.crowd.traffic import JamError, Traffic
from ..planning.crowd.wayfinding import Wayfinder
from ..planning.journey import Acts, Finder, Journey, Way, find_ways, walk_ways
from ..planning.navigation import find_way
from ..planning.schedule import Schedule
from ..planning.stepper import Stepper
from ..planning.transit.itinerary import Transit
from ..planning.transit.trip import Mount, Trip
from ..planning.transit.walking import Steering
from ..request import WORK_RATE, Clips, Path, Request, Stop
from ..rigging.matrices import move
from ..terrain.scene import Scene
from ..terrain.surface import Surface
from ..terrain.terrain import Terrain
from .route import acts_of, stepper_of, varied
from .seating import Seating
from .transit import transit_of, trip_by, walk_mounted

_PACE_SPREAD = 0.08  # The most that one's own speed differs from the clip's, as a share.
_PHASE_SPREAD = 0.6  # s that one may stand longer: about a step, so that nobody is in step.
_JOINING = 2.0  # Leg lengths along a shared path at which one joins it, beyond the nearest point.
_LEAST_RATE = 23.0  # Frames a second, under which a swing has too few to be solved on.
_MISSED = 0.4  # Leg lengths from its goal at which one is said to have stopped short.


@dataclass(frozen=True)
class Entrant:
    """All that one member's route is made from. On a `deck`, all of it is in that deck's frame.

    Copies of one character have the very same source clip, and have `moved` (4, 4) from its place.
    """

    name: str
    character: Character
    clips: Clips
    scene: Scene
    request: Request
    traffic: Sequence[Trajectory]
    deck: Surface | None = None
    moved: Floats | None = None


@dataclass(frozen=True)
class Assignment:
    """A member's share of the shot, as an ordinary source. `traffic` is whoever comes near."""

    request: Request
    clip_set: ClipSet
    journey: Journey
    timed: Schedule
    mounts: Sequence[Mount]
    surfaces: tuple[Surface, ...]
    traffic: tuple[Trajectory, ...]

    def __call__(self, _: Character, clips: Clips, terrain: Terrain, __: Request) -> MotionPlan:
        given = self.journey, self.mounts, self.timed, Scene(terrain, self.surfaces), self.request
        return walk_mounted(self.clip_set, clips, *given)


def follow_among(
    surfaces: tuple[Surface, ...],
    traffic: Sequence[Trajectory],
    until: float | None,
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
) -> MotionPlan:
    """A route that is clear of other people. Given an `until`, it is as a member of their crowd."""
    entrant = Entrant(character.name, character, clips, Scene(terrain, surfaces), request, traffic)
    if until is not None:
        (part,) = plan_crowd([entrant], until, lambda _: None)
    else:
        casting = _Casting(Seating([request], traffic))
        member = casting.member(entrant, request, clips.idle is not None, find_way)
        try:
            trip, _ = member.among(Traffic(traffic))
        except JamError:
            if member.alone.footholds[-1].pause:
                raise
            # One who ends in a stand can stop short.
            member = casting.member(entrant, request, True, find_way)
            trip, _ = member.among(Traffic(traffic))
        part = casting.part(entrant, member, trip, traffic)
    return part(character, clips, terrain, request)


def plan_crowd(
    entrants: Sequence[Entrant], until: float, progress: Callable[[float], None]
) -> list[Assignment]:
    """Keep them clear of each other. All end together, and no sooner than the second `until`."""
    paths = Counter(each.request.path.name for each in entrants if each.request.path)
    decks = defaultdict[Surface | None, list[int]](list)
    seating = Seating([each.request for each in entrants], _traffic_of(entrants))
    casting, members = _Casting(seating), list[Member]()
    for at, each in enumerate(entrants):
        with named(each.name):
            joins = bool(each.request.path and paths[each.request.path.name] > 1)
            request = _individual(each.name, each.request)
            members.append(casting.member(each, request, True, Wayfinder(), joins))
        decks[each.deck].append(at)
        progress(len(members) / len(entrants) / 2)

    planned: dict[int, tuple[Trip, list[Trajectory]]] = {}
    for aboard in decks.values():
        traffic = _traffic_of([entrants[at] for at in aboard])
        own = plan_in_turn([members[at] for at in aboard], traffic, lambda s: progress((1 + s) / 2))
        planned.update(zip(aboard, own, strict=True))
    ends = [member.agent.epoch + planned[at][0].now for at, member in enumerate(members)]
    fps = entrants[0].request.fps
    last = np.ceil(max(until, *ends) * fps - 1e-6) / fps + min(1 / WORK_RATE, 0.9 / fps)
    return [
        casting.part(entrants[at], members[at], trip.waiting(last - ends[at]), near)
        for at, (trip, near) in sorted(planned.items())
    ]


@dataclass(frozen=True)
class _Casting:
    """Makes members. Copies of one character share the study of its clips, and of the rides."""

    seating: Seating
    _kinds: dict[Hashable, tuple[ClipSet, Agent]] = field(default_factory=dict)
    _transits: dict[Hashable, Transit] = field(default_factory=dict)

    def member(
        self, each: Entrant, request: Request, stands: bool, find: Finder, joins: bool = False
    ) -> Member:
        """One who `joins` a path walks to it, since several cannot all begin at its start."""
        clip_set, agent = self._kind(each)
        stepper, scene = _moved(agent.stepper, each.moved), each.scene
        if joins and request.path:
            request = replace(request, path=_joined(stepper, scene.terrain, request.path))

        def acts(terrain: Terrain) -> Acts:
            own = acts_of(clip_set, each.clips, terrain, request)
            return partial(self.seating.act, each.name, request, own)

        travel: Travel
        if scene.surfaces:
            key = id(clip_set), id(scene.terrain), id(scene.surfaces), request.holds and each.name
            if key not in self._transits:
                self._transits[key] = transit_of(clip_set, stepper, each.clips, scene, request)
            transit = self._transits[key]
            own = replace(transit.pedestrian, stepper=stepper, acts=acts, stands=stands, find=find)
            travel = partial(_by_transit, replace(transit, pedestrian=own))
        else:
            found = find_ways(stepper, scene.terrain, request, acts(scene.terrain), None, find)
            travel = partial(_on_foot, stepper, scene.terrain, *found, stands)
        body, epoch = replace(agent.body, name=each.name), request.first_frame / request.fps
        return Member.of(replace(agent, body=body, stepper=stepper, epoch=epoch), request, travel)

    def part(
        self, each: Entrant, member: Member, trip: Trip, near: Sequence[Trajectory]
    ) -> Assignment:
        journey, request = trip.journey, member.request
        journey = replace(journey, notes=journey.notes + _stopped_short(member, trip))
        timed = varied(member.agent.stepper, journey, request)
        given = trip.mounts, each.scene.surfaces, tuple(near)
        return Assignment(request, self._kind(each)[0], journey, timed, *given)

    def _kind(self, each: Entrant) -> tuple[ClipSet, Agent]:
        width = each.request.style.stance_width
        if (key := (id(each.clips.source), width)) not in self._kinds:
            clip_set = ClipSet.of(each.character, each.clips, width)
            self._kinds[key] = clip_set, agent_of(clip_set.walk, stepper_of(clip_set))
        return self._kinds[key]


def _on_foot(
    stepper: Stepper,
    terrain: Terrain,
    ways: list[Way],
    notes: list[str],
    stands: bool,
    request: Request,
    steering: Steering,
) -> Trip:
    walk = partial(steering, stage := Mount(), ways[-1])
    journey = replace(walk_ways(stepper, terrain, request, ways, stands, walk=walk), notes=notes)
    mounts = [stage] * len(journey.footholds)
    return Trip(stepper, stepper.origin[None], stage, request.start, journey, mounts)


def _by_transit(transit: Transit, request: Request, steering: Steering) -> Trip:
    own = replace(transit.pedestrian, request=request, steering=steering)
    return trip_by(replace(transit, pedestrian=own))


def _traffic_of(entrants: Sequence[Entrant]) -> list[Trajectory]:
    return list({id(track.body): track for each in entrants for track in each.traffic}.values())


def _individual(name: str, request: Request) -> Request:
    """With a pace, a phase and a seed that depend on nobody else's being there."""
    random, style = np.random.default_rng([request.seed, zlib.crc32(name.encode())]), request.style
    pace = 1 + _PACE_SPREAD * style.variation * random.uniform(-1, 1)
    phase = _PHASE_SPREAD * min(style.variation, 1) * random.random()
    return replace(
        request,
        style=replace(style, speed=style.speed * pace),
        start=request.start or FIRST_STAND + phase,
        seed=int(random.integers(2**16)),
        work_rate=_work_rate(request),
    )


def _work_rate(request: Request) -> float:
    """A member's walk is solved on the frames that are keyed, and no others, if they are enough."""
    acts = any(stop.sit or stop.play for stop in request.stops)
    return request.fps if _LEAST_RATE < request.fps < WORK_RATE and not acts else WORK_RATE


def _moved(stepper: Stepper, matrix: Floats | None) -> Stepper:
    if matrix is None:
        return stepper
    turn = float(heading_of(matrix[:3, 1]))
    return replace(stepper, origin=move(matrix, stepper.origin), heading=stepper.heading + turn)


def _joined(stepper: Stepper, terrain: Terrain, path: Path) -> Path:
    """From where the character stands, onto the path a little beyond its nearest point."""
    drawn, level, _ = drawn_line(stepper, path, terrain)
    along = np.linspace(
        0, arc_length(drawn)[-1], 2 + int(10 * arc_length(drawn)[-1] / stepper.size)
    )
    line = interpolate(along, arc_length(drawn), drawn)
    # The end of a loop is near its start.
    nearest = (length((line - stepper.origin)[:, :2]) + 0.2 * along).argmin()
    onto = min(int(along.searchsorted(along[nearest] + _JOINING * stepper.size)), len(along) - 1)
    goal = Stop(path.name, np.append(line[onto, :2], max(line[onto, 2], level)))
    lead = find_way(terrain, stepper.origin, goal, stepper.bulk)
    lead[:, 2] += line[onto, 2] - lead[-1, 2]
    return replace(path, points=np.vstack([lead, line[onto + 1 :]]))


def _stopped_short(member: Member, trip: Trip) -> list[str]:
    wanted, reached = (
        each.mounts[-1].placed.put(np.mean([hold.position for hold in each.footholds[-2:]], 0))
        for each in (member.alone, trip)
    )
    miss, stops = float(length((wanted - reached)[:2])), member.request.stops
    if not trip.footholds[-1].pause or miss < _MISSED * member.agent.stepper.size:
        return []
    goal = f'"{stops[-1].name}"' if stops else "the end of the route"
    return [f"Someone else stands at {goal}, so the walk ends {miss:.1f} m from it."]
