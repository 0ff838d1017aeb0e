"""Save the result. A file appears whole or not at all, and harms no other."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.errors import SurefootError
from ...outputs import check_writable, drafting, install, require_whole
from ..scene import metres_per_unit, scene_frames
from ..sizing import scale_objects
from ..tags import LAST_RESULT
from .bvh import export_bvh
from .clips import spare_clips
from .contents import Contents, gather
from .failures import explained, finished, format_of
from .fbx import export_fbx
from .gltf import export_gltf, install_parts
from .ledger import Ledger, listed
from .losses import BVH, FBX, GLTF, USD, loss, losses
from .shapes import apply_under_shape_keys, has_moving_modifier
from .usd import USD_FORMATS, export_usd, install_textures

_KINDS = {".fbx": FBX, ".glb": GLTF, ".gltf": GLTF, ".bvh": BVH, **dict.fromkeys(USD_FORMATS, USD)}
RESULT_FORMATS = (".blend", *_KINDS)
_LONGEST_NAME = 63  # Bytes, in Blender 4.

Recast = Callable[[Contents], AbstractContextManager[Contents]]
"""What is exported in place of a scene's own contents."""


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
        if file.exists() and any(os.path.exists(each) and file.samefile(each) for each in inputs):
            raise SurefootError(f'"{file}" is also an input. Write the result to another file.')
        if file.exists() and not file.stat().st_mode & 0o222:
            raise SurefootError(f'"{file}" is read-only. Unlock it, or write to another file.')
        check_writable(file.parent)


def check_folder(folder: Path) -> None:
    """Refuse, before any work is done, a folder that cannot be made or written in."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SurefootError(f'"{nearest}" is not a folder that can be written in. Give another.')


def check_name(name: str) -> None:
    """Refuse a name that no take can have."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise SurefootError(f"The clip's name is {name!r}. Give it one, such as WalkUp.")
    if len(name.encode()) > _LONGEST_NAME:
        raise SurefootError(f'The clip\'s name "{name}" is over {_LONGEST_NAME} bytes. Shorten it.')


def kind_of(file: Path) -> str | None:
    """None for a .blend file."""
    return _KINDS.get(format_of(file, RESULT_FORMATS))


def save_file(
    file: Path,
    armature: Object,
    frames: range | None = None,
    inputs: Collection[Path] = (),
    recast: Recast = nullcontext,
) -> Ledger:
    """Write the scene over its frame range, or for BVH the armature alone over `frames`.

    After an export the scene plays as before, but is changed in ways that should not be saved.
    """
    kind, ledger = kind_of(file), Ledger(files=[file])
    with exporting(file, ledger, inputs) as draft:
        if kind is None:
            _save_blend(draft, file)
            return ledger
        scene = bpy.context.scene
        if kind in (GLTF, USD):  # Their exporters take a scene's unit for a metre, whatever it is.
            scale_objects(list(scene.objects), metres_per_unit(), scene.name)
            scene.unit_settings.scale_length = 1.0
        shot = scene.name if kind == FBX else (armature.get(LAST_RESULT) or armature).name
        with recast(gather(armature)) as contents:
            ledger.notes += _export(draft, kind, contents, shot, frames or scene_frames(scene))
    return ledger


@contextmanager
def exporting(file: Path, ledger: Ledger, inputs: Collection[Path]) -> Iterator[Path]:
    """`staged`, for a result that may come with buffers and textures."""
    kind = kind_of(file)
    with staged(file, ledger.notes) as draft:
        yield draft
        for part in (part for part in draft.parent.rglob("*") if part.is_file()):
            require_whole(part)
        if kind in (GLTF, USD):
            install_beside = install_parts if kind == GLTF else install_textures
            ledger.files += install_beside(draft, file, inputs)


@contextmanager
def staged(file: Path, notes: list[str]) -> Iterator[Path]:
    """A place to draft `file`. On success it moves into place, and may add to `notes`."""
    with explained("write", file), drafting(file) as draft:
        yield draft
        notes += install(draft, file)


def _save_blend(draft: Path, file: Path) -> None:
    beside = draft.parent.with_suffix(".blend")  # Blender needs the real folder to mend its paths.
    try:
        finished(bpy.ops.wm.save_as_mainfile(filepath=str(beside), copy=True))
    except RuntimeError as error:  # Its own account of a full disk is "No such file".
        raise SurefootError(f'Cannot write "{file}". Check that its disk has room.') from error
    beside.rename(draft)


def _export(draft: Path, kind: str, contents: Contents, shot: str, frames: range) -> list[str]:
    """Returns notes on what was left out."""
    clips, unused = spare_clips(contents, shot)
    notes = [*contents.notes, *losses(kind, contents)]
    if kind in (USD, BVH) and (others := [*(clip.name for clip in clips), *unused]):
        notes.append(loss(kind, "other actions", others))
    elif unused:
        notes.append(loss(kind, "actions that fit none of its objects", unused))
    if kind == BVH:
        export_bvh(draft, contents.armature, frames)
        return notes
    if contents.hidden:
        notes.append(f"These are hidden, so they were left out: {listed(contents.hidden)}.")
    notes += _keep_shape_keys(kind, contents)
    tell_images_apart(kind)
    if kind == FBX:
        export_fbx(draft, contents, clips)
    elif kind == GLTF:
        export_gltf(draft, contents, shot, clips)
    else:
        export_usd(draft, contents)
    return notes


def _keep_shape_keys(kind: str, contents: Contents) -> list[str]:
    # USD stores a mesh that a modifier moves frame by frame, with its shapes in it.
    cached = [o for o in contents.objects if kind == USD and has_moving_modifier(o)]
    bare = [o.name for o in contents.objects if o not in cached and not apply_under_shape_keys(o)]
    keyed = [obj.name for obj in cached if getattr(obj.data, "shape_keys", None)]
    found = {
        "modifiers that give each shape key other vertices": bare,
        "shape keys under a moving modifier, only their effect": keyed,
    }
    return [loss(kind, what, names) for what, names in found.items() if names]


def tell_images_apart(kind: str) -> None:
    """The FBX and USD exporters know an image by its file's name, whatever its folder."""
    seen: dict[str, object] = {}
    for number, image in enumerate(each for each in bpy.data.images if each.source == "FILE"):
        if not image.filepath:  # As those from a .glb file have none.
            if kind != FBX:
                continue
            name = bpy.path.clean_name(image.name)
            image.filepath_raw = f"//{name}.{image.file_format.lower() or 'png'}"
        file = Path(bpy.path.abspath(image.filepath, library=image.library))
        source = image if image.packed_file else file
        if seen.setdefault(file.name.casefold(), source) == source:
            continue
        copy = Path(bpy.app.tempdir, f"{file.stem}-{number}{file.suffix}")
        if image.packed_file:
            image.filepath_raw = str(copy)
        elif file.is_file():
            image.filepath = str(shutil.copyfile(file, copy))
