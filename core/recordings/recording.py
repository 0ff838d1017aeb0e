"""Devices' poses as they were recorded, and the axes that programs record them in."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..motion.rotations import length

# Rows: where a device's right, forward and up lie in each program's own axes.
AXES = {
    "openxr": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "unity": np.array([[1.0, 0, 0], [0, 0, 1], [0, 1, 0]]),
    "blender": np.eye(3),
    "unreal": np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]]),
}


class MalformedError(Exception):
    """What is wrong with a file, in words that follow its name."""


@dataclass(frozen=True)
class Device:
    """`times` (n,) rise; `positions` is (n, 3) and `rotations` (n, 3, 3), Y forward and Z up."""

    times: Floats
    positions: Floats
    rotations: Floats | None

    @classmethod
    def of(cls, times: Floats, positions: Floats, turns: Floats | None, axes: str) -> "Device":
        """`turns` are xyzw quaternions. Empty and repeated samples are dropped."""
        seen = np.isfinite(times) & np.isfinite(positions).all(1) & positions.any(1)
        if turns is not None:
            seen &= np.isfinite(turns).all(1) & (length(turns) > 0.5)
        times, first = np.unique(times[seen], return_index=True)
        kept, change = np.flatnonzero(seen)[first], AXES[axes]
        rotations = None
        if turns is not None and len(kept):
            rotations = change @ Rotation.from_quat(turns[kept]).as_matrix() @ change.T
        return cls(times, positions[kept] @ change.T, rotations)

    @property
    def moves(self) -> bool:
        """It was seen at two times at least."""
        return len(self.times) > 1


@dataclass(frozen=True)
class Recording:
    """Metres and seconds, Z up, with the floor at zero. `hands` is left then right, or empty."""

    headset: Device
    hands: tuple[Device, ...]

    @classmethod
    def of(cls, headset: Device, hands: list[Device]) -> "Recording":
        if not headset.moves:
            raise MalformedError("has fewer than two poses of the headset. Record it again.")
        tracked = tuple(hand for hand in hands if hand.moves)
        if len(tracked) == 1:
            raise MalformedError("tracks only one controller. Give both, or the headset alone.")
        return cls(headset, tracked)
