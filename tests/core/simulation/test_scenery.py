"""The simulated scenery keeps its shape."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from surefoot.core.simulation.scenery import convex_pieces
from surefoot.core.terrain.terrain import Terrain

BOX = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def tops(pieces, plan):
    """The highest of the pieces over each point in plan."""
    highest = np.full(len(plan), -np.inf)
    for piece in pieces:
        planes = ConvexHull(piece.corners).equations
        level = plan @ planes[:, :2].T + planes[:, 3]
        up = planes[:, 2] > 1e-6
        top = (-level[:, up] / planes[up, 2]).min(1)
        inside = (level + top[:, None] * planes[:, 2]).max(1) < 1e-6
        highest = np.where(inside, np.maximum(highest, top), highest)
    return highest


def sheet(xs, ys, heights, random):
    """An open mesh whose triangles face either way."""
    vertices = np.stack([*np.meshgrid(xs, ys), heights], -1).reshape(-1, 3)
    a = np.arange(len(vertices)).reshape(len(ys), -1)[:-1, :-1].ravel()
    b, c, d = a + 1, a + len(xs) + 1, a + len(xs)
    triangles = np.vstack([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])
    return Terrain.of(vertices, random.permuted(triangles, axis=1))


@pytest.mark.parametrize("shape", ["stairs", "dish", "bumps"])
def test_pieces_keep_the_true_surface(shape):
    random, xs = np.random.default_rng(1), np.linspace(0, 1, 21)
    ys = np.repeat(np.linspace(0, 1, 5), 2)[1:-1] if shape == "stairs" else xs
    x, y = np.meshgrid(xs, ys)
    heights = {
        "stairs": 0.17 * (np.arange(len(ys))[:, None] // 2) + 0 * x,
        "dish": 0.2 * ((x - 0.5) ** 2 + (y - 0.5) ** 2),
        "bumps": random.uniform(0, 0.02, x.shape),
    }[shape]
    terrain, plan = sheet(xs, ys, heights, random), random.uniform(0.01, 0.99, (500, 2))
    plan = plan[np.abs(plan[:, 1:] - ys).min(1) > 0.002]  # Not on the very edge of a tread.
    pieces = convex_pieces(terrain, terrain.vertices, 0.3)
    assert tops(pieces, plan) == pytest.approx(terrain.height(plan, 9.0), abs=0.003)


def test_a_fine_flat_mesh_takes_few_pieces_and_only_near_the_route():
    xs = np.linspace(0, 4, 161)
    terrain = sheet(xs, xs, np.zeros((161, 161)), np.random.default_rng(0))
    route = np.linspace([0.5, 0.5, 0], [3.5, 3.5, 0], 40)
    pieces = convex_pieces(terrain, route, 0.3)
    assert len(pieces) < 40
    assert tops(pieces, np.array([[2.0, 2.1], [3.5, 0.5]])) == pytest.approx([0, -np.inf])


def test_a_box_is_solid_but_a_room_is_hollow():
    box = Terrain.of(BOX, ConvexHull(BOX).simplices)
    assert len(convex_pieces(box, np.array([[0, 0, 1.1]]), 0.5)) == 1
    walls = convex_pieces(box, np.array([[0, 0, -0.8]]), 2.0)
    assert len(walls) == 6
    assert all(np.ptp(piece.corners, axis=0).min() < 0.02 for piece in walls)
