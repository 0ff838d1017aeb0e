"""How the scene's objects move, as Blender plays them."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.rigging.matrices import invert, rotation_of
from ..core.terrain.scene import Scene, Surface
from .animation.actions import all_curves
from .animation.dependencies import is_transform
from .ground import Scenery
from .scene import frame_rate, metres_per_unit

_RATE = 15  # Samples a second.
_LEAST_SECONDS = 30.0  # Of motion that no key ends, such as a driver's.
_MOST_SECONDS = 300.0
_STILL = 1e-5  # The most that an entry of a still object's matrix varies.


def read_scene(scenery: Scenery, first_frame: int) -> Scene:
    """Each surface's frame is the world as it stands on the current frame."""
    moving = [at for at, obj in enumerate(scenery.objects) if may_move(obj)]
    if not moving:
        return Scene(scenery.terrain)
    found = zip(
        moving, read_surfaces([scenery.objects[at] for at in moving], first_frame), strict=True
    )
    return Scene(scenery.terrain, tuple(replace(each, parts=(at,)) for at, each in found if each))


def read_surfaces(
    objects: Sequence[Object], first_frame: int, rate: float = _RATE
) -> list[Surface | None]:
    """Each object's motion from where it now is, unless it stays there."""
    times, worlds = play_objects(objects, first_frame, rate)
    now = np.array([obj.matrix_world for obj in objects])
    now[:, :3, 3] *= metres_per_unit()
    with np.errstate(all="ignore"):  # An object may be scaled to nothing.
        motions = np.nan_to_num(worlds @ invert(now)).swapaxes(0, 1)
    return [
        Surface(times, rotation_of(motion), motion[:, :3, 3])
        if np.abs(motion - np.eye(4)).max() > _STILL
        else None
        for motion in motions
    ]


def read_track(obj: Object, first_frame: int) -> tuple[Floats, Floats]:
    """Seconds from `first_frame`, and where the middle of an object is then, in metres."""
    middle = np.append(np.mean(obj.bound_box, 0), 1)
    if not may_move(obj):
        return np.zeros(1), (np.array(obj.matrix_world) @ middle)[None, :3] * metres_per_unit()
    times, worlds = play_objects([obj], first_frame)
    middle[:3] *= metres_per_unit()
    return times, (worlds[:, 0] @ middle)[:, :3]


def may_move(obj: Object | None) -> bool:
    if obj is None:
        return False
    animation = obj.animation_data
    is_keyed = animation and (animation.action or animation.nla_tracks or animation.drivers)
    return bool(is_keyed or obj.constraints or obj.rigid_body or may_move(obj.parent))


def play_objects(
    objects: Sequence[Object], first_frame: int, rate: float = _RATE
) -> tuple[Floats, Floats]:
    """Seconds from `first_frame`, and world matrices (times, objects, 4, 4) in metres.

    They are played in a scene of their own, so that nothing else has to be evaluated.
    """
    like, fps = bpy.context.scene, frame_rate(bpy.context.scene)
    last = max(like.frame_end, *map(_last_key, objects))
    seconds = np.clip((last - first_frame) / fps, _LEAST_SECONDS, _MOST_SECONDS)
    frames = np.arange(first_frame, first_frame + seconds * fps, max(round(fps / rate), 1), int)
    worlds, scene = np.empty((len(frames), len(objects), 4, 4)), bpy.data.scenes.new("Surefoot")
    try:
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        for obj in objects:
            scene.collection.objects.link(obj)
        for row, frame in enumerate(frames.tolist()):
            scene.frame_set(frame)
            depsgraph = scene.view_layers[0].depsgraph
            worlds[row] = [obj.evaluated_get(depsgraph).matrix_world for obj in objects]
    finally:
        bpy.data.scenes.remove(scene)
    worlds[..., :3, 3] *= metres_per_unit()
    return (frames - first_frame) / fps, worlds


def _last_key(obj: Object | None) -> float:
    if obj is None:
        return 0.0
    action = obj.animation_data and obj.animation_data.action
    curves = (
        [curve for curve in all_curves(action) if is_transform(curve.data_path)] if action else []
    )
    return max([_last_key(obj.parent), *(curve.range()[1] for curve in curves)])
