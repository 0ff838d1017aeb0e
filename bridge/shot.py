"""Read all that a bake needs from Blender. Nothing in the scene is changed."""

from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, Object

from ..computing import Brief
from ..core import pipeline
from ..core.arrays import Floats
from ..core.deck import staying_aboard
from ..core.errors import SurefootError
from ..core.goals.look_at import LookAt
from ..core.loops.ground import course
from ..core.motion.signals import arc_length
from ..core.request import Clips, Path, Request, Take
from ..core.revisions.events import Event
from ..core.revisions.replanning import follow_around
from ..core.sources.crowd import follow_among
from ..core.sources.kept_timing import keep_timing
from ..core.sources.retiming import retime
from ..core.sources.route import follow_route
from ..core.sources.transit import follow_moving_route, keep_timing_on
from ..options import USUAL_TREAD, Options, Stop
from .aboard import on_board
from .actor import RiggedActor, path_of, read_actor
from .animation import Source
from .chairs import in_first_places, why_fixed
from .editing.approved import Approved, read_approved
from .editing.footprints import Edits, read_edits
from .editing.locks import Span
from .editing.markers import Marks, read_marks
from .editing.polish import polish_events
from .editing.splicing import Surroundings, at_level_of
from .ground import Scenery
from .handling import read_holds, read_rails
from .memory import stamp
from .movers import MOST_SECONDS, Clock, at_first, read_track
from .rig import Rig
from .scene import check_character, frame_rate
from .setting import Setting
from .styles import read_style
from .tags import IN_CROWD, LAST_RESULT

_LONGEST_WAIT = 60.0  # s before Start for which the character is keyed, standing.
DAWDLING = 3.0  # s for each metre as the crow flies, with detours, stairs and rides.
_SPARE = 30.0  # s more, for which motion that no key ends is read.
_FAR_AHEAD = 1000.0  # m. A point so far off is in the same direction from anywhere near.


@dataclass(frozen=True)
class Shot:
    """`brief` is what the bake is computed from.

    `around` is the whole animation, if a range of it is redone. `notes` say what is unused.
    `approved` is the last result, if frames of it are `locked`. `polished` are the events that the
    layers over it are timed to. A result that is made `in_crowd` keeps its own pace, and idles to
    the end, when it is baked again alone. A twin has `moved`, as a `RiggedActor` has.
    """

    rig: Rig
    source: Source
    brief: Brief
    edits: Edits
    hand_edits: Edits
    marks: Marks
    around: Surroundings | None
    notes: tuple[str, ...]
    locked: list[Span]
    approved: Approved | None
    polished: list[Event]
    in_crowd: bool
    moved: Floats | None

    @property
    def request(self) -> Request:
        return self.brief.request


def read_shot(armature: Object, options: Options) -> Shot:
    check_character(armature)
    check_blocks(armature, options)
    with in_first_places(armature):
        actor, path = read_actor(armature, options), path_of(options)
        targets = [stop.target for stop in options.itinerary]
        setting = Setting([armature], actor.rig.leg_length, actor.starts(path), targets)
        return shot_of(actor, options, path, setting)


def shot_of(actor: RiggedActor, options: Options, path: Path | None, setting: Setting) -> Shot:
    scene, kept, armature = bpy.context.scene, options.keep_timing, actor.rig.armature
    rig, source, others, hand_edits = actor.rig, actor.source, actor.others, actor.hand_edits
    around, locked = actor.around, actor.locked
    if options.has_course:
        shape = options.riser, options.tread or USUAL_TREAD, np.radians(options.slope or 0)
        ground, path = course(rig.character, source.clip, *shape)
        scenery, edits = Scenery(ground, ()), Edits()
    else:
        scenery, edits = setting.scenery(options), read_edits(armature)
    start = scene.frame_start if options.start is None else int(options.start)
    # Until it sets off, the character stands.
    earliest = max(scene.frame_start, start - round(_LONGEST_WAIT * frame_rate(scene)))
    first_frame = start if options.live or options.loop else min(start, earliest)
    first_frame = source.first_frame if kept else first_frame
    takes = actor.takes

    def seconds(frame: int | None) -> float | None:
        if frame is not None and frame <= start:
            raise SurefootError(
                f'"{armature.name}" cannot arrive on frame {frame}, since it starts on frame '
                f"{start}. Start earlier, or arrive later."
            )
        return None if frame is None else (frame - first_frame) / frame_rate(scene)

    itinerary = options.itinerary
    if itinerary and options.arrive is not None:
        itinerary[-1] = itinerary[-1]._replace(arrive=options.arrive)
    targets = [scenery.stop_at(stop.target) for stop in itinerary]
    places = np.vstack(
        [actor.starts(None)[0], *([path.points] if path else []), *(t.position for t in targets)]
    )
    waits = sum(options.wait if stop.wait is None else stop.wait for stop in itinerary)
    lasts = (start - first_frame) / frame_rate(scene) + waits + len(source.clip) / source.clip.fps
    until = (scene.frame_end - first_frame) / frame_rate(scene)
    clock = Clock(first_frame, max(lasts + DAWDLING * arc_length(places)[-1] + _SPARE, until))
    if path and options.path:
        path = replace(path, points=at_first(options.path, path.points, clock))
    stops = [
        replace(
            target,
            position=at_first(stop.target, target.position, clock),
            sit=stop.sit,
            wait=stop.wait,
            arrive=seconds(stop.arrive),
            seated=seconds(stop.seated),
            runs=_runs(stop.gait),
            speed=stop.speed,
            face=_point_to_face(stop, scenery, clock),
            play=takes.get(stop.play),
            fixed=why_fixed(stop.target),
        )
        for stop, target in zip(itinerary, targets, strict=True)
    ]
    moving = setting.scene(scenery, clock)
    request = Request(
        fps=frame_rate(scene),
        path=path,
        stops=tuple(stops),
        start=(start - first_frame) / frame_rate(scene) * (not kept),
        runs=_runs(options.gait),
        seed=int(options.seed),
        goals=(LookAt(*read_track(options.look_at, clock)),) if options.look_at else (),
        treads_per_step=int(options.treads_per_step),
        wait=options.wait,
        footprints=(*edits.pinned, *edits.deleted),
        arrive=None if stops else seconds(options.arrive),
        first_frame=first_frame,
        style=read_style(options),
        rails=read_rails(options, scenery),
        holds=read_holds(armature, options, scenery, moving, clock),
        handprints=(*hand_edits.pinned, *hand_edits.deleted),
        move_chairs=options.move_chairs,
        walks_escalators=options.walk_escalators,
    )
    clip = at_level_of(around, rig, source) if around else source.clip
    idle, run, sitting = map(takes.get, (options.idle, options.run, options.sit_action))
    made_of = (each and each.clip for each in (*takes.values(), idle, run, sitting))
    kept_as = stamp("character", rig.character, clip, *made_of)
    clips = Clips(Take("", clip), tuple(takes.values()), idle, run, sitting, stamp=kept_as)
    if source.acting:
        times = source.acting.joints.times - first_frame / frame_rate(scene)
        clips = replace(clips, acting=replace(source.acting.joints, times=times))
    traffic = () if options.loop else setting.traffic
    in_crowd = bool(traffic) and IN_CROWD in (armature.get(LAST_RESULT) or ())
    brief = Brief(rig.character, clips, moving, request, follow_route, traffic=traffic)
    approved = read_approved(rig, locked, first_frame, options) if locked and not around else None
    brief = replace(brief, locks=approved.locks if approved else None)
    if moving.surfaces:
        brief = on_board(brief, armature, source.frames, clock, options)
    brief = replace(brief, source=_planner(brief, options, in_crowd))
    if moving.surfaces:
        staying = partial(staying_aboard, brief.source, brief.deck, min(until, MOST_SECONDS))
        brief = replace(brief, source=staying)
    source = replace(source, keep_timing=kept and not options.retime)
    source = replace(source, others=tuple(others.values()))
    notes = (*_unused(options, edits), *_lost(source))
    kept_over = locked, approved, polish_events(armature, options.bones), in_crowd, actor.moved
    return Shot(
        rig, source, brief, edits, hand_edits, read_marks(armature), around, notes, *kept_over
    )


def _planner(brief: Brief, options: Options, in_crowd: bool) -> pipeline.Source:
    scene, surfaces = bpy.context.scene, brief.scene.surfaces
    if options.retime:
        return retime
    if options.keep_timing:
        return partial(keep_timing_on, surfaces) if surfaces else keep_timing
    if brief.traffic and not brief.locks:
        until = scene.frame_end / frame_rate(scene) if in_crowd else None
        return partial(follow_among, surfaces, brief.traffic, until)
    if surfaces:
        return partial(follow_moving_route, surfaces)
    return partial(follow_around, brief.locks) if brief.locks else follow_route


def _runs(gait: str | None) -> bool | None:
    return None if gait is None else gait == "run"


def _point_to_face(stop: Stop, scenery: Scenery, clock: Clock) -> Floats | None:
    if stop.align:
        ahead = stop.target.matrix_world.col[1].xyz.normalized()
        far = scenery.stop_at(stop.target).position + _FAR_AHEAD * np.array(ahead)
        return at_first(stop.target, far, clock)
    # One who stands on a mark cannot face it, and stays as they came.
    is_underfoot = stop.face == stop.target and not scenery.stop_at(stop.target).parts
    if not stop.face or is_underfoot:
        return None
    return at_first(stop.face, scenery.stop_at(stop.face).position, clock)


def check_blocks(armature: Object | None, options: Options) -> None:
    targets = [stop.target for stop in options.itinerary]
    blocks = [("stop", target, Object) for target in targets] + [
        (name, value, kind)
        for name, value, kind in (
            ("path", options.path, Object),
            ("ground", options.ground, Collection),
            ("action", options.action, Action),
            ("sitting action", options.sit_action, Action),
            ("idle", options.idle, Action),
            ("run", options.run, Action),
            ("rail", options.rail, Object),
            *(("object to hold", hold.target, Object) for hold in options.all_holds),
            ("object to look at", options.look_at, Object),
            *(("object to face", stop.face, Object) for stop in options.itinerary),
            *(("action to play", stop.play, Action) for stop in options.itinerary),
        )
        if value is not None
    ]
    for name, value, kind in blocks:
        if not isinstance(value, kind):
            raise SurefootError(
                f"The {name} is {value!r}. Give the {kind.__name__.lower()} itself, from bpy.data."
            )
        if not _is_there(value):
            raise SurefootError(
                f"The {name}{_quoted(value)} has been deleted, or is not in this scene. "
                "Pick another, or clear it."
            )
    if armature and armature in targets:
        raise SurefootError(f'"{armature.name}" cannot walk to itself. Pick another stop.')


def _is_there(block: ID) -> bool:
    """Deleting an object in the viewport only unlinks it, while a setting still points to it."""
    if not _quoted(block):
        return False
    scene = bpy.context.scene
    while isinstance(block, Object) and scene and block not in scene.objects.values():
        scene = scene.background_set
    return scene is not None


def _quoted(block: ID) -> str:
    try:
        return f' "{block.name}"'
    except ReferenceError:
        return ""


def _lost(source: Source) -> list[str]:
    if not source.lost:
        return []
    more = f" and {len(source.lost) - 1} more" if len(source.lost) > 1 else ""
    return [
        f'The walk moves bones that "{source.channels.obj.name}" lacks: "{source.lost[0]}"{more}. '
        "If they have been renamed, its keys still have their old names."
    ]


def _unused(options: Options, edits: Edits) -> tuple[str, ...]:
    guides = [options.path, *(stop.target for stop in options.itinerary)]
    notes = [
        f'"{guide.name}" was not used: kept timing keeps the clip\'s own route.'
        for guide in guides
        if guide and options.keep_timing
    ]
    if (edits.pinned or edits.deleted) and (options.keep_timing or options.live):
        kind = "a live bake" if options.live else "kept timing"
        notes.append(f"Edits to the footprints were not used: {kind} places the feet itself.")
    return tuple(notes)
