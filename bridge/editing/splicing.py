"""Join new channels to old: a range that is redone with kept timing, or frames that are locked."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...core.errors import SurefootError
from ...core.motion.character import HIPS
from ...core.motion.clip import Clip
from ...core.motion.signals import ease
from ...core.revisions.joining import BLEND, dying
from ...core.revisions.locks import Locks
from ...core.rigging.rotation_modes import from_matrices, to_matrices
from ...job import finished
from ..animation import Source
from ..animation.actions import Channel, number_of, playing_curves, slot_for
from ..animation.channels import Channels, is_stepped, rotation_name, settled
from ..animation.origin import is_result
from ..animation.playback import joint_player
from ..animation.sampling import rotation_groups, sample_curves
from ..rig import Rig
from ..scene import frame_rate
from ..tags import KEPT_TIMING, LAST_RESULT, ORIGIN

_BLEND = 0.25  # s, inside each end of the range.

Tracks = dict[Channel, Floats]


@dataclass(frozen=True)
class Surroundings:
    """The whole animation, from `first_frame` on. `unkeyed` holds what it leaves alone."""

    channels: Channels
    first_frame: int
    unkeyed: dict[Channel, float]
    is_last_result: bool = True

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + self.channels.length)

    def overlap(self, frames: tuple[int, int]) -> tuple[int, int]:
        """The part of a range, first frame and last, in which there is animation."""
        start, end = self.frames[0], self.frames[-1]
        if frames[0] >= end or frames[1] <= start:
            raise SurefootError(
                f"Frames {frames[0]} to {frames[1]} miss the animation of "
                f'"{self.channels.obj.name}", '
                f"which runs from {start} to {end}. Choose a range within that."
            )
        return max(frames[0], start), min(frames[1], end)

    def require_clear(self, frames: tuple[int, int], locked: list[tuple[int, int]]) -> None:
        """Refuse to redo a range if that would change locked frames."""
        for first, last in locked:
            if not self.is_last_result or (first <= frames[1] and frames[0] <= last):
                raise SurefootError(
                    f"Redoing frames {frames[0]}-{frames[1]} would change the locked frames "
                    f"{first}-{last}. Redo the whole shot, or unlock them."
                )


def read_surroundings(whole: Source) -> Surroundings:
    """The last result, with any edits, if it kept this source's timing. Otherwise the source."""
    armature, channels = whole.channels.obj, whole.channels
    last = armature.get(LAST_RESULT)
    if (
        is_result(last)
        and last.get(KEPT_TIMING)
        and last[ORIGIN].get("action") == whole.origin.action
    ):
        curves = playing_curves(armature, last, slot_for(armature, last))
        tracks = sample_curves(armature, curves, whole.frames).tracks
        channels = Channels(armature, channels.length, channels.tracks | tracks)
    return Surroundings(
        channels, whole.first_frame, whole.origin.unkeyed, channels is not whole.channels
    )


def at_level_of(around: Surroundings, rig: Rig, source: Source) -> Clip:
    """The range's clip, raised to where the body is as it begins: it may be upstairs by then."""
    start = source.first_frame - around.first_frame
    with joint_player(rig, around.channels.tracks) as play:
        opening = around.channels.cut(slice(start, start + 1))
        hips = finished(play(opening, source.first_frame))[0, HIPS]
    clip = source.clip.copy()
    clip.positions[..., 2] += hips[2, 3] - clip.positions[0, HIPS, 2]
    return clip


def spliced(around: Surroundings, patch: Channels, first_frame: int) -> Channels:
    """`patch` starts on `first_frame`. No frame outside it changes."""
    start, total = first_frame - around.first_frame, around.channels.length
    inside = slice(start, start + patch.length)
    whole, own = _alike(around, patch)
    old = Channels(patch.obj, patch.length, {key: t[inside] for key, t in whole.items()})
    new = Channels(patch.obj, patch.length, own)
    _turn_the_short_way(old, new)
    weights = _weights(patch.length, start > 0, inside.stop < total)
    for channel, values in whole.items():
        values[inside] += weights * (new.tracks[channel] - values[inside])
    return Channels(patch.obj, total, {key: settled(values) for key, values in whole.items()})


def keeping(around: Surroundings, locks: Locks, fresh: Channels) -> Channels:
    """`fresh`, with the locked frames exactly as they are `around` it. Both start on one frame.

    The joints already meet. What else differs at a join, such as a finger, dies away outside it.
    """
    old, new = _alike(around, fresh)
    locked, fps = locks.mask(fresh.length), frame_rate(bpy.context.scene)
    kept, blended = np.flatnonzero(locked), round(BLEND * fps)
    gliding = [key for key in new if not is_stepped(fresh.obj, key)]
    for frames in locks.joins(fresh.length):
        is_between = frames[2] < frames[1] and locked[: frames[-1]].any()
        _respell(old, new, fresh.obj, frames[: 2 + blended] if is_between else frames)
        gaps = np.array([old[key][frames[:2]] - new[key][frames[:2]] for key in gliding]).T
        for key, offset in zip(gliding, dying(gaps, len(frames) - 1, fps).T, strict=True):
            new[key][frames[1:]] += offset
    for key, track in new.items():
        track[kept] = old[key][kept]
    return Channels(fresh.obj, fresh.length, {key: settled(t) for key, t in new.items()})


def _respell(old: Tracks, new: Tracks, obj: bpy.types.Object, frames: Indices) -> None:
    """Make `new`'s rotations go on over `frames` from the numbers that `old` has on the first."""
    for owner, group in rotation_groups(obj, new):
        if all(key in new for key in group):
            mode, near = owner.rotation_mode, np.array([old[key][frames[0]] for key in group])
            turns = to_matrices(np.column_stack([new[key][frames] for key in group]), mode)
            for key, values in zip(group, from_matrices(turns, mode, near).T, strict=True):
                new[key][frames] = values


def _alike(around: Surroundings, other: Channels) -> tuple[Tracks, ...]:
    """The tracks of both, each with a value on every frame for the channels of either."""

    def track(channels: Channels, channel: Channel) -> Floats:
        held = around.unkeyed.get(channel, number_of(other.obj, channel))
        return np.broadcast_to(channels.tracks.get(channel, held), channels.length).astype(float)

    every = around.channels.tracks.keys() | other.tracks.keys()
    return tuple({key: track(each, key) for key in every} for each in (around.channels, other))


def blended_frames() -> int:
    """At each end of a range, at most."""
    return int(np.ceil(_BLEND * frame_rate(bpy.context.scene)))


def _weights(count: int, blends_in: bool, blends_out: bool) -> Floats:
    blend = min(_BLEND * frame_rate(bpy.context.scene), (count + 1) / 2)
    rising = ease(np.arange(1, count + 1) / blend)
    return np.where(blends_in, rising, 1.0) * np.where(blends_out, rising[::-1], 1.0)


def _turn_the_short_way(old: Channels, new: Channels) -> None:
    """One rotation has many spellings. Give `new` those nearest to `old`'s."""
    for owner, _ in list(rotation_groups(new.obj, new.tracks)):
        name = rotation_name(owner)
        was, now = old.get(owner, name), new.get(owner, name)
        if name == "rotation_quaternion":
            new.set(owner, name, now * np.where((was * now).sum(1) < 0, -1, 1)[:, None])
        elif name == "rotation_euler":
            new.set(owner, name, now - 2 * np.pi * np.round((now - was) / (2 * np.pi)))
