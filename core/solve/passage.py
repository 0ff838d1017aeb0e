"""One passage of a body among things, as a smooth least-squares problem over its `Leeway`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags, kron

from ..arrays import Floats, Indices, Mask
from ..contacts.contact import Effector
from ..kinematics.arm import arm_sides
from ..kinematics.flesh import Part, flesh_of
from ..kinematics.proximity import Gaps, gaps_between, patch_gaps, with_arms_through
from ..motion.banded import solve_banded
from ..motion.character import HIPS, tempo_of
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders
from ..motion.rotations import dot, inverse, length, rotate, unit
from ..motion.signals import window
from ..terrain.scene import Scene
from ..terrain.terrain import Terrain
from ..terrain.walls import steep
from .leeway import Leeway

_BERTH = 0.018  # Leg lengths that people leave beside a limb that moves at one of them a second.
_FACETS = 0.08  # Share of a patch's radius by which the skin may bulge between its points.
_CUSHION = -0.014  # Leg lengths between a seat and what it bears.
_BEARING = 0.6  # The least upward share of the normal with which it does.
_WATCHED = 0.04  # Leg lengths beyond its berth within which a gap counts in an iteration.
_EXACT = 0.002  # Leg lengths short of a berth that cost one unit.
BRUSHING = 0.004  # Leg lengths short of a berth that are not worth mending.
IN_GOOD_TIME = 1.0  # s before and after a passage that belong to it.
_WALL = 1e4  # The cost of a freedom out of its bounds, beside one within them.
_DAMPING = 0.5  # The cost of a step, beside that of where it leads.
_NUDGE = 1e-3  # For finite differences, in each freedom's own unit.
_ACTIVE_SETS = 5  # Guesses at which gaps bind, in one iteration.


class _Bounds(NamedTuple):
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


def _joined(bounds: list[_Bounds]) -> _Bounds:
    return _Bounds._make(map(np.concatenate, zip(*bounds, strict=True)))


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

    def solve(self, amounts: Floats, growths: Sequence[float]) -> Floats:
        """How far each freedom gives on each look, starting from some `amounts`."""
        (sizes, least, most, _), stiffness = self.leeway.freedoms.T, self._stiffness()
        walls = np.tile(least / sizes, len(amounts)), np.tile(most / sizes, len(amounts))
        for growth in growths:
            posed = self.leeway.given(self.looks, amounts)
            bounds = _joined([self.against_scene(posed, growth), self._against_itself(posed)])
            if bounds.lack.max(initial=0) < BRUSHING * self.size and growth < 1:
                continue
            if not len(bounds.lack):
                break
            slopes = self._slopes(bounds, posed, amounts)
            lack = bounds.lack.clip(None, _WATCHED * self.size) / (_EXACT * self.size)
            found = _least(stiffness, slopes, lack, (amounts / sizes).ravel(), *walls)
            found = np.clip(found.reshape(amounts.shape) * sizes, least, most)
            step, amounts = np.abs((found - amounts) / sizes).max(), found
            if growth == 1 and step < 0.1:
                break
        return amounts

    def depths(self, amounts: Floats) -> Floats:
        """How deep the body is in the scene on each look, but for what a seat bears."""
        bounds, depths = (
            self.against_scene(self.leeway.given(self.looks, amounts), 1.0),
            0 * self.times,
        )
        is_borne = np.isin(bounds.joint, self.borne) & (self.free[bounds.look, Effector.SEAT] < 0.5)
        np.maximum.at(depths, bounds.look, bounds.depth * ~is_borne)
        return depths

    @property
    def fade(self) -> Floats:
        """On each look, the share of its amounts that lets a passage join the frames round it."""
        first, last = self.looks[[0, -1]]
        ends = np.where([first > 0, last < len(self.leeway.clip) - 1], self.times[[0, -1]], np.inf)
        fade = IN_GOOD_TIME / 2 * tempo_of(self.size)
        start = ends[0] + fade if first else -np.inf
        return window(self.times, start, ends[1] - fade, fade)

    def against_scene(self, posed: Clip, growth: float) -> _Bounds:
        flesh, found = self.flesh, []
        drawn_in = self._drawn_in(posed, growth)
        reach = flesh.radii + self.berths + _WATCHED * self.size
        for terrain, surface in self.scene.pieces():
            seen = posed if surface is None else surface.clip_from_world(posed, self.times)
            turns = np.eye(3)[None] if surface is None else surface.at(self.times)[0]
            turns = np.broadcast_to(turns, (len(posed), 3, 3))
            shifts = rotate(inverse(turns)[:, None], drawn_in)
            near = patch_gaps(flesh, seen, terrain, reach, shifts)
            if growth == 1:
                near = with_arms_through(self.character, seen, terrain, near)
            look, patch, gaps, triangle = near
            centres = (flesh.centres(seen) + shifts)[look, patch]
            offsets = gaps.nearest - centres
            nearest = flesh.centres(posed)[look, patch] + rotate(turns[look], offsets)
            counts = is_obstacle(terrain, triangle, flesh.parts[patch], centres, self.ground[look])
            # How deep the seat bears the body is the sit's own business.
            is_under = (gaps.normal[:, 2] > _BEARING) & (self.free[look, Effector.SEAT] < 0.5)
            counts &= ~(is_under & np.isin(flesh.joints[patch], self.borne))
            gaps = Gaps(
                np.where(counts, gaps.width, np.inf), rotate(turns[look], gaps.normal), nearest
            )
            found.append(self._bounds(look, patch, 0 * look - 1, gaps, self.berths[look, patch]))
        return _joined(found)

    def _against_itself(self, posed: Clip) -> _Bounds:
        """Forearms come no further into the trunk than they were, nor one leg into the other."""
        flesh, character, was = self.flesh, self.character, self.leeway.clip[self.looks]
        lower = np.isin(
            flesh.joints, [j for arm in character.arms for j in (arm.forearm, arm.hand)]
        )
        left, right = (np.isin(flesh.joints, character.subtree(g.thigh)) for g in character.legs)
        is_arm = np.isin(flesh.parts, (Part.ARM, Part.HAND))
        one, other = np.nonzero(np.outer(lower, ~is_arm) | np.outer(left, right))
        centres, before = flesh.centres(posed), flesh.centres(was)
        apart = length(centres[:, one] - centres[:, other]) - flesh.radii[one] - flesh.radii[other]
        look, pair = np.nonzero(apart < 0)
        one, other = one[pair], other[pair]
        now, then = (
            gaps_between(
                flesh.points(clip, look, one),
                flesh.points(clip, look, other),
                unit(at[look, one] - at[look, other]),
            )
            for clip, at in ((posed, centres), (was, before))
        )
        berths = np.minimum(then.width, 0) + _CUSHION * self.size
        return self._bounds(look, one, flesh.joints[other], now, berths)

    def _bounds(
        self, look: Indices, patch: Indices, other: Indices, gaps: Gaps, berths: Floats
    ) -> _Bounds:
        lack = berths - gaps.width
        depth = np.minimum(lack, _FACETS * self.flesh.radii[patch] - gaps.width)
        every = look, self.flesh.joints[patch], other, gaps.normal, gaps.nearest, lack, depth
        return _Bounds._make(each[lack > -_WATCHED * self.size] for each in every)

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
            eased = free * berths[:, own] - (1 - free) * _WATCHED * self.size * (effector > 1)
            berths[:, own] = np.where(free < 0.2, -self.size, eased)
        return berths

    def _drawn_in(self, posed: Clip, growth: float) -> Floats:
        """The move (looks, patches, 3) to the chest, or for a leg to the plumb line."""
        hips, centres = pelvis(self.character, posed), self.flesh.centres(posed)
        ways = ((hips + 2 * shoulders(self.character, posed)) / 3)[:, None] - centres
        is_leg = self.flesh.parts >= Part.LEG
        ways[:, is_leg] = (hips[:, None] - centres[:, is_leg]) * [1, 1, 0]
        # Knees that are under a table did not get there through its top.
        return np.multiply((1 - growth) * ways, self.free[:, Effector.SEAT, None, None])

    def _slopes(self, bounds: _Bounds, posed: Clip, amounts: Floats) -> csr_array:
        """How each gap opens with each freedom on each look, both in units of their cost."""
        sizes, count = self.leeway.freedoms[:, 0], amounts.shape[1]
        used, which = np.unique(bounds.look, return_inverse=True)
        trials = (amounts[used, None] + _NUDGE * np.eye(count)).reshape(-1, count)
        nudged = self.leeway.given(np.repeat(self.looks[used], count), trials)
        rows = which[:, None] * count + np.arange(count)

        def opening(joint: Indices) -> Floats:
            at = bounds.look, joint
            local = rotate(inverse(posed.rotations[at]), bounds.nearest - posed.positions[at])
            to = rows, joint[:, None]
            moved = nudged.positions[to] + rotate(nudged.rotations[to], local[:, None])
            return dot(moved - bounds.nearest[:, None], bounds.normal[:, None])

        slopes = opening(bounds.joint) - (bounds.other >= 0)[:, None] * opening(bounds.other)
        slopes *= (np.abs(slopes) > 1e-3 * _NUDGE) * sizes / (_NUDGE * _EXACT * self.size)
        row, column = np.nonzero(slopes)
        places = row, bounds.look[row] * count + column
        return csr_array((slopes[row, column], places), shape=(len(slopes), amounts.size))

    def _stiffness(self) -> csr_array:
        """Each freedom is a critically damped spring."""
        steps, lags = np.diff(self.times), self.leeway.freedoms[:, 3] * tempo_of(self.size)

        def derivative(gaps: Floats) -> csr_array:
            return csr_array(diags([-1 / gaps, 1 / gaps], [0, 1], (len(gaps), len(gaps) + 1)))

        speed = derivative(steps)
        change = derivative((steps[1:] + steps[:-1]) / 2) @ speed
        springs = kron(speed.T @ speed, diags(2 * lags**2)) + kron(
            change.T @ change, diags(lags**4)
        )
        return csr_array(springs + diags(np.ones(springs.shape[0])))


def _least(
    stiffness: csr_array, slopes: csr_array, lack: Floats, now: Floats, least: Floats, most: Floats
) -> Floats:
    """The cheapest amounts, near to those `now`, that open each gap by what it lacks."""
    wanted, amounts = lack + slopes @ now, now
    for _ in range(_ACTIVE_SETS):
        binding = np.flatnonzero(slopes @ amounts < wanted)
        rows, within = csr_array(slopes[binding]), np.clip(amounts, least, most)
        walls = _WALL * (within != amounts)
        system = (stiffness + rows.T @ rows + diags(walls + _DAMPING)).tocoo()
        lower = system.row >= system.col
        lags = (system.row - system.col)[lower]
        bands = np.zeros((lags.max() + 1, len(now)), order="F")
        bands[lags, system.col[lower]] = system.data[lower]
        amounts = solve_banded(bands, rows.T @ wanted[binding] + walls * within + _DAMPING * now)
    return amounts
