"""Frames that say where a limb is, whatever twist its rig gives to each of its bones."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.rotations import basis, length, rotate, unit

_STRAIGHT = 0.02  # Sine of the bend under which a limb's plane is its hinge's, not its joints'.


@dataclass(frozen=True)
class Limb:
    """A leg's or an arm's joints. `hinge` is the axis of its bend, in the middle one's frame."""

    upper: int
    middle: int
    end: int
    hinge: Floats

    def frame(self, clip: Clip, towards: int) -> Floats:
        """(frames, 3, 3), with X square to the limb's plane and Y from its top towards a joint."""
        hinge = rotate(clip.rotations[:, self.middle], self.hinge)
        along = clip.positions[:, towards] - clip.positions[:, self.upper]
        return basis(self.bend(clip) + _STRAIGHT * hinge, along)

    def bend(self, clip: Clip) -> Floats:
        """The axis of the bend, times its sine."""
        return _bend(clip, self.upper, self.middle, self.end)

    def lengths(self, clip: Clip) -> Floats:
        return length(np.diff(clip.positions[:, [self.upper, self.middle, self.end]], axis=1))


def find_limbs(character: Character, clip: Clip) -> list[Limb]:
    """Legs, then arms, each with the hinge that `clip` shows."""
    chains = [(leg.thigh, leg.shin, leg.foot) for leg in character.legs]
    chains += [(arm.upper, arm.forearm, arm.hand) for arm in character.arms]
    limbs = []
    for chain in chains:
        hinge = np.einsum("fij,fi->j", clip.rotations[:, chain[1]], _bend(clip, *chain)) / len(clip)
        # A limb that never bends shows no hinge, and then any axis across it serves.
        limbs.append(Limb(*chain, unit(hinge + np.array([1e-4, 0, 0]))))
    return limbs


def swivel(before: Floats, after: Floats) -> Floats:
    """The turn about Y, in radians, from one of a limb's frames to another."""
    turn = before.swapaxes(-1, -2) @ after
    return np.arctan2(turn[..., 0, 2] - turn[..., 2, 0], turn[..., 0, 0] + turn[..., 2, 2])


def steady_clip(clip: Clip, limbs: list[Limb]) -> Clip:
    """The clip with each thigh and upper arm untwisted: rigs spread that twist as they like."""
    steady = clip.copy()
    for limb in limbs:
        steady.rotations[:, limb.upper] = limb.frame(clip, limb.middle)
    return steady


def _bend(clip: Clip, upper: int, middle: int, end: int) -> Floats:
    at = clip.positions
    return np.cross(unit(at[:, middle] - at[:, upper]), unit(at[:, end] - at[:, middle]))
