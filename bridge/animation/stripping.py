"""Make a copy of a rig quick to play. Blender pays for each bone and driver on every frame."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import FCurve, Object

from ..rig.sandbox import Sandbox
from .actions import value_of
from .channels import Channels
from .dependencies import bone_in, followed_curves
from .origin import is_result, polish_tracks, strips_within

_FEW_BONES = 30  # So many spare ones cost less to play than to delete.


def strip(box: Sandbox, needed: set[str], whole: bool) -> None:
    """Leave what moves the `needed` bones. The others are deleted, unless it must stay `whole`."""
    copy = box.copy
    animation = copy.animation_data or copy.animation_data_create()
    for curve in list(animation.drivers):
        if (name := bone_in(curve.data_path)) and name not in needed:
            animation.drivers.remove(curve)
    for track in polish_tracks(copy):
        track.mute = True
    for each in (each for track in animation.nla_tracks for each in strips_within(track.strips)):
        each.mute |= is_result(each.action)
    if not whole and len(copy.pose.bones) - len(needed) > _FEW_BONES:
        _delete_bones(box, needed)
    for bone in copy.pose.bones:
        if bone.custom_shape:
            bone.custom_shape = None
        if bone.name not in needed:
            for constraint in list(bone.constraints):
                bone.constraints.remove(constraint)
    followed = followed_curves(copy)
    for bone in copy.data.bones:
        if bone.bbone_segments > 1 and bone.name not in followed:
            bone.bbone_segments = 1


@contextmanager
def steady_drivers_off(box: Sandbox, channels: Channels, frame: float) -> Iterator[None]:
    """Drivers that only read switches which `channels` hold still are run once, on `frame`."""
    copy, played = box.copy, box.at(frame)
    drivers = [curve for curve in copy.animation_data.drivers if not curve.mute]
    moving = [path for (path, _), track in channels.tracks.items() if len(track) > 1]
    moving += [curve.data_path for curve in drivers]
    steady = [curve for curve in drivers if _is_steady(curve, copy, set(moving))]
    values = [value_of(played, (curve.data_path, curve.array_index)) for curve in steady]
    for curve, value in zip(steady, values, strict=True):
        holder, _, name = curve.data_path.rpartition(".")
        if getattr(owner := copy.path_resolve(holder), name) != value:
            setattr(owner, name, value)
        curve.mute = True
    copy.update_tag()
    try:
        yield
    finally:
        for curve in steady:
            curve.mute = False
        copy.update_tag()


def _is_steady(curve: FCurve, obj: Object, moving: set[str]) -> bool:
    driver = curve.driver
    is_timeless = driver.type != "SCRIPTED" or (
        driver.is_simple_expression and "frame" not in driver.expression
    )
    reads_switches = all(
        variable.type == "SINGLE_PROP"
        and (target := variable.targets[0]).id == obj
        and target.data_path.endswith('"]')
        and target.data_path not in moving
        for variable in driver.variables
    )
    sets_a_share = curve.data_path.endswith((".influence", ".weight", ".mute", ".enabled"))
    return (
        is_timeless
        and reads_switches
        and sets_a_share
        and value_of(obj, (curve.data_path, 0)) is not None
    )


def _delete_bones(box: Sandbox, needed: set[str]) -> None:
    copy, layer, kept = box.copy, box.scene.view_layers[0], set(needed)
    # A bendy bone's neighbours shape it.
    for name in followed_curves(copy) & needed:
        if (bone := copy.data.bones[name]).bbone_segments > 1:
            ends = bone.bbone_custom_handle_start, bone.bbone_custom_handle_end, *bone.children
            kept |= {up.name for end in filter(None, ends) for up in (end, *end.parent_recursive)}
    for block in (copy.data, copy):
        if block.override_library:  # A copy of an override is one too, and cannot be edited.
            block.make_local(clear_liboverride=True)
    layer.objects.active = copy
    with bpy.context.temp_override(
        scene=box.scene, view_layer=layer, active_object=copy, object=copy
    ):
        bpy.ops.object.mode_set(mode="EDIT")
        try:
            bones = copy.data.edit_bones
            for bone in [bone for bone in bones if bone.name not in kept]:
                bones.remove(bone)
        finally:
            bpy.ops.object.mode_set(mode="OBJECT")
