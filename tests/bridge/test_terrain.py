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


def quads(random, count):
    """Halved as Blender halves them: level ones, sloping ones, darts, and some that are bent."""
    angles = np.sort(random.uniform(0, 0.3, (count, 4)) + np.arange(4) * np.pi / 2)
    radii = random.uniform(0.5, 2, (count, 4))
    radii[::5, 2] *= -0.2
    plan = np.stack([np.cos(angles), np.sin(angles)], -1) * radii[..., None]
    heights = plan @ random.normal(0, 0.2, (count, 2, 1)) * (np.arange(count) % 2)[:, None, None]
    heights[::7, 3] += 0.3
    corners = np.concatenate([plan, heights], -1) + random.uniform(-4, 4, (count, 1, 3))
    corners[1] = [(-9, -9, -5), (9, -9, -5), (9, 9, -5), (-9, 9, -5)]
    triangles = (4 * np.arange(count)[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)
    vertices = corners.reshape(-1, 3)
    return Terrain.of(vertices, triangles), BVHTree.FromPolygons(vertices, triangles.tolist())


@pytest.mark.parametrize("count", [8, 60])
def test_quads_are_as_high_as_their_halves_along_a_long_track(seed, count):
    random = np.random.default_rng(seed)
    terrain, tree = quads(random, count)
    track = np.linspace([-8, -6], [8, 6], 900)
    feet = track[:, None] + random.uniform(-0.1, 0.1, (900, 4, 2))
    ceilings = 3 * np.sin(np.arange(900) / 40)
    rays = np.column_stack([feet.reshape(-1, 2), ceilings.repeat(4)])
    expected = np.reshape([tree.ray_cast(ray, (0, 0, -1))[0].z for ray in rays], (900, 4))
    for found in (terrain.height(feet, ceilings[:, None]), terrain.height_under(feet, ceilings)):
        assert np.isclose(found, expected, atol=1e-3).mean() > 0.998
    floor = terrain.open_floor(track, 0.1, ceilings)
    is_open = np.isfinite(floor)
    assert is_open.mean() > 0.2
    assert expected[is_open] == pytest.approx(floor[is_open, None].repeat(4, 1), abs=1e-3)
