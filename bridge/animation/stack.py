"""A result's place among the artist's layers: over the source, and under any polish.

Showing the source sets the result and the polish aside. A bake does so too, while it writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from bpy.types import Action, NlaStrip, Object

from ...core.errors import SurefootError
from ..tags import ASIDE, LAST_RESULT
from .actions import HAS_SLOTS, slot_for
from .origin import (
    Origin,
    is_result,
    polish_tracks,
    polished_strip,
    present,
    recalled,
    require_untweaked,
    strips_within,
)
from .playback import set_value

_SAME_FRAME = 1e-3


class _Cut(NamedTuple):
    """How a strip plays its action: moved by `offset` frames, and trimmed at either end or not."""

    offset: float
    first: float | None = None
    last: float | None = None


def show_source(armature: Object, shown: bool = True) -> None:
    """Play the walk that the result was baked from, or go back to the result."""
    require_untweaked(armature)
    if not shown:
        _put_back(armature)
    elif ASIDE not in armature:
        if (result := playing_result(armature)) is None:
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
    old, tracks = strip.action, armature.animation_data.nla_tracks
    strips = [s for track in tracks for s in strips_within(track.strips) if s.action == old]
    cuts = [_cut_of(each) for each in strips]
    _set_aside(armature, old)
    for each in strips:
        each.action = None  # Or the old result could not be let go.
    try:
        yield
    finally:
        active = armature.animation_data.action
        for each, cut in zip(strips, cuts, strict=True):
            _refill(armature, each, active if is_result(active) else old, cut)
        _put_back(armature)


@contextmanager
def playing_alone(armature: Object) -> Iterator[None]:
    """Within, the last result plays as it was keyed: whole, and with no polish."""
    before, alone = present(armature.animation_data), Origin(armature[LAST_RESULT])
    if (before.action, before.influence, before.blend_type) == (alone.action, 1, "REPLACE"):
        yield
        return
    alone.apply(armature)
    try:
        yield
    finally:
        before.apply(armature)


def playing_result(armature: Object) -> Action | None:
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
    source = recalled(result, armature)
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
    _refill(armature, strip, result, _Cut(strip.frame_start - strip.action_frame_start))
    # Keys that the artist sets from now on add to the result, in an action of their own.
    Origin(None, use_nla=True, blend_type="COMBINE").apply(armature)


def _cut_of(strip: NlaStrip) -> _Cut:
    ends = zip(
        (strip.action_frame_start, strip.action_frame_end), strip.action.frame_range, strict=True
    )
    first, last = (own if abs(own - whole) > _SAME_FRAME else None for own, whole in ends)
    return _Cut(strip.frame_start - strip.action_frame_start, first, last)


def _refill(armature: Object, strip: NlaStrip, result: Action, cut: _Cut) -> None:
    strip.action = result
    if HAS_SLOTS:
        strip.action_slot = slot_for(armature, result)
    first, last = result.frame_range
    first = first if cut.first is None else cut.first
    last = last if cut.last is None else cut.last
    if last <= first:  # The result has become so short that the trim would leave nothing.
        first, last = result.frame_range
    strip.action_frame_end = max(last, strip.action_frame_end)  # Each is clamped by the other.
    strip.action_frame_start, strip.action_frame_end = first, last
    strip.frame_start_ui = first + cut.offset
