"""When each part of sitting down and standing up happens, from curves measured on people."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...motion.signals import ease, interpolate, smooth
from ...presets import read_preset

_CHECK_EVERY, _MOST_CHECKS = 0.15, 150  # While seated: s, and frames.
_BACKING = 0.1  # Share of sitting down by which the way back may outlast the drop.
_LANDED = 0.985  # Captured hips creep on by this last share, as flesh and cushion give.


@dataclass(frozen=True)
class Move:
    """Sitting down, or standing up played backward: curves in even steps from standing to seated.

    `drop` and `back` are shares of the pelvis's way, and `lean` is a share of the trunk's deepest
    `bow`, which is for a drop of `depth` leg lengths.
    """

    seconds: float
    drop: Floats
    back: Floats
    lean: Floats
    bow: float = 0.0
    depth: float = 1.0

    def at(self, progress: Floats) -> Floats:
        """Drop, back and lean, (3, frames)."""
        from scipy.interpolate import PchipInterpolator  # Slow to import, and only a sit needs it.

        curves = np.array([self.drop, self.back, self.lean])
        return PchipInterpolator(np.linspace(0, 1, len(self.drop)), curves, axis=1)(progress)


@dataclass(frozen=True)
class Phases:
    """Tracks over a sitting. `progress` is 0 standing and 1 seated, going down or up."""

    fps: float
    clock: Floats
    progress: Floats
    drop: Floats
    back: Floats
    lean: Floats

    @cached_property
    def settled(self) -> Floats:
        """Rises to 1 as the body comes to rest on the seat."""
        return ease((self.progress - 0.55) / 0.45)

    @cached_property
    def rising(self) -> Mask:
        return np.diff(self.progress, prepend=0) < 0

    @cached_property
    def telling(self) -> Indices:
        """The frames worth checking against the furniture: all that move, and some of the stay."""
        stay = np.flatnonzero(self.progress == 1)
        stride = max(round(_CHECK_EVERY * self.fps), len(stay) // _MOST_CHECKS, 1)
        return np.union1d(np.flatnonzero(self.progress < 1), np.append(stay[::stride], stay[-1:]))

    def fill(self, values: Floats) -> Floats:
        """A track over all frames, from its values on the telling ones."""
        return interpolate(self.clock, self.clock[self.telling], values)


@dataclass(frozen=True)
class Timeline:
    """Sit down, `stay` for some seconds, and stand up unless `up` is None.

    The last share `overlap` of standing up is also the start of the walk.
    """

    down: Move
    stay: float
    up: Move | None
    overlap: float = 0.1

    @property
    def seconds(self) -> float:
        return self.down.seconds + self.stay + (self.up.seconds if self.up else 0)

    @property
    def walks_off(self) -> float:
        """The second from which the feet are free. People step off while they still straighten."""
        return self.seconds - self.up.seconds * self.overlap if self.up else np.inf

    def phases(self, clock: Floats, fps: float) -> Phases:
        progress = np.clip(clock / self.down.seconds, 0, 1)
        tracks = self.down.at(progress)
        if self.up:
            rising = clock > self.down.seconds + self.stay
            progress[rising] = np.clip((self.seconds - clock[rising]) / self.up.seconds, 0, 1)
            tracks[:, rising] = self.up.at(progress[rising])
        return Phases(fps, clock, progress, *tracks)


@cache
def measured_moves() -> tuple[Move, Move]:
    """Sitting down and standing up, at an adult's pace."""
    table = read_preset("sitting")
    return _lowered(_measured(table["down"])), _measured(table["up"])


def _measured(table: dict) -> Move:
    drop, back = (np.maximum.accumulate(np.clip(table[key], 0, 1)) for key in ("drop", "back"))
    drop, lean = np.minimum(drop / _LANDED, 1), np.radians(table["lean"])
    return Move(table["seconds"], drop, back, lean / lean.max(), float(lean.max()), table["depth"])


def _lowered(move: Move) -> Move:
    """The lean comes later than people's, so that it is at its height as the seat is touched.

    The hips go back no sooner than the lean can balance them.
    """
    steps = np.linspace(0, 1, len(move.drop))
    low = float(np.interp(0.9, move.drop, steps))
    later = np.interp(steps, [0, low, 1], [0, steps[move.lean.argmax()], 1])
    lean = smooth(np.interp(later, steps, move.lean), 0.7)
    back = np.minimum(move.back, ease(steps / (low + _BACKING)) ** 1.2)
    return replace(move, back=back, lean=lean / lean.max())
