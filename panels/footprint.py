"""The plan, and the footprint that is selected."""

from bpy.types import Context

from ..bridge.tags import HAND, NUDGE, OWNER, PINNED, PLAN, SIDE, STEP, is_footprint
from .sidebar import CharacterPanel, form, paragraph

_HINT = "Select a footprint or a hand's marker, then move, turn, duplicate or delete it."


class SUREFOOT_PT_footprints(CharacterPanel):
    bl_label = "Footprints"
    bl_order = 1

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and PLAN in context.scene.surefoot.armature

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, context.active_object
        if obj and is_footprint(obj) and obj.get(OWNER) == context.scene.surefoot.armature:
            column, kind = form(layout.column()), "Hand" if HAND in obj else "Step"
            row = column.row(heading=f"{kind} {obj[STEP] + 1} {str(obj[SIDE])[:1].upper()}")
            row.prop(obj, f'["{PINNED}"]', text="Pinned")
            column.prop(obj, f'["{NUDGE}"]', text="Nudge")
        else:
            paragraph(layout, context, _HINT, "INFO")
        row = layout.row()
        row.prop(context.scene.surefoot, "show_overlay")
        row.operator("surefoot.clear_plan", text="Clear", icon="X")


CLASSES = (SUREFOOT_PT_footprints,)
