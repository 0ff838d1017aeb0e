"""The whole body's bulk, in patches that are quick to try against a scene."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.character import HIPS, Character, Skin
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders
from ..motion.rotations import basis, inverse, length, rotate, unit
from ..terrain.terrain import Terrain
from ..terrain.walls import steep

BARE_THIGH = 0.08  # Leg lengths of radius, for a rig with no skin.
_BARE_TRUNK = 0.115  # The same, and for the head.
_BARE_SHIN = 0.055
_BARE_ARM = 0.04
_CROWN = 0.22  # Leg lengths over the head joint.
_PATCH = 0.2  # Leg lengths: a limb is cut into patches this long.
_WAYS = unit(np.array([way for way in np.ndindex(3, 3, 3) if way != (1, 1, 1)]) - 1.0)


@dataclass(frozen=True)
class Flesh:
    """Each patch lies within `radii` of a centre, which is at `centres` in the frame of `joints`.

    `coordinates` (patches, points, joints, 4) are its outermost points, as a `Skin` has them. A
    patch of a foot `is_foot`. `names` are for messages.
    """

    joints: Indices
    centres: Floats
    radii: Floats
    coordinates: Floats
    is_foot: Mask
    names: list[str]

    @classmethod
    def of(cls, character: Character, size: float) -> "Flesh":
        skin, rest = skin_or_tubes(character, size), character.rest
        owners, points = skin.owners(), skin.pose(rest)[0]
        patches, joints = [], []
        for joint in np.unique(owners).tolist():
            own = np.flatnonzero(owners == joint)
            local = (points[own] - rest.positions[0, joint]) @ rest.rotations[0, joint]
            along = local[:, np.ptp(local, axis=0).argmax()]
            count = max(round(np.ptp(along) / (_PATCH * size)), 1)
            cuts = ((along - along.min()) / (np.ptp(along) + 1e-9) * count).astype(int)
            for cut in np.unique(cuts):
                some = np.flatnonzero(cuts == cut)
                outermost = some[(local[some] @ _WAYS.T).argmax(0)]
                patches.append((own[outermost], local[outermost]))
                joints.append(joint)
        chosen, local = (np.array(each) for each in zip(*patches, strict=True))
        centres = (local.min(1) + local.max(1)) / 2
        feet = [joint for leg in character.legs for joint in character.subtree(leg.foot)]
        radii, names = length(local - centres[:, None]).max(1), _names(character)
        return cls(
            np.array(joints),
            centres,
            radii,
            skin.coordinates[chosen],
            np.isin(joints, feet),
            [names[j] for j in joints],
        )

    def inside(
        self, clip: Clip, terrain: Terrain, allowed: Floats
    ) -> tuple[Indices, Indices, Indices, Floats]:
        """Where a point is more than `allowed` (frames,) past a surface, from its patch's centre.

        Gives the frame, the patch, the triangle and the depth. Feet are meant to be on the ground,
        so they are tried only against what is steep.
        """
        centres = clip.positions[:, self.joints] + rotate(
            clip.rotations[:, self.joints], self.centres
        )
        radii = (self.radii[:, None] - allowed).ravel()
        sphere, triangle, _ = terrain.within(centres.swapaxes(0, 1).reshape(-1, 3), radii)
        sphere = np.unique(sphere[~self.is_foot[sphere // len(clip)] | steep(terrain, triangle)])
        patch, frame = np.divmod(sphere, len(clip))
        points = np.empty((len(sphere), len(_WAYS), 3))
        for each in np.unique(patch):
            points[patch == each] = Skin(self.coordinates[each]).pose(clip[frame[patch == each]])
        starts = np.repeat(centres[frame, patch], len(_WAYS), 0)
        crossed = terrain.crossings(starts, points.reshape(-1, 3))
        past = np.flatnonzero(crossed >= 0)
        # A point that is only just inside one face may be far behind another.
        depths = terrain.distances(points.reshape(-1, 3)[past], crossed[past])
        point, _, nearer = terrain.within(points.reshape(-1, 3)[past], depths)
        np.minimum.at(depths, point, nearer)
        row = past // len(_WAYS)
        deep = depths > allowed[frame[row]]
        return frame[row[deep]], patch[row[deep]], crossed[past[deep]], depths[deep]


def skin_or_tubes(character: Character, size: float) -> Skin:
    """The character's skin, or if its thighs have none, tubes round its bones."""
    skin, rest = character.skin, character.rest
    if skin and np.isin([leg.thigh for leg in character.legs], skin.owners()).all():
        return skin
    at, hips, top = rest.positions[0], pelvis(character, rest)[0], shoulders(character, rest)[0]
    up, right = unit(top - hips), at[character.legs[1].thigh] - at[character.legs[0].thigh]
    chest = character.parents[character.arms[0].upper] if character.arms else HIPS
    tubes = [(HIPS, hips - BARE_THIGH * size * up, (2 * hips + top) / 3, _BARE_TRUNK)]
    tubes += [(chest, (hips + top) / 2, top, _BARE_TRUNK)]
    if (head := character.head) is not None:
        tubes += [(head, at[head], at[head] + _CROWN * size * up, _BARE_TRUNK)]
    for leg in character.legs:
        tubes += [(leg.thigh, at[leg.thigh], at[leg.shin], BARE_THIGH)]
        tubes += [(leg.shin, at[leg.shin], (at[leg.shin] + 5 * at[leg.foot]) / 6, _BARE_SHIN)]
    for arm in character.arms:
        tubes += [(arm.upper, at[arm.upper], at[arm.forearm], _BARE_ARM)]
        tubes += [(arm.forearm, at[arm.forearm], at[arm.hand], _BARE_ARM)]

    angle, along = (grid.ravel() for grid in np.meshgrid(np.arange(12) * np.pi / 6, range(14)))
    coordinates = np.zeros((len(tubes), len(angle), len(at), 4))
    for index, (joint, start, end, radius) in enumerate(tubes):
        out = radius * size * np.array([np.cos(angle), np.sin(angle)])
        tube = np.column_stack([out[0], along / along.max() * length(end - start), out[1]])
        points = start + rotate(basis(np.cross(right, up), end - start), tube)
        coordinates[index, :, joint, :3] = rotate(
            inverse(rest.rotations[0, joint]), points - at[joint]
        )
        coordinates[index, :, joint, 3] = 1
    return Skin(coordinates.reshape(-1, len(at), 4))


def _names(character: Character) -> list[str]:
    names = ["The body"] * len(character.joints)
    parts = [("The head", character.head)] if character.head is not None else []
    parts += [
        each for arm in character.arms for each in (("An arm", arm.upper), ("A hand", arm.hand))
    ]
    parts += [
        each for leg in character.legs for each in (("A leg", leg.thigh), ("A foot", leg.foot))
    ]
    for name, top in parts:
        for joint in character.subtree(top):
            names[joint] = name
    return names
