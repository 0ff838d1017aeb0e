"""A sitter shifts in to a table, round on the seat or along with it, in hitches."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from ...arrays import Floats
from ...kinematics.foot import FootTrack
from ...motion.character import LEFT, RIGHT, tempo_of
from ...motion.clip import Clip
from ...motion.pose import turn
from ...motion.rotations import UP, about_z, length, rotate
from ...motion.signals import ease
from .timing import Timeline

_HITCH = 0.72  # s that an adult takes to move both feet and the body.
_HITCH_TRAVEL = 0.23  # Leg lengths that one hitch goes, at most.
_HITCH_TURN = np.radians(31)  # The same, of a turn.
# Shares of a hitch: one foot, the other, and the body. A foot that gets far ahead drops its thigh.
_SPANS = np.array([[0, 0.34], [0.35, 0.69], [0.08, 1]])
_STEP = 0.035  # Leg lengths that a foot is lifted.
_WIDE = 0.06  # Leg lengths by which it goes out, half-way round.
_HEAVE = np.radians(5)  # By which the trunk rocks forward to take the weight off the seat.
_AT_TABLE = np.radians(11)  # By which it then leans in.


@dataclass(frozen=True)
class Shift:
    """In the frame of the seat, as it is sat on: the hips `travel`, and the body `turns` left."""

    travel: Floats
    turns: float
    size: float

    @property
    def hitches(self) -> int:
        far = length(self.travel) / (_HITCH_TRAVEL * self.size), abs(self.turns) / _HITCH_TURN
        return max(ceil(max(far)), 1)

    @property
    def seconds(self) -> float:
        return self.hitches * _HITCH * tempo_of(self.size)

    def done(self, timeline: Timeline, clock: Floats) -> Floats:
        """How far the shift has gone. It opens the stay, and is undone at its end."""
        since = clock - timeline.down.seconds
        until = timeline.stay - since if timeline.up else np.inf
        return np.clip(np.minimum(since, until) / self.seconds, 0, 1)

    def shares(self, done: Floats) -> Floats:
        """How much of the way the left foot, the right and the body have gone, (3, frames)."""
        whole, part = np.divmod(done * self.hitches, 1)
        spans = _SPANS[[0, 1, 2] if self.turns >= 0 else [1, 0, 2]]
        return (whole + ease((part - spans[:, :1]) / np.ptp(spans, axis=1)[:, None])) / self.hitches

    def lean(self, done: Floats) -> Floats:
        return _HEAVE * np.sin(np.pi * done * self.hitches) ** 2 + _AT_TABLE * ease(done)

    def moved(self, points: Floats, share: Floats | float, hips: Floats) -> Floats:
        """Points (..., 3) that go with a sitter, who turns about the `hips`."""
        turned = rotate(about_z(share * self.turns), points - hips)
        return hips + turned + np.multiply.outer(share, self.travel)

    def trodden(self, points: Floats, share: Floats | float, hips: Floats) -> Floats:
        """The same for a foot, which swings wide of the seat's corner."""
        wide = _WIDE * self.size * bool(self.turns) * np.sin(np.pi * share)
        return self.moved(points + np.multiply.outer(wide, [0, 1, 0]), share, hips)

    def carry(self, clip: Clip, share: Floats, hips: Floats) -> None:
        """The same for a whole body, in place."""
        turn(clip, slice(None), about_z(share * self.turns), hips, self.moved(hips, share, hips))

    def stepping(self, feet: list[FootTrack], shares: Floats, hips: Floats) -> list[FootTrack]:
        """The feet, as the shifting body sees them."""
        stepped, body = [], shares[2]
        for foot, share in zip(feet, shares[[LEFT, RIGHT]], strict=True):
            ankle = self.trodden(foot.ankle, share, hips) - np.outer(body, self.travel)
            ankle = hips + rotate(about_z(-body * self.turns), ankle - hips)
            ankle += np.outer(_STEP * self.size * np.abs(np.sin(np.pi * share * self.hitches)), UP)
            heading = foot.heading + (share - body) * self.turns
            stepped.append(replace(foot, ankle=ankle, heading=heading))
        return stepped
