"""What is kept with a result beside its keys, for exports and for the next bake."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats
from .contacts.contact import Contact
from .motion.character import SIDES
from .motion.rotations import heading_of, rotate
from .performance import Performance
from .report import Footfall
from .rigging.matrices import move


@dataclass(frozen=True)
class Record:
    """A performance's `root`, `heading` and `contacts`. Its clock starts on `first_frame`."""

    first_frame: int
    fps: float
    root: Floats
    heading: Floats
    contacts: tuple[Contact, ...]
    is_loop: bool = False

    @classmethod
    def of(cls, performance: Performance, first_frame: int, is_loop: bool = False) -> "Record":
        tracks = performance.root, performance.heading, performance.contacts
        return cls(first_frame, performance.clip.fps, *tracks, is_loop)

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
        root, heading = move(matrix, self.root), self.heading + turn
        return replace(self, root=root, heading=heading, contacts=contacts)
