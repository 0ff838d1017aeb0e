"""The columns that the policy knows. They are the same for every body, with toes or without."""

import numpy as np

from ..arrays import Floats, Indices
from ..motion.character import SIDES
from ..physics.anatomy import anatomy
from ..physics.body import Body

HINGES = tuple(hinge.name for part in anatomy() for hinge in part.hinges)
KINDS = np.array([part.kind for part in anatomy() for _ in part.hinges])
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


def columns_of(body: Body) -> Indices:
    """Where each of a body's hinges stands among `HINGES`."""
    return np.array([HINGES.index(hinge.name) for hinge in body.hinges])


def spread(values: Floats, columns: Indices) -> Floats:
    """A row for each frame over all of `HINGES`, with zero for those that the body lacks."""
    full = np.zeros((len(values), len(HINGES), *values.shape[2:]))
    full[:, columns] = values
    return full


def by_kind(table: dict[str, float]) -> Floats:
    return np.array([table[kind] for kind in KINDS])


def partners(names: tuple[str, ...]) -> list[int]:
    """For each name, the place of its mirror image."""
    other = dict(zip(SIDES, SIDES[::-1], strict=True))
    parted = (name.partition("_") for name in names)
    return [names.index(other.get(side, side) + gap + rest) for side, gap, rest in parted]
