"""Forward kinematics for all frames at once, and its inverse for one bone."""

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.rigging.matrices import invert, move, product, rotation_of
from ..rig import Rig
from .channels import Channels

OBJECT = -1
"""The armature object, as the parent of bones that have none."""

CLOSE = 3e-5
"""Metres. A bone this near to its place needs no location keys of its own."""


def object_space(rig: Rig) -> Floats:
    """The world matrix, in metres, under which a plain object's own transform applies."""
    obj = rig.armature
    if obj.parent is None:
        return rig.to_metres
    return rig.to_metres @ np.array(obj.parent.matrix_world) @ np.array(obj.matrix_parent_inverse)


def rest_offset(rig: Rig, bone: int) -> Floats:
    """A bone at rest, in its parent's space."""
    parent = rig.skeleton.parents[bone]
    return rig.rest[bone] if parent == OBJECT else np.linalg.inv(rig.rest[parent]) @ rig.rest[bone]


def location_axes(rig: Rig, bone: int) -> Floats:
    """The directions, in a bone's space, in which its location's three numbers move it."""
    settings = rig.armature.pose.bones[bone].bone
    if settings.use_connect:
        return np.zeros((3, 3))
    return np.eye(3) if settings.use_local_location else rest_offset(rig, bone)[:3, :3].T


def bone_basis(rig: Rig, channels: Channels, bone: int) -> Floats:
    """A bone's own transform as it takes effect, (frames or 1, 4, 4)."""
    basis = channels.basis(rig.armature.pose.bones[bone])
    basis[:, :3, 3] = basis[:, :3, 3] @ location_axes(rig, bone).T
    return basis


class Kinematics:
    """World matrices in metres, (frames or 1, 4, 4), of a rig with no constraints on its joints.

    `stage` gives the object's own, unless they follow from `channels`.
    """

    def __init__(self, rig: Rig, channels: Channels, stage: Floats | None = None) -> None:
        self.rig, self.channels = rig, channels
        self._world = {} if stage is None else {OBJECT: stage}

    def owner(self, bone: int) -> bpy.types.Object | bpy.types.PoseBone:
        return self.rig.armature if bone == OBJECT else self.rig.armature.pose.bones[bone]

    def space(self, bone: int) -> Floats:
        """Where the bone would be with no pose of its own."""
        if bone == OBJECT:
            return object_space(self.rig)[None]
        return product(self.world(self.rig.skeleton.parents[bone]), rest_offset(self.rig, bone))

    def world(self, bone: int) -> Floats:
        if bone not in self._world:
            self._world[bone] = product(self.space(bone), self._basis(bone))
        return self._world[bone]

    def worlds(self, bones: list[int]) -> Floats:
        """(frames, bones, 4, 4)."""
        worlds = np.empty((self.channels.length, len(bones), 4, 4), order="F")
        for column, bone in enumerate(bones):
            worlds[:, column] = self.world(bone)
        return worlds

    def place(self, bone: int, rotations: Floats | None, positions: Floats | None) -> None:
        """Key a bone, or the object, to have these world rotations and positions."""
        owner, inverse = self.owner(bone), invert(self.space(bone))
        if rotations is not None:
            # A negative scale on the object itself turns its axes round after its rotation.
            signs = np.sign(self.channels.get(owner, "scale")[0])
            local = product(inverse[:, :3, :3], rotations * signs)
            self.channels.set_rotation(owner, rotation_of(local))
        if positions is not None:
            axes = np.eye(3) if bone == OBJECT else location_axes(self.rig, bone)
            self.channels.set(owner, "location", move(inverse, positions) @ axes)
        self._forget(bone)

    def _forget(self, bone: int) -> None:
        """Drop the matrices of a bone and of all that it carries."""
        if self._world.pop(bone, None) is not None:
            for child in [
                b for b in self._world if b != OBJECT and self.rig.skeleton.parents[b] == bone
            ]:
                self._forget(child)

    def _basis(self, bone: int) -> Floats:
        if bone == OBJECT:
            return self.channels.basis(self.rig.armature)
        return bone_basis(self.rig, self.channels, bone)
