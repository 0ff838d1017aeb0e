"""A temporary scene, in which a copy of one object is evaluated without the user's scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy


@dataclass(frozen=True)
class Sandbox:
    """`copy` may be changed freely. What it depends on comes along without being linked."""

    scene: bpy.types.Scene
    copy: bpy.types.Object

    def at(self, frame: float) -> bpy.types.Object:
        """The copy as it is evaluated on a frame, which may be fractional."""
        whole, part = divmod(float(frame), 1)
        self.scene.frame_set(int(whole), subframe=part)
        return self.copy.evaluated_get(self.depsgraph)

    @property
    def depsgraph(self) -> bpy.types.Depsgraph:
        return self.scene.view_layers[0].depsgraph


@contextmanager
def sandbox(obj: bpy.types.Object, like: bpy.types.Scene) -> Iterator[Sandbox]:
    """Everything made here is removed on the way out."""
    scene, copy = bpy.data.scenes.new("Surefoot"), obj.copy()
    try:
        for setting in ("fps", "fps_base", "use_simplify", "simplify_subdivision"):
            setattr(scene.render, setting, getattr(like.render, setting))
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        yield Sandbox(scene, copy)
    finally:
        bpy.data.objects.remove(copy)
        bpy.data.scenes.remove(scene)
