"""Several characters at once."""

from bpy.types import Context

from .sidebar import SidebarPanel, form, paragraph


class SUREFOOT_PT_crowd(SidebarPanel):
    bl_label = "Crowd"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 3

    def draw(self, context: Context) -> None:
        crowd, layout = context.scene.surefoot_crowd, self.layout
        layout.operator("surefoot.bake_selected", icon="COMMUNITY")
        column = form(layout.column())
        for name in ("characters", "entrances", "exits", "seats", "ground", "count", "seed"):
            column.prop(crowd, name)
        layout.operator("surefoot.populate", icon="DUPLICATE")
        if crowd.error:
            paragraph(layout, context, crowd.error, "ERROR")


CLASSES = (SUREFOOT_PT_crowd,)
