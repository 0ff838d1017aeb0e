"""Rails, and things to hold."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ..operators.settings import HoldSettings
from ..options import HOLD_OPTIONS
from .sidebar import CharacterPanel, fields, form


class SUREFOOT_UL_holds(UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _data: Any,
        hold: HoldSettings,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        layout.label(text=hold.target.name if hold.target else "(no object)", translate=False)


class SUREFOOT_PT_hands(CharacterPanel):
    bl_label = "Hands"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 2

    def draw(self, context: Context) -> None:
        settings, layout = context.scene.surefoot.armature.surefoot, self.layout
        fields(form(layout), settings, "rails", "rail", "rail_side", "move_chairs")
        if not settings.holds:
            layout.operator("surefoot.hold_add", icon="ADD")
            return
        row = layout.row()
        row.template_list(
            "SUREFOOT_UL_holds", "", settings, "holds", settings, "active_hold", rows=2
        )
        buttons = row.column(align=True)
        buttons.operator("surefoot.hold_add", text="", icon="ADD")
        buttons.operator("surefoot.hold_remove", text="", icon="REMOVE")
        if settings.active_hold in range(len(settings.holds)):
            fields(layout.column(), settings.holds[settings.active_hold], "target", *HOLD_OPTIONS)


CLASSES = (SUREFOOT_UL_holds, SUREFOOT_PT_hands)
