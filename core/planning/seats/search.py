"""Where on a piece of furniture to sit, and which way to face, from its shape alone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from ...arrays import Floats, Mask
from ...errors import SurefootError, place
from ...motion.rotations import dot, forward_of, length, right_of, unit
from ...request import Stop
from ...terrain.height_field import HeightField
from ...terrain.terrain import Terrain
from .scoring import EDGE_DROP, HIGHEST, LOWEST, Fault, SeatScores, edges_ahead, score_seats

# In leg lengths.
_CELL, _SPACING = 0.02, 0.06
_FROM_EDGE = 0.12, 0.22  # Places are tried this far behind an edge. The body sets its own depth.
_MARK_REACH, _MARK_OFF = 0.9, 0.3  # How far a mark may be from the edge, and off the surface.
_AROUND, _SEARCHED = 1.7, 3.5
_BELOW, _ABOVE = 2.5, 1.9  # The space that is mapped, from the furniture's base.
_HEADINGS = np.radians(np.arange(0, 360, 15.0))
_FINE_TURNS, _FINE_SHIFTS = np.radians(np.linspace(-12, 12, 17)), np.linspace(-0.06, 0.06, 7)
_MOST_TRIED, _REFINEMENTS = 600, 4
_ELBOW_TO_ELBOW = 0.76  # Between the middles of two who sit side by side.
_SECOND_BEST = 2.0  # How much more than the best a place may cost, and still be a proper seat.
_SAME_WAY = 0.2  # The sine of the most that such a place is turned from the best, or its opposite.
_PACKING = 6.0  # The cost of each leg length that is left unused at the end of a bench.


class TakenError(SurefootError):
    """Somebody else is on each place of a seat."""


@dataclass(frozen=True)
class Place:
    """`edge` is the point of the seat's front edge between the knees, at the seat's level.

    The `floor` is clear from `heels` ahead of it. `depth` is how far behind it a mark lies.
    """

    edge: Floats
    heading: float
    heels: float
    floor: float
    depth: float | None


def find_place(terrain: Terrain, stop: Stop, coming_from: Floats, size: float) -> Place:
    marked = not stop.parts
    own, scene = _reliefs(terrain, stop, coming_from, size)
    places, headings = _at_mark(own, stop, size) if marked else _along_edges(own, size)
    if not len(places):
        raise _no_surface(stop, size)
    found = score_seats(own, scene, places, headings, size)
    # Nobody stands on a sofa's cushions to sit on its back.
    ground = max(own.ceiling - _ABOVE * size, coming_from[2]) + LOWEST * size
    faults = np.where(
        (found.floor > ground) & (found.fault == Fault.NONE) & (not marked), 0, found.fault
    )
    # A chair is sat on with its back behind the sitter or not at all, however open its sides are.
    backed = found.backed & (faults >= Fault.NO_FLOOR)
    faults = np.where(backed | ~backed.any(), faults, Fault.NO_SURFACE)
    way = coming_from[:2] - places
    towards = dot(unit(way), forward_of(headings)[:, :2]) * ~backed
    detour = 0.04 * length(way) / size - 0.25 * towards
    best = np.lexsort([found.cost + detour, -faults])[0]
    if faults[best] != Fault.NONE:
        raise _refusal(terrain, stop, Fault(faults[best]), found.obstacle[best], size)
    vacant = _vacant(stop, places, headings, found, faults == Fault.NONE, best, size)
    is_shared, best = vacant != best, vacant

    shifts, turns = (
        grid.ravel() for grid in np.meshgrid([0.0] if marked else _FINE_SHIFTS, _FINE_TURNS)
    )
    for _ in range(_REFINEMENTS):
        places = places[best] + size * shifts[:, None] * right_of(headings[best])[:2]
        headings = headings[best] + turns
        found = score_seats(own, scene, places, headings, size)
        # Refining leads to the middle of a seat, which would leave no room for others.
        strays = np.abs(shifts) * 1e3 * is_shared
        best = np.lexsort([found.cost + 0.1 * np.abs(turns) + strays, -found.fault])[0]
        if abs(turns[best]) < _FINE_TURNS[-1] / 3:
            break
    heading, edge = float(headings[best]), float(found.edge[best])
    return Place(
        edge=np.append(places[best], found.level[best]) + edge * forward_of(heading),
        heading=heading,
        heels=found.heels[best] - edge,
        floor=found.floor[best],
        depth=edge if marked else None,
    )


def _vacant(
    stop: Stop,
    places: Floats,
    headings: Floats,
    found: SeatScores,
    fit: Mask,
    best: int,
    size: float,
) -> int:
    """The `best` place if nobody is on it. A bench that is shared fills from one end."""
    edges = np.column_stack([places, found.level]) + found.edge[:, None] * forward_of(headings)
    free = fit & (found.cost < found.cost[best] + _SECOND_BEST)
    free &= np.abs(np.sin(headings - headings[best])) < _SAME_WAY
    sitters = []
    for name, point in stop.taken:
        is_taken = (length((edges - point)[:, :2]) < _ELBOW_TO_ELBOW * size) & fit
        is_taken &= np.abs(edges[:, 2] - point[2]) < size
        sitters += [f'"{name}"'] * bool(is_taken.any())
        free &= ~is_taken
    if not free.any():
        raise TakenError(
            f'"{stop.name}" at {place(edges[best])} is taken by {" and ".join(sitters)}. Pick '
            "another seat, or give one of them a stop to go on to."
        )
    along = places @ right_of(headings[best])[:2] / size
    if free[best] and not (stop.shared and np.ptp(along[fit]) > _ELBOW_TO_ELBOW):
        return best
    return int(np.where(free, found.cost + _PACKING * along * stop.shared, np.inf).argmin())


def _reliefs(
    terrain: Terrain, stop: Stop, coming_from: Floats, size: float
) -> tuple[HeightField, HeightField]:
    """The furniture by itself, and with all that stands round it."""
    if stop.parts:
        kept = np.isin(terrain.owners, stop.parts)
        own = replace(terrain, triangles=terrain.triangles[kept], owners=terrain.owners[kept])
        points = own.vertices[own.triangles.ravel()]
        base = points[:, 2].min()
        # Of something very large, only the raised part that is nearest is searched.
        lowly = points[:, 2] < base + EDGE_DROP * size
        nearest = points[np.lexsort([length(points - coming_from), lowly])[0]]
        box = np.clip(
            [points.min(0), points.max(0)], *(nearest + _SEARCHED * size * np.c_[[-1, 1]])
        )
    else:
        base, box = stop.position[2] - size / 2, np.array([stop.position] * 2)
    box = box + _AROUND * size * np.c_[[-1, 1]]
    box[:, 2] = base - _BELOW * size, base + _ABOVE * size
    scene = HeightField.of(terrain, box, _CELL * size, size)
    return HeightField.of(own, box, _CELL * size, size) if stop.parts else scene, scene


def _along_edges(own: HeightField, size: float) -> tuple[Floats, Floats]:
    """Level places that are a little way in from an edge, each with the headings that face it."""
    heights, stride = own.heights / size, round(_SPACING / _CELL)
    level = maximum_filter(heights, 2 * stride) - minimum_filter(heights, 2 * stride) < EDGE_DROP
    brink = heights - minimum_filter(heights, 2 * round(_FROM_EDGE[1] / _CELL) + 1) > EDGE_DROP
    if own.heights.max() >= own.ceiling:
        # Of a wall, only the rim and the underside are mapped.
        level &= (own.heights < own.ceiling) & (own.heights > own.ceiling - (_ABOVE - _CELL) * size)
    cells = np.argwhere((level & brink)[::stride, ::stride]) * stride
    places, headings = _every_way(own.low + own.cell * cells)
    edge = edges_ahead(own, places, headings, _FROM_EDGE[1], size)
    facing = np.isfinite(edge) & (edge > _FROM_EDGE[0])
    places, headings = places[facing], headings[facing]
    across = _SPACING * 2 * size * right_of(headings)[:, :2]
    left, right = (
        np.minimum(edges_ahead(own, places + side * across, headings, 0.4, size), 2 + side)
        for side in (-1, 1)
    )
    square = np.flatnonzero(np.abs(left - right) < _SPACING * 1.1)
    tried = np.random.default_rng(0).permutation(square)[:_MOST_TRIED]
    return places[tried], headings[tried]


def _at_mark(scene: HeightField, stop: Stop, size: float) -> tuple[Floats, Floats]:
    over = float(scene.top(stop.position)) - stop.position[2]
    if abs(over) > _MARK_OFF * size:
        fault = "has something over it" if over > 0 else "is in the air"
        raise SurefootError(
            f'"{stop.name}" {fault} at {place(stop.position)}, so nobody can sit there. '
            "Put it on top of an open seat."
        )
    places, headings = _every_way(stop.position[None, :2])
    facing = np.isfinite(edges_ahead(scene, places, headings, _MARK_REACH, size))
    return places[facing], headings[facing]


def _every_way(places: Floats) -> tuple[Floats, Floats]:
    return np.repeat(places, len(_HEADINGS), axis=0), np.tile(_HEADINGS, len(places))


def _no_surface(stop: Stop, size: float) -> SurefootError:
    lacks = "has no" if stop.parts else "is not near the edge of a"
    return SurefootError(
        f'"{stop.name}" {lacks} level surface that is wide enough to sit on and {_range(size)} '
        "high. Pick a seat, or put an empty on one and pick that."
    )


def _refusal(terrain: Terrain, stop: Stop, fault: Fault, at: Floats, size: float) -> SurefootError:
    if fault == Fault.NO_SURFACE:
        return _no_surface(stop, size)
    if fault == Fault.BLOCKED:
        obstacle = _name_at(terrain, at, stop, size)
        return SurefootError(
            f'"{stop.name}" cannot be sat on: "{obstacle}" is in the way at '
            f"{place(at)}. Move them apart, to leave room to stand in front of the seat."
        )
    if fault == Fault.NO_FLOOR:
        return SurefootError(
            f'"{stop.name}" has no level floor in front of it to stand on. Move it, or add ground.'
        )
    return SurefootError(
        f'"{stop.name}" is too {"low" if fault == Fault.TOO_LOW else "high"} to sit on: this '
        f"character needs a seat {_range(size)} high. Scale it, or pick another."
    )


def _range(size: float) -> str:
    return f"{LOWEST * size:.2f} to {HIGHEST * size:.2f} m"


def _name_at(terrain: Terrain, point: Floats, stop: Stop, size: float) -> str:
    """Whose triangle's box is nearest to a point. The seat is blamed last."""
    terrain = terrain.near(point[None], size)
    corners = terrain.vertices[terrain.triangles]
    apart = length(np.clip(point, corners.min(1), corners.max(1)) - point)
    apart += _SPACING * size * np.isin(terrain.owners, stop.parts)
    return terrain.name_of(int(apart.argmin()))
