"""The artist's animation, sampled as a clip."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from math import ceil, floor

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import SurefootError
from ...core.limits import check_samples
from ...core.motion.clip import Clip
from ...core.motion.pose import leg_length
from ...core.request import WORK_RATE
from ...core.rigging.matrices import clip_of
from ...core.rigging.rotation_modes import calm, jumps, mended
from ..rig import Rig
from .acting import ActingLayers, acting_layers, read_acting
from .actions import Channel, number_of, slot_curves, slot_for, value_of
from .channels import Channels, rotation_name, settled
from .dependencies import bone_in, bones_are_plain, object_is_plain, upstream_bones
from .followers import Follower, find_followers
from .kinematics import OBJECT, Kinematics
from .layers import Layer, find_layers, strip_layers
from .origin import Origin, defaults_of, find_origin
from .playback import player
from .renames import as_renamed, renamed_bones
from .sampling import key_field, rotation_groups, sample_curves

_NEARLY_WHOLE = 1e-3  # Frames. Importers leave keys this far off the frames that they mean.
_MOVING = 1e-5  # Leg lengths a frame.


@dataclass(frozen=True)
class Source:
    """`clip` holds the character's joints, and `channels` all that was animated, sample for sample.

    `frames` gives each sample's place in the scene, and `stage` the object's world matrix there.
    `lost` names the bones that the action moves and the rig lacks.
    `others` are the clips that play beside it, and `acting` is what plays over it.
    """

    clip: Clip
    frames: Floats
    keep_timing: bool
    channels: Channels
    stage: Floats
    origin: Origin
    followers: dict[int, Follower] = field(default_factory=dict)
    lost: tuple[str, ...] = ()
    others: "tuple[Source, ...]" = ()
    acting: ActingLayers | None = None

    @property
    def first_frame(self) -> int:
        return round(float(self.frames[0]))


def read_source(
    rig: Rig,
    *,
    action: bpy.types.Action | None = None,
    frames: tuple[float, float] | None = None,
    keep_timing: bool = False,
    acting_apart: bool = False,
    usual: dict[Channel, float] | None = None,
) -> Source:
    """Sample `action`, or whatever played before any bake, over its own range or `frames`.

    What it leaves unkeyed is as `usual`, and so does not depend on where the playhead is.
    """
    origin = find_origin(rig.armature, action)
    with as_renamed(origin.action, renamed_bones(rig.armature)) as played:
        set_up = replace(origin, action=played)
        layers = find_layers(rig.armature, set_up)
        acting = acting_layers(rig, layers) if acting_apart else []
        # Where the acting is silent, what only it keys is at rest.
        gait = [layer for layer in layers if all(layer is not each for each in acting)]
        only_acted = _keyed(acting) - _keyed(gait)
        resting = {key: number_of(rig.armature, key) for key in only_acted} | dict(
            defaults_of(only_acted)
        )
        set_up = replace(set_up, unkeyed=(usual or {}) | set_up.unkeyed | resting)
        source = _read(rig, set_up, gait, frames, keep_timing)
        if acting:
            source = replace(source, acting=read_acting(rig, set_up, acting, source.channels))
        lost = _lost_bones(rig, played, origin.slot) if played else ()
    followers = find_followers(rig, source.channels, source.stage, source.clip)
    origin = replace(source.origin, action=origin.action)
    return replace(source, origin=origin, followers=followers, lost=lost)


def _read(
    rig: Rig,
    origin: Origin,
    layers: list[Layer],
    frames: tuple[float, float] | None,
    keep_timing: bool,
) -> Source:
    first, last = frames or _span(rig, origin, layers)
    if not layers:
        raise _no_animation(rig, origin)
    fps = rig.scene.render.fps / rig.scene.render.fps_base
    if not keep_timing:
        steps = round((last - first) / fps * WORK_RATE)
        _require_samples(rig, first, last, steps + 1)
        rate = steps * fps / (last - first)
        return _sample(rig, origin, layers, np.linspace(first, last, steps + 1), rate)

    own = ceil(first - _NEARLY_WHOLE), floor(last + _NEARLY_WHOLE)
    start, end = own
    if frames is None and _may_go_on(rig, layers):
        start, end = min(start, rig.scene.frame_start), max(end, rig.scene.frame_end)
    _require_samples(rig, first, last, end - start + 1)
    source = _sample(rig, origin, layers, np.arange(start, end + 1.0), fps)
    return replace(_without_idle_ends(rig, source, own), keep_timing=True)


def _lost_bones(rig: Rig, action: bpy.types.Action, slot: str) -> tuple[str, ...]:
    lost = (
        bone
        for curve in slot_curves(action, slot_for(rig.armature, action, slot))
        if (bone := bone_in(curve.data_path)) and bone not in rig.skeleton.index
        if len(curve.keyframe_points) and len(settled(key_field(curve, "co", 2)[:, 1])) > 1
    )
    return tuple(dict.fromkeys(lost))


def _sample(rig: Rig, origin: Origin, layers: list[Layer], frames: Floats, fps: float) -> Source:
    keyed = _keyed(layers)
    direct, plain = len(layers) == 1 and layers[0].opaque, bones_are_plain(rig, keyed)
    bones, recording = list(rig.bones), None
    if direct:
        channels = sample_curves(rig.armature, layers[0].curves, layers[0].action_frames(frames))
    with ExitStack() as stack:
        steered = not (plain and object_is_plain(rig.armature, keyed))
        if steered or not direct:
            played = stack.enter_context(player(rig, blends=not direct))
            played.load(origin, layers)
        if not direct:
            channels = played.blend(frames, keyed)
        if steered:
            recording = played.record(frames, [] if plain else bones)
    origin = _with_unkeyed(rig, origin, channels)
    _require_one_mode(rig, channels)
    mend_rotations(channels)
    kinematics = Kinematics(rig, channels, recording.stage if recording else None)
    worlds = recording.worlds if recording and not plain else kinematics.worlds(bones)
    _require_sound(rig, worlds, frames)
    stage = kinematics.worlds([OBJECT])[:, 0]
    return Source(clip_of(worlds, fps), frames, False, channels, stage, origin)


def _keyed(layers: list[Layer]) -> set[Channel]:
    return {channel for layer in layers for channel in layer.curves}


def _with_unkeyed(rig: Rig, origin: Origin, channels: Channels) -> Origin:
    """Pin what the source leaves alone but an old result, or a strip left out, would move."""
    beneath = [] if origin.use_nla else strip_layers(rig.armature)
    values = {key: number_of(rig.armature, key) for layer in beneath for key in layer.curves}
    unkeyed = {
        channel: value
        for channel, value in (values | origin.unkeyed).items()
        if channel not in channels.tracks and value_of(rig.armature, channel) is not None
    }
    channels.tracks.update({channel: np.array([value]) for channel, value in unkeyed.items()})
    return replace(origin, unkeyed=unkeyed)


def pinned(rig: Rig, source: Source, unkeyed: dict[Channel, float]) -> Source:
    """A source that was read earlier, with the channels that results have moved since."""
    channels, origin = source.channels.copy(), source.origin
    added = _with_unkeyed(rig, replace(origin, unkeyed=unkeyed), channels).unkeyed
    return replace(
        source, channels=channels, origin=replace(origin, unkeyed=origin.unkeyed | added)
    )


def mend_rotations(channels: Channels) -> None:
    """Retiming blends neighbouring samples, which must therefore not flip."""
    moving = {key: track for key, track in channels.tracks.items() if len(track) > 1}
    are_calm = calm(np.reshape(list(moving.values()), (-1, channels.length)))
    abrupt = [key for key, is_calm in zip(moving, are_calm, strict=True) if not is_calm]
    for owner, _ in list(rotation_groups(channels.obj, channels.tracks, abrupt)):
        values = channels.get(owner, rotation_name(owner))
        if jumps(values, owner.rotation_mode).any():
            channels.set(owner, rotation_name(owner), mended(values, owner.rotation_mode))


def _span(rig: Rig, origin: Origin, layers: list[Layer]) -> tuple[float, float]:
    firsts, lasts = [layer.span[0] for layer in layers], [layer.span[1] for layer in layers]
    if not layers or min(firsts) == max(lasts):
        raise _no_animation(rig, origin)
    return min(firsts), max(lasts)


def _may_go_on(rig: Rig, layers: list[Layer]) -> bool:
    """Whether anything can still move outside the keys."""
    return not object_is_plain(rig.armature, _keyed(layers)) or any(each.goes_on for each in layers)


def _without_idle_ends(rig: Rig, source: Source, own: tuple[int, int]) -> Source:
    """Drop the frames outside the clip's own range on which nothing moves."""
    if (source.frames[0], source.frames[-1]) == own:
        return source
    steps = np.abs(np.diff(source.clip.positions, axis=0)).max((1, 2))
    moving = np.flatnonzero(steps > _MOVING * leg_length(rig.character, source.clip))
    ends = [*(frame - source.first_frame for frame in own), *moving[:1], *moving[-1:] + 1]
    kept = slice(min(ends), max(ends) + 1)
    return replace(
        source,
        clip=source.clip[kept],
        frames=source.frames[kept],
        channels=source.channels.cut(kept),
        stage=source.stage[kept],
    )


def _no_animation(rig: Rig, origin: Origin) -> SurefootError:
    name = rig.armature.name
    if origin.action:
        return SurefootError(
            f'Action "{origin.action.name}" has no animation for the bones of "{name}". '
            "Choose an action that makes it walk."
        )
    return SurefootError(
        f'"{name}" has no animation. Give it a walk, as an action or an NLA strip.'
    )


def _require_samples(rig: Rig, first: float, last: float, count: int) -> None:
    clip = f'Frames {first:g} to {last:g} of "{rig.armature.name}"'
    if count < 2:
        raise SurefootError(f"{clip} hold no motion. Choose a longer range, first frame first.")
    check_samples(clip, count, "Choose a shorter range of frames")


def _require_one_mode(rig: Rig, channels: Channels) -> None:
    for channel, track in channels.tracks.items():
        if (
            channel[0].endswith("rotation_mode")
            and (track != number_of(rig.armature, channel)).any()
        ):
            bone = bone_in(channel[0])
            if not bone or bone in upstream_bones(rig):
                owner = bone or rig.armature.name
                raise SurefootError(
                    f'The walk has keys that change the rotation mode of "{owner}". '
                    "Set the mode that it was animated in, and delete those keys."
                )


def _require_sound(rig: Rig, worlds: Floats, frames: Floats) -> None:
    sizes = np.einsum("fjik,fjik->fjk", worlds[..., :3, :3], worlds[..., :3, :3])
    if not (sizes.min() > 0 and np.isfinite(worlds.sum())):
        sound = (sizes > 0).all(2) & np.isfinite(worlds).all((2, 3))
        frame, joint = np.argwhere(~sound)[0]
        raise SurefootError(
            f'Bone "{rig.character.joints[joint]}" of "{rig.armature.name}" has a scale of zero, '
            f"or a value that is not a number, at frame {frames[frame]:g}. Correct the keys there."
        )
