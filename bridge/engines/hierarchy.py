"""Which of a rig's bones an engine gets, and how they hang together."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from bpy.types import Object

from ...core.motion.character import HIPS
from ...core.motion.rotations import length, unit
from ...core.rigging.joints import carriers
from ...core.rigging.skeleton import Skeleton
from ..rig import Rig

_SAME = 0.01  # Leg lengths, plus radians, by which a deforming bone may lie off its mechanism.


@dataclass(frozen=True)
class Hierarchy:
    """Each bone's parent or -1, by their indices in the rig, with parents first.

    `root` is the rig's own bone on the ground, from which all others then hang.
    """

    parents: dict[int, int]
    root: int | None
    is_controlled: bool


def find_hierarchy(rig: Rig, used: Collection[str]) -> Hierarchy:
    """Of a control rig, what deforms. Of any other, all but leaves. Bones that are `used` stay."""
    skeleton, root = rig.skeleton, _own_root(rig)
    is_controlled = any(bone.constraints for bone in rig.armature.pose.bones)
    targets = _targets(rig.armature)

    def is_kept(bone: int) -> bool:
        name, parent = skeleton.names[bone], skeleton.parents[bone]
        if name in used or bone == root:
            return True
        if root is not None and bone in skeleton.lineage(root):
            return False
        if is_controlled and (not skeleton.deforms[bone] or (used and name in targets)):
            return bone in rig.bones and not skeleton.deforms.any()
        # Blender's own exporter adds these, and its importer keeps them.
        return bool(skeleton.children[bone]) or name != f"{skeleton.names[parent]}_end"

    kept = sorted(filter(is_kept, range(len(skeleton.names))), key=lambda b: b not in rig.bones)
    parents = _rehung(rig, kept) if is_controlled else _as_they_hang(skeleton, kept)
    if root is not None:
        parents = {bone: root if up < 0 else up for bone, up in parents.items()} | {root: -1}
    ordered = sorted(parents, key=lambda bone: (len(_above(parents, bone)), bone))
    return Hierarchy({bone: parents[bone] for bone in ordered}, root, is_controlled)


def _own_root(rig: Rig) -> int | None:
    """The topmost bone over the hips that rests under the knees."""
    heads, leg = rig.skeleton.heads, rig.character.legs[0]
    hip, knee = heads[[rig.bones[leg.thigh], rig.bones[leg.shin]]]
    above = rig.skeleton.lineage(rig.bones[HIPS])[:-1]
    return next((bone for bone in above if (heads[bone] - knee) @ (knee - hip) > 0), None)


def _targets(armature: Object) -> set[str]:
    """Home-made rigs leave Deform ticked on their IK targets and poles."""
    constraints = (each for bone in armature.pose.bones for each in bone.constraints)
    return {getattr(c, name, "") for c in constraints for name in ("subtarget", "pole_subtarget")}


def _as_they_hang(skeleton: Skeleton, kept: list[int]) -> dict[int, int]:
    above = {bone: [up for up in skeleton.lineage(bone)[:-1] if up in kept] for bone in kept}
    return {bone: [-1, *line][-1] for bone, line in above.items()}


def _rehung(rig: Rig, kept: list[int]) -> dict[int, int]:
    """A deforming bone often hangs from a mechanism, which stands for the bone that lies on it."""
    skeleton, parents = rig.skeleton, dict.fromkeys(kept, -1)
    ways = unit(skeleton.tails - skeleton.heads)
    carrying, over_hips = carriers(skeleton, rig.joints, {}), skeleton.lineage(rig.bones[HIPS])

    def twins(bone: int) -> list[int]:
        apart = length(skeleton.heads[kept] - skeleton.heads[bone]) / rig.leg_length
        misfits = zip(kept, apart + length(ways[kept] - ways[bone]) / 10, strict=True)
        return [bone] if bone in parents else [other for other, off in misfits if off < _SAME]

    for bone in kept:
        options = [twin for up in skeleton.lineage(bone)[-2::-1] for twin in twins(up)]
        options = [up for up in options if up not in (bone, *over_hips[:-1])]
        if bone in over_hips:
            options = [up for up in skeleton.lineage(bone)[-2::-1] if up in parents]
        elif bone in rig.bones:
            # A twist bone or a collar may come between two joints, but the body keeps its order.
            joint = rig.bones[rig.joints.parents[rig.bones.index(bone)]]
            options = [*takewhile(lambda up: up not in rig.bones, options), joint]
        else:
            options.append(rig.bones[max(carrying[bone], HIPS)])
        free = (up for up in options if up in parents and bone not in _above(parents, up))
        parents[bone] = next(free, -1)
    return parents


def _above(parents: dict[int, int], bone: int) -> list[int]:
    """With the bone itself."""
    return [bone, *_above(parents, parents[bone])] if bone >= 0 else []
