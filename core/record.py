"""What is kept with a result beside its keys, for exports and for the next bake."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats
from .contacts.contact import Contact
from .contacts.stances import Stances
from .motion.character import LEFT, RIGHT, SIDES
from .motion.rotations import forward_of, heading_of, rotate
from .performance import Performance
from .plan import Trace
from .report import Footfall
from .rigging.matrices import move
from .terrain.terrain import Terrain

LATE_SWING = 0.15
"""Seconds from the ground within which a foot cannot go to, or have come from, anywhere else."""

_HALF_A_FOOT = 0.15  # Leg lengths.
_UNDERFOOT = 0.3  # Leg lengths over a foothold, under which things are its ground.
_IN_THE_WAY = 1.2  # The same over the root, for seats and for what stands in the way.


@dataclass(frozen=True)
class Record:
    """A performance's `root`, `heading` and `contacts`. Its clock starts on `first_frame`.

    `size` is the leg's length. `ground` is what `ground_under` found when it was made. A loop or
    an in-place result `is_on_the_spot`: it is no walk through its scene.
    """

    first_frame: int
    fps: float
    root: Floats
    heading: Floats
    contacts: tuple[Contact, ...]
    size: float
    ground: Floats
    trace: Trace | None = None
    is_loop: bool = False
    is_on_the_spot: bool = False

    @classmethod
    def of(
        cls, performance: Performance, first_frame: int, size: float, terrain: Terrain
    ) -> "Record":
        tracks = performance.root, performance.heading, performance.contacts
        record = cls(
            first_frame, performance.clip.fps, *tracks, size, np.empty(0), performance.trace
        )
        return replace(record, ground=ground_under(record, terrain))

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + len(self.root))

    def frame_at(self, seconds: float) -> float:
        return self.first_frame + seconds * self.fps

    def footfalls(self) -> tuple[Footfall, ...]:
        """A foot that starts on the ground makes none."""
        heard = self.frames[1:]
        landings = ((c.side, round(self.frame_at(c.lands))) for c in self.contacts if c.is_sole)
        return tuple(Footfall(SIDES[side], frame) for side, frame in landings if frame in heard)

    def moved(self, matrix: Floats) -> "Record":
        """As the character's object has been since."""
        turn = float(heading_of(rotate(matrix[:3, :3], np.array([0.0, 1, 0]))))
        contacts = tuple(
            replace(each, position=move(matrix, each.position), heading=each.heading + turn)
            for each in self.contacts
        )
        trace = self.trace
        if trace:
            footholds = [
                replace(
                    h,
                    position=move(matrix, h.position),
                    heading=h.heading + turn,
                    facing=h.facing + turn,
                )
                for h in trace.footholds
            ]
            trace = replace(trace, footholds=footholds)
        root, heading = move(matrix, self.root), self.heading + turn
        return replace(self, root=root, heading=heading, contacts=contacts, trace=trace)


def ground_under(record: Record, terrain: Terrain) -> Floats:
    """Its height (frames, 5) under the root, and each heel and toe. It is NaN for a lifted foot."""
    size, frames = record.size, len(record.root)
    feet = [Stances.of(record.contacts, side, frames, record.fps) for side in (LEFT, RIGHT)]
    middles, headings = (
        np.concatenate([foot.each(name) for foot in feet]) for name in ("position", "heading")
    )
    along = _HALF_A_FOOT * size * forward_of(headings)
    points = np.concatenate([record.root, middles - along, middles + along])
    over = np.repeat([_IN_THE_WAY, _UNDERFOOT], [frames, 2 * len(middles)])
    heights = terrain.height(points, points[:, 2] + over * size)
    columns, ends = [heights[:frames]], heights[frames:].reshape(2, -1)
    for foot, first in zip(feet, (0, len(feet[LEFT].contacts)), strict=True):
        is_down = foot.planted | ((foot.aloft <= LATE_SWING) & (foot.phase < 0.5))
        columns += [*np.where(is_down, ends[:, first + foot.last], np.nan)]
    return np.column_stack(columns)
