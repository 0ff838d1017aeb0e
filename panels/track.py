"""The headset and controllers, chairs that move, and Track."""

from bpy.types import Context

from ..core.simulation import MOBILITY
from ..operators.track import FIELDS, MOBILITIES
from .sidebar import CharacterPanel, fields, form


class SUREFOOT_PT_track(CharacterPanel):
    bl_label = "Track"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 7

    def draw(self, context: Context) -> None:
        layout, chair = self.layout, context.object
        layout.operator("surefoot.import_recording", icon="IMPORT")
        fields(form(layout), context.scene.surefoot.armature.surefoot_track, *FIELDS)
        if chair and chair.type != "ARMATURE":
            layout.label(text=f'"{chair.name}" as a chair:')
            row = layout.row(align=True)
            for mobility, label, _ in MOBILITIES:
                chosen = chair.get(MOBILITY, "fixed") == mobility
                row.operator("surefoot.mark_chair", text=label, depress=chosen).mobility = mobility
        layout.operator("surefoot.track", icon="ARMATURE_DATA")


CLASSES = (SUREFOOT_PT_track,)
