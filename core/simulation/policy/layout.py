"""The columns that the policy knows. They are the same for every body, with toes or without."""

import numpy as np

from ...arrays import Floats, Indices
from ...motion.character import SIDES
from ..anatomy import anatomy
from ..humanoid import Humanoid

_HINGES = [hinge for part in anatomy() for hinge in part.hinges]
HINGES = tuple(hinge.name for hinge in _HINGES)
KINDS = np.array([hinge.kind for hinge in _HINGES])
_PAIRS = ("foot", "shin", "upper_arm", "forearm", "hand")
POINT_LINKS = ("pelvis", "head", *(f"{side}_{kind}" for kind in _PAIRS for side in SIDES))
FRAME_LINKS = (*POINT_LINKS[:4], "chest")
"""The links at the keypoints and their frames. A foot's link is at the ankle, not the sole."""

TOUCHERS = (
    ("left_foot", "left_toe"),
    ("right_foot", "right_toe"),
    ("pelvis", "left_thigh", "right_thigh"),
    ("abdomen", "chest"),
    ("left_hand",),
    ("right_hand",),
)
"""Groups of links whose contact is felt. Sitting rests on the thighs as much as on the pelvis."""

LEGS = np.flatnonzero(np.isin(KINDS, ("thigh", "shin", "foot"))).reshape(2, -1)
ARMS = np.flatnonzero(np.isin(KINDS, ("upper_arm", "forearm"))).reshape(2, -1)
DRIVEN = np.append(LEGS, np.flatnonzero(np.isin(KINDS, ("abdomen", "chest"))))
"""The hinges that the policy acts on. Arms, head and toes do little for balance, and exploring
with them would only blur what the legs learn."""

# Shares of the link's stiffness. A body that cannot twist passes its arms' swings to its soles.
_SOFTER = {"foot_y": 0.65, "foot_z": 0.16, "thigh_z": 0.4, "upper_arm_z": 0.4}
_SOFTER |= {"abdomen_z": 0.6, "chest_z": 0.6}
STIFFNESS = np.array([h.servo * _SOFTER.get(f"{h.kind}_{'xyz'[h.axis]}", 1) for h in _HINGES])
LAG = np.where(np.isin(KINDS, ("foot", "toe")), 0.03, 0.055)  # s: a servo's damping over that.


def columns_of(body: Humanoid) -> Indices:
    """Where each of a body's hinges stands among `HINGES`."""
    return np.array([HINGES.index(hinge.name) for hinge in body.hinges])


def spread(values: Floats, columns: Indices) -> Floats:
    """A row for each frame over all of `HINGES`, with zero for those that the body lacks."""
    full = np.zeros((len(values), len(HINGES), *values.shape[2:]))
    full[:, columns] = values
    return full


def partners(names: tuple[str, ...]) -> list[int]:
    """For each name, the place of its mirror image."""
    other = dict(zip(SIDES, SIDES[::-1], strict=True))
    parted = (name.partition("_") for name in names)
    return [names.index(other.get(side, side) + gap + rest) for side, gap, rest in parted]
