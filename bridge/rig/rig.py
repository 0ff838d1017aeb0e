"""An armature, and the character that the methods see in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import SurefootError
from ...core.limits import check_bones
from ...core.motion.character import SIDES, Character
from ...core.motion.clip import Clip
from ...core.rigging.joints import Joints, choose_joints
from ...core.rigging.matrices import clip_of, invert, rigid
from ...core.rigging.skeleton import Skeleton
from .bones import read_skeleton, rest_matrices
from .mapping import require_armature, resolve_roles
from .meshes import skin_pieces
from .posture import NO_SCALE, Figure, Posture
from .skin import Sources, read_skin

_NO_LENGTH = 0.01  # Share of the whole leg under which a thigh or a shin is no limb at all.


@dataclass(frozen=True)
class Rig:
    """`rest` is (bones, 4, 4) in the armature's space, and `offsets` the same in each parent's.

    `to_metres` applies the scene's unit. `sources` are those of the character's skin. `loose`
    meshes are attached to the armature, but no bone moves them.
    """

    armature: bpy.types.Object
    scene: bpy.types.Scene
    character: Character
    mapping: dict[str, str]
    skeleton: Skeleton
    joints: Joints
    rest: Floats
    offsets: Floats
    to_metres: Floats
    sources: Sources | None = None
    loose: tuple[bpy.types.Object, ...] = ()

    @property
    def bones(self) -> tuple[int, ...]:
        """Each of the character's joints, as an index into the skeleton and the pose."""
        return self.joints.bones

    @property
    def leg_length(self) -> float:
        leg = self.character.legs[0]
        joints = self.character.rest.positions[0, [leg.thigh, leg.shin, leg.foot]]
        return float(np.linalg.norm(np.diff(joints, axis=0), axis=1).sum())


def read_rig(armature: bpy.types.Object, overrides: Mapping[str, str] | None = None) -> Rig:
    """The rig with a dense skin, at the size that its present pose gives it.

    `overrides` gives bone names by role, in place of those that would be found.
    """
    rig = read_bones(armature, overrides)
    stage = rig.to_metres @ np.array(armature.matrix_world)
    return dressed(rig, Posture(stage), dense=True)


def read_bones(
    armature: bpy.types.Object, overrides: Mapping[str, str] | None = None, fingers: bool = False
) -> Rig:
    """The rig without its skin or its pose's scales: enough to read an animation with."""
    # Matrices are stale after a script's changes, and a new armature has no pose until now.
    bpy.context.view_layer.update()
    _require_usable(armature)
    scene = bpy.context.scene
    skeleton = read_skeleton(armature)
    roles = resolve_roles(armature.name, skeleton, overrides or {})
    _require_lengths(armature, skeleton, roles)
    joints = choose_joints(skeleton, _unmirrored(armature, roles), fingers)

    rest = rest_matrices(armature)
    offsets = invert(np.append(rest, [np.eye(4)], 0))[list(skeleton.parents)] @ rest
    to_metres = np.diag([*3 * [scene.unit_settings.scale_length], 1])
    worlds = to_metres @ np.array(armature.matrix_world) @ rest[list(joints.bones)]
    pose, tails = _standing(armature, joints, worlds)
    character = Character(
        name=armature.name,
        joints=tuple(skeleton.names[bone] for bone in joints.bones),
        parents=joints.parents,
        legs=joints.legs,
        spine=joints.spine,
        head=joints.head,
        arms=joints.arms,
        rest=pose,
        tails=tails,
    )
    mapping = {role: skeleton.names[bone] for role, bone in roles.items()}
    return Rig(armature, scene, character, mapping, skeleton, joints, rest, offsets, to_metres)


def dressed(rig: Rig, posture: Posture, *, dense: bool, hands: bool = False) -> Rig:
    """The rig at the size that a posture gives it, with its whole skin.

    Sitting and simulating need that to be `dense`. For a walk, an outline of the body will do.
    `hands` that are to rest on something are denser still.
    """
    armature, bones, leg = rig.armature, list(rig.bones), rig.character.legs[0]
    figure = Figure(armature, rig.skeleton, rig.joints, posture)
    pose, tails = _standing(armature, rig.joints, figure.worlds(bones))
    bare = replace(rig.character, rest=pose, tails=tails, skin=None)
    hip, ankle = rig.rest[[bones[leg.thigh], bones[leg.foot]], :3, 3]
    with skin_pieces(armature, rig.scene, float(np.linalg.norm(hip - ankle))) as (pieces, loose):
        skin, sources = read_skin(pieces, bare, figure, bones, rig.rest, dense, hands) or (
            None,
            None,
        )
    return replace(rig, character=replace(bare, skin=skin), sources=sources, loose=tuple(loose))


def _standing(armature: bpy.types.Object, joints: Joints, worlds: Floats) -> tuple[Clip, Floats]:
    """A character's `rest` and `tails`, from its joints' matrices in metres."""
    lengths = np.array([armature.pose.bones[bone].bone.length for bone in joints.bones])
    tails = (invert(rigid(worlds)) @ worlds)[:, :3, 1] * lengths[:, None]
    return clip_of(worlds[None], fps=1.0), tails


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
    if np.linalg.norm(world[:3, :3], axis=0).min() < NO_SCALE or not np.linalg.det(world):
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
