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


def test_a_tall_hat_is_in_the_picture(scene, walker, tmp_path):
    hat = demo.add_box((-0.1, -0.1, 1.7), (0.1, 0.1, 2.6), "Hat")
    hat.parent, hat.modifiers.new("Armature", "ARMATURE").object = walker, walker
    hat.vertex_groups.new(name="head").add(range(8), 1, "REPLACE")
    scene.frame_end = 2
    surefoot.preview(walker, tmp_path / "film.mp4")
    assert_framed(figure_in(tmp_path / "film.mp4"))


def test_a_film_shows_what_moves_where_it_is_on_each_frame(scene, walker, tmp_path):
    """A box that comes with its parent, and a wall that is hidden by keys."""
    scene.frame_start, scene.frame_end = 1, 2
    box, wall = demo.add_box((-2, -9, 0), (-1, 9, 3)), demo.add_box((-4, -9, 0), (-3, 9, 3))
    box.color, wall.color, box.parent = (0, 0, 1, 1), (0, 1, 0, 1), demo.add_goal((0, 0, 0))
    for frame, height in ((1, -50), (2, 0)):
        box.parent.location.z, wall.hide_viewport = height, frame == 2
        box.parent.keyframe_insert("location", frame=frame)
        wall.keyframe_insert("hide_viewport", frame=frame)
    scene.frame_set(1)
    surefoot.preview(walker, tmp_path / "film.mp4")
    backgrounds = [np.median(each, (0, 1)).argmax() for each in frames_of(tmp_path / "film.mp4")]
    assert backgrounds == [1, 2]


def frames_of(film):
    reel = bpy.data.scenes.new("Reel")
    editor, still = reel.sequence_editor_create(), film.with_suffix(".png")
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strips.new_movie("Film", str(film), 1, 1)
    reel.render.resolution_x, reel.render.resolution_y, reel.render.filepath = 480, 360, str(still)
    for frame in range(1, bpy.data.movieclips.load(str(film)).frame_duration + 1):
        reel.frame_current = bpy.context.scene.frame_current = frame
        bpy.ops.render.render(write_still=True, scene=reel.name)
        yield np.reshape(bpy.data.images.load(str(still)).pixels[:], (360, 480, 4))[..., :3]


def test_another_format_is_refused(walker, tmp_path):
    with pytest.raises(SurefootError, match=r"\.png, \.mp4"):
        surefoot.preview(walker, tmp_path / "film.gif")
