"""When things play, and moving a set's animation onto another frame rate."""

import re
from collections.abc import Iterable
from math import ceil, floor, isclose

import bpy
import numpy as np
from bpy.types import ID, Action, AnimData, CacheFile, FCurve, Object

from ..animation.actions import all_curves

_ON_A_FRAME = 1e-3  # Frames. Importers turn seconds into frames in single precision.
_STRIP_TIMES = ("action_frame_start", "action_frame_end", "frame_start_raw", "frame_end_raw")
# Of each kind of curve modifier: settings that are frames, and those that are counts of frames.
_MODIFIER_TIMES = {
    "NOISE": ((), ("scale", "offset")),
    "STEPPED": (("frame_offset",), ("frame_step",)),
    "LIMITS": (("min_x", "max_x"), ()),
}


def animated_parts(obj: Object) -> list[ID]:
    """The object, its data and its shape keys, where they have animation."""
    parts = obj, obj.data, getattr(obj.data, "shape_keys", None)
    return [part for part in parts if part and part.animation_data]


def playing_strips(animation: AnimData) -> list[bpy.types.NlaStrip]:
    tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
    return [strip for track in tracks for strip in track.strips if not strip.mute]


def span_of(objects: Iterable[Object]) -> tuple[int, int] | None:
    """The first and last frame of the keys that play on these objects."""
    frames: list[float] = []
    for animation in (part.animation_data for obj in objects for part in animated_parts(obj)):
        frames += animation.action.frame_range[:] if animation.action else ()
        frames += [at for s in playing_strips(animation) for at in (s.frame_start, s.frame_end)]
    return whole_frames(min(frames), max(frames)) if frames else None


def whole_frames(first: float, last: float) -> tuple[int, int]:
    return floor(first + _ON_A_FRAME), ceil(last - _ON_A_FRAME)


class Retiming:
    """Frames become `factor` times as many, and frame `pivot` stays where it is."""

    def __init__(self, factor: float, pivot: float) -> None:
        self.factor, self._shift = factor, pivot * (1 - factor)

    def __call__(self, frame: float) -> float:
        return frame * self.factor + self._shift

    def apply(self, blocks: Iterable[ID]) -> list[ID]:
        """Returns those that cannot be retimed, since they belong to a library."""
        if isclose(self.factor, 1, rel_tol=1e-6):
            return []
        timed = [block for block in blocks if isinstance(block, Action) or _animation_of(block)]
        own = [block for block in timed if not block.library]
        for block in own:
            if isinstance(block, Action):
                self._action(block)
        for animation in (each for block in own for each in _animation_of(block)):
            self._animation(animation)
        return [block for block in timed if block.library and isinstance(block, Action)]

    def apply_to_cache(self, cache: CacheFile) -> None:
        """USD and Alembic motion is read from its file, at a frame that a driver can give."""
        if not isclose(self.factor, 1, rel_tol=1e-6) and not cache.override_frame:
            cache.override_frame = True
            cache.driver_add("frame").driver.expression = self._former_frame()

    def _former_frame(self) -> str:
        return f"((frame - {self._shift:.9g}) / {self.factor:.9g})"

    def _action(self, action: Action) -> None:
        if action.use_frame_range:
            first, last = map(self, action.frame_range)
            action.frame_range = first, last
        for curve in all_curves(action):
            self._curve(curve)

    def _curve(self, curve: FCurve) -> None:
        points = np.empty((len(curve.keyframe_points), 2), np.float32)
        for name in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_get(name, points.ravel())
            points[:, 0] = points[:, 0] * self.factor + self._shift
            curve.keyframe_points.foreach_set(name, points.ravel())
        for modifier in curve.modifiers:
            frames, counts = _MODIFIER_TIMES.get(modifier.type, ((), ()))
            times = {name: self(getattr(modifier, name)) for name in frames}
            times |= {name: self.factor * getattr(modifier, name) for name in counts}
            if modifier.type == "GENERATOR" and modifier.mode == "POLYNOMIAL":
                former = np.polynomial.Polynomial([-self._shift, 1]) / self.factor
                terms = np.polynomial.Polynomial(modifier.coefficients[:])(former).coef
                modifier.coefficients[: len(terms)] = terms.tolist()
            for name, value in times.items():
                setattr(modifier, name, value)
        curve.update()

    def _animation(self, animation: AnimData) -> None:
        for driver in (curve.driver for curve in animation.drivers):
            if driver.type == "SCRIPTED" and "frame" not in driver.variables:
                driver.expression = re.sub(r"\bframe\b", self._former_frame(), driver.expression)
        strips = [strip for track in animation.nla_tracks for strip in track.strips]
        times = [[self(getattr(strip, name)) for name in _STRIP_TIMES] for strip in strips]
        blends = [(self.factor * s.blend_in, self.factor * s.blend_out) for s in strips]
        # An action's start and end clamp each other, and setting them nudges the neighbours.
        for names in (_STRIP_TIMES[:2], _STRIP_TIMES[:2], _STRIP_TIMES[2:]):
            for strip, values in zip(strips, times, strict=True):
                for name in names:
                    setattr(strip, name, values[_STRIP_TIMES.index(name)])
        for strip, blend in zip(strips, blends, strict=True):
            strip.blend_in, strip.blend_out = blend
            for curve in strip.fcurves:
                self._curve(curve)


def _animation_of(block: ID) -> list[AnimData]:
    """A material's, a light's or a world's nodes have their own."""
    holders: tuple[ID, ...] = block, getattr(block, "node_tree", block)
    return [each.animation_data for each in set(holders) if getattr(each, "animation_data", None)]
