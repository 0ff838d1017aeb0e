"""Which points of the body may bear weight on each frame of a plan."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import Floats, Indices, Mask
from ..contacts.stances import Stances
from ..motion.character import LEFT, RIGHT, SIDES
from ..motion.rotations import UP, inverse, rotate
from ..performance import Performance
from ..terrain.terrain import Terrain
from .body import Body

SEAT = 2  # The bearer after the left foot and the right.
# In leg lengths.
_TOUCH, _SEAT_TOUCH = 0.002, 0.012
_SOLE_GRID, _SEAT_GRID = (0.02, 0.007), (0.03, 0.03)
_SEAT_CEILING = 0.08
_CORNERS = np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])
_HANDOVER = 0.1  # s in which a bearer takes up its load, or gives it up.
# s after it lands, and before it lifts, in which a foot is not pushed on. It may be in the air
# then, and so light a link would be flung along the ground.
_LATE, _EARLY = 0.03, 0.03


@dataclass(frozen=True)
class Supports:
    """A few slots for points of contact, each on one of `links` and of one of three `bearers`.

    `points` (frames, slots, 3) are in the links' own frames, and count where `active`.
    `normals` (frames, 3, 3) are the ground's under each bearer, and `load` (frames, 3) rises from
    0 to 1 after it lands and falls again before it lifts.
    """

    links: Indices
    bearers: Indices
    points: Floats
    active: Mask
    normals: Floats
    load: Floats

    def in_world(self, origins: Floats, frames: Floats) -> Floats:
        return origins[:, self.links] + rotate(frames[:, self.links], self.points)


def foot_links(body: Body, side: int) -> list[int]:
    names = (f"{SIDES[side]}_foot", f"{SIDES[side]}_toe")
    return [index for index, link in enumerate(body.links) if link.name in names]


def seat_links(body: Body) -> list[int]:
    return [body.index(name) for name in ("pelvis", "left_thigh", "right_thigh")]


def find_supports(
    body: Body, plan: Performance, origins: Floats, frames: Floats, terrain: Terrain
) -> Supports:
    """`origins` and `frames` are the links' poses on each frame of `plan`."""
    count, fps = len(plan.clip), plan.clip.fps
    clock = np.arange(count) / fps
    slots, normals, load = [], np.tile(UP, (count, 3, 1)), np.zeros((count, 3))
    feet = [Stances.of(plan.footsteps, side, count, fps) for side in (LEFT, RIGHT)]
    for side, stances in enumerate(feet):
        load[:, side] = _load(clock, stances.each("lands") + _LATE, stances.each("lifts") - _EARLY)
    for side, stances in enumerate(feet):
        links = foot_links(body, side)
        # With no other foot to bear the weight, one that is barely down must.
        bears = stances.planted & ((load[:, side] > 0) | (load[:, 1 - side] == 0))
        ceiling = np.where(bears, stances.ceiling(body.size), np.nan)
        gaps = [_gaps(body, link, origins, frames, terrain, ceiling, _SOLE_GRID) for link in links]
        slots += [(side, *slot) for slot in _touching(body, links, gaps, _TOUCH)]
        normals[:, side] = stances.each("normal")[stances.last]
    if plan.sittings:
        gaps = seat_gaps(body, plan, origins, frames, terrain)
        slots += [(SEAT, *slot) for slot in _touching(body, seat_links(body), gaps, _SEAT_TOUCH)]
        load[:, SEAT] = _load(clock, *np.transpose([(s.lands, s.lifts) for s in plan.sittings]))
    bearers, owners, points, active = map(np.array, zip(*slots, strict=True))
    return Supports(owners, bearers, points.swapaxes(0, 1), active.T, normals, load)


def seat_gaps(
    body: Body, plan: Performance, origins: Floats, frames: Floats, terrain: Terrain
) -> list[tuple[Floats, Floats]]:
    """For each link that can sit: points under it, and their heights over the seat while seated."""
    clock, ceiling = np.arange(len(origins)) / plan.clip.fps, np.full(len(origins), np.nan)
    for sitting in plan.sittings:
        seated = (clock >= sitting.lands) & (clock < sitting.lifts)
        ceiling[seated] = sitting.position[2] + _SEAT_CEILING * body.size
    return [
        _gaps(body, link, origins, frames, terrain, ceiling, _SEAT_GRID)
        for link in seat_links(body)
    ]


def _load(clock: Floats, lands: Floats, lifts: Floats) -> Floats:
    last = np.maximum(lands.searchsorted(clock) - 1, 0)
    within = np.minimum(clock - lands[last], lifts[last] - clock)
    return np.clip(within / _HANDOVER, 0, 1)


def _gaps(
    body: Body,
    link: int,
    origins: Floats,
    frames: Floats,
    terrain: Terrain,
    ceiling: Floats,
    grid: tuple[float, float],
) -> tuple[Floats, Floats]:
    """Points under a link (n, 3), and their heights (frames, n) where `ceiling` is a number."""
    down = np.isfinite(ceiling)
    # A foot's underside is its sole, and a thigh's is whichever side is down as it sits.
    lying = body.links[link].part.kind == "thigh"
    view = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]) if lying else np.eye(3)
    points = _underside(body.links[link].shape @ view.T, np.multiply(grid, body.size)) @ view
    world = origins[down, link, None] + points @ inverse(frames[down, link])
    gaps = np.full((len(ceiling), len(points)), np.inf)
    gaps[down] = world[..., 2] - terrain.height(world, ceiling[down, None])
    return points, gaps


def _underside(shape: Floats, spacing: Floats) -> Floats:
    """A convex solid's corners, and a grid over its lower faces."""
    planes = ConvexHull(shape).equations
    spans = zip(shape.min(0), shape.max(0), spacing, strict=False)
    rows = [np.linspace(low, high, int((high - low) / step) + 2) for low, high, step in spans]
    plan = np.stack(np.meshgrid(*rows), -1).reshape(-1, 2)
    lower = planes[planes[:, 2] < -0.1]
    heights = (-(plan @ lower[:, :2].T + lower[:, 3]) / lower[:, 2]).max(1)
    points = np.column_stack([plan, heights])
    inside = (points @ planes[:, :3].T + planes[:, 3]).max(1) < spacing.min() / 5
    return np.vstack([shape, points[inside]])


def _touching(
    body: Body, links: list[int], gaps: list[tuple[Floats, Floats]], touch: float
) -> list[tuple[int, Floats, Mask]]:
    """For each link, the corners of its patch that is within `touch` of the lowest point of all."""
    lowest = np.min([heights.min(1) for _, heights in gaps], 0)
    slots = []
    for link, (points, heights) in zip(links, gaps, strict=True):
        plan = points[:, [0, 2 if body.links[link].part.kind == "thigh" else 1]]
        near = np.isfinite(heights) & (heights <= lowest[:, None] + touch * body.size)
        chosen: list[Indices] = []
        for corner in _CORNERS:
            best = np.where(near, plan @ corner, -np.inf).argmax(1)
            fresh = np.all([near.any(1), *(best != other for other in chosen)], 0)
            slots.append((link, points[best], fresh))
            chosen.append(best)
    return slots
