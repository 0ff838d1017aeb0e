"""A strip of poses, or a film. The scene is left as it was."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.drawing.clay import Camera
from ...core.errors import SurefootError
from ...numerics import lean_numerics
from ..files import check_destination, staged
from ..files.failures import finished
from ..files.reading import external_files
from ..rig import Rig, read_rig
from ..scene import check_character, frame_rate, scene_frames
from . import framing
from .figure import frozen, play_limbs, skins_of, stick_figure, with_crown
from .film import shoot
from .studio import aim, studio, use_clay

PREVIEW_FORMATS = (".png", ".mp4")

_WIDTH, _CLAY_SAMPLES, _SAMPLES = 1440, 3, 6
_NARROWEST, _WIDEST = 16, 16_384
_MOST_LOOKS = 150  # Frames that a strip's poses are chosen from. Each plays the whole scene.
_SHAPES = (0.25, 0.75)  # The least and the greatest height of a strip, in widths.
_FILM_SIZE = 480, 360
_FIGURE = (1.0, 0.36, 0.12, 1.0)


@lean_numerics()
def preview(
    armature: Object,
    file: str | PathLike[str],
    bones: Mapping[str, str] | None = None,
    *,
    width: int = _WIDTH,
) -> list[str]:
    """Render the scene's frame range in clay: an .mp4 that follows the body, or a .png of poses.

    `width` is the .png's, in pixels. Returns a note if another file had to make way.
    """
    check_character(armature)
    if width not in range(_NARROWEST, _WIDEST + 1):
        raise SurefootError(f"The width is {width!r}. Give {_NARROWEST} to {_WIDEST} pixels.")
    file = Path(file)
    check_destination(file, external_files(), PREVIEW_FORMATS)
    rig = read_rig(armature, bones)
    if file.suffix.lower() == ".png":
        return _strip(file, rig, int(width), clay=True)
    return _film(file, rig)


def render_poses(file: Path, armature: Object) -> list[str]:
    """A strip of poses in the scene's own materials."""
    return _strip(file, read_rig(armature), _WIDTH, clay=False)


def _strip(file: Path, rig: Rig, width: int, clay: bool) -> list[str]:
    every = scene_frames(rig.scene)
    frames = np.linspace(every[0], every[-1], min(len(every), _MOST_LOOKS), dtype=int).tolist()
    limbs, skins = play_limbs(rig, frames), skins_of(rig.armature)
    view, scenery = framing.side_view(limbs), scenery_without(skins)
    with studio(view) as stage:
        poses = []
        for at in framing.spread_frames(limbs):
            rig.scene.frame_set(frames[at])
            poses += [frozen(skin) for skin in skins] or [stick_figure(limbs[[at]])]
        middle, size = framing.frame_all(with_crown(rig, limbs, skins), view)
        height = int(width * np.clip(size[1] / size[0], *_SHAPES))
        stage.render.resolution_x, stage.render.resolution_y = width, height
        stage.cycles.samples = _CLAY_SAMPLES if clay else _SAMPLES
        aim(stage, middle, size, view)
        if clay:
            use_clay(stage)
        return render_on(stage, file, scenery, poses)


def _film(file: Path, rig: Rig) -> list[str]:
    limbs, skins = play_limbs(rig, scene_frames(rig.scene)), skins_of(rig.armature)
    view, scenery = framing.side_view(limbs), scenery_without(skins)
    with studio(view) as stage:
        track, size = framing.follow(with_crown(rig, limbs, skins), view, frame_rate(stage))
        figure = [skin.copy() for skin in skins] or [stick_figure(limbs, stage.frame_start)]
        camera = Camera(np.array(view), _FILM_SIZE, size, track)
        return render_on(stage, file, scenery, figure, camera)


def scenery_without(skins: list[Object]) -> list[Object]:
    shown = (obj for obj in bpy.context.scene.objects if obj.visible_get())
    return [obj for obj in shown if obj.type not in ("LIGHT", "CAMERA") and obj not in skins]


def render_on(
    stage: Scene,
    file: Path,
    scenery: Iterable[Object],
    figure: list[Object],
    film: Camera | None = None,
) -> list[str]:
    """A still through the stage's own camera, unless one is given for a `film`."""
    for obj in figure:
        obj.color, obj.hide_render = _FIGURE, False
    for obj in (*scenery, *figure):
        stage.collection.objects.link(obj)
    notes: list[str] = []
    with staged(file, notes) as draft:
        made = Path(str(draft).replace("#", "_"))  # Blender would put a frame there.
        if film:
            shoot(stage, set(figure), film, made)
        else:
            stage.render.filepath = str(made)
            finished(bpy.ops.render.render(write_still=True, scene=stage.name))
        made.replace(draft)
    return notes
