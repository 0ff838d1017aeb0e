"""Forward kinematics for all frames at once, and its inverse for one bone."""

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.motion.rotations import inverse, product, rotate
from ...core.rigging.matrices import compose, even_scale, invert_linear, rotation_within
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


def location_axes(rig: Rig, bone: int) -> Floats:
    """The directions, in a bone's space, in which its location's three numbers move it."""
    settings = rig.armature.pose.bones[bone].bone
    if settings.use_connect:
        return np.zeros((3, 3))
    return np.eye(3) if settings.use_local_location else rig.offsets[bone, :3, :3].T


class Kinematics:
    """World matrices in metres, (frames or 1, 4, 4), of a rig with no constraints on its joints.

    `stage` gives the object's own, unless they follow from `channels`.
    """

    def __init__(self, rig: Rig, channels: Channels, stage: Floats | None = None) -> None:
        self.rig, self.channels = rig, channels
        self._owners = [*rig.armature.pose.bones, rig.armature]
        self._scales: dict[int, Floats | None] = {}
        self._shifts: dict[int, Floats | None] = {}
        self._sizes: dict[int, float | None] = {}
        self._world = {} if stage is None else {OBJECT: stage}

    def owner(self, bone: int) -> bpy.types.Object | bpy.types.PoseBone:
        return self._owners[bone]

    def space(self, bone: int) -> Floats:
        """Where the bone would be with no pose of its own."""
        if bone == OBJECT:
            return object_space(self.rig)[None]
        parent = self.world(self.rig.skeleton.parents[bone]).T
        return (self.rig.offsets[bone].T @ parent.reshape(4, -1)).reshape(parent.shape).T

    def world(self, bone: int) -> Floats:
        if bone not in self._world:
            space, rotation = self.space(bone), self.channels.rotation(self.owner(bone))
            self._world[bone] = self._posed(bone, space, product(space[:, :3, :3], rotation))
        return self._world[bone]

    def basis(self, bone: int) -> Floats:
        """A bone's own transform as it takes effect."""
        return self._posed(bone, np.eye(4)[None], self.channels.rotation(self.owner(bone)))

    def worlds(self, bones: list[int]) -> Floats:
        """(frames, bones, 4, 4)."""
        worlds = np.empty((self.channels.length, len(bones), 4, 4), order="F")
        for column, bone in enumerate(bones):
            worlds[:, column] = self.world(bone)
        return worlds

    def place(self, bone: int, rotations: Floats | None, positions: Floats | None) -> None:
        """Key a bone, or the object, to have these world rotations and positions."""
        owner, space = self.owner(bone), self.space(bone)
        if rotations is None:
            turned = product(space[:, :3, :3], self.channels.rotation(owner))
        elif bone != OBJECT and (size := self._size(self.rig.skeleton.parents[bone])):
            # Nearly every space is scaled evenly and not mirrored, and is far quicker to undo.
            wanted = self._unflipped(bone, rotations)
            self.channels.set_rotation(owner, product(inverse(space[:, :3, :3]), wanted) / size)
            turned = size * wanted
        else:
            own = rotation_within(space, self._unflipped(bone, rotations))
            self.channels.set_rotation(owner, own)
            turned = product(space[:, :3, :3], own)
        if positions is not None:
            location = rotate(invert_linear(space), positions - space[:, :3, 3])
            self.channels.set(owner, "location", rotate(self._axes(bone).T, location))
            self._shifts.pop(bone, None)
        self._forget(bone)
        self._world[bone] = self._posed(bone, space, turned)

    def _forget(self, bone: int) -> None:
        """Drop the matrices of a bone and of all that it carries."""
        if self._world.pop(bone, None) is not None:
            parents = self.rig.skeleton.parents
            for child in [b for b in self._world if b != OBJECT and parents[b] == bone]:
                self._forget(child)

    def _unflipped(self, bone: int, rotations: Floats) -> Floats:
        """A negative scale of its own turns a bone's axes round after its rotation."""
        scale = self._scale(bone)
        return rotations if scale is None else rotations * np.sign(scale[0])

    def _size(self, bone: int) -> float | None:
        """Its scale in the world, if that is even and steady. No placing changes it."""
        if bone not in self._sizes:
            if bone == OBJECT or self._scale(bone) is not None:
                self._sizes[bone] = even_scale(self.world(bone))
            else:
                self._sizes[bone] = self._size(self.rig.skeleton.parents[bone])
        return self._sizes[bone]

    def _posed(self, bone: int, space: Floats, linear: Floats) -> Floats:
        """`linear` is that of the `space`, turned by the bone's rotation."""
        scale, shift, position = self._scale(bone), self._shift(bone), space[:, :3, 3]
        if shift is not None:
            position = position + rotate(space[:, :3, :3], shift)
        return compose(linear if scale is None else linear * scale[:, None], position)

    def _scale(self, bone: int) -> Floats | None:
        """None if it has none of its own, as most have not."""
        if bone not in self._scales:
            self._scales[bone] = self.channels.unless(self.owner(bone), "scale", 1.0)
        return self._scales[bone]

    def _shift(self, bone: int) -> Floats | None:
        """The same, of its location, in its space."""
        if bone not in self._shifts:
            location = self.channels.unless(self.owner(bone), "location", 0.0)
            self._shifts[bone] = None if location is None else rotate(self._axes(bone), location)
        return self._shifts[bone]

    def _axes(self, bone: int) -> Floats:
        return np.eye(3) if bone == OBJECT else location_axes(self.rig, bone)
