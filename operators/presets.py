"""Bone corrections, saved and applied by Blender's own preset system."""

from bl_operators.presets import AddPresetBase
from bpy.types import Menu, Operator

from ..bridge.rig import ROLES

_FOLDER = "surefoot/bones"


class SUREFOOT_MT_bone_presets(Menu):
    """Apply bone corrections that were saved from another character"""

    bl_label = "Bone Presets"
    preset_subdir = _FOLDER
    preset_operator = "script.execute_preset"
    draw = Menu.draw_preset


class SUREFOOT_OT_bone_preset_add(AddPresetBase, Operator):
    """Save these bone corrections as a preset, or remove the chosen preset"""

    bl_idname = "surefoot.bone_preset_add"
    bl_label = "Add Bone Preset"
    preset_menu = SUREFOOT_MT_bone_presets.__name__
    preset_subdir = _FOLDER
    preset_defines = ["bones = bpy.context.scene.surefoot.armature.surefoot.bones"]
    preset_values = [f"bones.{role}" for role in ROLES]


CLASSES = (SUREFOOT_MT_bone_presets, SUREFOOT_OT_bone_preset_add)
