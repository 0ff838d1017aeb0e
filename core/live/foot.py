"""A remapped foot: it rolls on its support, and swings to the next as the real one does."""

from math import hypot, radians, sin, sqrt

import numpy as np

from ..arrays import Floats
from ..motion.rotations import about_x, about_y, about_z, on_slope
from ..remapping.feet import STEEPEST_ROLL
from ..remapping.toe_heel import Anchors, State, weighted_pitch
from ..terrain.terrain import Terrain
from .filters import clamp, excess, ramp, share
from .gait import FootGait
from .reading import FootShape
from .samples import Foot, Pose
from .supports import Supports, row_at
from .swings import TIPS, plan_swings
from .walker import Walker

_FLAT, _PEELED = radians(5), radians(40)  # A real pitch that is noise, and one that is toe-off.
_SETTLE, _QUICKEST_SWING = 0.18, 0.24  # An adult's seconds.
_LET_GO = 0.25  # Share of a swing in which the foot takes up the real one's turn and arc.
_HELD, _HELD_PHASE = (0.06, 0.14), 0.7  # A foot kept this many leg lengths up waits at this phase.
# In leg lengths.
_REACH, _GIVE, _TRAILING = 0.985, 0.02, 0.25


class VirtualFoot:
    """It stands at `station`, or is `aloft` on its way from there to `target`."""

    def __init__(
        self, side: int, walker: Walker, supports: Supports, terrain: Terrain, anchors: Anchors
    ) -> None:
        self._sole, self._size, self._tempo = walker.soles[side], walker.size, walker.tempo
        self._holds, self._inclines = supports.holds[side], supports.inclines
        self._anchors, self._last = anchors, supports.last
        self._swings = plan_swings(self._holds, self._sole, terrain, walker.size)
        self._grounds = [on_slope(hold.heading, hold.normal) for hold in self._holds]
        pivots, bends = self._sole.pivot(np.array([hold.edge for hold in self._holds]))
        self._pivots = np.column_stack([pivots, bends])
        self.stand(0)

    def stand(self, station: int) -> None:
        self.station = self.target = station
        self.aloft, self._state = False, State.CONTACT
        self._lifts, self._phase, self._rate, self._stood = 0, 0.0, 0.0, _SETTLE
        self._shape: Floats | None = None

    @property
    def progress(self) -> float:
        """The station, with a fraction for a swing."""
        return self.station + ramp(self._phase) * (self.target - self.station)

    def step(self, dt: float, gait: FootGait, real: FootShape, other: "VirtualFoot") -> None:
        """Each real step goes to the station next to the other foot's."""
        self._stood += dt / self._tempo
        if not self.aloft and gait.lifts > self._lifts and not other.aloft:
            self._lifts = gait.lifts
            self.aloft = gait.direction <= 0 or min(self.station, other.station) < self._last
        if not self.aloft:
            self._state = State.RELEASE if gait.state == State.RELEASE else self._state
            self._state = State.CONTACT if gait.state == State.CONTACT else self._state
            return
        self._state = State.LIFT
        landed = gait.state != State.LIFT or gait.lifts > self._lifts
        if not self._phase:
            if not gait.direction and not landed:
                return
            beyond = int(clamp(other.station + gait.direction, 0, self._last))
            self.target = beyond if gait.direction else self.station
        quickest = 1 / (_QUICKEST_SWING * self._tempo)
        if landed:
            self._rate = quickest
        else:
            held = ramp((real.clearance / self._size - _HELD[0]) / (_HELD[1] - _HELD[0]))
            left = gait.time_left()
            furthest = 1 - (1 - _HELD_PHASE) * held * (1 - ramp(left * quickest))
            self._rate = clamp((furthest - self._phase) / max(left + dt, 1.5 * dt), 0, quickest)
        self._phase += self._rate * dt
        if landed and self._phase >= 1:
            self.station, self.aloft, self._state = self.target, False, State.CONTACT
            self._phase = self._stood = 0.0

    def place(self, dt: float, real: FootShape, hip: Floats, lag: float) -> Foot:
        """The foot's pose. `lag` is the constant of the filter that stabilises its correction."""
        toe, heel = self._weights(real.pitch)
        pitch = float(weighted_pitch(np.array(real.pitch), np.array(toe), np.array(heel)))
        wanted = np.array([pitch, heel * real.bank, heel * real.yaw, real.clearance * self.aloft])
        if self._shape is None:
            self._shape = wanted
        self._shape = self._shape + share(dt, lag) * (wanted - self._shape)
        pitch, bank, yaw, clearance = self._shape.tolist()
        landing = ramp((1 - self._phase) / _LET_GO) * self.aloft
        free = landing * ramp(self._phase / _LET_GO)
        pitch = max(pitch * max(ramp(abs(pitch) / _FLAT), free), -STEEPEST_ROLL)

        ground, footprint, pivot = self._footing(pitch)
        if self.aloft:
            ground = ground @ about_z(free * yaw) @ about_y(free * bank)
            footprint[2] += landing * clearance + self._sole.half_width * abs(sin(free * bank))
        pitch -= self._heel_rise(pitch, (hip - footprint) @ ground, pivot[:3])
        roll, down = about_x(pitch), max(-pitch, 0.0)
        bend = down * pivot[3] * (1 - free)
        # Toes that straighten, or hung over an edge, would dip below the footprint.
        dip = max(self._sole.tip - pivot[1], 0.0) * sin(down - bend)
        footprint[2] += dip * max(free, pivot[3]) * self.aloft
        ankle = footprint + ground @ self._rolled(roll, pitch, pivot[:3])
        return Foot(Pose(ankle, ground @ roll), self._state, float(bend), self._holds[self.station])

    def _weights(self, pitch: float) -> tuple[float, float]:
        arriving, leaving = self._inclines[self.target], self._inclines[self.station + 1]
        weights = self._anchors.weights
        if self.aloft:
            first, then = (State.RELEASE, leaving), (State.CONTACT, arriving)
            toe, heel = weights(*(first if self._phase < 0.5 else then))
            if not self._phase:
                toe *= ramp(-pitch / _PEELED)
            lift = weights(State.LIFT, (leaving + arriving) / 2)
            middle = ramp(2.5 * min(self._phase, 0.9 - self._phase))
            return toe + middle * (lift[0] - toe), heel + middle * (lift[1] - heel)
        if self._state == State.RELEASE:
            toe, heel = weights(State.RELEASE, leaving)
            return toe * ramp(-pitch / _PEELED), heel
        toe, heel = weights(State.CONTACT, arriving)
        resting = self.station == self._last
        settling = 1 - ramp(self._stood / _SETTLE)
        return toe * settling, heel * (settling if resting else 1)

    def _footing(self, pitch: float) -> tuple[Floats, Floats, Floats]:
        """The footprint's frame and place; and the heel's pivot, with how far the toes bend."""
        pivot = self._pivots[self.station]
        if self.target == self.station:
            return self._grounds[self.station], self._holds[self.station].position.copy(), pivot
        row = row_at(self._swings[self.station, self.target], self._phase)
        height = np.interp(-sin(pitch), TIPS, row[11:])
        pivot = pivot + ramp(self._phase) * (self._pivots[self.target] - pivot)
        return row[:9].reshape(3, 3), np.array([row[9], row[10], height]), pivot

    def _rolled(self, roll: Floats, pitch: float, pivot: Floats) -> Floats:
        pivot = np.array([0.0, self._sole.heel, 0.0]) if pitch > 0 else pivot
        return pivot + roll @ (self._sole.ankle - pivot)

    def _heel_rise(self, pitch: float, hip: Floats, pivot: Floats) -> float:
        """A trailing leg that would not reach raises its heel, before the waist has to drop."""
        trailing = ramp(hip[1] / (_TRAILING * self._size))
        if not trailing:
            return 0.0
        leg = hip - self._rolled(about_x(pitch), pitch, pivot)
        short = excess(sqrt(leg @ leg) - _REACH * self._size, _GIVE * self._size)
        lever = hypot(*(self._sole.ankle - pivot)[1:])
        return min(trailing * short / lever, STEEPEST_ROLL + pitch)
