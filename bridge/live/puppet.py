"""A copy of the character that shows the result, so that the artist's own rig is never touched."""

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.motion.character import HIPS
from ...core.motion.clip import Clip
from ...core.motion.rotations import inverse, length, rotate
from ...core.rigging.matrices import compose, invert
from ..rig import Rig, outfit
from ..rig.attachments import repoint
from ..rig.meshes import has_shape
from ..tags import LIVE_HELPER


def bone_worlds(rig: Rig, armature: Object) -> Floats:
    """Every bone's world matrix in metres, (bones, 4, 4), as `armature` is now posed."""
    columns = np.empty((len(armature.pose.bones), 4, 4), np.float32)
    armature.pose.bones.foreach_get("matrix", columns.ravel())
    return rig.to_metres @ np.array(armature.matrix_world) @ columns.swapaxes(1, 2)


class Puppet:
    """It has no animation and no constraints, so any rig is posed alike: bone by bone."""

    def __init__(self, rig: Rig) -> None:
        self.armature = _bare_copy(rig)
        _dress(self.armature, rig)
        self._stage = rig.to_metres @ np.array(rig.armature.matrix_world)
        self._parents, self._joints = np.array(rig.skeleton.parents), _carrying_joints(rig)
        self._offsets = rig.offsets

    def show(self, worlds: Floats, before: Clip, after: Clip) -> None:
        """Each bone of the source, at `worlds`, moves as its joint does between two poses."""
        turns = after.rotations[0] @ inverse(before.rotations[0])
        moves = compose(turns, after.positions[0] - rotate(turns, before.positions[0]))
        # The stage comes last, where a root bone's parent, -1, finds it.
        posed = np.concatenate([moves[self._joints] @ worlds, self._stage[None]])
        with np.errstate(all="ignore"):  # Rigs hide parts by scaling their bones to nothing.
            own = np.nan_to_num(invert(posed[self._parents] @ self._offsets) @ posed[:-1])
        columns = np.ascontiguousarray(own.swapaxes(1, 2), np.float32)
        self.armature.pose.bones.foreach_set("matrix_basis", columns.ravel())
        self.armature.update_tag(refresh={"DATA"})


def _copy(original: Object, rig: Rig) -> Object:
    copy = original.copy()
    copy.name, copy[LIVE_HELPER] = f"{original.name} Live", True
    copy.hide_select, copy.hide_viewport, copy.hide_render = True, False, True
    copy.animation_data_clear()
    rig.scene.collection.objects.link(copy)
    return copy


def _bare_copy(rig: Rig) -> Object:
    copy = _copy(rig.armature, rig)
    copy.constraints.clear()
    copy.parent, copy.matrix_world = None, rig.armature.matrix_world
    copy.data = rig.armature.data.copy()
    copy.data[LIVE_HELPER], copy.data.pose_position = True, "POSE"
    copy.data.animation_data_clear()
    for bone in copy.data.bones:
        bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location = True, "FULL", True
    for bone in copy.pose.bones:
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
    return copy


def _dress(puppet: Object, rig: Rig) -> None:
    worn = [obj for obj in outfit(rig.armature) if obj.type not in ("CAMERA", "LIGHT", "SPEAKER")]
    is_shown = any(obj.visible_get() for obj in worn if has_shape(obj))
    copies = {obj: _copy(obj, rig) for obj in worn}
    for original, copy in copies.items():
        # What is hidden may still carry or deform what is not.
        copy.hide_viewport = not has_shape(original) or (is_shown and not original.visible_get())
        if original.parent not in (None, rig.armature, *copies) and not original.constraints:
            copy.parent, copy.matrix_world = None, original.matrix_world
        repoint(copy, copies | {rig.armature: puppet})


def _carrying_joints(rig: Rig) -> list[int]:
    """For each bone, the joint that it hangs from. A loose deform bone goes with the nearest."""
    heads, joints = rig.rest[:, :3, 3], []
    middles = np.array(
        [(b.bone.head_local + b.bone.tail_local) / 2 for b in rig.armature.pose.bones]
    )
    for index, bone in enumerate(rig.armature.pose.bones):
        above = [rig.bones.index(up) for up in rig.skeleton.lineage(index) if up in rig.bones]
        if above:
            joints.append(above[-1])
        elif bone.bone.use_deform and index not in rig.skeleton.lineage(rig.bones[HIPS]):
            own = list(rig.bones)
            apart = length(heads[own] - middles[index]) + length(middles[own] - middles[index])
            joints.append(int(apart.argmin()))
        else:
            joints.append(HIPS)
    return joints
