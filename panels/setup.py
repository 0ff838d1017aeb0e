"""The style of the walk, where it comes from, and the form that the result takes."""

from bpy.types import Context

from ..operators.presets import SUREFOOT_PT_style_presets
from ..options import STYLE
from .sidebar import CharacterPanel, fields, form


class _FieldsPanel(CharacterPanel):
    bl_options = {"DEFAULT_CLOSED"}
    names: tuple[str, ...]

    def draw(self, context: Context) -> None:
        fields(form(self.layout), context.scene.surefoot.armature.surefoot, *self.names)


class SUREFOOT_PT_style(_FieldsPanel):
    bl_label = "Style"
    bl_order = 4
    names = (*STYLE, "seed")

    def draw_header_preset(self, _context: Context) -> None:
        SUREFOOT_PT_style_presets.draw_panel_header(self.layout)


class SUREFOOT_PT_source(CharacterPanel):
    bl_label = "Source"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 5

    def draw(self, context: Context) -> None:
        column, settings = form(self.layout), context.scene.surefoot.armature.surefoot
        fields(column, settings, "action", "frames")
        for role in ("idle", "run"):
            row = column.row(align=True)
            fields(row, settings, role)
            row.operator("surefoot.suggest_clip", text="", icon="VIEWZOOM").role = role
        fields(column, settings, "sit_action")


class SUREFOOT_PT_keys(_FieldsPanel):
    bl_label = "Keys"
    bl_order = 5
    names = ("thin", "nla", "markers")


CLASSES = (SUREFOOT_PT_style, SUREFOOT_PT_source, SUREFOOT_PT_keys)
