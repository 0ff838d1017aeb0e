"""Styles and bone corrections, saved and applied by Blender's own preset system."""

from typing import Any

from bl_operators.presets import AddPresetBase
from bl_ui.utils import PresetPanel
from bpy.types import Menu, Operator, Panel

from ..bridge import styles
from ..bridge.rig import ROLES
from ..options import STYLE

_SETTINGS = "bpy.context.scene.surefoot.armature.surefoot"


class SUREFOOT_PT_style_presets(PresetPanel, Panel):
    """Apply a style, or save this one"""

    bl_label = "Style Presets"
    preset_subdir = styles.FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = "surefoot.style_preset_add"

    def path_menu(self, folders: list[str], *arguments: Any, **keywords: Any) -> None:
        """Blender 4.2.0 cannot be told of an extension's own presets, so list them here."""
        Menu.path_menu(self, [str(styles.SHIPPED), *folders], *arguments, **keywords)


class SUREFOOT_OT_style_preset_add(AddPresetBase, Operator):
    """Save this style as a preset, or remove a preset"""

    bl_idname = "surefoot.style_preset_add"
    bl_label = "Add Style Preset"
    preset_menu = SUREFOOT_PT_style_presets.__name__
    preset_subdir = styles.FOLDER
    preset_defines = [f"style = {_SETTINGS}"]
    preset_values = [f"style.{name}" for name in STYLE]


class SUREFOOT_PT_bone_presets(PresetPanel, Panel):
    """Apply bone corrections that were saved from another character, or save these"""

    bl_label = "Bone Presets"
    preset_subdir = "surefoot/bones"
    preset_operator = "script.execute_preset"
    preset_add_operator = "surefoot.bone_preset_add"


class SUREFOOT_OT_bone_preset_add(AddPresetBase, Operator):
    """Save these bone corrections as a preset, or remove a preset"""

    bl_idname = "surefoot.bone_preset_add"
    bl_label = "Add Bone Preset"
    preset_menu = SUREFOOT_PT_bone_presets.__name__
    preset_subdir = SUREFOOT_PT_bone_presets.preset_subdir
    preset_defines = [f"bones = {_SETTINGS}.bones"]
    preset_values = [f"bones.{role}" for role in ROLES]


CLASSES = (
    SUREFOOT_PT_style_presets,
    SUREFOOT_OT_style_preset_add,
    SUREFOOT_PT_bone_presets,
    SUREFOOT_OT_bone_preset_add,
)
