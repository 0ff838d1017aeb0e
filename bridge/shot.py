"""Read all that a bake needs from Blender. Nothing in the scene is changed."""

from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, Object

from ..computing import Brief
from ..core.arrays import Floats
from ..core.errors import SurefootError
from ..core.goals.look_at import LookAt
from ..core.loops.ground import course
from ..core.motion.character import HIPS
from ..core.motion.signals import arc_length
from ..core.request import Clips, Request, Take
from ..core.revisions.events import Event
from ..core.revisions.replanning import follow_around
from ..core.sources.kept_timing import keep_timing
from ..core.sources.retiming import retime
from ..core.sources.route import follow_route
from ..core.sources.transit import follow_moving_route, keep_timing_on
from ..options import USUAL_TREAD, Options, Stop
from .aboard import on_board
from .animation import Source, read_source
from .animation.renames import renamed_bones
from .chairs import in_first_places, why_fixed
from .curves import read_path
from .editing.approved import Approved, read_approved, wanted_locks
from .editing.footprints import Edits, read_edits
from .editing.locks import Span
from .editing.markers import Marks, read_marks
from .editing.polish import polish_events
from .editing.splicing import Surroundings, at_level_of, read_surroundings
from .ground import Scenery
from .handling import read_holds, read_rails
from .keeping import kept_bones, kept_ground, kept_skin, kept_source
from .morphing import with_morphing
from .movers import Clock, at_first, read_scene, read_track
from .rig import Rig
from .scene import check_character, frame_rate
from .styles import read_style

_LONGEST_WAIT = 60.0  # s before Start for which the character is keyed, standing.
_DAWDLING = 3.0  # s for each metre as the crow flies, with detours, stairs and rides.
_SPARE = 30.0  # s more, for which motion that no key ends is read.
_FAR_AHEAD = 1000.0  # m. A point so far off is in the same direction from anywhere near.


@dataclass(frozen=True)
class Shot:
    """`brief` is what the bake is computed from.

    `around` is the whole animation, if a range of it is redone. `notes` say what is unused.
    `approved` is the last result, if frames of it are `locked`. `polished` are the events that the
    layers over it are timed to.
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

    @property
    def request(self) -> Request:
        return self.brief.request


def read_shot(armature: Object, options: Options) -> Shot:
    check_character(armature)
    check_blocks(armature, options)
    with in_first_places(armature):
        return _read_shot(armature, options)


def _read_shot(armature: Object, options: Options) -> Shot:
    scene, kept = bpy.context.scene, options.keep_timing
    is_felt = options.physics or any(stop.sit for stop in options.itinerary)
    renames, chosen = renamed_bones(armature), options.bones or {}
    hand_edits = (
        Edits() if options.has_course or options.physics else read_edits(armature, hands=True)
    )
    hands = options.uses_hands or bool(hand_edits.pinned)
    chosen = {role: renames.get(bone, bone) for role, bone in chosen.items()}
    rig = kept_bones(armature, chosen, hands)
    frames, around, locked = options.frames, None, wanted_locks(rig, options)
    if kept and frames and not options.retime:
        around = read_surroundings(read_source(rig, action=options.action, keep_timing=True))
        frames = around.overlap(frames)
        around.require_clear(frames, locked)
    is_apart = not (kept or options.live or options.loop)
    source = kept_source(
        rig, options.action, frames=frames, keep_timing=kept, acting_apart=is_apart
    )
    rig = kept_skin(rig, source, is_felt, hands)
    path = read_path(options.path) if options.path and not kept else None
    starts = np.array([source.clip.positions[0, HIPS], *([] if path is None else path.points[:1])])
    if options.has_course:
        shape = options.riser, options.tread or USUAL_TREAD, np.radians(options.slope or 0)
        ground, path = course(rig.character, source.clip, *shape)
        scenery, edits = Scenery(ground, ()), Edits()
    else:
        scenery, edits = kept_ground(options.ground, options.path, armature), read_edits(armature)
        scenery = scenery.with_bystanders(rig.leg_length, starts)
    start = scene.frame_start if options.start is None else int(options.start)
    # Until it sets off, the character stands.
    earliest = max(scene.frame_start, start - round(_LONGEST_WAIT * frame_rate(scene)))
    first_frame = start if options.live or options.loop else min(start, earliest)
    first_frame = source.first_frame if kept else first_frame
    others = read_clips(rig, options)
    takes = {action: Take(action.name, each.clip) for action, each in others.items()}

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
        [starts[0], *([path.points] if path else []), *(t.position for t in targets)]
    )
    waits = sum(options.wait if stop.wait is None else stop.wait for stop in itinerary)
    lasts = (start - first_frame) / frame_rate(scene) + waits + len(source.clip) / source.clip.fps
    clock = Clock(first_frame, lasts + _DAWDLING * arc_length(places)[-1] + _SPARE)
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
    moving = with_morphing(read_scene(scenery, clock), scenery.objects, clock)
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
    clips = Clips(Take("", clip), tuple(takes.values()), idle, run, sitting)
    if source.acting:
        times = source.acting.joints.times - first_frame / frame_rate(scene)
        clips = replace(clips, acting=replace(source.acting.joints, times=times))
    planner = retime if options.retime else keep_timing if kept else follow_route
    brief = Brief(rig.character, clips, moving, request, planner)
    approved = read_approved(rig, locked, first_frame, options) if locked and not around else None
    brief = replace(brief, locks=approved.locks if approved else None)
    if moving.surfaces:
        brief = on_board(brief, armature, source.frames, clock, options)
    if brief.scene.surfaces and not options.retime:
        among_movers = keep_timing_on if kept else follow_moving_route
        brief = replace(brief, source=partial(among_movers, brief.scene.surfaces))
    elif brief.locks and not kept:
        brief = replace(brief, source=partial(follow_around, brief.locks))
    source = replace(source, keep_timing=kept and not options.retime)
    source = replace(source, others=tuple(others.values()))
    notes = (*_unused(options, edits), *_lost(source))
    kept_over = locked, approved, polish_events(armature, options.bones)
    return Shot(
        rig, source, brief, edits, hand_edits, read_marks(armature), around, notes, *kept_over
    )


def read_clips(rig: Rig, options: Options) -> dict[Action, Source]:
    """The actions that play beside the source, each read once."""
    plays = (stop.play for stop in options.itinerary)
    actions = () if options.keep_timing else (options.idle, options.run, options.sit_action, *plays)
    return {action: kept_source(rig, action) for action in dict.fromkeys(actions) if action}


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


def check_blocks(armature: Object, options: Options) -> None:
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
    if armature in targets:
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
