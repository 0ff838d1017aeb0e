"""Seeded properties of the maths that every stage stands on."""

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from surefoot.core.kinematics.two_bone import bend_limb
from surefoot.core.motion import rotations
from surefoot.core.motion.banded import Spline
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.retime import sampling, to_local, to_world
from surefoot.core.motion.signals import smooth
from surefoot.core.terrain.resting import resting_slope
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


@pytest.mark.parametrize("frames", [1, 2, 7, 200])
def test_smoothing_agrees_with_scipy(seed, frames):
    random = np.random.default_rng(seed)
    track, sigma = random.normal(size=(frames, 2, 3)), random.uniform(0.1, 9)
    padded = np.pad(track, [(40, 40), (0, 0), (0, 0)], "reflect", reflect_type="odd")
    assert smooth(track, sigma) == pytest.approx(gaussian_filter1d(padded, sigma, 0)[40:-40])


def test_a_resting_plane_is_as_low_as_a_plane_can_be(seed):
    random = np.random.default_rng(seed)
    plan = random.uniform(-1, 1, (40, 2)) * [0.05, 0.13]
    heights = plan @ [0.1, -0.2] + random.uniform(0, 0.01, 40)
    slope = resting_slope(plan, heights[None], np.zeros((1, 2)), 0.4)[0]
    best = linprog([0, 0, 1], -np.column_stack([plan, np.ones(40)]), -heights, bounds=(None, None))
    assert (heights - plan @ slope).max() == pytest.approx(best.fun, abs=3e-4)


def test_rotations_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    turns = random.normal(size=(20, 3))
    assert rotations.about(turns) == pytest.approx(Rotation.from_rotvec(turns).as_matrix())
    a, b = rotations.unit(random.normal(size=(2, 20, 3)))
    assert rotations.rotate(rotations.between(a, b), a) == pytest.approx(b)
    headings = random.uniform(-3, 3, 20)
    normals = rotations.unit(random.normal(0, 0.3, (20, 3)) * [1, 1, 0] + [0, 0, 1])
    frames = rotations.on_slope(headings, normals)
    assert frames[..., 2] == pytest.approx(normals)
    assert rotations.heading_of(frames[..., 1]) == pytest.approx(headings)


def random_chain(random, frames=30):
    turns = Rotation.from_rotvec(random.normal(0, 0.3, (3 * frames, 3))).as_matrix()
    turns = turns.reshape(frames, 3, 3, 3)
    turns[:, 1] = rotations.about_x(-random.uniform(0.0, 2.0, frames))
    offsets = np.tile([[0, 0, 1.0], [0, 0, -0.45], [0, 0, -0.4]], (frames, 1, 1))
    return to_world(Clip(30, offsets, turns), (-1, 0, 1))


def test_local_and_world_poses_are_inverses(seed):
    clip = random_chain(np.random.default_rng(seed))
    again = to_world(to_local(clip, (-1, 0, 1)), (-1, 0, 1))
    assert again.positions == pytest.approx(clip.positions)
    assert again.rotations == pytest.approx(clip.rotations)


def test_a_limb_reaches_its_target_and_stays_a_hinge(seed):
    random = np.random.default_rng(seed)
    clip = random_chain(random)
    ways = rotations.unit(random.normal(0, 0.4, (30, 3)) + np.array([0, 0, -1]))
    target = clip.positions[:, 0] + ways * random.uniform(0.3, 0.84, (30, 1))
    bend_limb(clip, (0, 1, 2), target, np.array([1.0, 0, 0]), random.uniform(-0.5, 0.5, 30))
    local = to_local(clip, (-1, 0, 1))
    assert clip.positions[:, 2] == pytest.approx(target)
    assert local.positions[:, 1:] == pytest.approx(
        np.tile([[0, 0, -0.45], [0, 0, -0.4]], (30, 1, 1))
    )
    assert local.rotations[:, 1, 0, 0] == pytest.approx(1)
    assert (local.rotations[:, 1, 2, 1] < 0).all()


def test_resampling_and_smoothing_keep_a_steady_motion(seed):
    random = np.random.default_rng(seed)
    track, frames = 3 + 0.7 * np.arange(12.0), random.uniform(0, 11, 50)
    assert sampling(frames, 12) @ track == pytest.approx(3 + 0.7 * frames)
    assert smooth(track, random.uniform(0.5, 8)) == pytest.approx(track)


def test_a_swing_clears_its_floor_and_leaves_the_stances_alone(seed):
    random = np.random.default_rng(seed)
    planted = np.arange(120) % 60 < 30
    floor = np.where(np.isin(np.arange(120) % 60, range(40, 50)), random.uniform(0, 0.2, 120), -1)
    track = Spline(planted, np.full(120, 5.0)).above(floor)
    assert np.abs(track[planted]).max() < 1e-6
    assert (track - floor).min() == pytest.approx(0, abs=1e-3)
