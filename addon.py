"""Everything that Blender has to know of, registered in one place."""

import bpy
from bpy.props import PointerProperty

from .operators import bake, presets, settings
from .panels import bones, main, report

_CLASSES = [cls for part in (settings, bake, presets, main, report, bones) for cls in part.CLASSES]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    bpy.types.Object.surefoot = PointerProperty(type=settings.CharacterSettings)
    bpy.types.Scene.surefoot = PointerProperty(type=settings.SceneSettings)


def unregister() -> None:
    del bpy.types.Scene.surefoot
    del bpy.types.Object.surefoot
    _unregister_classes()
