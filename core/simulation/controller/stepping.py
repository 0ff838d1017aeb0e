"""Keep the balance: shift the pressure under the feet, or failing that move the next step.

The body is taken as a pendulum that strays from its trajectory. Its capture point, where it would
have to step to stop straying, must equal the discounted mean of all future shifts of pressure.
"""

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Contact
from ...contacts.footholds import room_to_move
from ...kinematics.mass import GRAVITY
from ...kinematics.two_bone import pelvis_drop
from ...motion.character import LEFT, RIGHT, SIDES
from ...motion.rotations import about_z, length
from ...terrain.scene import Scene
from ..humanoid import Humanoid
from .supports import SEAT
from .trajectory import Trajectory

TRUNK_RATE = 14.0  # 1/s at which errors in an adult's posture and height die out.
_GAIN = 10.0  # Shift of pressure for each metre that the capture point strays.
_ANKLES_COPE = np.array([0.018, 0.035])  # Leg lengths aside and ahead that call for no step.
_CROSSING = 0.3  # Leg lengths that a foot may land beyond the line of the other one.
_LATER_STEPS = 0.4  # Share of a moved step that the ones after it are expected to keep.
_COMMITTED = 0.07  # s before landing, after which a step is not moved.
_LOOK_AHEAD = np.linspace(0, 0.24, 4)  # s in which the body can stoop for a longer step.


class Stepping:
    """Holds offsets from the trajectory, which change on each tick.

    `feet` (2, 3, 3) has each foot's position, velocity and acceleration, and `aims` (2, 3) where
    each is to land. `dip` has the same three for the height of the centre of mass.
    """

    def __init__(self, body: Humanoid, trajectory: Trajectory, scene: Scene) -> None:
        self._body, self._trajectory, self._scene = body, trajectory, scene
        steps = trajectory.motion.footsteps
        self._steps = [[step for step in steps if step.side == side] for side in (LEFT, RIGHT)]
        self._lifts = [np.array([step.lifts for step in own]) for own in self._steps]
        self._rooms: dict[tuple[int, float], Floats] = {}
        self._hips, self._ankles = (
            [body.index(f"{side}_{link}") for side in SIDES] for link in ("thigh", "foot")
        )
        heights = trajectory.centre[:, 0, 2] - trajectory.motion.root[trajectory.frame, 2]
        self._pace = np.sqrt(GRAVITY / np.quantile(heights, 0.8))
        self.feet, self.aims, self.dip = np.zeros((2, 3, 3)), np.zeros((2, 3)), np.zeros(3)

    def correct(self, tick: int, stray: Floats, drift: Floats, slips: Floats) -> Floats:
        """Update the offsets, and return the acceleration to add to the centre of mass, in plan.

        `stray` and `drift` are the centre of mass's errors, and `slips` (2, 3) the feet's.
        """
        now, pace, aims = tick / self._trajectory.rate, self._pace, self.aims
        seated = self._trajectory.patches.load[self._trajectory.frame[tick], SEAT] > 0
        steps = [self._step(side, now) for side in (LEFT, RIGHT)]
        for side, step in enumerate(steps):
            if step.lands <= now:
                self.feet[side, 1:] = 0
                # A foot that bears the body stays where it is; one that rests is held in place.
                if not seated:
                    aims[side, :2] = self.feet[side, 0, :2] = slips[side, :2]
        behind, ahead = sorted(steps, key=lambda step: step.lands)
        # The weight passes to the foot ahead midway between its landing and the other's lifting.
        handover = min((ahead.lands + behind.lifts) / 2, ahead.lands + 0.2)
        first = np.exp(-pace * max(handover - now, 0))
        after = self._step(behind.side, behind.lifts + 1e-6)
        later = first * np.exp(-pace * max(after.lands - max(handover, now), 0.1))
        worth = first - later * (1 - _LATER_STEPS)

        capture = stray[:2] + drift[:2] / pace - (1 - first) * aims[behind.side, :2]
        if ahead.lands - now > _COMMITTED:
            aims[ahead.side] = self._moved(ahead, behind, capture, worth)
        passed = np.clip((now - ahead.lands) / max(2 * (handover - ahead.lands), 1e-3), 0, 1)
        under = aims[behind.side] + passed * (aims[ahead.side] - aims[behind.side])
        pressure = under[:2] + _GAIN * (capture - worth * aims[ahead.side, :2])
        for side, step in enumerate(steps):
            if step.lands > now:
                self._swing(side, step.lands - now)
        self._stoop(tick, stray, drift)
        return pace**2 * (stray[:2] - pressure)

    def _step(self, side: int, now: float) -> Contact:
        """The footstep that a foot is on, or is swinging to."""
        own = self._steps[side]
        return own[min(int(self._lifts[side].searchsorted(now)), len(own) - 1)]

    def _moved(self, step: Contact, other: Contact, capture: Floats, worth: float) -> Floats:
        step, other = step.frozen(step.lands), other.frozen(step.lands)
        axes, size = about_z(step.heading)[:2, :2], self._body.size
        local, slack = capture @ axes, _ANKLES_COPE * size
        excess = local - np.clip(local, -slack, slack)
        if not excess.any():
            return np.zeros(3)
        move = excess / max(worth, 0.05)
        outward = 1 if step.side == RIGHT else -1
        apart = (step.position - other.position - self.aims[other.side])[:2] @ axes[:, 0]
        move[0] = outward * max(outward * move[0], -outward * apart - _CROSSING * size)
        if (key := (step.side, step.lands)) not in self._rooms:
            terrain = self._scene.at(step.lands)
            self._rooms[key] = room_to_move(terrain, self._body.soles[step.side], step, size)
        move = axes @ np.clip(move, *self._rooms[key])
        return np.append(move, -move @ step.normal[:2] / step.normal[2])

    def _swing(self, side: int, left: float) -> None:
        """Steer a foot's offset so that it comes to rest at its aim on landing."""
        offset, velocity, _ = foot = self.feet[side]
        left, tick = max(left - 0.02, 0.06), 1 / self._trajectory.rate
        foot[2] = 6 * (self.aims[side] - offset) / left**2 - 4 * velocity / left
        foot[1] += foot[2] * tick
        foot[0] += foot[1] * tick

    def _stoop(self, tick: int, stray: Floats, drift: Floats) -> None:
        """Lower the body in good time for both legs to reach their moved steps."""
        trajectory, aims, dip = self._trajectory, self.aims, self.dip
        soon = np.minimum(
            tick + (_LOOK_AHEAD * trajectory.rate).astype(int), len(trajectory.qpos) - 1
        )
        origins = trajectory.origins[soon]
        spans = origins[:, self._hips] - origins[:, self._ankles]
        moved = spans + (stray + _LOOK_AHEAD[:, None] * drift)[:, None] - aims
        reach = np.maximum(length(spans), 0.99 * self._body.size)
        moved[..., 2] = spans[..., 2] - aims[:, 2]
        wanted = -pelvis_drop(moved, np.zeros(3), reach).clip(0, self._body.size / 4).max()
        dip[2] = TRUNK_RATE**2 * (wanted - dip[0]) - 2 * TRUNK_RATE * dip[1]
        dip[2] = max(dip[2], -GRAVITY / 2)
        dip[1] += dip[2] / trajectory.rate
        dip[0] += dip[1] / trajectory.rate
