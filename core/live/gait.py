"""Lift, Contact and Release of a real foot, detected as they happen."""

from math import radians

from ..contacts.detection import SHORTEST_SWING
from ..gait.toe_heel import State
from .scalars import share
from .walker import Walker

# In leg lengths, and an adult's seconds.
_SPEED_LAG = 0.025  # On a foot's speed: about one sample, so that a landing is seen in time.
_PACE_LAG = 0.12  # On the waist's speed.
_DRIFT_LAG = 0.5  # In which a planted foot's creep is forgotten.
_SETS_OFF = 0.65  # The speed from which a flat foot is stepping. Keyed feet slide at less.
_AT_REST = 0.3  # The speed under which a foot is down. Tracker noise of 3 mm reads as 0.11.
_CREPT = 0.1  # A foot that has gone this far is stepping, however slowly.
_RAISED = 0.075  # The height from which a foot is lifted, even on the spot.
_LOW = 0.05  # The height under which it may land. The gap between the two stops chatter.
_BRAKED = 0.3  # Share of a swing's top speed at which the heel strikes.
_SHORTEST_STANCE = 0.15  # In which a foot that has landed cannot lift.
_SWINGS = 0.22, 0.9  # Outside these times, a swing says nothing about the next.
_HEEL_DOWN = radians(-5)  # The pitch above which a heel is down.
_HEEL_OFF = radians(-9)  # And that below which it is off.
_ON_TOES = radians(-35)  # And that below which the foot is pushing off.
_LEFT = 0.17, 0.36  # Shares of a swing that are left, at least and at most, at its top speed.
_BRAKING = 0.75  # Share of that speed under which the foot is braking.


class FootGait:
    """One foot's `state`. `lifts` counts its swings, and `direction` is the last one's.

    That is 1 forward, -1 back, and 0 while the foot has only been raised.
    """

    def __init__(self, walker: Walker) -> None:
        self._size, self._tempo = walker.size, walker.tempo
        self.state, self.lifts, self.direction = State.CONTACT, 0, 0
        self._speed = self._drift = self._peak = self._pace = self._pitch = 0.0
        self._since, self._swing = _SHORTEST_STANCE, walker.swing

    def update(
        self, dt: float, moved: float, advanced: float, clearance: float, pitch: float
    ) -> None:
        """The footprint has `moved` forward while the waist `advanced`."""
        dt, moved, clearance = dt / self._tempo, moved / self._size, clearance / self._size
        self._since, self._pitch = self._since + dt, pitch
        self._pace += share(dt, _PACE_LAG) * (advanced / self._size / dt - self._pace)
        self._speed += share(dt, _SPEED_LAG) * (moved / dt - self._speed)
        self._drift += moved - share(dt, _DRIFT_LAG) * self._drift
        if self.state == State.LIFT:
            self._swinging(clearance)
        else:
            self._standing(clearance, pitch)

    def time_left(self) -> float:
        """Seconds to the landing: as in the last swings, unless the foot's speed says otherwise."""
        spare = max(self._speed * self.direction - self._landing_speed(), 0.0)
        spare /= max(self._peak - self._landing_speed(), 1e-9)
        left = max(self._swing - self._since, _LEFT[0] * self._swing * spare)
        if spare < _BRAKING and self._since > SHORTEST_SWING and not self._setting_off():
            left = min(left, _LEFT[1] * self._swing * spare)
        return left * self._tempo

    def _standing(self, clearance: float, pitch: float) -> None:
        if self._since < _SHORTEST_STANCE:
            self._drift = 0.0
        elif self._heading_off() or clearance > _RAISED:
            self.state, self.lifts, self.direction = State.LIFT, self.lifts + 1, self._heading_off()
            self._since, self._peak = 0.0, abs(self._speed)
        elif pitch < _HEEL_OFF:
            self.state = State.RELEASE
        elif pitch > _HEEL_DOWN:
            self.state = State.CONTACT

    def _swinging(self, clearance: float) -> None:
        if not self.direction and self._heading_off():
            self.direction, self._since = self._heading_off(), 0.0
        self._peak = max(self._peak, abs(self._speed))
        slow = self._speed * self.direction < self._landing_speed()
        # One who walks on has not landed while still on the toes, however slow the foot.
        pushing = self._pitch < _ON_TOES and self._setting_off()
        if slow and clearance < _LOW and self._since > SHORTEST_SWING and not pushing:
            if self.direction and _SWINGS[0] < self._since < _SWINGS[1]:
                self._swing += (self._since - self._swing) / 2
            self.state, self._since = State.CONTACT, 0.0

    def _setting_off(self) -> bool:
        """The first half of a swing, in one who walks on. A foot often slows after pushing off."""
        return self._pace > _AT_REST and self._since < self._swing / 2

    def _heading_off(self) -> int:
        """Keyed feet slide. So a step must push off or outrun the waist, never oppose it."""
        if self._pitch < _ON_TOES and self._pace > _AT_REST:
            return int(self._speed > _AT_REST)
        for way in (1, -1):
            speed, pace = way * self._speed, way * self._pace
            going = speed > _SETS_OFF or way * self._drift > _CREPT
            if going and speed > pace > -_AT_REST:
                return way
        return 0

    def _landing_speed(self) -> float:
        return max(_BRAKED * self._peak, min(_AT_REST, self._peak / 2), _AT_REST / 3)
