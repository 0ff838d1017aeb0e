"""Which objects are parts of characters."""

from collections.abc import Iterator

import bpy

_CAGES = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}


def belongs_to_character(obj: bpy.types.Object) -> bool:
    """Whether an object is skinned to an armature, hangs from one, or is a bone's widget."""
    return (
        any(skinned_to(obj))
        or any(link.parent.type == "ARMATURE" for link in _parentings(obj))
        or any(skinned for cage in _cages(obj) for skinned in skinned_to(cage))
        or _is_widget(obj)
    )


def skinned_to(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """The armatures that deform an object."""
    for modifier in obj.modifiers:
        if modifier.type == "ARMATURE" and modifier.object:
            yield modifier.object
    if obj.parent and obj.parent_type == "ARMATURE":
        yield obj.parent


def carrying_bone(obj: bpy.types.Object, armature: bpy.types.Object) -> str | None:
    """The bone from which an object hangs, directly or through other objects."""
    for link in _parentings(obj):
        if link.parent == armature and link.parent_type == "BONE":
            return link.parent_bone if link.parent_bone in armature.pose.bones else None
    return None


def _parentings(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    while obj.parent:
        yield obj
        obj = obj.parent


def _cages(obj: bpy.types.Object) -> list[bpy.types.Object]:
    cages = (getattr(each, _CAGES[each.type]) for each in obj.modifiers if each.type in _CAGES)
    return [cage for cage in cages if cage]


def _is_widget(obj: bpy.types.Object) -> bool:
    # A widget has a user besides its collections. Most objects have none, and skip the search.
    return obj.users > 1 and any(
        bone.custom_shape == obj for rig in bpy.data.objects if rig.pose for bone in rig.pose.bones
    )
