"""The waist follows the feet, and the head follows the waist. Neither looks ahead in time."""

from math import cos, hypot, sin

import numpy as np

from ..arrays import Floats
from ..kinematics.joint_limits import SOFT_KNEE
from ..kinematics.spine import HEAD_BOUND, lean_for
from ..kinematics.two_bone import pelvis_drop
from ..motion.rotations import about_z, oriented
from .reading import Reading
from .samples import Pose
from .scalars import clamp, excess, share
from .supports import Supports, Track
from .walker import Walker

# In an adult's seconds, each the constant of a first-order filter.
_PACE_LAG = 0.07  # On the waist's speed: it hides a tracker's noise, and not a start.
_PLACE_LAG = 0.28  # In which the waist is drawn over the feet, or comes up again: half a step.
_STOPPING = 0.12  # In which it brakes before the feet's limit, or the head catches up with it.
_MEAN_LAG = 0.8  # On its mean height: longer than a step, so that the bob averages out.
_HEAD_PACE_LAG = 0.35  # On the speed that the head keeps to, through each step's bump.
_GIVE = 0.012  # Leg lengths over which a drop of the waist sets in.
_ARC = 0.02  # Leg lengths over its mean at which the waist stays, in steps too short to bob.
_TRUNK_LEAN = 0.8  # Share of the back's bow by which the line from waist to head leans.


class WaistFollower:
    """The waist's `station`: it goes at the real waist's pace, and is drawn to the feet."""

    def __init__(self, walker: Walker, supports: Supports, station: float, real: Reading) -> None:
        self._walker, self._supports = walker, supports
        self.station = station + real.lead / real.step
        self._pace: float | None = None
        self._height = self._mean = real.height
        self._sway, self.sagged = real.sway, 0.0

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
        return Pose(position, about_z(track.heading) @ real.rotations[0])

    def sag(self, dt: float, hips: Floats, ankles: Floats) -> float:
        """How far the waist must come down for both legs to reach. Each is (2, 3)."""
        drop = pelvis_drop(hips, ankles, np.multiply(self._walker.legs, cos(SOFT_KNEE / 2))).max()
        self.sagged *= 1 - share(dt, _PLACE_LAG * self._walker.tempo)
        self.sagged = max(self.sagged, excess(drop, _GIVE * self._walker.size))
        return self.sagged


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
            self._error *= 1 - share(dt, _STOPPING * self._tempo)
        self._carried = carried
        self._neck = self._neck + share(dt, lag) * (real.neck - self._neck)
        trunk = oriented(
            track.heading, 0.0, -_TRUNK_LEAN * float(lean_for(np.array(track.incline)))
        )
        error = self._error / hypot(1, hypot(*self._error.tolist()) / self._bound)
        return Pose(waist + trunk @ self._neck + error, about_z(track.heading) @ real.rotations[1])
