"""All the ways in which one character gets about: its own clips, and what is made from them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from scipy.sparse import csr_array

from ..contacts.strikes import settled_start
from ..errors import NoWalkError, SurefootError
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import leg_length, pelvis, shoulders
from ..motion.rotations import unit
from ..request import Clips, Take
from .cycle import Cycle, find_cycle
from .idle import Idle, read_idle, standing, usual_footing
from .looping import MOST_STRIDES
from .stride import Footing, Stride
from .variants import Variant, nominal_step, vary

Kind = Literal["a walk", "a run", "an idle", "a sit or a crouch", "a fall", "a jump or a move"]

_STANDS = 0.72  # Leg lengths from the hips down to the lower ankle.
_SNEAKS = 0.6  # Share of a crouched walk's height to which its idle may sink.
_RESTLESS = 0.3  # Leg lengths over which an idle's ankles and hips may stray.
_WALKING_STEP = 0.55  # s, of a runner who has no walk.

Looped = TypeVar("Looped", Cycle, Idle)
_last: dict[tuple[str, float, int], "ClipSet"] = {}


@dataclass(frozen=True, eq=False)
class ClipSet:
    """`walk` is the source's cycle, even if it runs. Each mix is of all the clips, end to end."""

    walk: Cycle
    run: Cycle | None = None
    own_idle: Idle | None = None
    stance_width: float = 1.0
    _variants: dict[tuple[str, bool], Variant] = field(default_factory=dict)

    @classmethod
    def of(
        cls, character: Character, clips: Clips, stance_width: float, strides: int = MOST_STRIDES
    ) -> "ClipSet":
        """No cycle is longer than so many `strides`."""
        if clips.stamp:
            if (key := (clips.stamp, stance_width, strides)) not in _last:
                _last.clear()
                _last[key] = cls.of(character, replace(clips, stamp=""), stance_width, strides)
            return _last[key]
        walk = _among(find_cycle(character, clips.source.clip, None, strides), clips.source, clips)
        run, idle = walk if walk.runs else None, None
        if clips.run:
            run = _among(_find_run(character, clips.run, walk, strides), clips.run, clips)
        if clips.idle:
            # One who sneaks along may wait in a crouch.
            height = _hip_height(character, clips.source.clip)
            stands = _STANDS if height > _STANDS else _SNEAKS * height
            if (kind := kind_of(character, clips.idle.clip, stands)) != "an idle":
                raise _mistaken(clips.idle, "an idle", kind)
            idle = _among(read_idle(character, walk.soles, clips.idle.clip), clips.idle, clips)
        return cls(walk, run, idle, stance_width)

    def cycle(self, runs: bool) -> Cycle:
        return self.run if runs and self.run else self.walk

    def variant(self, activity: str, runs: bool) -> Variant:
        """An activity of presets/gait.toml, or "on_the_spot". On the level, a clip is itself."""
        cycle = self.cycle(runs)
        if activity == "level_walk" and cycle.runs == runs:
            step = np.array([cycle.stride.lengths.mean() / cycle.size, 0])
            return Variant(cycle.loop, cycle.overlap, step)
        if (activity, runs) not in self._variants:
            self._variants[activity, runs] = vary(cycle, activity, runs)
        return self._variants[activity, runs]

    def stride(self, runs: bool) -> Stride:
        cycle = self.cycle(runs)
        stride = replace(cycle.stride, footing=self._widened(cycle.stride.footing))
        if cycle.runs == runs:
            return stride
        step = nominal_step("level_walk", False)[0] * cycle.size
        return replace(stride, lengths=np.full(2, step), seconds=np.full(2, _WALKING_STEP))

    @cached_property
    def stance(self) -> Footing:
        return self._widened(self.own_idle.footing if self.own_idle else usual_footing(self.walk))

    @cached_property
    def idle(self) -> Idle:
        return self.own_idle or standing(self.walk, self.stance, alive=True)

    @cached_property
    def upright(self) -> Idle:
        """A still, even stand, from which to sit down."""
        even = replace(self.stance, offsets=usual_footing(self.walk).offsets * [1, 0, 0])
        return standing(self.walk, replace(even, toe_out=usual_footing(self.walk).toe_out), False)

    def _widened(self, footing: Footing) -> Footing:
        least = self.walk.soles[0].half_width + 0.005 * self.walk.size
        return footing.widened(self.stance_width, least)


def kind_of(character: Character, clip: Clip, stands: float = _STANDS) -> Kind:
    """What a clip looks like, by its motion alone."""
    clip = clip[settled_start(character, clip) :]
    size, hips = leg_length(character, clip), pelvis(character, clip)
    ankles = clip.positions[:, [leg.foot for leg in character.legs]]
    if np.quantile(unit(shoulders(character, clip) - hips)[:, 2], 0.1) < 0:
        return "a fall"
    if np.ptp(np.concatenate([ankles, hips[:, None]], 1), axis=0).max() > _RESTLESS * size:
        try:
            return "a run" if find_cycle(character, clip).runs else "a walk"
        except NoWalkError:
            return "a jump or a move"
    return "an idle" if _hip_height(character, clip) > stands else "a sit or a crouch"


def _hip_height(character: Character, clip: Clip) -> float:
    """The usual leg lengths from the lower ankle up to the hips."""
    ankles = clip.positions[:, [leg.foot for leg in character.legs], 2].min(1)
    return float(np.median(pelvis(character, clip)[:, 2] - ankles)) / leg_length(character, clip)


def _find_run(character: Character, take: Take, walk: Cycle, strides: int) -> Cycle:
    with suppress(NoWalkError):
        if (cycle := find_cycle(character, take.clip, walk.soles, strides)).runs:
            return cycle
    raise _mistaken(take, "a run", kind_of(character, take.clip))


def _mistaken(take: Take, wanted: Kind, kind: Kind) -> SurefootError:
    return SurefootError(
        f'Action "{take.name}" is not {wanted}: it looks like {kind}. Pick another action.'
    )


def _among(looped: Looped, take: Take, clips: Clips) -> Looped:
    return replace(
        looped, loop=replace(looped.loop, mix=widened_mix(looped.loop.mix, take, clips.all))
    )


def widened_mix(mix: csr_array, take: Take, takes: Sequence[Take]) -> csr_array:
    """A mix of one take's frames, as a mix of all the takes', end to end."""
    firsts = np.cumsum([0, *(len(each.clip) for each in takes)])
    first = firsts[[each is take for each in takes].index(True)]
    return csr_array((mix.data, mix.indices + first, mix.indptr), shape=(mix.shape[0], firsts[-1]))
