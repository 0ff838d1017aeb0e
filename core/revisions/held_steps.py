"""Which of the last result's footholds each lock holds fast."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..contacts.contact import Contact, Foothold
from ..contacts.footholds import rest_feet
from ..motion.rotations import about_z, forward_of, length, wrapped
from ..motion.signals import arc_length
from ..plan import Trace
from ..planning.stepper import Stepper
from ..record import LATE_SWING
from ..terrain.terrain import Terrain
from .locks import Locks, Span

_STRIDING = 0.25  # Leg lengths that a step goes, unless it is part of a stand or a turn.
_TURNING = np.radians(35)  # In one step, from which it is a turn on the spot.
_SAME = 1e-3  # m and s.
_ROOM = 3  # Steps in which a new way can come round to a locked one.
_SUNK = 0.004  # Leg lengths by which a foothold's ground may differ, and be the same.
_OVERHANG = 0.1  # Share of a sole. The same, for its support.


@dataclass(frozen=True)
class Held:
    """The footholds from `first` to `last`, for the locked frames of `span`."""

    first: int
    last: int
    span: Span


@dataclass(frozen=True)
class OldSteps:
    """The last result's `trace`, as this `stepper` would take it."""

    trace: Trace
    stepper: Stepper

    @cached_property
    def centres(self) -> Floats:
        """Where the route passed each foothold."""
        walk, run = (self.stepper.stride(runs).footing.offsets for runs in (False, True))
        return np.array(
            [
                hold.position
                - about_z(hold.facing) @ (run if hold.running > 0.5 else walk)[hold.side]
                for hold in self.trace.footholds
            ]
        )

    @cached_property
    def travelled(self) -> Floats:
        return arc_length(self.centres)

    @cached_property
    def striding(self) -> Mask:
        """The footholds that were reached in full stride, and left so."""
        holds, moves = self.trace.footholds, np.diff(self.centres, axis=0)
        turns = np.abs(wrapped(np.diff([hold.facing for hold in holds])))
        goes = (length(moves * [1, 1, 2]) > _STRIDING * self.stepper.size) & (turns < _TURNING)
        goes &= [not hold.pause for hold in holds[:-1]]
        return np.append(goes[:1], goes) & np.append(goes, not holds[-1].pause)

    def onward(self, index: int) -> Floats:
        """The way that the route went there."""
        hold = self.trace.footholds[index]
        return forward_of(hold.facing - hold.turned + self.stepper.walk.bearing)

    def held(self, locks: Locks, terrain: Terrain) -> list[Held]:
        """In order. Locks with no room between them for a new way share theirs."""
        found: list[Held] = []
        for span in locks.spans:
            start, end = np.divide(span, locks.record.fps)
            first = self._first(
                start, found[-1].last if found else 0, locks.record.contacts, terrain
            )
            last = max(self._last(end, terrain), first + 1, 1)
            if found and first <= found[-1].last + 1:
                before = found.pop()
                first, last, span = before.first, max(last, before.last), (before.span[0], span[1])
            found.append(Held(first, min(last, len(self.centres) - 1), span))
        return found

    def is_retraced(self, held: Held, footholds: Sequence[Foothold], lands: Floats) -> bool:
        """Whether another journey has these very footholds, at the same times."""
        own = slice(held.first, held.last + 1)
        then, now = (
            [
                [*h.position, h.side, h.pause, time]
                for h, time in zip(holds[own], times[own], strict=True)
            ]
            for holds, times in ((self.trace.footholds, self.trace.lands), (footholds, lands))
        )
        return len(then) == len(now) and np.allclose(then, now, rtol=0, atol=_SAME)

    def _first(
        self, time: float, earliest: int, contacts: Sequence[Contact], terrain: Terrain
    ) -> int:
        holds, lands = self.trace.footholds, self.trace.lands
        first = max(int(lands.searchsorted(time, "right")) - 1, 0)
        # The other foot may still be down, or have only just left.
        other = (c for c in contacts if c.effector == 1 - holds[first].side and c.lands <= time)
        is_near = any(each.lifts >= time - LATE_SWING for each in other)
        first -= bool(first and (is_near or self._is_sound(holds[first - 1], terrain)))
        while first > earliest:
            stands = any(hold.pause for hold in holds[max(first - _ROOM, 0) : first])
            if self.striding[first] and first > earliest + _ROOM and not stands:
                break
            first -= 1
        return first

    def _last(self, time: float, terrain: Terrain) -> int:
        holds, lands = self.trace.footholds, self.trace.lands
        last = int(lands.searchsorted(time, "right")) - 1
        if last + 1 < len(holds):
            is_lifted = time > lands[last] + holds[last].pause
            is_sound = self._is_sound(holds[last + 1], terrain)
            is_landing = lands[last + 1] - time < 2 * LATE_SWING
            last += bool(is_sound and (is_landing or (is_lifted and self.striding[last + 1])))
        # Within an act, the feet move in no time.
        while last + 1 < len(holds) and np.isinf(holds[last + 1].tempo):
            last += 1
        return last

    def _is_sound(self, hold: Foothold, terrain: Terrain) -> bool:
        size, at = self.stepper.size, hold.position[None]
        if not np.isfinite(terrain.height(at, at[0, 2] + _SUNK * size)).all():
            return False
        sole, near = self.stepper.soles[hold.side], terrain.near(at, size)
        (now,) = rest_feet(near, sole, hold.side, at, np.array([hold.heading]), size)
        is_level = abs(now.position[2] - hold.position[2]) < _SUNK * size
        return bool(is_level and now.support > hold.support - _OVERHANG)
