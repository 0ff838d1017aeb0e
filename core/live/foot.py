"""A remapped foot: it rolls on its support, and swings to the next as the real one does."""

from math import acos, atan2, cos, dist, radians, sin

import numpy as np

from ..arrays import Floats
from ..contacts.clearance import OVER_LEVEL
from ..gait.toe_heel import Anchors, State, weighted_pitch
from ..kinematics.joint_limits import ANKLE_BEARING, ANKLE_FREE, SOFT_KNEE, TOES_BEND
from ..motion.rotations import UP, about_x, on_slope, oriented
from ..motion.signals import ease
from ..terrain.terrain import Terrain
from .gait import FootGait
from .reading import FootShape
from .samples import Foot, Pose
from .scalars import clamp, excess, share
from .supports import Supports, row_at
from .swings import TIPS, plan_swings
from .walker import Walker

_FLAT = radians(5)  # A real pitch under this is a tracker's noise.
_PEELED = radians(40)  # A real pitch at toe-off.
_ROUNDED = radians(20)  # Over which a swinging foot rounds the corner between toe and heel.
_FLIGHT = radians(25)  # The incline of ordinary stairs.
_ARC_LOST = 0.7  # The share of a real foot's lift that a flight swallows.
_LET_GO = 0.25  # Share of a swing in which the foot takes up the real one's turn and arc.
_TOES_RELAX = 0.5  # Share of their bend that the toes let go of in the air.
_HELD = (0.06, 0.14)  # Leg lengths up: from a foot that passes, to one that is held in the air.
_HELD_PHASE = 0.7  # The share of its swing at which such a foot waits.
_GIVE = 0.02  # Leg lengths over which a heel's rise sets in: more than the waist's, so sooner.
_TRAILING = 0.25  # Leg lengths behind its hip from which a foot may push off.
# In an adult's seconds.
_SETTLE = 0.18  # In which a landed foot comes flat.
_HEEL_FALLS = 0.12  # In which a raised heel comes down.
_QUICKEST_SWING = 0.24  # A quicker one would be a pop.
_CATCH_UP = 0.08  # In which a swing ends, once the real foot has landed.
_RATE_LAG = 0.02  # On a swing's speed, so that a new guess at the landing does not jerk it.


class VirtualFoot:
    """It stands at `station`, or is `aloft` on its way from there to `target`."""

    def __init__(
        self, side: int, walker: Walker, supports: Supports, terrain: Terrain, anchors: Anchors
    ) -> None:
        self._sole, self._size, self._tempo = walker.soles[side], walker.legs[side], walker.tempo
        self._holds, self._last = supports.holds[side], supports.last
        self._anchors = [[anchors.weights(s, each) for each in supports.inclines] for s in State]
        self._inclines = supports.inclines
        self._swings = plan_swings(self._holds, self._sole, terrain, walker.size)
        self._grounds = [on_slope(hold.heading, hold.normal) for hold in self._holds]
        pivots, bends = self._sole.pivot(np.array([hold.edge for hold in self._holds]))
        self._pivots = np.column_stack([pivots, bends])
        self.stand(0)

    def stand(self, station: int) -> None:
        self.station = self.target = station
        self.aloft, self._state = False, State.CONTACT
        self._lifts, self._phase, self._stood = 0, 0.0, _SETTLE
        self._shape: list[float] = []
        self._rise = self._rate = 0.0

    @property
    def progress(self) -> float:
        """The station, with a fraction for a swing: a real foot covers its first half later."""
        return self.station + ease(self._phase**1.2) * (self.target - self.station)

    def step(self, dt: float, gait: FootGait, real: FootShape, other: "VirtualFoot") -> None:
        """Each real step goes to the station next to the other foot's."""
        self._stood += dt / self._tempo
        arrived = self.station == other.station == self._last
        if not self.aloft and gait.lifts > self._lifts and not other.aloft:
            self._lifts, self.aloft = gait.lifts, gait.direction <= 0 or not arrived
        if not self.aloft and self.station == self._last:
            self._state = State.CONTACT
            return
        if not self.aloft:
            self._state = self._state if gait.state == State.LIFT else gait.state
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
            catching_up = (1 - self._phase) / (_CATCH_UP * self._tempo)
            rate = clamp(catching_up, max(self._rate, quickest / 2), quickest)
        else:
            held = ease((real.clearance / self._size - _HELD[0]) / (_HELD[1] - _HELD[0]))
            left = gait.time_left()
            furthest = 1 - (1 - _HELD_PHASE) * held * (1 - ease(left * quickest))
            rate = clamp((furthest - self._phase) / max(left + dt, 1.5 * dt), 0, quickest)
        gain = share(dt, _RATE_LAG * self._tempo) if self._phase else 1
        self._rate += gain * (rate - self._rate)
        self._phase = min(self._phase + self._rate * dt, 1.0)
        if landed and self._phase >= 1:
            self.station, self.aloft, self._state = self.target, False, State.CONTACT
            self._phase = self._stood = 0.0

    def place(self, dt: float, real: FootShape, hip: Floats, sag: float, lag: float) -> Foot:
        """The foot's pose, under a hip that has lately had to come down by `sag`.

        `lag` is the constant of the filter that stabilises its correction.
        """
        toe, heel = self._weights(real.pitch)
        pitch = float(weighted_pitch(np.array(real.pitch), np.array(toe), np.array(heel)))
        arc = max(real.clearance - OVER_LEVEL * self._size, 0.0) * self.aloft
        # A flight asks for a high step by itself, and the walker's own is not added to that.
        arc *= 1 - _ARC_LOST * ease(abs(self._inclines[self.target]) / _FLIGHT)
        wanted, gain = [pitch, heel * real.bank, heel * real.yaw, arc], share(dt, lag)
        pairs = zip(self._shape or wanted, wanted, strict=True)
        self._shape = pitch, bank, yaw, arc = [now + gain * (goal - now) for now, goal in pairs]
        landing = ease((1 - self._phase) / _LET_GO) * self.aloft
        free = landing * ease(self._phase / _LET_GO)
        pitch *= max(ease(abs(pitch) / _FLAT), free)
        self._rise *= 1 - share(dt, _HEEL_FALLS * self._tempo)

        ground, footprint, pivot = self._footing(pitch - self._rise)
        over = ((hip - footprint) @ ground).tolist()
        unfolding = self._unfolding(pitch, [*over[:2], over[2] - sag], pivot, free)
        needed = max(self._heel_rise(pitch, over, pivot), unfolding)
        self._rise = needed + excess(self._rise - needed, min(needed, _FLAT))
        pitch += excess(-TOES_BEND - pitch + self._rise, 2 * _FLAT) - self._rise
        down = max(-pitch, 0.0)
        bend = down * pivot[3] * (1 - _TOES_RELAX * free)
        if self.aloft:
            ground = ground @ oriented(free * yaw, free * bank, 0.0)
            # Toes that straighten or hung over an edge would dip, and so would a banked side.
            dip = max(self._sole.tip - pivot[1], 0.0) * sin(down - bend) * max(free, pivot[3])
            dip += self._sole.half_width * abs(sin(free * bank))
            # Rolling from toe to heel has a corner at level, which only the ground calls for.
            dip += free * 2 * self._sole.half_length * (excess(-pitch, _ROUNDED) - down)
            footprint = footprint + (landing * arc + dip) * UP
        ankle = footprint + ground @ self._sole.rolled_about(pitch, pivot[:3])
        pose = Pose(ankle, ground @ about_x(pitch))
        return Foot(pose, self._state, bend, self._holds[self.station])

    def _weights(self, pitch: float) -> tuple[float, float]:
        """The toe's and the heel's, by state, for the inclines of the steps to and from here."""
        contact = self._anchors[State.CONTACT][self.target]
        toe, heel = self._anchors[State.RELEASE][self.station + 1]
        if self._state == State.CONTACT:
            settling = 1 - ease(self._stood / _SETTLE)
            rolls_on = settling if self.target == self._last else 1
            return contact[0] * settling, contact[1] * rolls_on
        if not self._phase:
            return toe * ease(-pitch / _PEELED), heel
        toe, heel = contact if self._phase > 0.5 else (toe, heel)
        lifts = self._anchors[State.LIFT]
        first, then = lifts[self.station + 1], lifts[self.target]
        middle = ease(2.5 * min(self._phase, 0.9 - self._phase))
        toe += middle * ((first[0] + then[0]) / 2 - toe)
        return toe, heel + middle * ((first[1] + then[1]) / 2 - heel)

    def _footing(self, pitch: float) -> tuple[Floats, Floats, Floats]:
        """The footprint's frame and place; and the heel's pivot, with how far the toes bend."""
        pivot = self._pivots[self.station]
        if self.target == self.station:
            return self._grounds[self.station], self._holds[self.station].position, pivot
        row = row_at(self._swings[self.station, self.target], self._phase)
        row[11] = np.interp(-sin(pitch), TIPS, row[11:])
        pivot = pivot + ease(self._phase) * (self._pivots[self.target] - pivot)
        return row[:9].reshape(3, 3), row[9:12], pivot

    def _heel_rise(self, pitch: float, hip: list[float], pivot: Floats) -> float:
        """A trailing leg that would not reach raises its heel, before the waist has to drop."""
        span = dist(hip, self._sole.rolled_about(pitch, pivot[:3]))
        short = excess(span - (cos(SOFT_KNEE / 2) - _GIVE / 2) * self._size, _GIVE * self._size)
        lever = dist(self._sole.ankle.tolist(), pivot[:3])
        return ease(hip[1] / (_TRAILING * self._size)) * min(short / lever, TOES_BEND)

    def _unfolding(self, pitch: float, hip: list[float], pivot: Floats, free: float) -> float:
        """How far a heel rises, or a swinging foot hangs, so that the ankle keeps its limit."""
        ankle = self._sole.rolled_about(pitch, pivot[:3])
        # The shin leans further than the whole leg does, by half of the knee's bend.
        lean = atan2(hip[1] - ankle[1], hip[2] - ankle[2]) + acos(
            min(dist(hip, ankle) / self._size, 1)
        )
        limit = ANKLE_BEARING + free * (ANKLE_FREE - ANKLE_BEARING)
        return excess(lean + pitch - limit + _FLAT / 2, _FLAT)
