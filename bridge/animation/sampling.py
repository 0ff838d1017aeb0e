"""Read F-curves at any frames, without playing the scene."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...core.errors import SurefootError
from ...core.rigging.rotation_modes import calm, jumps, mended
from .actions import Channel
from .channels import Channels, Owner, channels_of, rotation_name, settled, settled_rows
from .dependencies import bone_in

CONSTANT, LINEAR, BEZIER = 0, 1, 2  # Blender's codes for a key's interpolation.
_ON_KEY = 1e-4  # Frames. Blender takes a key's own value this close to it.
_DENSE = 1.5  # Frames. Keys this close were baked or captured: a flip between them is not meant.
_INFINITE = 1e30  # Blender stores infinity as the greatest float.
_FEW = 300  # Samples under which asking Blender for each is quicker than numpy's set-up.
_BATCH = 40_000  # Keys that are worked on at once: few enough to stay in the processor's cache.
_HALVINGS = 22  # Finds a place on a Bezier segment to a float's precision.


@dataclass(frozen=True)
class _Keys:
    """`points` (keys, 2) are as Blender stores them. Few curves need more than a look at those."""

    curve: bpy.types.FCurve
    points: Floats
    kinds: Indices
    is_calm: bool

    @cached_property
    def frames(self) -> Floats:
        return self.points[:, 0].astype(float)

    @cached_property
    def values(self) -> Floats:
        return self.points[:, 1].astype(float)


def sample_curves(
    obj: bpy.types.Object, curves: dict[Channel, bpy.types.FCurve], frames: Floats
) -> Channels:
    """What Blender would play on `frames`, less any spin that comes from a flipped key."""
    keys, tracks = dict[Channel, _Keys](), dict[Channel, Floats]()
    for batch in _batches(curves):
        read, sampled = _sample_together([curves[channel] for channel in batch], frames)
        keys.update(zip(batch, read, strict=True))
        tracks.update(zip(batch, sampled, strict=True))
    abrupt = [channel for channel, each in keys.items() if not each.is_calm]
    for owner, group in rotation_groups(obj, tracks, abrupt):
        if all(channel in keys for channel in group):
            tracks |= _without_flips(owner, {channel: keys[channel] for channel in group}, frames)
    return Channels(obj, len(frames), tracks)


def rotation_groups(
    obj: bpy.types.Object, tracks: dict[Channel, Floats], among: Iterable[Channel] | None = None
) -> Iterator[tuple[Owner, list[Channel]]]:
    """Each bone, or the object itself, whose rotation changes, with that rotation's channels.

    A bone must have a channel `among` these, if they are given.
    """
    among = [key for key, track in tracks.items() if len(track) > 1] if among is None else among
    moving = {bone_in(path) for path, _ in among}
    for owner in (obj, *(bone for bone in obj.pose.bones if bone.name in moving)):
        group = channels_of(owner, rotation_name(owner))
        if any(len(tracks.get(channel, ())) > 1 for channel in group):
            yield owner, group


def key_field(curve: bpy.types.FCurve, name: str, width: int, dtype: Any = np.float32) -> Any:
    """One field of every key, as (keys, width)."""
    values = np.empty((len(curve.keyframe_points), width), dtype)
    curve.keyframe_points.foreach_get(name, values.ravel())
    return values


def interpolations(curve: bpy.types.FCurve) -> Indices:
    """Each key's code. Asked for as bytes, which they are, Blender copies them all at once."""
    return key_field(curve, "interpolation", 1, np.uint8).ravel()


def _batches(curves: dict[Channel, bpy.types.FCurve]) -> Iterator[list[Channel]]:
    """Channels that have equally many keys."""
    by_count = defaultdict(list)
    for channel, curve in curves.items():
        by_count[len(curve.keyframe_points)].append(channel)
    for count, channels in by_count.items():
        size = 1 + _BATCH // (count + 1)
        yield from (channels[first : first + size] for first in range(0, len(channels), size))


def _sample_together(
    curves: list[bpy.types.FCurve], frames: Floats
) -> tuple[list[_Keys], list[Floats]]:
    """Captured and exported curves are straight and share their frames, so they are read as one."""
    count = len(curves[0].keyframe_points)
    points, kinds = (
        np.empty((len(curves), 2 * count), np.float32),
        np.empty((len(curves), count), np.uint8),
    )
    for curve, own_points, own_kinds in zip(curves, points, kinds, strict=True):
        curve.keyframe_points.foreach_get("co", own_points)
        curve.keyframe_points.foreach_get("interpolation", own_kinds)
    if not -_INFINITE < points.min(initial=0) <= points.max(initial=0) < _INFINITE:
        row, column = np.argwhere(~(np.abs(points) < _INFINITE))[0]
        raise SurefootError(
            f'Action "{curves[row].id_data.name}" has a key that is not a number, on '
            f"{curves[row].data_path} at frame {points[row, column & ~1]:g}. "
            "Delete or correct that key."
        )
    times, values = points[:, ::2], points[:, 1::2].copy()
    pairs = points.reshape(len(curves), count, 2)
    keys = [_Keys(*each) for each in zip(curves, pairs, kinds, calm(values), strict=True)]
    is_straight = (times == times[0]).all(1) & (kinds[:, :-1] == LINEAR).all(1) & (count > 0)
    is_straight &= [_holds_its_ends(curve) for curve in curves]
    straight = iter(
        _straight(keys[0].frames, values[is_straight], frames) if is_straight.any() else ()
    )
    return keys, [
        next(straight) if is_own else settled(_sample(each, frames))
        for each, is_own in zip(keys, is_straight.tolist(), strict=True)
    ]


def _holds_its_ends(curve: bpy.types.FCurve) -> bool:
    return curve.extrapolation == "CONSTANT" and not len(curve.modifiers)


def _straight(times: Floats, values: Floats, frames: Floats) -> list[Floats]:
    """The tracks of curves (n, keys) that run straight from key to key."""
    if len(times) == 1:
        return list(values.astype(float))
    place = np.interp(frames, times, np.arange(len(times)))
    nearest = place.round().astype(int)
    if np.abs(times[nearest] - frames).max() <= _ON_KEY:
        return settled_rows(values.take(nearest, 1).astype(float))
    before = np.minimum(place.astype(int), len(times) - 2)
    first, second = (values.take(at, 1).astype(float) for at in (before, before + 1))
    return settled_rows(first + (place - before) * (second - first))


def _sample(keys: _Keys, frames: Floats) -> Floats:
    curve, times, values = keys.curve, keys.frames, keys.values
    if len(times) and _holds_its_ends(curve):
        first = int(times.searchsorted(frames[0] - _ON_KEY))
        own = slice(first, first + len(frames))
        if len(times[own]) == len(frames) and np.abs(times[own] - frames).max() <= _ON_KEY:
            return values[own]
        kinds = keys.kinds[:-1].tobytes()
        straight = kinds.count(LINEAR)
        if straight + kinds.count(CONSTANT) == len(kinds) and len(settled(values)) == 1:
            return values[:1]
        if straight == len(kinds):
            return np.interp(frames, times, values)
        if kinds.count(BEZIER) == len(kinds) and len(frames) > _FEW:
            return _bezier(keys, frames)
    return np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames))


def _bezier(keys: _Keys, frames: Floats) -> Floats:
    points = np.stack([keys.frames, keys.values])
    span = np.diff(points)
    leaving = (key_field(keys.curve, "handle_right", 2).T - points)[:, :-1]
    arriving = (key_field(keys.curve, "handle_left", 2).T - points)[:, 1:]
    # Blender shortens a handle that reaches past the next key.
    for handle in (leaving, arriving):
        handle *= np.minimum(1, span[0] / np.maximum(np.abs(handle[0]), _ON_KEY))
    late = span + arriving
    terms = np.array([3 * leaving, 3 * late - 6 * leaving, span - 3 * late + 3 * leaving])

    frames = frames.clip(keys.frames[0], keys.frames[-1])
    segment = np.searchsorted(keys.frames[1:-1], frames, side="right")
    x, y = terms[:, 0, segment], terms[:, 1, segment]
    elapsed = frames - keys.frames[segment]
    along = elapsed / np.maximum(span[0, segment], _ON_KEY)
    # Automatic handles make time run evenly along a segment, and then there is nothing to solve.
    if np.abs(_cubic(x, along) - elapsed).max() > _ON_KEY:
        along = np.full(len(frames), 0.5)
        for halving in range(2, _HALVINGS + 2):
            along += np.copysign(0.5**halving, elapsed - _cubic(x, along))
    return keys.values[segment] + _cubic(y, along)


def _cubic(terms: Floats, at: Floats) -> Floats:
    return at * (terms[0] + at * (terms[1] + at * terms[2]))


def _without_flips(
    owner: Owner, keys: dict[Channel, _Keys], frames: Floats
) -> dict[Channel, Floats]:
    """Tracks in place of a rotation's own, if its keys flip sign or wrap between two frames."""
    times = next(iter(keys.values())).frames
    if len(times) < 2 or len({each.frames.tobytes() for each in keys.values()}) > 1:
        return {}
    values = np.array([each.values for each in keys.values()]).T
    flips = jumps(values, owner.rotation_mode) & (times[1:] - times[:-1] < _DENSE)
    if not flips.any() or any(len(each.curve.modifiers) for each in keys.values()):
        return {}
    rows = mended(values, owner.rotation_mode).T
    return {key: np.interp(frames, times, row) for key, row in zip(keys, rows, strict=True)}
