"""The room that a body needs: upright, stooped, and turned side on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..arrays import Floats
from ..gait import idle
from ..gait.cycle import Cycle
from ..kinematics.flesh import Part, flesh_of
from ..kinematics.joint_limits import max_step
from ..kinematics.stoop import DEPTHS, stoop, straighten
from ..motion.character import Skin
from ..motion.clip import Clip
from ..motion.pose import pelvis, shoulders
from ..motion.retime import to_world
from ..motion.rotations import forward_of, right_of

TURNS = np.radians(np.arange(0, 91, 7.5))
"""The turns to the left that are tried."""
OVER_HEAD = 0.045  # Leg lengths kept over the head, for the bob of a step.

_LOWEST = 0.65  # Share of its height that a body walks under. Any lower, people crawl.
_UNKNOWN_HEIGHT = 1.75  # Leg lengths that a body of unknown shape is taken to need.
_UNKNOWN_WIDTH = 0.2  # The same, across.


@dataclass(frozen=True)
class Postures:
    """For each of the `TURNS` and the stoop's `DEPTHS`, the headroom that it `needs`.

    `reaches` (turns, depths, bands, 2) is how far it stands out to the left and the right of its
    way. The bands lie between `heights` over the ground: the hips, the chest and the head.
    """

    needs: Floats
    reaches: Floats
    heights: Floats


@dataclass(frozen=True)
class Bulk:
    """A body with legs of this `size` walks upright under `height`, and stoops under `lowest`.

    Its `postures` are worked out when something first comes near.
    """

    size: float
    height: float
    lowest: float
    postures: Callable[[], Postures]

    @classmethod
    def of(cls, cycle: Cycle) -> "Bulk":
        walking = to_world(cycle.loop.calmed(0).local[:1], cycle.character.parents)
        tops = _posed(cycle, walking, np.arange(2.0), np.zeros(2))[..., 2].max(1)
        height, lowest = tops + OVER_HEAD * cycle.size
        postures = cache(partial(_postures, cycle, height, lowest))
        return cls(cycle.size, height, max(lowest, _LOWEST * tops[0]), postures)

    @classmethod
    def unbending(cls, size: float) -> "Bulk":
        """For a body that is not ours to bend or turn."""
        height, shape = _UNKNOWN_HEIGHT * size, (len(TURNS), len(DEPTHS))
        reaches = np.full((*shape, 1, 2), _UNKNOWN_WIDTH / 2 * size)
        postures = Postures(np.full(shape, height), reaches, np.array([max_step(size), height]))
        return cls(size, height, height, lambda: postures)


def _posed(cycle: Cycle, standing: Clip, depths: Floats, turns: Floats) -> Floats:
    """Points (poses, n, 3) on what cannot be moved out of the way, as an arm or a sword can."""
    character, flesh = cycle.character, flesh_of(cycle.character)
    clip = standing[np.zeros(len(depths), int)]
    straighten(character, clip, 0 * depths, np.sin(turns) ** 2)
    stoop(character, clip, depths, 0 * depths, cycle.size, np.sin(turns) ** 2)
    kept = np.isin(flesh.parts, (Part.BODY, Part.HEAD))
    kept |= np.isin(flesh.joints, [leg.thigh for leg in character.legs])
    for arm in character.arms:
        own = np.flatnonzero((flesh.joints == arm.upper) & ~flesh.carried)
        kept[own[np.argsort(np.abs(flesh.offsets[own]).sum(1))[:1]]] = True
    return Skin(np.concatenate(flesh.coordinates[kept])).pose(clip)


def _postures(cycle: Cycle, height: float, lowest: float) -> Postures:
    stand = idle.standing(cycle, idle.usual_footing(cycle), alive=False)
    standing = to_world(stand.loop.local, cycle.character.parents)
    turns, depths = (grid.ravel() for grid in np.meshgrid(TURNS, DEPTHS, indexing="ij"))
    points, size = _posed(cycle, standing, depths, turns), cycle.size
    hips, neck = (at(cycle.character, standing)[0, 2] for at in (pelvis, shoulders))
    heights = np.array([max_step(size), (2 * hips + neck) / 3, neck + 0.1 * size, height])
    heights = np.maximum.accumulate(heights)
    # The feet are in the lowest band, since whatever is beside the hips mostly stands on the floor.
    sole, ways = cycle.soles[0], right_of(-turns)
    feet = np.outer([sole.heel, sole.tip], forward_of(0.0))
    points = np.concatenate([points, np.broadcast_to(feet, (len(points), 2, 3))], 1)
    across = np.einsum("pnx,px->pn", points, ways)[..., None, None] * [-1, 1]
    z, overlap = points[..., 2, None], 0.06 * size
    within = (z > np.append(-np.inf, heights[1:-1] - overlap)) & (z < heights[1:] + overlap)
    reaches = np.where(within[..., None], across, -size).max(1)
    shape = len(TURNS), len(DEPTHS)
    needs = np.minimum.accumulate(points[..., 2].max(1).reshape(shape), 1)
    # A walk is lower than a stand, so its own two heights set the scale.
    needs = height - (height - lowest) * (needs[0, 0] - needs) / max(np.ptp(needs[0]), 1e-9)
    return Postures(needs, reaches.reshape(*shape, -1, 2), heights)
