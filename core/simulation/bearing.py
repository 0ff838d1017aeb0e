"""The undersides of rigid links, and how far they are over what is to bear them."""

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import Floats
from ..motion.rotations import about_x, inverse
from ..terrain.ground import Ground
from .humanoid import Humanoid

_SOLE_GRID = np.array([0.02, 0.007])  # Leg lengths across and along: finer than a tread's edge.
_SEAT_GRID = np.array([0.03, 0.03])  # Likewise, and finer than a slat.


def underside(body: Humanoid, link: int) -> Floats:
    """A link's corners, and a grid over its lower faces. A thigh's are those that it sits on."""
    spacing = body.size * (_SEAT_GRID if link in body.seat_links else _SOLE_GRID)
    view = about_x(np.pi / 2 * (body.links[link].part.kind == "thigh"))
    shape = body.links[link].shape @ view.T
    planes = ConvexHull(shape).equations
    spans = zip(shape.min(0), shape.max(0), spacing, strict=False)
    rows = [np.linspace(low, high, int((high - low) / step) + 2) for low, high, step in spans]
    plan = np.stack(np.meshgrid(*rows), -1).reshape(-1, 2)
    lower = planes[planes[:, 2] < -0.1]
    heights = (-(plan @ lower[:, :2].T + lower[:, 3]) / lower[:, 2]).max(1)
    points = np.column_stack([plan, heights])
    inside = (points @ planes[:, :3].T + planes[:, 3]).max(1) < spacing.min() / 5
    return np.vstack([shape, points[inside]]) @ view


def gaps_under(
    points: Floats, origins: Floats, frames: Floats, ground: Ground, ceiling: Floats
) -> Floats:
    """The heights (frames, n) of one link's `points`. They are inf where `ceiling` is no number."""
    down = np.isfinite(ceiling)
    world = origins[down, None] + points @ inverse(frames[down])
    gaps = np.full((len(ceiling), len(points)), np.inf)
    gaps[down] = world[..., 2] - ground[np.flatnonzero(down)].tops(world, ceiling[down])[0]
    return gaps
