"""Keep the balance: shift the pressure under the feet, or failing that move the next step.

The body is taken as a pendulum that strays from its reference. Its capture point, where it would
have to step to stop straying, must equal the discounted mean of all future shifts of pressure.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact
from ..motion.character import LEFT, RIGHT, SIDES
from ..motion.rotations import about_z, length, on_slope
from ..terrain.terrain import Terrain
from .balance import GRAVITY
from .body import Body
from .reference import Reference
from .supports import SEAT

_GAIN = 10.0  # Shift of pressure for each metre that the capture point strays.
# In leg lengths, to the side and ahead.
_ANKLES_COPE = np.array([0.018, 0.035])
_FURTHEST = 0.65
_CROSSING = 0.3  # How far a foot may land beyond the line of the other one.
_LEVEL = 0.006
_LATER_STEPS = 0.4  # Share of a moved step that the ones after it are expected to keep.
_COMMITTED = 0.07  # s before landing, after which a step is not moved.
_LOOK_AHEAD = np.array([0.0, 0.08, 0.16, 0.24])  # s
_DIP_RATE = 16.0  # 1/s


@dataclass(frozen=True)
class Memory:
    """Offsets from the reference, which are changed in place on each tick.

    `feet` (2, 3, 3) has each foot's position, velocity and acceleration, and `aims` (2, 3) where
    each is to land. `dip` has the same three for the height of the centre of mass.
    """

    feet: Floats
    aims: Floats
    dip: Floats


class Stepping:
    def __init__(self, body: Body, reference: Reference, terrain: Terrain) -> None:
        self._body, self._reference, self._terrain = body, reference, terrain
        steps = reference.plan.footsteps
        self._steps = [[step for step in steps if step.side == side] for side in (LEFT, RIGHT)]
        self._lifts = [np.array([step.lifts for step in own]) for own in self._steps]
        self._rooms: dict[tuple[int, float], Floats] = {}
        self._hips, self._ankles = (
            [body.index(f"{side}_{link}") for side in SIDES] for link in ("thigh", "foot")
        )
        heights = reference.centre[:, 0, 2] - reference.plan.root[reference.frame, 2]
        self._pace = np.sqrt(GRAVITY / np.quantile(heights, 0.8))
        self.memory = Memory(np.zeros((2, 3, 3)), np.zeros((2, 3)), np.zeros(3))

    def correct(self, tick: int, stray: Floats, drift: Floats, slips: Floats) -> Floats:
        """Update `memory`, and return the acceleration to add to the centre of mass, in plan.

        `stray` and `drift` are the centre of mass's errors, and `slips` (2, 3) the feet's.
        """
        now, pace, aims = tick / self._reference.rate, self._pace, self.memory.aims
        seated = self._reference.supports.load[self._reference.frame[tick], SEAT] > 0
        steps = [self._step(side, now) for side in (LEFT, RIGHT)]
        for side, step in enumerate(steps):
            if step.lands <= now:
                self.memory.feet[side, 1:] = 0
                # A foot that bears the body stays where it is; one that rests is held in place.
                if not seated:
                    aims[side, :2] = self.memory.feet[side, 0, :2] = slips[side, :2]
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
        axes, size = about_z(step.heading)[:2, :2], self._body.size
        local, slack = capture @ axes, _ANKLES_COPE * size
        excess = local - np.clip(local, -slack, slack)
        if not excess.any():
            return np.zeros(3)
        move = excess / max(worth, 0.05)
        outward = 1 if step.side == RIGHT else -1
        apart = (step.position - other.position - self.memory.aims[other.side])[:2] @ axes[:, 0]
        move[0] = outward * max(outward * move[0], -outward * apart - _CROSSING * size)
        if (key := (step.side, step.lands)) not in self._rooms:
            self._rooms[key] = self._room(step)
        move = axes @ np.clip(move, *self._rooms[key])
        return np.append(move, -move @ step.normal[:2] / step.normal[2])

    def _room(self, step: Contact) -> Floats:
        """The least and the most (2, 2) that a step can move aside and ahead, on its ground."""
        size, sole = self._body.size, self._body.soles[step.side]
        ground = on_slope(step.heading, step.normal)
        outline = np.array([[x, y, 0] for x in (-1, 1) for y in np.linspace(-1, 1, 7)])
        outline = step.position + outline * [sole.half_width, sole.half_length, 0] @ ground.T
        reach = np.linspace(0, _FURTHEST * size, 40)
        ways = np.array([-ground.T[:2], ground.T[:2]])
        points = outline + (ways[:, :, None] * reach[:, None])[..., None, :]
        gaps = points[..., 2] - self._terrain.height(points, step.position[2] + size)
        borne = (np.abs(gaps) < _LEVEL * size).mean(-1)
        good = (gaps.min(-1) > -_LEVEL * size) & (borne >= np.minimum(borne[..., :1], 0.7))
        good[..., 0] = True
        return reach[good.cumprod(-1).sum(-1) - 1] * [[-1], [1]]

    def _swing(self, side: int, left: float) -> None:
        """Steer a foot's offset so that it comes to rest at its aim on landing."""
        offset, velocity, _ = foot = self.memory.feet[side]
        left, tick = max(left - 0.02, 0.06), 1 / self._reference.rate
        foot[2] = 6 * (self.memory.aims[side] - offset) / left**2 - 4 * velocity / left
        foot[1] += foot[2] * tick
        foot[0] += foot[1] * tick

    def _stoop(self, tick: int, stray: Floats, drift: Floats) -> None:
        """Lower the body in good time for both legs to reach their moved steps."""
        reference, aims, dip = self._reference, self.memory.aims, self.memory.dip
        soon = np.minimum(tick + (_LOOK_AHEAD * reference.rate).astype(int), len(reference) - 1)
        origins = reference.origins[soon]
        spans = origins[:, self._hips] - origins[:, self._ankles]
        moved = spans + (stray + _LOOK_AHEAD[:, None] * drift)[:, None] - aims
        longest = np.maximum(length(spans), 0.99 * self._body.size)
        level = np.sqrt(np.maximum(longest**2 - length(moved[..., :2]) ** 2, longest**2 / 2))
        wanted = min((level - spans[..., 2] + aims[:, 2]).min(), 0)
        dip[2] = _DIP_RATE**2 * (wanted - dip[0]) - 2 * _DIP_RATE * dip[1]
        dip[2] = max(dip[2], -GRAVITY / 2)
        dip[1] += dip[2] / reference.rate
        dip[0] += dip[1] / reference.rate
