"""The one way in: the panel, the command and scripts all call these."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from .bridge.animation import write_result
from .bridge.animation.channels import Channels
from .bridge.animation.keys import Keyer, write_keys
from .bridge.animation.proof import proofed
from .bridge.animation.result import posing
from .bridge.animation.stack import push_result
from .bridge.chairs import key_chairs
from .bridge.editing.footprints import footprints
from .bridge.editing.laying import lay_footprints
from .bridge.editing.locks import store_locks
from .bridge.editing.markers import mark_footfalls
from .bridge.editing.polish import follow_up
from .bridge.editing.records import store_record
from .bridge.editing.splicing import Surroundings, blended_frames, keeping, spliced
from .bridge.editing.trails import store_trails
from .bridge.files.reading import external_files
from .bridge.files.writing import check_destination, check_folder
from .bridge.scene import check_character, include_frames
from .bridge.shot import Shot, read_shot
from .bridge.tags import IN_CROWD, KEPT_TIMING
from .computing import Baked, Brief, loop, simulate, solve, stream
from .core.performance import in_place
from .core.report import Report
from .core.revisions.events import events_of
from .job import Job, Progress, Steps
from .numerics import lean_numerics
from .options import Options
from .outputs import filling


def bake(armature: Object, *, progress: Progress | None = None, **options: Any) -> Report:
    """Fit an armature's walk to the scene, and make the result play.

    The keywords are the fields of `Options`. The character follows `path`, then visits `stops`,
    or `sit` and then `goal`; with none it goes straight on. Edits to its footprints are obeyed.
    Bad input raises `SurefootError` and changes nothing. So does whatever `progress` raises.
    """
    return prepare_bake(armature, Options(**options)).run(progress)


def plan(armature: Object, **options: Any) -> Report:
    """Lay the footprints that `bake` would step on, as objects. The animation is left alone."""
    return prepare_plan(armature, Options(**options)).run()


def export_clip(
    armature: Object,
    file: str | PathLike[str],
    name: str | None = None,
    *,
    root_bone: bool = False,
    bones: Mapping[str, str] | None = None,
) -> list[str]:
    """Write the character alone, with its result as one take, for a game engine. Returns notes.

    The take has the file's `name` unless it is given one. The open file is not changed.
    """
    from .bridge.engines.exporting import save_clip

    check_character(armature)
    file, inputs = Path(file), external_files()
    check_destination(file, [*inputs, *map(Path, filter(None, [bpy.data.filepath]))])
    return save_clip(
        file, armature, file.stem if name is None else name, root_bone, bones, inputs
    ).notes


@lean_numerics()
def prepare_plan(armature: Object, options: Options) -> Job:
    options = replace(options, physics=False, export_sim=None)
    shot = read_shot(armature, options)

    def finish(take: Baked) -> Report:
        _show_plan(shot, take)
        return replace(take.report, notes=(*take.report.notes, *shot.notes))

    return Job(partial(performer_of(options), shot.brief), finish)


@lean_numerics()
def prepare_bake(armature: Object, options: Options) -> Job:
    """A bake in parts, of which the slow ones leave Blender free."""
    shot = read_shot(armature, options)
    if options.export_sim:
        check_folder(Path(options.export_sim))

    compute = partial(performer_of(options), shot.brief)
    return Job(compute, partial(write_take, shot, options), partial(rehearse, shot, options))


def performer_of(options: Options) -> Callable[[Brief, Progress | None], Baked]:
    chosen = (options.physics, simulate), (options.live, stream), (options.loop, loop)
    return next((performer for is_on, performer in chosen if is_on), solve)


class Rehearsed(NamedTuple):
    """A `take`, the `channels` that make the rig play it, and what is to `key` them."""

    take: Baked
    channels: Channels
    key: Keyer


def rehearse(shot: Shot, options: Options, take: Baked) -> Steps[Rehearsed]:
    """All that can be done before the file is changed."""
    first_frame, approved = shot.request.first_frame, shot.approved
    shown = in_place(take.performance) if options.in_place else take.performance
    keyed = posed = yield from posing(shot.rig, shot.source, shown, first_frame)
    if shot.around:
        keyed, first_frame = spliced(shot.around, keyed, first_frame), shot.around.first_frame
    exact = None
    if approved:
        around = Surroundings(approved.channels, first_frame, shot.source.origin.unkeyed)
        keyed, exact = keeping(around, approved.locks, keyed), approved.locks.mask(keyed.length)
    if not options.thin:
        return Rehearsed(take, posed, lambda action: write_keys(action, keyed, first_frame))
    from .bridge.editing.thinning import thinning

    whole = None if shot.around or approved else shown.clip
    key = yield from thinning(shot.rig, options.thin, keyed, first_frame, exact, whole)
    return Rehearsed(take, posed, key)


def write_take(shot: Shot, options: Options, rehearsed: Rehearsed) -> Report:
    (take, channels, key), rig, first_frame = rehearsed, shot.rig, shot.request.first_frame
    notes = [*take.report.notes, *shot.notes]
    if take.rollout and options.export_sim:
        with filling(Path(options.export_sim), notes) as folder:
            take.rollout.export(folder)
    performance, record = take.performance, take.record
    if options.in_place:
        performance = in_place(performance)
        record = replace(
            record, root=performance.root, heading=performance.heading, is_on_the_spot=True
        )
    result = write_result(rig, shot.source, performance, first_frame, notes, channels, key)
    store_record(rig.armature, result, record)
    store_locks(rig.armature, shot.locked)
    polished = [] if shot.around else shot.polished
    notes += follow_up(
        rig.armature, polished, events_of(record) if polished else [], options.carry_polish
    )
    report = replace(take.report, notes=tuple(notes))
    margin = blended_frames() if shot.around else 0
    if shot.moved is None:  # The first of its kind stands for a twin.
        report = proofed(report, rig, shot.source, performance.clip, options.thin, margin)
    if shot.in_crowd:
        result[IN_CROWD] = True
    result[KEPT_TIMING], redone = shot.source.keep_timing, None
    if shot.around:
        redone, whole = range(report.frame_start, report.frame_end + 1), shot.around.frames
        note = f"Frames {redone[0]}-{redone[-1]} were redone, and the figures are theirs."
        report = replace(
            report, frame_start=whole[0], frame_end=whole[-1], notes=(*report.notes, note)
        )
    seats = zip((stop.target for stop in options.itinerary), shot.request.stops, strict=True)
    keyed = key_chairs(rig.armature, list(seats), take.performance, first_frame)
    report = replace(report, notes=(*report.notes, *keyed))
    if options.nla:
        push_result(rig.armature)
    include_frames(rig.scene, report.frame_start, report.frame_end)
    footfalls = take.performance.footsteps if options.markers else ()
    mark_footfalls(rig.armature, shot.marks, footfalls, first_frame, redone)
    if footprints(rig.armature) and not options.has_course:
        _show_plan(shot, take)
    return replace(report, action=result.name)


def _show_plan(shot: Shot, take: Baked) -> None:
    lay_footprints(shot.rig.armature, take.performance, shot.edits, shot.hand_edits)
    store_trails(shot.rig.armature, shot.rig.character, take.performance, take.report)
