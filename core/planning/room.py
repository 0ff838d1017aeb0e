"""How much room a line leaves over it and beside it, and how a body fits into that."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..arrays import Floats, Indices, Mask
from ..kinematics.joint_limits import max_step
from ..kinematics.stoop import DEPTHS
from ..motion.banded import roughness, solve_banded
from ..motion.rotations import UP, length, right_of
from ..terrain.terrain import Terrain
from ..terrain.walls import ceilings, wall_spans
from .bulk import TURNS, Bulk
from .survey import SPACING, Obstacle, too_low, too_narrow

EVERY = 4  # Stations from one look to the next.
ELBOW_ROOM = 0.5  # Leg lengths from a wall at which an arm swings freely.
SQUEEZE = 0.018  # Leg lengths on each side of a body in the narrowest gap.

_EASY = 0.04  # The same, with no need to turn further: people turn at 1.3 widths (Warren, Whang).
_SUPPLE = 0.07  # Leg lengths by which the chest can stand off the hips, to thread a gap.
_WALL_SPACING = 0.04  # Leg lengths between points on a wall: less than a chair's leg is thick.
_BODY_DEPTH = 0.16  # Leg lengths ahead and behind within which a thing is beside the body.
_UNDER_HEAD = np.array([-0.09, 0, 0.09])  # Leg lengths to the right at which headroom is taken.
_STOOPED_LENGTH = 0.3  # Leg lengths of ground ahead and behind that a stooping body stands on.
_LANES = np.linspace(-0.5, 0.5, 21)  # Leg lengths to the right at which the ground is tried.
_FOOT_LANES = 4  # On either side of the line, that the feet use.
_SWERVE = 0.45  # Leg lengths over which a shift of the line dies away.


@dataclass(frozen=True)
class Room:
    """On each look: the least `turn` and `stoop` that fit, as indices, and the nearest walls.

    Those are `gaps` (looks, 2) away on the left and the right, and leave the body `slack`.
    `obstacle` is the first place where nothing fits.
    """

    turn: Indices
    stoop: Indices
    gaps: Floats
    slack: Floats
    obstacle: Obstacle | None


def measure_room(terrain: Terrain, looks: Floats, headings: Floats, bulk: Bulk) -> Room | None:
    """At points (n, 3) on the ground. It is None in the open."""
    size, far = bulk.size, 0.3 * bulk.size + max(ELBOW_ROOM * bulk.size, bulk.height / 4)
    ahead = maximum_filter1d(looks[:, 2], 2 * round(1.5 * far / size / (EVERY * SPACING)) + 1)
    low, high = looks - far, looks + np.array([far, far, bulk.height])
    low[:, 2] = np.maximum(looks[:, 2] + max_step(size), ahead + SQUEEZE * size)
    if not len(terrain.boxed(low, high)):
        return None
    postures, each = bulk.postures(), np.arange(len(looks))
    walls = _nearest_walls(terrain, looks, headings, postures.heights, far, size)
    gaps = np.minimum(length((walls - looks[:, None, None])[..., :2]), far)

    probes = looks[:, None] + size * _UNDER_HEAD[:, None] * right_of(headings)[:, None]
    probes += bulk.lowest * 0.8 * UP
    ceiling = ceilings(terrain, probes.reshape(-1, 3), bulk.height - 0.8 * bulk.lowest, size)
    ceiling = ceiling.reshape(len(looks), -1)
    # A wall that stands right beside the head is no ceiling.
    ceiling = np.where(ceiling < probes[..., 2] + 0.1 * bulk.lowest, np.inf, ceiling).min(1)
    span = 2 * round(_STOOPED_LENGTH / (EVERY * SPACING)) + 1
    headroom = minimum_filter1d(ceiling, span) - maximum_filter1d(looks[:, 2], span)
    needs = np.maximum(postures.needs, bulk.lowest)
    too_tall = needs > np.maximum(headroom, bulk.lowest)[:, None, None] + 1e-9
    stoops = np.minimum(too_tall.sum(2), len(DEPTHS) - 1)

    slacks = gaps[:, None] - postures.reaches[np.arange(len(TURNS)), stoops]
    slack = slacks.min(2)
    spare = np.minimum(slacks.sum(3).min(2), slack.sum(2) + _SUPPLE * size)
    spare[too_tall.all(2)] = -size
    turn = (
        spare >= np.minimum(2 * _EASY * size, spare.max(1, keepdims=True) - 1e-3 * size)
    ).argmax(1)

    obstacle, lack = None, 2 * SQUEEZE * size - spare.max(1)
    if (is_low := ceiling - maximum_filter1d(looks[:, 2], span) < bulk.lowest).any():
        at = int(np.where(is_low, headroom, np.inf).argmin())
        name = terrain.name_near(np.append(looks[at, :2], ceiling[at]), size)
        obstacle = too_low(name, looks[at], headroom[at], bulk)
    elif lack.max() > 0:
        at = int(lack.argmax())
        tight = (gaps[at] - postures.reaches[turn[at], stoops[at, turn[at]]]).argmin(0)
        ends = walls[at, tight, [0, 1]]
        names = [terrain.name_near(end, size) for end in ends if np.isfinite(end).all()]
        width = gaps[at, tight, [0, 1]].sum()
        obstacle = too_narrow(names, looks[at], width, width + lack[at], headroom[at], bulk)
    return Room(turn, stoops[each, turn], gaps.min(1), slack[each, turn], obstacle)


def sidestep(
    terrain: Terrain,
    points: Floats,
    headings: Floats,
    room: Room | None,
    size: float,
    wish: Floats | None = None,
) -> Floats:
    """How far to the right each look goes, to keep the feet on the line's level and off walls.

    Where there is room, it goes as far as a `wish` that is a number.
    """
    looks = np.arange(0, len(points), EVERY)
    wanted, firmness = np.zeros(len(looks)), np.zeros(len(looks))
    if room:
        short = np.minimum(ELBOW_ROOM * size - room.gaps, ELBOW_ROOM / 2 * size - room.slack)
        short = np.maximum(short, 3 * _EASY * size - room.slack).clip(0)
        middle = (room.slack[:, 1] - room.slack[:, 0]) / 2
        wanted = np.clip(middle, -short[:, 1], short[:, 0])
        left = np.minimum(room.slack[:, 0] + wanted, room.slack[:, 1] - wanted).clip(0)
        firmness = short.any(1) * (size / (left + _EASY * size)) ** 2
    if wish is not None and (is_wished := np.isfinite(wish)).any():
        least, most = (
            (-np.inf, np.inf) if room is None else (room.slack - _EASY * size).T * [[-1], [1]]
        )
        is_wished &= least < most
        wanted = np.where(is_wished, np.clip(wish, least, most), wanted)
        firmness = np.where(is_wished, _EASY**-1, firmness)
    fits = _footing(terrain, points, looks, right_of(headings), size)
    shifts = _LANES[_FOOT_LANES:-_FOOT_LANES] * size
    misses = np.abs(shifts - wanted[:, None])
    nearest = np.where(fits, misses, np.inf).argmin(1)
    # Between walls the body decides, and the feet make do.
    is_moved = (nearest != misses.argmin(1)) & fits.any(1) & (firmness < (3 * _EASY) ** -2)
    wanted, firmness = np.where(is_moved, shifts[nearest], wanted), firmness + is_moved * _EASY**-2
    if not wanted.any() or len(looks) < 3:
        return wanted
    lag = _SWERVE / (EVERY * SPACING)
    bands = roughness(2, np.full(len(looks) - 2, lag**4))
    bands += roughness(1, np.full(len(looks) - 1, 2 * lag**2))
    bands[0] += 1 + firmness
    return solve_banded(bands, firmness * wanted)


def _nearest_walls(
    terrain: Terrain, looks: Floats, headings: Floats, heights: Floats, far: float, size: float
) -> Floats:
    """In each band between `heights`, the nearest point on each side: (looks, bands, 2, 3)."""
    nearest = np.full((len(looks) * (len(heights) - 1) * 2, 3), np.inf)
    lows, highs = looks[None] + np.array([[[-far, -far, heights[0]]], [[far, far, heights[-1]]]])
    feet, tops = wall_spans(terrain, lows, highs, _WALL_SPACING * size)
    from scipy.spatial import KDTree  # Slow to import, and open ground needs none.

    near = KDTree(looks[:, :2]).sparse_distance_matrix(
        KDTree(feet[:, :2], balanced_tree=False), far, output_type="ndarray"
    )
    look, wall = near["i"].copy(), near["j"].copy()
    # As complex numbers, one product turns each offset into its look's frame.
    seen = (feet[:, :2] @ [1, 1j]).take(wall) - (looks[:, :2] @ [1, 1j]).take(look)
    seen *= np.exp(-1j * headings).take(look)
    along = np.abs(seen.imag)
    # What hangs right over the way is ducked under, not passed.
    beside = np.flatnonzero((along < _BODY_DEPTH * size) & (np.abs(seen.real) > 0.2 * along))
    order = beside[np.argsort(-near["v"][beside])]
    look, wall, across = look[order], wall[order], seen.real[order]
    bottoms = np.maximum((feet[wall, 2] - looks[look, 2])[:, None], heights[:-1])
    within = bottoms < np.minimum((tops[wall] - looks[look, 2])[:, None] + 1e-9, heights[1:])
    under, roof = np.abs(across) < _UNDER_HEAD[-1] * size, np.full(len(looks), np.inf)
    np.minimum.at(roof, look[under], np.where(within, bottoms, np.inf)[under].min(1))
    # What stands on the floor, as a fence's pale does, must be passed, unless the way ends there.
    stands = under & within[:, 0] & (bottoms[:, 0] == heights[0])
    is_passed = np.minimum(look, len(looks) - 1 - look) > 2 * _BODY_DEPTH / (EVERY * SPACING)
    roof[look[stands & is_passed]] = np.inf
    pair, band = np.nonzero(within & (bottoms < roof[look, None] - _WALL_SPACING * size))
    nearest[(look[pair] * (len(heights) - 1) + band) * 2 + (across[pair] > 0)] = np.column_stack(
        [feet[wall[pair], :2], bottoms[pair, band] + looks[look[pair], 2]]
    )
    return nearest.reshape(len(looks), -1, 2, 3)


def _footing(terrain: Terrain, points: Floats, looks: Indices, right: Floats, size: float) -> Mask:
    """For each look and each shift, whether the ground under both feet is the line's own."""
    fits = np.ones((len(looks), len(_LANES) - 2 * _FOOT_LANES), bool)
    floor = terrain.open_floor(points, _LANES[-1] * size, points[:, 2] + max_step(size))
    rest = np.flatnonzero(floor[looks] != points[looks, 2])
    looks, right = looks[rest], right[rest]
    probes = points[looks, None] + _LANES[:, None] * size * right[:, None]
    heights = terrain.height_under(probes, points[looks, 2] + max_step(size))
    # Stairs met at an angle reach the same level a little earlier or later in each lane.
    nearby = points[np.clip(looks[:, None] + np.arange(-28, 29, EVERY), 0, len(points) - 1), 2]
    misfit = np.abs(heights[..., None] - nearby[:, None]).min(-1) / size
    sound = misfit < 0.06 + 0.45 * np.abs(_LANES) * (np.ptp(nearby, axis=1) < 0.06 * size)[:, None]
    fits[rest] = sliding_window_view(sound, 2 * _FOOT_LANES + 1, axis=1).all(-1)
    return fits
