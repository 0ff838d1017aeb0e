"""Write an FBX file that plays as the scene does."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Camera, Object, PoseBone

from ...core.arrays import Floats
from ..animation.actions import all_curves
from ..animation.dependencies import bone_in
from ..tags import LAST_RESULT
from .clips import SpareClip, alone, shapes_moved_by, shot_aside
from .contents import Contents, select, tags_aside
from .failures import finished
from .shapes import apply_modifiers

_ASIDE = 1e-4  # Of the parent's length. The importer's own tolerance is a hundredth of this.
# Drops only keys that repeat the last, to a part in ten million. Any more would let planted feet
# slide, and with 0 the exporter keys every object, even the stairs.
_ROUNDING = 1e-4
_EVERY_FILE = {
    "use_selection": True,
    "use_custom_props": True,
    "add_leaf_bones": False,
    "bake_anim_use_all_actions": False,
    "bake_anim_use_nla_strips": False,
    "bake_anim_simplify_factor": _ROUNDING,
    "path_mode": "COPY",
    "embed_textures": True,
}


def export_fbx(draft: Path, contents: Contents, clips: Sequence[SpareClip]) -> None:
    """The shot is the first take, which is the one that importers play.

    The exporter writes the whole shot as one take, or each action as its own, and never both. So
    the function that lists its takes is wrapped, for this one call.
    """
    from io_scene_fbx import export_fbx_bin as exporter

    shot_alone, result = exporter.fbx_animations, contents.armature.get(LAST_RESULT)
    for rig in {o.data: o for o in (*contents.objects, contents.armature) if o.pose}.values():
        _keep_unconnected(rig, rig.get(LAST_RESULT))
    for obj in contents.objects:
        if obj.type == "MESH" and obj.data.users > 1 and obj.find_armature():
            obj.data = obj.data.copy()  # FBX binds a mesh to its skeleton, and not an object.
    _fit_by_width(obj.data for obj in contents.objects if obj.type == "CAMERA")

    def every_take(scene_data: Any) -> Any:
        takes, animated, first, last = shot_alone(scene_data)
        # An importer plays an object's first take, so what only a clip moves is keyed still here.
        for curves in (take[1] for take in takes):
            for key, still in _at_rest(exporter, scene_data, contents, clips).items():
                curves.setdefault(key, still)
        with shot_aside(contents.armature, result):
            takes += filter(None, [_take(exporter, scene_data, contents, clip) for clip in clips])
        for _, curves, *_ in takes:
            animated |= {(key, name) for key, (_, nodes) in curves.items() for name in nodes}
        return takes, animated, first, last

    # The exporter drops the instances that Geometry Nodes make of their own geometry.
    nodal = [obj for obj in contents.objects if any(m.type == "NODES" for m in obj.modifiers)]
    select([*contents.objects, *apply_modifiers(nodal)])
    exporter.fbx_animations = every_take if clips else shot_alone
    try:
        with tags_aside(contents.objects):
            outcome = bpy.ops.export_scene.fbx(filepath=str(draft), **_EVERY_FILE)
    finally:
        exporter.fbx_animations = shot_alone
    finished(outcome)


def export_fbx_clip(
    draft: Path, contents: Contents, bone: PoseBone, curves: Mapping[str, Floats]
) -> None:
    """One take, named after the scene. `curves` become keyed custom properties of the `bone`.

    The exporter keys no such property itself.
    """
    from io_scene_fbx import export_fbx_bin as exporter

    _keep_unconnected(contents.armature, contents.armature.animation_data.action)
    plain = exporter.fbx_animations

    def with_curves(scene_data: Any) -> Any:
        takes, *rest = plain(scene_data)
        key = next(
            each.key for each in scene_data.objects if each.is_bone and each.bdata == bone.bone
        )
        nodes = takes[0][1][key][1]
        times = next(iter(nodes["Lcl Rotation"][1].values()))[2][0]
        for name, values in curves.items():
            curve = f"{key}|{name}|curve", 0.0, (times, values), True
            nodes[name] = f"{key}|{name}", {f"d|{name}": curve}, name
        # The nodes are written next. Unity takes their own transforms for the reference pose.
        contents.armature.data.pose_position = "REST"
        bpy.context.view_layer.update()
        return takes, *rest

    for name in curves:
        bone[name] = 0.0
    select(contents.objects)
    exporter.fbx_animations = with_curves
    try:
        options = _EVERY_FILE | {"bake_anim_simplify_factor": 0.0, "mesh_smooth_type": "FACE"}
        with tags_aside(contents.objects):
            finished(bpy.ops.export_scene.fbx(filepath=str(draft), **options))
    finally:
        exporter.fbx_animations = plain


def _at_rest(exporter: Any, scene_data: Any, contents: Contents, clips: Sequence[SpareClip]) -> Any:
    """Curves for all that the clips move, with keys on the shot's first frame and its last."""
    first, last = scene_data.scene.frame_start, scene_data.scene.frame_end
    narrowed, movers = _narrowed(scene_data, contents, clips, max(1, last - first))
    take = exporter.fbx_animations_do(narrowed, None, first, last, False, movers, True)
    return take[1] if take else {}


def _take(exporter: Any, scene_data: Any, contents: Contents, clip: SpareClip) -> Any:
    """The clip, sampled as the exporter's own "All Actions" would."""
    narrowed, movers = _narrowed(scene_data, contents, [clip], float(clip.step))
    identity = [block for owner, (action, _) in clip.parts.items() for block in (owner, action)]
    first, last = clip.frame_range
    with alone(clip):
        take = exporter.fbx_animations_do(
            narrowed, identity, first, last + _ROUNDING, True, objects=movers, force_keep=True
        )
    return take and (*take[:3], clip.name.encode(), *take[4:])


def _narrowed(
    scene_data: Any, contents: Contents, clips: Sequence[SpareClip], step: float
) -> tuple[Any, set[Any]]:
    """The exporter's account of the scene, and of its objects, with only what the clips move."""
    meshes = {obj.data for clip in clips for obj in shapes_moved_by(clip, contents)}
    owners = {owner for clip in clips for owner in clip.parts}
    shapes = scene_data.data_deformers_shape
    narrowed = scene_data._replace(
        settings=scene_data.settings._replace(bake_anim_step=step),
        data_cameras={},
        data_deformers_shape={mesh: shapes[mesh] for mesh in shapes if mesh.original in meshes},
    )
    return narrowed, {obj for obj in scene_data.objects if obj.is_object and obj.bdata in owners}


def _fit_by_width(cameras: Iterable[Camera]) -> None:
    """The exporter gives the sensor's width, even of a camera that is fitted by its height."""
    render = bpy.context.scene.render
    for camera in (camera for camera in cameras if camera.sensor_fit == "VERTICAL"):
        camera.sensor_width = camera.sensor_height * render.resolution_x / render.resolution_y
        camera.sensor_fit = "HORIZONTAL"


def _keep_unconnected(armature: Object, result: Action | None) -> None:
    """Blender's importer connects a bone that lies on its parent's axis, and then ignores its
    location keys. So move each bone that has such keys a hair off that axis."""
    curves = all_curves(result) if result else []
    keyed = {bone_in(curve.data_path) for curve in curves if curve.data_path.endswith("location")}
    if not keyed:
        return
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.use_mirror_x = False
    for bone in armature.data.edit_bones:
        if bone.name in keyed and bone.parent and not bone.use_connect:
            bone.translate(bone.parent.x_axis * _ASIDE * bone.parent.length)
    bpy.ops.object.mode_set(mode="OBJECT")
