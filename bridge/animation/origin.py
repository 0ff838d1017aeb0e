"""The artist's own animation set-up, which a result covers up and so has to remember."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Any, TypeGuard

import bpy

from ...core.errors import SurefootError
from ..tags import LAST_RESULT, ORIGIN
from .actions import Channel, all_curves, assign, playing_curves, slot_for, slot_of, value_of
from .dependencies import is_transform
from .renames import renamed_bones, renamed_path
from .sampling import key_field

_SAME = 1e-4
_ONES = {
    ("rotation_quaternion", 0),
    ("rotation_axis_angle", 2),
    *(("scale", axis) for axis in range(3)),
}


@dataclass(frozen=True)
class Origin:
    """What played on an armature before any bake.

    `solo` names the only NLA track that played, if one was starred. `unkeyed` holds the values of
    channels that the artist never keyed, and that a result has since moved.
    """

    action: bpy.types.Action | None
    slot: str = ""
    use_nla: bool = False
    solo: str = ""
    blend_type: str = "REPLACE"
    influence: float = 1.0
    extrapolation: str = "HOLD"
    unkeyed: dict[Channel, float] = field(default_factory=dict)

    def apply(self, obj: bpy.types.Object) -> None:
        """Make an object play this."""
        animation = obj.animation_data or obj.animation_data_create()
        assign(animation, self.action, self.action and slot_for(obj, self.action, self.slot))
        animation.use_nla = self.use_nla
        animation.action_blend_type, animation.action_influence = self.blend_type, self.influence
        animation.action_extrapolation = self.extrapolation
        for track in animation.nla_tracks:
            if track.is_solo != (track.name == self.solo):
                track.is_solo = not track.is_solo

    def record_on(self, result: bpy.types.Action, armature: bpy.types.Object) -> None:
        # Paths are values here, since the name of a custom property holds only 63 bytes.
        unkeyed = [{"path": p, "index": i, "value": v} for (p, i), v in self.unkeyed.items()]
        # A track can only be noted by name. If that changes, it is known by what it plays.
        track = self.solo and armature.animation_data.nla_tracks.get(self.solo)
        starred = track.strips[0].action if track and track.strips else None
        settings = vars(self) | {"unkeyed": unkeyed, "starred": starred}
        result[ORIGIN] = {name: value for name, value in settings.items() if value is not None}


def is_result(action: bpy.types.Action | None) -> TypeGuard[bpy.types.Action]:
    return action is not None and ORIGIN in action


def find_origin(armature: bpy.types.Object, action: bpy.types.Action | None) -> Origin:
    """The set-up to bake from: `action` alone if given, else whatever the artist had playing."""
    require_untweaked(armature)
    animation, last = armature.animation_data, armature.get(LAST_RESULT)
    active = animation.action if animation else None
    if polished_strip(armature) or (
        active is None and is_result(last) and last in _strip_actions(armature)
    ):
        active = last
    if is_result(active):
        origin = recalled(active, armature)
        if action is None and origin.action is None and "action" in active[ORIGIN]:
            raise SurefootError(
                f'"{active.name}" was baked from an action that has since been deleted. '
                f'Give "{armature.name}" a walk to bake from.'
            )
    else:
        origin = present(animation) if animation else Origin(None)
        origin = replace(origin, unkeyed=_left_behind(armature, last) if is_result(last) else {})
    origin = replace(origin, unkeyed=_beneath_polish(armature) | origin.unkeyed)
    if is_result(action):
        return replace(recalled(action, armature), unkeyed=origin.unkeyed)
    if action is not None:
        return Origin(action, origin.slot * (action == origin.action), unkeyed=origin.unkeyed)
    return origin


def require_untweaked(armature: bpy.types.Object) -> None:
    animation = armature.animation_data
    if animation and animation.use_tweak_mode:
        raise SurefootError(
            f'"{armature.name}" has an NLA strip open for tweaking. Press Tab in the NLA editor.'
        )


def polished_strip(armature: bpy.types.Object) -> bpy.types.NlaStrip | None:
    """The strip that plays the last result, unless the active action hides it."""
    animation, last = armature.animation_data, armature.get(LAST_RESULT)
    if not (animation and animation.use_nla and is_result(last)):
        return None
    tracks = (track for track in reversed(animation.nla_tracks) if not track.mute)
    strip = next(
        (s for track in tracks for s in strips_within(track.strips) if s.action == last), None
    )
    is_opaque = animation.action_blend_type == "REPLACE" and animation.action_influence == 1
    if strip and animation.action and is_opaque:
        # Polish may replace an arm. What replaces most of the body is another walk.
        covered, moved = _moved_by(animation.action), _moved_by(last)
        return None if 2 * len(covered & moved) > len(moved) else strip
    return strip


def polish_tracks(armature: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    """The last result's own track and those over it, which are no part of the source."""
    if (strip := polished_strip(armature)) is None:
        return []
    tracks = armature.animation_data.nla_tracks
    return list(dropwhile(lambda track: strip not in strips_within(track.strips), tracks))


def strips_within(strips: Iterable[bpy.types.NlaStrip]) -> Iterator[bpy.types.NlaStrip]:
    """With those inside meta strips."""
    for strip in strips:
        yield strip
        yield from strips_within(strip.strips)


def _beneath_polish(armature: bpy.types.Object) -> dict[Channel, float]:
    """The pose shows the polish, which the NLA lays over each channel's default."""
    if not (tracks := polish_tracks(armature)):
        return {}
    users = [armature.animation_data, *(s for track in tracks for s in strips_within(track.strips))]
    return {
        channel: default
        for user in users
        if user.action and not is_result(user.action)
        for channel, default in defaults_of(playing_curves(armature, user.action, slot_of(user)))
    }


def defaults_of(channels: Iterable[Channel]) -> Iterator[tuple[Channel, float]]:
    """What the NLA gives each transform among these, where no layer plays."""
    for path, index in channels:
        if is_transform(path):
            name = path.rpartition(".")[2].removeprefix("delta_")
            yield (path, index), float((name, index) in _ONES)


def _moved_by(action: bpy.types.Action) -> set[str]:
    return {curve.data_path for curve in all_curves(action) if len(curve.keyframe_points) > 1}


def present(animation: bpy.types.AnimData) -> Origin:
    return Origin(
        animation.action,
        slot=getattr(slot_of(animation), "identifier", ""),
        use_nla=animation.use_nla,
        solo=next((track.name for track in animation.nla_tracks if track.is_solo), ""),
        blend_type=animation.action_blend_type,
        influence=animation.action_influence,
        extrapolation=animation.action_extrapolation,
    )


def recalled(result: bpy.types.Action, armature: bpy.types.Object) -> Origin:
    """What a result was baked from, under the names that things have now."""
    saved: dict[str, Any] = {"action": None} | result[ORIGIN].to_dict()
    renames = renamed_bones(armature)
    saved["unkeyed"] = {
        (renamed_path(each["path"], renames), each["index"]): each["value"]
        for each in saved["unkeyed"]
    }
    tracks = armature.animation_data.nla_tracks if armature.animation_data else {}
    starred = saved.pop("starred", None)
    if starred and saved["solo"] not in tracks:
        playing = (t.name for t in tracks if starred in [strip.action for strip in t.strips])
        saved["solo"] = next(playing, saved["solo"])
    return Origin(**saved)


def _left_behind(armature: bpy.types.Object, result: bpy.types.Action) -> dict[Channel, float]:
    """True values for the channels that still hold a pose from a result no longer assigned."""
    unkeyed, stale = recalled(result, armature).unkeyed, {}
    for curve in all_curves(result):
        channel = (curve.data_path, curve.array_index)
        if channel in unkeyed and len(curve.keyframe_points):
            now, keyed = value_of(armature, channel), key_field(curve, "co", 2)[:, 1]
            if isinstance(now, float) and keyed.min() - _SAME <= now <= keyed.max() + _SAME:
                stale[channel] = unkeyed[channel]
    return stale


def _strip_actions(armature: bpy.types.Object) -> list[bpy.types.Action]:
    tracks = armature.animation_data.nla_tracks if armature.animation_data else []
    return [strip.action for track in tracks for strip in strips_within(track.strips)]
