"""Which objects are parts of which characters."""

from collections.abc import Sequence
from functools import cached_property

import bpy
from bpy.types import Object

from .attachments import masters
from .mapping import has_a_body


class Cast:
    """The characters of a file. `walker` counts as one whatever its bones, and owns all it moves.

    Those in its `company` count too. Answers are remembered, so make a new one after the scene has
    changed.
    """

    def __init__(self, walker: Object | None = None, company: Sequence[Object] = ()) -> None:
        self.walker = walker
        self._wearers: dict[Object, Object | None] = {
            each: each for each in (walker, *company) if each
        }
        self._bodies: dict[tuple[str, ...], bool] = {}

    def wearer(self, obj: Object) -> Object | None:
        """The armature of the character that an object moves with. A rigged door has none."""
        if obj not in self._wearers:
            self._wearers[obj] = None  # Constraints can form a loop.
            above = [wearer for each in masters(obj) if (wearer := self.wearer(each))]
            if above:
                self._wearers[obj] = self.walker if self.walker in above else above[0]
            elif obj.pose and self._has_a_body(obj):
                self._wearers[obj] = obj
        return self._wearers[obj]

    def is_widget(self, obj: Object) -> bool:
        # A widget has a user besides its collections. Most objects have none, and skip the search.
        return obj.users > 1 and obj in self._widgets

    @cached_property
    def _widgets(self) -> set[Object]:
        rigs = (obj for obj in bpy.data.objects if obj.pose)
        return {bone.custom_shape for rig in rigs for bone in rig.pose.bones}

    def _has_a_body(self, armature: Object) -> bool:
        names = tuple(armature.pose.bones.keys())  # A crowd is made of few kinds of rig.
        if names not in self._bodies:
            self._bodies[names] = has_a_body(armature)
        return self._bodies[names]


def outfit(armature: Object) -> list[Object]:
    """All else in the scene that moves with an armature: meshes, empties, other armatures."""
    cast = Cast(armature)
    worn = (obj for obj in bpy.context.scene.objects if cast.wearer(obj) == armature)
    return [obj for obj in worn if obj != armature and not cast.is_widget(obj)]


def belongs_to_character(obj: Object) -> bool:
    """Whether an object moves with any character, or is a bone's widget."""
    cast = Cast()
    return cast.wearer(obj) is not None or cast.is_widget(obj)
