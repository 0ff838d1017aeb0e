"""The gaps between a body and the things that it passes, and between its own parts."""

from copy import copy
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..contacts.contact import Effector
from ..kinematics.arm import arm_sides
from ..kinematics.flesh import Part, flesh_of
from ..kinematics.proximity import Gaps, gaps_between, patch_gaps, with_arms_through
from ..motion.character import HIPS, tempo_of
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders
from ..motion.rotations import inverse, length, rotate, unit
from ..terrain.scene import Scene
from ..terrain.terrain import Terrain
from ..terrain.walls import steep
from .leeway import Leeway

_BERTH = 0.018  # Leg lengths that people leave beside a limb that moves at one of them a second.
_FACETS = 0.08  # Share of a patch's radius by which the skin may bulge between its points.
_CUSHION = -0.014  # Leg lengths between a seat and what it bears.
_BEARING = 0.6  # The least upward share of the normal with which it does.
WATCHED = 0.04  # Leg lengths beyond its berth within which a gap counts in an iteration.


class Bounds(NamedTuple):
    """On a `look`, a `joint` must move its point `nearest` along `normal` by `lack`.

    That is beside the `other` joint, or -1 for the scene. It `depth` deep in that, or clear of it.
    """

    look: Indices
    joint: Indices
    other: Indices
    normal: Floats
    nearest: Floats
    lack: Floats
    depth: Floats

    @classmethod
    def joined(cls, parts: list["Bounds"]) -> "Bounds":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def only(self, rows: Indices | Mask) -> "Bounds":
        return Bounds._make(each[rows] for each in self)


def is_obstacle(
    terrain: Terrain, triangles: Indices, parts: Indices, centres: Floats, ground: Floats
) -> Mask:
    """Legs are meant to be among the ground, and feet on it. A ramp is as high as it is there."""
    tops, is_steep = (
        terrain.vertices[terrain.triangles[triangles], 2].max(1),
        steep(terrain, triangles),
    )
    if len(slopes := np.flatnonzero((parts == Part.LEG) & (tops > ground) & ~is_steep)):
        tops[slopes] = terrain.nearest(centres[slopes], triangles[slopes])[:, 2]
    return (parts < Part.LEG) | ((tops > ground) & ((parts < Part.FOOT) | is_steep))


class Passage:
    """Some frames of a clip, the `looks`, among the things in a scene."""

    def __init__(self, leeway: Leeway, looks: Indices, ground: Floats, scene: Scene) -> None:
        self.leeway, self.looks, self.ground, self.scene = leeway, looks, ground[looks], scene
        self.character, self.size = leeway.plan.character, leeway.plan.size
        self.flesh, self.times = flesh_of(self.character), looks / leeway.clip.fps
        self.free = leeway.free[looks]
        self.borne = [HIPS, *(leg.thigh for leg in self.character.legs)]
        self.berths = self._berths()

    def part(self, looks: Indices) -> "Passage":
        part = copy(self)
        for name in ("looks", "ground", "times", "free", "berths"):
            setattr(part, name, getattr(self, name)[looks])
        return part

    def depths(self, amounts: Floats) -> Floats:
        """How deep the body is in the scene on each look, but for what a seat bears."""
        bounds, depths = (
            self.against_scene(self.leeway.given(self.looks, amounts), 1.0),
            0 * self.times,
        )
        is_borne = np.isin(bounds.joint, self.borne) & (self.free[bounds.look, Effector.SEAT] < 0.5)
        np.maximum.at(depths, bounds.look, bounds.depth * ~is_borne)
        return depths

    def against_scene(self, posed: Clip, growth: float) -> Bounds:
        flesh, found = self.flesh, []
        own = flesh.centres(posed)
        drawn_in = self._drawn_in(posed, own, growth)
        reach = flesh.radii + self.berths + WATCHED * self.size
        for terrain, surface in self.scene.pieces():
            seen = posed if surface is None else surface.clip_from_world(posed, self.times)
            turns = np.eye(3)[None] if surface is None else surface.at(self.times)[0]
            turns = np.broadcast_to(turns, (len(posed), 3, 3))
            shifts = rotate(inverse(turns)[:, None], drawn_in)
            near = patch_gaps(flesh, seen, terrain, reach, shifts)
            if growth == 1:
                near = with_arms_through(self.character, seen, terrain, near)
            look, patch, gaps, triangle = near
            centres = (own if surface is None else flesh.centres(seen))[look, patch]
            centres += shifts[look, patch]
            offsets = gaps.nearest - centres
            nearest = own[look, patch] + rotate(turns[look], offsets)
            counts = is_obstacle(terrain, triangle, flesh.parts[patch], centres, self.ground[look])
            # How deep the seat bears the body is the sit's own business.
            is_under = (gaps.normal[:, 2] > _BEARING) & (self.free[look, Effector.SEAT] < 0.5)
            counts &= ~(is_under & np.isin(flesh.joints[patch], self.borne))
            gaps = Gaps(
                np.where(counts, gaps.width, np.inf), rotate(turns[look], gaps.normal), nearest
            )
            found.append(self._bounds(look, patch, 0 * look - 1, gaps, self.berths[look, patch]))
        return Bounds.joined(found)

    def against_itself(self, posed: Clip, looks: Indices) -> Bounds:
        """Forearms come no further into the trunk than they were, nor one leg into the other."""
        flesh, character = self.flesh, self.character
        posed, was = posed[looks], self.leeway.clip[self.looks[looks]]
        lower = np.isin(
            flesh.joints, [j for arm in character.arms for j in (arm.forearm, arm.hand)]
        )
        left, right = (np.isin(flesh.joints, character.subtree(g.thigh)) for g in character.legs)
        is_arm = np.isin(flesh.parts, (Part.ARM, Part.HAND))
        one, other = np.nonzero(np.outer(lower, ~is_arm) | np.outer(left, right))
        centres, before = flesh.centres(posed), flesh.centres(was)
        apart = length(centres[:, one] - centres[:, other]) - flesh.radii[one] - flesh.radii[other]
        look, pair = np.nonzero(apart < 0)
        pairs = np.array([look, one[pair], other[pair]])

        def gaps(clip: Clip, at: Floats, look: Indices, one: Indices, other: Indices) -> Gaps:
            both = flesh.points(clip, np.tile(look, 2), np.append(one, other))
            normal = unit(at[look, one] - at[look, other])
            return gaps_between(both[: len(look)], both[len(look) :], normal)

        now = gaps(posed, centres, *pairs)
        is_close = now.width < (WATCHED + _CUSHION) * self.size
        (look, one, other), now = pairs[:, is_close], Gaps._make(each[is_close] for each in now)
        berths = np.minimum(gaps(was, before, look, one, other).width, 0) + _CUSHION * self.size
        return self._bounds(looks[look], one, flesh.joints[other], now, berths)

    def _bounds(
        self, look: Indices, patch: Indices, other: Indices, gaps: Gaps, berths: Floats
    ) -> Bounds:
        lack = berths - gaps.width
        depth = np.minimum(lack, _FACETS * self.flesh.radii[patch] - gaps.width)
        every = look, self.flesh.joints[patch], other, gaps.normal, gaps.nearest, lack, depth
        return Bounds(*every).only(lack > -WATCHED * self.size)

    def _berths(self) -> Floats:
        """The room that each patch wants on each look. What rests on something wants none."""
        flesh, character, clip = self.flesh, self.character, self.leeway.clip
        before, after = (
            flesh.centres(clip[np.clip(self.looks + way, 0, len(clip) - 1)]) for way in (-1, 1)
        )
        speed = length(after - before) * clip.fps / 2 * tempo_of(self.size) / self.size
        berths = (
            _BERTH * self.size * np.minimum(speed, 1) * np.where(flesh.parts < Part.LEG, 1, 0.5)
        )
        berths += _FACETS * flesh.radii * (flesh.parts != Part.FOOT)
        seated = 1 - self.free[:, [Effector.SEAT]]
        borne = np.isin(flesh.parts, (Part.BODY, Part.LEG))
        berths += seated * (np.where(borne, _CUSHION * self.size, 0) - berths)
        limbs = [(leg.foot, side) for side, leg in enumerate(character.legs)]
        for arm, side in zip(character.arms, arm_sides(character), strict=True):
            limbs.append((arm.hand, Effector.LEFT_PALM + side))
            held = 1 - self.free[:, [Effector.LEFT_PALM + side]]
            forearm = (flesh.joints == arm.forearm) * held
            berths += forearm * (_FACETS / 2 * flesh.radii - berths)
        for joint, effector in limbs:
            own, free = np.isin(flesh.joints, character.subtree(joint)), self.free[:, [effector]]
            eased = free * berths[:, own] - (1 - free) * WATCHED * self.size * (effector > 1)
            berths[:, own] = np.where(free < 0.2, -self.size, eased)
        return berths

    def _drawn_in(self, posed: Clip, centres: Floats, growth: float) -> Floats:
        """The move (looks, patches, 3) to the chest, or for a leg to the plumb line."""
        hips = pelvis(self.character, posed)
        ways = ((hips + 2 * shoulders(self.character, posed)) / 3)[:, None] - centres
        is_leg = self.flesh.parts >= Part.LEG
        ways[:, is_leg] = (hips[:, None] - centres[:, is_leg]) * [1, 1, 0]
        # Knees that are under a table did not get there through its top.
        return np.multiply((1 - growth) * ways, self.free[:, Effector.SEAT, None, None])
