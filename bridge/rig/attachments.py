"""The ways in which Blender makes one thing move with another."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bpy.types import Object, PoseBone

CAGES = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}
"""Modifiers by which one mesh deforms another, and the setting that names it."""

HOLDS = frozenset({"CHILD_OF", "ARMATURE", "COPY_TRANSFORMS"})
"""Constraints that carry their owner rigidly."""

_POINTERS = ("object", "target", "pole_target", "space_object")
_POLLED = 24  # Bones that are asked whom their armature follows: a face rig has hundreds.


class Anchor(NamedTuple):
    """An object, or one of its bones."""

    holder: Object
    bone: str = ""


def masters(obj: Object) -> list[Object]:
    """The objects that deform or carry an object."""
    found = [*armatures_of(obj), *cages_of(obj)] if obj.modifiers else []
    if obj.pose and (leader := _leading_armature(obj)):
        found.append(leader)
    if hold := _hold_of(obj):
        found.append(hold.holder)
    return found


def armatures_of(obj: Object) -> list[Object]:
    """The armatures that deform an object."""
    found = [each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object]
    return [*found, obj.parent] if obj.parent and obj.parent_type == "ARMATURE" else found


def cages_of(obj: Object) -> list[Object]:
    cages = (getattr(each, CAGES[each.type]) for each in obj.modifiers if each.type in CAGES)
    return [cage for cage in cages if cage]


def holds_above(start: Anchor) -> Iterator[Anchor]:
    """`start`, what carries it, what carries that, and so on."""
    seen: set[Anchor] = set()
    hold: Anchor | None = start
    while hold and hold not in seen:
        yield hold
        seen.add(hold)
        obj = hold.holder
        if bone := obj.pose and obj.pose.bones.get(hold.bone):
            hold = copied_by(bone) or Anchor(obj, bone.parent.name if bone.parent else "")
        else:
            hold = _hold_of(obj)


def carrying_bone(start: Anchor, armature: Object) -> str:
    """The bone of `armature` with which something moves, or ""."""
    name = next((hold.bone for hold in holds_above(start) if hold.holder == armature), "")
    return name if name in armature.pose.bones else ""


def copied_by(bone: PoseBone) -> Anchor | None:
    """What a bone follows outside its own armature."""
    holds = constraint_holds(bone, HOLDS | {"COPY_ROTATION"})
    return next((hold for hold in holds if hold.holder != bone.id_data), None)


def constraint_holds(owner: Object | PoseBone, kinds: frozenset[str]) -> Iterator[Anchor]:
    """The targets of those constraints that are more on than off now, the last to act first."""
    for constraint in reversed(owner.constraints):
        if constraint.type in kinds and constraint.enabled and constraint.influence > 0.5:
            aim = constraint
            if constraint.type == "ARMATURE":
                aim = max(constraint.targets, key=lambda each: each.weight, default=None)
            if aim and aim.target:
                yield Anchor(aim.target, aim.subtarget)


def pointers(obj: Object) -> Iterator[tuple[Any, str]]:
    """Each setting of an object's constraints and modifiers that names an object."""
    owners = [obj, *obj.pose.bones] if obj.pose else [obj]
    users = [*obj.modifiers, *(each for owner in owners for each in owner.constraints)]
    users += [target for user in users for target in getattr(user, "targets", ())]
    for user in users:
        yield from ((user, name) for name in _POINTERS if getattr(user, name, None))


def repoint(copy: Object, copies: Mapping[Object, Object]) -> None:
    """Make a copy follow the copies of what its original follows."""
    for user, name in pointers(copy):
        if (other := copies.get(getattr(user, name))) is not None:
            setattr(user, name, other)
    if copy.parent in copies:
        # Setting a parent resets how the object hangs from it.
        how = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
        copy.parent = copies[copy.parent]
        copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = how


def _hold_of(obj: Object) -> Anchor | None:
    if obj.constraints:
        for hold in constraint_holds(obj, HOLDS | {"COPY_LOCATION"}):
            return hold
    if (parent := obj.parent) is None:
        return None
    if obj.parent_type.startswith("VERTEX"):
        return _hold_of_vertex(parent, obj.parent_vertices[0])
    return Anchor(parent, obj.parent_bone if obj.parent_type == "BONE" else "")


def _hold_of_vertex(obj: Object, index: int) -> Anchor:
    """The bone that weighs most on a vertex."""
    vertices = obj.data.vertices[index : index + 1] if obj.type == "MESH" else []
    members = (member for vertex in vertices for member in vertex.groups)
    groups = obj.vertex_groups.keys()
    for member in sorted(members, key=lambda each: -each.weight):
        for armature in armatures_of(obj):
            if member.group < len(groups) and groups[member.group] in armature.data.bones:
                return Anchor(armature, groups[member.group])
    return Anchor(obj)


def _leading_armature(armature: Object) -> Object | None:
    """What most of an armature's bones follow. One hand on another's shoulder does not count."""
    bones = armature.pose.bones
    if not any(bone.constraints for bone in bones):
        return None
    deforming = [bone for bone in bones if bone.bone.use_deform] or bones[:]
    polled = deforming[:: 1 + len(deforming) // _POLLED]
    votes = Counter(
        next(
            (hold.holder for up in (bone, *bone.parent_recursive) if (hold := copied_by(up))), None
        )
        for bone in polled
    )
    return votes.most_common(1)[0][0]
