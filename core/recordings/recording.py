"""Devices' poses as they were recorded, and the axes that programs record them in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import about_z, heading_of, length
from ..motion.signals import interpolate

# Rows: where a device's right, forward and up lie in each program's own axes.
AXES = {
    "openxr": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "unity": np.array([[1.0, 0, 0], [0, 0, 1], [0, 1, 0]]),
    "unreal": np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]]),
    "blender": np.eye(3),
}
TO_HEAD = np.array([0.0, -0.12, -0.07])  # m in the headset's frame, back to the top of the neck.
TO_WRIST = np.array([0.0, -0.09, 0.0])  # m in a controller's frame.
TRACKERS = ("left_foot", "right_foot", "waist")
HEADSET_HEIGHTS = (0.5, 2.6)  # m over the floor, from sitting on it to a tall wearer's jump.
USUAL_HEIGHTS = (0.88, 2.22)  # m. Under 2.54 times apart, which tells inches from centimetres.
STANDING = 0.85  # The quantile of a headset's heights at which its wearer is taken to stand.


class MalformedError(Exception):
    """What is wrong with a file, in words that follow its name."""


def is_logged(positions: Floats) -> Mask:
    """Programs log a device that they cannot see as nothing, or as zeros."""
    return np.isfinite(positions).all(1) & positions.any(1)


def level_axes(rotations: Floats) -> Floats:
    """The way that a head faces, without its tilt. The ears tell even with it bowed."""
    return about_z(heading_of(rotations[:, :, 0]) + np.pi / 2)


@dataclass(frozen=True)
class Device:
    """`times` (n,) rise; `positions` is (n, 3) and `rotations` (n, 3, 3), Y forward and Z up."""

    times: Floats
    positions: Floats
    rotations: Floats | None = None

    @classmethod
    def of(cls, times: Floats, positions: Floats, turns: Floats | None, axes: str) -> "Device":
        """`turns` are xyzw quaternions. Empty and repeated samples are dropped."""
        seen = np.isfinite(times) & is_logged(positions)
        if turns is not None:
            seen &= np.isfinite(turns).all(1) & (length(turns) > 0.5)
        times, first = np.unique(times[seen], return_index=True)
        kept, change = np.flatnonzero(seen)[first], AXES[axes]
        rotations = None
        if turns is not None and len(kept):
            rotations = change @ Rotation.from_quat(turns[kept]).as_matrix() @ change.T
        return cls(times, positions[kept] @ change.T, rotations)

    def __getitem__(self, samples: Mask | Indices) -> "Device":
        rotations = None if self.rotations is None else self.rotations[samples]
        return Device(self.times[samples], self.positions[samples], rotations)

    @property
    def moves(self) -> bool:
        """It was seen at two times at least."""
        return len(self.times) > 1

    @property
    def step(self) -> float:
        """The usual seconds from one sample to the next."""
        return float(np.median(np.diff(self.times)))

    def at(self, times: Floats) -> Floats:
        """Positions on straight lines between the samples."""
        return interpolate(times, self.times, self.positions)


@dataclass(frozen=True)
class Recording:
    """Metres and seconds, Z up. `hands` is left then right, or empty; one may have no samples.

    `trackers` are named as in `TRACKERS`. `notes` say what was assumed, mended or left out, and
    `doubt` is the one among them to repeat if the character falls.
    """

    headset: Device
    hands: tuple[Device, ...] = ()
    trackers: Mapping[str, Device] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    doubt: str = ""

    @classmethod
    def of(cls, headset: Device, hands: list[Device], notes: list[str]) -> "Recording":
        if not headset.moves:
            raise MalformedError("has fewer than two poses of the headset. Record it again.")
        if hands and not any(hand.moves for hand in hands):
            hands, notes = [], [*notes, "No controller was tracked, so the arms are a guess."]
        return cls(headset, tuple(hands), notes=tuple(notes))
