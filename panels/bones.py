"""Which bone plays which role."""

from bpy.types import Context

from ..bridge.rig import ROLES, find_mapping
from ..operators.presets import SUREFOOT_MT_bone_presets as PresetMenu
from .sidebar import CharacterPanel, form


class SUREFOOT_PT_bones(CharacterPanel):
    bl_label = "Bones"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 2

    def draw(self, context: Context) -> None:
        armature = context.scene.surefoot.armature
        presets = self.layout.row(align=True)
        presets.menu(PresetMenu.__name__, text=PresetMenu.bl_label)
        presets.operator("surefoot.bone_preset_add", text="", icon="ADD")
        presets.operator("surefoot.bone_preset_add", text="", icon="REMOVE").remove_active = True

        column, found = form(self.layout), find_mapping(armature)
        for role in ROLES:
            row, chosen = column.row(), getattr(armature.surefoot.bones, role)
            row.alert = bool(chosen) and chosen not in armature.data.bones
            row.prop(armature.surefoot.bones, role, placeholder=found.get(role, "None found"))


CLASSES = (SUREFOOT_PT_bones,)
