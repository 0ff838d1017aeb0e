"""Previews are rendered with no display, show the whole action, and leave the scene as it was."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from support.checks import file_state

import surefoot
from surefoot import SurefootError, demo

AFTER_A_FILM = """
import os, bpy, surefoot
bpy.app.debug_depsgraph_tag = True
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
surefoot.preview(bpy.data.objects["Walker"], "film.mp4")
print("The film is done")
bpy.context.collection.objects.link(bpy.data.objects.new("Empty", None))
"""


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


def test_a_film_leaves_no_dependency_graph_to_crash_blender_later(scene, walker, tmp_path):
    scene.frame_end = 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    command = [sys.executable, "-u", "-c", AFTER_A_FILM]
    log = subprocess.check_output(command, cwd=tmp_path, text=True)
    tagged = log.partition("The film is done")[2]
    assert "Tagging relations" in tagged
    assert "[RENDER]" not in tagged


def test_another_format_is_refused(walker, tmp_path):
    with pytest.raises(SurefootError, match=r"\.png, \.mp4"):
        surefoot.preview(walker, tmp_path / "film.gif")
