"""Let Blender play a rig whose constraints, drivers or NLA blending only it can evaluate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...job import Steps, finished
from ..rig import Cast, Rig
from ..rig.attachments import pointers, repoint
from ..rig.sandbox import Sandbox, sandbox
from .actions import Channel, number_of, value_of
from .channels import Channels, settled
from .dependencies import (
    Keyed,
    bones_are_plain,
    is_transform,
    object_is_plain,
    upstream_bones,
)
from .keys import write_keys
from .kinematics import Kinematics
from .layers import Layer
from .origin import Origin, strips_within
from .stripping import SteadyDrivers, strip

_POSE_VECTORS = {
    "location": 3,
    "scale": 3,
    "rotation_euler": 3,
    "rotation_quaternion": 4,
    "rotation_axis_angle": 4,
}


@dataclass(frozen=True)
class Played:
    """`stage` (frames, 4, 4) is the object in the world, in metres.

    `pose` (frames, bones, 4, 4) holds the bones that were asked for, in the object's space.
    """

    stage: Floats
    pose: Floats

    @property
    def worlds(self) -> Floats:
        return self.stage[:, None] @ self.pose


@dataclass(frozen=True)
class Player:
    rig: Rig
    box: Sandbox
    drivers: SteadyDrivers

    @property
    def has_helpers(self) -> bool:
        """Whether bones may move each other by way of other objects."""
        return len(self.box.copies) > 1

    def load(self, origin: Origin, layers: Sequence[Layer] = ()) -> None:
        """Play the artist's own set-up from now on, or only some `layers` of it."""
        if layers and all(layer.strip for layer in layers):
            origin = replace(origin, action=None)
        self.drivers.wake()
        origin.apply(self.box.copy)
        if layers:
            numbers = {layer.track for layer in layers}
            names = {layer.strip.name for layer in layers if layer.strip}
            for number, track in enumerate(self.box.copy.animation_data.nla_tracks):
                for each in filter(lambda each: each.action, strips_within(track.strips)):
                    each.mute |= number not in numbers or each.name not in names
        for (path, index), value in origin.unkeyed.items():
            set_value(self.box.copy, path, index, value)

    def record(self, frames: Floats, bones: list[int]) -> Played:
        return finished(self._recording(frames, bones))

    def _recording(self, frames: Floats, bones: list[int]) -> Steps[Played]:
        posed, names = self.box.copy.pose.bones, self.rig.skeleton.names
        columns = np.array([posed.find(names[bone]) for bone in bones], int)
        stage, pose = np.empty((len(frames), 4, 4)), np.empty((len(frames), len(bones), 4, 4))
        every = np.empty((len(posed), 4, 4), np.float32)
        for row, frame in enumerate(frames):
            played = self.box.at(frame)
            stage[row] = played.matrix_world
            if bones:
                played.pose.bones.foreach_get("matrix", every.ravel())
                pose[row] = every[columns]
            yield row / len(frames)
        return Played(self.rig.to_metres @ stage, pose.swapaxes(2, 3))

    def perform(
        self, channels: Channels, first_frame: int, bones: list[int], rows: Indices | None = None
    ) -> Played:
        """Record what `channels` would do if they were keyed: all their frames, or some `rows`."""
        return finished(self.performing(channels, first_frame, bones, rows))

    def performing(
        self, channels: Channels, first_frame: int, bones: list[int], rows: Indices | None = None
    ) -> Steps[Played]:
        frames = first_frame + (np.arange(channels.length) if rows is None else rows).astype(float)
        action = bpy.data.actions.new("Surefoot")
        try:
            write_keys(action, channels, first_frame)
            Origin(action).apply(self.box.copy)
            self.drivers.rest(channels, first_frame)
            return (yield from self._recording(frames, bones))
        finally:
            bpy.data.actions.remove(action)

    def blend(self, frames: Floats, wanted: Iterable[Channel]) -> Channels:
        """The values that the NLA gives to some channels."""
        bones = self.rig.skeleton.index
        columns = {
            (bone.path_from_id(name), axis): (name, width * bones[bone.name] + axis)
            for bone in self.rig.armature.pose.bones
            for name, width in _POSE_VECTORS.items()
            for axis in range(width)
        }
        in_bulk = {channel: columns[channel] for channel in wanted if channel in columns}
        tables = {
            name: np.empty((len(frames), _POSE_VECTORS[name] * len(bones)), np.float32)
            for name, _ in in_bulk.values()
        }
        tracks = {channel: np.empty(len(frames)) for channel in wanted if channel not in columns}
        for row, frame in enumerate(frames):
            played = self.box.at(frame)
            for name, table in tables.items():
                played.pose.bones.foreach_get(name, table[row])
            for channel, track in tracks.items():
                track[row] = number_of(played, channel)
        tracks |= {key: tables[name][:, at].astype(float) for key, (name, at) in in_bulk.items()}
        tracks = {channel: settled(track) for channel, track in tracks.items()}
        return Channels(self.rig.armature, len(frames), tracks)


@contextmanager
def player(rig: Rig, blends: bool = False) -> Iterator[Player]:
    """A copy of the rig, without what cannot move its joints: a face rig is most of the cost.

    Only one that `blends` is sure to have the other bones.
    """
    data = rig.armature.data.copy()
    try:
        with sandbox(rig.armature, rig.scene) as box:
            # The bones' own drivers only shape and hide them, but would bring the original along.
            data.animation_data_clear()
            data.pose_position = "POSE"
            box.copy.data = data
            needed = upstream_bones(rig)
            # What hangs from the rig may hang from any bone.
            strip(box, needed, whole=blends or _has_helpers(box.copy, rig.armature))
            _bring_helpers(box, rig.armature)
            yield Player(rig, box, SteadyDrivers(box))
    finally:
        bpy.data.armatures.remove(data)


@contextmanager
def joint_player(rig: Rig, keyed: Keyed) -> Iterator[Callable[..., Steps[Floats]]]:
    """What gives the joints' world matrices under some channels, keyed from a first frame on.

    It may be given the rows that are wanted.
    """
    bones = list(rig.bones)

    def computed(channels: Channels, _first: int, rows: Indices | None = None) -> Steps[Floats]:
        yield 0.0
        return Kinematics(rig, channels if rows is None else channels.cut(rows)).worlds(bones)

    def recorded(channels: Channels, first: int, rows: Indices | None = None) -> Steps[Floats]:
        return (yield from played.performing(channels, first, bones, rows)).worlds

    if bones_are_plain(rig, keyed) and object_is_plain(rig.armature, keyed):
        yield computed
    else:
        with player(rig) as played:
            yield recorded


def _has_helpers(copy: bpy.types.Object, armature: bpy.types.Object) -> bool:
    cast, used = Cast(armature), {getattr(user, name) for user, name in pointers(copy)}
    return any(cast.wearer(other) == armature for other in used - {None, copy, armature})


def _bring_helpers(box: Sandbox, armature: bpy.types.Object) -> None:
    """A pole or a target that hangs from the rig must go with the copy, and not the original."""
    cast, waiting = Cast(armature), [box.copy]
    while waiting:
        obj = waiting.pop()
        for other in {obj.parent, *(getattr(user, name) for user, name in pointers(obj))}:
            is_new = other and other not in (*box.copies, *box.copies.values())
            if is_new and cast.wearer(other) == armature:
                waiting.append(box.add(other))
    if len(box.copies) > 1:
        for copy in box.copies.values():
            repoint(copy, box.copies)


def set_value(obj: bpy.types.Object, path: str, index: int, value: float) -> None:
    if is_transform(path) and value_of(obj, (path, index)) is not None:
        obj.path_resolve(path)[index] = value
