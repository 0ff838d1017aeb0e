"""An object's animated values as arrays, and its transforms as matrices."""

from dataclasses import dataclass
from typing import TypeAlias

import bpy
import numpy as np
from scipy.sparse import csr_array

from ...core.arrays import Floats
from ...core.rigging import rotation_modes
from ...core.rigging.matrices import compose
from .actions import Channel, value_of

Owner: TypeAlias = bpy.types.Object | bpy.types.PoseBone
"""What has a location, a rotation and a scale."""

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_STEADY = 1e-6  # A track that varies less than this, beside its size, holds only rounding.


def rotation_name(owner: Owner) -> str:
    return _ROTATIONS.get(owner.rotation_mode, "rotation_euler")


def channels_of(owner: Owner, name: str) -> list[Channel]:
    path = owner.path_from_id(name)
    return [(path, index) for index in range(len(getattr(owner, name)))]


def is_stepped(obj: bpy.types.Object, channel: Channel) -> bool:
    """Whether a channel is a switch, a count or a menu, which has no values in between."""
    return not isinstance(value_of(obj, channel), float)


def settled(track: Floats) -> Floats:
    """A track that never changes, as one value."""
    steady = np.ptp(track) <= _STEADY * max(1, abs(track[0]))
    return track[:1] if steady else track


@dataclass(frozen=True)
class Channels:
    """Each track has `length` values, or one if it is constant.

    A channel with no track keeps the value that it has on the object.
    """

    obj: bpy.types.Object
    length: int
    tracks: dict[Channel, Floats]

    def copy(self) -> "Channels":
        return Channels(self.obj, self.length, dict(self.tracks))

    def cut(self, frames: slice) -> "Channels":
        tracks = {key: t if len(t) == 1 else t[frames] for key, t in self.tracks.items()}
        return Channels(self.obj, len(range(self.length)[frames]), tracks)

    def mixed(self, mix: csr_array) -> "Channels":
        """Retimed: `mix` is (new frames, frames)."""
        tracks = {key: t if len(t) == 1 else mix @ t for key, t in self.tracks.items()}
        return Channels(self.obj, mix.shape[0], tracks)

    def get(self, owner: Owner, name: str) -> Floats:
        """A vector property, as (length or 1, components)."""
        path = owner.path_from_id(name)
        tracks = [self.tracks.get((path, i), [now]) for i, now in enumerate(getattr(owner, name))]
        values = np.empty((len(tracks), max(map(len, tracks))))
        for row, track in zip(values, tracks, strict=True):
            row[:] = track
        return values.T

    def set(self, owner: Owner, name: str, values: Floats) -> None:
        for channel, track in zip(channels_of(owner, name), values.T, strict=True):
            self.tracks[channel] = settled(track)

    def rotation(self, owner: Owner) -> Floats:
        """(length or 1, 3, 3)."""
        values = self.get(owner, rotation_name(owner))
        return rotation_modes.to_matrices(values, owner.rotation_mode)

    def set_rotation(self, owner: Owner, matrices: Floats) -> None:
        name = rotation_name(owner)
        near = self.get(owner, name)[0]
        self.set(owner, name, rotation_modes.from_matrices(matrices, owner.rotation_mode, near))

    def basis(self, owner: Owner) -> Floats:
        """The owner's `matrix_basis`, (length or 1, 4, 4)."""
        linear = self.rotation(owner) * self.get(owner, "scale")[:, None]
        return compose(linear, self.get(owner, "location"))
