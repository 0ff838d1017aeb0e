"""An armature, and the character that the methods see in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import SurefootError
from ...core.limits import check_bones
from ...core.motion.character import SIDES, Character
from ...core.rigging.joints import Joints, choose_joints
from ...core.rigging.matrices import clip_of, invert, rigid
from ...core.rigging.skeleton import Skeleton
from .bones import read_skeleton, rest_matrices
from .mapping import require_armature, resolve_roles
from .skin import read_skin

_NO_SCALE = 1e-7
_NO_LENGTH = 0.01  # Share of the whole leg under which a thigh or a shin is no limb at all.


@dataclass(frozen=True)
class Rig:
    """`bones` gives each of the character's joints as an index into the skeleton and the pose.

    `rest` is (bones, 4, 4) in the armature's space, and `offsets` the same in each parent's.
    `to_metres` applies the scene's unit.
    """

    armature: bpy.types.Object
    scene: bpy.types.Scene
    character: Character
    mapping: dict[str, str]
    skeleton: Skeleton
    bones: tuple[int, ...]
    rest: Floats
    offsets: Floats
    to_metres: Floats

    @property
    def leg_length(self) -> float:
        leg = self.character.legs[0]
        joints = self.character.rest.positions[0, [leg.thigh, leg.shin, leg.foot]]
        return float(np.linalg.norm(np.diff(joints, axis=0), axis=1).sum())


def read_rig(
    armature: bpy.types.Object,
    overrides: Mapping[str, str] | None = None,
    *,
    feet_only: bool = False,
) -> Rig:
    """`overrides` gives bone names by role, in place of those that would be found.

    With `feet_only`, which is all that a walk needs, the rest of the skin is not read.
    """
    # Matrices are stale after a script's changes, and a new armature has no pose until now.
    bpy.context.view_layer.update()
    _require_usable(armature)
    scene = bpy.context.scene
    skeleton = read_skeleton(armature)
    roles = resolve_roles(armature.name, skeleton, overrides or {})
    _require_lengths(armature, skeleton, roles)
    joints = choose_joints(skeleton, _unmirrored(armature, roles))

    bones = list(joints.bones)
    rest = rest_matrices(armature)
    offsets = invert(np.append(rest, [np.eye(4)], 0))[list(skeleton.parents)] @ rest
    to_metres = np.diag([*3 * [scene.unit_settings.scale_length], 1])
    world = (
        to_metres @ np.array(armature.matrix_world) @ _sized(armature, skeleton, offsets, joints)
    )
    to_rigid = invert(rigid(world)) @ world
    lengths = [armature.pose.bones[bone].bone.length for bone in bones]
    to_joints = to_rigid @ invert(rest[bones])
    character = Character(
        name=armature.name,
        joints=tuple(skeleton.names[bone] for bone in bones),
        parents=joints.parents,
        legs=joints.legs,
        spine=joints.spine,
        head=joints.head,
        arms=joints.arms,
        rest=clip_of(world[None], fps=1.0),
        tails=to_rigid[:, :3, 1] * np.array(lengths)[:, None],
        skin=read_skin(armature, scene, skeleton, joints, rest[bones], to_joints, feet_only),
    )
    mapping = {role: skeleton.names[bone] for role, bone in roles.items()}
    return Rig(
        armature, scene, character, mapping, skeleton, joints.bones, rest, offsets, to_metres
    )


def _sized(
    armature: bpy.types.Object, skeleton: Skeleton, offsets: Floats, joints: Joints
) -> Floats:
    """The joints at rest, but with the pose's scales: artists resize characters that way."""
    sized = {-1: np.eye(4)}
    for bone in (step for joint in joints.bones for step in skeleton.lineage(joint)):
        if bone not in sized:
            parent, posed = skeleton.parents[bone], armature.pose.bones[bone]
            if not np.abs(posed.scale).min() > _NO_SCALE:
                raise SurefootError(
                    f'Bone "{posed.name}" of "{armature.name}" has a scale of zero. '
                    "Clear its scale in Pose Mode."
                )
            sized[bone] = sized[parent] @ offsets[bone] * [*posed.scale, 1]
    return np.array([sized[bone] for bone in joints.bones])


def _unmirrored(armature: bpy.types.Object, roles: dict[str, int]) -> dict[str, int]:
    """A negative scale puts the bones named left on the character's right."""
    if not armature.matrix_world.is_negative:
        return roles
    other = dict(zip(SIDES, SIDES[::-1], strict=True))
    parted = ((role.partition("_"), bone) for role, bone in roles.items())
    return {other.get(side, side) + gap + part: bone for (side, gap, part), bone in parted}


def _require_usable(armature: bpy.types.Object) -> None:
    require_armature(armature)
    name, world = armature.name, np.array(armature.matrix_world)
    check_bones(name, len(armature.data.bones))
    if armature.library or getattr(armature.override_library, "is_system_override", False):
        raise SurefootError(
            f'"{name}" is linked from another file and cannot take keys. '
            "Make a library override of it (Object > Library Override > Make)."
        )
    if armature.mode == "EDIT":
        raise SurefootError(f'"{name}" is in Edit Mode. Switch to Object Mode or Pose Mode.')
    if not np.isfinite(world).all():
        raise SurefootError(f'The transform of "{name}" is not a number. Clear it, and its keys.')
    if np.linalg.norm(world[:3, :3], axis=0).min() < _NO_SCALE or not np.linalg.det(world):
        raise SurefootError(f'"{name}" has a scale of zero. Give it, and its parents, a size.')


def _require_lengths(armature: bpy.types.Object, skeleton: Skeleton, roles: dict[str, int]) -> None:
    for side in SIDES:
        leg = [roles[f"{side}_{part}"] for part in ("thigh", "shin", "foot")]
        lengths = np.linalg.norm(np.diff(skeleton.heads[leg], axis=0), axis=1)
        if lengths.min() <= _NO_LENGTH * lengths.sum():
            short = int(lengths.argmin())
            raise SurefootError(
                f'Bones "{skeleton.names[leg[short]]}" and "{skeleton.names[leg[short + 1]]}" of '
                f'"{armature.name}" start at one point. Part them, or correct the bone mapping.'
            )
