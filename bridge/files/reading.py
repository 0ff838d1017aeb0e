"""Open a character's file, and add the ground from another."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bpy

from ...core.errors import SurefootError
from ..scene import metres_per_unit
from ..sizing import scale_objects
from .bvh import import_bvh
from .failures import USD_FORMATS, explained, finished, format_of


def _import_usd(filepath: str) -> set[str]:
    """Blender's importer turns time codes into frames, but leaves the frame rate behind."""
    outcome = bpy.ops.wm.usd_import(filepath=filepath)
    finished(outcome)
    if hasattr(bpy.utils, "expose_bundled_modules"):  # From 4.4. Only the bpy module needs it.
        bpy.utils.expose_bundled_modules()
    from pxr import Sdf

    rate = Sdf.Layer.OpenAsAnonymous(filepath, metadataOnly=True).timeCodesPerSecond
    render = bpy.context.scene.render
    render.fps = max(1, round(rate))
    render.fps_base = render.fps / rate
    return outcome


_Importer = Callable[..., set[str]]
_ANIMATED: dict[str, _Importer] = {
    ".fbx": partial(bpy.ops.import_scene.fbx, anim_offset=0),
    ".glb": partial(bpy.ops.import_scene.gltf, disable_bone_shape=True),
    ".gltf": partial(bpy.ops.import_scene.gltf, disable_bone_shape=True),
    ".bvh": import_bvh,
    **dict.fromkeys(USD_FORMATS, _import_usd),
}
_STILL: dict[str, _Importer] = {
    ".obj": bpy.ops.wm.obj_import,
    ".ply": bpy.ops.wm.ply_import,
    ".stl": bpy.ops.wm.stl_import,
}


def open_file(file: Path) -> None:
    """Replace all of Blender's data with a file's. Scripts in it are never run."""
    suffix = _readable(file, [".blend", *_ANIMATED])
    with explained("read", file):
        if suffix == ".blend":
            finished(bpy.ops.wm.open_mainfile(filepath=str(file.absolute()), use_scripts=False))
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            finished(_ANIMATED[suffix](filepath=str(file.absolute())))
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")


def add_scene(file: Path) -> None:
    """Add a file's objects to the scene, which keeps its own clock and units."""
    importers = {".blend": _append, **_ANIMATED, **_STILL}
    del importers[".bvh"]
    suffix = _readable(file, list(importers))
    scene, before = bpy.context.scene, set(bpy.data.objects)
    clock = scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end
    with explained("read", file):
        finished(importers[suffix](filepath=str(file.absolute())))
    scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = clock
    added = [obj for obj in scene.objects if obj not in before]
    if not added:
        raise SurefootError(f'"{file}" holds no objects. Give a file with the ground in it.')
    if suffix in _STILL:  # These have no unit, and their importers take none from the scene.
        scale_objects(added, 1 / metres_per_unit(), file.stem)


def _readable(file: Path, known: list[str]) -> str:
    if not os.path.isfile(file):
        raise SurefootError(f'There is no file "{file}".')
    return format_of(file, known)


def _append(filepath: str) -> set[str]:
    """Bring in what the first scene of a .blend file shows."""
    with bpy.data.libraries.load(filepath) as (available, wanted):
        wanted.scenes = available.scenes[:1]
    for other in wanted.scenes:
        layer = other.view_layers[0]
        layer.update()
        shown = [obj for obj in layer.objects if obj.visible_get(view_layer=layer)]
        collection = bpy.data.collections.new(Path(filepath).stem)
        bpy.context.scene.collection.children.link(collection)
        for obj in shown:
            collection.objects.link(obj)
        factor = other.unit_settings.scale_length / metres_per_unit()
        scale_objects(other.objects, factor, collection.name)
        bpy.data.scenes.remove(other)
    return {"FINISHED"}
