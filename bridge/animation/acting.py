"""NLA layers above the walk, such as a wave, which keep their frames while the walk is retimed.

Blender blends them over two still poses. The first gives what they add, and the difference between
the two how much of the walk they let through, whatever their modes, fades and influences.
"""

from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.limits import check_samples
from ...core.motion.acting import Acting
from ...core.motion.clip import Clip
from ...core.motion.retime import to_local
from ...core.motion.rotations import length
from ...core.rigging.matrices import clip_of
from ...job import finished
from ..rig import Rig
from ..scene import frame_rate
from .actions import Channel
from .channels import Channels, settled
from .dependencies import bone_in, is_transform, upstream_bones
from .keys import write_keys
from .layers import Layer
from .origin import Origin
from .playback import joint_player, player
from .sampling import key_field

_IN_STEP = 1.0  # Frames within which a layer starts and repeats with the walk, and is part of it.
_NUDGE = 1e-2  # On a channel that the walk keeps still: far above a key's rounding.


@dataclass(frozen=True)
class ActingLayers:
    """On scene `frames`, the acting turns the channels `base` into `acted`, and `kept` of any
    difference from `base` shows through. `joints` is the same for the joints, from time 0.
    """

    frames: Floats
    base: dict[Channel, float]
    acted: dict[Channel, Floats]
    kept: dict[Channel, Floats]
    joints: Acting

    def over(self, channels: Channels, first_frame: int) -> None:
        """Change `channels` in place."""
        frames = first_frame + np.arange(channels.length)
        for key, track in self.acted.items():
            acted, kept = (np.interp(frames, self.frames, each) for each in (track, self.kept[key]))
            channels.tracks[key] = settled(acted + kept * (channels.tracks[key] - self.base[key]))


def acting_layers(rig: Rig, layers: list[Layer]) -> list[Layer]:
    """Those above the layer that moves the legs most, which keep a time of their own."""
    if len(layers) < 2:
        return []
    carrying = _carrying(rig, {key for layer in layers for key in layer.curves})
    walk = max(layers, key=lambda layer: _motion(layer, carrying))
    return [
        layer
        for layer in layers
        if layer.track > walk.track and layer.curves.keys() - carrying
        if not _is_in_step(layer, walk)
    ]


def read_acting(rig: Rig, origin: Origin, layers: list[Layer], walk: Channels) -> ActingLayers:
    """`walk` has a track for each channel that the `layers` key."""
    keyed = {key for layer in layers for key in layer.curves}
    acted = sorted(keyed - _carrying(rig, keyed))
    first, last = (end(frame for layer in layers for frame in layer.span) for end in (min, max))
    if any(layer.goes_on for layer in layers):
        first, last = min(first, rig.scene.frame_start), max(last, rig.scene.frame_end)
    check_samples(f'The acting of "{rig.armature.name}"', int(last - first), "Shorten its strips")
    frames = np.arange(floor(first) - 1.0, ceil(last) + 2)

    base = {key: float(track[len(track) // 2]) for key, track in walk.tracks.items()}
    nudges = {key: _NUDGE + walk.tracks[key].std() * is_transform(key[0]) for key in acted}
    poses = base, base | {key: base[key] + nudges[key] for key in acted}
    plain, nudged = (_blended(rig, origin, layers, pose, frames, acted) for pose in poses)
    kept = dict[Channel, Floats]()
    # Blending mixes the parts of a quaternion, so they have one share between them.
    for path, group in groupby(acted, lambda key: key[0]):
        keys = list(group)
        for some in [keys] if path.endswith("quaternion") else [[key] for key in keys]:
            moved = np.sqrt(sum((nudged[key] - plain[key]) ** 2 for key in some))
            kept |= dict.fromkeys(some, moved / np.linalg.norm([nudges[key] for key in some]))

    # Each pose by itself, and then with the acting on every frame.
    rows = {
        key: np.concatenate([[base[key], poses[1][key]], plain[key], nudged[key]]) for key in acted
    }
    still = {key: np.array([value]) for key, value in base.items()}
    with joint_player(rig, walk.tracks) as play:
        worlds = finished(play(Channels(walk.obj, 2 + 2 * len(frames), still | rows), 0))
    joints = _on_joints(
        frames / frame_rate(rig.scene), to_local(clip_of(worlds, 1.0), rig.character.parents)
    )
    return ActingLayers(frames, base, plain, kept, joints)


def _on_joints(times: Floats, local: Clip) -> Acting:
    def apart(a: Clip, b: Clip) -> Floats:
        return length(length(a.rotations - b.rotations))

    acted, nudged = local[2 : 2 + len(times)], local[2 + len(times) :]
    # A joint that the nudge does not reach is not acted, and keeps all of the gait.
    slight = _NUDGE / 100
    kept = (apart(acted, nudged) + slight) / (apart(local[:1], local[1:2]) + slight)
    return Acting(times, local[:1], acted, kept.clip(0, 1))


def _blended(
    rig: Rig,
    origin: Origin,
    layers: list[Layer],
    pose: dict[Channel, float],
    frames: Floats,
    wanted: list[Channel],
) -> dict[Channel, Floats]:
    """The `wanted` channels, with only these layers playing over a pose."""
    action = bpy.data.actions.new("Surefoot")
    try:
        write_keys(action, Channels(rig.armature, 1, {k: np.array([pose[k]]) for k in wanted}), 0)
        with player(rig, blends=True) as played:
            played.load(origin, layers)
            tracks = played.box.copy.animation_data.nla_tracks
            beneath = tracks.new(prev=tracks[min(layer.track for layer in layers) - 1])
            beneath.strips.new(action.name, 0, action).extrapolation = "HOLD"
            blended = played.blend(frames, wanted).tracks
    finally:
        bpy.data.actions.remove(action)
    return {key: np.broadcast_to(blended[key], len(frames)) for key in wanted}


def _carrying(rig: Rig, channels: set[Channel]) -> set[Channel]:
    """Those that move the object or a leg."""
    character = rig.character
    legs = [character.joints[j] for leg in character.legs for j in character.subtree(leg.thigh)]
    bones = upstream_bones(rig, legs)
    return {
        key
        for key in channels
        if (bone := bone_in(key[0])) in bones or (not bone and is_transform(key[0]))
    }


def _motion(layer: Layer, channels: set[Channel]) -> float:
    curves = (curve for key, curve in layer.curves.items() if key in channels and bone_in(key[0]))
    once = sum(np.abs(np.diff(key_field(curve, "co", 2)[:, 1])).sum() for curve in curves)
    return float(once) * (layer.strip.repeat if layer.strip else 1)


def _is_in_step(layer: Layer, walk: Layer) -> bool:
    return max(abs(layer.span[0] - walk.span[0]), abs(layer.period - walk.period)) <= _IN_STEP
