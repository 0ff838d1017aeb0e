"""An object's animated values as arrays, and its transforms as matrices."""

from dataclasses import dataclass
from typing import TypeAlias

import bpy
import numpy as np
from scipy.sparse import csr_array

from ...core.arrays import Floats, Indices
from ...core.motion.retime import mixed
from ...core.rigging import rotation_modes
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
    if len(track) == 1:
        return track
    first, middle = float(track[0]), float(track[len(track) // 2])
    slack = _STEADY * max(1.0, abs(first))
    is_steady = abs(middle - first) <= slack and track.max() - track.min() <= slack
    return track[:1] if is_steady else track


def settled_rows(tracks: Floats) -> list[Floats]:
    """`settled`, for each of many."""
    is_steady = np.ptp(tracks, axis=1) <= _STEADY * np.maximum(1.0, np.abs(tracks[:, 0]))
    return [
        row[:1] if steady else row for row, steady in zip(tracks, is_steady.tolist(), strict=True)
    ]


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

    def cut(self, frames: slice | Indices) -> "Channels":
        tracks = {key: t if len(t) == 1 else t[frames] for key, t in self.tracks.items()}
        return Channels(self.obj, len(np.arange(self.length)[frames]), tracks)

    def mixed(self, mix: csr_array) -> "Channels":
        """Retimed: `mix` is (new frames, frames)."""
        moving = {key: track for key, track in self.tracks.items() if len(track) > 1}
        rows = mixed(mix, np.reshape(list(moving.values()), (-1, self.length)).T).T
        return Channels(self.obj, mix.shape[0], self.tracks | dict(zip(moving, rows, strict=True)))

    def get(self, owner: Owner, name: str) -> Floats:
        """A vector property, as (length or 1, components)."""
        tracks = self._components(owner, name)
        is_ragged = len(set(map(len, tracks))) > 1
        return np.array(np.broadcast_arrays(*tracks) if is_ragged else tracks, float).T

    def unless(self, owner: Owner, name: str, neutral: float) -> Floats | None:
        """`get`, but None if every component stays at `neutral`."""
        tracks = self._components(owner, name)
        is_neutral = all(len(track) == 1 and track[0] == neutral for track in tracks)
        return None if is_neutral else self.get(owner, name)

    def _components(self, owner: Owner, name: str) -> list[Floats | tuple[float]]:
        path, now = owner.path_from_id(name), getattr(owner, name)[:]
        return [self.tracks.get((path, i), (value,)) for i, value in enumerate(now)]

    def set(self, owner: Owner, name: str, values: Floats) -> None:
        for channel, track in zip(channels_of(owner, name), values.T, strict=True):
            self.tracks[channel] = settled(track)

    def rotation(self, owner: Owner) -> Floats:
        """(length or 1, 3, 3)."""
        values = self.get(owner, rotation_name(owner))
        return rotation_modes.to_matrices(values, owner.rotation_mode)

    def set_rotation(self, owner: Owner, matrices: Floats) -> None:
        name = rotation_name(owner)
        near = np.array([track[0] for track in self._components(owner, name)], float)
        self.set(owner, name, rotation_modes.from_matrices(matrices, owner.rotation_mode, near))
