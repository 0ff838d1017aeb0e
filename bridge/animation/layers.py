"""The actions and NLA strips that make up an artist's animation, and when each plays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from .actions import Channel, playing_curves, slot_for, slot_of
from .origin import Origin, is_result, polish_tracks


@dataclass(frozen=True)
class Layer:
    """`span` is in scene frames. An `opaque` layer hides what lies beneath on its channels.

    `track` counts the NLA's tracks from the bottom. The active action is above them all.
    """

    curves: dict[Channel, bpy.types.FCurve]
    span: tuple[float, float]
    opaque: bool
    track: int
    strip: bpy.types.NlaStrip | None = None

    @property
    def period(self) -> float:
        """The scene frames that its action takes to play once."""
        return (self.span[1] - self.span[0]) / (self.strip.repeat if self.strip else 1)

    @property
    def goes_on(self) -> bool:
        """Whether it can still move outside its keys."""
        curves = self.curves.values()
        return any(len(curve.modifiers) or curve.extrapolation != "CONSTANT" for curve in curves)

    def action_frames(self, frames: Floats) -> Floats:
        """Scene frames as frames of the layer's action."""
        if self.strip is None:
            return frames
        first, last = self.strip.action_frame_start, self.strip.action_frame_end
        elapsed = (frames.clip(*self.span) - self.span[0]) / self.strip.scale
        length = max(last - first, np.finfo(float).eps)
        # A strip ends on its action's last pose, not on the first of another repeat.
        repeats = np.minimum(elapsed // length, np.ceil(self.strip.repeat) - 1)
        elapsed = elapsed - length * repeats
        return last - elapsed if self.strip.use_reverse else first + elapsed


def find_layers(armature: bpy.types.Object, origin: Origin) -> list[Layer]:
    """The layers that show, from the bottom up."""
    layers = strip_layers(armature, origin.solo) if origin.use_nla else []
    if origin.action and not (origin.use_nla and origin.solo):
        curves = playing_curves(
            armature, origin.action, slot_for(armature, origin.action, origin.slot)
        )
        opaque = origin.blend_type == "REPLACE" and origin.influence == 1
        if curves:
            hidden = opaque and all(layer.curves.keys() <= curves.keys() for layer in layers)
            span = _keyed_span(origin.action, curves.values())
            top = Layer(
                curves, span, opaque, len(getattr(armature.animation_data, "nla_tracks", ()))
            )
            return [top] if hidden else [*layers, top]
    return layers


def strip_layers(armature: bpy.types.Object, solo: str = "") -> list[Layer]:
    tracks = armature.animation_data.nla_tracks if armature.animation_data else []
    beneath = tracks[: len(tracks) - len(polish_tracks(armature))]
    return [
        Layer(curves, (strip.frame_start, strip.frame_end), _is_opaque(strip), number, strip)
        for number, track in enumerate(beneath)
        if (track.name == solo if solo else not track.mute)
        for strip in _action_strips(track.strips)
        if (curves := playing_curves(armature, strip.action, slot_of(strip)))
    ]


def _action_strips(strips: Iterable[bpy.types.NlaStrip]) -> Iterator[bpy.types.NlaStrip]:
    for strip in strips:
        if not strip.mute:
            yield from _action_strips(strip.strips)
            if strip.action and not is_result(strip.action):
                yield strip


def _is_opaque(strip: bpy.types.NlaStrip) -> bool:
    return strip.blend_type == "REPLACE" and not (
        strip.blend_in
        or strip.blend_out
        or strip.use_animated_influence
        or strip.use_animated_time
        or len(strip.modifiers)
    )


def _keyed_span(
    action: bpy.types.Action, curves: Iterable[bpy.types.FCurve]
) -> tuple[float, float]:
    """Not `Action.frame_range`, which also counts the slots of other objects."""
    if action.use_frame_range:
        return action.frame_start, action.frame_end
    firsts, lasts = zip(*(curve.range() for curve in curves), strict=True)
    return min(firsts), max(lasts)
