"""Open a character's file, and add the ground from another."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bpy
from bpy.types import Scene

from ...core.errors import SurefootError
from ..libraries import check_libraries
from ..scene import frame_rate, metres_per_unit
from ..sizing import scale_objects
from .bvh import import_bvh
from .clock import Retiming, span_of, whole_frames
from .failures import explained, finished, format_of
from .gltf import import_gltf
from .ledger import Ledger, listed
from .usd import USD_FORMATS, import_usd
from .wholeness import check_faces, check_whole

RANGED_FORMATS = (".blend", *USD_FORMATS)
"""Those that state a frame range. The others' is that of their keys."""


def _import_fbx(file: Path) -> Ledger:
    finished(bpy.ops.import_scene.fbx(filepath=str(file), anim_offset=0))
    return Ledger()


def _import_still(operator: Callable[..., set[str]], file: Path) -> Ledger:
    """These have no unit, and their importers take none from the scene."""
    before = set(bpy.data.objects)
    finished(operator(filepath=str(file)))
    added = set(bpy.data.objects) - before
    scale_objects(added, 1 / metres_per_unit(), file.stem)
    return Ledger(check_faces(file, sum(len(o.data.polygons) for o in added if o.type == "MESH")))


_Importer = Callable[[Path], Ledger]
_ANIMATED: dict[str, _Importer] = {
    ".fbx": _import_fbx,
    ".glb": import_gltf,
    ".gltf": import_gltf,
    ".bvh": import_bvh,
    **dict.fromkeys(USD_FORMATS, import_usd),
}
_STILL: dict[str, _Importer] = {
    ".obj": partial(_import_still, bpy.ops.wm.obj_import),
    ".ply": partial(_import_still, bpy.ops.wm.ply_import),
    ".stl": partial(_import_still, bpy.ops.wm.stl_import),
}


def open_file(file: Path) -> Ledger:
    """Replace all of Blender's data with a file's. Scripts in it are never run."""
    suffix = _readable(file, [".blend", *_ANIMATED])
    with explained("read", file):
        ledger = Ledger(check_whole(file), [file])
        if suffix == ".blend":
            finished(bpy.ops.wm.open_mainfile(filepath=str(file.absolute()), use_scripts=False))
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            ledger.add(_ANIMATED[suffix](file.absolute()))
    scene = bpy.context.scene
    if suffix not in RANGED_FORMATS and (span := span_of(scene.objects)):
        scene.frame_start, scene.frame_end = max(1, span[0]), max(1, span[1])
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
    check_libraries(scene)
    ledger.add(_newly_needed(set()))
    return ledger


def add_scene(file: Path) -> Ledger:
    """Add a file's objects to the scene, which keeps its own frame rate and units.

    Their animation keeps its length in seconds, and the scene's range grows to show it.
    """
    importers = {".blend": _append, **_ANIMATED, **_STILL}
    del importers[".bvh"]
    suffix = _readable(file, list(importers))
    scene, before, known = bpy.context.scene, set(bpy.data.user_map()), set(external_files())
    rate = frame_rate(scene)
    clock = scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end
    with explained("read", file):
        ledger = Ledger(check_whole(file), [file])
        ledger.add(importers[suffix](file.absolute()))  # It leaves the file's clock on the scene.
    added = [obj for obj in scene.objects if obj not in before]
    if not any(obj.type != "MESH" or obj.data.vertices for obj in added):
        raise SurefootError(f'"{file}" holds no objects. Give a file with the ground in it.')

    blocks, span = [block for block in bpy.data.user_map() if block not in before], span_of(added)
    caches = [block for block in blocks if isinstance(block, bpy.types.CacheFile)]
    if suffix in RANGED_FORMATS and (span or caches):
        span = scene.frame_start, min(scene.frame_end, span[1] if span else scene.frame_end)
    retiming = Retiming(rate / frame_rate(scene), span[0] if span else scene.frame_start)
    scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = clock
    if linked := retiming.apply(blocks):
        ledger.notes.append(
            f'"{file}" has another frame rate, and these of its actions are linked, so they play '
            f"at the wrong speed: {listed(action.name for action in linked)}. Make them local."
        )
    for cache in caches:
        retiming.apply_to_cache(cache)
    if span:
        scene.frame_end = max(scene.frame_end, whole_frames(*map(retiming, span))[1])
    scene.frame_set(scene.frame_current)
    ledger.add(_newly_needed(known))
    return ledger


def _readable(file: Path, known: list[str]) -> str:
    if not os.path.isfile(file):
        raise SurefootError(f'There is no file "{file}".')
    return format_of(file, known)


def _append(file: Path) -> Ledger:
    """Bring in what the first scene of a .blend file shows."""
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(file)) as (available, wanted):
        names = sorted(available.scenes, key=str.casefold)  # As Blender's menu has them.
        wanted.scenes = names[:1]
    for other in wanted.scenes:
        layer = other.view_layers[0]
        layer.update()
        check_libraries(other, layer)
        shown = [obj for obj in layer.objects if obj.visible_get(view_layer=layer)]
        collection = bpy.data.collections.new(file.stem)
        scene.collection.children.link(collection)
        for obj in shown:
            collection.objects.link(obj)
        factor = other.unit_settings.scale_length / metres_per_unit()
        scale_objects(other.objects, factor, collection.name)
        if not scene.camera and other.camera in shown:
            scene.camera = other.camera
        _take_clock(scene, other)
        bpy.data.scenes.remove(other)
    if len(names) > 1:
        return Ledger([f'Of the scenes in "{file.name}", only the first, "{names[0]}", was added.'])
    return Ledger()


def _take_clock(scene: Scene, other: Scene) -> None:
    """That of the other's keys, which Time Stretching sets apart from its timeline's."""
    pace = other.render.frame_map_old / other.render.frame_map_new
    rate = frame_rate(other) * pace
    scene.render.fps = max(1, round(rate))
    scene.render.fps_base = scene.render.fps / rate
    scene.frame_start, scene.frame_end = whole_frames(
        other.frame_start * pace, other.frame_end * pace
    )


def _newly_needed(known: set[Path]) -> Ledger:
    """Those that the open file has come to refer to, and a note on any that it lacks."""
    files = [path for path in external_files() if path not in known]
    missing = [path.name for path in files if not os.path.exists(path)]
    notes = [f"These files are missing, so the result lacks them: {listed(missing)}."]
    return Ledger(notes if missing else [], files)


def external_files() -> list[Path]:
    """The libraries, images and caches that the open file reads."""
    images = [image for image in bpy.data.images if image.source == "FILE" and image.users]
    # Every file since Blender 4.3 links a few brushes, from the Blender that saved it.
    brushes = {brush.library for brush in bpy.data.brushes}
    libraries = [library for library in bpy.data.libraries if library not in brushes]
    return [
        Path(bpy.path.abspath(block.filepath, library=block.library))
        for block in (*libraries, *images, *bpy.data.cache_files)
        if block.filepath and not getattr(block, "packed_file", None)
    ]
