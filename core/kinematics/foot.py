"""One foot's motion, in the terms that the remapping changes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Floats, Indices
from ..motion.character import Character, Leg
from ..motion.clip import Clip
from ..motion.rotations import (
    about_x,
    about_z,
    angle_of,
    heading_of,
    inverse,
    oriented,
    pick,
    place_points,
    product,
    rotate,
    wrapped,
)
from .sole import Sole

_FLAT_ENOUGH = np.radians(8)  # At this pitch, a frame counts half.


@dataclass(frozen=True)
class FootPose:
    """The `ankle` (frames, 3), the sole frame's `rotation`, and the toes' upward `bend`."""

    ankle: Floats
    rotation: Floats
    bend: Floats

    def point(self, sole: Sole, at: Floats) -> Floats:
        """Where a point of the sole's frame is, (frames, 3)."""
        return self.ankle + rotate(self.rotation, at - sole.ankle)

    def outline(self, sole: Sole) -> Floats:
        """The sole's outline with the toes bent, (frames, points, 3)."""
        return place_points(sole.rigging, self._vectors())

    def lowest(self, sole: Sole) -> Floats:
        """The height of the outline's lowest point."""
        return (sole.rigging @ self._vectors()[:, 2]).min(0)

    def _vectors(self) -> Floats:
        toes = product(self.rotation, about_x(self.bend)) - self.rotation
        return np.concatenate([self.rotation.T, toes.T, self.ankle.T[None]])

    def __getitem__(self, frames: Indices) -> "FootPose":
        return FootPose(pick(self.ankle, frames), pick(self.rotation, frames), self.bend[frames])


@dataclass(frozen=True)
class FootTrack:
    """A foot over level ground: its `ankle` (frames, 3), and angles (frames,)."""

    ankle: Floats
    heading: Floats
    pitch: Floats
    bank: Floats
    bend: Floats

    @classmethod
    def read(cls, clip: Clip, leg: Leg, sole: Sole) -> "FootTrack":
        rotation = product(clip.rotations[:, leg.foot], sole.mount.T)
        bend = np.zeros(len(clip))
        if leg.toe is not None and sole.toes_bend:
            toes = rotate(inverse(rotation), rotate(clip.rotations[:, leg.toe], sole.toe_mount[1]))
            bend = angle_of(toes[:, 2], toes[:, 1])
        return cls.of(clip.positions[:, leg.foot], rotation, bend)

    @classmethod
    def of(cls, ankle: Floats, rotation: Floats, bend: Floats) -> "FootTrack":
        """From the sole's `rotation`."""
        # Heading comes from the axis across the foot, which stays level as the toes point down.
        across = rotation[:, :, 0]
        return cls(
            ankle=ankle.copy("F"),
            heading=np.unwrap(heading_of(across)) + np.pi / 2,
            pitch=angle_of(rotation[:, 2, 1], rotation[:, 2, 2]),
            bank=-np.arcsin(np.clip(across[:, 2], -1, 1)),
            bend=bend,
        )

    def pose(self) -> FootPose:
        return FootPose(self.ankle, oriented(self.heading, self.bank, self.pitch), self.bend)

    def towards(self, other: "FootTrack", share: Floats) -> "FootTrack":
        """So much of the way to another track, on each frame."""
        tracks = {}
        for name in (field.name for field in fields(self)):
            change = getattr(other, name) - getattr(self, name)
            change = np.unwrap(wrapped(change)) if name == "heading" else change
            tracks[name] = getattr(self, name) + (share * change.T).T
        return FootTrack(**tracks)

    def footprints(self, sole: Sole) -> Floats:
        """For each frame, where the sole's middle would lie if the foot were rolled flat."""
        rolled = sole.rolled_ankle(self.pitch, np.array(np.inf))
        return self.ankle - rotate(about_z(self.heading), rolled)


def flatness(pitch: Floats) -> Floats:
    """How much a frame has to say about where a footprint lies."""
    return 1 / (1 + (pitch / _FLAT_ENOUGH) ** 2)


def read_feet(character: Character, soles: Sequence[Sole], clip: Clip) -> tuple[FootTrack, ...]:
    return tuple(FootTrack.read(clip, *each) for each in zip(character.legs, soles, strict=True))


def ankle_flexion(clip: Clip, leg: Leg, sole: Sole) -> Floats:
    """How far the foot is drawn up towards the shin on each frame; 0 is a right angle."""
    shin = clip.positions[:, leg.shin] - clip.positions[:, leg.foot]
    _, ahead, up = (rotate(inverse(clip.rotations[:, leg.foot]), shin) @ sole.mount.T).T
    return angle_of(ahead, up)
