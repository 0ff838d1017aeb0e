"""The character, its route, and Bake."""

from bpy.types import Context

from ..options import OPTIONS
from .sidebar import CharacterPanel, SidebarPanel, form, paragraph

_WALK = ("action", "frames")
_ROUTE = ("path", "wait", "treads_per_step")  # Kept timing has no use for these.


class SUREFOOT_PT_main(SidebarPanel):
    bl_label = "Surefoot"

    def draw(self, context: Context) -> None:
        column, armature = form(self.layout), context.scene.surefoot.armature
        name = armature.name if armature else ""
        column.prop(context.scene.surefoot, "character", placeholder=name, icon="ARMATURE_DATA")
        if armature:
            for option in OPTIONS:
                if option.name not in _WALK:
                    row = column.row()
                    row.active = not (armature.surefoot.keep_timing and option.name in _ROUTE)
                    row.prop(armature.surefoot, option.name)
        else:
            paragraph(self.layout, context, "Pick an armature that has a walk.", "INFO")
        button = self.layout.row()
        button.scale_y = 1.5
        button.operator("surefoot.bake", icon="ACTION")


class SUREFOOT_PT_walk(CharacterPanel):
    bl_label = "Source Walk"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    def draw(self, context: Context) -> None:
        column = form(self.layout)
        for name in _WALK:
            column.prop(context.scene.surefoot.armature.surefoot, name)


CLASSES = (SUREFOOT_PT_main, SUREFOOT_PT_walk)
