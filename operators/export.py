"""The Export Clip button."""

from pathlib import Path

import bpy
from bpy import props
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from ..bridge.tags import LAST_RESULT
from .work import CharacterOperator, reporting

_FORMATS = {".fbx": "For Unreal and Unity", ".glb": "glTF in one file, for Godot and the web"}


class SUREFOOT_OT_export_clip(CharacterOperator, ExportHelper):
    """Write the character alone, with its result as one take, for a game engine"""

    bl_idname = "surefoot.export_clip"
    bl_label = "Export Clip"
    bl_options = {"REGISTER"}  # It changes nothing that could be undone.

    __annotations__ = {
        "filter_glob": props.StringProperty(
            default="*.fbx;*.glb;*.gltf", description="The formats written", options={"HIDDEN"}
        ),
        "format": props.EnumProperty(
            name="Format",
            description="The file's extension",
            items=[(suffix, suffix, use) for suffix, use in _FORMATS.items()],
        ),
    }

    @property
    def filename_ext(self) -> str:
        return self.format

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        return None if armature.get(LAST_RESULT) else "There is no result yet. Press Bake"

    def invoke(self, context: Context, event: Event) -> set[str]:
        armature = context.scene.surefoot.armature
        name = bpy.path.clean_name(armature.surefoot.clip or armature.name)
        folder = Path(self.properties.filepath or bpy.data.filepath).parent
        self.properties.filepath = str(folder / (name + self.format))
        return ExportHelper.invoke(self, context, event)

    @reporting
    def execute(self, context: Context) -> set[str]:
        from .. import api

        armature = context.scene.surefoot.armature
        settings, file = armature.surefoot, bpy.path.abspath(self.filepath)
        given = {"root_bone": settings.root_bone, "bones": settings.keywords()["bones"]}
        notes = api.export_clip(armature, file, settings.clip or None, **given)
        for note in notes:
            self.report({"WARNING"}, note)
        self.report({"INFO"}, f"Wrote {file}")
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_export_clip,)
