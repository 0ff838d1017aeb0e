"""Write channels into an action, in bulk."""

import zlib
from collections.abc import Callable

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from .actions import curve_maker, curves_to_read
from .channels import Channels, is_stepped
from .dependencies import bone_in, is_transform
from .sampling import BEZIER, CONSTANT, LINEAR, interpolations, key_field

Keyer = Callable[[bpy.types.Action], str]
"""Fills an empty action, and returns its `fingerprint`."""

ALIGNED = 3
"""Blender's code for a pair of handles that stay in line."""

_AS_MADE = False, "CONSTANT", 0  # A new curve is not muted, holds its ends, and has no modifiers.


def write_keys(action: bpy.types.Action, channels: Channels, first_frame: int) -> str:
    """Fill an empty action with one key a frame, or one in all on a constant channel.

    Returns its `fingerprint`, which would cost as much again to read back.
    """
    total = 0
    make = curve_maker(action, channels.obj.name)
    points = np.empty((channels.length, 2), np.float32)
    points[:, 0] = first_frame + np.arange(channels.length)
    codes = np.array([[LINEAR], [CONSTANT]], np.uint8).repeat(channels.length, 1)
    for channel, track in sorted(channels.tracks.items()):
        path, count = channel[0], len(track)
        stepped = not is_transform(path) and is_stepped(channels.obj, channel)
        points[:count, 1] = np.rint(track) if stepped else track
        keys = make(channel, group_of(path)).keyframe_points
        keys.add(count)
        # This brings the handles along. They shape no straight key, and any edit sets them.
        keys.foreach_set("co_ui", points[:count].ravel())
        kinds = codes[int(stepped), :count]
        keys.foreach_set("interpolation", kinds)
        total += _checksum((channel[1], *_AS_MADE), points[:count], kinds)
    return f"{total:x}"


def group_of(path: str) -> str:
    return bone_in(path) or "Object Transforms" * is_transform(path)


def fingerprint(action: bpy.types.Action) -> str:
    """Changes when a key or its handle is changed, added or deleted, or a curve's settings are."""
    keys, handles = 0, 0
    for curve in curves_to_read(action):
        kinds = interpolations(curve)
        settings = curve.array_index, curve.mute, curve.extrapolation, len(curve.modifiers)
        keys += _checksum(settings, key_field(curve, "co", 2), kinds)
        if BEZIER in kinds:
            for side in ("handle_left", "handle_right"):
                types = key_field(curve, f"{side}_type", 1, np.uint8)
                handles += zlib.crc32(key_field(curve, side, 2).data, zlib.crc32(types.data))
    return f"{keys:x}:{handles:x}" if handles else f"{keys:x}"


def contents(action: bpy.types.Action) -> object:
    """Equal for as long as an action plays the same. Unlike a `fingerprint`, it is never stored."""
    curves = [
        (
            (curve.data_path, curve.array_index, bool(curve.group and curve.group.mute)),
            key_field(curve, "co", 2).tobytes(),
            key_field(curve, "easing", 1, np.uint8).tobytes(),
            [key_field(curve, name, 1).tobytes() for name in ("back", "amplitude", "period")],
            [*map(_settings, curve.modifiers)],
        )
        for curve in curves_to_read(action)
    ]
    return fingerprint(action), curves, action.use_cyclic, tuple(action.frame_range)


def _settings(struct: bpy.types.bpy_struct) -> list[object]:
    found = list[object]()
    for each in struct.bl_rna.properties:
        value = getattr(struct, each.identifier)
        if each.type == "COLLECTION":
            found.append([*map(_settings, value)])
        elif each.type != "POINTER":
            found.append(tuple(value) if getattr(each, "is_array", False) else value)
    return found


def _checksum(settings: tuple[int, bool, str, int], points: Floats, kinds: Indices) -> int:
    return zlib.crc32(points.data, zlib.crc32(kinds.data, zlib.crc32(repr(settings).encode())))
