"""Previews are rendered with no display, show the whole action, and leave the scene as it was."""

import bpy
import numpy as np
import pytest
from support.checks import file_state

import surefoot
from surefoot import SurefootError, demo


def figure_in(file):
    """Which pixels are the character's orange."""
    image = bpy.data.images.load(str(file))
    pixels = np.array(image.pixels).reshape(image.size[1], image.size[0], -1)
    return pixels[..., 0] > pixels[..., 2] + 0.2


def assert_framed(figure):
    assert figure.mean() > 0.01
    assert not (figure[[0, -1]].any() or figure[:, [0, -1]].any())


@pytest.mark.parametrize("skin", [True, False])
def test_a_strip_shows_separate_poses_even_indoors(scene, stairs, tmp_path, skin):
    walker = demo.add_character(skin=skin)
    demo.add_walk(walker)
    scene.frame_end = surefoot.bake(walker).frame_end
    demo.add_box((3, -20, -1), (3.2, 20, 6), "Wall")
    demo.add_box((-5, -20, 5), (5, 20, 5.2), "Ceiling")
    before = file_state()
    surefoot.preview(walker, tmp_path / "poses #1.png", width=400)
    assert file_state() == before
    figure = figure_in(tmp_path / "poses #1.png")
    assert_framed(figure)
    assert np.count_nonzero(np.diff(figure.any(0).astype(int)) == 1) >= 3


def test_a_film_has_every_frame(scene, walker, stairs, tmp_path):
    scene.frame_start, scene.frame_end = 5, 8
    before = file_state()
    surefoot.preview(walker, tmp_path / "film.mp4")
    assert file_state() == before
    assert bpy.data.movieclips.load(str(tmp_path / "film.mp4")).frame_duration == 4
    assert_framed(figure_in(tmp_path / "film.mp4"))


def test_another_format_is_refused(walker, tmp_path):
    with pytest.raises(SurefootError, match=r"\.png, \.mp4"):
        surefoot.preview(walker, tmp_path / "film.gif")
