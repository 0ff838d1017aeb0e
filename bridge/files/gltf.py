"""glTF files, where Blender's own importer and exporter need help.

The exporter writes the whole shot as one animation, or each action as its own, and never both. So
the scene is exported still, and each animation is exported apart and added to it.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import bpy
from bpy.types import Object

from ...outputs import is_untouched, numbered, replace_own, share
from ..tags import LAST_RESULT
from .clips import SpareClip, alone, shapes_moved_by, shot_aside
from .clock import animated_parts, whole_frames
from .contents import OURS, Contents, lineage, select, with_supports
from .failures import finished
from .gltf_document import Document, Entry, files_of, path_of
from .ledger import Ledger
from .shapes import apply_modifiers

_EVERY_PASS = {
    "use_selection": True,
    "use_active_scene": True,
    "export_cameras": True,
    "export_lights": True,
    "export_current_frame": True,
}
_STILL = {
    "export_animations": False,
    "export_extras": True,
    "export_all_influences": True,
}
_MOVING = {
    "export_format": "GLB",
    "export_animation_mode": "SCENE",
    "export_anim_scene_split_object": False,
    "export_frame_range": True,
    "export_pointer_animation": True,  # Unused, but Blender 4.2 fails on a camera without it.
    "export_materials": "NONE",
    "export_normals": False,
    "export_texcoords": False,
}


def import_gltf(file: Path) -> Ledger:
    # The importer, like the exporter, multiplies the rate by its base where it should divide.
    bpy.context.scene.render.fps_base = 1
    finished(bpy.ops.import_scene.gltf(filepath=str(file), disable_bone_shape=True))
    return Ledger(files=files_of(file))


def export_gltf(
    draft: Path,
    contents: Contents,
    shot: str,
    clips: Sequence[SpareClip],
    extras: Entry | None = None,
) -> None:
    """The shot is the first animation, which is the one that viewers play. It has the `extras`."""
    form = "GLB" if draft.suffix.lower() == ".glb" else "GLTF_SEPARATE"
    # Before 4.5, applying modifiers drops the shape keys of a mesh that has only an armature's.
    applies = bpy.app.version >= (4, 5) or not bpy.data.shape_keys
    exported = {*contents.objects, *(() if applies else apply_modifiers(contents.objects))}
    # The search for these takes the square of the number of objects.
    has_nodes = any(each.type == "NODES" for obj in exported for each in obj.modifiers)
    options = {"export_format": form, "export_apply": applies, "export_gn_mesh": has_nodes}
    _export(draft, exported, **options, **_STILL)
    document = Document.read(draft)
    document.drop_extras(OURS)

    def add(name: str, objects: Iterable[Object], frames: Sequence[float], step: Fraction) -> None:
        family = {link for obj in with_supports(objects) for link in lineage(obj)}
        with TemporaryDirectory() as scratch, _sampling(frames, step) as stretch:
            _export(part := Path(scratch, "part.glb"), family & exported, **_MOVING)
            document.add_animation(name, Document.read(part), stretch)

    scene, armature = bpy.context.scene, contents.armature
    movers = [obj for obj in contents.objects if _may_move(obj, exported)]
    add(shot, movers, (scene.frame_start, scene.frame_end), Fraction(1))
    if extras:
        document.tree["animations"][0]["extras"] = extras
    with shot_aside(armature, armature.get(LAST_RESULT)):
        for clip in clips:
            movers = [owner for owner in clip.parts if isinstance(owner, Object)]
            movers += shapes_moved_by(clip, contents)
            with alone(clip):
                add(clip.name, movers, clip.frame_range, clip.step)
    document.write(draft)


def install_parts(draft: Path, file: Path, inputs: Collection[Path]) -> list[Path]:
    """Move a draft's buffer and images beside `file`, under names that are in no one's way."""
    if draft.suffix.lower() == ".glb":
        return []
    document, placed = Document.read(draft), dict[Path, Path]()
    for entry in document.external():
        part, is_buffer = path_of(entry, draft), "byteLength" in entry
        for place in () if part in placed else numbered(file.with_name(part.name)):
            if is_buffer and _is_spent(place, file, inputs):
                replace_own(part, place)
            elif not share({part: place}):
                continue
            placed[part] = place
            break
        entry["uri"] = quote(placed[part].name)
    document.write_text(draft)
    return list(placed.values())


def _is_spent(buffer: Path, file: Path, inputs: Collection[Path]) -> bool:
    """Whether only the earlier result that `file` replaces has a use for this buffer."""
    if not all(each.is_file() and is_untouched(each) for each in (buffer, file)):
        return False
    # A copy of that result under another name still reads it.
    copies = (each for each in file.parent.glob("*.[gG][lL][tT][fF]") if not is_untouched(each))
    used = [*inputs, *(part for copy in copies for part in files_of(copy))]

    def among(files: Iterable[Path]) -> bool:
        return any(os.path.exists(each) and buffer.samefile(each) for each in files)

    return among(files_of(file)) and not among(used)


def _export(file: Path, objects: Iterable[Object], **options: Any) -> None:
    select(objects)
    finished(bpy.ops.export_scene.gltf(filepath=str(file), **_EVERY_PASS, **options))


def _may_move(obj: Object, exported: Collection[Object]) -> bool:
    """Against its parent in the export. Sampling all else would take minutes in a large set."""
    inside = obj.instance_collection.all_objects if obj.instance_collection else ()
    return bool(
        obj.pose
        or animated_parts(obj)
        or obj.constraints
        or obj.rigid_body
        or (obj.parent and obj.parent_type not in ("OBJECT", "BONE", "ARMATURE"))
        or (obj.parent and (obj.parent not in exported or obj.parent.type == "CURVE"))
        or any(_may_move(each, inside[:]) for each in inside)
    )


@contextmanager
def _sampling(frames: Sequence[float], step: Fraction) -> Iterator[float]:
    """Make the exporter sample from one frame to another. Gives the factor that mends its times.

    It takes whole frames only, so Time Stretching makes each of those a `step`.
    """
    scene = bpy.context.scene
    render, former = scene.render, (scene.frame_start, scene.frame_end, scene.render.fps_base)
    scene.frame_start, scene.frame_end = whole_frames(*(frame / step for frame in frames))
    render.frame_map_old, render.frame_map_new = step.as_integer_ratio()
    render.fps_base = 1
    try:
        yield float(step * former[2])
    finally:
        scene.frame_start, scene.frame_end, render.fps_base = former
        render.frame_map_old = render.frame_map_new
