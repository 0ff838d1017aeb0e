"""Write a performance as a new, active action."""

from contextlib import ExitStack
from dataclasses import replace

import bpy

from ...core.performance import Performance
from ...job import Steps, finished
from ..rig import Rig
from ..tags import FINGERPRINT, LAST_RESULT, NAME
from .actions import number_of
from .channels import Channels
from .controls import pose_controls
from .dependencies import bone_in, bones_are_plain, object_is_plain
from .edits import is_untouched
from .followers import mixed_followers, place_followers
from .joining import joined
from .keys import Keyer, write_keys
from .kinematics import Kinematics
from .origin import Origin, is_result, present
from .playback import player
from .posing import pose_bones
from .renames import record_bones, renamed_bones
from .source import Source
from .stack import replacing_result


def write_result(
    rig: Rig,
    source: Source,
    performance: Performance,
    first_frame: int,
    notes: list[str] | None = None,
    channels: Channels | None = None,
    key: Keyer | None = None,
) -> bpy.types.Action:
    """Key the rig so that its joints follow the performance from `first_frame` on.

    If the last result has to be kept, that is added to `notes`. `channels` are those of `posing`,
    if that has been done already. They are keyed on every frame, unless `key` has another way.
    """
    channels = channels or finished(posing(rig, source, performance, first_frame))
    added = channels.tracks.keys() - source.channels.tracks.keys()
    unkeyed = source.origin.unkeyed | {new: number_of(rig.armature, new) for new in sorted(added)}
    action = bpy.data.actions.new("Surefoot")
    try:
        action[FINGERPRINT] = key(action) if key else write_keys(action, channels, first_frame)
        replace(source.origin, unkeyed=unkeyed).record_on(action, rig.armature)
        record_bones(action, renamed_bones(rig.armature))
    except BaseException:
        bpy.data.actions.remove(action)
        raise
    with replacing_result(rig.armature):
        edited = _install(rig.armature, action, source.origin)
    if edited and notes is not None:
        notes.append(f'The last result has your edits, so it is kept, as "{edited.name}".')
    return action


def _retimed(rig: Rig, source: Source, performance: Performance) -> Channels:
    if source.keep_timing:
        return source.channels.copy()
    channels = joined(source.channels, [each.channels for each in source.others]).mixed(
        performance.mix
    )
    if not object_is_plain(rig.armature, channels.tracks):
        # The bones will carry the travel, and looping the object's own would make it jump back.
        for channel, track in source.channels.tracks.items():
            if not bone_in(channel[0]) and not channel[0].startswith("["):
                channels.tracks[channel] = track[:1]
    return channels


def posing(rig: Rig, source: Source, performance: Performance, first_frame: int) -> Steps[Channels]:
    """The channels that are to be keyed. The file is left as it is."""
    channels = _retimed(rig, source, performance)
    if source.acting:
        source.acting.over(channels, first_frame)
    keyed, stage = channels.tracks, None
    free, plain = object_is_plain(rig.armature, keyed), bones_are_plain(rig, keyed)
    with ExitStack() as stack:
        if not (free and plain):
            played = stack.enter_context(player(rig))
            played.load(source.origin)
            stage = (
                None if free else (yield from played.performing(channels, first_frame, [])).stage
            )
        kinematics = Kinematics(rig, channels, stage)
        if plain:
            pose_bones(source, performance, kinematics)
        else:
            yield from pose_controls(played, source, performance, kinematics, first_frame)
            kinematics = Kinematics(rig, channels, stage)
    followers = source.followers
    if not source.keep_timing:
        others = [(each.followers, len(each.clip)) for each in source.others]
        followers = mixed_followers(followers, others, performance.mix)
    place_followers(kinematics, followers, performance.clip)
    return channels


def _install(
    armature: bpy.types.Object, action: bpy.types.Action, origin: Origin
) -> bpy.types.Action | None:
    """Make the result play, and let go of the last one. Returns that, if it has been edited."""
    animation = armature.animation_data or armature.animation_data_create()
    last, displaced, edited = armature.get(LAST_RESULT), animation.action, None
    # The result keys every channel that a strip beneath it does, so the NLA can stay on.
    setup = present(animation) if is_result(displaced) else Origin(None, use_nla=animation.use_nla)
    replace(setup, action=action, slot="", solo="").apply(armature)
    armature[LAST_RESULT] = action
    if not armature.data.library:
        armature.data.pose_position = "POSE"
    for earlier in filter(None, {last, displaced, origin.action}):
        is_spare = is_result(earlier) and is_untouched(earlier)
        if earlier == last and not is_spare:
            edited = earlier
        if is_spare and not earlier.users:
            bpy.data.actions.remove(earlier)
        elif not earlier.library:
            earlier.use_fake_user = True
    action.name = f"{origin.action.name if origin.action else armature.name} Surefoot"
    action[NAME] = action.name
    return edited
