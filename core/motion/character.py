"""A character as the methods see it: the joints that matter, and points on its skin."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask
from .clip import Clip
from .rotations import place_points

LEFT, RIGHT = 0, 1
SIDES = ("left", "right")
HIPS = 0
ADULT_LEG = 0.85  # m, hip joint to ankle


def tempo_of(size: float) -> float:
    """The seconds that a character with legs of this length takes for one of an adult's."""
    return (size / ADULT_LEG) ** 0.5


@dataclass(frozen=True)
class Leg:
    """Joint indices. Each joint stands at the head of its bone: hip, knee, ankle and ball."""

    thigh: int
    shin: int
    foot: int
    toe: int | None = None


@dataclass(frozen=True)
class Arm:
    """Joint indices: shoulder, elbow and wrist. Any `fingers` have the thumb first."""

    upper: int
    forearm: int
    hand: int
    fingers: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class Skin:
    """Points on the skin, as linear blend skinning moves them.

    `coordinates` is (points, joints, 4): a point's homogeneous position in each joint's own
    rigid frame, in metres, times its weight there. So `coordinates[..., 3]` holds the weights.
    Points lie a centimetre or two apart on the feet, vertices included, and wider elsewhere.
    The rest describes each point, on a skin that was read from meshes. `vertices` tells which are
    a mesh's own. `meshes` indexes the objects' `names`. `carried` marks what is not the body's own
    flesh, close clothes or shoes, as far as shape and weights tell: a tray, a sword, a pouch, a
    cape, a hem. `bearers` are the joints that they belong to.
    """

    coordinates: Floats
    vertices: Mask | None = None
    meshes: Indices | None = None
    names: tuple[str, ...] = ()
    carried: Mask | None = None
    bearers: Indices | None = None

    def __getitem__(self, points: Indices | Mask) -> "Skin":
        each = {name: getattr(self, name) for name in ("vertices", "meshes", "carried", "bearers")}
        known = {name: values[points] for name, values in each.items() if values is not None}
        return replace(self, coordinates=self.coordinates[points], **known)

    @property
    def flesh(self) -> "Skin":
        """Without what is carried."""
        return self if self.carried is None else self[~self.carried]

    def pose(self, clip: Clip, frames: Indices | slice = slice(None)) -> Floats:
        """World positions, (frames, points, 3)."""
        tracks = clip.rotations.T, clip.positions.T[None]
        if isinstance(frames, slice) or isinstance(self._used, slice):
            vectors = [each[:, :, self._used][..., frames] for each in tracks]
        else:
            vectors = [each[:, :, self._used[:, None], frames] for each in tracks]
        return place_points(self._packed, np.concatenate(vectors).transpose(2, 0, 1, 3))

    @cached_property
    def joints(self) -> Indices:
        """The joints that move any point."""
        return np.flatnonzero(self.coordinates[..., 3].any(0))

    @cached_property
    def _used(self) -> Indices | slice:
        """Picking out most of the joints would cost more than leaving in the rest."""
        return self.joints if 2 * len(self.joints) < self.coordinates.shape[1] else slice(None)

    @cached_property
    def _packed(self) -> Floats:
        return self.coordinates[:, self._used].reshape(len(self.coordinates), -1)

    def owners(self) -> Indices:
        """The joint that weighs most on each point. A hem is the shin's, and never the foot's."""
        return self.coordinates[..., 3].argmax(1) if self.bearers is None else self.bearers


@dataclass(frozen=True, eq=False)
class Character:
    """The joints that Surefoot poses. Joint 0 is the hips, and parents come before children.

    `parents` is anatomical, whatever the rig's own hierarchy: a foot hangs from its shin.
    `spine` runs upward from the joint above the hips to the one below the head.
    `rest` is the bind pose as one frame, and `tails` (joints, 3) each bone's far end in its
    joint's own frame.
    """

    name: str
    joints: tuple[str, ...]
    parents: tuple[int, ...]
    legs: tuple[Leg, Leg]
    spine: tuple[int, ...]
    head: int | None
    arms: tuple[Arm, ...]
    rest: Clip
    tails: Floats
    skin: Skin | None = None

    @property
    def top(self) -> int:
        """The head, or failing that the top of the spine."""
        return (HIPS, *self.spine)[-1] if self.head is None else self.head

    def subtree(self, joint: int) -> list[int]:
        """A joint and all that hang from it."""
        found = [joint]
        for child, parent in enumerate(self.parents):
            if parent in found:
                found.append(child)
        return found
