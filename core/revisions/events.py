"""Match what happens in one result with the same in the next, and warp time between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Effector
from ..motion.character import SIDES
from ..motion.rotations import length
from ..record import Record

_LEVEL = 0.2  # Leg lengths between their levels that make two footfalls half as alike: a riser.
_RISE = 0.1  # The same, between the rises of their steps.
_DISTANCE = 3.0  # The same, between their places: stairs get moved by that much.
_NAMED = 1e3  # How much more a stop's match counts than a footfall's.


@dataclass(frozen=True)
class Event:
    """A footfall's `name` is its side. It has a `place`, and a `rise` from the last, in legs."""

    name: str
    frame: float
    place: Sequence[float] = (0.0, 0.0, 0.0)
    rise: float = 0.0


@dataclass(frozen=True)
class Warp:
    """The events of these `names` were on the frames `old`, and are on the frames `new`."""

    names: Sequence[str]
    old: Floats
    new: Floats

    def __call__(self, frames: Floats | float) -> Floats:
        """Beyond the first event and the last, time only shifts."""
        return frames + np.interp(frames, self.old, self.new - self.old)

    def moves(self, first: float, last: float) -> str:
        """What has moved between two frames or next to them, as a list in a sentence."""
        start, stop = self.old.searchsorted(first, "right") - 1, self.old.searchsorted(last) + 1
        near = list(zip(self.names, self.old, self.new, strict=True))[max(int(start), 0) : stop]
        moved = [(name, round(old), round(new)) for name, old, new in near if abs(new - old) >= 0.5]
        parts = [
            f"{name}, from frame {old} to {new}" for name, old, new in moved if name not in SIDES
        ]
        if steps := [(old, new) for name, old, new in moved if name in SIDES]:
            old, new = max(steps, key=lambda step: abs(step[1] - step[0]))
            which = f"{len(steps)} footfalls, the furthest" if len(steps) > 1 else "a footfall,"
            parts.append(f"{which} from frame {old} to {new}")
        return "; ".join(parts)


def events_of(record: Record) -> list[Event]:
    """In order: the start, footfalls, sits, and the stands at stops."""
    events, steps = (
        [Event("the start", record.first_frame)],
        [c for c in record.contacts if c.is_sole],
    )
    for last, step in pairwise(steps):
        place, rise = step.position / record.size, (step.position - last.position)[2] / record.size
        events.append(Event(SIDES[step.side], record.frame_at(step.lands), place.tolist(), rise))
    for seat in (each for each in record.contacts if each.effector == Effector.SEAT):
        events += [
            Event("sitting down", record.frame_at(seat.lands)),
            Event("standing up", record.frame_at(seat.lifts)),
        ]
    for mark in record.trace.reached if record.trace else ():
        assert record.trace
        lands, pause = record.trace.lands[mark.index], record.trace.footholds[mark.index].pause
        if mark.name and pause:
            events.append(Event(f'reaching "{mark.name}"', record.frame_at(lands)))
            if mark.index + 1 < len(record.trace.footholds):
                events.append(Event(f'leaving "{mark.name}"', record.frame_at(lands + pause)))
    within = [e for e in events if record.frames[0] < e.frame < record.frames[-1] - 1]
    return [events[0], *sorted(within, key=lambda event: (event.frame, event.name in SIDES))]


def warp_between(old: Sequence[Event], new: Sequence[Event], still: Sequence[int] = ()) -> Warp:
    """By the most alike pairs that keep their order. The frames that are `still` stay."""
    fixed = [Event(f"frame {frame}", frame) for frame in still]
    old, new = (sorted([*each, *fixed], key=lambda event: event.frame) for each in (old, new))
    names, places = np.array([e.name for e in new]), np.array([e.place for e in new])
    rises = np.array([event.rise for event in new])
    best = np.zeros((len(old) + 1, len(new) + 1))
    for row, event in enumerate(old):
        apart = places - event.place
        unlike = np.abs(apart[:, 2]) / _LEVEL + np.abs(rises - event.rise) / _RISE
        alike = 1 / (1 + unlike + length(apart) / _DISTANCE) if event.name in SIDES else _NAMED
        paired = best[row, :-1] + alike * (names == event.name)
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(paired, best[row, 1:]))
    pairs: list[tuple[str, float, float]] = []
    row, column = len(old), len(new)
    while row and column:
        if best[row, column] == best[row - 1, column]:
            row -= 1
        elif best[row, column] == best[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            then, now = old[row].frame, new[column].frame
            if not pairs or (then < pairs[-1][1] and now < pairs[-1][2]):
                pairs.append((old[row].name, then, now))
    matched, before, after = zip(*pairs[::-1], strict=True)
    return Warp(matched, np.array(before, float), np.array(after, float))
