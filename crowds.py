"""Bake several characters together."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object

from .api import Rehearsed, performer_of, rehearse, write_take
from .bridge.crowd.populating import add_population
from .bridge.crowd.shots import read_shots
from .bridge.scene import frame_rate
from .computing import Baked, Role, perform_crowd
from .core.errors import SurefootError, named
from .core.report import Problem, Report
from .job import Job, Progress, Steps, as_part
from .numerics import lean_numerics
from .options import Options


def bake_crowd(
    cast: Mapping[Object, Mapping[str, Any]], *, progress: Progress | None = None, **shared: Any
) -> dict[Object, Report]:
    """Bake each armature with its own keywords of `bake`, so that none touches another.

    The `shared` keywords serve whoever does not have their own. Bad input, or a jam that cannot be
    solved, raises `SurefootError` and changes nothing.
    """
    if not isinstance(cast, Mapping) or not all(isinstance(o, Mapping) for o in cast.values()):
        raise SurefootError('Give the crowd as {armature: {"goal": object}, ...}.')
    options = {}
    for armature, own in cast.items():
        with named(getattr(armature, "name", str(armature))):
            options[armature] = Options(**{**shared, **own})
    return prepare_crowd(options).run(progress)


def populate(
    characters: Collection,
    entrances: Sequence[Object],
    exits: Sequence[Object],
    seats: Sequence[Object] = (),
    *,
    count: int = 20,
    progress: Progress | None = None,
    **shared: Any,
) -> dict[Object, Report]:
    """Make `count` linked copies of the characters, in a new collection, and bake them as a crowd.

    They start round the `entrances`. Some sit on the `seats`, and the rest go to the `exits`. The
    `shared` keywords are those of `bake`. If it fails, no copy is left.
    """
    entrances, exits, seats = (
        [each] if isinstance(each, Object) else [*each] for each in (entrances, exits, seats)
    )
    population = add_population(characters, count, entrances, exits, seats, Options(**shared))
    try:
        return prepare_crowd(population.cast).run(progress)
    except BaseException:
        population.remove()
        raise


@lean_numerics()
def prepare_crowd(cast: Mapping[Object, Options]) -> Job[dict[Object, Report]]:
    if not cast:
        raise SurefootError("The crowd has nobody in it. Pick some armatures.")
    shots, scene = read_shots(cast), bpy.context.scene
    roles = [
        Role(
            armature.name,
            shot.brief,
            performer_of(options),
            is_fixed=options.keep_timing or bool(shot.approved),
            moved=shot.moved,
        )
        for (armature, options), shot in zip(cast.items(), shots, strict=True)
    ]

    members = list(zip(shots, cast.values(), strict=True))

    def rehearse_all(takes: list[Baked]) -> Steps[list[Rehearsed]]:
        done = list[Rehearsed]()
        for (shot, options), take in zip(members, takes, strict=True):
            with named(shot.rig.armature.name):
                own = rehearse(shot, options, take)
                done.append((yield from as_part(own, len(done), len(members))))
        return done

    def finish(done: list[Rehearsed]) -> dict[Object, Report]:
        each = zip(cast, members, done, strict=True)
        return {armature: write_take(*member, own) for armature, member, own in each}

    compute = partial(perform_crowd, roles, scene.frame_end / frame_rate(scene))
    return Job(compute, finish, rehearse_all)


def summed(reports: Mapping[Object, Report]) -> Report:
    """One report for a crowd: the worst figures, and each note and problem with its owner."""
    members = {armature.name: report for armature, report in reports.items()}
    problems = [
        Problem(each.frame, f'"{name}": {each.message}')
        for name, report in members.items()
        for each in report.problems
    ]
    return Report(
        frame_start=min(report.frame_start for report in members.values()),
        frame_end=max(report.frame_end for report in members.values()),
        steps=sum(report.steps for report in members.values()),
        sink=max(report.sink for report in members.values()),
        slide=max(report.slide for report in members.values()),
        problems=tuple(sorted(problems, key=lambda each: each.frame)),
        notes=tuple(f'"{name}": {note}' for name, each in members.items() for note in each.notes),
        members=members,
    )
