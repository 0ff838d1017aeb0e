"""Choose the bones that become a character's joints."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm

from ..arrays import Floats, Indices
from ..motion.character import HIPS, SIDES, Arm, Leg
from ..motion.rotations import length, unit
from .roles import ARM, LEG
from .skeleton import Skeleton

_TWIN = 0.1  # Lengths of a bone, plus radians, by which its copy may lie off it.
_IN_THE_PALM = (
    0.55  # A finger's first bone is a metacarpal, if it starts this much nearer the wrist.
)


@dataclass(frozen=True)
class Joints:
    """`bones` indexes the skeleton. The other fields index `bones`, as a `Character`'s do."""

    bones: tuple[int, ...]
    parents: tuple[int, ...]
    legs: tuple[Leg, Leg]
    spine: tuple[int, ...]
    head: int | None
    arms: tuple[Arm, ...]


def choose_joints(skeleton: Skeleton, roles: Mapping[str, int], fingers: bool = False) -> Joints:
    """Unless they are asked for, `fingers` are left as the clip has them."""
    bones, parents = [roles["hips"]], [-1]

    def hang(chain: list[int], parent: int) -> list[int]:
        added = list(range(len(bones), len(bones) + len(chain)))
        bones.extend(chain)
        parents.extend([parent, *added][: len(chain)])
        return added

    def limb(side: str, parts: tuple[str, ...]) -> list[int]:
        return [roles[f"{side}_{part}"] for part in parts if f"{side}_{part}" in roles]

    spine = hang(_spine(skeleton, roles), HIPS)
    trunk = [HIPS, *spine]
    head = hang([roles["head"]], trunk[-1])[0] if "head" in roles else None
    left, right = (Leg(*hang(limb(side, (*LEG, "toe")), HIPS)) for side in SIDES)
    arms = []
    for chain in (limb(side, ARM) for side in SIDES):
        if len(chain) == len(ARM):
            collar = skeleton.parents[chain[0]]
            if collar >= 0 and skeleton.deforms[collar] and collar not in bones:
                chain.insert(0, collar)
            chest = _carrier(skeleton, [bones[joint] for joint in trunk], chain[0])
            upper, forearm, hand = hang(chain, trunk[chest])[-len(ARM) :]
            digits = _fingers(skeleton, chain[-1]) if fingers else []
            arms.append(
                Arm(upper, forearm, hand, tuple(tuple(hang(each, hand)) for each in digits))
            )
    return Joints(tuple(bones), tuple(parents), (left, right), tuple(spine), head, tuple(arms))


def carriers(skeleton: Skeleton, joints: Joints, known: Mapping[int, int]) -> Indices:
    """For each bone, the joint that it moves with, which for some is `known`.

    It is -1 for a root on the floor: what is weighted to that is a shadow or a stand.
    """
    bones = list(joints.bones)
    middles = (skeleton.heads + skeleton.tails) / 2
    nearest = distance_to_bones(middles, skeleton.heads[bones], skeleton.tails[bones]).argmin(1)
    left, right = joints.legs
    hip, other, knee = skeleton.heads[[bones[left.thigh], bones[right.thigh], bones[left.shin]]]
    for root in skeleton.lineage(bones[HIPS]):
        is_near = norm(skeleton.heads[root] - (hip + other) / 2) < norm(knee - hip)
        nearest[root] = HIPS if is_near else -1
    known = {**known, **{bone: joint for joint, bone in enumerate(bones)}}
    for bone in range(len(nearest)):
        above = bone
        while above >= 0 and above not in known:
            above = skeleton.parents[above]
        nearest[bone] = known.get(above, nearest[bone])
    return nearest


def twin_of(skeleton: Skeleton, joints: Joints, bone: int) -> int | None:
    """The joint on which a bone lies at rest, as a copy of it would."""
    bones = list(joints.bones)
    along, own = (
        skeleton.tails[bones] - skeleton.heads[bones],
        skeleton.tails[bone] - skeleton.heads[bone],
    )
    apart = length(skeleton.heads[bones] - skeleton.heads[bone]) / length(along)
    misfit = apart + length(unit(along) - unit(own))
    return int(misfit.argmin()) if misfit.min() < _TWIN else None


def distance_to_bones(points: Floats, heads: Floats, tails: Floats) -> Floats:
    """From each of `points` (..., 3) to each segment (n, 3), as (..., n)."""
    offset, along = points[..., None, :] - heads, tails - heads
    share = (offset * along).sum(-1) / np.maximum((along * along).sum(-1), np.finfo(float).tiny)
    return norm(offset - share.clip(0, 1)[..., None] * along, axis=-1)


def _spine(skeleton: Skeleton, roles: Mapping[str, int]) -> list[int]:
    if "head" in roles:
        top = skeleton.parents[roles["head"]]
    elif "left_arm" in roles and "right_arm" in roles:
        top = skeleton.fork([roles["left_arm"], roles["right_arm"]])
    else:
        return []
    chain = [bone for bone in skeleton.branch(top, roles["hips"]) if bone not in roles.values()]
    return [bone for bone in chain if skeleton.deforms[bone]] or chain


def _fingers(skeleton: Skeleton, hand: int) -> list[list[int]]:
    """Up to three bones of each, from the knuckle on. The shortest is the thumb, and is first."""
    wrist, lines = skeleton.heads[hand], []
    for bone in np.flatnonzero(skeleton.deforms).tolist():
        if hand in (line := skeleton.lineage(bone))[:-1]:
            lines.append([each for each in line[line.index(hand) + 1 :] if skeleton.deforms[each]])
    chains = [line for line in lines if not any(line[-1] in other[:-1] for other in lines)]
    chains = [[b for b in c if sum(b in other for other in chains) == 1] for c in chains]
    chains = [chain for chain in chains if len(chain) > 1]
    chains.sort(key=lambda chain: norm(skeleton.heads[chain[-1]] - wrist))
    for chain in chains[len(chains) > 1 :]:
        first, second = norm(skeleton.heads[chain[:2]] - wrist, axis=1)
        if first < _IN_THE_PALM * second and len(chain) > 2:
            del chain[0]
    return [chain[:3] for chain in chains[:5]]


def _carrier(skeleton: Skeleton, among: list[int], bone: int) -> int:
    """The place in `among` of a bone's nearest ancestor, or failing that its nearest neighbour."""
    for ancestor in reversed(skeleton.lineage(bone)):
        if ancestor in among:
            return among.index(ancestor)
    middle = (skeleton.heads[bone] + skeleton.tails[bone]) / 2
    return int(distance_to_bones(middle, skeleton.heads[among], skeleton.tails[among]).argmin())
