"""A strip of poses, or a film. The scene is left as it was."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ...core.arrays import Floats
from ..files import check_destination, staged
from ..files.failures import finished
from ..rig import read_rig
from ..scene import check_character, frame_rate, scene_frames
from . import framing
from .figure import frozen, play_limbs, skins_of, stick_figure
from .studio import aim, studio, use_clay

PREVIEW_FORMATS = (".png", ".mp4")

_WIDTH, _SAMPLES = 1440, 12
_SHAPES = (0.25, 0.75)  # The least and the greatest height of a strip, in widths.
_FILM_SIZE, _FILM_SAMPLES = (480, 360), 2
_FIGURE = (1.0, 0.36, 0.12, 1.0)


def preview(
    armature: Object,
    file: str | PathLike[str],
    bones: Mapping[str, str] | None = None,
    *,
    width: int = _WIDTH,
) -> None:
    """Render the scene's frame range in clay: an .mp4 that follows the body, or a .png of poses.

    `width` is the .png's, in pixels.
    """
    check_character(armature)
    file = Path(file)
    check_destination(file, [], PREVIEW_FORMATS)
    limbs = _limbs(armature, bones)
    if file.suffix.lower() == ".png":
        _strip(file, armature, limbs, width, clay=True)
    else:
        _film(file, armature, limbs)


def render_poses(file: Path, armature: Object) -> None:
    """A strip of poses in the scene's own materials."""
    _strip(file, armature, _limbs(armature, None), _WIDTH, clay=False)


def _limbs(armature: Object, bones: Mapping[str, str] | None) -> Floats:
    scene = bpy.context.scene
    frame = scene.frame_current
    limbs = play_limbs(read_rig(armature, bones), scene_frames(scene))
    scene.frame_set(frame)
    return limbs


def _strip(file: Path, armature: Object, limbs: Floats, width: int, clay: bool) -> None:
    scene, skins, view = bpy.context.scene, skins_of(armature), framing.side_view(limbs)
    scenery = _scenery(skins)
    with studio(view) as stage:
        poses = []
        for at in framing.spread_frames(limbs):
            scene.frame_set(scene.frame_start + at)
            poses += [frozen(skin) for skin in skins] or [stick_figure(limbs[[at]])]
        middle, size = framing.frame_all(limbs, view)
        height = int(width * np.clip(size[1] / size[0], *_SHAPES))
        stage.render.resolution_x, stage.render.resolution_y = width, height
        stage.cycles.samples = _SAMPLES
        aim(stage, middle, size, view)
        if clay:
            use_clay(stage)
        _render(stage, file, scenery, poses)


def _film(file: Path, armature: Object, limbs: Floats) -> None:
    skins, view = skins_of(armature), framing.side_view(limbs)
    scenery = _scenery(skins)
    with studio(view) as stage:
        render = stage.render
        render.resolution_x, render.resolution_y = _FILM_SIZE
        render.use_persistent_data, stage.cycles.samples = True, _FILM_SAMPLES
        if hasattr(render.image_settings, "media_type"):  # Blender 5
            render.image_settings.media_type = "VIDEO"
        render.image_settings.file_format = "FFMPEG"
        render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
        track, size = framing.follow(limbs, view, frame_rate(stage))
        for frame, middle in enumerate(track, stage.frame_start):
            aim(stage, Vector(middle), size, view)
            stage.camera.keyframe_insert("location", frame=frame)
        use_clay(stage)
        figure = [skin.copy() for skin in skins] or [stick_figure(limbs, stage.frame_start)]
        _render(stage, file, scenery, figure)


def _scenery(skins: list[Object]) -> list[Object]:
    shown = (obj for obj in bpy.context.scene.objects if obj.visible_get())
    return [obj for obj in shown if obj.type not in ("LIGHT", "CAMERA") and obj not in skins]


def _render(stage: Scene, file: Path, scenery: Iterable[Object], figure: list[Object]) -> None:
    for obj in figure:
        obj.color, obj.hide_render = _FIGURE, False
    for obj in (*scenery, *figure):
        stage.collection.objects.link(obj)
    is_film = stage.render.is_movie_format
    with staged(file) as draft:
        stage.render.filepath = str(draft).replace("#", "_")  # Blender would put a frame there.
        finished(
            bpy.ops.render.render(animation=is_film, write_still=not is_film, scene=stage.name)
        )
        Path(stage.render.filepath).replace(draft)
