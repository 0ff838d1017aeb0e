"""What goes into an export: all that the scene shows, and what that hangs from."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import ID, FCurve, Object

from ..animation.actions import all_curves
from ..scene import is_cutter
from ..tags import is_footprint
from .clock import playing_strips

OURS = "surefoot"  # Starts the name of each property that only a .blend file has a use for.


@dataclass(frozen=True)
class Contents:
    """`armature` is the character, and is among `objects`. No spare action fits a stand-in."""

    armature: Object
    objects: list[Object]
    hidden: list[str]
    notes: tuple[str, ...] = ()
    is_stand_in: bool = False


def gather(armature: Object) -> Contents:
    """Also makes those objects local and visible, since exporters need that."""
    scene = bpy.context.scene
    present = [obj for obj in scene.objects if not is_footprint(obj)]
    backdrop = scene.background_set.objects if scene.background_set else ()
    shown = [obj for obj in present if _is_shown(obj)]
    shown += [obj for obj in backdrop if not (obj.hide_viewport or is_cutter(obj))]
    objects = with_supports([armature, *shown])
    widgets = {bone.custom_shape for obj in present if obj.pose for bone in obj.pose.bones}
    hidden = [obj.name for obj in set(present) - set(objects) - widgets if obj.data]
    if bpy.data.libraries:
        bpy.ops.object.make_local(type="ALL")
    for obj in objects:
        _reveal(obj)
    for collection in {obj.instance_collection for obj in objects} - {None}:
        _clear_of_hidden(collection)
    return Contents(armature, objects, sorted(hidden))


def with_supports(objects: Iterable[Object]) -> list[Object]:
    """With the armatures that deform them, and the parents that have nothing to show."""
    found = dict.fromkeys(objects)
    for obj in list(found):
        supports = [each.object for each in obj.modifiers if each.type == "ARMATURE"]
        for support in (link for each in (obj, *supports) for link in lineage(each)):
            if support.type == "ARMATURE" or not (support.data or support.instance_collection):
                found[support] = None
    return list(found)


def lineage(obj: Object | None) -> list[Object]:
    return [obj, *lineage(obj.parent)] if obj else []


def select(objects: Iterable[Object]) -> None:
    chosen = set(objects)
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in chosen)


def curves_of(block: ID | None) -> list[FCurve]:
    """Its drivers, and the curves of the actions that play on it."""
    if not (animation := getattr(block, "animation_data", None)):
        return []
    actions = {animation.action, *(strip.action for strip in playing_strips(animation))} - {None}
    return [*animation.drivers, *(curve for action in actions for curve in all_curves(action))]


@contextmanager
def tags_aside(objects: Iterable[Object]) -> Iterator[None]:
    """Within, custom properties are the user's alone. Ours would mislead a bake of the export."""
    owners = [bpy.context.scene, *objects]
    if bpy.app.version >= (5, 0):  # Which keeps the panel's settings apart, and exports them too.
        owners += [group for each in owners if (group := each.bl_system_properties_get())]
    ours = [(each, name) for each in owners for name in each.keys() if name.startswith(OURS)]  # noqa: SIM118
    held = [(owner, name, owner.pop(name)) for owner, name in ours]
    try:
        yield
    finally:
        for owner, name, value in held:
            owner.pop(name, None)  # Blender makes a panel's settings anew when they are read.
            owner[name] = value


def _is_shown(obj: Object) -> bool:
    """As the viewport has it, like the ground. But a light or a camera works unseen there."""
    if obj.type in ("LIGHT", "CAMERA") and obj.name in bpy.context.view_layer.objects:
        return obj.visible_get() or not obj.hide_render or obj == bpy.context.scene.camera
    appears = obj.hide_viewport and any(c.data_path == "hide_viewport" for c in curves_of(obj))
    return (obj.visible_get() or appears) and not is_cutter(obj)


def _reveal(obj: Object) -> None:
    for curve in curves_of(obj):
        curve.mute |= curve.data_path == "hide_viewport"
    if obj.hide_select or obj.hide_viewport:
        obj.hide_select = obj.hide_viewport = False
    # Its own collections may be hidden, locked or never rendered.
    if bpy.context.scene.collection not in obj.users_collection:
        bpy.context.scene.collection.objects.link(obj)
    if obj.hide_get():
        obj.hide_set(False)


def _clear_of_hidden(collection: bpy.types.Collection) -> None:
    for branch in (collection, *collection.children_recursive):
        for obj in [obj for obj in branch.objects if obj.hide_viewport or is_cutter(obj)]:
            branch.objects.unlink(obj)
