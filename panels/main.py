"""The character, Plan and Bake."""

from bpy.types import Context

from ..bridge.tags import ASIDE
from ..operators.work import Work
from .sidebar import SidebarPanel, form, paragraph


class SUREFOOT_PT_main(SidebarPanel):
    bl_label = "Surefoot"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene.surefoot
        armature = scene.armature
        name = armature.name if armature else ""
        form(layout.column()).prop(scene, "character", placeholder=name, icon="ARMATURE_DATA")
        buttons = layout.row(align=True)
        buttons.scale_y = 1.5
        if work := Work.running:
            state = f"{work.share:.0%}" if work.share else "Working"
            buttons.progress(factor=work.share, text=f"{state}   Esc stops")
        else:
            buttons.operator("surefoot.plan", icon="MOD_DYNAMICPAINT")
            buttons.operator("surefoot.bake", icon="ACTION")
        if not armature:
            paragraph(layout, context, "Pick an armature that has a walk, or try the demo.", "INFO")
            layout.operator("surefoot.add_demo", icon="SCENE_DATA")
            return
        row = layout.row()
        row.prop(armature.surefoot, "auto_update")
        row.prop(armature.surefoot, "physics")
        layout.operator("surefoot.show_source", icon="ARROW_LEFTRIGHT", depress=ASIDE in armature)


CLASSES = (SUREFOOT_PT_main,)
