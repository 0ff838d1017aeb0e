"""The waist follows the feet, and the head follows the waist. Neither looks ahead in time."""

from math import cos, hypot, sin, sqrt

import numpy as np

from ..arrays import Floats
from ..kinematics.spine import HEAD_BOUND, lean_for
from .reading import Reading
from .samples import Pose
from .scalars import clamp, excess, share, turned
from .supports import Supports, Track
from .walker import Walker

# In an adult's seconds.
_PACE_LAG, _PLACE_LAG, _STOPPING = 0.07, 0.28, 0.12
_MEAN_LAG, _RECOVERY, _HEAD_LAG, _HEAD_PACE_LAG = 0.8, 0.3, 0.12, 0.35
# In leg lengths.
_REACH, _GIVE = 0.994, 0.012
_ARC = 0.02  # How much higher than its mean the waist stays when steps are too short to bob.
_TRUNK_LEAN = 0.8  # Share of the back's bow by which the line from waist to head leans.


class WaistFollower:
    """The waist's `station`: it goes at the real waist's pace, and is drawn to the feet."""

    def __init__(self, walker: Walker, supports: Supports, station: float, real: Reading) -> None:
        self._walker, self._supports = walker, supports
        self.station = station + real.lead / real.step
        self._pace: float | None = None
        self._height = self._mean = real.height
        self._sway, self._sag = real.sway, 0.0

    def follow(self, dt: float, real: Reading, feet: float, span: tuple[float, float]) -> Track:
        """The route's track at the waist. `feet` is their mean station, and `span` their reach."""
        tempo = self._walker.tempo
        pull = (clamp(feet + real.lead / real.step, *span) - self.station) / (_PLACE_LAG * tempo)
        back, ahead = ((end - self.station) / (_STOPPING * tempo) for end in span)
        wanted = clamp(real.advanced / real.step / dt + pull, back, ahead)
        if self._pace is not None:
            self._pace += share(dt, _PACE_LAG * tempo) * (wanted - self._pace)
        elif real.advanced:
            self._pace = wanted
        self.station += (self._pace or 0.0) * dt
        return self._supports.at(self.station)

    def place(self, dt: float, real: Reading, track: Track, lag: float) -> Pose:
        """Where the waist would be if both legs reached."""
        self._height += share(dt, lag) * (real.height - self._height)
        self._sway += share(dt, lag) * (real.sway - self._sway)
        self._mean += share(dt, _MEAN_LAG * self._walker.tempo) * (real.height - self._mean)
        top = self._mean + _ARC * self._walker.size
        height = top + min(track.step / real.step, 1.0) * (self._height - top) - track.stoop
        right = self._sway * cos(track.heading), self._sway * sin(track.heading)
        position = np.array((track.x + right[0], track.y + right[1], track.z + height))
        return Pose(position, turned(track.heading) @ real.rotations[0])

    def sag(self, dt: float, legs: list[list[float]]) -> float:
        """How far the waist must come down for `legs`, each from ankle to hip, to reach."""
        needed = 0.0
        self._sag *= 1 - share(dt, _RECOVERY * self._walker.tempo)
        for (x, y, z), size in zip(legs, self._walker.legs, strict=True):
            over = z - sqrt(max((_REACH * size) ** 2 - x * x - y * y, (0.4 * size) ** 2))
            needed = max(needed, excess(over, _GIVE * size))
        self._sag = max(self._sag, needed)
        return self._sag


class HeadFollower:
    """The head rounds off the track that carries the waist, and never strays past `HEAD_BOUND`."""

    def __init__(self, walker: Walker, real: Reading) -> None:
        self._bound, self._tempo, self._neck = HEAD_BOUND * walker.size, walker.tempo, real.neck
        self._carried: Floats | None = None
        self._velocity: Floats | None = None
        self._error = np.zeros(3)

    def place(
        self, dt: float, real: Reading, track: Track, waist: Floats, sag: float, lag: float
    ) -> Pose:
        carried = np.array((track.x, track.y, track.z - track.stoop - sag))
        if self._carried is not None:
            velocity = (carried - self._carried) / dt
            steady = velocity if self._velocity is None else self._velocity
            self._velocity = steady + share(dt, _HEAD_PACE_LAG * self._tempo) * (velocity - steady)
            self._error += (self._velocity - velocity) * dt
            self._error *= 1 - share(dt, _HEAD_LAG * self._tempo)
        self._carried = carried
        self._neck = self._neck + share(dt, lag) * (real.neck - self._neck)
        trunk = turned(track.heading, 0.0, -_TRUNK_LEAN * float(lean_for(np.array(track.incline))))
        error = self._error / hypot(1, hypot(*self._error.tolist()) / self._bound)
        return Pose(waist + trunk @ self._neck + error, turned(track.heading) @ real.rotations[1])
