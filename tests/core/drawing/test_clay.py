"""Scan lines show what a ray would meet, and a backdrop shows what drawing each frame would."""

import numpy as np
import pytest

from surefoot.core.drawing import raster
from surefoot.core.drawing.clay import Camera, Model, frames
from surefoot.core.motion.rotations import about_x, unit

SIDE_ON = about_x(np.radians(80))


def model(triangles, colour=(1, 1, 1)):
    triangles = np.asarray(triangles, float)
    normals = unit(np.cross(*(triangles[:, at] - triangles[:, 0] for at in (1, 2))))
    colours = np.tile(np.float32(colour), (len(triangles), 1)).T
    return Model(
        triangles.T, normals.T[:, None].repeat(3, 1), colours, np.ones(len(triangles), bool)
    )


@pytest.mark.parametrize("at_once", [50, 10**6])
def test_each_sample_shows_the_nearest_triangle_beyond_the_cut(at_once, monkeypatch):
    monkeypatch.setattr(raster, "_AT_ONCE", at_once)
    corners = np.random.default_rng(0).uniform(-20, 60, (3, 3, 30)).astype(np.float32)
    depths = np.full((32, 48), np.inf, np.float32)
    shown = raster.rasterise(corners, depths, near=5)

    y, x = np.indices(depths.shape).reshape(2, -1)
    triangles = np.concatenate([corners[:2], np.ones((1, 3, 30))]).transpose(2, 0, 1)
    shares = np.linalg.inv(triangles) @ [x, y, 0 * x + 1]
    met = np.einsum("tcs,ct->ts", shares, corners[2])
    met[(shares.min(1) < 0) | (met < 5)] = np.inf
    assert (shown.ravel() == np.where(np.isfinite(met.min(0)), met.argmin(0), -1)).mean() > 0.998
    assert len(np.unique(shown)) > 8


def test_what_stands_still_looks_the_same_from_any_backdrop():
    still = model(np.random.default_rng(1).uniform([-2, 3, -2], [22, 5, 2], (40, 3, 3)))
    track, none = np.outer(np.arange(41) / 2, [1, 0, 0]), Model.joined([])

    def film(track):
        camera = Camera(SIDE_ON, (40, 30), np.array([4.0, 3, 1]), track)
        return [each.astype(int) for each in frames(camera, still, [none] * len(track))]

    whole = film(track)
    for frame in (7, 23, 40):
        assert np.ptp(whole[frame]) > 50
        assert np.abs(whole[frame] - film(track[[frame]])[0]).mean() < 0.5


def test_the_figure_shows_through_a_wall_and_the_wall_has_an_outline():
    walls = model([[(-1, -1, -1), (1, -1, -1), (0, -1, 1)], [(-9, 2, -9), (9, 2, -9), (0, 2, 9)]])
    figure = model([[(-0.3, 0, -0.5), (0.3, 0, -0.5), (0, 0, 0)]], (1, 0, 0))
    camera = Camera(about_x(np.pi / 2), (80, 60), np.array([4.0, 3, 1]), np.zeros((1, 3)))
    (picture,) = (each.astype(int) for each in frames(camera, walls, [figure]))
    assert 20 < picture[36, 40, 1] < 0.6 * picture[36, 40, 0]
    assert (picture[20, :, 1] < 0.95 * picture[20, 0, 1]).sum() in range(2, 7)


def test_what_moves_casts_a_shadow_away_from_the_sun():
    floor = model([[(-50, -50, 0), (50, -50, 0), (0, 50, 0)]])
    roof = model([[(-0.5, -0.5, 1), (0.5, -0.5, 1), (0, 0.5, 1)]], (1, 0, 0))
    camera = Camera(about_x(np.radians(60)), (80, 60), np.array([4.0, 3, 9]), np.zeros((2, 3)))
    bare, shaded = (each.astype(int) for each in frames(camera, floor, [Model.joined([]), roof]))
    is_dark = (shaded[..., 0] == shaded[..., 1]) & (shaded[..., 0] < 0.8 * bare[..., 0])
    assert 20 < is_dark.sum() < 200
    assert np.nonzero(is_dark)[1].mean() < 35
