"""Play a stage, draw each of its frames in clay, and have Blender encode them."""

import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, Mesh, Object, Scene

from ...core.arrays import Floats
from ...core.drawing.clay import Camera, Model, Picture, frames
from ...core.rigging.matrices import invert_linear
from ..files.failures import finished
from ..meshes import read_mesh
from ..scene import scene_frames


def shoot(stage: Scene, figure: set[Object], camera: Camera, file: Path) -> None:
    """The stage's frame range, as an H.264 film. Nothing hides the `figure`."""
    timed = _timed_objects(stage) | figure

    def moves(instance: DepsgraphObjectInstance) -> bool:
        return instance.object.original in timed or (
            instance.is_instance and instance.parent.original in timed
        )

    def played() -> Iterator[Model]:
        for frame in scene_frames(stage):
            stage.frame_set(frame)
            yield _model(stage, moves, figure)

    still = _model(stage, lambda instance: not moves(instance), figure)
    with TemporaryDirectory(prefix="surefoot-") as folder:
        for number, picture in enumerate(frames(camera, still, played())):
            Path(folder, f"{number}.png").write_bytes(_png(picture))
        _encode(stage, Path(folder), camera.pixels, file)


def _timed_objects(stage: Scene) -> set[Object]:
    """All that Blender evaluates again on a new frame. What is keyed may be hidden for now."""
    timed = {obj for obj in stage.objects if obj.animation_data}

    def note(_: Scene, depsgraph: Depsgraph) -> None:
        timed.update(each.id.original for each in depsgraph.updates if isinstance(each.id, Object))

    stage.frame_set(stage.frame_end + 1)
    bpy.app.handlers.frame_change_post.append(note)
    try:
        stage.frame_set(stage.frame_start)
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    return timed


def _model(
    stage: Scene, is_wanted: Callable[[DepsgraphObjectInstance], bool], figure: set[Object]
) -> Model:
    meshes, models = dict[int, tuple[Floats, Floats]](), []
    # Curves and text that have a surface come round again here, as instances of a mesh.
    for instance in stage.view_layers[0].depsgraph.object_instances:
        obj = instance.object
        if (
            obj.type != "MESH"
            or obj.hide_render
            or not (instance.show_self and is_wanted(instance))
        ):
            continue
        if (key := obj.data.as_pointer()) not in meshes:
            meshes[key] = _triangles(obj.data)
        (corners, normals), matrix = meshes[key], np.array(instance.matrix_world)
        corners = matrix[:3, :3] @ corners + matrix[:3, 3:]
        if np.isfinite(corners.sum()) and np.linalg.det(matrix):
            normals = invert_linear(matrix).T.astype(np.float32) @ normals
            normals /= np.sqrt((normals * normals).sum(0)) + 1e-30
            colours = np.array(obj.color, np.float32)[:3, None].repeat(corners.size // 9, 1)
            is_figure = np.full(corners.size // 9, obj.original in figure)
            models.append(
                Model(corners.reshape(3, 3, -1), normals.reshape(3, 3, -1), colours, is_figure)
            )
    return Model.joined(models)


def _triangles(mesh: Mesh) -> tuple[Floats, Floats]:
    """Corners and their normals, (3 axes, 3 n): all the first corners, and so on."""
    vertices, triangles = read_mesh(mesh)
    loops = np.empty(triangles.shape, np.uint32)
    normals = np.empty((len(mesh.loops), 3), np.float32)
    mesh.loop_triangles.foreach_get("loops", loops.ravel())
    mesh.corner_normals.foreach_get("vector", normals.ravel())
    return vertices.T.take(triangles.T.ravel(), 1), normals.T.take(loops.T.ravel(), 1)


def _png(picture: Picture) -> bytes:
    """Blender would save one only by way of floats, which takes longer than drawing it."""

    def chunk(content: bytes) -> bytes:
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    height, width, _ = picture.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)
    for channel in range(3):
        rows[:, 1 + channel :: 3] = picture[..., channel]
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    contents = header, b"IDAT" + zlib.compress(rows.data, 1), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, contents))


def _encode(stage: Scene, folder: Path, pixels: tuple[int, int], file: Path) -> None:
    reel = bpy.data.scenes.new("Film")
    render, editor = reel.render, reel.sequence_editor_create()
    reel.frame_end, reel.view_settings.view_transform = len(scene_frames(stage)), "Standard"
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences  # Before Blender 4.4
    elements = strips.new_image("Frames", str(folder / "0.png"), 1, 1).elements
    for number in range(1, reel.frame_end):
        elements.append(f"{number}.png")
    render.resolution_x, render.resolution_y = pixels
    render.fps, render.fps_base = stage.render.fps, stage.render.fps_base
    render.filepath, render.use_file_extension, render.dither_intensity = str(file), False, 0.0
    if hasattr(render.image_settings, "media_type"):  # Blender 5
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
    finished(bpy.ops.render.render(animation=True, scene=reel.name))
