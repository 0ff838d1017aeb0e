"""A picture of a character in several poses, from the side."""

from collections.abc import Sequence
from math import radians
from pathlib import Path

import bpy
import numpy as np
from bpy.types import ID, Object, Scene
from mathutils import Matrix, Vector

from ..core.arrays import Floats
from .files import staged
from .scene import to_world

_SIZE = (1280, 640)
_SAMPLES = 12
_TILT, _SWIVEL = radians(7), radians(9)  # Just enough to show the treads.
_MARGIN = 1.14
_SKY = (0.93, 0.95, 1.0, 1.0)


def render_poses(file: Path, armature: Object, count: int) -> None:
    """Write a PNG of the scene's meshes, with the character in `count` poses along its route.

    It uses Cycles on the processor, which needs no display. The scene is left as it was.
    """
    scene = bpy.context.scene
    skins = [obj for obj in scene.objects if obj.find_armature() == armature]
    scenery = [o for o in scene.objects if o.type == "MESH" and o not in skins and o.visible_get()]
    poses = _frozen_poses(scene, skins, _evenly_apart(scene, skins[0], count))
    outline = np.array([[pose.matrix_world @ Vector(c) for c in pose.bound_box] for pose in poses])
    view = _side_view(outline[-1].mean(0) - outline[0].mean(0))
    extras = [*poses, _camera(view, outline.reshape(-1, 3)), _sun(view)]
    studio = _studio()
    made: list[ID] = [studio, studio.world, *extras, *(obj.data for obj in extras)]
    try:
        for obj in scenery + extras:
            studio.collection.objects.link(obj)
        studio.camera = extras[-2]
        with staged(file) as draft:
            studio.render.filepath = str(draft)
            bpy.ops.render.render(write_still=True, scene=studio.name)
    finally:
        bpy.data.batch_remove(made)


def _evenly_apart(scene: Scene, skin: Object, count: int) -> list[int]:
    """Frames between which the character covers equal distances in plan."""
    current, frames, places = scene.frame_current, range(scene.frame_start, scene.frame_end + 1), []
    for frame in frames:
        scene.frame_set(frame)
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        places.append(to_world(np.array(shown.bound_box), shown.matrix_world).mean(0)[:2])
    scene.frame_set(current)
    covered = np.r_[0, np.cumsum(np.linalg.norm(np.diff(places, axis=0), axis=1))]
    return [
        round(frame) for frame in np.interp(np.linspace(0, covered[-1], count), covered, frames)
    ]


def _frozen_poses(scene: Scene, skins: list[Object], frames: Sequence[int]) -> list[Object]:
    current, poses = scene.frame_current, []
    for frame in frames:
        scene.frame_set(frame)
        for skin in skins:
            shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
            poses.append(bpy.data.objects.new("Pose", bpy.data.meshes.new_from_object(shown)))
            poses[-1].matrix_world = shown.matrix_world
    scene.frame_set(current)
    return poses


def _side_view(travel: Floats) -> Matrix:
    """A camera's rotation that makes `travel` run from left to right."""
    bearing = np.arctan2(travel[1], travel[0]) - _SWIVEL
    return Matrix.Rotation(bearing, 3, "Z") @ Matrix.Rotation(radians(90) - _TILT, 3, "X")


def _camera(view: Matrix, points: Floats) -> Object:
    seen = points @ np.array(view)
    width, height, _ = np.ptp(seen, axis=0)
    lens = bpy.data.cameras.new("Side")
    lens.type, lens.ortho_scale = "ORTHO", _MARGIN * max(width, height * _SIZE[0] / _SIZE[1])
    lens.clip_end = 4 * lens.ortho_scale
    camera = bpy.data.objects.new("Side", lens)
    middle = Vector((seen.min(0) + seen.max(0)) / 2)
    camera.location = view @ (middle + Vector((0, 0, lens.ortho_scale)))
    camera.rotation_euler = view.to_euler()
    return camera


def _sun(view: Matrix) -> Object:
    light = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.angle, light.color = 2.2, radians(12), (1.0, 0.95, 0.88)
    sun = bpy.data.objects.new("Sun", light)
    sun.rotation_euler = (view @ Vector((0.45, 1.0, 0.4))).to_track_quat("Z", "Y").to_euler()
    return sun


def _studio() -> Scene:
    studio = bpy.data.scenes.new("Picture")
    studio.render.engine = "CYCLES"
    studio.render.resolution_x, studio.render.resolution_y = _SIZE
    studio.render.dither_intensity = 0.0
    studio.cycles.samples, studio.cycles.max_bounces = _SAMPLES, 2
    studio.cycles.denoising_prefilter, studio.cycles.denoising_quality = "FAST", "FAST"
    studio.view_settings.view_transform = "Standard"
    studio.world = bpy.data.worlds.new("Sky")
    if studio.world.node_tree is None:  # Blender 5 gives every world nodes.
        studio.world.use_nodes = True
    sky = next(node for node in studio.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value, sky.inputs["Strength"].default_value = _SKY, 0.85
    return studio


PREVIEW_FORMATS = (".png",)


def preview(armature: Object, file: Path) -> None:
    render_poses(file, armature, 7)
