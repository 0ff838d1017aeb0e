"""What must outlast the next bake."""

from bpy.types import Context

from ..bridge.editing.locks import locks
from .sidebar import CharacterPanel, fields, form


class SUREFOOT_PT_revisions(CharacterPanel):
    bl_label = "Revisions"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 5

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, context.scene.surefoot.armature
        for span in locks(armature):
            row = layout.row()
            row.label(text="Frames {}-{}".format(*span), icon="LOCKED")
            row.operator("surefoot.unlock", text="", icon="X").frames = span
        layout.operator("surefoot.lock_range", icon="PREVIEW_RANGE")
        fields(form(layout.column()), armature.surefoot, "carry_polish")


CLASSES = (SUREFOOT_PT_revisions,)
