"""A picture or a film of a whole crowd, from one place above it."""

from collections.abc import Sequence
from math import radians
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.drawing.clay import Camera
from ...numerics import lean_numerics
from ..rig import Cast
from ..scene import scene_frames
from . import framing
from .render import render_on, scenery_without
from .studio import aim, studio, use_clay

_TILT, _SWIVEL = radians(32), radians(24)  # Enough to see between people, and two sides of things.
_LOOKS = 12  # Frames on which the crowd's extent is measured.
_SHAPE = 9 / 16
_FILM_SIZE = 960, 540
_SAMPLES = 6
_MARGIN = 1.0  # Body heights round everybody.


@lean_numerics()
def overview(
    armatures: Sequence[Object], file: Path, width: int = 1440, clay: bool = True
) -> list[str]:
    """An .mp4 of the scene's range, or a .png of one frame, `width` pixels wide."""
    scene, cast, members = bpy.context.scene, Cast(company=armatures), set(armatures)
    skins = [obj for obj in scenery_without([]) if cast.wearer(obj) in members]
    boxes = _boxes(armatures)
    view = Matrix.Rotation(_SWIVEL, 3, "Z") @ Matrix.Rotation(radians(90) - _TILT, 3, "X")
    middle, size = framing.frame_all(boxes, view)
    size = size + _MARGIN * framing.body_height(boxes) * np.array([1, 0.5, 4])
    with studio(view) as stage:
        shown = [skin for skin in skins if skin.type == "MESH"]
        given = stage, file, scenery_without(shown), [skin.copy() for skin in shown]
        if file.suffix.lower() == ".mp4":
            track = np.tile(middle, (len(scene_frames(scene)), 1))
            return render_on(*given, Camera(np.array(view), _FILM_SIZE, size, track))
        stage.cycles.samples = _SAMPLES
        stage.render.resolution_x, stage.render.resolution_y = width, round(width * _SHAPE)
        for each in (scene, stage):
            each.frame_set((2 * scene.frame_start + scene.frame_end) // 3)
        aim(stage, middle, size, view)
        if clay:
            use_clay(stage)
        return render_on(*given)


def _boxes(armatures: Sequence[Object]) -> Floats:
    """The lowest and the highest corner round each one's joints, on some frames: (n, 2, 3)."""
    scene, boxes = bpy.context.scene, []
    now = scene.frame_current
    for frame in np.linspace(scene.frame_start, scene.frame_end, _LOOKS, dtype=int).tolist():
        scene.frame_set(frame)
        for rig in armatures:
            heads = [rig.matrix_world @ b.head for b in rig.pose.bones if b.bone.use_deform]
            boxes.append(np.quantile(heads or [rig.location], [0.03, 1], axis=0))
    scene.frame_set(now)
    return np.array(boxes)
