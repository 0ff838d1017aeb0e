"""Where the character goes, and when."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ..operators.settings import CharacterSettings, StopSettings
from ..options import STOP_OPTIONS
from .sidebar import CharacterPanel, fields, form


class SUREFOOT_UL_stops(UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _data: Any,
        stop: StopSettings,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        name = stop.target.name if stop.target else "(no object)"
        layout.label(text=f"{'Sit on' if stop.sit else 'Go to'} {name}", translate=False)


class SUREFOOT_PT_route(CharacterPanel):
    bl_label = "Route"
    bl_order = 2

    def draw(self, context: Context) -> None:
        settings = context.scene.surefoot.armature.surefoot
        fields(form(self.layout), settings, "ground", "path", "look_at", "walk_escalators")
        stops = self.layout.column()
        stops.active = settings.applies("stops")
        _draw_stops(stops, settings)


def _draw_stops(layout: UILayout, settings: CharacterSettings) -> None:
    if not settings.stops:
        layout.operator("surefoot.stop_add", icon="ADD")
        return
    row, several = layout.row(), len(settings.stops) > 1
    row.template_list(
        "SUREFOOT_UL_stops",
        "",
        settings,
        "stops",
        settings,
        "active_stop",
        rows=3 if several else 1,
    )
    buttons = row.column(align=True)
    buttons.operator("surefoot.stop_add", text="", icon="ADD")
    buttons.operator("surefoot.stop_remove", text="", icon="REMOVE")
    for way in ("UP", "DOWN") if several else ():
        buttons.operator("surefoot.stop_move", text="", icon=f"TRIA_{way}").direction = way
    if settings.active_stop in range(len(settings.stops)):
        fields(layout, settings.stops[settings.active_stop], "target", "sit", *STOP_OPTIONS)


class SUREFOOT_PT_timing(CharacterPanel):
    bl_label = "Timing"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 3

    def draw(self, context: Context) -> None:
        names = (
            "keep_timing",
            "retime",
            "start",
            "arrive",
            "seated",
            "wait",
            "gait",
            "treads_per_step",
            "live",
        )
        fields(form(self.layout), context.scene.surefoot.armature.surefoot, *names)


CLASSES = (SUREFOOT_UL_stops, SUREFOOT_PT_route, SUREFOOT_PT_timing)
