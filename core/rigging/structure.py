"""Find bones by the skeleton's shape, for names that no table knows."""

from itertools import combinations

import numpy as np
from numpy.linalg import norm

from ..arrays import Floats
from ..motion.character import SIDES
from .joints import distance_to_bones
from .names import parse, words
from .roles import ARM, LEG
from .skeleton import Skeleton

_LOW = 0.3  # Share of the skeleton's height under which a leg must end.
_SHORTEST_LEG = 0.12  # Share of the skeleton's height; a chibi's legs are about twice this.
_ALIKE = 0.75  # Least ratio between the lengths of two limbs that make a pair.
_IN_LINE = np.cos(np.radians(8))  # Bones that bend less than this are pieces of one.
_AT_ANKLE = 0.3  # Shin lengths from the ankle within which a loose foot starts.
_SHIN_GUESS = (0.6, 2.0)  # Shares of its bone's length that a shin may really have.
_GUESSED = 0.1  # What a miss along the shin counts, beside one across it.
_MARKERS = {"end", "tip", "nub", "leaf", "top", "site"}
_TWISTS = {"twist", "roll"}

Limb = list[int]


def find_legs(skeleton: Skeleton) -> dict[str, int]:
    """The two like chains that drop furthest towards the floor, by role. Empty if none do."""
    floor, top = np.sort(np.append(skeleton.heads[:, 2], skeleton.tails[:, 2]))[[0, -1]]
    lowest = np.minimum(skeleton.heads[:, 2], skeleton.tails[:, 2])
    ends = [leaf for leaf in _leaves(skeleton) if lowest[leaf] < floor + _LOW * (top - floor)]
    best, most = None, _SHORTEST_LEG * (top - floor)
    for one, other in combinations(ends, 2):
        chains = skeleton.branch(one, other), skeleton.branch(other, one)
        if min(map(len, chains)) < 2 or not _alike(skeleton, *chains):
            continue
        drop = min(skeleton.heads[chain[0], 2] - lowest[chain[-1]] for chain in chains)
        if drop > most and all(legs := [_leg(skeleton, chain) for chain in chains]):
            best, most = legs, drop
    return _by_role(_left_first(skeleton, best), (*LEG, "toe")) if best else {}


def find_upper_body(skeleton: Skeleton, left_thigh: int, right_thigh: int) -> dict[str, int]:
    """The head and the arms, by role, as far as there are any."""
    heads = skeleton.heads
    across = heads[right_thigh] - heads[left_thigh]
    middle = heads[left_thigh] + across / 2
    sideways = (heads - middle) @ across
    above = [
        leaf
        for leaf in _leaves(skeleton)
        if skeleton.fork([leaf, left_thigh]) >= 0
        and not {left_thigh, right_thigh} & set(skeleton.lineage(leaf))
        and heads[skeleton.lineage(leaf), 2].max() > middle[2]
    ]
    if not above:
        return {}
    left, right = min(above, key=sideways.__getitem__), max(above, key=sideways.__getitem__)
    chains = skeleton.branch(left, right), skeleton.branch(right, left)
    arms = [_arm(skeleton, chain) for chain in chains]
    found = _by_role(arms, ARM) if all(arms) and _alike(skeleton, *chains) else {}
    others = [leaf for leaf in above if not set(found.values()) & set(skeleton.lineage(leaf))]
    if others:
        crown = max(others, key=lambda leaf: heads[leaf, 2])
        neck = skeleton.branch(crown, left if found else left_thigh)
        neck = [bone for bone in neck if not _is_marker(skeleton, bone)]
        # Eyes, a jaw and hair all hang from the head.
        forks = [bone for bone in neck if len(skeleton.children[bone]) > 1]
        if neck:
            found["head"] = forks[0] if forks else neck[-1]
    return found


def _leg(skeleton: Skeleton, chain: Limb) -> Limb:
    """Thigh, shin, foot and perhaps toe. The knee is the joint nearest to half way down."""
    points = skeleton.heads[chain]
    if len(chain) == 2:
        points = np.vstack([points, skeleton.tails[chain[-1]]])
    half_way = (points[0, 2] + points[:, 2].min()) / 2
    knee = 1 + int(np.abs(points[1:-1, 2] - half_way).argmin())
    hip, ankle = _straight_run(points, knee, -1), _straight_run(points, knee, 1)
    below = chain[ankle:]
    if len(below) < 2:
        below = _loose_foot(skeleton, chain, points[knee], points[ankle]) or below
    foot = [bone for bone in below if not _is_marker(skeleton, bone)][:2]
    return [chain[hip], chain[knee], *foot] if foot else []


def _straight_run(points: Floats, start: int, way: int) -> int:
    """The last point reached from `start` without turning a corner."""
    end = start + way
    while 0 <= end + way < len(points):
        if not _in_line(points[end] - points[start], points[end + way] - points[end]):
            break
        end += way
    return end


def _loose_foot(skeleton: Skeleton, leg: Limb, knee: Floats, ankle: Floats) -> Limb:
    """A foot that starts at the ankle but hangs from another bone, with its toe."""
    if len(leg) > 2 and not _continues(skeleton, leg[-1], ankle - knee):
        return []
    # Importers guess the length of a chain's last bone, so the ankle is anywhere along its line.
    distance = distance_to_bones(
        skeleton.heads, *(knee + np.outer(_SHIN_GUESS, ankle - knee))[:, None]
    )[:, 0]
    distance += _GUESSED * norm(skeleton.heads - ankle, axis=1)
    distance[leg] = np.inf
    distance[~skeleton.deforms & skeleton.deforms.any()] = np.inf
    foot = int(distance.argmin())
    near = distance[foot] < _AT_ANKLE * norm(ankle - knee)
    return [foot, *skeleton.children[foot][:1]] if near else []


def _continues(skeleton: Skeleton, bone: int, along: Floats) -> bool:
    """Whether a bone only carries on the line of the shin, as an exporter's end bone does."""
    own = skeleton.tails[bone] - skeleton.heads[bone]
    return _is_marker(skeleton, bone) or _in_line(own, along)


def _in_line(one: Floats, other: Floats) -> bool:
    return bool(one @ other > _IN_LINE * norm(one) * norm(other))


def _arm(skeleton: Skeleton, chain: Limb) -> Limb:
    """Upper arm, forearm and hand: the two longest bones in a row, and the next."""
    chain = [bone for bone in chain if not _TWISTS & set(words(skeleton.names[bone]))]
    if len(chain) < 3:
        return []
    lengths = norm(np.diff(skeleton.heads[chain], axis=0), axis=1)
    pairs = np.minimum(lengths[:-1], lengths[1:])
    first = np.flatnonzero(pairs >= _ALIKE * pairs.max())[-1]  # A collar bone can be long too.
    return chain[first : first + 3]


def _left_first(skeleton: Skeleton, legs: list[Limb]) -> list[Limb]:
    """Sides come from the names if they tell, else from the way that the feet point."""
    sides = tuple(parse(skeleton.names[leg[0]])[0] for leg in legs)
    if set(sides) == set(SIDES):
        return legs if sides == SIDES else legs[::-1]
    forward = sum(
        (skeleton.heads[leg[3]] if len(leg) > 3 else skeleton.tails[leg[2]])
        - skeleton.heads[leg[2]]
        for leg in legs
    )
    across = skeleton.heads[legs[1][0]] - skeleton.heads[legs[0][0]]
    return legs if np.cross(across, forward)[2] > 0 else legs[::-1]


def _leaves(skeleton: Skeleton) -> list[int]:
    """Where the chains of deforming bones end."""
    counted = skeleton.deforms | ~skeleton.deforms.any()
    carriers = {up for bone in np.flatnonzero(counted) for up in skeleton.lineage(int(bone))[:-1]}
    return [bone for bone in range(len(counted)) if counted[bone] and bone not in carriers]


def _alike(skeleton: Skeleton, one: Limb, other: Limb) -> bool:
    short, long = sorted(
        norm(np.diff(skeleton.heads[chain], axis=0), axis=1).sum() for chain in (one, other)
    )
    return bool(short > _ALIKE * long)


def _is_marker(skeleton: Skeleton, bone: int) -> bool:
    """Whether a bone only shows where its parent ends."""
    return bool(_MARKERS & set(words(skeleton.names[bone])))


def _by_role(limbs: list[Limb], parts: tuple[str, ...]) -> dict[str, int]:
    return {
        f"{side}_{part}": bone
        for side, limb in zip(SIDES, limbs, strict=True)
        for part, bone in zip(parts, limb, strict=False)
    }
