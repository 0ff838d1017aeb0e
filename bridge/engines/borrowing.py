"""Work in the artist's open file, and leave no trace there."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

import bpy
from bpy.types import ID, Scene


@contextmanager
def temporary() -> Iterator[None]:
    """The objects that are made within, with their data and their actions, are then removed."""
    data = bpy.data
    kinds = data.objects, data.meshes, data.curves, data.armatures, data.actions
    before = {block for kind in kinds for block in kind}
    try:
        yield
    finally:
        data.batch_remove([block for kind in kinds for block in kind if block not in before])


def borrow_name(stack: ExitStack, among: Any, block: ID, name: str) -> None:
    """Whatever has the name gets it back as the `stack` closes. `block` must be gone by then."""
    if (holder := among.get((name, None))) and holder != block:
        stack.callback(_give_back, holder, name)
        holder.name = uuid4().hex
    block.name = name


def _give_back(holder: ID, name: str) -> None:
    holder.name = name


@contextmanager
def empty_scene(frames: int, unit: float) -> Iterator[Scene]:
    """The current one, within. It plays at the artist's rate from frame 0, in `unit` metres."""
    window, like = bpy.context.window, bpy.context.scene
    layer, scene = window.view_layer, bpy.data.scenes.new("Clip")
    images = {image: image.filepath_raw for image in bpy.data.images if image.source == "FILE"}
    try:
        scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
        scene.frame_start, scene.frame_end, scene.frame_current = 0, frames - 1, 0
        scene.unit_settings.scale_length = unit
        window.scene = scene
        yield scene
    finally:
        window.scene, window.view_layer = like, layer
        bpy.data.scenes.remove(scene)
        for image, path in images.items():  # An export tells them apart by their paths.
            if image.filepath_raw != path:
                image.filepath_raw = path
