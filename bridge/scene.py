"""The scene's units, clock and characters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ..core.arrays import Floats
from ..core.errors import SurefootError
from ..core.limits import check_samples
from .libraries import check_libraries


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def metres_per_unit() -> float:
    return bpy.context.scene.unit_settings.scale_length


def to_world(points: Floats, matrices: Floats | Matrix) -> Floats:
    """Local `points` (n, 3) under each of `matrices` (..., 4, 4), in metres: (..., n, 3)."""
    rows = np.array(matrices, np.float64)[..., :3, :].swapaxes(-1, -2) * metres_per_unit()
    world = points @ rows[..., :3, :]
    world += rows[..., 3:, :]
    return world


def scene_frames(scene: Scene) -> range:
    frames = range(scene.frame_start, scene.frame_end + 1)
    check_samples("The scene's frame range", len(frames), "Shorten it")
    return frames


def include_frames(scene: Scene, first: int, last: int) -> None:
    """Lengthen the scene's frame range as far as needed."""
    scene.frame_end = max(scene.frame_end, last)
    scene.frame_start = min(scene.frame_start, first)


def check_character(armature: Object | None) -> None:
    """Refuse an object that cannot be baked as things stand, or a scene that cannot be read."""
    check_armature(armature)
    check_scene(bpy.context.scene)


def check_scene(scene: Scene) -> None:
    check_libraries(scene)
    old, new = scene.render.frame_map_old, scene.render.frame_map_new
    if old != new:
        raise SurefootError(
            f'"{scene.name}" has Time Stretching on ({old} to {new}), so its frames are not those '
            "of its keys. Under Output > Frame Range, make Old and New equal while you bake."
        )


def check_armature(armature: Object | None) -> None:
    """Quick enough for a button to ask at each redraw."""
    if not isinstance(armature, Object):
        raise SurefootError("There is no armature to bake. Pick a rigged character.")
    if armature.type != "ARMATURE":
        raise SurefootError(f'"{armature.name}" is not an armature. Pick the character\'s rig.')
    if armature not in bpy.context.scene.objects.values():
        raise SurefootError(f'"{armature.name}" is not in the current scene. Open its scene.')
    if bpy.context.mode.startswith("EDIT"):
        raise SurefootError("Changes made in Edit Mode cannot be read yet. Leave Edit Mode first.")


def only_character() -> Object:
    """The scene's armature, or its one animated armature."""
    armatures = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"]
    if not armatures:
        raise SurefootError("The scene has no armature. Add a rigged character with a walk.")
    candidates = [obj for obj in armatures if _is_animated(obj)] or armatures
    if len(candidates) > 1:
        names = ", ".join(f'"{obj.name}"' for obj in candidates)
        raise SurefootError(f"The scene has several armatures. Pick one with --armature: {names}.")
    return candidates[0]


def _is_animated(obj: Object) -> bool:
    animation = obj.animation_data
    return bool(animation and (animation.action or animation.nla_tracks))


def select_only(obj: Object) -> None:
    """Make an object the selection, unless it is hidden or that would end the artist's posing."""
    if obj.visible_get() and bpy.context.mode == "OBJECT":
        for other in bpy.context.selected_objects:
            other.select_set(False)
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj


@contextmanager
def playing(objects: Sequence[Object]) -> Iterator[Callable[[float], Depsgraph]]:
    """What evaluates some objects on any frame, in a scene where nothing else has to be."""
    like, scene = bpy.context.scene, bpy.data.scenes.new("Surefoot")

    def at(frame: float) -> Depsgraph:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        return scene.view_layers[0].depsgraph

    try:
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        for obj in objects:
            scene.collection.objects.link(obj)
        yield at
    finally:
        bpy.data.scenes.remove(scene)


def is_cutter(obj: Object) -> bool:
    """Boolean cutters and the like: drawn as an outline, and never rendered."""
    return obj.display_type in {"WIRE", "BOUNDS"} and obj.hide_render
