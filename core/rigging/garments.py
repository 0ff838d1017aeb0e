"""Tell what a character carries or trails from its own flesh and shoes."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Indices, Mask, among
from ..motion.character import HIPS, Character, Leg, Skin
from ..motion.rotations import basis, length, rotate, unit
from .joints import distance_to_bones
from .surface import DIRECTIONS, segments, stature

# In metres, on an adult.
_AROUND = 0.015  # A bone that is no further outside a shape than this runs through it.
_PROUD = 0.035  # What stands further out of the flesh than this is not a part of it.
_INTO_END = 0.04  # From the wrist into the hand, and from the neck into the head.
_FINGERS = 0.28  # The furthest that they reach from the wrist.
_HELD = 0.45  # What reaches this far from the wrist is no hand, though its bone runs through it.
_UNDERFOOT = 0.02  # From the plumb line through a foot, within which its sole is looked for.
_BESIDE_FOOT = 0.08  # From the bones of a foot to its surface.
_ONE_LEG = 0.7  # Cloth between the legs has less than this of its weight on either.
_WHOLLY = 0.95  # Weight on a foot from which a point is the shoe's.
_FEW = 3  # Points that may be a slip of the weight brush.


def with_garments(character: Character, skin: Skin, parts: Indices, bones: Indices) -> Skin:
    """The skin, with what is carried marked. A hem goes with the shin, whatever its weights.

    For each point, `parts` numbers its island, and `bones` the bone that weighs most on it.
    """
    at, weights = character.rest.positions[0], np.ascontiguousarray(skin.coordinates[..., 3])
    ankles, knees = (
        at[[getattr(leg, joint) for leg in character.legs]] for joint in ("foot", "shin")
    )
    middle = ankles.mean(0)
    frame = basis(ankles[1] - ankles[0], knees.mean(0) - middle) / stature(character, at)
    tips = at + rotate(character.rest.rotations[0], character.tails)
    axes = np.concatenate([character.rest.rotations[0].swapaxes(1, 2), at[:, None]], 1)
    points = skin.coordinates.reshape(len(weights), -1) @ axes.reshape(-1, 3)
    # From here on, the character is an adult who stands along +Y with its ankles at the origin.
    points, at, tips = ((each - middle) @ frame for each in (points, at, tips))

    owners = weights.argmax(1)
    hems = _hems(character, at, tips, points, weights, owners, parts)
    assert skin.meshes is not None
    is_rigid = ~_any_in(skin.meshes, bones != _one_of(skin.meshes, bones))
    carried = hems | _things(character, at, tips, points, owners, parts, is_rigid)
    for leg in character.legs:
        owners[hems & among(owners, character.subtree(leg.foot))] = leg.shin
    return replace(skin, carried=carried, bearers=owners)


def _hems(
    character: Character,
    at: Floats,
    tips: Floats,
    points: Floats,
    weights: Floats,
    owners: Indices,
    parts: Indices,
) -> Mask:
    """Skirts and capes, which no one leg moves, and cuffs, which hang round a shoe."""
    legs, height = character.legs, points[:, 1]
    hip, knee = (np.mean([at[getattr(leg, j), 1] for leg in legs]) for j in ("thigh", "shin"))
    one_leg = np.max([weights[:, character.subtree(leg.thigh)].sum(1) for leg in legs], 0)
    between = (one_leg < _ONE_LEG) & (height < 0.8 * knee)
    skirt = (np.bincount(parts, between) > _FEW)[parts]
    thighs = ~skirt & among(owners, [leg.thigh for leg in legs])
    hems = skirt & (height < (hip if thighs.sum() > _FEW else knee))
    tall = _any_in(parts, height > knee / 2)
    for leg in legs:
        foot = character.subtree(leg.foot)
        own = among(owners, foot)
        soled = _any_in(parts, own & _underfoot(leg, at, tips, points))
        shoe = own & ~skirt & (soled | ~tall)
        if (shoe & soled).any():
            plan = points[:, ::2]
            beyond = (plan < plan[shoe].min(0) - _AROUND) | (plan > plan[shoe].max(0) + _AROUND)
            hems |= own & beyond.any(1)
        elif not (own & ~skirt).any():  # The feet are of one piece with the skirt.
            near = distance_to_bones(points[own], at[foot], tips[foot]).min(1) < _BESIDE_FOOT
            hems[own] = between[own] | ~(near | (weights[own][:, foot].sum(1) > _WHOLLY))
    return hems


def _underfoot(leg: Leg, at: Floats, tips: Floats, points: Floats) -> Mask:
    arch = (at[leg.foot] + (tips[leg.foot] if leg.toe is None else at[leg.toe])) / 2
    x, y, z = (points - arch).T
    return (y < 0) & (x * x + z * z < _UNDERFOOT**2)


def _things(
    character: Character,
    at: Floats,
    tips: Floats,
    points: Floats,
    owners: Indices,
    parts: Indices,
    is_rigid: Mask,
) -> Mask:
    """Islands that stand out of the flesh, which is whatever a bone runs through.

    A mesh on a single bone `is_rigid`: a robot's limb, but a prop if the bone has other flesh.
    """
    on_foot = among(owners, [j for leg in character.legs for j in character.subtree(leg.foot)])
    rest = np.flatnonzero(~on_foot)
    if not len(rest):
        return ~on_foot
    rest = rest[np.lexsort([owners[rest], parts[rest]])]
    starts = np.flatnonzero(np.diff(parts[rest] * len(at) + owners[rest], prepend=-1))
    # A patch is an island's share of one joint. Its hull is how far it reaches in each direction.
    patches, hulls = rest[starts], np.maximum.reduceat(points[rest] @ DIRECTIONS.T, starts)
    joints = owners[patches]
    heads, ends = segments(character, at)
    gaps = (
        np.array([heads, _marrow(character, at, tips), ends])[:, joints] @ DIRECTIONS.T - hulls
    ).max(2)
    # A ball joint is flesh too, though no bone runs far through it.
    wraps = (gaps[1] < _AROUND) | (gaps[::2].min(0) < _PROUD)
    in_hand, from_joint = (
        among(owners, [arm.hand for arm in character.arms]),
        length(points - at[owners]),
    )
    fingers = in_hand & ~is_rigid & (from_joint > _INTO_END) & (from_joint < _FINGERS)
    fleshy = np.append(joints[(gaps[1] < _PROUD) & ~is_rigid[patches]], owners[fingers])
    wraps &= ~(is_rigid[patches] & among(joints, fleshy))
    wraps &= ~(in_hand & _any_in(parts, in_hand & (from_joint > _HELD)))[patches]

    is_head = owners == character.head
    flesh = (
        among(parts, parts[patches[wraps]]) | ~_any_in(parts, ~is_head) | _any_in(parts, on_foot)
    )
    doubtful = np.flatnonzero(~flesh)
    reach, proud = points[doubtful] @ DIRECTIONS.T, np.ones(len(doubtful), bool)
    for hull in hulls[wraps] if len(doubtful) else ():
        proud &= (reach - hull).max(1) > _PROUD
    return among(parts, parts[doubtful[proud & ~fingers[doubtful]]])


def _marrow(character: Character, at: Floats, tips: Floats) -> Floats:
    """For each joint, a point that its flesh must surround. The tips of bones are often guesses."""
    heads, ends = segments(character, at)
    marrow = (heads + ends) / 2 + _INTO_END * unit(tips - at) * (heads == ends).all(1)[:, None]
    marrow[HIPS] = at[[HIPS, *(leg.thigh for leg in character.legs)]].mean(0)
    return marrow


def _any_in(groups: Indices, mask: Mask) -> Mask:
    """For each member, whether the mask holds anywhere in its group."""
    return among(groups, groups[mask])


def _one_of(groups: Indices, values: Indices) -> Indices:
    """For each member, the value of some one member of its group."""
    table = np.zeros(groups.max() + 1, values.dtype)
    table[groups] = values
    return table[groups]
