"""The whole body's bulk, in patches that are quick to try against a scene."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices, Mask, among
from ..motion.character import HIPS, Character, Skin
from ..motion.clip import Clip
from ..motion.pose import leg_length, pelvis, shoulders
from ..motion.rotations import basis, inverse, length, rotate, unit
from ..rigging.surface import DIRECTIONS

BARE_THIGH = 0.08  # Leg lengths of radius, for a rig with no skin: an average build.
_BARE_TRUNK = 0.115  # The same, of the trunk and the head.
_BARE_SHIN = 0.055  # The same.
_BARE_ARM = 0.04  # The same.
_CROWN = 0.22  # Leg lengths from the head joint to the top of a bare head.
_OVERLAP = (0.3, 0.75)  # Patches, at either end: of the body, and of a thin prop with few points.
_PATCH = 0.2  # Leg lengths. A limb is cut into patches this long, which are about convex.


class Part(IntEnum):
    BODY = 0
    HEAD = 1
    ARM = 2
    HAND = 3
    LEG = 4
    FOOT = 5


@dataclass(frozen=True)
class Flesh:
    """Each patch lies within `radii` of a centre, which is at `offsets` in the frame of `joints`.

    `coordinates` (patches, points, joints, 4) are its outermost points, as a `Skin` has them.
    It belongs to one of the `parts`, or is `carried` by it.
    """

    joints: Indices
    offsets: Floats
    radii: Floats
    coordinates: Floats
    parts: Indices
    carried: Mask

    def centres(self, clip: Clip) -> Floats:
        """(frames, patches, 3)."""
        return clip.positions[:, self.joints] + rotate(clip.rotations[:, self.joints], self.offsets)

    def points(self, clip: Clip, frames: Indices, patches: Indices) -> Floats:
        """The outermost points (n, points, 3) of each of some patches, on a frame of its own."""
        keys, which = np.unique(patches * len(clip) + frames, return_inverse=True)
        patches, frames = np.divmod(keys, max(len(clip), 1))
        points = np.empty((len(keys), len(DIRECTIONS), 3))
        starts = np.flatnonzero(np.diff(patches, prepend=-1)).tolist()
        for first, stop in pairwise([*starts, len(keys)]):
            points[first:stop] = self._skins[patches[first]].pose(clip, frames[first:stop])
        return points[which]

    @cached_property
    def _skins(self) -> list[Skin]:
        return [Skin(own) for own in self.coordinates]


@lru_cache(maxsize=1)
def flesh_of(character: Character) -> Flesh:
    """Hems are left out. They are rigged to swing with the legs, but cloth gives way."""
    rest = character.rest
    size = leg_length(character, rest)
    skin, parts = skin_or_tubes(character, size), parts_of(character)
    owners, points = skin.owners(), skin.pose(rest)[0]
    groups = 2 * owners + (0 if skin.carried is None else skin.carried)
    knees = rest.positions[0, [leg.shin for leg in character.legs]].mean(0)
    hangs = (points - knees) @ (pelvis(character, rest)[0] - knees) < 0
    is_hem = (groups % 2 > 0) & ((parts[owners] >= Part.LEG) | hangs & (parts[owners] == Part.BODY))
    own = np.flatnonzero(~is_hem)[np.argsort(groups[~is_hem], kind="stable")]
    at = owners[own]
    local = rotate(inverse(rest.rotations[0])[at], points[own] - rest.positions[0, at])
    outermost = _outermost(local, groups[own], size)
    chosen, local = own[outermost], local[outermost]
    joints, is_carried = np.divmod(groups[chosen[:, 0]], 2)
    offsets = (local.min(1) + local.max(1)) / 2
    radii = length(local - offsets[:, None]).max(1)
    return Flesh(joints, offsets, radii, skin.coordinates[chosen], parts[joints], is_carried > 0)


def _outermost(local: Floats, groups: Indices, size: float) -> Indices:
    """Cut each of the sorted `groups` of points across its longest side. Odd ones are carried.

    Returns the furthest point of each patch in each direction.
    """
    is_first = np.diff(groups, prepend=-1) > 0
    starts, group = np.flatnonzero(is_first), is_first.cumsum() - 1
    low = np.minimum.reduceat(local, starts)
    extents = np.maximum.reduceat(local, starts) - low
    axes, extent = extents.argmax(1)[group], extents.max(1)
    counts = np.maximum(np.rint(extent / (_PATCH * size)), 1).astype(int)
    cuts = local[np.arange(len(local)), axes] - low[group, axes]
    cuts *= (counts / (extent + 1e-9))[group]
    # Patches overlap, or a corner could get in between two. So a point may be in three.
    beside = cuts.astype(int)[:, None] + [-1, 0, 1]
    patches = (group * (counts.max() + 2))[:, None] + beside + 1
    reach = 0.5 + np.take(_OVERLAP, groups % 2)[:, None]
    is_member = np.abs(cuts[:, None] - beside - 0.5) <= reach
    is_member &= np.bincount(patches[:, 1], minlength=patches.max() + 1)[patches] > 0
    order = np.argsort(patches[is_member], kind="stable")
    members, patches = is_member.nonzero()[0][order], patches[is_member][order]
    reaches = DIRECTIONS @ local[members].T
    firsts = [*np.flatnonzero(np.diff(patches, prepend=-1)).tolist(), len(members)]
    furthest = [first + reaches[:, first:stop].argmax(1) for first, stop in pairwise(firsts)]
    return members[np.array(furthest)]


def parts_of(character: Character) -> Indices:
    """Each joint's `Part`."""
    tops = [] if character.head is None else [(Part.HEAD, character.head)]
    for arm in character.arms:
        tops += [(Part.ARM, arm.upper), (Part.HAND, arm.hand)]
    for leg in character.legs:
        tops += [(Part.LEG, leg.thigh), (Part.FOOT, leg.foot)]
    parts = np.full(len(character.joints), Part.BODY)
    for part, top in tops:
        parts[character.subtree(top)] = part
    return parts


def skin_or_tubes(character: Character, size: float) -> Skin:
    """The character's skin, or if its thighs have none, tubes round its bones."""
    skin, rest = character.skin, character.rest
    if skin and among(np.array([leg.thigh for leg in character.legs]), skin.owners()).all():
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
