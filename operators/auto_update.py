"""Bake again once the artist lets go of something that the result depends on."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import bpy
from bpy.app import handlers, timers
from bpy.types import Collection, Context, Depsgraph, Object, Scene

from ..bridge.live import switch
from ..bridge.memory import Memory
from ..bridge.rig import Cast
from ..bridge.rig.attachments import Anchor, holds_above
from ..bridge.scene import frame_rate, is_cutter, metres_per_unit
from ..bridge.tags import FIRST_PLACE, NUDGE, OWNER, PINNED, is_footprint
from ..core.errors import SurefootError
from ..core.report import Report
from ..job import Job
from ..options import Options
from .work import JobOperator, Work

_SOON = 0.02  # s
_SHAPELESS = ("EMPTY", "CAMERA", "LIGHT")

# By each character's session_uid: what its result was last made from. None once a mesh has changed.
_seen: dict[int, Any] = {}
_memories: defaultdict[int, Memory] = defaultdict(Memory)
_at_work: set[int] = set()  # What changes meanwhile is the bake's own doing.


class SUREFOOT_OT_update(JobOperator):
    """Bake each character that has Auto Update on, if its scene or its settings have changed"""

    bl_idname = "surefoot.update"
    bl_label = "Auto Update"
    bl_options = {"INTERNAL", "UNDO"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return not Work.running

    def character(self, _context: Context) -> Object:
        return _stale()[0]

    def execute(self, context: Context) -> set[str]:
        context.view_layer.update()
        stale = _stale()
        for armature in stale:
            self.attempt(armature, partial(self.run, armature))
        return {"FINISHED" if stale else "CANCELLED"}

    def prepare(self, armature: Object) -> Job:
        from .. import api

        with _updating(armature):
            options = Options(**armature.surefoot.keywords() | {"physics": False})
            return api.prepare_bake(armature, options)

    def at_work(self, armature: Object) -> AbstractContextManager[None]:
        return _updating(armature)

    def attempt(self, armature: Object, work: Callable[[], Report]) -> set[str]:
        with _updating(armature):  # Storing the report counts as a change to the armature.
            return JobOperator.attempt(self, armature, work)

    def tell(self, _kind: str, _message: str) -> None:
        """Nobody asked, so only the panel says how it went."""

    def refuse(self, armature: Object, error: SurefootError) -> set[str]:
        JobOperator.refuse(self, armature, error)
        return {"FINISHED"}


@contextmanager
def _updating(armature: Object) -> Iterator[None]:
    """However it ends, the same scene is not baked again."""
    if (own := armature.session_uid) in _at_work:
        yield
        return
    _at_work.add(own)
    try:
        with _memories[own].in_use():
            yield
    finally:
        bpy.context.view_layer.update()
        _at_work.remove(own)
        _seen[own] = _inputs(armature)
        for other in _memories.keys() - {own}:
            _memories[other].forget("scenery")


def _stale() -> list[Object]:
    return [obj for obj in _watched() if _seen.get(obj.session_uid) != _inputs(obj)]


def _watched() -> list[Object]:
    objects = bpy.context.scene.objects
    return [obj for obj in objects if obj.type == "ARMATURE" and obj.surefoot.auto_update]


def _can_matter(obj: Object, cast: Cast) -> bool:
    """Another character matters by where its armature is."""
    is_worn = cast.wearer(obj) not in (None, obj) or cast.is_widget(obj)
    return obj.type not in ("CAMERA", "LIGHT") and not is_worn


def _inputs(armature: Object) -> Any:
    """Equal for as long as nothing that a bake reads has been moved, set, hidden or deleted."""
    scene, settings, cast = bpy.context.scene, armature.surefoot, Cast(armature)
    ground = set(settings.ground.all_objects if settings.ground else ())
    things = [
        (obj.session_uid, _place(obj), _look(obj), obj in ground, obj.get(PINNED), obj.get(NUDGE))
        for obj in _shown_by(scene)
        if obj != armature
        and _can_matter(obj, cast)
        and (not is_footprint(obj) or obj.get(OWNER) == armature)
    ]
    scales = scene.frame_start, frame_rate(scene), metres_per_unit()
    return repr(settings.keywords()), scales, _place(armature), things


def _shown_by(scene: Scene) -> list[Object]:
    """Its own objects, its background's, and those of each collection that they instance."""
    objects = [*scene.objects, *(_shown_by(scene.background_set) if scene.background_set else ())]
    opened = set[Collection]()
    for obj in objects:  # Which grows meanwhile.
        if (collection := obj.instance_collection) and collection not in opened:
            opened.add(collection)
            objects += collection.all_objects
    return objects


def _look(obj: Object) -> Any:
    collection = obj.instance_collection
    instances = collection and (collection.session_uid, collection.instance_offset.copy())
    return obj.visible_get(), obj.hide_viewport, is_cutter(obj), obj.instance_type, instances


def _place(obj: Object) -> Any:
    """None for what is animated, or each change of frame would count as an edit."""
    if obj.animation_data and FIRST_PLACE in (obj.animation_data.action or ()):
        return obj.location.copy(), obj.matrix_basis.to_3x3()  # A chair that a bake has keyed.
    for link, bone in holds_above(Anchor(obj)):
        if link.animation_data and (bone or _is_keyed_to_move(link)):
            return None
    return obj.matrix_world.copy()


def _is_keyed_to_move(obj: Object) -> bool:
    from ..bridge.animation.actions import all_curves  # Its package loads scipy.

    animation = obj.animation_data
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    actions = filter(None, (animation.action, *(strip.action for strip in strips)))
    paths = (curve.data_path for action in actions for curve in all_curves(action))
    return any(path.startswith(("location", "rotation", "scale", "delta_")) for path in paths)


@handlers.persistent
def _catch_up(*_: Any) -> None:
    """Take the scene as it stands. After an undo, baking again would undo the undo."""
    _seen.clear()
    _memories.clear()
    if watched := _watched():
        bpy.context.view_layer.update()
        _seen.update({obj.session_uid: _inputs(obj) for obj in watched})


@handlers.persistent
def _on_change(scene: Scene, depsgraph: Depsgraph) -> None:
    if _at_work or scene != bpy.context.scene:
        return
    if switch.running() or not _watched():
        _seen.clear()
        _memories.clear()
        return
    _forget_what_changed(depsgraph, by_time=False)
    cast = Cast()
    for update in depsgraph.updates:
        obj = update.id.original
        is_reshaped = update.is_updated_geometry and isinstance(obj, Object)
        if is_reshaped and not obj.pose and _can_matter(obj, cast) and not is_footprint(obj):
            _seen.clear()
    if not timers.is_registered(_when_idle):
        timers.register(_when_idle, first_interval=_SOON)


@handlers.persistent
def _on_new_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if _memories and not _at_work and scene == bpy.context.scene:
        _forget_what_changed(depsgraph, by_time=True)


def _forget_what_changed(depsgraph: Depsgraph, by_time: bool) -> None:
    changed, watched = [update.id.original for update in depsgraph.updates], _watched()
    for gone in _memories.keys() - {armature.session_uid for armature in watched}:
        del _memories[gone]
    for armature in watched:
        memory, cast = _memories[armature.session_uid], Cast(armature)
        for block in changed:
            if isinstance(block, Collection):
                memory.forget("scenery")
            elif not isinstance(block, Object) or is_footprint(block):
                continue
            elif cast.wearer(block) == armature:
                if not by_time:
                    memory.forget("character")
            elif block != armature.surefoot.path and (
                block.type not in _SHAPELESS or block.is_instancer
            ):
                memory.forget("scenery")


def _when_idle() -> float | None:
    windows = bpy.context.window_manager.windows
    running = (operator.bl_idname for window in windows for operator in window.modal_operators)
    if Work.running or any(name.startswith("TRANSFORM_OT") for name in running):
        return _SOON
    if bpy.context.mode.startswith("EDIT") or not _stale():
        return None
    with bpy.context.temp_override(window=bpy.context.window or windows[0]):
        bpy.ops.surefoot.update("INVOKE_DEFAULT", True)
    return _SOON  # For the next character.


CLASSES = (SUREFOOT_OT_update,)
_HANDLERS = (
    (handlers.depsgraph_update_post, _on_change),
    (handlers.frame_change_post, _on_new_frame),
    (handlers.undo_post, _catch_up),
    (handlers.redo_post, _catch_up),
    (handlers.load_post, _catch_up),
)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS:
        event.remove(handler)
    if timers.is_registered(_when_idle):
        timers.unregister(_when_idle)
    _seen.clear()
    _memories.clear()
