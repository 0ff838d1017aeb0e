"""A sitter is never still: they breathe, look about, and now and then settle another way."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...gait.idle import BREATH, BREATH_PERIOD
from ...motion.signals import ease, smooth
from ...style import Style
from .timing import Phases

_CATCHING_BREATH = 1.8  # How much deeper than at rest one breathes, on having sat down.
_CALMING = 6.0  # s in which that wears off.
_POSTURE_HELD = (2.2, 4.5)  # s, at least and at most.
_LOOK_HELD = (1.1, 2.8)  # The same, of the head.
_SETTLING = 0.33  # s over which a change of posture is rounded off.
_GLANCING = 0.14  # The same, of a look.
_POSTURE = np.radians([9.0, 5.0, 8.0])  # The most that the trunk bows, tilts and turns by.
_LOOK = np.radians([6.0, 30.0])  # The most that the head nods and turns by.


@dataclass(frozen=True)
class Stirring:
    """Angles on each frame, which are 0 away from the seat.

    The trunk makes a `bow`, a `tilt` to the right and a `twist` to the left, and the back
    straightens by `breath`. The head makes a `nod` upward and a `glance` to the left. The left hand
    is drawn up its thigh by the share `lap`.
    """

    breath: Floats
    bow: Floats
    tilt: Floats
    twist: Floats
    nod: Floats
    glance: Floats
    lap: Floats

    @classmethod
    def of(cls, phases: Phases, style: Style, seed: int) -> "Stirring":
        since = phases.clock - phases.clock[phases.progress.argmax()]
        depth = 1 + _CATCHING_BREATH * np.exp(-since.clip(0) / _CALMING)
        breath = BREATH * depth * np.sin(2 * np.pi * since / BREATH_PERIOD)
        bow, tilt, twist, lap = _held(since, _POSTURE_HELD, _SETTLING * phases.fps, [seed, 2]).T
        nod, glance, *_ = _held(since, _LOOK_HELD, _GLANCING * phases.fps, [seed, 3]).T
        stirs = min(style.variation, 1.5)
        trunk = stirs * _POSTURE[:, None] * np.array([bow.clip(0) * ease(bow), tilt, twist])
        head = min(style.gaze, 1.5) * _LOOK[:, None] * np.array([nod + 0.6, glance])
        tracks = np.vstack([breath, trunk, head, 0.75 + 0.25 * lap * min(stirs, 1)])
        return cls(*(tracks * phases.settled))


def _held(since: Floats, spans: tuple[float, float], sigma: float, seed: list[int]) -> Floats:
    """Tracks (frames, 4) from -1 to 1 that hold, and then go to a value well away.

    They start just before `since` is 0. A longer stay begins as a shorter one does.
    """
    count = int(max(since[-1], 0) / spans[0]) + 2
    draws = np.random.default_rng(seed).random((count, 5))
    changes = np.cumsum(np.interp(draws[:, 0], [0, 1], spans)) - spans[0] / 2
    values = np.cos(np.cumsum(np.pi * (0.55 + 0.9 * draws[:, 1:]), 0))
    return smooth(values[changes.searchsorted(since)], sigma)
