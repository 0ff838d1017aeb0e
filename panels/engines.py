"""Loops, and their way to a game engine."""

from bpy.types import Context

from .sidebar import CharacterPanel, fields, form


class SUREFOOT_PT_clip(CharacterPanel):
    bl_label = "Game Clip"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 5

    def draw(self, context: Context) -> None:
        names = ("loop", "in_place", "riser", "tread", "slope", "clip", "root_bone")
        fields(form(self.layout), context.scene.surefoot.armature.surefoot, *names)
        self.layout.operator("surefoot.export_clip", icon="EXPORT")


CLASSES = (SUREFOOT_PT_clip,)
