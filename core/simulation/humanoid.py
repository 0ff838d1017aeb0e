"""A character as rigid links. Every body has the same links, but for toes that do not bend."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices
from ..kinematics.sole import Sole
from ..kinematics.standing import ARM_SPREAD, standing_pose
from ..motion.character import ADULT_LEG, HIPS, LEFT, SIDES, Character
from ..motion.clip import Clip
from ..motion.pose import leg_length, pelvis
from ..motion.rotations import UP, about_y, length
from .anatomy import Hinge, Segment, anatomy
from .shapes import foot_shape, limb_shape, skin_shape

_ADULT_MASS = 70.0  # kg
_ADULT_TRUNK = 0.57  # m from the hip joints to the head joint.
_TIPTOE = 14.0  # N for each kg: the push at the end of a step.
_SPINE = {"pelvis": 0, "abdomen": 0.2, "chest": 0.45, "head": 1}  # Shares of the trunk, upward.
_END = 0.11  # m that an adult's head or hand reaches past its joint, if it has no skin to say.


@dataclass(frozen=True)
class Link:
    """One rigid part, which turns about `origin`. That and its `frame` are at the zero pose.

    `joint` is the character's joint at its origin, if the rig has one. `shape` holds the corners
    of a convex solid, in the link's own frame.
    """

    part: Segment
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
class Humanoid:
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
    def ranges(self) -> Floats:
        """The least and the greatest angles, (2, hinges)."""
        return np.array([(hinge.low, hinge.high) for hinge in self.hinges]).T

    @cached_property
    def torque_limits(self) -> Floats:
        """N m for each hinge. A body twice as tall needs twice the torque for each kg."""
        scale = (self.mass / _ADULT_MASS) ** (1 / 3)
        limits = []
        for link in self.links:
            for hinge in link.part.hinges:
                # However long or wide a foot is, it can stand on its tip or its edge.
                bears = hinge.kind in ("foot", "toe")
                lever = link.shape[:, 1].max() if hinge.axis == 0 else np.ptp(link.shape[:, 0]) / 2
                limits.append(max(hinge.strength * scale, _TIPTOE * lever * bears))
        return self.mass * np.array(limits)

    def index(self, name: str) -> int:
        """A link's place in `links`. Its id in a MuJoCo model is one more."""
        return [link.name for link in self.links].index(name)

    def foot_links(self, side: int) -> list[int]:
        names = (f"{SIDES[side]}_foot", f"{SIDES[side]}_toe")
        return [index for index, link in enumerate(self.links) if link.name in names]

    @cached_property
    def seat_links(self) -> list[int]:
        """Sitting rests on the thighs as much as on the pelvis."""
        return [self.index(name) for name in ("pelvis", "left_thigh", "right_thigh")]


def build_humanoid(
    character: Character, soles: tuple[Sole, Sole], motion: Clip, *, wrists: bool = False
) -> Humanoid:
    """`motion` is any clip in which the character is upright; the rest pose alone will do.

    The trunk takes its mean pose, and knees and elbows the axes that they bend round in it.
    Without `wrists`, a hand is one piece with its forearm.
    """
    standing = standing_pose(character, soles, motion)
    size = leg_length(character, standing)
    scale, trunk = size / ADULT_LEG, _trunk_height(character, standing, size)
    mass = _ADULT_MASS * ((size + trunk) / (ADULT_LEG + _ADULT_TRUNK)) ** 3
    toed = all(sole.toes_bend for sole in soles)
    parts = [part for part in anatomy() if toed or part.kind != "toe"]
    parts = [replace(p, hinges=()) if p.kind == "hand" and not wrists else p for p in parts]
    names = [part.name for part in parts]
    joints = [_joint_of(part, character, standing, trunk) for part in parts]
    carriers = _carriers(character, joints)
    origins = [
        _stand_in(part, trunk) if joint in (None, HIPS) else standing.positions[0, joint]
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
            shape = foot_shape(soles[part.side], part.kind, toed, size, own)
        elif (fitted := skin_shape(own, size)) is not None:
            shape = fitted
        else:
            below = [origins[i] for i, other in enumerate(parts) if other.parent == part.name]
            far = UP * scale * (_END if part.kind == "head" else -_END)
            ends = (np.array(below) - origin) @ frame if below else far[None]
            shape = limb_shape(ends, part.radius * scale)
        parent = names.index(part.parent) if part.parent else -1
        links.append(
            Link(part, parent, joints[index], origin, frame, mass * part.share / whole, shape)
        )
    return Humanoid(character, soles, standing, tuple(links), carriers, size, mass)


def _trunk_height(character: Character, standing: Clip, size: float) -> float:
    if character.head is None:
        return _ADULT_TRUNK * size / ADULT_LEG
    return float(length(standing.positions[:, character.head] - pelvis(character, standing))[0])


def _joint_of(part: Segment, character: Character, standing: Clip, trunk: float) -> int | None:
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
    chest = 1 + int(np.abs(heights[1:] - _SPINE["chest"]).argmin())
    return spine[np.abs(heights[:chest] - _SPINE["abdomen"]).argmin()], spine[chest]


def _carriers(character: Character, joints: list[int | None]) -> Indices:
    carriers: list[int] = []
    for joint, parent in enumerate(character.parents):
        carriers.append(joints.index(joint) if joint in joints else carriers[parent])
    return np.array(carriers)


def _frame_of(part: Segment) -> Floats:
    if part.kind not in ("upper_arm", "forearm", "hand"):
        return np.eye(3)
    return about_y(ARM_SPREAD if part.side == LEFT else -ARM_SPREAD)


def _stand_in(part: Segment, trunk: float) -> Floats:
    """Where a link begins that no joint marks. An arm that the rig lacks hangs from the chest."""
    return UP * trunk * _SPINE.get(part.kind, _SPINE["chest"])
