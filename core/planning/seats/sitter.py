"""What sitting needs to know of a character: its flesh, its weight and its hinges."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices
from ...gait.walk import Walk
from ...kinematics.sole import Sole
from ...kinematics.spine import bend_spine
from ...kinematics.two_bone import knee_axis
from ...motion.character import HIPS, Character, Skin
from ...motion.clip import Clip
from ...motion.pose import pelvis
from ...motion.rotations import UP, angle_of, basis, inverse, length, rotate

# A limb's share of the body's mass, and how far along it its centre lies: the usual adult figures.
_THIGH, _SHANK, _UPPER_ARM, _FOREARM = (0.1, 0.43), (0.061, 0.61), (0.028, 0.44), (0.022, 0.68)
_TRUNK_CENTRE = 0.66  # Of trunk and head, from the hips to the shoulders.
# Radii in leg lengths, for a rig with no skin.
_BARE_TRUNK, BARE_THIGH, _BARE_SHIN, _BARE_ARM = 0.115, 0.08, 0.055, 0.04


@dataclass(frozen=True)
class Sitter:
    """`skin` covers trunk, thighs and shins; the indices pick its parts. `arms` have their own.

    `standing` is one frame that faces +Y. A bend of the spine leans the whole trunk by `suppleness`
    times as much.
    """

    character: Character
    soles: tuple[Sole, Sole]
    size: float
    standing: Clip
    knees: tuple[Floats, ...]
    suppleness: float
    skin: Skin
    rump: Indices
    thighs: Indices
    shins: Indices
    back: Indices
    arms: tuple[Skin, ...]

    @classmethod
    def of(cls, walk: Walk) -> "Sitter":
        character, size = walk.character, walk.size
        standing = walk.play(np.zeros(1), 1.0, vigour=np.zeros(1))
        whole = _with_flesh(character, standing, size)
        owners = whole.owners()
        arms = [np.isin(owners, character.subtree(arm.upper)) for arm in character.arms]
        feet = [np.isin(owners, character.subtree(leg.foot)) for leg in character.legs]
        kept = ~np.any(arms + feet, axis=0)
        skin, owners = whole[kept], owners[kept]
        offsets = (skin.pose(standing)[0] - pelvis(character, standing)) / size
        thighs = np.isin(owners, [leg.thigh for leg in character.legs])
        shins = np.isin(owners, [leg.shin for leg in character.legs])
        rump = ~shins & (offsets[:, 2] < 0.1) & (~thighs | (offsets[:, 2] > -0.12))
        return cls(
            character=character,
            soles=walk.soles,
            size=size,
            standing=standing,
            knees=tuple(
                knee_axis(standing, *each) for each in zip(character.legs, walk.soles, strict=True)
            ),
            suppleness=_suppleness(character, standing),
            skin=skin,
            rump=np.flatnonzero(rump),
            thighs=np.flatnonzero(thighs & ~rump),
            shins=np.flatnonzero(shins),
            back=np.flatnonzero(~thighs & ~shins & (offsets[:, 2] > 0.2)),
            arms=tuple(whole[arm] for arm in arms),
        )


def shoulders(character: Character, clip: Clip) -> Floats:
    """The top of the trunk, (frames, 3)."""
    joints = [arm.upper for arm in character.arms] or [(HIPS, *character.spine)[-1]]
    return clip.positions[:, joints].mean(1)


def trunk_lean(character: Character, clip: Clip) -> Floats:
    """The angle from upright towards +Y, (frames,)."""
    trunk = shoulders(character, clip) - pelvis(character, clip)
    return angle_of(trunk[:, 1], trunk[:, 2])


def centre_of_mass(character: Character, clip: Clip) -> Floats:
    """(frames, 3), for a person's usual build."""
    limbs = [(leg.thigh, leg.shin, *_THIGH) for leg in character.legs]
    limbs += [(leg.shin, leg.foot, *_SHANK) for leg in character.legs]
    limbs += [(arm.upper, arm.forearm, *_UPPER_ARM) for arm in character.arms]
    limbs += [(arm.forearm, arm.hand, *_FOREARM) for arm in character.arms]
    hips = pelvis(character, clip)
    trunk = hips + _TRUNK_CENTRE * (shoulders(character, clip) - hips)
    centre = trunk.copy()
    for near, far, mass, along in limbs:
        centre += mass * ((1 - along) * clip.positions[:, near] + along * clip.positions[:, far])
        centre -= mass * trunk
    return centre


def _suppleness(character: Character, standing: Clip) -> float:
    bent, angle = standing.copy(), 0.1
    bend_spine(character, bent, np.array([[angle, 0, 0]]))
    return float((trunk_lean(character, standing) - trunk_lean(character, bent))[0]) / angle


def _with_flesh(character: Character, standing: Clip, size: float) -> Skin:
    """The character's skin, or if its thighs have none, tubes round its bones."""
    skin = character.skin
    if skin and all((skin.owners() == leg.thigh).sum() > 8 for leg in character.legs):
        return skin
    at, hips = standing.positions[0], pelvis(character, standing)[0]
    top = shoulders(character, standing)[0]
    chest = character.parents[character.arms[0].upper] if character.arms else HIPS
    tubes = [(HIPS, hips - BARE_THIGH * size * UP, (2 * hips + top) / 3, _BARE_TRUNK)]
    tubes += [(chest, (hips + top) / 2, top, _BARE_TRUNK)]
    for leg in character.legs:
        tubes += [(leg.thigh, at[leg.thigh], at[leg.shin], BARE_THIGH)]
        tubes += [(leg.shin, at[leg.shin], at[leg.foot], _BARE_SHIN)]
    for arm in character.arms:
        tubes += [(arm.upper, at[arm.upper], at[arm.forearm], _BARE_ARM)]
        tubes += [(arm.forearm, at[arm.forearm], at[arm.hand], _BARE_ARM)]
    angle, along = (grid.ravel() for grid in np.meshgrid(np.arange(12) * np.pi / 6, range(14)))
    coordinates = np.zeros((len(tubes), len(angle), len(at), 4))
    for index, (joint, start, end, radius) in enumerate(tubes):
        out = radius * size * np.array([np.cos(angle), np.sin(angle)])
        tube = np.column_stack([out[0], along / along.max() * length(end - start), out[1]])
        points = start + rotate(basis(np.array([1.0, 0, 0]), end - start), tube)
        coordinates[index, :, joint, :3] = rotate(
            inverse(standing.rotations[0, joint]), points - at[joint]
        )
        coordinates[index, :, joint, 3] = 1
    return Skin(coordinates.reshape(-1, len(at), 4))
