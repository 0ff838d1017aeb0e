"""Which bone plays which role."""

from bpy.types import Context

from ..bridge.rig import ROLES, find_mapping
from ..operators.presets import SUREFOOT_PT_bone_presets
from .sidebar import CharacterPanel, form


class SUREFOOT_PT_bones(CharacterPanel):
    bl_label = "Bones"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 8

    def draw_header_preset(self, _context: Context) -> None:
        SUREFOOT_PT_bone_presets.draw_panel_header(self.layout)

    def draw(self, context: Context) -> None:
        armature = context.scene.surefoot.armature
        column, found = form(self.layout), find_mapping(armature)
        for role in ROLES:
            row, chosen = column.row(), getattr(armature.surefoot.bones, role)
            row.alert = bool(chosen) and chosen not in armature.data.bones
            row.prop(armature.surefoot.bones, role, placeholder=found.get(role, "None found"))


CLASSES = (SUREFOOT_PT_bones,)
