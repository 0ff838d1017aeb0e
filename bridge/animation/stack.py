"""A result's place among the artist's layers: over the source, and under any polish.

Showing the source sets the result and the polish aside. A bake does so too, while it writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Action, NlaStrip, Object

from ...core.errors import SurefootError
from ..tags import ASIDE
from .actions import HAS_SLOTS, slot_for
from .origin import (
    Origin,
    is_result,
    polish_tracks,
    polished_strip,
    present,
    recalled,
    require_untweaked,
)
from .playback import set_value


def show_source(armature: Object, shown: bool = True) -> None:
    """Play the walk that the result was baked from, or go back to the result."""
    require_untweaked(armature)
    if not shown:
        _put_back(armature)
    elif ASIDE not in armature:
        if (result := _playing_result(armature)) is None:
            raise SurefootError(f'"{armature.name}" plays no result. Bake it first.')
        _set_aside(armature, result)


@contextmanager
def replacing_result(armature: Object) -> Iterator[None]:
    """Within, a result is made the active action. It then takes the last one's place."""
    _put_back(armature)
    strip = polished_strip(armature)
    if strip is None:
        yield
        return
    old, offset = strip.action, strip.frame_start - strip.action_frame_start
    _set_aside(armature, old)
    strip.action = None  # Or the old result could not be let go.
    try:
        yield
    finally:
        active = armature.animation_data.action
        _refill(armature, strip, active if is_result(active) else old, offset)
        _put_back(armature)


def _playing_result(armature: Object) -> Action | None:
    if strip := polished_strip(armature):
        return strip.action
    active = armature.animation_data and armature.animation_data.action
    return active if is_result(active) else None


def _set_aside(armature: Object, result: Action) -> None:
    animation, muted = armature.animation_data, []
    for track in polish_tracks(armature):
        if not track.mute:
            track.mute = True
            muted.append(track.name)
    playing = {key: value for key, value in vars(present(animation)).items() if value is not None}
    source = recalled(result)
    armature[ASIDE] = {"playing": playing, "muted": "\n".join(muted)}
    source.apply(armature)
    for (path, index), value in source.unkeyed.items():
        set_value(armature, path, index, value)


def _put_back(armature: Object) -> None:
    if ASIDE not in armature:
        return
    aside: dict[str, Any] = armature[ASIDE].to_dict()
    animation = armature.animation_data or armature.animation_data_create()
    if animation.action and not is_result(animation.action) and not animation.action.library:
        animation.action.use_fake_user = True
    Origin(**{"action": None} | aside["playing"]).apply(armature)
    for track in animation.nla_tracks:
        track.mute &= track.name not in aside["muted"].split("\n")
    del armature[ASIDE]


def push_result(armature: Object) -> None:
    """Move an active result to a strip on top of the NLA."""
    animation = armature.animation_data
    result, tracks = animation.action, animation.nla_tracks
    if not is_result(result):
        return
    track = tracks.new(prev=tracks[-1] if tracks else None)
    track.name = "Surefoot"
    strip = track.strips.new(result.name, int(result.frame_range[0]), result)
    _refill(armature, strip, result, 0.0)
    # Keys that the artist sets from now on add to the result, in an action of their own.
    Origin(None, use_nla=True, blend_type="COMBINE").apply(armature)


def _refill(armature: Object, strip: NlaStrip, result: Action, offset: float) -> None:
    strip.action = result
    if HAS_SLOTS:
        strip.action_slot = slot_for(armature, result)
    first, last = result.frame_range
    strip.action_frame_end = max(last, strip.action_frame_end)  # Each is clamped by the other.
    strip.action_frame_start, strip.action_frame_end = first, last
    strip.frame_start_ui = first + offset
