"""Write a character alone, with one take; or give it a root bone in a whole shot."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.motion.character import SIDES
from ..files.bvh import export_bvh
from ..files.contents import Contents
from ..files.fbx import export_fbx_clip
from ..files.gltf import export_gltf
from ..files.ledger import Ledger
from ..files.losses import BVH, FBX, GLTF
from ..files.usd import export_usd
from ..files.writing import check_name, exporting, kind_of, tell_images_apart
from ..scene import frame_rate
from .borrowing import borrow_name, empty_scene
from .showing import Showing, read_showing
from .stand_in import Y_UP, StandIn, stand_in

_NULL = "Armature"  # Unreal skips a null of this name. It would take any other for the root bone.
_CENTIMETRE = 0.01  # FBX's own unit, and Unreal's: in it, no importer has to scale a bone.


def save_clip(
    file: Path,
    armature: Object,
    name: str,
    root_bone: bool = False,
    bones: Mapping[str, str] | None = None,
    inputs: Collection[Path] = (),
) -> Ledger:
    """The result as it plays, from the origin. The open file is left as it was."""
    check_name(name)
    showing, kind, ledger = read_showing(armature, bones), kind_of(file), Ledger(files=[file])
    own, axes = (_NULL, Y_UP) if kind == FBX else (armature.name, None)
    with (
        exporting(file, ledger, inputs) as draft,
        ExitStack() as names,
        empty_scene(len(showing.frames), _CENTIMETRE if kind == FBX else 1.0) as scene,
        stand_in(showing, own, root_bone=root_bone, alone=True, axes=axes) as copy,
    ):
        borrow_name(names, bpy.data.actions, copy.armature.animation_data.action, name)
        borrow_name(names, bpy.data.scenes, scene, name)
        ledger.notes += copy.notes
        _write(draft, kind, name, copy, showing)
    return ledger


def _write(draft: Path, kind: str | None, name: str, copy: StandIn, showing: Showing) -> None:
    scene, armature = bpy.context.scene, copy.armature
    contents = Contents(armature, [armature, *copy.skins], [])
    scene.frame_set(0)
    if kind is None:
        action = armature.animation_data.action
        action.use_frame_range, action.frame_range = True, (0, scene.frame_end)
        action.use_cyclic = showing.is_loop
        for each in showing.footfalls:
            action.pose_markers.new(_event(each.side)).frame = each.frame
        bpy.data.libraries.write(str(draft), {scene}, path_remap="ABSOLUTE")
        return
    tell_images_apart(kind)
    if kind == FBX:
        curves = {
            _event(side): 1.0 * down for side, down in zip(SIDES, showing.planted, strict=True)
        }
        export_fbx_clip(draft, contents, armature.pose.bones[copy.top], curves)
    elif kind == GLTF:
        events = [
            {"name": _event(each.side), "time": each.frame / frame_rate(scene)}
            for each in showing.footfalls
        ]
        export_gltf(draft, contents, name, [], {"events": events, "loop": showing.is_loop})
    elif kind == BVH:
        export_bvh(draft, armature, range(len(showing.frames)))
    else:
        export_usd(draft, contents)


def _event(side: str) -> str:
    return f"Footstep{side.title()}"


@contextmanager
def rooted(contents: Contents, bones: Mapping[str, str] | None = None) -> Iterator[Contents]:
    """A whole shot's contents, with a stand-in that has a root bone in the character's place."""
    armature = contents.armature
    showing = read_showing(armature, bones)
    replaced = {armature, showing.rig.armature, *(part.obj for part in showing.parts)}
    with stand_in(showing, armature.name, root_bone=True, alone=False) as copy:
        objects = [copy.armature, *copy.skins, *(o for o in contents.objects if o not in replaced)]
        yield Contents(copy.armature, objects, contents.hidden, tuple(copy.notes), True)
