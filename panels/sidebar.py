"""What the panels share."""

from collections.abc import Callable, Iterator

import blf
from bpy.types import Context, Panel, PropertyGroup, UILayout

_PADDING = 88  # Pixels at an interface scale of 1: the tabs, the margins and an icon.


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Surefoot"


class CharacterPanel(SidebarPanel):
    """A sub-panel that is shown once there is a character."""

    bl_parent_id = "SUREFOOT_PT_main"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.surefoot.armature is not None


def form(layout: UILayout) -> UILayout:
    """A column with labels on the left, as in Blender's own property editors."""
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout.column()


def fields(layout: UILayout, settings: PropertyGroup, *names: str) -> None:
    """Settings, each behind its switch if it has one, and greyed out if it has no bearing."""
    for name in names:
        switch = f"use_{name}"
        has_switch = hasattr(settings, switch)
        heading = settings.bl_rna.properties[name].name if has_switch else ""
        row = layout.row(heading=heading, align=True)
        row.active = not hasattr(settings, "applies") or settings.applies(name)
        if has_switch:
            row.prop(settings, switch, text="")
            value = row.row(align=True)
            value.active = getattr(settings, switch)
            value.prop(settings, name, text="")
        else:
            row.prop(settings, name)


def paragraph(layout: UILayout, context: Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    scale = context.preferences.system.ui_scale or 1.0
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    room = context.region.width - _PADDING * scale
    column = layout.column(align=True)
    for number, line in enumerate(_wrapped(text, lambda line: blf.dimensions(0, line)[0] <= room)):
        column.label(text=line, icon="BLANK1" if number else icon)


def _wrapped(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    line, *words = text.split(" ")
    for word in words:
        if fits(f"{line} {word}"):
            line += f" {word}"
        else:
            yield line
            line = word
    yield line
