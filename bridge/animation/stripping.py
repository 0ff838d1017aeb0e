"""Make a copy of a rig quick to play. Blender pays for each bone and driver on every frame."""

from dataclasses import dataclass, field

import bpy
from bpy.types import FCurve, Object

from ..rig.sandbox import Sandbox
from .actions import Channel, value_of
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


@dataclass
class SteadyDrivers:
    """Drivers that only read switches are run once, and left off until a switch is thrown."""

    box: Sandbox
    _muted: list[FCurve] = field(default_factory=list)
    _switches: dict[Channel, float | None] | None = None

    def rest(self, channels: Channels, frame: float) -> None:
        """Those whose switches `channels` hold still. The copy is playing them."""
        switches = {
            key: float(track[0]) if len(track) == 1 else None
            for key, track in channels.tracks.items()
            if key[0].endswith('"]')
        }
        if switches == self._switches:
            return
        self.wake()
        copy, played = self.box.copy, self.box.at(frame)
        drivers = [curve for curve in copy.animation_data.drivers if not curve.mute]
        moving = {path for (path, _), value in switches.items() if value is None}
        moving.update(curve.data_path for curve in drivers)
        self._muted = [curve for curve in drivers if _is_steady(curve, copy, moving)]
        values = [value_of(played, (curve.data_path, curve.array_index)) for curve in self._muted]
        for curve, value in zip(self._muted, values, strict=True):
            holder, _, name = curve.data_path.rpartition(".")
            if getattr(owner := copy.path_resolve(holder), name) != value:
                setattr(owner, name, value)
            curve.mute = True
        self._switches = switches
        copy.update_tag()

    def wake(self) -> None:
        for curve in self._muted:
            curve.mute = False
        self._muted, self._switches = [], None
        self.box.copy.update_tag()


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
    # Each change of mode evaluates the scene, so a bare object stands in for the copy meanwhile.
    data, objects = copy.data, box.scene.collection.objects
    bare = bpy.data.objects.new("Surefoot", data)
    objects.unlink(copy)
    objects.link(bare)
    layer.objects.active = bare
    try:
        with bpy.context.temp_override(
            scene=box.scene, view_layer=layer, active_object=bare, object=bare
        ):
            bpy.ops.object.mode_set(mode="EDIT")
            try:
                for bone in [bone for bone in data.edit_bones if bone.name not in kept]:
                    data.edit_bones.remove(bone)
            finally:
                bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(bare)
        objects.link(copy)
