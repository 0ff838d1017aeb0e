"""What the panels share."""

import textwrap

from bpy.types import Context, Panel, UILayout

_LETTER, _PADDING = 6.2, 70  # Pixels at an interface scale of 1.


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


def paragraph(layout: UILayout, context: Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    pixels = context.region.width / (context.preferences.system.ui_scale or 1.0)
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(16, int((pixels - _PADDING) / _LETTER)))):
        column.label(text=line, icon="BLANK1" if number else icon)
