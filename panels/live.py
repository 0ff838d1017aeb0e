"""Live, Record, and the four trackers or devices."""

from bpy.types import Context

from ..bridge.live import switch
from ..operators.live import TRACKERS
from .sidebar import CharacterPanel, fields, form, paragraph


class SUREFOOT_PT_live(CharacterPanel):
    bl_label = "Live"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 6

    @classmethod
    def poll(cls, context: Context) -> bool:
        return switch.running() is not None or super().poll(context)

    def draw(self, context: Context) -> None:
        preview, row = switch.running(), self.layout.row(align=True)
        recording = bool(preview and preview.recording)
        row.operator("surefoot.live", icon="PLAY", depress=bool(preview))
        row.operator("surefoot.live_record", icon="REC", depress=recording)
        row.operator("surefoot.live_restart", icon="REW", text="")
        if preview:
            for number, line in enumerate(filter(None, preview.status.splitlines())):
                paragraph(self.layout, context, line, "BLANK1" if number else "INFO")
            return
        settings, column = context.scene.surefoot.armature.surefoot_live, form(self.layout)
        column.prop(settings, "source")
        if settings.source != "scene":
            fields(column, settings, "address", "port", *["delay"] * (settings.source == "headset"))
            for role in settings.serials():
                column.prop(settings, f"{role}_serial", placeholder="Found as you stand")
            return
        for role in TRACKERS:
            column.prop(settings, role)
        if settings.trackers():
            advice = "Stand upright, feet side by side, when you turn Live on."
            paragraph(self.layout, context, advice, "INFO")


CLASSES = (SUREFOOT_PT_live,)
