"""A character as rigid links. Every body has the same links, but for toes that do not bend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices
from ..kinematics.sole import Sole
from ..motion.character import ADULT_LEG, HIPS, LEFT, RIGHT, Character
from ..motion.clip import Clip
from ..motion.pose import leg_length, pelvis
from ..motion.rotations import UP, about_y, length
from .anatomy import Hinge, Part, anatomy
from .shapes import foot_shape, limb_shape, skin_shape
from .standing import ARM_SPREAD, standing_pose

_ADULT_MASS = 70.0  # kg
TIPTOE = 14.0  # N for each kg: the push at the end of a step.
_ADULT_TRUNK = 0.57  # m, hip joints to head joint
# Heights over the hip joints, as shares of the trunk, near which the spine's two hinges lie.
_ABDOMEN, _CHEST, _SHOULDERS = 0.2, 0.45, 0.8
# An adult's metres, for links that end at no joint or that the rig lacks.
_HEAD, _HAND, _ARM_BONE, _HALF_SHOULDERS = 0.12, 0.1, 0.27, 0.19


@dataclass(frozen=True)
class Link:
    """One rigid part, which turns about `origin`. That and its `frame` are at the zero pose.

    `joint` is the character's joint at its origin, if the rig has one. `shape` holds the corners
    of a convex solid, in the link's own frame.
    """

    part: Part
    parent: int
    joint: int | None
    origin: Floats
    frame: Floats
    mass: float
    shape: Floats

    @property
    def name(self) -> str:
        return self.part.name


@dataclass(frozen=True)
class Body:
    """`standing` is the character at the zero pose: facing +Y, its hip joints about the origin.

    `carriers` gives the link that each of its joints moves with. `size` is the leg's length.
    """

    character: Character
    soles: tuple[Sole, Sole]
    standing: Clip
    links: tuple[Link, ...]
    carriers: Indices
    size: float
    mass: float

    @cached_property
    def hinges(self) -> tuple[Hinge, ...]:
        """In the order of `qpos[7:]`, `qvel[6:]` and `ctrl`."""
        return tuple(hinge for link in self.links for hinge in link.part.hinges)

    @cached_property
    def torque_limits(self) -> Floats:
        """N m for each hinge. A body twice as tall needs twice the torque for each kg."""
        scale = (self.mass / _ADULT_MASS) ** (1 / 3)
        limits = []
        for link in self.links:
            for hinge in link.part.hinges:
                # However long a foot is, it can stand on its tip.
                lifts = link.part.kind in ("foot", "toe") and hinge.axis == 0
                limits.append(max(hinge.strength * scale, lifts * TIPTOE * link.shape[:, 1].max()))
        return self.mass * np.array(limits)

    def index(self, name: str) -> int:
        """A link's place in `links`. Its id in a MuJoCo model is one more."""
        return [link.name for link in self.links].index(name)


def build_body(
    character: Character, soles: tuple[Sole, Sole], motion: Clip, toes: bool = True
) -> Body:
    """`motion` is any clip in which the character is upright; the rest pose alone will do.

    The trunk takes its mean pose, and knees and elbows the axes that they bend round in it.
    """
    standing = standing_pose(character, soles, motion)
    size = leg_length(character, standing)
    scale, trunk = size / ADULT_LEG, _trunk_height(character, standing, size)
    mass = _ADULT_MASS * ((size + trunk) / (ADULT_LEG + _ADULT_TRUNK)) ** 3
    toed = toes and all(sole.toes_bend for sole in soles)
    parts = [part for part in anatomy() if toed or part.kind != "toe"]
    names = [part.name for part in parts]
    joints = [_joint_of(part, character, standing, trunk) for part in parts]
    carriers = _carriers(character, joints)
    origins = [
        _stand_in(part, trunk, scale) if joint in (None, HIPS) else standing.positions[0, joint]
        for part, joint in zip(parts, joints, strict=True)
    ]
    skin, owners = np.zeros((0, 3)), np.zeros(0, int)
    if character.skin is not None:
        skin, owners = character.skin.pose(standing)[0], carriers[character.skin.owners()]

    links, whole = [], sum(part.share for part in parts)
    for index, (part, origin) in enumerate(zip(parts, origins, strict=True)):
        frame = _frame_of(part)
        own = (skin[owners == index] - origin) @ frame
        if part.side is not None and part.kind in ("foot", "toe"):
            shape = foot_shape(soles[part.side], part.kind, toed, size)
        elif (fitted := skin_shape(own, size)) is not None:
            shape = fitted
        else:
            below = [origins[i] for i, other in enumerate(parts) if other.parent == part.name]
            far = UP * scale * (_HEAD if part.kind == "head" else -_HAND)
            ends = (np.array(below) - origin) @ frame if below else far[None]
            shape = limb_shape(ends, part.radius * scale)
        parent = names.index(part.parent) if part.parent else -1
        links.append(
            Link(part, parent, joints[index], origin, frame, mass * part.share / whole, shape)
        )
    return Body(character, soles, standing, tuple(links), carriers, size, mass)


def _trunk_height(character: Character, standing: Clip, size: float) -> float:
    if character.head is None:
        return _ADULT_TRUNK * size / ADULT_LEG
    return float(length(standing.positions[:, character.head] - pelvis(character, standing))[0])


def _joint_of(part: Part, character: Character, standing: Clip, trunk: float) -> int | None:
    if part.side is None:
        abdomen, chest = _spine_joints(character, standing, trunk)
        named = {"pelvis": HIPS, "abdomen": abdomen, "chest": chest, "head": character.head}
        return named[part.kind]
    if part.kind in ("thigh", "shin", "foot", "toe"):
        return getattr(character.legs[part.side], part.kind)
    if len(character.arms) < 2:
        return None
    return getattr(character.arms[part.side], part.kind.removesuffix("_arm"))


def _spine_joints(
    character: Character, standing: Clip, trunk: float
) -> tuple[int | None, int | None]:
    """The joints that the abdomen and the chest turn about. The arms hang above both."""
    uppers = {arm.upper for arm in character.arms}
    spine = [joint for joint in character.spine if uppers <= set(character.subtree(joint))]
    if len(spine) < 2:
        return None, spine[0] if spine else None
    heights = standing.positions[0, spine, 2] / trunk
    chest = 1 + int(np.abs(heights[1:] - _CHEST).argmin())
    return spine[np.abs(heights[:chest] - _ABDOMEN).argmin()], spine[chest]


def _carriers(character: Character, joints: list[int | None]) -> Indices:
    carriers: list[int] = []
    for joint, parent in enumerate(character.parents):
        carriers.append(joints.index(joint) if joint in joints else carriers[parent])
    return np.array(carriers)


def _frame_of(part: Part) -> Floats:
    if part.kind not in ("upper_arm", "forearm", "hand"):
        return np.eye(3)
    return about_y(ARM_SPREAD if part.side == LEFT else -ARM_SPREAD)


def _stand_in(part: Part, trunk: float, scale: float) -> Floats:
    """Where a link begins that no joint marks."""
    if part.side is None:
        return (
            UP * trunk * {"pelvis": 0, "abdomen": _ABDOMEN, "chest": _CHEST, "head": 1}[part.kind]
        )
    out = _HALF_SHOULDERS * scale * (1 if part.side == RIGHT else -1)
    bones = ("upper_arm", "forearm", "hand").index(part.kind)
    return [out, 0, _SHOULDERS * trunk] - _frame_of(part)[:, 2] * bones * _ARM_BONE * scale
