"""The pose in which a skin is bound: the joints at rest, and all else as it is usually held."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Euler, Matrix, Quaternion

from ...core.arrays import Floats, Indices, among
from ...core.errors import SurefootError
from ...core.rigging.joints import Joints, carriers, twin_of
from ...core.rigging.matrices import rigid
from ...core.rigging.skeleton import Skeleton
from .attachments import HOLDS, constraint_holds

NO_SCALE = 1e-7


@dataclass(frozen=True)
class Posture:
    """What an animation typically does to a rig, besides turning its joints.

    `stage` is the object's world matrix in metres, and `value` reads a bone's location, scale
    or rotation. `followers` are the bones that are keyed to keep beside a joint: its index, and
    their matrix in its rigid frame.
    """

    stage: Floats
    value: Callable[[PoseBone, str], Sequence[float]] = getattr
    followers: Mapping[int, tuple[int, Floats]] = field(default_factory=dict)


class Figure:
    """A rig in its posture. Artists resize characters by posing them, so joints keep their scale.

    `carriers` gives the joint that each bone moves with, or -1. A bone `is_modelled` if it is
    a joint, or a constraint keeps it on one.
    """

    def __init__(self, armature: Object, skeleton: Skeleton, joints: Joints, posture: Posture):
        self._armature, self._skeleton, self._posture = armature, skeleton, posture
        self._bones, self._joints = armature.pose.bones[:], joints.bones
        self._upright = {up for bone in joints.bones for up in skeleton.lineage(bone)}
        self._poses: dict[int, Matrix] = {}
        self._leaders = self._constrained(joints)
        known = {bone: joint for bone, (joint, _) in {**self._leaders, **posture.followers}.items()}
        self.carriers: Indices = carriers(skeleton, joints, known)
        self.is_modelled = among(np.arange(len(self._bones)), [*joints.bones, *self._leaders])

    def worlds(self, bones: list[int]) -> Floats:
        """(bones, 4, 4), in metres."""
        return self._posture.stage @ np.array([self._pose(bone) for bone in bones])

    def _pose(self, bone: int) -> Matrix:
        if bone not in self._poses:
            self._poses[bone] = self._placed(bone)
        return self._poses[bone]

    def _placed(self, bone: int) -> Matrix:
        if bone in self._posture.followers:
            joint, within = self._posture.followers[bone]
            world = rigid(self.worlds([self._joints[joint]]))[0] @ within
            return Matrix(self._posture.stage).inverted_safe() @ Matrix(world)
        if bone in self._leaders:
            joint, within = self._leaders[bone]
            return self._pose(self._joints[joint]) @ within
        posed, parent = self._bones[bone], self._skeleton.parents[bone]
        basis, own = self._basis(posed, bone in self._upright), posed.bone
        if parent < 0:
            return own.convert_local_to_pose(basis, own.matrix_local)
        return own.convert_local_to_pose(
            basis,
            own.matrix_local,
            parent_matrix=self._pose(parent),
            parent_matrix_local=own.parent.matrix_local,
        )

    def _basis(self, posed: PoseBone, is_upright: bool) -> Matrix:
        value, mode = self._posture.value, posed.rotation_mode
        scale = value(posed, "scale")
        if is_upright:
            if not min(map(abs, scale)) > NO_SCALE:
                raise SurefootError(
                    f'Bone "{posed.name}" of "{self._armature.name}" has a scale of zero. '
                    "Clear its scale in Pose Mode."
                )
            return Matrix.Diagonal((*scale, 1))
        if mode == "QUATERNION":
            rotation = Quaternion(value(posed, "rotation_quaternion")).normalized()
        elif mode == "AXIS_ANGLE":
            angle, *axis = value(posed, "rotation_axis_angle")
            rotation = Quaternion(axis, angle)
        else:
            rotation = Euler(value(posed, "rotation_euler"), mode)
        location = None if posed.bone.use_connect else value(posed, "location")
        return Matrix.LocRotScale(location, rotation, scale)

    def _constrained(self, joints: Joints) -> dict[int, tuple[int, Matrix]]:
        """The bones that constraints keep on a joint: its index, and their matrix within it."""
        found, index = {}, self._skeleton.index
        for bone, posed in enumerate(self._bones):
            if not posed.constraints or bone in self._upright:
                continue
            if (joint := twin_of(self._skeleton, joints, bone)) is not None:
                rest = self._bones[joints.bones[joint]].bone.matrix_local
                found[bone] = joint, rest.inverted() @ posed.bone.matrix_local
            for hold in constraint_holds(posed, HOLDS):
                if hold.holder == self._armature and index.get(hold.bone) in joints.bones:
                    leader = self._bones[index[hold.bone]].matrix.inverted_safe()
                    found[bone] = joints.bones.index(index[hold.bone]), leader @ posed.matrix
                    break
        return found
