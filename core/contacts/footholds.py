"""How well a sole would rest at each of many places."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..errors import SurefootError, place
from ..kinematics.joint_limits import max_step
from ..kinematics.sole import Sole
from ..motion.rotations import about_z, forward_of, on_slope, place_points, right_of, rotate, unit
from ..motion.signals import ease
from ..terrain.resting import resting_slope
from ..terrain.terrain import Terrain
from .contact import Contact, Foothold

UNSOUND = 30.0
"""A cost from which a foothold is only a last resort."""

ROWS = 12  # Probes along a sole: about 2 cm apart, so that no nosing falls between.
_LEAST_SUPPORT = 0.3  # Share of a sole's length: the ball alone.
_SAME_TREAD = 0.014  # Leg lengths under a sole within which the ground still bears it.
_OVERHEAD = 0.35  # Leg lengths over a place, from which a thing may hang over the foot.
_PIT = 2.0  # Leg lengths under a place at which there is as good as no ground.
_BUMP = 0.008  # Leg lengths of unevenness that cost one unit.
_USUAL_GAP = 0.035  # Leg lengths that people leave between the toes and a riser.
_HEEL_ROOM = 0.2  # Leg lengths behind a heel that the calf needs, on the way down.
_GAPS = np.array([0.012, 0.026, 0.045, 0.075, 0.13, 0.2, 0.28])  # Leg lengths past toe and heel.
_STEEPEST = 1.1  # The rise over the run of a slope that a sole still holds on.
# Where a foot may go instead, in leg lengths to its right and ahead.
_MOVES = np.stack(np.meshgrid([0, -0.07, 0.07, -0.14, 0.14], np.arange(-24, 25) / 80, 0.0), -1)
_MOVE_COST = 60.0  # For each squared leg length, so that a foot moves no further than it must.
_SOUND = 0.5  # A cost under which no better place is looked for.
FAIR = 2.0  # A cost that any mere curve of the ground stays under.


@dataclass(frozen=True)
class Footholds:
    """For each place: its `cost` (inf where no foot can stand), `height` and `support`."""

    cost: Floats
    height: Floats
    support: Floats


def score_footholds(
    terrain: Terrain, sole: Sole, places: Floats, headings: Floats, size: float
) -> Footholds:
    """`places` (n, 3) are the sole's middle, at about the level of the ground."""
    reach = sole.half_length + sole.half_width + sole.toe_swing + _GAPS[-1] * size
    floor = terrain.open_floor(places, reach, places[:, 2] + max_step(size))
    scores = Footholds(np.zeros(len(places)), floor, np.ones(len(places)))
    if len(rest := np.flatnonzero(~(floor > places[:, 2] - _PIT * size))):
        felt = _felt(terrain, sole, places[rest], headings[rest], size)
        scores.cost[rest], scores.height[rest], scores.support[rest] = felt
    return scores


def _felt(
    terrain: Terrain, sole: Sole, places: Floats, headings: Floats, size: float
) -> tuple[Floats, Floats, Floats]:
    """The fields of `Footholds`, by probes all over the sole and beyond its ends."""
    along = np.linspace(-sole.half_length, sole.half_length, ROWS)
    beyond = sole.half_length + _GAPS * size
    # The usual gap has room for a thin toe cap to swing in. More would push the heel off the tread.
    thick_toe = sole.toe_swing * (sole.toe_swing > _USUAL_GAP * size)
    rows = np.concatenate([-beyond[::-1], along, beyond + thick_toe])
    under = slice(len(beyond), -len(beyond))
    heights, lanes = _probe(terrain, sole, places, headings, rows, size)
    slope, above, level = _tread(heights, rows, lanes, under)
    borne = above[:, under] > -_SAME_TREAD * size

    first, last = _extent(borne.sum(2) >= 2)
    support = np.maximum(last - first, 0) / (ROWS - 1)
    ball = min(sole.ball[1] + 0.015 * size, sole.tip) if sole.toes_bend else sole.tip
    past_edge = np.maximum(ball - along[last], 0) / sole.half_length
    lopsided = np.abs(borne[..., 0].mean(1) - borne[..., 2].mean(1))
    cost = 4 * (1 - support) ** 2 + 400 * np.maximum(0.7 - support, 0) ** 2 + 2 * lopsided**2
    cost += 25 * past_edge**2 + 1.5 * (past_edge > 0) + (slope**2).sum(1)
    bumps = np.where(above[:, under] > -3 * _SAME_TREAD * size, above[:, under], 0)
    uneven = (bumps**2).mean((1, 2)) / (_BUMP * size) ** 2
    # Even a slight crease makes a foot rock, so a plane is worth a small move.
    cost += uneven + uneven / (uneven + 1e-3)
    cost += UNSOUND * ((along[first] > 0) | (along[last] < 0))
    tops = above.max(2) / size
    ahead, behind = tops[:, under.stop :], tops[:, under.start - 1 :: -1]
    cost += _crowding(ahead) + _crowding(behind) + _stamping(ahead, behind)
    possible = (support >= _LEAST_SUPPORT) & (np.hypot(*slope.T) < _STEEPEST) & np.isfinite(level)
    return np.where(possible, cost, np.inf), level, support


def rest_feet(
    terrain: Terrain, sole: Sole, side: int, places: Floats, headings: Floats, size: float
) -> list[Foothold]:
    """Lay the sole exactly on the ground at each place."""
    rows = np.linspace(-sole.half_length, sole.half_length, 6 * ROWS)
    heights, lanes = _probe(terrain, sole, places, headings, rows, size)
    # The corner of a seat may be over the toes, and is nothing to stand on.
    over = heights > places[:, 2, None, None] + _OVERHEAD * size
    over &= (over.mean((1, 2)) < _LEAST_SUPPORT / 3)[:, None, None]
    heights = (
        np.where(over, np.median(heights, (1, 2), keepdims=True), heights)
        if over.any()
        else heights
    )
    slope, above, _ = _tread(heights[:, ::5], rows[::5], lanes, slice(None))
    plan = np.column_stack([np.tile(lanes, len(rows)), rows.repeat(len(lanes))])
    heights = heights.reshape(len(places), -1)
    above = heights - slope @ plan.T
    above -= above.max(1, keepdims=True)
    # Tilt to fit a bumpy surface, but never so as to bridge two treads.
    bumps = above > -3 * _SAME_TREAD * size
    rough = np.flatnonzero(
        (np.where(bumps, above, 0).min(1) < -5e-4 * size) & (bumps.mean(1) > 0.8)
    )
    slope[rough] = resting_slope(plan, heights[rough], slope[rough], 0.3)
    above = heights - slope @ plan.T
    level = above.max(1)
    borne = (above > level[:, None] - _SAME_TREAD * size).reshape(len(places), len(rows), -1)
    first, last = _extent(borne.any(2))
    normals = rotate(about_z(headings), unit(np.column_stack([-slope, np.ones(len(slope))])))
    stretch = 1 / np.hypot(*on_slope(headings, normals)[:, :2, 1].T)
    edges = np.where(last < len(rows) - 1, rows[last] * stretch, np.inf)
    supports = (last - first) / (len(rows) - 1)
    columns = np.column_stack([places[:, :2], level]), headings, normals, supports, edges
    return [Foothold(side, *fields) for fields in zip(*columns, strict=True)]


def sound_places(
    terrain: Terrain,
    sole: Sole,
    places: Floats,
    headings: Floats,
    size: float,
    reluctance: float = 0.0,
    anyhow: bool = False,
    coarseness: int = 1,
) -> Floats:
    """The nearest sound place (n, 3) for the sole to each of `places`.

    `reluctance` prices a change of level, by its square in leg lengths. A place with none near
    it is refused, unless it is to be kept `anyhow`. Only one move in `coarseness` is tried.
    """

    def costs(at: Floats, facing: Floats) -> tuple[Floats, Floats]:
        scores = score_footholds(terrain, sole, at, facing, size)
        within = np.abs(scores.height - at[:, 2]) < max_step(size)
        climb = reluctance * ((scores.height - at[:, 2]) / size) ** 2
        return np.where(within, scores.cost + climb, np.inf), scores.height

    cost, heights = costs(places, headings)
    chosen, moves = np.column_stack([places[:, :2], heights]), _MOVES[::coarseness].reshape(-1, 3)
    for index in np.flatnonzero(cost > _SOUND):
        # Straight ahead or back nearly always serves. Sideways is tried only if it might do better.
        for some in (moves[moves[:, 0] == 0], moves):
            trials = places[index] + size * some @ about_z(headings[index]).T
            cost, heights = costs(trials, np.full(len(trials), headings[index]))
            best = (cost + _MOVE_COST * (some**2).sum(1)).argmin()
            if cost[best] < FAIR:
                break
        if anyhow and not np.isfinite(cost[best]):
            chosen[index] = places[index]
            continue
        if not np.isfinite(cost[best]):
            raise SurefootError(
                f"There is nowhere to put a foot near {place(places[index])}: the ground is too "
                "narrow, too steep or too broken. Move the character, or add a floor there."
            )
        chosen[index] = *trials[best, :2], heights[best]
    return chosen


def room_to_move(terrain: Terrain, sole: Sole, step: Contact, size: float) -> Floats:
    """The least and the most (2, 2) that a step can move aside and ahead, on the same ground."""
    reach, ground = np.linspace(0, 0.65 * size, 40), on_slope(step.heading, step.normal).T[:2]
    places = step.position + np.array([-ground, ground])[:, :, None] * reach[:, None]
    headings = np.full(places.size // 3, step.heading)
    scores = score_footholds(terrain, sole, places.reshape(-1, 3), headings, size)
    height, support = (each.reshape(2, 2, -1) for each in (scores.height, scores.support))
    good = np.abs(height - places[..., 2]) < _BUMP * size
    good &= support >= np.minimum(support[..., :1], 0.7)
    good[..., 0] = True
    return reach[good.cumprod(-1).sum(-1) - 1] * [[-1], [1]]


def _probe(
    terrain: Terrain, sole: Sole, places: Floats, headings: Floats, rows: Floats, size: float
) -> tuple[Floats, Floats]:
    """Heights (n, rows, 3) under three lanes of the sole, with a deep pit where there is none."""
    lanes = np.array([-1.0, 0.0, 1.0]) * sole.half_width
    grid = np.ones((len(rows), len(lanes), 3))
    grid[..., 0], grid[..., 1] = lanes, rows[:, None]
    vectors = np.array([right_of(headings).T, forward_of(headings).T, places.T])
    level = places[:, 2]
    heights = terrain.height_under(
        place_points(grid.reshape(-1, 3), vectors), level + max_step(size)
    )
    return np.maximum(heights, level[:, None] - _PIT * size).reshape(-1, *grid.shape[:2]), lanes


def _tread(
    heights: Floats, rows: Floats, lanes: Floats, under: slice
) -> tuple[Floats, Floats, Floats]:
    """The slope (across, along) of the surface under the sole, heights above it, and its level."""
    own = heights[:, under]
    # Medians see the tread and not its risers.
    left, right = _median(own[..., 1:] - own[..., :-1]).T / (lanes[1] - lanes[0])
    across = np.clip(0, np.minimum(left, right), np.maximum(left, right))
    rises = (own[:, 1:] - own[:, :-1]).reshape(len(own), -1)
    along = _median(rises) / (rows[under][1] - rows[under][0])
    above = heights - across[:, None, None] * lanes - along[:, None, None] * rows[:, None]
    level = above[:, under].max((1, 2))
    return np.column_stack([across, along]), above - level[:, None, None], level


def _median(rows: Floats) -> Floats:
    """Along the second axis. A full sort of so few is several times quicker than `np.median`."""
    ordered, count = np.sort(np.ascontiguousarray(rows.swapaxes(1, -1))), rows.shape[1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2


def _extent(borne: Mask) -> tuple[Indices, Indices]:
    first = borne.argmax(1)
    return first, np.where(borne.any(1), borne.shape[1] - 1 - borne[:, ::-1].argmax(1), first)


def _crowding(standing: Floats) -> Floats:
    """The cost of what stands (n, gaps) near toe or heel. A shin needs room by tall things."""
    wanted = 0.05 + 1.5 * np.maximum(standing - 0.22, 0)
    short = np.maximum(1 - _GAPS / wanted, 0) * (standing > 2 * _SAME_TREAD + 0.2 * _GAPS)
    return (short**2 * [UNSOUND, 10, 10, 10, 12, 15, 15]).max(1)


def _stamping(ahead: Floats, behind: Floats) -> Floats:
    """The cost of a heel just under a step, on a tread with room to spare.

    A long swing passes that edge only at its very end, and then has to drop all at once.
    """
    room = (_GAPS * (ahead > -2 * _SAME_TREAD).cumprod(1)).max(1)
    short = np.maximum(1 - _GAPS / _HEEL_ROOM, 0) * (behind > 2 * _SAME_TREAD + 0.5 * _GAPS)
    return 8 * ease(room / _USUAL_GAP / 2 - 0.6) * short.max(1) ** 2
