"""What moves a rig's joints besides their own keys and their parents'."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

import bpy
import numpy as np

from ...core.arrays import Mask
from ..rig import Rig
from .actions import Channel

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')
_TRANSFORM = re.compile(r"(?:^|\]\.)(?:delta_)?(?:location|scale|rotation_\w+)$")
_CHAINS = ("IK", "SPLINE_IK")
_DELTAS = [
    (f"delta_{name}", index)
    for name in ("location", "scale", "rotation_euler", "rotation_quaternion")
    for index in range(4)
]

Keyed = Container[Channel]
"""The channels that an animation keys. What they hold on the current frame says nothing."""


@lru_cache(maxsize=4096)
def bone_in(path: str) -> str:
    """The bone that a data path belongs to, or ""."""
    match = _BONE_PATH.match(path)
    return bpy.utils.unescape_identifier(match[1]) if match else ""


@lru_cache(maxsize=4096)
def is_transform(path: str) -> bool:
    return _TRANSFORM.search(path) is not None


def object_is_plain(obj: bpy.types.Object, keyed: Keyed) -> bool:
    """Whether an object is moved only by its own location, rotation and scale."""
    deltas = [*obj.delta_location, *obj.delta_rotation_euler, *obj.delta_rotation_quaternion[1:]]
    return (
        not _is_steered(obj, keyed)
        and not any(delta in keyed for delta in _DELTAS)
        and not np.any(deltas)
        and tuple(obj.delta_scale) == (1, 1, 1)
        and (obj.parent is None or _stands_still(obj))
    )


def bones_are_plain(rig: Rig, keyed: Keyed, bones: Iterable[int] = ()) -> bool:
    """Whether forward kinematics alone puts the joints, or else `bones`, where Blender does."""
    pose, skeleton = rig.armature.pose.bones, rig.skeleton
    lineage = {skeleton.names[up] for bone in bones or rig.bones for up in skeleton.lineage(bone)}
    steered = {bone_in(d.data_path) for d in _drivers(rig.armature) if is_transform(d.data_path)}
    steered.update(name for name, _ in _constrained(rig.armature, keyed))
    return not lineage & steered and all(
        pose[name].bone.use_inherit_rotation and pose[name].bone.inherit_scale == "FULL"
        for name in lineage
    )


def upstream_bones(rig: Rig, joints: Iterable[str] = ()) -> set[str]:
    """The joints, and every bone that can move one through parents, constraints or drivers."""
    return _upstream(_needs(rig.armature), joints or rig.character.joints)


def influences(rig: Rig, causes: list[int], effects: list[int]) -> Mask:
    """Whether each of some bones can move each of others, (causes, effects)."""
    needs, names = _needs(rig.armature), rig.skeleton.names
    upstream = [_upstream(needs, [names[effect]]) for effect in effects]
    return np.array([[names[cause] in each for each in upstream] for cause in causes], bool)


def _needs(armature: bpy.types.Object) -> dict[str, set[str]]:
    """The bones that bear directly on each."""
    needs = {
        bone.name: {bone.parent.name} if bone.parent else set() for bone in armature.pose.bones
    }
    for name, (owner, constraint) in _constrained(armature, None):
        needs[name] |= {owner, *_targets(armature, constraint)}
    for curve in _drivers(armature):
        targets = [target for each in curve.driver.variables for target in each.targets]
        needs.get(bone_in(curve.data_path), set()).update(
            target.bone_target or bone_in(target.data_path)
            for target in targets
            if target.id == armature
        )
    return needs


def _upstream(needs: dict[str, set[str]], bones: Iterable[str]) -> set[str]:
    found, waiting = set(), set(bones)
    while waiting:
        found |= waiting
        waiting = {other for name in waiting for other in needs[name] if other in needs} - found
    return found


def followed_curves(armature: bpy.types.Object) -> set[str]:
    """The bones whose bendy shape may move another bone, and not only the skin."""
    return {
        target
        for bone in armature.pose.bones
        for constraint in bone.constraints
        if constraint.type == "ARMATURE" or getattr(constraint, "use_bbone_shape", False)
        for target in _targets(armature, constraint)
    }


def _constrained(
    armature: bpy.types.Object, keyed: Keyed | None
) -> Iterator[tuple[str, tuple[str, bpy.types.Constraint]]]:
    """Each bone that a constraint moves, with that constraint's owner. IK moves a whole chain.

    If what is `keyed` is not known, any constraint may come on.
    """
    driven = _driven(armature)
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            if keyed is None or _may_act(constraint, keyed, driven):
                chain = [bone]
                if constraint.type in _CHAINS:
                    count = constraint.chain_count
                    extra = not getattr(constraint, "use_tail", True)
                    chain = [bone, *bone.parent_recursive][: count + extra if count else None]
                yield from ((link.name, (bone.name, constraint)) for link in chain)


def _targets(armature: bpy.types.Object, constraint: bpy.types.Constraint) -> Iterator[str]:
    for holder in (constraint, *getattr(constraint, "targets", ())):
        for target, bone in (
            ("target", "subtarget"),
            ("pole_target", "pole_subtarget"),
            ("space_object", "space_subtarget"),
        ):
            if getattr(holder, target, None) == armature:
                yield getattr(holder, bone, "")


def _drivers(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    return [d for d in obj.animation_data.drivers if not d.mute] if obj.animation_data else []


def _driven(obj: bpy.types.Object) -> set[Channel]:
    return {(curve.data_path, curve.array_index) for curve in _drivers(obj)}


def _may_act(constraint: bpy.types.Constraint, keyed: Keyed, driven: Keyed) -> bool:
    if constraint.enabled:
        return True
    switches = [(constraint.path_from_id(name), 0) for name in ("enabled", "mute")]
    return any(switch in keyed or switch in driven for switch in switches)


def _is_steered(obj: bpy.types.Object, keyed: Keyed) -> bool:
    return any(_may_act(each, keyed, _driven(obj)) for each in obj.constraints) or any(
        is_transform(curve.data_path) and not bone_in(curve.data_path) for curve in _drivers(obj)
    )


def _stands_still(child: bpy.types.Object) -> bool:
    """Whether an object's parent, and all above it, stay where they are."""
    parent, animation = child.parent, child.parent.animation_data
    return (
        child.parent_type == "OBJECT"
        and not getattr(parent.data, "use_path", False)
        and not (animation and (animation.action or len(animation.nla_tracks)))
        and not _is_steered(parent, ())
        and (parent.parent is None or _stands_still(parent))
    )
