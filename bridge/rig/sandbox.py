"""A temporary scene, in which copies of a few objects are evaluated without the user's scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
from bpy.types import Object


@dataclass(frozen=True)
class Sandbox:
    """The `copies`, by their originals, may be changed freely.

    What they depend on comes along without being linked.
    """

    scene: bpy.types.Scene
    copies: dict[Object, Object] = field(default_factory=dict)

    @property
    def copy(self) -> Object:
        """Of the object that the sandbox was made for."""
        return next(iter(self.copies.values()))

    def add(self, obj: Object) -> Object:
        """The copy of an object, which is made if there is none."""
        if obj not in self.copies:
            self.copies[obj] = copy = obj.copy()
            copy.hide_viewport = False
            self.scene.collection.objects.link(copy)
        return self.copies[obj]

    def at(self, frame: float) -> Object:
        """`copy` as it is evaluated on a frame, which may be fractional."""
        whole, part = divmod(float(frame), 1)
        self.scene.frame_set(int(whole), subframe=part)
        return self.copy.evaluated_get(self.depsgraph)

    @property
    def depsgraph(self) -> bpy.types.Depsgraph:
        return self.scene.view_layers[0].depsgraph


@contextmanager
def sandbox(obj: Object, like: bpy.types.Scene) -> Iterator[Sandbox]:
    """Everything made here is removed on the way out."""
    box = Sandbox(bpy.data.scenes.new("Surefoot"))
    try:
        for setting in ("fps", "fps_base", "use_simplify", "simplify_subdivision"):
            setattr(box.scene.render, setting, getattr(like.render, setting))
        box.add(obj)
        yield box
    finally:
        bpy.data.batch_remove(list(box.copies.values()))
        bpy.data.scenes.remove(box.scene)
