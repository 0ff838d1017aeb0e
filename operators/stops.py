"""Edit the lists of stops and of things to hold."""

from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..bridge.rig import belongs_to_character
from ..bridge.tags import is_footprint
from .properties import tag_changed
from .work import CharacterOperator


class SUREFOOT_OT_stop_add(CharacterOperator):
    """Add a stop to the end of the list, at the selected object if there is one"""

    bl_idname = "surefoot.stop_add"
    bl_label = "Add Stop"

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.surefoot.armature.surefoot
        settings.stops.add().target = _selected(context)
        settings.active_stop = len(settings.stops) - 1
        return {"FINISHED"}


def _selected(context: Context) -> Object | None:
    active = context.active_object
    if not active or not active.select_get() or active.type == "ARMATURE":
        return None
    return None if belongs_to_character(active) or is_footprint(active) else active


class _StopOperator(CharacterOperator):
    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        is_picked = armature.surefoot.active_stop in range(len(armature.surefoot.stops))
        return None if is_picked else "No stop is picked. Add one first"


class SUREFOOT_OT_stop_remove(_StopOperator):
    """Remove the picked stop from the list. Its object stays in the scene"""

    bl_idname = "surefoot.stop_remove"
    bl_label = "Remove Stop"

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.surefoot.armature.surefoot
        settings.stops.remove(settings.active_stop)
        settings.active_stop = max(0, min(settings.active_stop, len(settings.stops) - 1))
        tag_changed(settings)
        return {"FINISHED"}


class SUREFOOT_OT_stop_move(_StopOperator):
    """Visit the picked stop earlier or later"""

    bl_idname = "surefoot.stop_move"
    bl_label = "Move Stop"
    __annotations__ = {
        "direction": EnumProperty(
            name="Direction",
            description="Which way to move it in the list",
            items=[("UP", "Up", "Visit it earlier"), ("DOWN", "Down", "Visit it later")],
        )
    }

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.surefoot.armature.surefoot
        to = settings.active_stop + (-1 if self.direction == "UP" else 1)
        if to not in range(len(settings.stops)):
            return {"CANCELLED"}
        settings.stops.move(settings.active_stop, to)
        settings.active_stop = to
        tag_changed(settings)
        return {"FINISHED"}


class SUREFOOT_OT_hold_add(CharacterOperator):
    """Add something for a hand to stay on: the selected object, if there is one"""

    bl_idname = "surefoot.hold_add"
    bl_label = "Add Hold"

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.surefoot.armature.surefoot
        settings.holds.add().target = _selected(context)
        settings.active_hold = len(settings.holds) - 1
        return {"FINISHED"}


class SUREFOOT_OT_hold_remove(CharacterOperator):
    """Remove the picked hold from the list. Its object stays in the scene"""

    bl_idname = "surefoot.hold_remove"
    bl_label = "Remove Hold"

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        is_picked = armature.surefoot.active_hold in range(len(armature.surefoot.holds))
        return None if is_picked else "No hold is picked. Add one first"

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.surefoot.armature.surefoot
        settings.holds.remove(settings.active_hold)
        settings.active_hold = max(0, min(settings.active_hold, len(settings.holds) - 1))
        tag_changed(settings)
        return {"FINISHED"}


CLASSES = (
    SUREFOOT_OT_stop_add,
    SUREFOOT_OT_stop_remove,
    SUREFOOT_OT_stop_move,
    SUREFOOT_OT_hold_add,
    SUREFOOT_OT_hold_remove,
)
