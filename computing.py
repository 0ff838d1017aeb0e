"""The slow middle of each job. A child process with no Blender runs these, so they take and
return plain data, and this module never imports `bpy`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module, metadata
from typing import TYPE_CHECKING, cast

import numpy as np

from .core.arrays import Floats
from .core.check import check
from .core.check.company import check_company, track_of
from .core.check.sizes import check_sizes
from .core.errors import SurefootError, named
from .core.motion.character import ADULT_LEG, Character
from .core.motion.pose import leg_length
from .core.motion.signals import spells
from .core.performance import Performance
from .core.pipeline import Source, make_plan, perform
from .core.plan import MotionPlan
from .core.planning.crowd.tracks import Cylinder, Trajectory
from .core.recall import recalling
from .core.record import Record, ground_under
from .core.report import Problem, Report
from .core.request import Clips, Request
from .core.revisions.joining import joined
from .core.revisions.locks import Locks
from .core.sources.carrying import carried_performance
from .core.sources.crowd import Entrant, plan_crowd
from .core.terrain.ground import Ground
from .core.terrain.scene import Scene
from .core.terrain.surface import Surface
from .core.terrain.terrain import Terrain
from .job import Progress
from .parallel import in_parallel, workers

if TYPE_CHECKING:
    from .core.simulation.chairs import Chair
    from .core.simulation.policy.network import Weights
    from .core.simulation.rollout import Rollout, Simulated
    from .core.sources.headset.sensors import Sensors

_LENIENCE = 4.0  # Simulated feet sink and slide more than baked ones may.
_EFFORTS = (0.025, 0.25, 3.0)  # s to perform a plain walk, one with seats or rides, and physics.
_ASTRAY = 0.2  # m, for an adult. A head this far from the headset is reported.


@dataclass(frozen=True)
class Brief:
    """All that a bake is made from. On a `deck`, all of it is in that deck's frame."""

    character: Character
    clips: Clips
    scene: Scene
    request: Request
    source: Source
    locks: Locks | None = None
    deck: Surface | None = None
    traffic: tuple[Trajectory, ...] = ()

    def plan(self) -> MotionPlan:
        return make_plan(self.character, self.clips, self.scene.terrain, self.request, self.source)

    def take(self, performance: Performance) -> "Baked":
        """With any locked frames put in, and checked."""
        locks, first_frame = self.locks, self.request.first_frame
        size = leg_length(self.character, performance.clip)
        whole = replace(self.scene, surfaces=(*self.scene.surfaces, *performance.surfaces))
        scene = whole.near(performance.root, 4 * size)
        if locks:
            clock = np.arange(len(performance.clip)) / performance.clip.fps
            performance = joined(self.character, performance, locks, Ground(scene, clock))
        report = check(
            self.character, performance, scene, first_frame, source=self.clips.source.clip
        )
        if self.traffic:
            report = _with_problems(
                report, check_company(performance, self.traffic, size, first_frame)
            )
        if self.scene.resized:
            report = _with_problems(report, check_sizes(performance, whole, size, first_frame))
        record = Record.of(
            performance, first_frame, size, (self.scene if performance.surfaces else scene).still
        )
        if locks:
            report = locks.reported(report, ground_under(locks.record, self.scene.still))
            kept = np.flatnonzero(locks.mask(len(record.root)))
            record.ground[kept] = locks.record.ground[kept]
        if self.deck:
            performance = carried_performance(performance, self.deck)
            record = replace(record, root=performance.root, heading=performance.heading)
        return Baked(performance, replace(report, footfalls=record.footfalls()), record)


def _with_problems(report: Report, more: Iterable[Problem]) -> Report:
    found = sorted((*report.problems, *more), key=lambda each: each.frame)
    return replace(report, problems=tuple(found))


@dataclass(frozen=True)
class Baked:
    performance: Performance
    report: Report
    record: Record
    rollout: "Rollout | None" = None


def solve(brief: Brief, _progress: Progress | None) -> Baked:
    given = brief.character, brief.clips, brief.scene.terrain, brief.request, brief.source
    with recalling(brief.clips.stamp):
        return brief.take(perform(*given))


@dataclass(frozen=True)
class Role:
    """A member of a crowd. One who `is_fixed` keeps its own route and timing, whoever comes.

    A twin's brief has the clips of another, from whose place it has `moved`.
    """

    name: str
    brief: Brief
    performer: Callable[[Brief, Progress | None], Baked]
    is_fixed: bool
    moved: Floats | None

    @property
    def entrant(self) -> Entrant:
        brief = self.brief
        given = brief.character, brief.clips, brief.scene, brief.request, brief.traffic
        return Entrant(self.name, *given, brief.deck, self.moved)

    @property
    def effort(self) -> float:
        """Roughly, the seconds that it takes to perform."""
        request, scene = self.brief.request, self.brief.scene
        is_plain = not (
            scene.surfaces or request.rails or any(s.sit or s.play for s in request.stops)
        )
        return _EFFORTS[2 if self.performer is simulate else not is_plain]

    def among(self, tracks: Sequence[Trajectory]) -> "Role":
        """With more traffic, which is given in the world."""
        brief = self.brief
        if deck := brief.deck:
            epoch = brief.request.first_frame / brief.request.fps
            tracks = [each.carried(deck.undone, epoch) for each in tracks]
        return replace(self, brief=replace(brief, traffic=(*brief.traffic, *tracks)))

    def perform(self) -> Baked:
        with named(self.name):
            return self.performer(self.brief, None)


def perform_crowd(roles: Sequence[Role], until: float, progress: Progress | None) -> list[Baked]:
    """Those who are not fixed idle until the scene's second `until`, or the last has arrived."""
    tell, takes, fixed = progress or (lambda _: None), {}, list[Trajectory]()
    for role in (role for role in roles if role.is_fixed):
        takes[id(role)] = take = role.among(fixed).perform()
        body, first = Cylinder.usual(role.name, take.record.size), take.record.first_frame
        fixed.append(track_of(take.performance, body, first))
        until = max(until, take.report.frame_end / take.record.fps)
    if free := [role for role in roles if not role.is_fixed]:
        entrants = [role.among(fixed).entrant for role in free]
        with workers(sum(role.effort for role in free), __name__) as children:
            parts = plan_crowd(entrants, until, lambda share: tell(share / 2))
            tasks = [
                replace(role, brief=replace(role.brief, source=part, traffic=part.traffic)).perform
                for role, part in zip(free, parts, strict=True)
            ]
            done = in_parallel(tasks, children, lambda share: tell((1 + share) / 2))
        takes.update(zip(map(id, free), done, strict=True))
    return [takes[id(role)] for role in roles]


def loop(brief: Brief, _progress: Progress | None) -> Baked:
    from .core.loops.seamless import perform_loop

    performance, figures = perform_loop(
        brief.character, brief.clips, brief.scene.terrain, brief.request
    )
    take = brief.take(performance)
    report = replace(take.report, loop=figures, notes=(*take.report.notes, figures.note()))
    return Baked(performance, report, replace(take.record, is_loop=True, is_on_the_spot=True))


def stream(brief: Brief, _progress: Progress | None) -> Baked:
    from .core.live.stream import perform_live

    return brief.take(
        perform_live(brief.character, brief.clips.source.clip, brief.scene.terrain, brief.request)
    )


def simulate(brief: Brief, progress: Progress | None) -> Baked:
    require_mujoco("Physics")
    from .core.simulation.controller.performer import simulate

    performer = partial(
        simulate, progress=progress, first_frame=brief.request.first_frame, deck=brief.deck
    )
    given = brief.character, brief.clips, brief.scene.terrain, brief.request, brief.source
    done = cast("Simulated", perform(*given, performer))
    take, notes = brief.take(done), done.figures.notes() if done.figures else []
    report = replace(take.report, physics=done.figures, notes=(*take.report.notes, *notes))
    return replace(take, report=report, rollout=done.rollout)


def follow(
    character: Character,
    sensors: "Sensors",
    terrain: Terrain,
    weights: "Weights",
    tries: int,
    chairs: Sequence["Chair"],
    first_frame: int,
    delay: float | None,
    progress: Progress | None,
) -> tuple["Simulated", Report]:
    require_mujoco("Tracking")
    from .core.simulation.policy.performer import Tracker
    from .core.sources.headset.source import Headset

    tracker = Tracker(weights, tries, chairs, first_frame, progress)
    if delay is None:
        given = Clips.of(character.rest), terrain, Request(sensors.fps, first_frame=first_frame)
        source = Headset(sensors, weights.estimator)
        done = cast("Simulated", perform(character, *given, source, tracker))
    else:
        done = tracker.stream(character, sensors, terrain, delay)
    report = check(character, done, Scene(terrain), first_frame, _LENIENCE)
    size = leg_length(character, character.rest) / ADULT_LEG
    return done, _with_errors(report, done, size, first_frame)


def _with_errors(report: Report, done: "Simulated", size: float, first_frame: int) -> Report:
    errors = done.errors
    means = f"Mean distance from the sensors: head {100 * errors[:, 0].mean():.1f} cm"
    notes = [
        means + (f", hands {100 * errors[:, 1:].mean():.1f} cm." if errors[:, 1:].size else ".")
    ]
    falls = (Problem(first_frame + n, "The body fell, and is stood up again") for n in done.falls)
    problems = [*report.problems, *falls]
    for first, stop in spells(errors[:, 0] > _ASTRAY * size):
        worst = first + int(np.argmax(errors[first:stop, 0]))
        message = f"The head is {100 * errors[worst, 0]:.0f} cm from the headset"
        problems.append(Problem(int(first_frame + worst), message))
    problems.sort(key=lambda problem: problem.frame)
    return replace(report, notes=(*report.notes, *notes), problems=tuple(problems))


def require_mujoco(work: str) -> None:
    """`mujoco` and `mujoco-core` share a folder, so one installed over the other breaks both."""
    try:
        import_module("mujoco.batch")  # The newest part that is needed.
    except Exception as error:  # What a mixture of two versions raises cannot be foreseen.
        cure = "Where it has a wheel, run: pip install --upgrade mujoco-core"
        if older := next(iter(metadata.distributions(name="mujoco")), None):
            cure = (
                f"The package mujoco {older.version} clashes with mujoco-core. "
                "Run: pip uninstall -y mujoco mujoco-core, and then: pip install mujoco-core"
            )
        cause = str(error).partition("\n")[0]
        raise SurefootError(
            f"{work} needs MuJoCo, which cannot be loaded here ({cause}). {cure}"
        ) from error
