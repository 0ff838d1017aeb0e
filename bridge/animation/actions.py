"""Actions, the same way before Blender 4.4's slots and after."""

from collections.abc import Callable
from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4)
_MANY_KEYS = 50

Channel = tuple[str, int]
"""A data path and an index into it."""


def value_of(obj: bpy.types.Object, channel: Channel) -> Any:
    """A channel's present value, or None if the object has no such channel."""
    path, index = channel
    try:
        value = obj.path_resolve(path)
        return value if isinstance(value, int | float | str) else value[index]
    except (ValueError, IndexError, KeyError, TypeError):
        return None


def number_of(obj: bpy.types.Object, channel: Channel) -> float:
    """A channel's present value as a curve would hold it. A menu's item has a number too."""
    value = value_of(obj, channel)
    if not isinstance(value, str):
        return float(value)
    holder, _, name = channel[0].rpartition(".")
    owner = obj.path_resolve(holder) if holder else obj
    return float(owner.bl_rna.properties[name].enum_items[value].value)


def all_curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    if not HAS_SLOTS:
        return list(action.fcurves)
    return [curve for bag in _bags(action) for curve in bag.fcurves]


def curves_to_read(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    """`all_curves`, for one who reads every key."""
    bags = _bags(action) if HAS_SLOTS else [action]
    return [_quick_to_read(bag, curve) for bag in bags for curve in bag.fcurves]


def slot_curves(action: bpy.types.Action, slot: Any) -> list[bpy.types.FCurve]:
    return [curve for bag in _bags_of(action, slot) for curve in bag.fcurves]


def playing_curves(
    obj: bpy.types.Object, action: bpy.types.Action, slot: Any
) -> dict[Channel, bpy.types.FCurve]:
    """The curves of one slot that move something on the object."""
    curves = {
        (curve.data_path, curve.array_index): _quick_to_read(bag, curve)
        for bag in _bags_of(action, slot)
        for curve in bag.fcurves
        if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))
    }
    return {key: curve for key, curve in curves.items() if value_of(obj, key) is not None}


def slot_for(obj: bpy.types.Object, action: bpy.types.Action, identifier: str = "") -> Any:
    """The slot of that name, else the one that fits the object best. None without slots."""
    if not HAS_SLOTS:
        return None
    slots = [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    for slot in slots:
        if slot.identifier == identifier or len(slots) == 1:
            return slot

    def fit(slot: Any) -> tuple[int, bool]:
        return len(playing_curves(obj, action, slot)), slot.name_display == obj.name

    return max(slots, key=fit, default=None)


def slot_of(user: bpy.types.AnimData | bpy.types.NlaStrip) -> Any:
    return user.action_slot if HAS_SLOTS else None


def assign(animation: bpy.types.AnimData, action: bpy.types.Action | None, slot: Any) -> None:
    animation.action = action
    if slot is not None:
        animation.action_slot = slot


def curve_maker(action: bpy.types.Action, owner: str) -> Callable[[Channel, str], bpy.types.FCurve]:
    """Set up an empty action for an object, and return what adds a curve to a named group."""
    bag = action
    if HAS_SLOTS:
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        bag = strip.channelbags.new(action.slots.new("OBJECT", owner))
    else:
        action.id_root = "OBJECT"

    def make(channel: Channel, group: str) -> bpy.types.FCurve:
        curve = bag.fcurves.new(channel[0], index=channel[1])
        if group:
            curve.group = bag.groups.get(group) or bag.groups.new(group)
        return curve

    return make


def _quick_to_read(bag: Any, curve: bpy.types.FCurve) -> bpy.types.FCurve:
    """A curve that is looked up forgets its owners, which Blender would copy for every key read."""
    is_long = len(curve.keyframe_points) > _MANY_KEYS
    return bag.fcurves.find(curve.data_path, index=curve.array_index) if is_long else curve


def _bags_of(action: bpy.types.Action, slot: Any) -> list[Any]:
    return [bag for bag in _bags(action) if bag.slot == slot] if HAS_SLOTS else [action]


def _bags(action: bpy.types.Action) -> list[Any]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
