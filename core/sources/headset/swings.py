"""One foot of the `Stepper`: its print, its next step, and its way through the air."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...kinematics.joint_limits import max_step
from ...motion.character import ADULT_LEG
from ...motion.rotations import wrapped
from ...motion.signals import blur, ease
from ...terrain.terrain import Terrain
from .choosing import SHORTEST_STANCE
from .footsteps import SWING

_LIFT = 0.07  # m in mid-swing, for an adult.
# Share of a swing by which the foot is over its print, standing and walking. A quick step would
# scuff if it came later, and a stride would hover if it came sooner.
_ARRIVING = (0.88, 0.93)
_STEEPER = 0.3  # Share by which it leaves and meets the ground more steeply than a sine.
_CLIMBING = 1.6  # Times quicker than the swing that a foot changes its level.
_ROUNDING = 1.3  # Frames over which a swing is blurred.


@dataclass(frozen=True)
class Print:
    place: Floats
    heading: float
    normal: Floats


@dataclass(frozen=True)
class Step:
    """The foot is in the air from the frame `lifts`, and on its print `to` from `lands`."""

    lifts: int
    lands: int
    to: Print


@dataclass
class Foot:
    """It last stood on `start`, and is `at` a point of the way from there, `phase` of the time."""

    start: Print
    at: Print
    stood: int = SHORTEST_STANCE
    phase: float = 0.0
    hurdle: float = 0.0
    step: Step | None = None
    found: tuple[Floats, Print] | None = None
    trail: Floats | None = None

    def path(self, count: int, terrain: Terrain, size: float, walking: float) -> tuple[Floats, ...]:
        """A print that glides through the swing: its places, headings and normals, and the
        swing's phase, for `count` frames. Moves the foot on by one. `walking` is from 0 to 1."""
        frames, at = np.arange(count), self.at
        step = self.step or Step(count, count + 1, at)
        begins = max(step.lifts, 0) - 1
        share = ((frames - begins) / (step.lands - begins)).clip(0, 1)
        phase = 1 - (1 - self.phase) * (1 - share)
        arriving = np.interp(walking, (0, 1), _ARRIVING)
        moved = _rest_of(phase / arriving, self.phase / arriving, share)[:, None]
        places = at.place + moved * (step.to.place - at.place)
        normals = at.normal + moved * (step.to.normal - at.normal)
        headings = at.heading + moved[:, 0] * wrapped(step.to.heading - at.heading)
        # A foot rises before it passes a nosing, and drops after.
        late = (_CLIMBING - 1) * (step.to.place[2] <= self.start.place[2])
        risen = _rest_of(_CLIMBING * phase - late, _CLIMBING * self.phase - late, share)
        places[:, 2] = at.place[2] + risen * (step.to.place[2] - at.place[2])
        hurdle = level = max(self.start.place[2], step.to.place[2])
        if step.lifts < SWING:
            way = np.linspace(self.start.place, step.to.place, 8)
            hurdle = terrain.height(way, level + max_step(size * ADULT_LEG)).max()
        self.hurdle = max(hurdle, self.hurdle) if self.phase else hurdle
        lift = _LIFT * size + max(self.hurdle - level, 0)

        self.at, self.phase = Print(places[0].copy(), headings[0], normals[0]), phase[0]
        self.stood += 1
        if step.lands <= 0:
            self.start, self.phase, self.step, self.stood = self.at, 0.0, None, 0
        places[:, 2] += lift * np.sin(np.pi * phase) * (1 + _STEEPER * np.cos(np.pi * phase) ** 2)
        return places, headings, normals, phase

    def rounded(self, track: Floats, phase: Floats, walking: float) -> Floats:
        """A `track` from this frame on, without its corners while a walker's foot is in the air."""
        whole = np.vstack([track[[0] * SWING] if self.trail is None else self.trail, track])
        self.trail = whole[1 : SWING + 1]
        aloft = walking * np.minimum(3 * np.sin(np.pi * phase), 1)[:, None]
        return track + aloft * (blur(whole, _ROUNDING)[SWING:] - track)


def _rest_of(shares: Floats, done: float | Floats, otherwise: Floats) -> Floats:
    """An eased move at these `shares` of its time, as shares of what is left of it after `done`."""
    left = 1 - ease(done)
    return np.asarray(1 - (1 - ease(shares)) / left) if left > 1e-3 else otherwise
