"""Save the result. A file appears whole, or not at all."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import bpy
from bpy.types import Object

from ...core.errors import SurefootError
from ..animation.origin import polish_tracks
from ..editing.footprints import is_footprint
from ..scene import metres_per_unit
from ..sizing import scale_objects
from .bvh import export_bvh
from .failures import USD_FORMATS, explained, finished, format_of
from .fbx import export_fbx


def _convert_to_metres() -> None:
    """The glTF and USD exporters take a scene's unit for a metre, whatever its unit scale."""
    scene = bpy.context.scene
    scale_objects(list(scene.objects), metres_per_unit(), scene.name)
    scene.unit_settings.scale_length = 1.0


def _export_gltf(filepath: str, armature: Object) -> set[str]:
    _convert_to_metres()
    active = armature.animation_data.action
    # A result in the NLA is no active action, and may have polish over it.
    is_layered = bool(polish_tracks(armature))
    return bpy.ops.export_scene.gltf(
        filepath=filepath,
        export_format="GLB" if filepath.lower().endswith(".glb") else "GLTF_SEPARATE",
        export_apply=True,
        export_gn_mesh=True,
        export_animation_mode="SCENE" if is_layered else "ACTIVE_ACTIONS",
        export_anim_single_armature=False,  # Or Blender 4.2 merges the source into the result.
        export_anim_scene_split_object=False,
        export_nla_strips_merged_animation_name=active.name if active else armature.name,
        export_frame_range=True,
        export_optimize_animation_size=False,
    )


def _export_usd(filepath: str, _armature: Object) -> set[str]:
    _convert_to_metres()
    return bpy.ops.wm.usd_export(filepath=filepath, export_animation=True)


_EXPORTERS: dict[str, Callable[[str, Object], set[str]]] = {
    ".fbx": export_fbx,
    ".glb": _export_gltf,
    ".gltf": _export_gltf,
    ".bvh": export_bvh,
    **dict.fromkeys(USD_FORMATS, _export_usd),
}
RESULT_FORMATS = (".blend", *_EXPORTERS)
_SPARE = 2**17  # Bytes: no less than a block of any common file system.


def check_destination(
    file: Path, inputs: Iterable[Path], formats: Iterable[str] = RESULT_FORMATS
) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    format_of(file, list(formats))
    with explained("write", file):
        if file.is_dir():
            raise SurefootError(f'"{file}" is a folder. Give the name of a file.')
        if not file.parent.is_dir():
            raise SurefootError(f'There is no folder "{file.parent}" to write in. Make it first.')
        if file.exists() and any(other.exists() and file.samefile(other) for other in inputs):
            raise SurefootError(f'"{file}" is also an input. Write the result to another file.')
        TemporaryFile(dir=file.parent).close()


def check_folder(folder: Path) -> None:
    """Refuse, before any work is done, a folder that cannot be made or written in."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SurefootError(f'"{nearest}" is not a folder that can be written in. Give another.')


def save_file(file: Path, armature: Object) -> None:
    """Write the scene, or for BVH the armature alone, over the scene's frame range."""
    suffix = format_of(file, RESULT_FORMATS)
    if suffix == ".blend":
        # Blender stages this one itself, and must know its real folder to mend relative paths.
        bpy.context.preferences.filepaths.save_version = 0
        try:
            finished(bpy.ops.wm.save_as_mainfile(filepath=str(file.absolute()), copy=True))
        except RuntimeError as error:  # Its own account of a full disk is "No such file".
            raise SurefootError(f'Cannot write "{file}". Check that its disk has room.') from error
    else:
        bpy.data.batch_remove([obj for obj in bpy.context.scene.objects if is_footprint(obj)])
        with staged(file) as draft:
            finished(_EXPORTERS[suffix](str(draft), armature))


@contextmanager
def staged(file: Path) -> Iterator[Path]:
    """A place to draft `file`. On success it moves into place, after any files that it needs."""
    folder = file.absolute().parent
    prefix = f".surefoot-{zlib.crc32(os.fsencode(file.name)):08x}-"
    for stale in folder.glob(f"{prefix}*"):  # Left by a process that was killed.
        shutil.rmtree(stale, ignore_errors=True)
    with explained("write", file), TemporaryDirectory(prefix=prefix, dir=folder) as scratch:
        draft = Path(scratch, file.name)
        yield draft
        companions = [part for part in draft.parent.rglob("*") if part.is_file() and part != draft]
        _require_whole(draft)
        for part in [*companions, draft]:
            target = folder / part.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(part, target)


def _require_whole(draft: Path) -> None:
    """On a full disk, the USD, PNG and film writers stop short and report success.

    A file that was cut off like that cannot grow any further, so try to lengthen it.
    """
    size = draft.stat().st_size
    with draft.open("ab") as file:
        file.write(bytes(_SPARE))
        file.truncate(size)
    if not size:
        raise RuntimeError("Blender wrote nothing. Check that the disk has room")
