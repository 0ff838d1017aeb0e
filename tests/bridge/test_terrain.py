"""The terrain's probes, beside Blender's own ray casts."""

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from surefoot.core.terrain.terrain import Terrain

pytestmark = pytest.mark.parametrize("seed", range(3))


def scattered(random, count=300):
    """Triangles from a centimetre to ten metres across, wound either way."""
    sizes = 10 ** random.uniform(-2, 1, (count, 1, 1))
    corners = random.uniform(-2, 2, (count, 1, 3)) + sizes * random.normal(size=(count, 3, 3))
    vertices, triangles = corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)
    return Terrain.of(vertices, triangles), BVHTree.FromPolygons(vertices, triangles.tolist())


def test_heights_agree_with_blenders_ray_casts(seed):
    random = np.random.default_rng(seed)
    terrain, tree = scattered(random)
    points = random.uniform(-3, 3, (400, 3))
    hits = [tree.ray_cast(point, (0, 0, -1))[0] for point in points]
    expected = [hit.z if hit else -np.inf for hit in hits]
    # Faces within a degree of upright count as walls.
    assert np.isclose(terrain.height(points, points[:, 2]), expected, atol=1e-3).mean() > 0.98


def test_crossings_agree_with_blenders_ray_casts(seed):
    random = np.random.default_rng(seed)
    terrain, tree = scattered(random)
    chain = np.cumsum(random.normal(0, 0.05, (400, 3)), axis=0)
    moves = np.diff(chain, axis=0)
    rays = zip(chain, moves, np.linalg.norm(moves, axis=1), strict=False)
    expected = [tree.ray_cast(*ray)[0] is not None for ray in rays]
    assert any(expected)
    assert list(terrain.crossings(chain[:-1], chain[1:]) >= 0) == expected


@pytest.mark.parametrize("count", [5, 60, 3000])
def test_clusters_have_the_heights_of_their_own_points(seed, count):
    random = np.random.default_rng(seed)
    terrain, _ = scattered(random, count)
    feet = np.linspace([-3, -2], [3, 2], 300)[:, None] + random.uniform(-0.15, 0.15, (300, 60, 2))
    ceilings = random.uniform(-1, 3, 300)
    exact = terrain.height(feet, ceilings[:, None])
    assert np.isfinite(exact).any()
    assert np.isclose(terrain.height_under(feet, ceilings), exact, atol=1e-9).all()
