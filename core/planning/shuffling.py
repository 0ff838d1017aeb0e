"""Side steps from one stance to another, as between a chair and its table."""

from dataclasses import replace
from math import ceil

import numpy as np

from ..contacts.contact import Foothold
from ..motion.rotations import forward_of, length, right_of, unit

_SHUFFLE = 0.36  # Leg lengths that one side step goes, at most.
_FORWARD = 0.05  # Leg lengths by which it keeps ahead of the straight line, at most.
_BRISK = 1.05  # The cadence of such steps, beside a turn's on the spot.
_SHIFTING = 2.0  # The same, of a step that only shifts the weight.

Stance = tuple[Foothold, Foothold]


def shuffled(start: Stance, end: Stance, last: int, size: float) -> list[Foothold]:
    """Steps from one stance to another, after one by the `last` side. The feet never cross."""
    count = ceil(
        max(length(b.position - a.position) for a, b in zip(start, end, strict=True))
        / (_SHUFFLE * size)
    )
    first = 1 - last if (leads := _leading(start, end)) is None else leads
    shift = [replace(start[1 - last], tempo=_SHIFTING)] * (first == last)
    shares = np.arange(1, count + 1) / count
    return shift + [
        _between(start, end, side, share, size) for share in shares for side in (first, 1 - first)
    ]


def _leading(start: Stance, end: Stance) -> int | None:
    """The side that a move goes to, unless it is mostly forward or back."""
    way = unit(end[0].position + end[1].position - start[0].position - start[1].position)
    aside = way @ right_of((start[0].facing + end[0].facing) / 2)
    return None if abs(aside) < 0.5 else int(aside > 0)


def _between(start: Stance, end: Stance, side: int, share: float, size: float) -> Foothold:
    names = "position", "heading", "facing"
    a, b = (
        np.array([getattr(each[side], name) for name in names], object) for each in (start, end)
    )
    step = replace(end[side], **dict(zip(names, a + share * (b - a), strict=True)), tempo=_BRISK)
    if _leading(start, end) is None or share == 1:
        return step
    # What is passed may be close behind the heels, so the feet go forward first, and back last.
    ahead = forward_of(step.facing)
    lack = max(float((each[side].position - step.position) @ ahead) for each in (start, end))
    return replace(step, position=step.position + min(lack, _FORWARD * size) * ahead)
