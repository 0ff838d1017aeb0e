"""Linked copies of characters: each has objects of its own, and shares all their data."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import SurefootError
from ..rig import Cast
from ..rig.attachments import repoint
from ..scene import metres_per_unit
from ..tags import ADRIFT, LOCKS, MARKERS, PLAN, TRAILS


@dataclass(frozen=True)
class Copy:
    """An `armature` and all that it wears hang from an empty, the `holder`, which places them.

    So a walk that keys the armature's own place can be put anywhere too.
    """

    armature: Object
    holder: Object

    def place(self, start: Floats, turn: float, spot: Floats) -> None:
        """Turn it about the point `start`, and move that to a `spot`."""
        there, here = (Matrix.Translation(each / metres_per_unit()) for each in (spot, -start))
        self.holder.matrix_world = there @ Matrix.Rotation(turn, 4, "Z") @ here


def characters_in(collection: Collection) -> list[list[Object]]:
    """Each one's armature, and then all that moves with it. They need not be in the scene."""
    cast, near = Cast(), {*collection.all_objects, *bpy.context.scene.objects}
    rigs = sorted(
        (obj for obj in collection.all_objects if obj.type == "ARMATURE"), key=lambda o: o.name
    )
    leaders = [rig for rig in rigs if cast.wearer(rig) in (rig, None) and rig.animation_data]
    if not leaders:
        raise SurefootError(
            f'The collection "{collection.name}" has no animated armature. Put the characters '
            "in it, each with a walk."
        )
    return [[rig, *_worn(Cast(rig), near)] for rig in leaders]


def linked_copy(family: list[Object], collection: Collection) -> Copy:
    """Where the original stands."""
    copies = {obj: obj.copy() for obj in family}
    holder = bpy.data.objects.new(f"{copies[family[0]].name} Place", None)
    holder.empty_display_size = 0.2 / metres_per_unit()
    collection.objects.link(holder)
    is_put_away = all(obj.hide_viewport for obj in family), all(obj.hide_render for obj in family)
    for obj, copy in copies.items():
        collection.objects.link(copy)
        copy.hide_viewport &= not is_put_away[0]
        copy.hide_render &= not is_put_away[1]
        repoint(copy, copies)
        if obj.parent not in copies:
            copy.parent, copy.matrix_parent_inverse = holder, _space_of(obj)
    for tag in (PLAN, TRAILS, MARKERS, LOCKS, ADRIFT):
        copies[family[0]].pop(tag, None)
    return Copy(copies[family[0]], holder)


def _worn(cast: Cast, objects: Iterable[Object]) -> list[Object]:
    worn = (obj for obj in objects if cast.wearer(obj) == cast.walker and obj != cast.walker)
    return sorted((obj for obj in worn if not cast.is_widget(obj)), key=lambda obj: obj.name)


def _space_of(obj: Object) -> Matrix:
    """Worked out here, since the world matrices in an excluded collection are stale."""
    if not obj.parent:
        return Matrix()
    return _space_of(obj.parent) @ obj.parent.matrix_basis @ obj.matrix_parent_inverse
