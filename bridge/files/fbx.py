"""Write an FBX file that plays as the scene does."""

import bpy
from bpy.types import Object

from ..animation.actions import all_curves
from ..animation.dependencies import bone_in
from ..tags import LAST_RESULT

_ASIDE = 1e-4  # Of the parent's length. The importer's own tolerance is a hundredth of this.
# Drops only keys that repeat the last, to a part in ten million. Any more would let planted feet
# slide, and with 0 the exporter keys every object, even the stairs.
_ROUNDING = 1e-4


def export_fbx(filepath: str, armature: Object) -> set[str]:
    _keep_unconnected(armature)
    return bpy.ops.export_scene.fbx(
        filepath=filepath,
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=_ROUNDING,
        path_mode="COPY",
        embed_textures=True,
    )


def _keep_unconnected(armature: Object) -> None:
    """Blender's importer connects a bone that lies on its parent's axis, and then ignores its
    location keys. So move each bone that has such keys a hair off that axis."""
    result = armature.get(LAST_RESULT)
    curves = all_curves(result) if result else []
    keyed = {bone_in(curve.data_path) for curve in curves if curve.data_path.endswith("location")}
    if not keyed or armature.library or armature.data.library or not armature.visible_get():
        return
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.use_mirror_x = False
    for bone in armature.data.edit_bones:
        if bone.name in keyed and bone.parent and not bone.use_connect:
            bone.translate(bone.parent.x_axis * _ASIDE * bone.parent.length)
    bpy.ops.object.mode_set(mode="OBJECT")
