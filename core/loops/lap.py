"""The rigid move from one stride to the next: straight on, or round a spiral."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..motion.clip import Clip
from ..motion.rotations import about_z, product, rotate


@dataclass(frozen=True)
class Lap:
    """It takes the point `start` on by `travel`, and turns all round it by `turn` to the left."""

    start: Floats
    travel: Floats
    turn: float

    def path(self, laps: Floats | float) -> Floats:
        """Where `start` is after any number of laps, whole or not: (..., 3)."""
        count = np.asarray(laps, float)
        chords = np.sinc(count * self.turn / (2 * np.pi)) / np.sinc(self.turn / (2 * np.pi))
        onward = rotate(about_z((count - 1) * self.turn / 2), self.travel)
        return self.start + count[..., None] * onward * np.stack(
            [chords, chords, 1 + 0 * count], -1
        )

    def moved(self, points: Floats, laps: Floats | float) -> Floats:
        """`points` (..., 3), so many laps on."""
        return self.path(laps) + rotate(about_z(laps * self.turn), points - self.start)

    def clip(self, clip: Clip, laps: float) -> Clip:
        rotations = product(about_z(laps * self.turn), clip.rotations)
        return Clip(clip.fps, self.moved(clip.positions, laps), rotations)

    def foothold(self, hold: Foothold, laps: int) -> Foothold:
        turn = laps * self.turn
        return replace(
            hold,
            position=self.moved(hold.position, laps),
            heading=hold.heading + turn,
            normal=about_z(turn) @ hold.normal,
            facing=hold.facing + turn,
        )

    def stretched(self, share: float) -> "Lap":
        """Along the same line in plan, and with the same rise."""
        travel = np.append((self.path(share) - self.start)[:2], self.travel[2])
        return Lap(self.start, travel, share * self.turn)
