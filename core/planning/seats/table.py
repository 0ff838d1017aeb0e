"""The table that a seat stands at, and whether a body or the chair has room to move there."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...kinematics.flesh import Part, flesh_of
from ...kinematics.proximity import patch_gaps
from ...motion.clip import Clip
from ...motion.pose import turn
from ...motion.rotations import UP, about_z, forward_of, length
from ...request import Stop
from ...terrain.terrain import Terrain
from ...terrain.walls import wall_points
from .posture import bowed, floor_feet, posed
from .search import Place
from .seat import Seat, seat_at
from .sitter import Sitter

_TOPS = (0.68, 1.15)  # Leg lengths over the floor: from a child's table to a counter.
_SEARCHED = 1.1  # Leg lengths round a seat.
_CELL = 0.02  # Leg lengths between probes.
_LEAST_TOP = 0.12  # Square leg lengths of it: more than the back of a chair has.
_FLOORING = 0.1  # Leg lengths over the floor, up to which a thing is a rug or a sill.
_OVERHEAD = 1.55  # The same, from which a thing is stooped under.
_KNEES = 0.22  # Leg lengths to each side of a sitter's middle.
_HIP_OVER_SEAT = 0.11  # Leg lengths.
_BRUSH = 0.012  # Leg lengths by which a trial pose may be in something. It will give that much.
SITTING_DEPTH = 0.24  # Leg lengths from a seat's edge back to the hips, about.


@dataclass(frozen=True)
class Table:
    """In a seat's frame: its near `edge` is so far ahead, and its `top` so high."""

    name: str
    edge: float
    top: float


def apart(terrain: Terrain, stop: Stop, size: float) -> tuple[Terrain, Terrain, Terrain]:
    """The seat on its bare floor; the seat alone; and all else that is near."""
    parts, at = stop.parts, stop.position
    if not parts:
        _, heights, faces = terrain.surfaces(at[None, :2])
        parts = tuple(terrain.owners[faces[np.abs(heights - at[2]).argsort()[:1]]])
    is_own = np.isin(terrain.owners, parts)
    own = terrain.part(np.flatnonzero(is_own))
    corners = own.vertices[own.triangles.ravel()] if is_own.any() else at[None]
    others = terrain.part(np.flatnonzero(~is_own)).near(corners, 3 * size)
    tops = others.vertices[others.triangles, 2].max(1)
    floor = others.part(np.flatnonzero(tops < corners[:, 2].min() + _FLOORING * size))
    triangles, owners = (
        np.concatenate([getattr(each, n) for each in (own, floor)]) for n in ("triangles", "owners")
    )
    return replace(terrain, triangles=triangles, owners=owners), own, others


def table_near(own: Terrain, others: Terrain, size: float) -> Floats | None:
    """The middle of as much of a table's top as is near a seat."""
    if not len(own.triangles) or not len(others.triangles):
        return None
    corners = own.vertices[own.triangles.ravel()]
    low, high = corners.min(0), corners.max(0)
    if length(high - low) > 5 * size:
        return None
    axes = (
        np.arange(a - _SEARCHED * size, b + _SEARCHED * size, 3 * _CELL * size)
        for a, b in zip(low[:2], high[:2], strict=True)
    )
    probes = np.stack(np.meshgrid(*axes), -1).reshape(-1, 2)
    tops = others.height(probes, low[2] + _TOPS[1] * size)
    under = others.height(probes, low[2] + 0.55 * size)
    on = (tops > low[2] + _TOPS[0] * size) & (under < low[2] + _FLOORING * size)
    if on.sum() * (3 * _CELL) ** 2 < _LEAST_TOP:
        return None
    weights = np.exp(-length(probes[on] - probes[on].clip(low[:2], high[:2])) / (0.3 * size))
    return np.append(weights @ probes[on] / weights.sum(), low[2])


def table_at(seat: Seat, others: Terrain) -> Table | None:
    """The one before the sitter's knees."""
    size, floor = seat.body.size, seat.edge[2] + seat.furniture.floor
    rows = np.arange(-seat.furniture.length, _SEARCHED * size, _CELL * size / 2)
    lanes = np.linspace(-_KNEES, _KNEES, 5) * size
    probes = seat.to_world(np.stack(np.meshgrid(lanes, rows, 0.0), -1)[:, :, 0])
    tops = others.height(probes, floor + _TOPS[1] * size)
    on = tops > max(floor + _TOPS[0] * size, seat.edge[2] + 2 * _HIP_OVER_SEAT * size)
    if on.any(1).sum() * _CELL / 2 < _KNEES:
        return None
    row = int(on.any(1).argmax())
    top, lane = float(np.median(tops[on])), on[row].argmax()
    name = others.name_near(np.append(probes[row, lane, :2], tops[row, lane]), size)
    return Table(name, float(rows[row]), top - seat.edge[2])


def half_widths(seat: Seat, own: Terrain) -> Floats:
    """How far the seat runs to the sitter's left, as a negative number, and to their right."""
    size, lanes = seat.body.size, np.arange(0, 3, _CELL / 2)
    probes = size * np.stack(
        np.broadcast_arrays(np.outer([-1, 1], lanes), -SITTING_DEPTH / 2, 0.0), -1
    )
    ended = own.height(seat.to_world(probes), seat.edge[2] + size) < seat.edge[2] - _FLOORING * size
    return size * lanes[np.where(ended.any(1), ended.argmax(1), -1)] * [-1, 1]


def from_the_side(seat: Seat, bare: Terrain, end: float, name: str) -> Seat:
    """The seat, for one who sits on the `end` of it that is so far to the right, facing out."""
    size, way = seat.body.size, np.sign(end)
    back = min(seat.furniture.length - 0.35 * size, SITTING_DEPTH * size)
    edge = seat.to_world(np.array([end, -max(back, 0.14 * size), 0]))
    floor, depth = seat.edge[2] + seat.furniture.floor, min(abs(end), 1.1 * SITTING_DEPTH * size)
    place = Place(edge, seat.heading - way * np.pi / 2, _CELL * size, floor, depth)
    return seat_at(seat.body, bare, place, name)


def standing(body: Sitter, places: Floats, headings: Floats) -> Clip:
    """A pose on each place (n, 3)."""
    clip = body.standing[np.zeros(len(places), int)]
    turn(clip, slice(None), about_z(headings), np.zeros(3), places)
    return clip


def sitting(seat: Seat, hips: Floats, headings: Floats) -> Clip:
    """A pose with its hips over each point (n, 3) of the seat's level, in the world."""
    body, size, count = seat.body, seat.body.size, len(hips)
    feet = seat.from_world(np.array([hold.position for hold in seat.stance]))
    still = np.zeros(count)
    trunk = bowed(body, body.standing[still.astype(int)], still, still, still + 1)
    at = size * np.tile([0, -SITTING_DEPTH, _HIP_OVER_SEAT], (count, 1))
    clip = posed(body, trunk, at, floor_feet(body, feet, np.zeros(2), count))
    turn(clip, slice(None), about_z(headings), at * [1, 1, 0], hips)
    return clip


def in_the_way(body: Sitter, clip: Clip, terrain: Terrain, floor: float) -> Floats | None:
    """A point at which any of some poses is in a terrain. Arms can give way, and do not count."""
    flesh, heights = flesh_of(body.character), terrain.vertices[terrain.triangles, 2] - floor
    is_tall = heights.max(1) > _FLOORING * body.size
    terrain = terrain.part(np.flatnonzero(is_tall & (heights.min(1) < _OVERHEAD * body.size)))
    counts = np.isin(flesh.parts, (Part.BODY, Part.LEG, Part.FOOT)) & ~flesh.carried
    reach = np.tile(flesh.radii * counts, (len(clip), 1))
    gaps = patch_gaps(flesh, clip, terrain, reach)[2]
    if gaps.width.min(initial=0) > -_BRUSH * body.size:
        return None
    at = gaps.width.argmin()
    return gaps.nearest[at] - gaps.width[at] * gaps.normal[at]


def in_the_chairs_way(seat: Seat, own: Terrain, others: Terrain, ahead: float) -> Floats | None:
    """A point at which the chair meets something, as it slides so far."""
    size, corners = seat.body.size, own.vertices[own.triangles.ravel()]
    low = corners.min(0) + _FLOORING / 2 * size * UP
    points = wall_points(own, low - 1e-3 * (1 - UP), corners.max(0) + 1e-3, 2 * _CELL * size)
    slide = (ahead + np.sign(ahead) * _BRUSH * size) * forward_of(seat.heading)
    crossed = others.crossings(points + _BRUSH * slide, points + slide)
    hits = np.flatnonzero(crossed >= 0)[:1]
    return others.nearest(points[hits], crossed[hits])[0] if len(hits) else None
