"""BVH files, where Blender's own importer and exporter need help."""

from functools import partial
from math import pi
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..scene import metres_per_unit
from .failures import finished
from .ledger import Ledger

_Y_UP = Matrix.Rotation(pi / 2, 4, "X")
_LOOKS = 12  # Poses from which the vertical is told.
_CLEARLY = 1.2  # How much longer a body is along one axis than another, before that counts.


def import_bvh(file: Path) -> Ledger:
    """The format has no vertical. Most files have Y up, and Blender's own exporter writes Z up."""
    with TemporaryDirectory() as scratch:
        # Blender's importer refuses a byte order mark, or a name in another encoding than its own.
        plain = Path(scratch, file.name)  # The armature is named after the file.
        plain.write_text(file.read_text("utf-8-sig", "replace"), errors="replace")
        importer = partial(bpy.ops.import_anim.bvh, filepath=str(plain), update_scene_fps=True)
        finished(importer())
        armature = bpy.context.view_layer.objects.active
        if not _lies_along_y(armature):
            return Ledger()
        bpy.data.batch_remove([armature, armature.data, armature.animation_data.action])
        finished(importer(axis_forward="Y", axis_up="Z"))
    return Ledger([f'"{file.name}" was read with Z up.'])


def _lies_along_y(armature: Object) -> bool:
    """Whether a body that was read with Y up moves on its back, as one from a Z-up file does.

    A crawl is long that way too. But it rests upright, and its lowest point stays level.
    """
    scene, heads, poses = bpy.context.scene, [], []
    current = scene.frame_current
    first, last = armature.animation_data.action.frame_range
    for frame in np.linspace(first, last, _LOOKS):
        scene.frame_set(int(frame))
        heads.append([bone.head[:] for bone in armature.pose.bones])
        poses.append([bone.vector[:] for bone in armature.pose.bones])
    scene.frame_set(current)
    # By the bones' own directions, since a root bone may stay behind. The long bones count most.
    _, long, tall = np.median(np.linalg.norm(poses, axis=1), axis=0)
    rests = [bone.tail_local - bone.head_local for bone in armature.data.bones]
    _, rest_long, rest_tall = np.linalg.norm(rests, axis=0)
    # Read so, a Z-up file's floor is at the greatest Y.
    end_roams, underside_roams = np.ptp(np.max(heads, 1)[:, 1]), np.ptp(np.min(heads, 1)[:, 2])
    return bool(long > _CLEARLY * tall and (rest_long > rest_tall or end_roams < underside_roams))


def export_bvh(draft: Path, armature: Object, frames: range) -> None:
    """Write metres, Y up, in world space.

    Blender's exporter ignores the object's own placing, scale and travel, and leaves Z up. So it
    is given a stand-in, in the file's own axes, whose bones follow the real ones.
    """
    scene, layer = bpy.context.scene, bpy.context.view_layer
    skeleton = armature.data.copy()
    skeleton.animation_data_clear()
    skeleton.transform(_Y_UP.inverted() @ armature.matrix_world)
    stand_in = bpy.data.objects.new(armature.name, skeleton)
    stand_in.matrix_world = _Y_UP
    scene.collection.objects.link(stand_in)
    layer.update()
    for bone in stand_in.pose.bones:
        for kind in ("COPY_LOCATION", "COPY_ROTATION"):
            follow = bone.constraints.new(kind)
            follow.target, follow.subtarget = armature, bone.name
    try:
        with bpy.context.temp_override(object=stand_in, active_object=stand_in):
            outcome = bpy.ops.export_anim.bvh(
                filepath=str(draft),
                global_scale=metres_per_unit(),
                frame_start=frames[0],
                frame_end=frames[-1],
                rotate_mode="ZXY",
            )
    finally:
        bpy.data.batch_remove([stand_in, skeleton])
    finished(outcome)
