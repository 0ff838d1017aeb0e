"""Frames of the last result that must stay as they are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.clip import Clip
from ..record import Record
from ..report import Problem, Report

Span = tuple[int, int]
"""A first frame and a last."""

_MOVED = 0.005  # m by which the ground must differ to have been changed.


@dataclass(frozen=True)
class Locks:
    """`spans` are in order, and count from the last result's first frame, as the new one's does.

    `clip` is that result as it plays, with any edits.
    """

    spans: tuple[Span, ...]
    clip: Clip
    record: Record

    def mask(self, frames: int) -> Mask:
        locked = np.zeros(frames, bool)
        for first, last in self.spans:
            locked[first : last + 1] = True
        return locked

    def joins(self, count: int) -> Iterator[Indices]:
        """For each end of a lock, in a result of so many frames: the frame before it, the end
        itself, and the free frames from there outward."""
        locked = self.mask(count)
        for first, last in self.spans:
            for edge, way in ((first, -1), (last, 1)):
                onward = np.arange(edge, count if way > 0 else -1, way)
                if free := int(np.append(locked[onward[1:]], True).argmax()):
                    inside = np.clip(edge - way, 0, min(len(self.clip), count) - 1)
                    yield np.append(inside, onward[: 1 + free])

    def name(self, span: Span) -> str:
        """As in a message."""
        return "locked frames {}-{}".format(*(self.record.first_frame + at for at in span))

    def reported(self, report: Report, ground: Floats) -> Report:
        """With a problem for each lock under which the `ground` is not what it was."""
        problems = list(report.problems)
        with np.errstate(invalid="ignore"):
            changed = (np.abs(ground - self.record.ground) > _MOVED).any(1)
        for first, last in self.spans:
            if len(at := np.flatnonzero(changed[first : last + 1])):
                message = (
                    f"The scene has changed under {self.name((first, last))}, which stay as they "
                    "were. Unlock them to fit it"
                )
                problems.append(Problem(self.record.first_frame + first + int(at[0]), message))
        kept = ", ".join(self.name(span).removeprefix("locked frames ") for span in self.spans)
        return replace(
            report,
            problems=tuple(sorted(problems, key=lambda problem: problem.frame)),
            notes=(*report.notes, f"Frames {kept} are locked, and were kept as they were."),
        )
