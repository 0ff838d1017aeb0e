"""BVH files, where Blender's own importer and exporter need help."""

from math import pi
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..scene import metres_per_unit

_Y_UP = Matrix.Rotation(pi / 2, 4, "X")


def import_bvh(filepath: str) -> set[str]:
    """Blender's importer refuses a byte order mark, or a name in another encoding than its own."""
    text = Path(filepath).read_text("utf-8-sig", "replace")
    with TemporaryDirectory() as scratch:
        plain = Path(scratch, Path(filepath).name)  # The armature is named after the file.
        plain.write_text(text, errors="replace")
        return bpy.ops.import_anim.bvh(filepath=str(plain), update_scene_fps=True)


def export_bvh(filepath: str, armature: Object) -> set[str]:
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
            return bpy.ops.export_anim.bvh(
                filepath=filepath,
                global_scale=metres_per_unit(),
                frame_start=scene.frame_start,
                frame_end=scene.frame_end,
                rotate_mode="ZXY",
            )
    finally:
        bpy.data.batch_remove([stand_in, skeleton])
